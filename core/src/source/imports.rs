//! Which files name which others, for where coverage does not show that one loads another.
//!
//! This reads names, not syntax. It may see an import where there is none, which only costs time.

use std::collections::{BTreeMap, BTreeSet};

use super::declarations::nonempty_words;
use super::language::Language;
use crate::base::words::is_among;
use crate::source::go_module::module_path;
use crate::{Project, ProjectPath};

/// Tests name these folders for their code, and not for the other files in them.
const CODE_FOLDERS: &str = "test tests spec specs __tests__ src lib";

/// The code of one language in a project.
pub(crate) struct Imports<'a> {
    project: &'a Project<'a>,
    /// The files that use each name.
    users: BTreeMap<String, Vec<&'a ProjectPath>>,
    /// These could name anything.
    unreadable: Vec<&'a ProjectPath>,
}

impl<'a> Imports<'a> {
    /// `files` may hold some that are gone, and that others still name.
    pub(crate) fn read(project: &'a Project<'a>, files: &[&'a ProjectPath]) -> Self {
        let names = files.iter().flat_map(|file| names_of(project, file));
        let mut users: BTreeMap<_, _> = names.map(|name| (name, Vec::new())).collect();
        let mut unreadable = Vec::new();
        for file in files.iter().copied().filter(|file| project.folder().open(file).is_ok()) {
            let Ok(text) = project.read_text(file) else {
                unreadable.push(file);
                continue;
            };
            for_each_name(file, &text, &mut |name| {
                if let Some(users) = users.get_mut(name).filter(|users| users.last() != Some(&file))
                {
                    users.push(file);
                }
            });
        }
        Self { project, users, unreadable }
    }

    /// Whether another file names this one.
    pub(crate) fn is_named(&self, file: &ProjectPath) -> bool {
        let names = names_of(self.project, file);
        names.iter().filter_map(|name| self.users.get(name)).flatten().any(|user| *user != file)
    }

    /// `start`, and every file that names it, directly or through others.
    pub(crate) fn reaching(&self, start: &'a ProjectPath) -> BTreeSet<&'a ProjectPath> {
        let mut waiting = [&[start][..], &self.unreadable].concat();
        let (mut found, mut followed) = (BTreeSet::new(), BTreeSet::new());
        while let Some(file) = waiting.pop() {
            if found.insert(file) {
                for name in names_of(self.project, file) {
                    let users = self.users.get(&name).filter(|_| followed.insert(name));
                    waiting.extend(users.into_iter().flatten());
                }
            }
        }
        found
    }
}

/// Those of `candidates` that `starts` name, directly or through other candidates.
pub(crate) fn named_by<'a>(
    project: &Project<'_>,
    starts: impl IntoIterator<Item = &'a ProjectPath>,
    candidates: impl IntoIterator<Item = &'a ProjectPath>,
) -> BTreeSet<&'a ProjectPath> {
    let mut unnamed = BTreeMap::<Language, BTreeMap<String, Vec<_>>>::new();
    let mut data = BTreeMap::<_, Vec<_>>::new();
    for file in candidates {
        if Language::of(file) == Language::Unknown {
            data.entry(file.file_name()).or_default().push(file);
            continue;
        }
        let by_name = unnamed.entry(Language::of(file)).or_default();
        names_of(project, file)
            .into_iter()
            .for_each(|name| by_name.entry(name).or_default().push(file));
    }
    let (mut waiting, mut found) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(file) = waiting.pop() {
        let by_name = unnamed.entry(Language::of(file)).or_default();
        if by_name.is_empty() && data.is_empty() {
            continue;
        }
        let text = project.read_text(file).unwrap_or_default();
        let file_names = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        found.extend(file_names.filter_map(|name| data.remove(name)).flatten());
        for_each_name(file, &text, &mut |name| {
            let named = by_name.remove(name).into_iter().flatten();
            waiting.extend(named.filter(|file| found.insert(*file)));
        });
    }
    found
}

/// Those of `data` whose folder one of `users` names, as in `"cases"` or `"cases/*.json"`.
/// A path to one file, such as `"cases/a.json"`, does not name its folder.
pub(crate) fn in_named_folders<'u, 'a>(
    project: &Project<'_>,
    users: impl IntoIterator<Item = &'u ProjectPath>,
    data: impl IntoIterator<Item = &'a ProjectPath>,
) -> Vec<&'a ProjectPath> {
    let mut unnamed = BTreeMap::<_, Vec<_>>::new();
    for file in data.into_iter().filter(|file| !file.file_name().starts_with("README")) {
        let folders = file.as_str().rsplit('/').skip(1);
        for folder in folders.take_while(|folder| !is_among(CODE_FOLDERS, folder)) {
            unnamed.entry(folder).or_default().push(file);
        }
    }
    let mut found = Vec::new();
    for user in users {
        if unnamed.is_empty() {
            break;
        }
        let text = project.read_text(user).unwrap_or_default();
        let folders = strings(&text).filter_map(|(_, quoted)| {
            let is_literal = |segment: &&str| !segment.contains(['*', '{', '%', '$']);
            let segments = quoted.split('/').filter(|segment| !segment.is_empty());
            segments.rev().find(is_literal)
        });
        found.extend(folders.filter_map(|folder| unnamed.remove(folder)).flatten());
    }
    found
}

