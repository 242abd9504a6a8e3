//! Which of a source's sites become mutants.

use std::collections::{BTreeMap, BTreeSet};

use super::text::SourceText;
use crate::base::words::is_among;
use crate::formats::coverage::model::FileCoverage;
use crate::judge::ownership::ChangedLines;
use crate::source::language::Language;
use crate::source::rust_tests::RustTests;
use crate::source::sites::{MutantKind, Site, Statement, Unit};
use crate::{ProjectPath, slug};

const PER_STATEMENT: usize = 2;
/// Functions whose result only a debugger shows, or that may return anything.
const UNOBSERVED: &str = "__repr__ __hash__ __debugInfo GoString size_hint";

pub(super) struct Choice<'s> {
    pub(super) id: String,
    pub(super) site: &'s Site,
    pub(super) line: u32,
    /// The lines of its statement's head. For an emptying, those of the function.
    pub(super) span: (u32, u32),
}

/// The mutants of each unit that has any, with the emptying first.
pub(super) fn choose<'s>(
    path: &ProjectPath,
    source: &'s SourceText,
    coverage: Option<&FileCoverage>,
) -> Vec<(&'s Unit, Vec<Choice<'s>>)> {
    let (marked, is_rust) = (marked_lines(source), Language::of(path) == Language::Rust);
    let regions = if is_rust { RustTests::of(&source.text).regions } else { Vec::new() };
    // Rust's coverage lists every function that is compiled.
    let is_compiled = |unit: &Unit| {
        !is_rust
            || !unit.is_function
            || coverage.is_none_or(|file| file.lines.is_empty() || file.lists_any(unit.lines))
    };
    let units = source.sites.units.iter().filter(|unit| {
        is_compiled(unit)
            && !marked.contains(&unit.lines.0)
            && !regions.iter().any(|region| region.contains(&unit.lines.0))
            && !unit.name.as_ref().is_some_and(|name| is_among(UNOBSERVED, name))
    });
    let mut repeats = BTreeMap::<_, u32>::new();
    let mut identify = |unit: &Unit, site: &Site, statement: Option<&Statement>| {
        let words = |text: &str| text.split_whitespace().collect::<String>();
        let place = statement.map(|Statement { head, .. }| {
            let lead = source.text.get(head.start..site.bytes.start).unwrap_or_default();
            (words(&source.text[head.clone()]), words(lead).len())
        });
        let identity = format!("{:?}", (path.as_str(), &unit.owner, &unit.name, site.kind, place));
        let repeat = repeats.entry(identity.clone()).or_default();
        *repeat += 1;
        slug(&format!("{identity}{repeat}"))
    };
    let mut chosen = Vec::new();
    for unit in units {
        let statements: Vec<_> = unit
            .statements
            .iter()
            .filter(|one| !marked.contains(&source.line(one.head.start)))
            .collect();
        let mut choices = Vec::new();
        if let Some(site) = unit.emptying.as_ref().filter(|_| !statements.is_empty()) {
            choices.push(Choice {
                id: identify(unit, site, None),
                site,
                line: unit.lines.0,
                span: unit.lines,
            });
        }
        for statement in statements {
            for site in
                best_sites(statement, |site| !marked.contains(&source.line(site.bytes.start)))
            {
                let (id, line) =
                    (identify(unit, site, Some(statement)), source.line(site.bytes.start));
                choices.push(Choice { id, site, line, span: source.lines(&statement.head) });
            }
        }
        chosen.extend((!choices.is_empty()).then_some((unit, choices)));
    }
    chosen
}

/// The lines that have a `parity: no-mutate` comment.
pub(super) fn marked_lines(source: &SourceText) -> BTreeSet<u32> {
    let marks = source.sites.comments.iter().filter(|bytes| {
        source.text[(*bytes).clone()]
            .split_whitespace()
            .collect::<String>()
            .contains("parity:no-mutate")
    });
    marks.map(|bytes| source.line(bytes.start)).collect()
}

impl Choice<'_> {
    pub(super) fn is_changed(&self, changed: &ChangedLines) -> bool {
        let (first, last) = self.span;
        // In a language without braces, a function's last lines can be deleted from just past its end.
        let lost_its_end = self.site.kind == MutantKind::EmptiedFunction
            && !changed.contains(last + 1)
            && changed.disturbs(last, last + 1);
        lost_its_end
            || changed.contains(first)
            || changed.contains(self.line)
            || (first + 1..=last).any(|line| changed.disturbs(line - 1, line))
    }

    /// The lines of which a test must run one to reach it. `None` if the coverage cannot tell, as
    /// for a constant, or under a pragma.
    pub(super) fn witnesses(&self, unit: &Unit, file: &FileCoverage) -> Option<(u32, u32)> {
        let (first, last) = self.span;
        let own = (first..=self.line).rev().chain(self.line + 1..=last).map(|line| (line, line));
        let own = own.filter(|_| self.site.kind != MutantKind::EmptiedFunction);
        // A format that lists only the covered lines cannot show that a line is not executable.
        let is_listed = |lines: &(u32, u32)| file.lists_any(*lines);
        let lists_all = file.executable.is_none()
            && (file.stated.is_none() || file.lines.iter().any(|line| line.hits == 0));
        let around = unit.body.into_iter().chain([unit.lines]);
        own.chain(around).find(is_listed).or((!lists_all && unit.is_function).then_some(unit.lines))
    }
}

/// At most two, of different kinds. A changed value is taken only where no operator is.
fn best_sites(statement: &Statement, is_allowed: impl Fn(&Site) -> bool) -> Vec<&Site> {
    let mut sites: Vec<_> = statement.sites.iter().filter(|site| is_allowed(site)).collect();
    sites.sort_by_key(|site| site.kind);
    sites.dedup_by_key(|site| site.kind);
    let operators = sites.iter().filter(|site| site.kind < MutantKind::Constant).count();
    sites.truncate(operators.clamp(1, PER_STATEMENT));
    sites
}
