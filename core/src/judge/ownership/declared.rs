//! `settings.pair_by_covers`: the sources that each test says it covers.

use std::collections::BTreeMap;

use super::Layout;
use super::layout::Source;
use crate::config::Structure;
use crate::source::comments::declared;
use crate::source::php_links::{Linker, Links, class_named, is_php};
use crate::{Diagnostic, Problems, ProjectPath};

/// What the tests declare.
#[derive(Default)]
pub(super) struct Declarations<'a> {
    /// By the source that they name.
    paths: BTreeMap<&'a ProjectPath, Vec<&'a ProjectPath>>,
    /// By the last part of a class's name, in lower case: its whole name, and the test.
    classes: BTreeMap<String, Vec<(String, &'a ProjectPath)>>,
}

impl<'a> Declarations<'a> {
    pub(super) fn read(layout: &Layout<'a>, problems: &mut Problems) -> Self {
        let mut found = Self::default();
        let structures: Vec<_> =
            layout.config.structures.iter().filter(|one| one.settings.reads_covers).collect();
        let links = Links { linkers: Linker::ALL.into(), attribute: None };
        let tests = layout
            .tests
            .keys()
            .filter(|test| !structures.is_empty() && !layout.config.ignore.matches(test.as_str()));
        for &test in tests {
            let text = layout.project.read_text(test).unwrap_or_default();
            for class in
                is_php(test.as_str()).then(|| links.covered_classes(&text)).into_iter().flatten()
            {
                let short = class.rsplit('\\').next().unwrap_or_default().to_lowercase();
                found.classes.entry(short).or_default().push((class, test));
            }
            for (line, number) in text.lines().zip(1..) {
                // Prose such as "covers: edge cases" names no file.
                let is_path = |name: &&str| {
                    structures
                        .iter()
                        .any(|one| one.settings.without_source_extension(name).is_some())
                };
                for name in declared(line, "covers").into_iter().flatten().filter(is_path) {
                    match locate(layout, &structures, test, name) {
                        Some(source) => found.paths.entry(source).or_default().push(test),
                        None => problems.push(
                            Diagnostic::warning(
                                "unknown-source",
                                format!(
                                    "says that it covers `{name}`, and there is no such source"
                                ),
                            )
                            .in_file(test)
                            .at_line(number)
                            .with_help("give the path from the project root"),
                        ),
                    }
                }
            }
        }
        found
    }

    pub(super) fn tests_of(
        &self,
        layout: &Layout<'a>,
        structure: &Structure,
        source: &Source<'a>,
    ) -> Vec<&'a ProjectPath> {
        if !structure.settings.reads_covers {
            return Vec::new();
        }
        let stem = source.path.file_name().split('.').next().unwrap_or_default();
        let by_class = self.classes.get(&stem.to_lowercase()).into_iter().flat_map(|classes| {
            let own = class_named(&layout.project.read_text(source.path).unwrap_or_default(), stem)
                .unwrap_or_default();
            classes
                .iter()
                .filter(move |(class, _)| class.eq_ignore_ascii_case(&own))
                .map(|(_, test)| test)
        });
        self.paths
            .get(source.path)
            .into_iter()
            .flatten()
            .chain(by_class)
            .copied()
            .filter(|test| *test != source.path)
            .collect()
    }
}

/// The source that `test` means by `name`. A test or a helper of that name is passed over, and so is
/// the source folder of another package while the test lies in a structure's test folder.
fn locate<'a>(
    layout: &Layout<'a>,
    structures: &[&Structure],
    test: &ProjectPath,
    name: &str,
) -> Option<&'a ProjectPath> {
    let is_near = |one: &Structure| one.test_folder.holds(test);
    let has_near = structures.iter().any(|one| is_near(one));
    let near = structures.iter().filter(|one| is_near(one) || !has_near);
    let folders = [ProjectPath::default()]
        .into_iter()
        .chain(test.ancestors())
        .chain(near.map(|one| one.source_folder.clone()));
    folders
        .filter_map(|folder| ProjectPath::parse(&format!("{folder}/{name}")))
        .filter_map(|place| layout.project.files().get(&place))
        .find(|path| !layout.is_test_code(path))
}
