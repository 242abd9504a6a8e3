//! A run for a terminal: a line for each package, then what needs attention, then the verdict.

use anstyle::Style;

use super::Live;
use crate::base::words::count;
use crate::formats::bundle::Report;
use crate::formats::bundle::failures::{Failure, excerpt};
use crate::formats::bundle::findings::{numbered, seconds, tally};
use crate::formats::bundle::statements::fraction;
use crate::formats::bundle::verdict::Outcome;
use crate::formats::go_events::{Package, Redactor};
use crate::formats::results::{Status, Time};
use crate::show::table::{Align, Table};
use crate::show::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, inert, paint};

/// How many failures, skipped tests and packages' figures are shown. The pages have all.
pub(super) const FAILURE_LIMIT: usize = 50;
const SKIPPED_LIMIT: usize = 50;
pub(super) const PACKAGE_LIMIT: usize = 10;

/// One ended line about a package.
pub fn package_line(package: &Package, redactor: &Redactor) -> String {
    let (style, label) = match package.status {
        _ if package.has_no_tests() => (FAINT, "none"),
        status => label(status),
    };
    let mut notes = vec![match package.failed_build {
        Some(_) => "does not build".into(),
        None => tally(package.counts),
    }];
    if package.is_cached {
        notes.push("cached".into());
    } else if package.counts.total > 0 {
        notes.extend(package.time.map(seconds));
    }
    let name = numbered(&redactor.text(&package.name), package.ordinal);
    let (label, notes) = (paint(style, format_args!("{label:4}")), paint(FAINT, notes.join(", ")));
    format!("{label}  {}  {notes}\n", inert(&name))
}

impl Report {
    /// The lines that a live run prints as it goes.
    pub fn package_lines(&self) -> String {
        self.run
            .packages
            .iter()
            .map(|package| package_line(package, &Redactor::default()))
            .collect()
    }

    /// What follows the package lines. When `quiet`, only the failures and the verdict.
    pub fn text(&self, quiet: bool, folder: &str) -> String {
        self.text_after(&Live::default(), quiet, folder)
    }

    /// As [`Self::text`], with only one line for a failure that `live` has shown.
    #[doc(hidden)]
    pub fn text_after(&self, live: &Live, quiet: bool, folder: &str) -> String {
        let failures = self.telling_failures();
        let (shown, unshown): (Vec<_>, Vec<_>) =
            failures.iter().take(FAILURE_LIMIT).partition(|one| live.has_shown(one));
        let mut parts: Vec<_> = unshown.into_iter().map(failure).collect();
        let follows_output = !quiet || !shown.is_empty();
        parts.extend((!shown.is_empty()).then(|| shown.into_iter().map(reminder).collect()));
        if failures.len() > FAILURE_LIMIT {
            let more = count(failures.len() - FAILURE_LIMIT, "more failure");
            parts.push(format!("{more} in test_output.html\n"));
        }
        for (title, output) in self.side_outputs() {
            parts.push(format!("{}\n{}", paint(STRONG, title), quoted(&output)));
        }
        if !quiet {
            parts.extend(self.skipped_lines());
            parts.extend(self.slowest_table());
            parts.extend(self.coverage_table());
        }
        parts.push(self.closing(folder));
        format!("{}{}", if follows_output { "\n" } else { "" }, parts.join("\n"))
    }

    /// What Go printed outside its events, which may be all that explains a failure.
    pub(super) fn side_outputs(&self) -> impl Iterator<Item = (&'static str, String)> {
        let outputs = [("Other output", &self.run.unattributed), ("Standard error", &self.stderr)];
        let is_wanted = self.outcome() != Outcome::Passed;
        let shown =
            outputs.into_iter().filter(move |(_, output)| is_wanted && !output.stdout.is_empty());
        shown.map(|(title, output)| (title, excerpt(&output.stdout)))
    }

    /// The title and the reason of the first skipped tests, and how many more there are.
    pub(super) fn skipped(&self) -> (Vec<(String, &str)>, usize) {
        let mut cases = self.run.results.cases.iter().filter(|case| case.status == Status::Skipped);
        let first = cases.by_ref().take(SKIPPED_LIMIT).map(|case| {
            let reason = case.notes.first().and_then(|note| note.message.as_deref());
            let title = format!("{} {}", case.classname, numbered(&case.name, case.ordinal));
            (title, reason.unwrap_or_default())
        });
        (first.collect(), cases.count())
    }

    fn skipped_lines(&self) -> Option<String> {
        let ((skipped, more), (style, label)) = (self.skipped(), label(Status::Skipped));
        let line = |(title, reason): &(String, &str)| {
            format!("{}  {}  {}\n", paint(style, label), inert(title), paint(FAINT, reason))
        };
        let more = (more > 0).then(|| format!("and {more} more in test_output.html\n"));
        (!skipped.is_empty()).then(|| skipped.iter().map(line).chain(more).collect())
    }

