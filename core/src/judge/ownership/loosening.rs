//! The ways in which a branch makes the gate easier to pass. A reviewer must see them, and none fails.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::Baseline;
use super::helpers::paths_in;
use super::outlines::Outlines;
use super::{Changes, Layout, hidden_code};
use crate::base::words::some_of;
use crate::config::{Config, Key, Rule, Structure};
use crate::formats::coverage::Coverage;
use crate::{Code, Diagnostic, Globs, Problems, Threshold};

pub(super) fn find(
    layout: &Layout<'_>,
    changes: &Changes,
    baseline: Option<&Baseline>,
    coverage: &Coverage,
    outlines: &Outlines<'_>,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // A branch that brings the first config has no gate to loosen.
    let earlier = changes
        .earlier_config
        .as_ref()
        .map(|text| Config::parse(layout.config.name(), text.as_bytes(), &mut Problems::default()));
    if let Some(Ok(earlier)) = earlier {
        let mut comparison = Comparison { now: layout.config, found: BTreeMap::new() };
        comparison.configs(&earlier);
        found.extend(comparison.found.into_values());
        let before = Layout::of_any(&earlier, layout.project, &mut Problems::default());
        found.extend(dropped_files(layout, &before));
        found.extend(excused_files(layout, &before, changes));
        found.extend(edited_rules(&earlier, changes));
        found.extend(baseline.and_then(|baseline| baseline.growth_since(changes)));
    }
    let sources: BTreeSet<_> = layout.sources.iter().flatten().map(|source| source.path).collect();
    found.extend(
        sources
            .into_iter()
            .filter_map(|source| hidden_code::find(layout, changes, source, coverage, outlines)),
    );
    found
}

pub(super) fn loosened(message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning("gate-loosened", message)
}

/// Names the config by its path in the project, as the other files are.
fn in_config(config: &Config, key: &Key, message: String) -> Diagnostic {
    let name = config.name().rsplit('/').next().unwrap_or_default();
    config.blame(key, loosened(message).in_file(name))
}

struct Comparison<'a> {
    now: &'a Config,
    /// By message, since structures inherit the top level's keys and would repeat them.
    found: BTreeMap<Box<str>, Diagnostic>,
}

impl Comparison<'_> {
    fn configs(&mut self, earlier: &Config) {
        let (now, top) = (self.now, Key::default());
        self.minimum(
            &top.child("min_coverage_global"),
            "the minimum",
            earlier.min_coverage_global.as_ref(),
            now.min_coverage_global.as_ref(),
        );
        if earlier.is_strict && !now.is_strict {
            self.add(&top.child("strict"), "is switched off".into());
        }
        if now.skips_declarations && !earlier.skips_declarations {
            self.add(&top.child("skip_declarations"), "is switched on".into());
        }
        if earlier.coverage_paths != now.coverage_paths {
            self.add(&top.child("coverage_xml"), "names other coverage".into());
        }
        self.globs(&top.child("ignore"), &earlier.ignore, &now.ignore);
        self.globs(
            &top.child("settings").child("exclude"),
            &earlier.settings.exclude,
            &now.settings.exclude,
        );
        self.globs(
            &top.child("test").child("cache").child("ignore"),
            &earlier.cache.ignore,
            &now.cache.ignore,
        );
        for before in &earlier.structures {
            // The structure that now judges the same folder, be it renamed, moved or widened.
            let holders =
                now.structures.iter().filter(|one| one.source_folder.holds(&before.source_folder));
            let likeness = |one: &&Structure| {
                (
                    one.source_folder.as_str().len(),
                    one.settings.source_extensions == before.settings.source_extensions,
                    one.name == before.name,
                )
            };
            let parts = || {
                now.structures
                    .iter()
                    .filter(|one| {
                        one.name == before.name || before.source_folder.holds(&one.source_folder)
                    })
                    .collect()
            };
            let successors: Vec<_> =
                holders.max_by_key(likeness).map_or_else(parts, |one| vec![one]);
            successors.into_iter().for_each(|after| self.structures(before, after));
        }
    }

    fn structures(&mut self, before: &Structure, after: &Structure) {
        let inherited =
            |glob: &str| self.now.settings.exclude.each().any(|(other, _)| other == glob);
        let own = Globs::new(
            after.settings.exclude.each().map(|(glob, _)| glob).filter(|glob| !inherited(glob)),
        );
        self.globs(
            &after.key.child("settings").child("exclude"),
            &before.settings.exclude,
            &own.unwrap_or_default(),
        );
        if (before.runner.spelling(), &before.runner.env)
            != (after.runner.spelling(), &after.runner.env)
        {
            self.add(
                &after.runner.key,
                "runs the tests in another way, which decides what is measured".into(),
            );
        }
        for rule in &before.rules {
            let (name, key) = (rule.name(), after.key_of(&rule.name()));
            match (rule, after.rule(&name)) {
                (Rule::CoverageLink(_) | Rule::Custom { .. }, None) => {
                    self.add(&key, format!("the rule `{name}` is removed"))
                }
                (Rule::Custom { command, .. }, Some(Rule::Custom { command: other, .. }))
                    if command != other =>
                {
                    self.add(&key, format!("the rule `{name}` has another command"))
                }
                (_, now) => self.minimum(
                    &key,
                    &format!("the minimum of `{name}`"),
                    rule.minimum(),
                    now.and_then(Rule::minimum),
                ),
            }
        }
    }

    fn minimum(
        &mut self,
        key: &Key,
        what: &str,
        before: Option<&Threshold>,
        after: Option<&Threshold>,
    ) {
        match (before, after) {
            (Some(before), None) => self.add(key, format!("{what}, {before}%, is removed")),
            (Some(before), Some(after)) if after < before => {
                self.add(key, format!("{what} is lowered from {before}% to {after}%"))
            }
            _ => {}
        }
    }

    fn globs(&mut self, key: &Key, before: &Globs, after: &Globs) {
        let is_new = |glob: &&str| !before.each().any(|(other, _)| other == *glob);
        after
            .each()
            .map(|(glob, _)| glob)
            .filter(is_new)
            .for_each(|glob| self.add(key, format!("now exempts {glob}")));
    }

    fn add(&mut self, key: &Key, message: String) {
        let found = in_config(self.now, key, message);
        self.found.insert(found.message.clone(), found);
    }
}

