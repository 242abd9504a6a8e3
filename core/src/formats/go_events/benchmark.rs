//! Benchmarks, which Go never ends with an event: each result line is one occurrence.

use super::event::{Fields, estimate, instant};
use super::tally::Tally;
use crate::formats::results::Status;

const PREFIX: &str = "Benchmark";
/// Far longer than a line with every metric that a benchmark may report.
const LINE_LIMIT: usize = 64 << 10;

/// The benchmarks of one package, which run one after another.
#[derive(Default)]
pub(super) struct Benchmarks {
    /// The case that began last.
    current: Option<usize>,
    /// The start of a line. Go sends a benchmark's name and its figures as two events.
    line: String,
    /// When the last result came, and so when a repeat began.
    last_result: Option<i64>,
}

pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(PREFIX)
}

impl Tally {
    pub(super) fn begin_benchmark(&mut self, package: usize, name: &str, case: usize) {
        self.packages[package].benchmarks.current = Some(case);
        // The name of a child may hold slashes of its own.
        let mut parents = name.rmatch_indices('/').map(|(at, _)| &name[..at]);
        if let Some(parent) = parents.find_map(|parent| self.find(package, parent)) {
            self.progress[parent].is_container = true;
        }
    }

    /// A result or a failure adds GOMAXPROCS to the name, as `BenchmarkSum-8`, unless it is 1.
    pub(super) fn benchmark_name<'n>(&mut self, package: usize, printed: &'n str) -> &'n str {
        let Some((bare, _)) = printed.rsplit_once('-').filter(|(_, procs)| is_number(procs)) else {
            return printed;
        };
        let current = self.packages[package].benchmarks.current;
        let is_current = current.is_some_and(|case| &*self.cases[case].name == bare);
        if is_current || self.find(package, printed).is_none() { bare } else { printed }
    }

    /// Takes output that is, or may become, a result line. Repeats come with no `Test`.
    pub(super) fn add_benchmark_output(&mut self, package: usize, fields: &Fields<'_>) -> bool {
        let running = &mut self.packages[package];
        let Benchmarks { current, line, .. } = &mut running.benchmarks;
        let may_be_result = !line.is_empty()
            || is_name(&fields.output)
            || (current.is_some() && fields.output.contains(PREFIX));
        if !may_be_result || running.is_ended || !(fields.test.is_empty() || is_name(&fields.test))
        {
            return false;
        }
        // Go sends the name as soon as it sees the tab after it.
        if line.is_empty() && !fields.output.contains('\t') {
            return false;
        }
        line.push_str(&fields.output);
        if line.ends_with('\n') || line.len() > LINE_LIMIT {
            let line = std::mem::take(line);
            line.split_inclusive('\n').for_each(|line| self.add_line(package, line, fields));
        }
        true
    }

    /// Keeps the start of a line that the package's end has cut short.
    pub(super) fn flush_benchmark(&mut self, package: usize) {
        let running = &mut self.packages[package];
        self.budget.keep(&mut running.output, &std::mem::take(&mut running.benchmarks.line));
    }

    fn add_line(&mut self, package: usize, line: &str, fields: &Fields<'_>) {
        // What a benchmark prints with no line feed stands before its result. `b.Log` indents.
        let current = self.packages[package].benchmarks.current;
        let current = current.filter(|_| !is_name(line) && !line.starts_with("    "));
        let start = current.and_then(|case| line.rfind(&*self.cases[case].name));
        let mut words = line[start.unwrap_or(0)..].split_ascii_whitespace();
        let printed =
            words.next().filter(|name| is_name(name) && words.next().is_some_and(is_number));
        let case = match printed {
            Some(printed) => self.add_result(package, printed, instant(&fields.time)),
            None => self.find(package, &fields.test),
        };
        let output = match case {
            Some(case) => &mut self.cases[case].output,
            None => &mut self.packages[package].output,
        };
        self.budget.keep(output, line);
    }

    fn add_result(&mut self, package: usize, printed: &str, now: Option<i64>) -> Option<usize> {
        let name = self.benchmark_name(package, printed);
        let last_result =
            std::mem::replace(&mut self.packages[package].benchmarks.last_result, now);
        let case = match self.find(package, name) {
            Some(case) if self.cases[case].status == Status::Incomplete => case,
            Some(_) => self.open(package, name, last_result)?,
            None => self.open(package, name, None)?,
        };
        self.close(case, Status::Benchmarked, estimate(self.progress[case].started, now));
        Some(case)
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
