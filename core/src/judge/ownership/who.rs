//! Which tests run a file, or one of its lines.

use schemars::JsonSchema;
use serde::Serialize;

use super::measure::Measurer;
use super::{Layout, staleness};
use crate::formats::artifact::Reading;
use crate::{Diagnostic, Problems, ProjectPath};

/// The answer of `parity who --format json`.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverers {
    pub source: ProjectPath,
    pub line: Option<u32>,
    /// The source's own first. Never null; empty if no test runs it.
    pub tests: Vec<Coverer>,
    /// With `--allow-stale`: why the reports would otherwise have been refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stale: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverer {
    /// As the coverage names it.
    pub name: String,
    /// The test file, where the name tells it.
    pub file: Option<ProjectPath>,
    /// Whether that file is one of the source's own tests.
    pub own: bool,
}

pub fn who(
    layout: &Layout<'_>,
    reading: &Reading,
    (source, line): (ProjectPath, Option<u32>),
    allow_stale: bool,
    problems: &mut Problems,
) -> Result<Coverers, Diagnostic> {
    let stale = staleness::require_fresh(layout, reading, allow_stale, problems)?;
    let measurer = Measurer::new(layout, &reading.coverage, problems);
    if !measurer.names_tests() {
        return Err(Diagnostic::error("no-attribution", "the coverage names no tests")
            .with_help(super::check::NAMING_COVERAGE));
    }
    let Some(file) = reading.coverage.files.get(&source) else {
        let error = match layout.project.contains(source.as_str()) {
            true => {
                Diagnostic::error("unmeasured-sources", "the coverage never mentions this file")
            }
            false => Diagnostic::error("no-such-file", "this is not a file of the project")
                .with_help("name one file, alone or with one line number, as in src/cart.js:42"),
        };
        return Err(error.in_file(source));
    };
    let is_whole = file.lines.len() as u64 == file.executable_count();
    let explain = |code, message: String| Diagnostic::warning(code, message).in_file(&source);
    match line {
        Some(line) if is_whole && !file.lines.iter().any(|listed| listed.number == line) => {
            problems.push(explain("not-executable", format!("line {line} is not executable")));
        }
        Some(line) if file.outside_tests.contains(&line) => {
            problems.push(explain(
                "outside-tests",
                format!("line {line} runs outside any test, such as on import"),
            ));
        }
        _ => {}
    }
    let own = layout.own_tests(&source);
    let running =
        file.tests.iter().filter(|(_, lines)| line.is_none_or(|line| lines.contains(&line)));
    let mut tests: Vec<_> = running
        .filter_map(|(name, _)| {
            let file = measurer.test_file(name)?;
            Some(Coverer {
                name: name.to_string(),
                own: file.is_some_and(|file| own.contains(&file)),
                file: file.cloned(),
            })
        })
        .collect();
    tests.sort_by(|a, b| (!a.own, &a.file, &a.name).cmp(&(!b.own, &b.file, &b.name)));
    Ok(Coverers { source, line, tests, stale })
}
