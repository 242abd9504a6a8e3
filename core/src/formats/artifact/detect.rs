//! Tells what a file is from the start of its content.

use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;

use super::foreign;
use super::format::{Format, names};
use crate::base::json::Outline;
use crate::base::{json, text, xml};
use crate::formats::coverage::{go_profile, lcov};
use crate::formats::{bundle, go_events};
use crate::{Code, Diagnostic};

/// How much of a file is looked at, in bytes.
const HEAD: u64 = 64 << 10;

/// What a file turns out to be.
#[derive(Debug)]
pub(super) enum Kind {
    Report(Format),
    /// The file that makes its folder an artifact of this format.
    Index(Format),
    /// Part of a folder artifact, and useless without its index.
    Part(Format),
    /// Something known that is no report, with what to use instead.
    Other(&'static str, &'static str),
    /// Well-formed so far, and of no kind that Parity knows.
    Foreign,
    /// Empty, cut off or broken before its kind shows.
    Damaged(Diagnostic),
    /// With how it starts.
    Unknown(String),
}

/// Whether this is the file that makes its folder a per-test or a PHPUnit XML folder.
pub fn is_index(input: impl BufRead) -> bool {
    Opened::new(Box::new(input)).is_ok_and(|opened| matches!(opened.kind(), Kind::Index(_)))
}

/// Whether a file is one test's report or, without `is_report`, another file of a per-test folder.
pub(crate) fn belongs_to_report_set(input: Box<dyn BufRead + '_>, is_report: bool) -> bool {
    match Opened::new(input).map(|opened| opened.kind()) {
        Ok(Kind::Report(Format::Report)) => is_report,
        Ok(Kind::Index(Format::PerTest) | Kind::Part(Format::PerTest)) => !is_report,
        _ => false,
    }
}

/// A file whose head has been read.
pub(super) struct Opened<'a> {
    head: Vec<u8>,
    rest: Box<dyn BufRead + 'a>,
}

impl<'a> Opened<'a> {
    pub(super) fn new(mut rest: Box<dyn BufRead + 'a>) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD as usize);
        rest.by_ref().take(HEAD).read_to_end(&mut head)?;
        Ok(Self { head, rest })
    }

    pub(super) fn kind(&self) -> Kind {
        if let Some(kind) = foreign::binary(&self.head) {
            return kind;
        }
        // Its first line is all that LCOV needs, and it comes in hundreds of shards.
        if lcov::recognizes(&self.head) {
            return Kind::Report(Format::Lcov);
        }
        let mut head = String::with_capacity(self.head.len());
        let encoding = xml::declared_encoding(&self.head);
        // Decoding bytes in memory cannot fail.
        let _ = text::decode_buffered(Box::new(&*self.head), encoding).read_to_string(&mut head);
        let is_whole = (self.head.len() as u64) < HEAD;
        let kind = match head.trim_start().chars().next() {
            None if is_whole => Kind::Damaged(super::empty_file()),
            Some('<') => xml_kind(&head, is_whole),
            Some('{' | '[') => json_kind(&head, is_whole),
            _ => line_kind(&head),
        };
        // Events may follow any plain text, but those that a report quotes do not make it a log.
        match kind {
            Kind::Foreign | Kind::Damaged(_) | Kind::Unknown(_) if go_events::recognizes(&head) => {
                Kind::Report(Format::GoEvents)
            }
            kind => kind,
        }
    }

    /// The whole file as UTF-8.
    pub(super) fn into_text(self) -> impl BufRead + 'a {
        let encoding = xml::declared_encoding(&self.head);
        let bytes = io::Cursor::new(self.head).chain(self.rest);
        text::decode_buffered(Box::new(bytes), encoding)
    }
}

impl Kind {
    /// The format of a file that can be read alone, or why it cannot.
    pub(super) fn into_format(self) -> Result<Format, Diagnostic> {
        let unrecognised = |message| Diagnostic::error("unrecognised", message);
        let unknown = |detail: &str| {
            unrecognised(format!("the content is in no format that Parity reads{detail}"))
                .with_help(format!("the formats are {}", names(Format::readable())))
        };
        Err(match self {
            Self::Report(format) => return Ok(format),
            Self::Index(format) | Self::Part(format) => {
                unrecognised(format!("this is only one file of a {format} folder"))
                    .with_help("give the whole folder")
            }
            Self::Other(what, help) => {
                unrecognised(format!("this is {what}, which Parity does not read")).with_help(help)
            }
            Self::Damaged(error) => error,
            Self::Foreign => unknown(""),
            Self::Unknown(start) => unknown(&format!("; it starts with {start}")),
        })
    }
}

