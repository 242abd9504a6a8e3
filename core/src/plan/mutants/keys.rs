//! What the result of a mutant depends on. While that is unchanged, the result is reused.
//!
//! It is the function, those in its file that some code uses together with it, the tests, and what the
//! own tests run in other files. Lines may move, and unrelated functions may change.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::text::SourceText;
use crate::judge::ownership::reach::{Reach, SourceTest, TestReach, digest_of};
use crate::plan::runs::builtin::adapter_folder;
use crate::source::declarations::nonempty_words;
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

    /// The own tests, and the other files that they run. Their functions may combine those of the source.
    pub(super) fn callers(
        &mut self,
        source: &ProjectPath,
        tests: &[SourceTest<'_, 'a>],
    ) -> Vec<Rc<SourceText>> {
        let own = tests
            .iter()
            .filter(|one| one.is_own)
            .flat_map(|one| one.test.code.iter().chain(&one.test.runs));
        let files: BTreeSet<_> = own.filter(|path| **path != source).collect();
        files.into_iter().filter_map(|path| self.text(path)).collect()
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

/// Which functions of one source are used together.
pub(super) struct Ties<'s> {
    /// Those of the source, with their text.
    functions: Vec<(&'s Unit, &'s str)>,
    /// For each of those, and then for each function of another file: the positions of those that it names.
    named: Vec<BTreeSet<usize>>,
}

impl<'s> Ties<'s> {
    pub(super) fn new(source: &'s SourceText, callers: &[Rc<SourceText>]) -> Self {
        let functions: Vec<_> =
            source.functions().map(|unit| (unit, &source.text[unit.bytes.clone()])).collect();
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (at, (unit, _)) in functions.iter().enumerate() {
            by_name.entry(unit.name.as_deref().unwrap_or_default()).or_default().push(at);
        }
        let named_in = |text: &str| {
            nonempty_words(text)
                .filter_map(|word| by_name.get(word))
                .flatten()
                .copied()
                .collect::<BTreeSet<_>>()
        };
        let own = functions.iter().map(|(unit, text)| {
            // Methods share the state of their object.
            let is_fellow = |at: &usize| {
                !unit.owner.is_empty()
                    && functions[*at].0.owner == unit.owner
                    && is_constructor(functions[*at].0)
            };
            named_in(text).into_iter().chain((0..functions.len()).filter(is_fellow)).collect()
        });
        // A file with no function is a script, and all of it is one case.
        let cases = callers.iter().flat_map(|file| {
            let whole = file.functions().next().is_none().then_some(&*file.text);
            file.functions().map(|unit| &file.text[unit.bytes.clone()]).chain(whole)
        });
        Self {
            named: own.chain(cases.map(named_in).filter(|named| named.len() > 1)).collect(),
            functions,
        }
    }

    /// The digest of a unit with its callers and all that those call. A constant is tied to every function.
    pub(super) fn digest(&self, unit: &Unit) -> Digest {
        let is_start = |at: &usize| !unit.is_function || std::ptr::eq(self.functions[*at].0, unit);
        let mut tied: BTreeSet<_> = (0..self.functions.len()).filter(is_start).collect();
        let mut waiting = Vec::from_iter(tied.clone());
        while let Some(callee) = waiting.pop() {
            waiting.extend(
                (0..self.named.len())
                    .filter(|at| self.named[*at].contains(&callee) && tied.insert(*at)),
            );
        }
        waiting.extend(&tied);
        while let Some(caller) = waiting.pop() {
            waiting.extend(self.named[caller].iter().filter(|at| tied.insert(**at)));
        }
        digest_of(
            &tied
                .into_iter()
                .filter_map(|at| Some(self.functions.get(at)?.1))
                .collect::<BTreeSet<_>>(),
        )
    }
}

/// Or another method that the language calls without its name.
fn is_constructor(unit: &Unit) -> bool {
    unit.name.as_deref().is_some_and(|name| name.starts_with("__") || name == "constructor")
}

pub(super) fn runs_any(lines: &[u32], (first, last): (u32, u32)) -> bool {
    lines.get(lines.partition_point(|line| *line < first)).is_some_and(|line| *line <= last)
}
