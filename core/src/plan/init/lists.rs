//! Short lists of globs for `include` and `exclude` that take in exactly the right files.

use std::collections::BTreeSet;

use super::conventions::{TestName, is_hidden, top, within};
use super::folders::SourceFolder;
use super::packages::Package;
use super::read;
use crate::source::declarations::only_declares;
use crate::source::language::Language;
use crate::{Globs, Project, ProjectPath};

/// Kinds of file that need no test, so that the next of its kind needs no edit either.
const KINDS: [&str; 11] = [
    "**/conftest.py",
    "**/migrations",
    "**/manage.py",
    "**/*.d.ts",
    "**/*.stories.*",
    "**/__tests__",
    "**/__mocks__",
    "**/testdata",
    "**/doc.go",
    "**/*.pb.go",
    "*.config.*",
];

/// Every test of the package, by the widest globs that take in nothing else. Also gives the other
/// files that even the narrowest glob takes in, which must not run.
pub(super) fn include<'a>(
    project: &'a Project<'_>,
    package: &Package<'_>,
) -> (Vec<String>, Vec<&'a ProjectPath>) {
    let tests: BTreeSet<_> = package.tests.iter().map(|test| test.path).collect();
    let (mut list, mut refused) = (List::default(), BTreeSet::new());
    for test in &package.tests {
        if list.matches(test.path) {
            continue;
        }
        let TestName { prefix, suffix, extension, .. } = test.name;
        let (place, home) = (test.path.parent(), top(&package.root, test.path));
        let deep = match package.language {
            Language::Rust => vec![],
            Language::Go => vec![&package.root, &home, &place],
            Language::Python if test.path.file_name() == "tests.py" => {
                vec![&package.root, &home, &place]
            }
            // Most files with such a name, as `__init__.py`, hold no case.
            Language::Python if test.name.is_irregular() && prefix.is_empty() => vec![],
            _ => vec![&home, &place],
        };
        let name = match package.language {
            Language::Rust if place != home => {
                list.push(within(&home, "*/main.rs"));
                continue;
            }
            Language::Rust => "*.rs".to_owned(),
            Language::Python if prefix == suffix => test.path.file_name().to_owned(),
            _ => format!("{prefix}*{suffix}{extension}"),
        };
        let globs = (deep.into_iter().map(|folder| within(folder, &format!("**/{name}"))))
            .chain([within(&place, &name)]);
        let in_any = within(&home, &format!("**/__tests__/**/{name}"));
        let mut globs = (prefix == suffix).then_some(in_any).into_iter().chain(globs);
        let fitting = globs.find(|glob| {
            let one = List::of(glob);
            let fits = !refused.contains(glob)
                && one.matches(test.path)
                && project.files().iter().all(|path| !one.matches(path) || tests.contains(path));
            if !fits {
                refused.insert(glob.clone());
            }
            fits
        });
        // In a folder's name, `?` stands for a character that has a meaning in globs.
        let narrowest = within(&place, "").replace(['[', ']', '{', '}', '*'], "?") + &name;
        // `test*.py` would also take in `testutils.py`.
        let narrowest = if test.name.is_irregular() {
            narrowest.replace(&name, test.path.file_name())
        } else {
            narrowest
        };
        // A glob for bare names would take in the sources beside a lone `test.js`.
        let takes_a_source =
            |glob: &String| package.sources.iter().any(|source| List::of(glob).matches(source));
        let by_name = || within(&place, &format!("{}*{extension}", test.path.stem()));
        list.push(
            fitting
                .or(Some(narrowest).filter(|glob| !takes_a_source(glob)))
                .unwrap_or_else(by_name),
        );
    }
    let others = project.files().iter().filter(|path| list.matches(path) && !tests.contains(path));
    let others = others.collect();
    (list.written, others)
}

/// What the check would take for a source of `folder`, and is none.
pub(super) fn exclude(
    project: &Project<'_>,
    package: &Package<'_>,
    folder: &SourceFolder<'_>,
    test_folder: &ProjectPath,
) -> Vec<String> {
    let extensions = extensions(package.language, folder);
    let tests_are_inside = test_folder.beneath(&folder.path).is_some();
    let tests =
        package.tests.iter().map(|test| test.path).chain(package.inline.modules.iter().copied());
    // `skip_declarations` exempts these, and only for as long as they stay so.
    let declaring = folder
        .exempt
        .iter()
        .filter(|path| read(project, path.as_str()).is_some_and(|text| only_declares(path, &text)));
    let known: BTreeSet<_> = folder.sources.iter().chain(declaring).copied().chain(tests).collect();
    let inhabited: BTreeSet<_> =
        folder.sources.iter().chain(&folder.exempt).flat_map(|path| path.ancestors()).collect();
    let strays = project.beneath(&folder.path).filter(|(path, rest)| {
        extensions.iter().any(|extension| rest.ends_with(extension))
            && !(is_hidden(rest) || known.contains(path))
            && !(tests_are_inside && path.beneath(test_folder).is_some())
    });
    let kinds = KINDS.iter().map(|kind| List::of(kind));
    let kinds: Vec<_> =
        kinds.filter(|kind| !folder.sources.iter().any(|source| kind.matches(source))).collect();
    let mut list = List::default();
    for (path, _) in strays {
        if !list.matches(path) {
            let kind = kinds.iter().find(|kind| kind.matches(path));
            let whole = path.ancestors().take_while(|around| !inhabited.contains(around)).last();
            list.push(match kind {
                Some(kind) => kind.written.concat(),
                None => whole.as_ref().unwrap_or(path).to_string(),
            });
        }
    }
    list.written
}

/// Globs for the `files` that are left out: the outermost folder that is not `inhabited`, or else the file.
pub(super) fn ignore(
    files: BTreeSet<&ProjectPath>,
    inhabited: &BTreeSet<ProjectPath>,
) -> Vec<String> {
    let mut list = List::default();
    for path in files {
        if !list.matches(path) {
            let whole = path
                .ancestors()
                .take_while(|around| !around.is_root() && !inhabited.contains(around))
                .last();
            list.push(whole.as_ref().unwrap_or(path).to_string());
        }
    }
    list.written
}

/// The extensions of a folder's sources, with those that its next file may well have.
pub(super) fn extensions(language: Language, folder: &SourceFolder<'_>) -> Vec<&'static str> {
    let found: BTreeSet<_> =
        folder.sources.iter().filter_map(|s| language.extension_of(s)).collect();
    let is_likely = |extension: &&str| {
        found.contains(extension) || found.contains(format!("{extension}x").as_str())
    };
    language.extensions().iter().copied().filter(is_likely).collect()
}

#[derive(Default)]
struct List {
    written: Vec<String>,
    globs: Vec<Globs>,
}

impl List {
    fn of(glob: &str) -> Self {
        let mut list = Self::default();
        list.push(glob.to_owned());
        list
    }

    fn push(&mut self, glob: String) {
        // A leading `!` would negate it.
        let glob = glob.strip_prefix('!').map_or(glob.clone(), |rest| format!("?{rest}"));
        self.globs.extend(Globs::new([&glob]));
        self.written.push(glob);
    }

    fn matches(&self, path: &ProjectPath) -> bool {
        self.globs.iter().any(|glob| glob.matches(path.as_str()))
    }
}
