//! Which Go statements changed since a commit, and whether they ran.
//!
//! A profile counts blocks of statements, so the source's syntax tells which of them changed.

use std::collections::{BTreeMap, BTreeSet};

use super::ownership::ChangedLines;
use crate::Ratio;
use crate::formats::bundle::Report;
use crate::formats::bundle::changed::{Changed, ChangedFile};
use crate::formats::coverage::model::Block;
use crate::source::go_statements::{GoStatement, GoSyntax};

/// A Go file that differs from the commit.
pub struct ChangedSource<'a> {
    /// For messages.
    pub path: &'a str,
    /// As the profile names it, if it does.
    pub name: Option<&'a str>,
    /// The import path of its folder, if the run has that package.
    pub package: Option<&'a str>,
    /// Whether Go compiles it into that package under any build tags.
    pub is_always_built: bool,
    /// Whether `./...` reaches it on any system.
    pub is_in_module: bool,
    /// Whether it is a renamed test file, of which Go measured nothing.
    pub was_test: bool,
    pub lines: &'a ChangedLines,
    /// `None` if it cannot be parsed. Each block that has a changed line then counts whole.
    pub syntax: Option<GoSyntax>,
}

/// Changed statements, counted.
#[derive(Default)]
struct Count {
    covered: u64,
    total: u64,
}

impl Report {
    /// Works out the coverage of what changed since `commit`, which the user named `revision`.
    #[doc(hidden)]
    pub fn compare<'a>(
        &mut self,
        revision: &str,
        commit: &str,
        sources: impl IntoIterator<Item = ChangedSource<'a>>,
    ) {
        let mut changed =
            Changed { revision: revision.into(), commit: commit.into(), ..Changed::default() };
        let unmeasured: BTreeMap<_, _> =
            self.unmeasured_packages().map(|one| (&*one.import_path, one.status)).collect();
        // What kept a package from building may lie in one that the run does not name.
        let may_lack_any =
            self.statements.is_none() || (self.coverage_gap().is_some() && self.run.has_failure());
        let (measures_each_package, mut count) = (!self.has_flag("coverpkg"), Count::default());
        let whole = ChangedLines::whole();
        for source in sources {
            let source = ChangedSource {
                lines: if source.has_come_alive() { &whole } else { source.lines },
                ..source
            };
            let lost = source.package.and_then(|package| unmeasured.get(package));
            let name = source.name.unwrap_or_default();
            let blocks = self.statements.as_ref().and_then(|statements| statements.files.get(name));
            if lost.is_some_and(|status| status.is_failing()) || self.sources.edited.contains(name)
            {
                changed
                    .unmeasured
                    .extend((!source.path.ends_with("_test.go")).then(|| source.path.into()));
            } else if let Some(blocks) = blocks {
                let marks = match &source.syntax {
                    Some(syntax) => count.statements(syntax, source.lines, blocks),
                    None => count.blocks(source.lines, blocks),
                };
                let stretches = stretches(source.lines, &marks);
                changed.files.insert(name.into(), ChangedFile { stretches, marks });
            } else if source.has_changed_statements() {
                let is_due = may_lack_any
                    || lost.is_some()
                    || (source.package.is_none()
                        && source.is_in_module
                        && self.is_of_whole_module())
                    || (source.is_always_built && measures_each_package);
                let list = if is_due { &mut changed.unmeasured } else { &mut changed.left_out };
                list.push(source.path.into());
            }
        }
        changed.ratio = Ratio::new(count.covered, count.total);
        changed.unmeasured.sort();
        changed.left_out.sort();
        self.changed = Some(changed);
    }
}

impl ChangedSource<'_> {
    /// Whether lines that have not changed may be code that Go now builds and did not before.
    fn has_come_alive(&self) -> bool {
        self.was_test
            || self.lines.hunks().any(|(added, removed)| {
                let opens_comment =
                    |line: &String| line.trim().starts_with("/*") && !line.contains("*/");
                let closes_comment = |line: &String| line.trim().ends_with("*/");
                let is_uncommented = added.is_empty()
                    && removed.iter().any(opens_comment)
                    && !removed.iter().any(closes_comment);
                is_uncommented || removed.iter().any(|line| line.trim() == "//go:build ignore")
            })
    }

    fn has_changed_statements(&self) -> bool {
        !self.path.ends_with("_test.go")
            && self.syntax.as_ref().is_none_or(|syntax| !edits(syntax, self.lines).is_empty())
    }
}

