//! The tests that each changed file touches.

use std::collections::{BTreeMap, BTreeSet};

use super::passes::{Cache, Pass};
use crate::ProjectPath;
use crate::base::words::some_of;
use crate::config::Structure;
use crate::judge::ownership::Layout;
use crate::source::imports::Imports;
use crate::source::language;
use crate::source::language::Language;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Added,
    Deleted,
    /// Its outline is as it was.
    InMeasuredCode,
    Anywhere,
    /// Tests may have seen any of its versions.
    DuringRun,
}

pub(super) struct Rules<'a> {
    layout: &'a Layout<'a>,
    cache: &'a Cache,
    edits: &'a BTreeMap<ProjectPath, Edit>,
    /// The files whose users coverage shows.
    spoken_for: BTreeSet<&'a ProjectPath>,
    imports: BTreeMap<Language, Imports<'a>>,
    /// The passes that nothing has touched so far.
    holding: BTreeMap<&'a ProjectPath, &'a Pass>,
    touched: Vec<(ProjectPath, String)>,
}

impl<'a> Rules<'a> {
    /// Each pass that held and no longer does, with the reason.
    pub(super) fn touched(
        layout: &'a Layout<'a>,
        cache: &'a Cache,
        edits: &'a BTreeMap<ProjectPath, Edit>,
    ) -> Vec<(ProjectPath, String)> {
        if edits.is_empty() {
            return Vec::new();
        }
        // Until its own test passes, nothing suggests that coverage cannot see a source.
        let awaited = (layout.sources.iter().flatten())
            .filter(|source| source.tests.iter().any(|test| !cache.tests.contains_key(*test)));
        let covered = cache.covered_by(cache.tests.values(), |_| true).into_iter();
        let mut rules = Self {
            layout,
            cache,
            edits,
            spoken_for: covered.chain(awaited.map(|source| source.path)).collect(),
            imports: BTreeMap::new(),
            holding: cache.tests.iter().filter(|(_, pass)| pass.void.is_none()).collect(),
            touched: Vec::new(),
        };
        // The plainest reasons come first.
        for (path, edit) in edits {
            // A source that holds its own test is judged as a source.
            rules.void(format!("it {}", edit.verb()), |test, pass| {
                test == path && !cache.is_spared(pass, path)
            });
        }
        for (path, edit) in edits {
            let reason = match cache.moves.contains_key(path) {
                true => format!("it runs a function of {path} that changed"),
                false => format!("it covers {path}, which {}", edit.verb()),
            };
            rules.void(reason, |_, pass| cache.covers(pass, path) && !cache.is_spared(pass, path));
        }
        rules.void_those_that_run_code_unseen();
        let mut source = None;
        for (path, &edit) in edits {
            if rules.is_test(path, edit) {
                rules.test_changed(path, edit);
            } else {
                rules.other_changed(path, edit);
                source = Some((path, edit));
            }
        }
        if let Some((path, edit)) = source {
            rules.void_those_that_hide_coverage(path, edit);
            // It reaches the sources in some way that is not traced, such as a subprocess.
            let reason = format!("{path} {}, and it covers no source", edit.verb());
            rules.void(reason, |_, pass| {
                cache.covered_files(pass).all(|path| layout.is_test_code(path))
            });
        }
        rules.touched
    }

    /// A file that is named like a test and never runs may be shared set-up, except in Go.
    fn is_test(&self, path: &ProjectPath, edit: Edit) -> bool {
        (self.layout.runs(path) && !self.layout.inline.holders.contains(path))
            || path.as_str().ends_with("_test.go")
            || (edit == Edit::Deleted
                && self.cache.tests.contains_key(path)
                && Language::of(path) != Language::Rust)
    }

