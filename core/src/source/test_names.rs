//! From a test's name in coverage data to the file that holds it.
//!
//! Crediting the wrong file would be a false pass, so every doubt credits nobody.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::php_links;
use crate::{Project, ProjectPath};

/// The files to which a test name may belong.
pub(crate) struct TestFiles<'a> {
    project: &'a Project<'a>,
    exact: BTreeMap<&'a str, Vec<&'a ProjectPath>>,
    /// By the last word of the file name, before its extension.
    by_last_word: BTreeMap<&'a str, Vec<Candidate<'a>>>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Owner<'a> {
    File(&'a ProjectPath),
    Tie(Vec<&'a ProjectPath>),
    Nobody,
}

struct Candidate<'a> {
    path: &'a ProjectPath,
    /// How many segments of the path lie beneath its test folder.
    depth: usize,
    /// The namespace that a root gives this file's folder.
    namespace: Option<&'a str>,
    /// The namespaced class that a PHP file declares, read when its path leaves a doubt.
    declared: OnceCell<Option<String>>,
}

impl<'a> TestFiles<'a> {
    /// With no config, any file may be a test.
    pub(crate) fn of_project(project: &'a Project<'a>) -> Self {
        let mut files = Self::new(project);
        project.files().iter().for_each(|path| files.add(path, path.file_name(), None));
        files
    }

    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Self { project, exact: BTreeMap::new(), by_last_word: BTreeMap::new() }
    }

    /// Makes `name` stand for exactly this file.
    pub(crate) fn add_name(&mut self, name: &'a str, path: &'a ProjectPath) {
        self.exact.entry(name).or_default().push(path);
    }

    /// `beneath` is the file's path within its test folder.
    pub(crate) fn add(&mut self, path: &'a ProjectPath, beneath: &str, namespace: Option<&'a str>) {
        let named = self.exact.entry(path.as_str()).or_default();
        if !named.contains(&path) {
            named.push(path);
        }
        let candidate = Candidate {
            path,
            depth: beneath.split('/').count(),
            namespace,
            declared: OnceCell::new(),
        };
        self.by_last_word.entry(last_word(path.without_extension())).or_default().push(candidate);
    }

    pub(crate) fn owner(&self, name: &str) -> Owner<'a> {
        let class = name.split_once("::").map_or(name, |(class, _)| class);
        let class = class.strip_prefix("P\\").unwrap_or(class).trim_start_matches('\\');
        // In `test_checkout.test_cart`, the last word is a function, whatever file it is named like.
        let is_python = |path: &&ProjectPath| path.as_str().ends_with(".py");
        let in_module = |module| {
            Some(self.files_of(module)).filter(|files| files.first().is_some_and(is_python))
        };
        let found =
            self.exact.get(name).cloned().or_else(|| python_modules(name).find_map(in_module));
        let found = found.unwrap_or_else(|| self.files_of(class));
        match found[..] {
            [] => Owner::Nobody,
            [file] => Owner::File(file),
            _ => Owner::Tie(found),
        }
    }

    fn files_of(&self, class: &str) -> Vec<&'a ProjectPath> {
        if let Some(files) = self.exact.get(class) {
            return files.clone();
        }
        let bare = class.rsplit_once('.').map(|(bare, _)| last_word(bare));
        let words: BTreeSet<_> = bare.into_iter().chain([last_word(class)]).collect();
        let candidates = words.into_iter().filter_map(|word| self.by_last_word.get(word)).flatten();
        let scored: Vec<_> = candidates
            .filter_map(|file| Some((file.score(class, self.project)?, file.path)))
            .collect();
        let best = scored.iter().map(|(score, _)| *score).max();
        scored.into_iter().filter(|(score, _)| Some(*score) == best).map(|(_, path)| path).collect()
    }
}

impl Candidate<'_> {
    /// How many whole segments the ends of `class` and of this path share. `None` if they contradict.
    fn score(&self, class: &str, project: &Project<'_>) -> Option<usize> {
        let bare_path = self.path.without_extension();
        let extension = &self.path.as_str()[bare_path.len()..];
        let as_path = class.strip_suffix(extension).filter(|_| !extension.is_empty());
        let class = as_path.unwrap_or(class);
        let (folders, stem) = bare_path.rsplit_once('/').unwrap_or(("", bare_path));

        let qualifier = class.strip_suffix(stem)?;
        let dotted = as_path.is_none() && !class.contains(['/', '\\']);
        let separators: &[char] = if dotted { &['.'] } else { &['/', '\\'] };
        if !qualifier.is_empty() && !qualifier.ends_with(separators) {
            return None;
        }
        let mut named = segments(qualifier, separators);
        let mut actual = segments(folders, &['/']);
        let mut shared = 1;
        while !named.is_empty() && named.last() == actual.last() {
            named.pop();
            actual.pop();
            shared += 1;
        }
        if named.is_empty() {
            return Some(shared);
        }
        // The name says more than the path bears out, which only an undescribed namespace explains.
        let described = self.namespace.and_then(|namespace| class.strip_prefix(namespace));
        let explained = if described.is_some_and(|rest| rest.starts_with(separators)) {
            false
        } else if as_path.is_some() || class.contains('/') {
            actual.is_empty()
        } else if dotted && (stem.contains('.') || extension == ".py") {
            // `admin.user.spec` may well be another file than `user.spec`, and a Python module is its path.
            actual.is_empty() && shared > 1
        } else if let Some(declared) = self.declared_class(stem, project) {
            declared.eq_ignore_ascii_case(class)
        } else {
            shared >= self.depth && !part_ways(&named, &actual)
        };
        explained.then_some(shared)
    }

    fn declared_class(&self, stem: &str, project: &Project<'_>) -> Option<&str> {
        let read = || {
            let php = self
                .path
                .as_str()
                .ends_with(".php")
                .then(|| project.read_text(self.path).ok())??;
            php_links::class_named(&php, stem).filter(|class| class.contains('\\'))
        };
        self.declared.get_or_init(read).as_deref()
    }
}

/// Whether both go through one folder and on into different ones, as `Tests\Feature` and `tests/Unit` do,
/// or the name gives just a folder that is not the file's, as `B` does for `tests/A`.
fn part_ways(named: &[String], actual: &[String]) -> bool {
    if let ([only], [_, .., folder]) = (named, actual) {
        return !actual.contains(only) && !folder.starts_with("test");
    }
    let (Some((_, named)), Some((_, actual))) = (named.split_last(), actual.split_last()) else {
        return false;
    };
    named.last().is_some_and(|folder| actual.contains(folder))
        || actual.last().is_some_and(|folder| named.contains(folder))
}

fn segments(text: &str, separators: &[char]) -> Vec<String> {
    text.split(separators)
        .filter(|segment| !matches!(*segment, "" | "."))
        .map(str::to_lowercase)
        .collect()
}

fn last_word(text: &str) -> &str {
    text.rsplit(['/', '\\', '.']).next().unwrap_or(text)
}

/// coverage.py's own contexts are `module.test_function` or `module.Class.test_method`.
fn python_modules(name: &str) -> impl Iterator<Item = &str> {
    let is_dotted = !name.contains([':', '/', '\\']);
    let holder =
        name.rsplit_once('.').filter(|(_, function)| is_dotted && function.starts_with("test"));
    let holder = holder.map(|(holder, _)| holder);
    let class = holder
        .and_then(|holder| holder.rsplit_once('.'))
        .filter(|(_, class)| class.starts_with(char::is_uppercase));
    holder.into_iter().chain(class.map(|(module, _)| module))
}