/// What others may call a file: a bare name, or `/` and a path from the project root.
fn names_of(project: &Project<'_>, file: &ProjectPath) -> Vec<String> {
    let folder = file.parent();
    let stem = last_segment(file.without_extension());
    match Language::of(file) {
        Language::Go if stem.ends_with("_test") => vec![format!("/{folder} tests")],
        Language::Go => {
            let manifest = ProjectPath::parse(&format!("{folder}/go.mod")).unwrap_or_default();
            let manifest = project.read_text(&manifest).unwrap_or_default();
            let module = module_path(&manifest);
            vec![format!("/{folder}"), last_segment(module.unwrap_or(folder.as_str())).into()]
        }
        _ => {
            let mut names = vec![stem.to_owned(), format!("/{}", file.without_extension())];
            if matches!(stem, "index" | "__init__" | "mod" | "lib") {
                let package =
                    if folder.file_name() == "src" { folder.parent() } else { folder.clone() };
                names.extend([folder.file_name(), package.file_name()].map(str::to_owned));
                names.extend([format!("/{folder}"), package.file_name().replace('-', "_")]);
            }
            names
        }
    }
}

fn for_each_name(file: &ProjectPath, text: &str, visit: &mut dyn FnMut(&str)) {
    let folder = file.parent();
    match Language::of(file) {
        Language::JavaScript => {
            for (before, quoted) in strings(text) {
                let before = before.trim_end_matches(|c: char| c.is_whitespace() || c == '(');
                let is_import =
                    ["from", "import", "require"].iter().any(|word| before.ends_with(word));
                // A glob in a runner's config, such as `test/**/test.ts`, picks tests and loads none for the others.
                if is_import || (quoted.contains('/') && !quoted.contains("**")) {
                    visit_specifier(&folder, quoted, visit);
                }
            }
        }
        Language::Go => {
            strings(text).for_each(|(_, quoted)| visit(last_segment(quoted)));
            visit(&format!("/{folder}"));
            if file.as_str().ends_with("_test.go") {
                visit(&format!("/{folder} tests"));
            }
        }
        Language::Python => {
            let mut continued = false;
            for line in text.lines() {
                let is_import = line.contains("import") || line.contains("pytest_plugins");
                if is_import || continued {
                    nonempty_words(line).for_each(&mut *visit);
                    let (opens, closes) = (line.contains(['(', '[']), line.contains([')', ']']));
                    continued = line.ends_with('\\') || ((continued || opens) && !closes);
                }
            }
            let dotted = strings(text).filter(|(_, quoted)| quoted.contains('.'));
            dotted
                .filter(|(_, quoted)| !quoted.contains(' '))
                .flat_map(|(_, quoted)| nonempty_words(quoted))
                .for_each(visit);
        }
        _ => {
            nonempty_words(text).for_each(&mut *visit);
            strings(text).for_each(|(_, quoted)| visit_specifier(&folder, quoted, visit));
        }
    }
}

/// A relative specifier names one file. Any other may be an alias, so only its end counts.
fn visit_specifier(folder: &ProjectPath, specifier: &str, visit: &mut dyn FnMut(&str)) {
    let specifier = specifier.split('?').next().unwrap_or_default();
    let name = match specifier.starts_with('.') {
        true => ProjectPath::parse(&format!("{folder}/{specifier}")).map(|path| format!("/{path}")),
        false => Some(last_segment(specifier).to_owned()),
    };
    if let Some(name) = name {
        visit(&name);
        name.rsplit_once('.').into_iter().for_each(|(stem, _)| visit(stem));
    }
}

/// Each one-line text between two quotes of any kind, with the text before it. The gaps between
/// strings count too, so that a stray quote hides nothing.
fn strings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pieces = text.split(['\'', '"', '`']);
    pieces.clone().zip(pieces.skip(1)).filter(|(_, quoted)| !quoted.contains('\n'))
}

fn last_segment(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::in_named_folders;
    use crate::testing::folder;
    use crate::{Project, ProjectPath};

    #[test]
    fn a_folder_is_named_only_by_what_can_list_it() {
        for (text, data, is_named) in [
            ("here / 'cases'", "test/cases/deep/a.json", true),
            ("glob('../cases/**/*.json')", "test/cases/a.json", true),
            ("read(`${here}/cases/${name}.json`)", "test/cases/a.json", true),
            ("read('../cases/b.json')", "test/cases/a.json", false),
            ("require('../../src/cart/a.js')", "test/cart/notes.txt", false),
            ("describe('cart')", "test/cart/README.md", false),
            ("'test', 'web'", "web/test/notes.txt", false),
        ] {
            let files = folder(&[("a.js", text)]);
            let project = Project::new(None, &files).unwrap();
            let data = ProjectPath::parse(data).unwrap();
            let found = in_named_folders(&project, project.files(), [&data]);
            assert_eq!(!found.is_empty(), is_named, "{text}");
        }
    }
}