    fn test_changed(&mut self, path: &'a ProjectPath, edit: Edit) {
        let relation = match Language::of(path) {
            Language::Go => "shares a package with",
            _ => "imports",
        };
        let reason = format!("it {relation} {path}, which {}", edit.verb());
        self.void_importers(path, reason, |_| true);

        // Some runners measure the test files too, loaded or not.
        let (cache, tests) = (self.cache, &self.layout.tests);
        let reason = format!("its report lists test files, and {path} {}", edit.verb());
        match edit {
            Edit::Added => self.void(reason, |_, pass| {
                let mut listed =
                    cache.listings[pass.listing].iter().map(|id| &cache.measures[*id].path);
                listed.any(|path| tests.contains_key(path) && !cache.covers(pass, path))
            }),
            Edit::Deleted | Edit::DuringRun => self.void(reason, |_, pass| cache.lists(pass, path)),
            Edit::InMeasuredCode | Edit::Anywhere => {}
        }
    }

    fn other_changed(&mut self, path: &'a ProjectPath, edit: Edit) {
        let (cache, language, verb) = (self.cache, Language::of(path), edit.verb());
        let is_helper = self.layout.is_test_code(path) && !self.layout.is_source(path);
        if matches!(edit, Edit::Added | Edit::Deleted) {
            return self.void(format!("{path} {verb}"), |_, _| true);
        } else if is_helper || !self.spoken_for.contains(path) {
            let reason = format!("{path} {verb}, and coverage cannot show which tests use it");
            return self.void(reason, |_, _| true);
        } else if !language.runs_on_loading() && edit != Edit::InMeasuredCode {
            let place = if edit == Edit::Anywhere { " outside its executable code" } else { "" };
            return self.void(format!("{path} {verb}{place}"), |_, _| true);
        } else if language.runs_first_line() && cache.was_loaded_unseen(path) {
            let reason = format!("{path} {verb}, and it is loaded before coverage starts");
            return self.void(reason, |_, _| true);
        } else if edit == Edit::DuringRun {
            self.void(format!("its report lists {path}, which {verb}"), |_, pass| {
                cache.lists(pass, path)
            });
        }

        // A runner may not measure the file for this test. Istanbul also counts no line for
        // loading a module that only declares functions.
        let reason = format!("it may import {path}, which {verb}");
        let runner = |one: &'a Structure| {
            one.runner.built_in.as_ref().map(|runner| (runner.preset, &runner.folder))
        };
        let structures = self.layout.config.structures.iter();
        let of_language =
            structures.filter(|one| one.settings.without_source_extension(path.as_str()).is_some());
        let has_other_runners = of_language.map(runner).collect::<BTreeSet<_>>().len() > 1;
        self.void_importers(path, reason, |pass| match cache.lists(pass, path) {
            true => language == Language::JavaScript && !cache.is_spared(pass, path),
            false => !pass.lists_all_loaded || has_other_runners,
        });

