//! Each layer of the crate imports only the layers before it.
#![allow(clippy::unwrap_used, clippy::disallowed_methods, clippy::disallowed_types)]

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 8] =
    ["base", "source", "config", "formats", "judge", "plan", "show", "workspace"];

#[test]
fn no_layer_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for layer in LAYERS {
        for file in product_files(&source.join(layer)) {
            let depth = file.strip_prefix(&source).unwrap().components().count()
                - usize::from(file.ends_with("mod.rs"));
            let found = forbidden(layer, depth, &fs::read_to_string(&file).unwrap());
            faults.extend(found.iter().map(|name| format!("{} imports {name}", file.display())));
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn all_code_is_in_a_layer() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let mut others: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| !LAYERS.contains(&&**name))
        .collect();
    others.sort();
    assert_eq!(others, ["internal.rs", "lib.rs", "released.rs", "testing.rs"]);
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    for (code, expected) in [
        ("use crate::show::terminal;", "show"),
        ("use crate::{Ratio, base::{text, json}, plan::runs};", "plan"),
        ("let page = crate::page::Page::new();", "page"),
        ("use crate::Workspace;", "Workspace"),
        ("use super::super::show;", "show"),
    ] {
        assert_eq!(forbidden("judge", 2, code), [expected]);
    }
    assert!(
        forbidden("judge", 2, "use crate::{Ratio, formats::results}; // crate::show").is_empty()
    );
}

/// What `code` takes from the crate's root and may not. Its module lies `depth` levels down.
fn forbidden(layer: &str, depth: usize, code: &str) -> Vec<String> {
    // The root also gives the commonest items of `base`, and the helpers of unit tests.
    const FROM_BASE: &str = "Code Diagnostic Digest FOREIGN_FOLDERS Folder Globs Location Lookup \
        MemoryFolder Problems Project ProjectPath Ratio Severity Snapshot Threshold slug testing";
    let earlier = &LAYERS[..=LAYERS.iter().position(|name| *name == layer).unwrap()];
    let code: String = code.lines().map(|line| line.split("//").next().unwrap()).collect();
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let mut names: Vec<_> = code.split("crate::").skip(1).flat_map(first_segments).collect();
    names.retain(|name| {
        !earlier.contains(&&**name) && !FROM_BASE.split(' ').any(|known| known == name)
    });
    names
}

/// The first name of the path that `rest` starts with, or of each path in a `{…}` group.
fn first_segments(rest: &str) -> Vec<String> {
    let name = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect::<String>()
    };
    let (mut names, mut depth) = (vec![name(rest)], 0);
    for (at, c) in rest.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&rest[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// A unit test may build its input with any layer.
fn product_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.file_stem().unwrap() != "tests");
    let files =
        paths.flat_map(|path| if path.is_dir() { product_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().unwrap() == "rs").collect()
}
