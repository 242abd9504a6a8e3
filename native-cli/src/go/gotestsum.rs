//! What to say to someone who brings an option of gotestsum, which Go would only refuse.

use parity_core::Diagnostic;

const RERUN: &str = "Go's own exit status decides here, so no test is run again to turn its \
    failure into a pass; to find a flaky test, run `parity go -- -count=10 ./...`";

pub(crate) fn refusal(word: &str) -> Option<Diagnostic> {
    let option = word.split('=').next()?;
    let help = match option.strip_prefix("--")? {
        name if name.starts_with("rerun-fails") => RERUN,
        name if name.starts_with("junitfile") => "the bundle always has a junit.xml",
        name if name.starts_with("jsonfile") => "the bundle keeps the events as test_output.jsonl",
        "raw-command" => "name another Go with --go, or give a log to `parity go report`",
        "max-fails" => "give Go's own flag: `parity go -- -failfast ./...`",
        "hide-summary" | "no-summary" => "--quiet prints only the failures and the verdict",
        _ => return None,
    };
    let message = format!("`{option}` is an option of gotestsum, and neither Parity nor Go has it");
    Some(Diagnostic::error("usage", message).with_help(help))
}
