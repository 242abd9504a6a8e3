//! What the result of a mutant depends on. While that is unchanged, the result is reused.
//!
//! It is the function, the code in its file that it is tied to by name, the tests, and what the own
//! tests run in other files. Lines may move, and unrelated functions may change.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::text::SourceText;
use crate::judge::ownership::reach::{Reach, SourceTest, TestReach, digest_of};
use crate::plan::runs::builtin::adapter_folder;
use crate::source::language::Language;
use crate::source::sites::{SiteFinder, Unit};
use crate::{Digest, ProjectPath};

pub(super) struct Keys<'r, 'a> {
    reach: &'r Reach<'a>,
    find: SiteFinder,
    texts: BTreeMap<ProjectPath, Option<Rc<SourceText>>>,
    /// The digest of what each source has outside its functions.
    declarations: BTreeMap<ProjectPath, Option<Digest>>,
    /// By test, then by file: the digest of what it runs there.
    runs: BTreeMap<&'a ProjectPath, BTreeMap<&'a ProjectPath, Digest>>,
}

impl<'r, 'a> Keys<'r, 'a> {
    pub(super) fn new(reach: &'r Reach<'a>, find: SiteFinder) -> Self {
        Self {
            reach,
            find,
            texts: BTreeMap::new(),
            declarations: BTreeMap::new(),
            runs: BTreeMap::new(),
        }
    }

    pub(super) fn text(&mut self, path: &ProjectPath) -> Option<Rc<SourceText>> {
        let read = || SourceText::read(self.reach.layout.project, path, self.find).map(Rc::new);
        self.texts.entry(path.clone()).or_insert_with(read).clone()
    }

    /// What all units of a source depend on.
    pub(super) fn of_source(&mut self, source: &ProjectPath) -> Digest {
        // In a compiled language, a test uses a constant without running a line of its file.
        let language = Language::of(source);
        let sources = self.reach.layout.sources.iter().flatten().map(|one| one.path);
        let used = sources.filter(|path| {
            *path == source || (!language.runs_on_loading() && Language::of(path) == language)
        });
        let declarations: Vec<_> = used.map(|path| self.declarations(path)).collect();
        digest_of(&(
            env!("CARGO_PKG_VERSION"),
            adapter_folder(),
            self.reach.helpers(),
            declarations,
        ))
    }

    /// Another test can only turn one kind of miss into another, so its own text is enough.
    pub(super) fn of_test(
        &mut self,
        source: &ProjectPath,
        SourceTest { test, is_own, .. }: &SourceTest<'_, 'a>,
    ) -> Digest {
        let code: Vec<_> = test.code.iter().map(|path| (path, self.test_code(path))).collect();
        let runs = is_own.then(|| {
            self.runs(test).iter().filter(|(path, _)| **path != source).collect::<Vec<_>>()
        });
        digest_of(&(test.report.command, code, runs))
    }

    fn test_code(&self, test: &ProjectPath) -> Option<Digest> {
        let layout = self.reach.layout;
        let Some(regions) =
            layout.inline.regions.get(test).filter(|_| layout.inline.holders.contains(test))
        else {
            return self.reach.snapshot.get(test);
        };
        let text = layout.project.read_text(test).ok()?;
        let lines = text
            .lines()
            .zip(1..)
            .filter(|(_, number)| regions.iter().any(|region| region.contains(number)));
        Some(digest_of(&lines.map(|(line, _)| line).collect::<Vec<_>>()))
    }

    fn declarations(&mut self, path: &ProjectPath) -> Option<Digest> {
        if !self.declarations.contains_key(path) {
            let parsed = self.text(path).map(|text| digest_of(&text.outside_functions()));
            self.declarations.insert(path.clone(), parsed.or(self.reach.snapshot.get(path)));
        }
        self.declarations.get(path).copied().flatten()
    }

    fn runs(&mut self, test: &TestReach<'a>) -> &BTreeMap<&'a ProjectPath, Digest> {
        if !self.runs.contains_key(test.file) {
            let mut digest = |path: &'a ProjectPath| {
                let (text, file) = (self.text(path), self.reach.coverage(path));
                let ran =
                    file.and_then(|file| file.tests.of(|name| **name == *test.report.test).next());
                let lines = ran.map(|(_, lines)| lines).unwrap_or_default();
                let entered = text.iter().flat_map(|text| {
                    let is_entered =
                        |unit: &&Unit| runs_any(&lines, unit.body.unwrap_or(unit.lines));
                    text.functions().filter(is_entered).map(|unit| &text.text[unit.bytes.clone()])
                });
                (path, digest_of(&(entered.collect::<Vec<_>>(), self.declarations(path))))
            };
            let runs = test.runs.iter().map(|path| digest(path)).collect();
            self.runs.insert(test.file, runs);
        }
        self.runs.entry(test.file).or_default()
    }
}

/// Which functions of one source name each other.
pub(super) struct Ties<'s> {
    /// Each function's text, and those that it names.
    functions: Vec<(&'s Unit, &'s str, BTreeSet<usize>)>,
}

impl<'s> Ties<'s> {
    /// `code` leaves out the functions that are tests.
    pub(super) fn new(source: &'s SourceText, is_code: impl Fn(&Unit) -> bool) -> Self {
        let units: Vec<_> = source.functions().filter(|unit| is_code(unit)).collect();
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (at, unit) in units.iter().enumerate() {
            by_name.entry(unit.name.as_deref().unwrap_or_default()).or_default().push(at);
        }
        let functions = units.iter().map(|unit| {
            let text = &source.text[unit.bytes.clone()];
            let words = text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty());
            let named = words.filter_map(|word| by_name.get(word)).flatten().copied();
            // Methods share the state of their object.
            let fellows = (0..units.len()).filter(|at| {
                !unit.owner.is_empty()
                    && units[*at].owner == unit.owner
                    && is_constructor(units[*at])
            });
            (*unit, text, named.chain(fellows).collect())
        });
        Self { functions: functions.collect() }
    }

    /// The digest of a unit with its callers and all that those call. A constant is tied to every function.
    pub(super) fn digest(&self, unit: &Unit) -> Digest {
        let all = 0..self.functions.len();
        let mut tied: BTreeSet<_> = all
            .clone()
            .filter(|at| !unit.is_function || std::ptr::eq(self.functions[*at].0, unit))
            .collect();
        let mut waiting = Vec::from_iter(tied.clone());
        while let Some(callee) = waiting.pop() {
            waiting.extend(
                all.clone()
                    .filter(|at| self.functions[*at].2.contains(&callee) && tied.insert(*at)),
            );
        }
        waiting.extend(&tied);
        while let Some(caller) = waiting.pop() {
            waiting.extend(self.functions[caller].2.iter().filter(|at| tied.insert(**at)));
        }
        digest_of(&tied.into_iter().map(|at| self.functions[at].1).collect::<BTreeSet<_>>())
    }
}

/// Or another method that the language calls without its name.
fn is_constructor(unit: &Unit) -> bool {
    unit.name.as_deref().is_some_and(|name| name.starts_with("__") || name == "constructor")
}

pub(super) fn runs_any(lines: &[u32], (first, last): (u32, u32)) -> bool {
    lines.get(lines.partition_point(|line| *line < first)).is_some_and(|line| *line <= last)
}
