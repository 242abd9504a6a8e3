//! What is asked of an artifact, and how to say that it holds something else.

use super::Format;
use crate::formats::bundle::BundleFile;
use crate::formats::results::Strictness;
use crate::{Code, Diagnostic};

/// What a caller wants of an artifact.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) subject: Subject,
    /// Stands in for detection, or picks among a folder's reports.
    pub(super) from: Option<Format>,
    pub(super) strictness: Strictness,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Coverage,
    Results,
    Anything,
}

impl Request {
    pub(super) fn no_report(self) -> Diagnostic {
        let (what, help) = match self.subject {
            Subject::Coverage => (
                "coverage report",
                "have the runner write one, such as LCOV, Cobertura or Clover; HTML is not read",
            ),
            Subject::Results => ("test results", "have the runner write JUnit XML"),
            Subject::Anything => {
                ("coverage report and no test results", "name a file, such as parity.yaml")
            }
        };
        let what = self.from.map_or(what.into(), |format| format!("{format} report"));
        Code::NoReport.error(format!("the folder holds no {what}")).with_help(help)
    }
}

impl Subject {
    pub(super) fn includes(self, format: Format) -> bool {
        match self {
            Self::Coverage => format.holds_coverage(),
            Self::Results => format.holds_results(),
            Self::Anything => true,
        }
    }

    /// The one file of a Go bundle that holds this. The others would count it twice.
    pub(super) fn in_a_bundle(self) -> Option<(BundleFile, Format)> {
        match self {
            Self::Coverage => Some((BundleFile::Profile, Format::GoProfile)),
            // The events alone do not tell how Go ended, so the bundle gives its own results.
            Self::Results | Self::Anything => None,
        }
    }

    pub(super) fn require(self, format: Format) -> Result<(), Diagnostic> {
        let (wanted, help) = match self {
            _ if self.includes(format) => return Ok(()),
            Self::Results => {
                ("test results", "give the runner's JUnit XML, or the output of `go test -json`")
            }
            _ => ("coverage", "give the runner's coverage output"),
        };
        let found = match format {
            _ if format.holds_coverage() => "coverage",
            _ if format.holds_results() => "test results",
            _ => "settings or metadata",
        };
        let message = format!("this holds {found} ({format}), not {wanted}");
        Err(Diagnostic::error("wrong-format", message).with_help(help))
    }
}