impl Count {
    /// Counts the changed statements, and gives their changed lines and whether each ran.
    fn statements(
        &mut self,
        syntax: &GoSyntax,
        lines: &ChangedLines,
        blocks: &[Block],
    ) -> BTreeMap<u32, bool> {
        let (mut marks, mut counted) = (BTreeMap::new(), BTreeSet::new());
        let mut edits = edits(syntax, lines);
        edits.sort_by_key(|(statement, _)| statement.is_clause);
        for (statement, lines) in edits {
            let earlier = &blocks[..blocks.partition_point(|block| block.start <= statement.start)];
            let Some(block) = earlier.last().filter(|block| statement.start <= block.end) else {
                continue;
            };
            // Go counts no clause, so one stands in only for a body that has not changed.
            if counted.insert(block.start) || !statement.is_clause {
                self.add(1, block);
            }
            lines.into_iter().for_each(|line| mark(&mut marks, line, block));
        }
        marks
    }

    /// The same for a source with no syntax, in which only whole blocks are known.
    fn blocks(&mut self, lines: &ChangedLines, blocks: &[Block]) -> BTreeMap<u32, bool> {
        let mut marks = BTreeMap::new();
        for block in blocks.iter().filter(|block| block.statements > 0) {
            let changed: Vec<_> =
                (block.start.0..=block.end.0).filter(|line| lines.contains(*line)).collect();
            if !changed.is_empty() {
                self.add(block.statements.into(), block);
            }
            changed.into_iter().for_each(|line| mark(&mut marks, line, block));
        }
        marks
    }

    fn add(&mut self, statements: u64, block: &Block) {
        self.total += statements;
        self.covered += if block.hits > 0 { statements } else { 0 };
    }
}

/// A line has run only if all its changed code has.
fn mark(marks: &mut BTreeMap<u32, bool>, line: u32, block: &Block) {
    *marks.entry(line).or_insert(true) &= block.hits > 0;
}

/// Each statement whose code changed, with the lines to mark.
fn edits<'s>(syntax: &'s GoSyntax, lines: &ChangedLines) -> Vec<(&'s GoStatement, Vec<u32>)> {
    // `cuts` has the two lines around each hunk that took code away.
    let (mut edited, mut cuts) = (BTreeSet::new(), BTreeSet::new());
    for (added, replaced) in lines.hunks() {
        let is_code = |line: &&String| !line.trim().is_empty() && !line.trim().starts_with("//");
        let mut earlier = replaced.iter().filter(is_code);
        let present = syntax.code.range(added.start()..).take_while(|(at, _)| added.contains(at));
        for (line, code) in present {
            if !earlier.next().zip(code.as_ref()).is_some_and(|(old, code)| has_code(old, code)) {
                edited.insert(*line);
            }
        }
        if earlier.next().is_some() {
            let (first, last) = (*added.start(), *added.end());
            let around = if added.is_empty() { (first, first) } else { (first - 1, last) };
            cuts.insert((around.0, around.1.saturating_add(1)));
        }
    }
    let with_lines = |statement: &'s GoStatement| {
        let own = &statement.lines;
        let mut lines: Vec<_> = own.iter().copied().filter(|line| edited.contains(line)).collect();
        if lines.is_empty() {
            let cut = own.windows(2).filter(|pair| cuts.contains(&(pair[0], pair[1])));
            lines.extend(cut.map(|pair| pair[1]));
        }
        (!lines.is_empty()).then_some((statement, lines))
    };
    syntax.statements.iter().filter_map(with_lines).collect()
}

/// Whether a line is `code`, with or without a comment after it.
fn has_code(line: &str, code: &str) -> bool {
    line.strip_prefix(code).map(str::trim).is_some_and(|rest| {
        let is_one_block = rest.starts_with("/*") && rest.find("*/") == Some(rest.len() - 2);
        rest.is_empty() || rest.starts_with("//") || is_one_block
    })
}

/// The changed lines and the marked ones, in stretches that neither touch nor overlap.
fn stretches(lines: &ChangedLines, marks: &BTreeMap<u32, bool>) -> Vec<(u32, u32)> {
    let added = lines.hunks().map(|(added, _)| added).filter(|added| !added.is_empty());
    let added = added.map(|added| (*added.start(), *added.end()));
    let mut stretches: Vec<_> = added.chain(marks.keys().map(|line| (*line, *line))).collect();
    stretches.sort_unstable();
    stretches.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1.saturating_add(1);
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    stretches
}
