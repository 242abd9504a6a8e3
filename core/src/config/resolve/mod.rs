//! Applies defaults and inheritance, and checks what a value's type alone cannot.

mod test_block;

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Key};
use super::file::{File, SettingsBlock, StructureBlock};
use super::file_map::FileMap;
use super::rule_entry::LinkOptions;
use super::values::{Text, Texts};
use super::{Config, Rule, RuleName, Settings, Structure, Tracing};
use crate::config::pattern::TestPattern;
use crate::source::php_links;
use crate::{Diagnostic, Globs, Problems, ProjectPath, Threshold};

const COVERAGE_PATHS: [&str; 5] =
    [REPORTS, "parity-coverage.json", "coverage-xml", "clover.xml", "cobertura.xml"];
const REPORTS: &str = ".parity/per-test";

/// The result is valid only if no error was added to `problems`.
pub(super) fn config(file: File, document: Document, problems: &mut Problems) -> Config {
    let mut resolver =
        Resolver { file: &file, document: &document, problems, reported: BTreeSet::new() };
    let top = Key::default();
    let settings = resolver.settings(None, &top);
    let runner = resolver.runner(file.test.as_ref(), &top);
    let blocks = file.structure.as_deref().unwrap_or_default();
    let tracing = Tracing::resolve(&file, &document, resolver.problems);
    let structures: Vec<_> = (blocks.iter().enumerate())
        .map(|(index, block)| resolver.structure(block, top.child("structure").index(index)))
        .collect();
    resolver.warn_of_idle_minimums(&structures);
    let reports =
        resolver.run_wide("reports", |test| test.reports.as_ref().map(|path| path.0.clone()));
    let reports = reports.unwrap_or_else(|| REPORTS.to_owned());
    let jobs = resolver.run_wide("jobs", |test| test.jobs).unwrap_or_default();
    let cache = resolver.cache();
    let ignore = Globs::new(file.ignore.iter().flat_map(|globs| &globs.0));
    let ignore = resolver.accept(&top.child("ignore"), ignore).unwrap_or_default();
    let coverage_paths = match file.coverage_xml {
        Some(Texts(paths)) => paths.iter().map(|path| path.replace('\\', "/")).collect(),
        // `check` should find what `test` wrote.
        None => COVERAGE_PATHS
            .map(|path| if path == REPORTS { &reports } else { path }.to_owned())
            .into(),
    };
    let min_coverage_global = file.min_coverage_global.map(|min| min.0);
    let config = Config {
        coverage_paths,
        reports,
        jobs,
        cache,
        min_coverage_global,
        is_strict: file.strict.is_some_and(|flag| flag.0),
        skips_declarations: file.skip_declarations.is_some_and(|flag| flag.0),
        ignore,
        settings,
        runner,
        structures,
        tracing,
        document,
    };
    problems.extend(config.require_structure().err().filter(|_| !config.tracing.is_set()));
    config
}

struct Resolver<'a> {
    file: &'a File,
    document: &'a Document,
    problems: &'a mut Problems,
    /// A fault at the top level is not reported again for each structure that inherits it.
    reported: BTreeSet<String>,
}

