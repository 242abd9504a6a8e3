//! The one line of a test's output that says why it failed or was skipped.
//!
//! Go prints `t.Log` and `t.Error` alike, so the choice goes by wording and by order.

use super::visible::Visible;
use crate::base::words::is_among;

/// The longest reason, in characters. The whole output stands beside it.
const REASON_LIMIT: usize = 200;

/// How the lines of a message after its first are indented, and how many of them are looked at.
const FURTHER_INDENT: &str = "        ";
const FURTHER_LIMIT: usize = 20;

const COMPARING_WORDS: &str = "want wanted expected unexpected mismatch should must";
const FAILING_WORDS: &str = "fail failed failure error cannot wrong invalid";

/// A panic, or else the first message that compares two values, or else the last that speaks of
/// failing, or else the last.
pub(super) fn why_failed(output: &str) -> Option<String> {
    let visible = Visible::of(output);
    let output = visible.as_ref().map_or(output, |visible| &visible.text);
    if let Some(panic) = output.lines().find(|line| starts_a_panic(line)) {
        return Some(shortened(panic));
    }
    if output.starts_with("got:\n") && output.contains("\nwant") {
        return Some("the example printed something else than its Output comment".into());
    }
    let messages = messages(output);
    let comparing = messages.iter().find(|message| says(message, COMPARING_WORDS));
    let failing = || messages.iter().rfind(|message| says(message, FAILING_WORDS));
    comparing.or_else(failing).or(messages.last()).map(|message| shortened(message))
}

/// `t.Skip` ends the test, so its message is the last.
pub(super) fn why_skipped(output: &str) -> Option<String> {
    messages(output).last().map(|message| shortened(message))
}

pub(crate) fn starts_a_panic(line: &str) -> bool {
    line.starts_with("panic: ") || line.starts_with("fatal error: ")
}

/// The file and line that a message starts with, as in `cart_test.go:12: wrong`.
pub(crate) fn place_of(message: &str) -> Option<(&str, u32)> {
    let message = message.trim_start();
    let (file, rest) = message.split_at(message.find(".go:")? + ".go".len());
    Some((file, rest[1..].split([':', ' ']).next()?.parse().ok()?))
}

/// One line for each call of `t.Log` and its kin. Where there are none, every line.
fn messages(output: &str) -> Vec<String> {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_start = |line: &str| {
        line.strip_prefix("    ").is_some_and(|rest| !rest.starts_with([' ', '\t']))
            && place_of(line).is_some()
    };
    if !lines.iter().any(|line| is_start(line)) {
        return lines.into_iter().map(|line| line.trim().into()).collect();
    }
    let groups = lines.chunk_by(|_, next| !is_start(next)).filter(|group| is_start(group[0]));
    groups.map(|group| gist(group[0].trim(), &group[1..])).collect()
}

/// The first line, with the further ones if they hold the comparison or the first holds nothing.
fn gist(start: &str, further: &[&str]) -> String {
    let further = further.iter().take_while(|line| line.starts_with(FURTHER_INDENT));
    let further: Vec<_> = further.map(|line| line.trim()).take(FURTHER_LIMIT).collect();
    // Testify puts the failure between a trace and the name of the test.
    let from = further.iter().position(|line| line.starts_with("Error:")).unwrap_or(0);
    let lines =
        further[from..].iter().take_while(|line| !line.starts_with("Test:") && **line != "Diff:");
    let words = lines.flat_map(|line| line.split_whitespace());
    let whole = [start].into_iter().chain(words).collect::<Vec<_>>().join(" ");
    let adds_comparison = !says(start, COMPARING_WORDS) && says(&whole, COMPARING_WORDS);
    if adds_comparison || !start.contains(": ") { whole } else { start.into() }
}

/// Whether a message, less its file and line, has one of `words`.
fn says(message: &str, words: &str) -> bool {
    let text = message.split_once(": ").map_or(message, |(_, text)| text).to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(words, word))
}

fn shortened(line: &str) -> String {
    line.chars().take(REASON_LIMIT).collect()
}
