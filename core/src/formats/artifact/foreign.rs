//! Formats that Parity recognises and does not read, each with the way to one that it does.

use super::detect::Kind;
use crate::base::json::Outline;

const VISUAL_STUDIO: &str = "run `dotnet test --collect \"Code Coverage;Format=cobertura\"`, or \
    convert it with `dotnet-coverage merge --output-format cobertura`";
const REPORT_GENERATOR: &str = "convert it with `reportgenerator -reporttypes:Cobertura`";
const DOT_COVER: &str = "run dotCover with `--ReportType=DetailedXML`, and convert that with \
    `reportgenerator -reporttypes:Cobertura`";
const GCOV: &str = "run `gcovr --json`, or `gcov --json-format --stdout` for one object file";
const ANY_TOOL: &str =
    "have the same tool write Cobertura or LCOV, as `gcovr --cobertura` and `grcov -t lcov` do";

pub(super) fn binary(head: &[u8]) -> Option<Kind> {
    let (what, help) = match head {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => ("a compressed file", "unpack it first"),
        [1, 0xc0, 0xc0, ..] => ("JaCoCo's execution data", "have JaCoCo write its XML report"),
        [b'a', b'd', b'c', b'g', ..] | [b'o', b'n', b'c', b'g', ..] => ("gcov's raw data", GCOV),
        _ if head.starts_with(b"SQLite format 3\0") => {
            ("a database such as coverage.py's `.coverage`", "run `coverage json --show-contexts`")
        }
        _ => return None,
    };
    Some(Kind::Other(what, help))
}

/// By the names of the root element and of its first child.
pub(super) fn xml(root: &str, child: &str) -> Option<Kind> {
    let (what, help) = match (root, child) {
        ("phpunit", _) => ("PHPUnit's configuration", "run PHPUnit with --coverage-xml"),
        ("html" | "HTML", _) => {
            ("an HTML page", "have the tool write LCOV, Cobertura or Clover too")
        }
        ("assemblies", _) | ("assembly", "collection" | "errors" | "class") => {
            ("xUnit.net's XML", "run `dotnet test --logger trx`")
        }
        ("test-results", _) => (
            "NUnit 2's XML",
            "run `nunit3-console --result=FILE` without `;format=nunit2`, or `dotnet test --logger trx`",
        ),
        ("testng-results", _) => ("TestNG's XML", "give the `junitreports` folder beside it"),
        ("Site", "Testing") => ("CTest's Test.xml", "run `ctest --output-junit FILE`"),
        ("testExecutions" | "unitTest", "file") => {
            ("Sonar's generic test data", "have the runner write JUnit XML")
        }
        ("coverage", "file") => (
            "Sonar's generic coverage",
            "have the same tool write Cobertura or LCOV, as gcovr does with `--cobertura` in place of `--sonarqube`",
        ),
        ("Root", "FileIndices" | "Assembly" | "Project" | "SolutionFolder") => {
            ("dotCover's XML", DOT_COVER)
        }
        ("results", "modules") | ("CoverageDSPriv" | "CoverageDS", _) => {
            ("Visual Studio's coverage XML", VISUAL_STUDIO)
        }
        ("coverage", "module") => ("NCover's XML", REPORT_GENERATOR),
        ("coverage", "assembly") => ("the Mono profiler's XML", REPORT_GENERATOR),
        ("scoverage", _) => {
            ("scoverage's XML", "give the `cobertura.xml` that `coverageOutputCobertura` writes")
        }
        _ => return None,
    };
    Some(Kind::Other(what, help))
}

pub(super) fn json(outline: &Outline, head: &str) -> Option<Kind> {
    let any = |patterns: &[&str]| patterns.iter().any(|pattern| outline.has(pattern));
    let (what, help) = if any(&["gcovr/summary_format_version", "files [] line_total"]) {
        (
            "gcovr's summary, with totals and no lines",
            "run gcovr with `--json` in place of `--json-summary`",
        )
    } else if any(&["source_files [] name", "source_files [] coverage"]) {
        ("Coveralls JSON", ANY_TOOL)
    } else if any(&["coverage * lines"]) {
        ("SimpleCov's coverage.json", "give the `.resultset.json` beside it")
    } else if any(&["* lines pct"]) {
        (
            "Istanbul's coverage-summary.json, with totals and no lines",
            "use the `json` reporter, and give its coverage-final.json",
        )
    } else if any(&["DotCoverVersion"]) {
        ("dotCover's JSON", DOT_COVER)
    } else if any(&["numFailedTestSuites"]) {
        ("the --json output of Jest or Vitest", "use a JUnit or a coverage reporter")
    } else if any(&["result [] scriptId"]) {
        ("V8's raw data", "run `c8 report --reporter=lcov`")
    } else if any(&["data [] files"]) {
        ("llvm-cov's JSON export", "export with `--lcov` or `-format=lcov`")
    } else if any(&["* * *"]) && head.split('"').nth(1).is_some_and(|key| key.ends_with(".dll")) {
        (
            "Coverlet's JSON",
            "run Coverlet with `--format cobertura` or `/p:CoverletOutputFormat=cobertura`",
        )
    } else {
        return None;
    };
    Some(Kind::Other(what, help))
}

pub(super) fn text(head: &str) -> Option<Kind> {
    let first = head.trim_start().lines().next().unwrap_or_default();
    let is_gcov = first.split(':').map(str::trim).take(3).eq(["-", "0", "Source"]);
    is_gcov.then_some(Kind::Other("gcov's annotated source", GCOV))
}
