//! The fixtures from which tests/fuzz/run starts. With `FUZZ_CORPUS`, they are written to that folder.

#[path = "../fuzz/targets.rs"]
mod targets;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use parity_core::Digest;
use parity_core::artifact::{Artifact, Format, validate};

use crate::support::{Scratch, cases, fixture};

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn pack(folder: &Path) -> Vec<u8> {
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap().as_bytes();
        [targets::MARKER, name, b"\n", &fs::read(&path).unwrap()].concat()
    };
    files(folder).flat_map(entry).collect()
}

fn seeds() -> BTreeMap<&'static str, Vec<Vec<u8>>> {
    let mut seeds = BTreeMap::<_, Vec<_>>::new();
    let mut add = |target, seed| seeds.entry(target).or_default().push(seed);
    // No fixture is Parity JSON, or a per-test folder without digests.
    let made = Scratch::new(&[]);
    let set = fixture("stored/per-test-v1");
    made.parity(&["convert", set.to_str().unwrap(), "--to=parity-json", "-o", "p.json"]).exits(0);
    made.parity(&["convert", set.to_str().unwrap(), "--to=per-test", "-o", "set"]).exits(0);
    fs::remove_file(made.path("set/evidence.json")).unwrap();

    let folders = ["coverage", "junit", "results", "gotest", "stored", "requirements"].map(fixture);
    for path in folders.iter().chain([&made.root]).flat_map(|folder| files(folder)) {
        let (bytes, folder) = (fs::read(&path).unwrap(), path.parent().unwrap());
        match path.file_name().unwrap().to_str().unwrap() {
            "index.xml" => add("phpunit-xml", pack(folder)),
            "index.json" => add("per-test", pack(folder)),
            "manifest.json" => add("go-bundle", pack(folder)),
            "requirements.yaml" | "winch.yaml" => add("requirements.yaml", bytes),
            "winch.csv" => add("requirements.csv", bytes),
            "winch.md" => add("requirements.md", bytes),
            "strictdoc.reqif" => add("requirements.reqif", bytes),
            "needs.json" => add("requirements.json", bytes),
            _ => match validate(Artifact::file("seed", &bytes[..]), false.into()).format {
                Some(format) if !format.parse::<Format>().unwrap().is_folder() => {
                    add(format, bytes)
                }
                _ => {}
            },
        }
    }
    seeds.insert(
        "comments",
        files(&fixture("recipes/links")).map(|path| fs::read(path).unwrap()).collect(),
    );
    seeds.remove("config");
    seeds.insert("project", cases("compat").iter().map(|case| pack(case)).collect());
    seeds
}

#[test]
fn every_reader_has_a_fuzz_target_that_gets_through_it() {
    let seeds = seeds();
    for format in Format::readable() {
        assert!(seeds.contains_key(format.name()), "no fixture is {format}");
    }
    for (target, seeds) in seeds {
        let ends: Vec<_> = seeds.iter().map(|seed| targets::run(target, seed)).collect();
        assert!(ends.iter().any(Result::is_ok), "{target}: {ends:?}");
        let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { continue };
        let folder = Path::new(&corpus).join(target);
        fs::create_dir_all(&folder).unwrap();
        for seed in seeds {
            fs::write(folder.join(Digest::of(&seed).to_string()), seed).unwrap();
        }
    }
}
