//! A run for a terminal: a line for each package, then what needs attention, then the verdict.

use anstyle::Style;

use crate::Ratio;
use crate::base::words::count;
use crate::formats::bundle::Report;
use crate::formats::bundle::failures::{Failure, excerpt};
use crate::formats::bundle::findings::{numbered, seconds, tally};
use crate::formats::bundle::verdict::Outcome;
use crate::formats::go_events::{Package, Redactor};
use crate::formats::results::{Status, Time};
use crate::show::table::{Align, Table};
use crate::show::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, inert, paint};

/// How many failures, and how many packages' coverage, are shown. The pages have all.
pub(super) const FAILURE_LIMIT: usize = 50;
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
        let failures = self.telling_failures();
        let mut parts: Vec<_> = failures.iter().take(FAILURE_LIMIT).map(failure).collect();
        if failures.len() > FAILURE_LIMIT {
            let more = count(failures.len() - FAILURE_LIMIT, "more failure");
            parts.push(format!("{more} in test_output.html\n"));
        }
        for (title, output) in self.side_outputs() {
            parts.push(format!("{}\n{}", paint(STRONG, title), quoted(&output)));
        }
        if !quiet {
            parts.extend(self.slowest_table());
            parts.extend(self.coverage_table());
        }
        parts.push(self.closing(folder));
        format!("{}{}", if quiet { "" } else { "\n" }, parts.join("\n"))
    }

    /// What Go printed outside its events, which may be all that explains a failure.
    pub(super) fn side_outputs(&self) -> impl Iterator<Item = (&'static str, String)> {
        let outputs = [("Other output", &self.run.unattributed), ("Standard error", &self.stderr)];
        let is_wanted = self.outcome() != Outcome::Passed;
        let shown =
            outputs.into_iter().filter(move |(_, output)| is_wanted && !output.stdout.is_empty());
        shown.map(|(title, output)| (title, excerpt(&output.stdout)))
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

    /// The figures of the run, each with its name.
    pub(super) fn totals(&self) -> Vec<(&'static str, String)> {
        let packages = count(self.run.packages.len(), "package");
        let mut totals =
            vec![("Tests", format!("{} in {packages}", tally(self.run.results.counts())))];
        let minimum = self.minimum();
        let describe = |ratio: Option<Ratio>| match ratio {
            Some(ratio) => {
                format!("{}% ({} statements)", ratio.percent(minimum.as_ref()), fraction(ratio))
            }
            None => "no statements".into(),
        };
        totals.extend(self.statements.as_ref().map(|_| ("Coverage", describe(self.coverage()))));
        if let Some((revision, ratio)) = &self.changed {
            let revision = self.settings.redactor.text(revision);
            totals.push(("Changed", format!("{} since {revision}", describe(*ratio))));
        }
        let duration = self.status.as_ref().and_then(|status| status.duration_ns);
        totals.extend(duration.map(|nanoseconds| ("Time", seconds(Time::measured(nanoseconds)))));
        totals
    }
}

fn failure(failure: &Failure<'_>) -> String {
    let (style, label) = label(failure.status);
    let remark = failure.remark().map(|remark| format!("  {}", paint(style, remark)));
    let (label, title) = (paint(style, label), paint(STRONG, failure.title()));
    format!("{label}  {title}{}\n{}", remark.unwrap_or_default(), quoted(&failure.excerpt))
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

pub(super) fn fraction(ratio: Ratio) -> String {
    format!("{} of {}", ratio.covered(), ratio.total())
}
