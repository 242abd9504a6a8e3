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
                for name in declared(line, "covers").into_iter().flatten() {
                    let has_extension = structures
                        .iter()
                        .any(|one| one.settings.without_source_extension(name).is_some());
                    let find = |name: &str| locate(layout, &structures, test, name);
                    if let Some(source) = find(name).filter(|_| has_extension) {
                        found.paths.entry(source).or_default().push(test);
                        continue;
                    }
                    let mut extensions =
                        structures.iter().flat_map(|one| &one.settings.source_extensions);
                    let meant = extensions.find_map(|end| find(&format!("{name}{end}")));
                    let help = match meant {
                        // PHP's `@covers Cart` names a class.
                        Some(_) if is_php(test.as_str()) && !name.contains('/') => continue,
                        Some(source) => format!("give its extension too: `{source}`"),
                        None if has_extension || starts_in_a_folder(layout, name) => {
                            "give the path from the project root".to_owned()
                        }
                        // Prose such as "covers: edge cases" names no file.
                        None => continue,
                    };
                    let message =
                        format!("says that it covers `{name}`, and there is no such source");
                    let warning = Diagnostic::warning("unknown-source", message).in_file(test);
                    problems.push(warning.at_line(number).with_help(help));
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

fn starts_in_a_folder(layout: &Layout<'_>, name: &str) -> bool {
    let top = name.split_once('/').and_then(|(top, _)| ProjectPath::parse(top));
    top.is_some_and(|top| layout.project.beneath(&top).next().is_some())
}
