//! Rewords problems for someone in a browser, who can pass no flag to Parity.

use crate::show::page::Page;
use crate::{Code, Diagnostic};

pub(super) fn fit_page(page: &mut Page) {
    page.reword(fit, |advice| match advice {
        _ if advice.contains("--requirements") => {
            "These are the ids that tests name. Add a requirements file to find those with no test."
        }
        _ if advice.contains("--accept") => {
            "Check that the tests still fit each change, then accept the new wording with parity trace."
        }
        _ => advice,
    });
}

pub(super) fn fit(problem: &mut Diagnostic) {
    problem.message = without_bytes(&problem.message).into();
    if let Some((start, rest)) = problem.message.split_once(" of --max-") {
        let end = rest.split_once(' ').map_or("", |(_, end)| end);
        problem.message = format!("{start} {end}").into();
    }
    let Some(help) = problem.help.take() else { return };
    let help: String = match problem.code {
        _ if help.contains("--root") || help.contains("--recorded-root") => {
            "add the project's folder, so that the paths can be matched to its files".into()
        }
        _ if help.contains("--max-") => "use `parity go report`, whose limits can be raised".into(),
        _ if help.ends_with("unpack it first") => {
            "give the archive itself, not a folder that holds it; its name must end in .zip, .tar, .tgz or .gz".into()
        }
        _ if problem.is(Code::NoReport) && help.contains("parity.yaml") => {
            "give a project's folder, a coverage report, test results, or the archive that holds them".into()
        }
        _ if problem.is(Code::NoCoverage) && help.contains("coverage_xml") => {
            "add the coverage that CI kept, or run `parity test` and open the project again".into()
        }
        "custom-rule-failed" => "the viewer runs no command; use `parity report`".into(),
        // Their flags are those of the tool that wrote the file.
        "unrecognised" | "no-details" => help.into(),
        _ => without_flags(&help),
    };
    problem.help = (!help.is_empty()).then(|| help.into());
}

/// Keeps the alternatives that need no flag.
fn without_flags(help: &str) -> String {
    let clause = |clause: &str| {
        Vec::from_iter(
            clause.split(", or ").filter(|one| !one.contains(" --") && !one.contains("`--")),
        )
        .join(", or ")
    };
    Vec::from_iter(help.split("; ").map(clause).filter(|clause| !clause.is_empty())).join("; ")
}

/// A message may quote the start of a file that is no text.
fn without_bytes(message: &str) -> String {
    let is_byte = |one: char| {
        one == char::REPLACEMENT_CHARACTER || (one.is_control() && !one.is_whitespace())
    };
    let quoted =
        message.split_once('`').and_then(|(start, rest)| Some((start, rest.rsplit_once('`')?)));
    match quoted {
        Some((start, (quote, end))) if quote.contains(is_byte) => {
            format!("{start}(bytes that are not text){end}")
        }
        _ => message.into(),
    }
}