impl Resolver<'_> {
    fn structure(&mut self, block: &StructureBlock, key: Key) -> Structure {
        let paths = block.paths.as_ref();
        let (source_folder, source_key) = self.folder(
            &key,
            "source",
            paths.and_then(|paths| paths.source.as_ref()),
            block.source_path.as_ref(),
        );
        let (test_folder, _) = self.folder(
            &key,
            "test",
            paths.and_then(|paths| paths.test.as_ref()),
            block.test_path.as_ref(),
        );
        let mut file_map = BTreeMap::new();
        for (source, Texts(tests)) in block.file_map.iter().flatten() {
            let key = key.child("file_map").child(source);
            if tests.is_empty() {
                let error = self.document.invalid(&key, "names no test");
                self.problems
                    .push(error.with_help("a source that needs none goes in `settings.exclude`"));
            }
            let tests = tests
                .iter()
                .map(|test| self.path(&key, &format!("{test_folder}/{test}")))
                .collect();
            file_map.insert(self.path(&key, &format!("{source_folder}/{source}")), tests);
        }
        let rule_keys = RuleName::ALL.iter().filter_map(|name| {
            let owner = match block.minimum(name) {
                _ if block.rules.is_some() => return Some((name.clone(), key.child("rules"))),
                None if *name != RuleName::CoverageLink => &Key::default(),
                _ => &key,
            };
            Some((name.clone(), owner.child(name.key()?)))
        });
        let rule_keys = rule_keys.collect();
        let settings = self.settings(block.settings.as_ref(), &key);
        Structure {
            name: block.name.as_ref().map_or("Unnamed", |name| &name.0).to_owned(),
            source_folder,
            test_folder,
            file_map: FileMap::new(file_map),
            links_by_default: block.rules.is_none() && block.enforce_coverage_link.is_none(),
            runner: self.runner(block.test.as_ref(), &key),
            rules: self.rules(block, &settings, &key),
            settings,
            key,
            source_key,
            rule_keys,
            lists_rules: block.rules.is_some(),
        }
    }

    fn folder(
        &mut self,
        structure: &Key,
        side: &str,
        new: Option<&Text>,
        old: Option<&Text>,
    ) -> (ProjectPath, Key) {
        let key = match (new, old) {
            (None, Some(_)) => structure.child(&format!("{side}_path")),
            _ => structure.child("paths").child(side),
        };
        let Some(Text(path)) = new.or(old) else {
            self.problems
                .push(self.document.invalid(&key, format!("the {side} folder is missing")));
            return (ProjectPath::default(), key);
        };
        (self.path(&key, path), key)
    }

    fn path(&mut self, key: &Key, text: &str) -> ProjectPath {
        let path = ProjectPath::parse(text)
            .ok_or(format!("`{text}` is not a relative path inside the project"));
        self.accept(key, path).unwrap_or_default()
    }

    /// `test-exists` comes first, whether it was named or not.
    fn rules(&mut self, block: &StructureBlock, settings: &Settings, key: &Key) -> Vec<Rule> {
        let mut rules = vec![Rule::TestExists];
        let Some(entries) = &block.rules else {
            rules.extend(self.default_rules(block, settings, key));
            return rules;
        };
        for (index, entry) in entries.iter().enumerate() {
            let key = key.child("rules").index(index);
            match entry.resolve(&key, self.document) {
                Ok(Rule::TestExists) => {}
                Ok(rule) if rules.iter().any(|other| other.name() == rule.name()) => {
                    self.problems.push(
                        self.document.invalid(&key, format!("`{}` is given twice", rule.name())),
                    );
                }
                Ok(rule) => rules.push(rule),
                Err(error) => self.problems.push(error),
            }
        }
        let minimums = RuleName::ALL.iter().filter_map(|name| block.minimum(name).and(name.key()));
        let links = [
            ("enforce_coverage_link", block.enforce_coverage_link.is_some()),
            ("enforce_attribute", block.enforce_attribute.is_some()),
            ("linkers", block.linkers.is_some()),
        ];
        for name in
            minimums.chain(links.into_iter().filter_map(|(name, given)| given.then_some(name)))
        {
            let warning = Diagnostic::warning("config-unused-key", "has no effect beside `rules`");
            self.problems.push(
                self.document.blame(&key.child(name), warning.with_help("say it in `rules`")),
            );
        }
        rules
    }

    /// A top-level minimum that no structure takes, while one of them has none of its own.
    fn warn_of_idle_minimums(&mut self, structures: &[Structure]) {
        let all_have_rules =
            self.file.structure.iter().flatten().all(|block| block.rules.is_some());
        let is_idle = |name: &&RuleName| {
            let gates = |rule: &Rule| rule.name() == **name && rule.minimum().is_some();
            all_have_rules
                && self.file.minimum(name).is_some()
                && structures.iter().any(|one| !one.rules.iter().any(gates))
        };
        for name in RuleName::ALL.iter().filter(is_idle).filter_map(RuleName::key) {
            let warning = Diagnostic::warning(
                "config-unused-key",
                "has no effect, since every structure lists its `rules`",
            );
            self.problems.push(
                self.document
                    .blame(&Key::default().child(name), warning.with_help("say it in `rules`")),
            );
        }
    }

    fn default_rules(
        &mut self,
        block: &StructureBlock,
        settings: &Settings,
        key: &Key,
    ) -> Vec<Rule> {
        let mut rules = Vec::new();
        let has_php =
            || settings.source_extensions.iter().any(|extension| php_links::is_php(extension));
        if block.enforce_coverage_link.as_ref().map_or_else(has_php, |flag| flag.0) {
            let options = LinkOptions {
                linkers: block.linkers.clone(),
                attribute: block.enforce_attribute.clone(),
            };
            rules.extend(
                options.resolve(key, self.document).map_err(|error| self.problems.push(error)),
            );
        }
        let minimum = |name| block.minimum(&name).or(self.file.minimum(&name)).cloned();
        rules.extend(
            minimum(RuleName::MinimumCoverage)
                .or(Threshold::from_number(80.0))
                .map(Rule::MinimumCoverage),
        );
        let optional = [
            Rule::MatchedCoverage,
            Rule::MatchedFunctions,
            Rule::MatchedBranches,
            Rule::ChangedCoverage,
            Rule::CaughtMutants,
        ];
        rules.extend(
            optional.iter().filter_map(|rule| Some(rule(Some(minimum(rule(None).name())?)))),
        );
        rules
    }

    /// Each key of `own` replaces the top-level one; `exclude` adds to it.
    fn settings(&mut self, own: Option<&SettingsBlock>, owner: &Key) -> Settings {
        let blocks: Vec<_> = own.into_iter().chain(&self.file.settings).collect();
        let key = owner.child("settings");
        let source_extensions =
            match blocks.iter().find_map(|block| block.source_extension.as_ref()) {
                Some(Texts(extensions)) if !extensions.is_empty() => {
                    extensions.iter().map(|text| dotted(text)).collect()
                }
                _ => vec![".php".to_owned()],
            };
        let suffix = blocks.iter().find_map(|block| block.test_suffix.as_deref()).unwrap_or("Test");
        // A structure's own suffix outranks a top-level pattern, and its own language a top-level test extension.
        let patterns =
            blocks.iter().find(|block| block.test_pattern.is_some() || block.test_suffix.is_some());
        let extensions = blocks
            .iter()
            .find(|block| block.test_extension.is_some() || block.source_extension.is_some());
        let test_patterns = match patterns.and_then(|block| block.test_pattern.as_ref()) {
            Some(Texts(patterns)) if !patterns.is_empty() => (patterns.iter())
                .filter_map(|pattern| self.accept(&key.child("test_pattern"), pattern.parse()))
                .collect(),
            _ => match extensions.and_then(|block| block.test_extension.as_ref()) {
                Some(Texts(extensions)) if !extensions.is_empty() => extensions,
                _ => &source_extensions,
            }
            .iter()
            .map(|extension| TestPattern::with_ending(&format!("{suffix}{}", dotted(extension))))
            .collect(),
        };
        let defaults = BTreeMap::from([
            ("app".to_owned(), "App".to_owned()),
            ("tests".to_owned(), "Tests".to_owned()),
        ]);
        let roots =
            blocks.iter().find_map(|block| block.namespace_roots.as_ref()).unwrap_or(&defaults);
        let separator =
            blocks.iter().find_map(|block| block.namespace_separator.as_deref()).unwrap_or("\\");
        let exclude = blocks.iter().flat_map(|block| &block.exclude).flat_map(|globs| &globs.0);
        Settings {
            namespace_roots: (roots.iter())
                .map(|(folder, namespace)| {
                    let folder =
                        self.path(&key.child("namespace_roots"), folder.trim_start_matches('/'));
                    (folder, namespace.trim_end_matches(separator).to_owned())
                })
                .collect(),
            namespace_separator: separator.to_owned(),
            source_extensions,
            test_patterns,
            exclude: self.accept(&key.child("exclude"), Globs::new(exclude)).unwrap_or_default(),
            reads_covers: blocks
                .iter()
                .find_map(|block| block.pair_by_covers.as_ref())
                .is_some_and(|flag| flag.0),
        }
    }

    fn accept<T>(&mut self, key: &Key, result: Result<T, String>) -> Option<T> {
        if let Some(message) =
            result.as_ref().err().filter(|message| self.reported.insert((*message).clone()))
        {
            self.problems.push(self.document.invalid(key, message));
        }
        result.ok()
    }
}

/// `js` is meant as `.js`; as a bare ending it would also take `.mjs` and `objs`.
fn dotted(extension: &str) -> String {
    if extension.contains('.') { extension.to_owned() } else { format!(".{extension}") }
}