        let folder = path.parent();
        let is_beside = |test: &ProjectPath| test.parent() == folder;
        let mut neighbours = cache.tests.iter().filter(|(test, _)| is_beside(test));
        if language == Language::Go && !neighbours.any(|(_, pass)| cache.covers(pass, path)) {
            // `go test` vets only the package that it tests.
            self.void(format!("it shares a package with {path}, which {verb}"), |test, _| {
                is_beside(test)
            });
        } else if language == Language::Php && self.reach(path).1 {
            // PHPUnit records nothing while its bootstrap file runs.
            let reason = format!("shared set-up may use {path}, which {verb}");
            self.void(reason, |test, _| Language::of(test) == language);
        }
    }

    /// A test may call an edited function in another process, or read its text.
    fn void_those_that_run_code_unseen(&mut self) {
        let (cache, layout) = (self.cache, self.layout);
        let edited: Vec<_> =
            self.edits.keys().filter(|path| cache.moves.contains_key(*path)).collect();
        let languages: BTreeSet<_> = edited.iter().map(|path| Language::of(path)).collect();
        let is_exposed = |pass: &Pass| {
            edited.iter().any(|path| cache.lists(pass, path) || pass.lists_all_loaded)
        };
        for file in cache.snapshot.paths().filter(|file| languages.contains(&Language::of(file))) {
            let is_source = self.layout.is_source(file);
            if self.holding.is_empty()
                || !(is_source || layout.is_test_code(file) || language::is_shared_set_up(file))
                || layout
                    .project
                    .read_text(file)
                    .is_ok_and(|text| !language::runs_code_unseen(&text))
            {
                continue;
            }
            let reason = format!(
                "{} changed, and {file} may run it where coverage cannot see",
                some_of(&edited)
            );
            if is_source {
                let skeleton = cache.outlines.get(file);
                let enters = |pass: &Pass| {
                    cache
                        .lines(pass, file)
                        .is_some_and(|lines| skeleton.is_none_or(|one| one.may_be_entered(lines)))
                };
                self.void(reason, |test, pass| is_exposed(pass) && (test == file || enters(pass)));
            } else {
                self.void_importers(file, reason, is_exposed);
            }
        }
    }

    fn void_those_that_hide_coverage(&mut self, changed: &ProjectPath, edit: Edit) {
        let reason =
            format!("{changed} {}, and its runner leaves code out of its coverage", edit.verb());
        self.void(reason.clone(), |_, pass| pass.trimmed);
        for path in self.cache.snapshot.paths() {
            let is_test_code =
                Language::of(path) == Language::Php && self.layout.is_test_code(path);
            if is_test_code
                && !self.holding.is_empty()
                && self
                    .layout
                    .project
                    .read_text(path)
                    .map_or(true, |php| language::hides_coverage(&php))
            {
                self.void_importers(path, reason.clone(), |_| true);
            }
        }
    }

    fn void_importers(
        &mut self,
        path: &'a ProjectPath,
        reason: String,
        in_doubt: impl Fn(&Pass) -> bool,
    ) {
        if self.holding.values().any(|pass| in_doubt(pass)) {
            let (cache, (importers, is_shared)) = (self.cache, self.reach(path));
            self.void(reason, |test, pass| {
                in_doubt(pass)
                    && (importers.contains(test)
                        || cache.covered_files(pass).any(|path| importers.contains(path))
                        || (is_shared && Language::of(test) == Language::of(path)))
            });
        }
    }

    /// The files that lead to `path`, and whether shared set-up is among them.
    fn reach(&mut self, path: &'a ProjectPath) -> (BTreeSet<&'a ProjectPath>, bool) {
        let (layout, language) = (self.layout, Language::of(path));
        let imports = self.imports.entry(language).or_insert_with(|| {
            let files = self.cache.snapshot.paths().chain(self.edits.keys());
            // Files of no known language are mostly data, and may be large.
            let is_code = |file: &ProjectPath| {
                language != Language::Unknown
                    || layout.is_test_code(file)
                    || self.layout.is_source(file)
            };
            let files: Vec<_> =
                files.filter(|file| Language::of(file) == language && is_code(file)).collect();
            Imports::read(layout.project, &files)
        });
        let importers = imports.reaching(path);
        // Only the runner's configuration can be what loads a helper that no code names.
        let is_set_up = |file: &ProjectPath| {
            language::is_shared_set_up(file)
                || (layout.is_test_code(file) && !imports.is_named(file))
        };
        let is_shared = importers.iter().any(|file| {
            !self.layout.is_source(file)
                && !layout.tests.contains_key(*file)
                && !self.cache.tests.contains_key(*file)
                && is_set_up(file)
        });
        (importers, is_shared)
    }

    fn void(&mut self, reason: String, is_touched: impl Fn(&ProjectPath, &Pass) -> bool) {
        self.holding.retain(|test, pass| {
            let is_touched = is_touched(test, pass);
            self.touched.extend(is_touched.then(|| ((*test).clone(), reason.clone())));
            !is_touched
        });
    }
}

impl Edit {
    fn verb(self) -> &'static str {
        match self {
            Self::Added => "is new",
            Self::Deleted => "is gone",
            Self::InMeasuredCode | Self::Anywhere => "changed",
            Self::DuringRun => "was written during a run",
        }
    }
}
