//! `--redact`. Regular expressions stay out of core, where they would double the WebAssembly.

use parity_core::Diagnostic;
use parity_core::go_events::Redactor;
use regex::Regex;

const COUNT_LIMIT: usize = 32;
const LENGTH_LIMIT: usize = 4096;
const TOTAL_LIMIT: usize = 32 << 10;

/// A message names a pattern by its place, since the pattern may be the secret itself.
pub(crate) fn redactor(patterns: &[String]) -> Result<Redactor, Diagnostic> {
    let refused = |message: String| Diagnostic::error("invalid-pattern", message);
    if patterns.len() > COUNT_LIMIT || patterns.iter().map(String::len).sum::<usize>() > TOTAL_LIMIT
    {
        let limits = format!("{COUNT_LIMIT} patterns, and {TOTAL_LIMIT} bytes in all");
        return Err(refused(format!("--redact takes at most {limits}")));
    }
    let compile = |(pattern, place): (&String, usize)| {
        compile(pattern).map_err(|fault| refused(format!("--redact pattern {place} {fault}")))
    };
    let expressions: Vec<_> = patterns.iter().zip(1..).map(compile).collect::<Result<_, _>>()?;
    if expressions.is_empty() {
        return Ok(Redactor::default());
    }
    Ok(Redactor::new(move |text| {
        let matches = expressions.iter().flat_map(|expression| expression.find_iter(text));
        matches.map(|found| found.range()).collect()
    }))
}

fn compile(pattern: &str) -> Result<Regex, String> {
    if pattern.len() > LENGTH_LIMIT {
        return Err(format!("is longer than the limit of {LENGTH_LIMIT} bytes"));
    }
    match Regex::new(pattern) {
        Ok(expression) if expression.is_match("") => Err("matches empty input".into()),
        Ok(expression) => Ok(expression),
        Err(cause) => {
            // The lines before the last one quote the pattern.
            let cause = cause.to_string();
            let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(format!("is no regular expression: {reason}"))
        }
    }
}
