//! `summary.json`, which is also what `--format json` prints.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Not;

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use super::failures::Failure;
use super::status::{Cancellation, Policy, RunStatus, Stop};
use super::verdict::{Gate, Outcome, TROUBLE};
use crate::base::json;
use crate::formats::go_events::{ARTIFACTS, Package};
use crate::formats::results::{Case, Counts, Status, Time, TimeSource};
use crate::{Diagnostic, Digest, Ratio, Threshold};

const SCHEMA: &str = "tested/summary/v1";

/// The content of a bundle's `summary.json`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Summary<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'static str,
    title: Cow<'a, str>,
    /// False if the command was refused before it read any event.
    finalized: bool,
    outcome: Outcome,
    /// Parity's own. That of `go test` is in `run`.
    exit_status: u8,
    /// Empty where no `run.json` binds the evidence.
    run: Run<'a>,
    timing: Timing<'a>,
    counts: AllCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<CoverageSummary<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage_policy: Option<Policy>,
    /// With `--minimum-changed-coverage`. The figures are in `coverage.changed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed_coverage_policy: Option<ChangedPolicy>,
    packages: Vec<PackageSummary<'a>>,
    builds: Vec<BuildSummary<'a>>,
    failures: Vec<Failure<'a>>,
    diagnostics: Vec<Diagnostic>,
    slowest: Vec<TestSummary<'a>>,
    /// Lines of standard output that were no events.
    #[serde(skip_serializing_if = "str::is_empty")]
    unattributed_output: &'a str,
}

#[derive(Default, Serialize, JsonSchema)]
struct Run<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    work_dir: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<&'a str>,
    #[serde(skip_serializing_if = "<&bool>::not")]
    interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancellation: Option<Cancellation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancellation_signal: Option<Stop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    capture_complete: Option<bool>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Timing<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finished_at: Option<&'a str>,
    /// Measured by a monotonic clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    wall_duration_ns: Option<u64>,
}

#[derive(Default, Serialize, JsonSchema)]
struct AllCounts {
    packages: Counts,
    tests: Counts,
    builds: Counts,
}

#[derive(Serialize, JsonSchema)]
struct CoverageSummary<'a> {
    mode: &'static str,
    #[serde(flatten)]
    total: Weight,
    /// Whether the figures may lack statements. They then meet no minimum.
    #[serde(skip_serializing_if = "<&bool>::not")]
    incomplete: bool,
    /// Those that did not build, panicked or exited early, and so wrote no profile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unmeasured_packages: Vec<&'a str>,
    /// Of the statements that changed since `--coverage-diff-base`.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<ChangedSummary<'a>>,
    files: Vec<FileSummary<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangedSummary<'a> {
    revision: Cow<'a, str>,
    #[serde(flatten)]
    weight: Weight,
    /// Changed files that the run should have measured. The figures then meet no minimum.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unmeasured_files: Vec<Cow<'a, str>>,
    /// Changed files that the run's packages, build tags or `-coverpkg` leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out_files: Vec<Cow<'a, str>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangedPolicy {
    minimum: String,
    satisfied: bool,
}

#[derive(Serialize, JsonSchema)]
struct FileSummary<'a> {
    name: Cow<'a, str>,
    #[serde(flatten)]
    weight: Weight,
    /// Of the source when the tests ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
}

#[derive(Serialize, JsonSchema)]
struct Weight {
    statements: u64,
    covered: u64,
    /// Rounded for display. Null when there are no statements.
    percent: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
struct PackageSummary<'a> {
    name: &'a str,
    ordinal: u32,
    status: Status,
    #[serde(flatten)]
    elapsed: Option<Elapsed>,
    cached: bool,
    no_tests: bool,
    /// Only for a package that wrote no profile: it has no statement to measure.
    #[serde(skip_serializing_if = "<&bool>::not")]
    no_statements: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_build: Option<&'a str>,
    tests: Vec<TestSummary<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct TestSummary<'a> {
    /// Only in `slowest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    package: Option<&'a str>,
    name: &'a str,
    ordinal: u32,
    status: Status,
    #[serde(flatten)]
    elapsed: Option<Elapsed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    incomplete_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attributes: Vec<Attribute<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    artifacts: Vec<&'a str>,
    #[serde(skip_serializing_if = "<&bool>::not")]
    output_clipped: bool,
}

#[derive(Serialize, JsonSchema)]
struct Elapsed {
    elapsed_ns: u64,
    duration_source: TimeSource,
}

#[derive(Serialize, JsonSchema)]
struct Attribute<'a> {
    key: &'a str,
    value: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct BuildSummary<'a> {
    import_path: &'a str,
    status: Status,
}

/// Stands in for a summary when the command is refused, so that stdout is still one JSON value.
pub fn refusal(error: Diagnostic) -> impl Serialize {
    Summary {
        schema: SCHEMA,
        title: "".into(),
        finalized: false,
        outcome: Outcome::Incomplete,
        exit_status: TROUBLE,
        run: Run::default(),
        timing: Timing::default(),
        counts: AllCounts::default(),
        coverage: None,
        coverage_policy: None,
        changed_coverage_policy: None,
        packages: Vec::new(),
        builds: Vec::new(),
        failures: Vec::new(),
        diagnostics: vec![error],
        slowest: Vec::new(),
        unattributed_output: "",
    }
}