fn xml_kind(head: &str, is_whole: bool) -> Kind {
    let (root, child) = xml::root(head.as_bytes()).unwrap_or_default();
    let is_closed = || head.trim_end().ends_with("/>") || head.contains("</");
    match (&*root, child.as_deref().unwrap_or_default()) {
        ("" | "coverage" | "report" | "phpunit", "")
            if is_whole && (root.is_empty() || !is_closed()) =>
        {
            Kind::Damaged(text::cut_off("or broken before its content begins"))
        }
        ("coverage", "project" | "testproject") => Kind::Report(Format::Clover),
        // A tool that measured nothing may write the root alone.
        ("coverage", "") if head.contains("generated=") => Kind::Report(Format::Clover),
        ("coverage", "sources" | "packages" | "") => Kind::Report(Format::Cobertura),
        ("report", "sessioninfo" | "group" | "package" | "counter" | "") => {
            Kind::Report(Format::Jacoco)
        }
        ("CoverageSession", _) => Kind::Report(Format::Opencover),
        ("phpunit", "build" | "project") => Kind::Index(Format::PhpunitXml),
        ("phpunit", "file") => Kind::Part(Format::PhpunitXml),
        ("testsuites" | "testsuite", _) => Kind::Report(Format::Junit),
        ("TestRun", _) => Kind::Report(Format::Trx),
        ("test-run", _) => Kind::Report(Format::Nunit),
        (root, child) => foreign::xml(root, child).unwrap_or(Kind::Foreign),
    }
}

fn json_kind(head: &str, is_whole: bool) -> Kind {
    let outline = Outline::of(head);
    let any = |patterns: &[&str]| patterns.iter().any(|pattern| outline.has(pattern));
    // Members may come in any order, so each format has a sign among its first in sorted order too.
    if any(&["[] test_id", "[] nodeid", "[] artifacts attachments"]) || is_just(head, "[]") {
        Kind::Report(Format::Results)
    } else if any(&["test_id"]) {
        Kind::Other("one test result on its own", "put it in an array")
    } else if bundle::is_run_status(head) {
        Kind::Report(Format::GoRun)
    } else if any(&["files [] media_type", "finalized", "counts builds"]) {
        Kind::Part(Format::GoBundle)
    } else if any(&["indexDigest", "emptyFiles", "notPassed"]) {
        Kind::Part(Format::PerTest)
    } else if any(&["reports [] test", "reports [] path"]) || (any(&["kind"]) && any(&["reports"]))
    {
        Kind::Index(Format::PerTest)
    } else if any(&["files [] coveredLines"]) || (any(&["test"]) && any(&["files", "version"])) {
        Kind::Report(Format::Report)
    } else if any(&["gcovr/format_version", "gcc_version", "files [] file"])
        && !any(&["files [] path"])
    {
        Kind::Report(Format::Gcovr)
    } else if any(&["files []", "globalPercent"]) && !any(&["files [] line_total"]) {
        Kind::Report(Format::ParityJson)
    } else if any(&["meta show_contexts", "files * executed_lines", "files * excluded_lines"])
        || any(&["files * classes", "files * contexts"])
    {
        Kind::Report(Format::Coveragepy)
    } else if any(&["* statementMap", "* branchMap", "* data statementMap", "* data branchMap"]) {
        Kind::Report(Format::Istanbul)
    } else if let Some(kind) = foreign::json(&outline, head) {
        kind
    } else if any(&["* coverage"]) && (any(&["* timestamp"]) || head.contains(".rb\":")) {
        // Other tools' settings may have a task called `coverage`.
        Kind::Report(Format::Simplecov)
    } else {
        match json::read::<IgnoredAny>(head.as_bytes()) {
            Err(error) if is_whole || !error.is(Code::Truncated) => Kind::Damaged(error),
            // Istanbul writes this when it has measured nothing.
            _ if is_just(head, "{}") => Kind::Damaged(
                Code::Empty
                    .error("the file holds only `{}`: nothing was measured")
                    .with_help("check which files the coverage tool is set to measure"),
            ),
            _ => Kind::Foreign,
        }
    }
}

fn is_just(head: &str, json: &str) -> bool {
    head.chars().filter(|character| !character.is_whitespace()).eq(json.chars())
}

fn line_kind(head: &str) -> Kind {
    const CONFIG_KEYS: [&str; 5] =
        ["structure:", "settings:", "coverage_xml:", "min_coverage:", "min_coverage_global:"];
    if lcov::recognizes(head.as_bytes()) {
        Kind::Report(Format::Lcov)
    } else if go_profile::recognizes(head.as_bytes()) {
        Kind::Report(Format::GoProfile)
    } else if head.lines().any(|line| CONFIG_KEYS.iter().any(|key| line.starts_with(key))) {
        Kind::Report(Format::Config)
    } else if ["ok  \t", "FAIL\t", "=== RUN ", "--- FAIL: ", "?   \t"]
        .iter()
        .any(|start| head.starts_with(start))
        && !go_events::recognizes(head)
    {
        Kind::Other("the plain output of `go test`", "run `go test -json`")
    } else if let Some(kind) = foreign::text(head) {
        kind
    } else {
        Kind::Unknown(text::excerpt(
            head.trim_start().lines().next().unwrap_or_default().as_bytes(),
        ))
    }
}
