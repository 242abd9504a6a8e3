//! The table of formats: what each is called, and what reads and writes it.

use std::fmt;
use std::io::{self, BufRead, Write};
use std::str::FromStr;

use crate::formats::coverage::recording::Recording;
use crate::formats::coverage::{
    Coverage, clover, cobertura, coveragepy, gcovr, go_profile, istanbul, jacoco, lcov, opencover,
    parity_json, phpunit_xml, simplecov,
};
use crate::formats::results::{Results, Strictness};
use crate::formats::{go_events, per_test, results};
use crate::{Diagnostic, Folder, Problems, ProjectPath};

/// A kind of artifact. Where one run is written in several, the earliest here says the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// The folder of `parity go`. It is verified, and then read through its raw files.
    GoBundle,
    PerTest,
    Report,
    PhpunitXml,
    ParityJson,
    Coveragepy,
    Istanbul,
    GoProfile,
    Jacoco,
    Lcov,
    Cobertura,
    Clover,
    /// Test-result JSON.
    Results,
    GoEvents,
    Junit,
    /// A bundle's `run.json`, which can only be validated.
    GoRun,
    /// `parity.yaml`, likewise.
    Config,
    /// SimpleCov's `.resultset.json`.
    Simplecov,
    /// gcovr's JSON.
    Gcovr,
    Opencover,
    /// The test results of Visual Studio and `dotnet test`.
    Trx,
    /// NUnit 3's test results.
    Nunit,
}

/// How a format is read. Text is decoded first.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    Text(fn(&mut dyn BufRead, &mut Problems) -> Result<Recording, Diagnostic>),
    Folder(fn(&dyn Folder, &mut Problems) -> Result<Recording, Diagnostic>),
    Report,
    PerTest,
    Results(ReadResults),
    GoBundle,
    GoRun,
    Config,
}

type ReadResults = fn(&mut dyn BufRead, Strictness, &mut Problems) -> Result<Results, Diagnostic>;

/// How a format is written.
#[derive(Clone, Copy)]
pub(super) enum Writer {
    /// With what it cannot be written without.
    Coverage(Need, Target),
    Results(WriteText<Results>),
}

#[derive(Clone, Copy)]
pub(super) enum Need {
    /// Whatever this function asks, such as the numbers of uncovered lines.
    Lines(fn(&Coverage) -> Result<(), Diagnostic>),
    /// The tests that ran each covered line.
    TestNames,
    /// One test to credit with everything.
    OneTest,
}

pub(super) type WriteText<T> = fn(&T, &mut dyn Write) -> io::Result<()>;
type WriteFolder = fn(&Coverage) -> Vec<(ProjectPath, Vec<u8>)>;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Text(WriteText<Coverage>),
    Folder(WriteFolder),
}

impl Format {
    const ALL: [Self; 22] = [
        Self::GoBundle,
        Self::PerTest,
        Self::Report,
        Self::PhpunitXml,
        Self::ParityJson,
        Self::Coveragepy,
        Self::Istanbul,
        Self::GoProfile,
        Self::Jacoco,
        Self::Lcov,
        Self::Cobertura,
        Self::Clover,
        Self::Simplecov,
        Self::Gcovr,
        Self::Opencover,
        Self::Results,
        Self::GoEvents,
        Self::Junit,
        Self::Trx,
        Self::Nunit,
        Self::GoRun,
        Self::Config,
    ];

    fn row(self) -> (&'static str, Reader, Option<Writer>) {
        use Need::{Lines, OneTest, TestNames};
        use Reader::Text;
        let text = |write, needs| Some(Writer::Coverage(needs, Target::Text(write)));
        let folder = |write, needs| Some(Writer::Coverage(needs, Target::Folder(write)));
        match self {
            Self::PerTest => ("per-test", Reader::PerTest, folder(per_test::split, TestNames)),
            Self::Report => ("report", Reader::Report, text(per_test::write_report, OneTest)),
            Self::PhpunitXml => ("phpunit-xml", Reader::Folder(phpunit_xml::read), None),
            Self::ParityJson => {
                ("parity-json", Text(parity_json::read), text(parity_json::write, TestNames))
            }
            Self::Coveragepy => ("coveragepy", Text(coveragepy::read), None),
            Self::Istanbul => ("istanbul", Text(istanbul::read), None),
            Self::GoProfile => ("go-profile", Text(go_profile::read), None),
            Self::Jacoco => ("jacoco", Text(jacoco::read), None),
            Self::Simplecov => ("simplecov", Text(simplecov::read), None),
            Self::Gcovr => ("gcovr", Text(gcovr::read), None),
            Self::Opencover => ("opencover", Text(opencover::read), None),
            Self::Lcov => ("lcov", Text(lcov::read), text(lcov::write, Lines(lcov::can_hold))),
            Self::Cobertura => (
                "cobertura",
                Text(cobertura::read),
                text(cobertura::write, Lines(cobertura::can_hold)),
            ),
            Self::Clover => {
                ("clover", Text(clover::read), text(clover::write, Lines(clover::can_hold)))
            }
            Self::Results => (
                "results",
                Reader::Results(results::read_json),
                Some(Writer::Results(results::write_json)),
            ),
            Self::Junit => (
                "junit",
                Reader::Results(results::read_junit),
                Some(Writer::Results(results::write_junit)),
            ),
            Self::Trx => ("trx", Reader::Results(results::read_trx), None),
            Self::Nunit => ("nunit", Reader::Results(results::read_nunit), None),
            Self::GoEvents => (
                "go-events",
                Reader::Results(|input, _, problems| go_events::read(input, problems)),
                None,
            ),
            Self::GoBundle => ("go-bundle", Reader::GoBundle, None),
            Self::GoRun => ("go-run", Reader::GoRun, None),
            Self::Config => ("config", Reader::Config, None),
        }
    }

    /// The name in flags and in JSON.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The formats that a conversion can start from.
    pub fn readable() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|format| format.holds_coverage() || format.holds_results())
    }

    pub fn writable() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|format| format.writer().is_some())
    }

    pub fn is_folder(self) -> bool {
        matches!(self.reader(), Reader::Folder(_) | Reader::PerTest | Reader::GoBundle)
    }

    /// Whether it tells how tests ended, and not which lines they ran.
    pub fn holds_results(self) -> bool {
        matches!(self.reader(), Reader::Results(_))
    }

    /// Whether `coverage` knows enough of its lines to be written in this format.
    pub(crate) fn has_lines_for(self, coverage: &Coverage) -> bool {
        match self.writer() {
            Some(Writer::Coverage(Need::Lines(can_hold), _)) => can_hold(coverage).is_ok(),
            _ => true,
        }
    }

    pub(crate) fn holds_coverage(self) -> bool {
        matches!(
            self.reader(),
            Reader::Text(_) | Reader::Folder(_) | Reader::Report | Reader::PerTest
        )
    }

    pub(super) fn reader(self) -> Reader {
        self.row().1
    }

    pub(super) fn writer(self) -> Option<Writer> {
        self.row().2
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            Diagnostic::error("unknown-format", format!("no format is called `{name}`"))
                .with_help(format!("the formats are {}", names(Self::readable())))
        })
    }
}

pub(super) fn names(formats: impl Iterator<Item = Format>) -> String {
    formats.map(Format::name).collect::<Vec<_>>().join(", ")
}
