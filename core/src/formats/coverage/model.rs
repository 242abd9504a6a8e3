//! The coverage model. Every reader fills it; every writer, rule and page reads only it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use compact_str::CompactString;

use super::test_lines::TestLines;
use crate::{ProjectPath, Ratio};

/// A test as the coverage data names it. Shared, since one name stands in many files.
pub(crate) type TestName = Arc<str>;

/// Which lines of a project ran, how often, and in which tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub(crate) files: BTreeMap<ProjectPath, FileCoverage>,
    /// Every test that the data names, including those that cover nothing.
    pub(crate) tests: BTreeSet<TestName>,
    pub(crate) attribution: Attribution,
    /// The producer's own figure for all of `files`. Gone once files are dropped or merged in.
    pub(crate) stated: Option<Ratio>,
}

/// What the names in [`Coverage::tests`] are worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Attribution {
    /// The data does not say which test ran a line.
    #[default]
    None,
    /// Free text, as in LCOV's `TN:`. A label counts as a test only if it resolves to a test file.
    Labels,
    Tests,
}

/// One file. Each list is sorted and has no repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileCoverage {
    /// The executable lines whose numbers are known.
    pub(crate) lines: Vec<Line>,
    /// The number of executable lines, only where it exceeds `lines`: some formats list just
    /// the covered ones.
    pub(crate) executable: Option<u32>,
    /// The producer's own figure, kept apart from the lines. Gone once other records are merged in.
    pub(crate) stated: Option<Ratio>,
    /// The best figure among merged records that listed no line. Their covered lines are unknown,
    /// so the file is covered at least this well.
    pub(crate) at_least: Option<Ratio>,
    /// The lines that each test ran: never empty, and all among the covered `lines`.
    pub(crate) tests: TestLines,
    /// Covered lines that are known to have run outside any test, such as on import.
    pub(crate) outside_tests: Vec<u32>,
    pub(crate) branches: Vec<Branch>,
    /// Only a reader fills this in, and `normalize` turns it into `branches`.
    pub(crate) counted_branches: Vec<CountedBranches>,
    pub(crate) functions: Vec<Function>,
    pub(crate) blocks: Vec<Block>,
    /// The functions and branches as single tests saw them. Only a check fills this in.
    pub(crate) details: BTreeMap<TestName, Details>,
}

/// One test's record of a file's functions and branches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Details {
    pub(crate) functions: Vec<Function>,
    pub(crate) branches: Vec<Branch>,
}

/// An executable line. A format without counts gives a covered line one hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// Lines are most of the model, and padding would be a quarter of each.
#[repr(Rust, packed(4))]
pub(crate) struct Line {
    pub(crate) number: u32,
    pub(crate) hits: u64,
}

/// One way out of a decision, keyed by line, block and index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Branch {
    pub(crate) line: u32,
    pub(crate) block: u32,
    pub(crate) index: u32,
    /// `None` when the decision itself was never reached.
    pub(crate) taken: Option<u64>,
}

/// A line's branches, where a format gives only how many were taken and missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CountedBranches {
    pub(crate) line: Line,
    pub(crate) taken: u32,
    pub(crate) missed: u32,
}

/// A function, keyed by its first line and its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Function {
    pub(crate) line: u32,
    /// Short names, which most are, need no allocation.
    pub(crate) name: CompactString,
    pub(crate) hits: u64,
}

/// A block of Go statements, keyed by the line and column of its two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) start: (u32, u32),
    pub(crate) end: (u32, u32),
    pub(crate) statements: u32,
    pub(crate) hits: u64,
}

impl FileCoverage {
    pub(crate) fn executable_count(&self) -> u64 {
        self.executable.map_or(self.lines.len() as u64, u64::from)
    }

    pub(crate) fn covered_lines(&self) -> impl Iterator<Item = u32> {
        self.lines.iter().filter(|line| line.hits > 0).map(|line| line.number)
    }

    /// Whether a test called a function that starts on this line. `None` if its record does not say.
    pub(crate) fn calls(&self, test: &str, line: u32) -> Option<bool> {
        let records = self.details.get(test)?.functions.iter();
        records
            .filter(|record| {
                record.line == line
                    && !record.name.starts_with('<')
                    && !record.name.starts_with("__")
            })
            .map(|record| record.hits > 0)
            .max()
    }

    /// Whether any line from the first to the last is known to be executable.
    pub(crate) fn lists_any(&self, (first, last): (u32, u32)) -> bool {
        let at = self.lines.partition_point(|line| line.number < first);
        self.lines.get(at).is_some_and(|line| line.number <= last)
    }

    /// Coverage by all tests, the producer's figure first. `None` with no executable line.
    pub(crate) fn ratio(&self) -> Option<Ratio> {
        self.stated.or_else(|| self.counted_ratio())
    }

    pub(super) fn counted_ratio(&self) -> Option<Ratio> {
        Ratio::new(self.covered_lines().count() as u64, self.executable_count())
    }

    /// The figure of records that gave only totals.
    pub(super) fn totals(&self) -> Option<Ratio> {
        if self.lines.is_empty() { self.stated } else { self.at_least }
    }

    /// Whether totals say that lines are covered which `lines` does not show as covered.
    pub(crate) fn has_unlisted_hits(&self) -> bool {
        self.stated.and(self.totals()).is_some_and(|totals| totals.covered() > 0)
    }
}
