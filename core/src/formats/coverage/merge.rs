//! Joining records of one file, and coverage of several runs.
//!
//! Merging is commutative and associative, so the order of shards never shows in a result.

use std::cmp::Ordering;
use std::collections::btree_map::Entry;

use super::model::{Block, Branch, CountedBranches, Coverage, FileCoverage, Function, Line};
use super::{count, go_profile};
use crate::{ProjectPath, Ratio};

impl Coverage {
    /// Adds the hits and tests of `other`.
    pub fn merge(&mut self, mut other: Coverage) {
        self.stated = match (self.files.is_empty(), other.files.is_empty()) {
            (false, true) => self.stated,
            (true, false) => other.stated,
            _ => None,
        };
        self.attribution = self.attribution.max(other.attribution);
        self.tests.extend(other.tests);
        if self.files.len() < other.files.len() {
            std::mem::swap(&mut self.files, &mut other.files);
        }
        for (path, file) in other.files {
            self.add_file(path, file);
        }
    }

    /// Adds a normalized record to whatever is known of `path`.
    pub(super) fn add_file(&mut self, path: ProjectPath, file: FileCoverage) {
        match self.files.entry(path) {
            Entry::Vacant(entry) => drop(entry.insert(file)),
            Entry::Occupied(mut entry) => entry.get_mut().merge(file),
        }
    }
}

impl FileCoverage {
    /// Restores the model's invariants after a reader has pushed items in any order.
    ///
    /// Repeats are summed. A test loses any line that is not among the covered `lines`.
    pub(crate) fn normalize(&mut self) {
        // Reports are parsed several at a time, so whatever multiplies their size waits until here.
        tidy(&mut self.blocks);
        if self.lines.is_empty() {
            self.lines = go_profile::lines_of(&self.blocks);
        }
        for CountedBranches { line, taken, missed } in std::mem::take(&mut self.counted_branches) {
            let is_reached = line.hits > 0 || taken > 0;
            self.branches.extend((0..taken + missed).map(|index| {
                let taken = is_reached.then_some(u64::from(index < taken));
                Branch { line: line.number, block: 0, index, taken }
            }));
        }
        tidy(&mut self.lines);
        tidy(&mut self.branches);
        tidy(&mut self.functions);
        let lines = &self.lines;
        let keep_covered = |numbers: &mut Vec<u32>| {
            tidy(numbers);
            numbers.retain(|number| {
                let found = lines.binary_search_by_key(number, |line| line.number);
                found.is_ok_and(|index| lines[index].hits > 0)
            });
            !numbers.is_empty()
        };
        keep_covered(&mut self.outside_tests);
        if !self.tests.is_empty() {
            self.tests.open().retain(|_, numbers| keep_covered(numbers));
        }
        self.set_executable(self.executable);
    }

    /// Adds another record of the same file. Both must be normalized.
    #[inline(never)]
    pub(crate) fn merge(&mut self, mut other: FileCoverage) {
        let totals = self.totals().into_iter().chain(other.totals()).max_by(by_value);
        join(&mut self.lines, other.lines);
        join(&mut self.branches, other.branches);
        join(&mut self.functions, other.functions);
        join(&mut self.blocks, other.blocks);
        join(&mut self.outside_tests, other.outside_tests);
        for (test, numbers) in std::mem::take(other.tests.open()) {
            join(self.tests.open().entry(test).or_default(), numbers);
        }
        for (test, details) in other.details {
            let known = self.details.entry(test).or_default();
            known.functions.extend(details.functions);
            known.branches.extend(details.branches);
        }
        self.set_executable(self.executable.max(other.executable));
        // Two runs together cover at least as much as either. So a figure that came with no lines
        // stands until the lines that are known do as well.
        self.at_least = totals.filter(|_| !self.lines.is_empty());
        self.stated = totals.filter(|totals| {
            self.lines.is_empty()
                || self.counted_ratio().is_some_and(|counted| totals.compare(counted).is_gt())
        });
    }

    fn set_executable(&mut self, count: Option<u32>) {
        self.executable = count.filter(|&count| count as usize > self.lines.len());
    }
}

fn by_value(one: &Ratio, other: &Ratio) -> Ordering {
    one.compare(*other).then(one.total().cmp(&other.total()))
}

/// An item of a sorted list in which repeats are added up.
pub(super) trait Counted {
    fn order(&self, other: &Self) -> Ordering;
    fn add(&mut self, repeat: &Self);

    #[inline(always)]
    fn is_repeat(&self, other: &Self) -> bool {
        self.order(other).is_eq()
    }
}

/// Sorts `items` and adds up their repeats.
pub(super) fn tidy<T: Counted>(items: &mut Vec<T>) {
    let mut rest = &items[..];
    while let [one, after @ ..] = rest
        && let [next, ..] = after
        && one.order(next).is_lt()
    {
        rest = after;
    }
    if rest.len() < 2 {
        return;
    }
    // The stable sort finds sorted runs, so joining two lists takes linear time.
    items.sort_by(T::order);
    items.dedup_by(|repeat, kept| {
        let is_repeat = kept.is_repeat(repeat);
        if is_repeat {
            kept.add(repeat);
        }
        is_repeat
    });
}

fn join<T: Counted>(items: &mut Vec<T>, mut others: Vec<T>) {
    if items.is_empty() {
        *items = others;
        return;
    }
    // Runs of one build list the same items, so this loop usually takes them all.
    let mut same = 0;
    for (item, other) in items.iter_mut().zip(&others) {
        if !item.is_repeat(other) {
            break;
        }
        item.add(other);
        same += 1;
    }
    if same < others.len() {
        items.extend(others.drain(same..));
        tidy(items);
    }
}

impl Counted for u32 {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    #[inline(always)]
    fn add(&mut self, _: &Self) {}
}

impl Counted for Line {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }

    #[inline(always)]
    fn add(&mut self, repeat: &Self) {
        self.hits = count::sum(self.hits, repeat.hits);
    }
}

impl Counted for Branch {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        let key = |one: &Self| u64::from(one.line) << 32 | u64::from(one.block);
        key(self).cmp(&key(other)).then(self.index.cmp(&other.index))
    }

    #[inline(always)]
    fn add(&mut self, repeat: &Self) {
        let sum = count::sum(self.taken.unwrap_or(0), repeat.taken.unwrap_or(0));
        self.taken = (self.taken.is_some() | repeat.taken.is_some()).then_some(sum);
    }
}

impl Counted for Function {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        self.line.cmp(&other.line).then_with(|| self.name.cmp(&other.name))
    }

    #[inline(always)]
    fn add(&mut self, repeat: &Self) {
        self.hits = count::sum(self.hits, repeat.hits);
    }
}

impl Counted for Block {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        (self.start, self.end).cmp(&(other.start, other.end))
    }

    #[inline(always)]
    fn add(&mut self, repeat: &Self) {
        self.statements = self.statements.max(repeat.statements);
        self.hits = count::sum(self.hits, repeat.hits);
    }
}