impl Report {
    pub(crate) fn write_summary(&self, output: &mut dyn Write) -> io::Result<()> {
        let (run, status) = (&self.run, self.status.as_ref());
        let builds = run.builds.iter();
        let summary = Summary {
            schema: SCHEMA,
            title: self.settings.redactor.text(&self.settings.title),
            finalized: true,
            outcome: self.outcome(),
            exit_status: self.exit_status(),
            run: status.map(|status| self.run_summary(status)).unwrap_or_default(),
            timing: Timing {
                started_at: status.and_then(|status| status.started_at.as_deref()),
                finished_at: status.and_then(|status| status.finished_at.as_deref()),
                wall_duration_ns: status.and_then(|status| status.duration_ns),
            },
            counts: AllCounts {
                packages: run.packages.iter().map(|package| package.status).collect(),
                tests: run.results.counts(),
                builds: run.builds.iter().map(|build| build.status).collect(),
            },
            coverage: self.coverage_summary(),
            coverage_policy: self
                .minimum()
                .map(|minimum| Policy::of(&minimum, self.whole_coverage())),
            changed_coverage_policy: self.settings.changed_minimum.as_ref().map(|minimum| {
                let satisfied = matches!(self.changed_gate(), Some((Gate::Met, _)));
                ChangedPolicy { minimum: minimum.to_string(), satisfied }
            }),
            packages: run.packages.iter().map(|package| self.package_summary(package)).collect(),
            builds: builds
                .map(|build| BuildSummary { import_path: &build.import_path, status: build.status })
                .collect(),
            failures: self.failures().collect(),
            diagnostics: self.diagnostics(),
            slowest: (self.slowest().into_iter())
                .map(|(case, _)| TestSummary { package: Some(&case.classname), ..case.into() })
                .collect(),
            unattributed_output: &run.unattributed.stdout,
        };
        json::write(&summary, output)
    }

    fn run_summary<'a>(&self, status: &'a RunStatus) -> Run<'a> {
        let redactor = &self.settings.redactor;
        Run {
            command: redactor.words(&status.command),
            work_dir: status.work_dir.as_ref().map(|folder| redactor.text(folder)),
            exit_code: status.exit_code,
            signal: status.signal.as_deref(),
            interrupted: status.interrupted,
            cancellation: status.cancellation,
            cancellation_signal: status.cancellation_signal,
            capture_complete: Some(status.capture_complete),
        }
    }

    fn coverage_summary(&self) -> Option<CoverageSummary<'_>> {
        let (statements, minimum) = (self.statements.as_ref()?, self.minimum());
        let redactor = &self.settings.redactor;
        let file = |(name, ratio)| FileSummary {
            name: redactor.text(name),
            weight: Weight::of(Some(ratio), minimum.as_ref()),
            sha256: self.sources.digests.get(name).copied(),
        };
        let changed = self.changed.as_ref().map(|changed| ChangedSummary {
            revision: redactor.text(&changed.revision),
            weight: Weight::of(changed.ratio, self.settings.changed_minimum.as_ref()),
            unmeasured_files: changed.unmeasured.iter().map(|name| redactor.text(name)).collect(),
            left_out_files: changed.left_out.iter().map(|name| redactor.text(name)).collect(),
        });
        Some(CoverageSummary {
            mode: statements.mode,
            total: Weight::of(statements.total(), minimum.as_ref()),
            incomplete: self.coverage_gap().is_some(),
            unmeasured_packages: self.unmeasured_names(),
            changed,
            files: statements.by_file().map(file).collect(),
        })
    }

    fn package_summary<'a>(&'a self, package: &'a Package) -> PackageSummary<'a> {
        PackageSummary {
            name: &package.name,
            ordinal: package.ordinal,
            status: package.status,
            elapsed: package.time.map(Elapsed::from),
            cached: package.is_cached,
            no_tests: package.has_no_tests(),
            no_statements: self.sources.without_statements.contains(&*package.import_path),
            failed_build: package.failed_build.as_deref(),
            tests: self.run.cases_of(package).iter().map(TestSummary::from).collect(),
        }
    }
}

impl<'a> From<&'a Case> for TestSummary<'a> {
    fn from(case: &'a Case) -> Self {
        let reason = case.notes.first().and_then(|note| note.message.as_deref());
        let (artifacts, attributes): (Vec<_>, Vec<_>) = (case.properties.iter())
            .map(|property| Attribute { key: &property.name, value: &property.value })
            .partition(|attribute| attribute.key == ARTIFACTS);
        Self {
            package: None,
            name: &case.name,
            ordinal: case.ordinal,
            status: case.status,
            elapsed: case.time.map(Elapsed::from),
            incomplete_reason: reason.filter(|_| case.status == Status::Incomplete),
            attributes,
            artifacts: artifacts.into_iter().map(|artifact| artifact.value).collect(),
            output_clipped: case.output.clipped,
        }
    }
}

impl Weight {
    fn of(ratio: Option<Ratio>, minimum: Option<&Threshold>) -> Self {
        Self {
            statements: ratio.map_or(0, Ratio::total),
            covered: ratio.map_or(0, Ratio::covered),
            percent: ratio.map(|ratio| ratio.percent(minimum)),
        }
    }
}

impl From<Time> for Elapsed {
    fn from(time: Time) -> Self {
        Self { elapsed_ns: time.nanoseconds, duration_source: time.source }
    }
}