/// What the earlier config would judge or run among today's files, and today's does not.
fn dropped_files(
    layout: &Layout<'_>,
    before: &Layout<'_>,
) -> impl Iterator<Item = Diagnostic> + use<> {
    let judged: BTreeSet<_> = layout.sources.iter().flatten().map(|source| source.path).collect();
    let sources: BTreeSet<_> = before
        .sources
        .iter()
        .flatten()
        .map(|source| source.path)
        .filter(|path| !judged.contains(path))
        .collect();
    let tests: BTreeSet<_> = before.running_tests().filter(|test| !layout.runs(test)).collect();
    let lists = [("structure", "no longer judges", sources), ("test", "no longer runs", tests)];
    let described = lists.map(|(key, verb, files)| {
        (!files.is_empty()).then(|| {
            in_config(
                layout.config,
                &Key::default().child(key),
                format!("{verb} {}", some_of(files)),
            )
        })
    });
    described.into_iter().flatten()
}

/// The new code that the earlier config would have named as unjudged, and that today's passes over.
fn excused_files(
    layout: &Layout<'_>,
    before: &Layout<'_>,
    changes: &Changes,
) -> Option<Diagnostic> {
    let unaccounted = |layout: &Layout<'_>| layout.unaccounted(|_| false).into_iter();
    let sources = layout.sources.iter().flatten().map(|source| source.path.clone());
    let seen: BTreeSet<_> = unaccounted(layout).map(|(path, _)| path).chain(sources).collect();
    let excused = unaccounted(before).filter(|(path, notice)| {
        notice.is(Code::Unjudged)
            && changes.lines(path).is_some()
            && !seen.contains(path)
            && !layout.config.ignore.matches(path.as_str())
    });
    let files = some_of(excused.map(|(path, _)| path));
    let key = Key::default().child("structure");
    (!files.is_empty())
        .then(|| in_config(layout.config, &key, format!("needs no test for {files}")))
}

/// The changed files that the command of a custom rule names.
fn edited_rules(config: &Config, changes: &Changes) -> Vec<Diagnostic> {
    let rules = config.structures.iter().flat_map(|structure| &structure.rules);
    let scripts = rules.flat_map(|rule| match rule {
        Rule::Custom { command, .. } => paths_in(command).map(|path| (path, rule.name())).collect(),
        _ => Vec::new(),
    });
    let edited: BTreeMap<_, _> =
        scripts.filter(|(path, _)| changes.lines(path).is_some()).collect();
    let found = |(path, name)| {
        loosened(format!("has changed, and decides the rule `{name}`")).in_file(path)
    };
    edited.into_iter().map(found).collect()
}