    fn slowest_table(&self) -> Option<String> {
        let slowest = self.slowest();
        let mut table = Table::new([
            ("Slowest", Align::Right),
            ("Test", Align::Left),
            ("Package", Align::Left),
        ]);
        for (case, time) in &slowest {
            let (name, plain) = (numbered(&case.name, case.ordinal), Style::new());
            table.row([
                (seconds(*time), plain),
                (name, plain),
                (case.classname.to_string(), FAINT),
            ]);
        }
        (!slowest.is_empty()).then(|| table.render())
    }

    fn coverage_table(&self) -> Option<String> {
        let packages = self.statements.as_ref()?.by_package();
        let columns =
            [("Covered", Align::Right), ("Statements", Align::Right), ("Package", Align::Left)];
        let mut table = Table::new(columns);
        for (name, ratio) in packages.iter().take(PACKAGE_LIMIT) {
            let (name, plain) = (self.settings.redactor.text(name).into_owned(), Style::new());
            table.row([(ratio.to_string(), plain), (fraction(*ratio), FAINT), (name, plain)]);
        }
        if packages.len() > PACKAGE_LIMIT {
            let more = count(packages.len() - PACKAGE_LIMIT, "more package");
            table.note((format!("and {more}, covered no less"), FAINT));
        }
        // One package would only repeat the total.
        (packages.len() > 1).then(|| table.render())
    }

    fn closing(&self, folder: &str) -> String {
        let mut text = String::new();
        let index = format!("{}/index.html", self.settings.redactor.text(folder));
        let report = (!self.has_given_up(super::BundleFile::Index)).then_some(("Report", index));
        for (name, value) in self.totals().into_iter().chain(report) {
            text += &format!("{} {}\n", paint(FAINT, format_args!("{name:9}")), inert(&value));
        }
        let (style, verdict) = match self.outcome() {
            Outcome::Passed => (GOOD.bold(), "PASSED"),
            Outcome::Failed => (BAD, "FAILED"),
            Outcome::Incomplete => (BAD, "INCOMPLETE"),
        };
        format!("{text}\n{} {}\n", paint(style, verdict), inert(&self.causes().join(". ")))
    }

    /// The total. One that lacks statements gets no percentage, which would flatter it.
    pub(super) fn coverage_text(&self) -> Option<String> {
        self.statements.as_ref()?;
        Some(match (self.coverage_gap(), self.coverage()) {
            (Some(gap), Some(ratio)) => {
                format!(
                    "incomplete: {gap}; in the rest, {} statements are covered",
                    fraction(ratio)
                )
            }
            (Some(gap), None) => format!("incomplete: {gap}"),
            (None, Some(ratio)) => {
                let percent = ratio.percent(self.minimum().as_ref());
                format!("{percent}% ({} statements)", fraction(ratio))
            }
            (None, None) => "no statements".into(),
        })
    }

    /// The figures of the run, each with its name.
    pub(super) fn totals(&self) -> Vec<(&'static str, String)> {
        let packages = count(self.run.packages.len(), "package");
        let mut totals =
            vec![("Tests", format!("{} in {packages}", tally(self.run.results.counts())))];
        totals.extend(self.coverage_text().map(|text| ("Coverage", text)));
        totals.extend(self.changed.as_ref().map(|changed| {
            let text = changed.describe(self.settings.changed_minimum.as_ref());
            ("Changed", self.settings.redactor.text(&text).into_owned())
        }));
        let duration = self.status.as_ref().and_then(|status| status.duration_ns);
        totals.extend(duration.map(|nanoseconds| ("Time", seconds(Time::measured(nanoseconds)))));
        totals
    }
}

pub(super) fn failure(failure: &Failure<'_>) -> String {
    let (style, label) = label(failure.status);
    let remark = failure.remark().map(|remark| format!("  {}", paint(style, remark)));
    let (label, title) = (paint(style, label), paint(STRONG, failure.title()));
    format!("{label}  {title}{}\n{}", remark.unwrap_or_default(), quoted(&failure.excerpt))
}

/// One line for a failure whose output stands further up.
fn reminder(failure: &Failure<'_>) -> String {
    let (style, label) = label(failure.status);
    let (label, title) = (paint(style, label), paint(STRONG, failure.title()));
    format!("{label}  {title}  {}\n", inert(failure.reason))
}

/// Behind a bar, so that no line can pass for Parity's own, or for a command to a CI service.
fn quoted(output: &str) -> String {
    let line =
        |line: &str| format!("{} {}\n", paint(FAINT, "  │"), inert(&line.replace('\t', "    ")));
    output.lines().map(line).collect()
}

fn label(status: Status) -> (Style, &'static str) {
    match status {
        Status::Passed | Status::Benchmarked => (GOOD, "ok"),
        Status::Skipped => (CAUTION, "skip"),
        Status::Failed | Status::Error => (BAD, "FAIL"),
        Status::Incomplete => (BAD, "INCOMPLETE"),
    }
}
