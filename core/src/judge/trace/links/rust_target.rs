//! The test binary and the module that Cargo's conventions give a Rust file.

use crate::formats::results::Case;
use crate::{Project, ProjectPath};

pub(super) struct RustTarget {
    /// The folder of the package.
    folder: ProjectPath,
    package: String,
    binary: Binary,
    module: Vec<String>,
}

#[derive(PartialEq)]
enum Binary {
    /// The library, or a program: a file in `src` may be part of either.
    Source,
    /// An integration test, by its name.
    Test(String),
    /// A module in `tests` that any of them may declare.
    AnyTest,
}

impl RustTarget {
    /// `None` for a file that lies in no package's `src` or `tests`.
    pub(super) fn of(path: &ProjectPath, project: &Project<'_>) -> Option<Self> {
        let file = |folder: &ProjectPath, name: &str| Some(folder.join(&ProjectPath::parse(name)?));
        let has = |folder: &ProjectPath, name: &str| {
            file(folder, name).is_some_and(|path| project.contains(path.as_str()))
        };
        let folder = path.ancestors().find(|folder| has(folder, "Cargo.toml"))?;
        let package = package_name(&project.read_text(&file(&folder, "Cargo.toml")?).ok()?)?;
        let parts = Vec::from_iter(path.beneath(&folder)?.strip_suffix(".rs")?.split('/'));
        let (binary, module) = match parts[..] {
            ["src", "bin", _, ref module @ ..] | ["src", ref module @ ..] => {
                (Binary::Source, module)
            }
            ["tests", name] => (Binary::Test(name.into()), &[][..]),
            ["tests", name, ref module @ ..] if has(&folder, &format!("tests/{name}/main.rs")) => {
                (Binary::Test(name.into()), module)
            }
            ["tests", ref module @ ..] => (Binary::AnyTest, module),
            _ => return None,
        };
        let module = match module {
            ["lib" | "main"] => &[],
            [outer @ .., "mod"] => outer,
            whole => whole,
        };
        let module = module.iter().map(|name| (*name).into()).collect();
        Some(Self { folder, package, binary, module })
    }

    /// Whether the case is the item that `names` lead to in this file, or lies beneath it.
    pub(super) fn holds<'n>(
        &'n self,
        names: impl Iterator<Item = &'n String>,
        case: &Case,
    ) -> bool {
        let mut parts = case.name.split("::").map(|part| part.trim_start_matches("r#"));
        self.module.iter().chain(names).all(|name| parts.next() == Some(name))
            && self.ran(&case.classname)
    }

    /// nextest's class is `package`, `package::test` or `package::bin/program`. Ours is the file.
    fn ran(&self, class: &str) -> bool {
        let test = match ProjectPath::parse(class).filter(|_| class.ends_with(".rs")) {
            Some(file) => match file.beneath(&self.folder).and_then(|rest| rest.split_once('/')) {
                Some(("src", _)) => None,
                Some(("tests", rest)) => rest.split(['/', '.']).next().map(String::from),
                _ => return false,
            },
            None => match class.split_once("::").unwrap_or((class, "bin/")) {
                (package, _) if package != self.package => return false,
                (_, target) => (!target.starts_with("bin/")).then(|| target.to_owned()),
            },
        };
        match test {
            Some(name) => self.binary == Binary::AnyTest || self.binary == Binary::Test(name),
            None => self.binary == Binary::Source,
        }
    }
}

fn package_name(manifest: &str) -> Option<String> {
    let lines = manifest.split_once("[package]")?.1.lines();
    let mut pairs = lines.filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(key, _)| key.trim() == "name")?;
    value.split(['"', '\'']).nth(1).map(Into::into)
}
