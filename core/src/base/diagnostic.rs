//! The one type for everything that Parity has to tell a user about their input or their run.

use crate::Code;
use std::{fmt, io};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// A problem with a stable code, a place and a next step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable between releases, unlike the wording of `message`.
    pub code: &'static str,
    pub message: Box<str>,
    pub file: Option<Box<str>>,
    /// `line 12`, or a JSON pointer such as `/files/0/path`.
    #[schemars(with = "Option<String>")]
    pub location: Option<Location>,
    /// What to do about it.
    pub help: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
}

/// A place within a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    Line(u64),
    Pointer(Box<str>),
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into().into();
        Self { severity: Severity::Error, code, message, file: None, location: None, help: None }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn unreadable(file: impl fmt::Display, cause: &io::Error) -> Self {
        Code::Unreadable.error(format!("cannot be read: {cause}")).in_file(file)
    }

    /// Names the file, unless code nearer to the cause has named one.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string().into());
        self
    }

    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        Self { location: Some(Location::Line(line)), ..self }
    }

    #[must_use]
    pub fn at_pointer(self, pointer: impl Into<String>) -> Self {
        Self { location: Some(Location::Pointer(pointer.into().into())), ..self }
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into().into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The place and the message, as `clover.xml:12: the file is cut off`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.location) {
            (Some(file), Some(Location::Line(line))) => write!(f, "{file}:{line}: ")?,
            (Some(file), Some(location)) => write!(f, "{file} at {location}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(location)) => write!(f, "{location}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Pointer(pointer) => f.write_str(pointer),
        }
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Problems found along the way, so that work can go on and a user sees all of them at once.
///
/// Code that pushes an error leaves a partial result. Whoever hands a result to a user calls
/// [`Problems::take_error`] first, so that partial data never counts as a pass.
#[derive(Debug, Default)]
pub struct Problems {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Problems {
    /// How many errors, and how many warnings, are kept. A file can hold one on every line.
    const LIMIT: usize = 1000;

    pub fn push(&mut self, problem: Diagnostic) {
        let seen = if problem.is_error() { &mut self.errors } else { &mut self.warnings };
        *seen += 1;
        if *seen <= Self::LIMIT {
            self.list.push(problem);
        } else if *seen == Self::LIMIT + 1 {
            let message = format!("only the first {} such problems are listed", Self::LIMIT);
            let severity = problem.severity;
            self.list
                .push(Diagnostic { severity, ..Diagnostic::error("too-many-problems", message) });
        }
    }

    /// Keeps only the first problem of its code. A tool repeats its quirk on every line.
    pub(crate) fn push_first(&mut self, problem: Diagnostic) {
        if self.list.iter().all(|known| known.code != problem.code) {
            self.push(problem);
        }
    }

    /// Runs `work`, and gives `file` to each of its problems that names none.
    pub fn in_file<T>(
        &mut self,
        file: impl fmt::Display,
        work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let start = self.list.len();
        let result = work(self);
        for problem in self.list.iter_mut().skip(start) {
            problem.file.get_or_insert_with(|| file.to_string().into());
        }
        result.map_err(|error| error.in_file(file))
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Moves the first error out, if there is one. The others stay, to be shown beside it.
    pub fn take_error(&mut self) -> Result<(), Diagnostic> {
        match self.list.iter().position(Diagnostic::is_error) {
            Some(index) => Err(self.list.remove(index)),
            None => Ok(()),
        }
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}

impl Extend<Diagnostic> for Problems {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, problems: I) {
        problems.into_iter().for_each(|problem| self.push(problem));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_warnings_cannot_crowd_out_an_error() {
        let mut problems = Problems::default();
        (0..5000).for_each(|_| problems.push(Diagnostic::warning("odd", "odd")));
        problems.push(Diagnostic::error("broken", "broken"));
        assert_eq!(problems.take_error().unwrap_err().code, "broken");
        assert_eq!(problems.into_vec().len(), Problems::LIMIT + 1);
    }

    #[test]
    fn the_innermost_file_names_a_problem() {
        let error = Problems::default().in_file("folder", |problems| {
            problems.in_file("folder/a.json", |_| {
                Err::<(), _>(Diagnostic::error("x", "bad").at_line(3))
            })
        });
        assert_eq!(error.unwrap_err().to_string(), "folder/a.json:3: bad");
    }
}
