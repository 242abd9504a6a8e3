//! The attributes that the XML coverage formats have in common.
//!
//! A bad value is pushed as a problem and reading goes on, so that `validate` lists them all.

use super::model::{CountedBranches, FileCoverage, Line};
use super::{count, detail, limits};
use crate::base::text::excerpt;
use crate::base::xml::Element;
use crate::{Diagnostic, Problems, Ratio};

pub(super) struct Fields<'a> {
    pub(super) problems: &'a mut Problems,
    branches: u64,
}

impl<'a> Fields<'a> {
    pub(super) fn new(problems: &'a mut Problems) -> Self {
        Self { problems, branches: 0 }
    }

    /// Reads attributes of a branch or a function, whose faults only warn.
    #[inline]
    pub(super) fn detail<T>(&mut self, read: impl FnOnce(&mut Fields) -> T) -> T {
        detail::tolerate(self.problems, |problems| read(&mut Fields::new(problems)))
    }

    /// A required whole number.
    #[inline]
    pub(super) fn number(
        &mut self,
        element: &Element,
        name: &str,
        value: Option<&str>,
    ) -> Option<u32> {
        let text = self.required(element, name, value)?;
        let number = count::number(text).or_else(|| count::number(text.trim_ascii()));
        if number.is_none() {
            self.invalid(
                element,
                format!("`{name}` must be a whole number, not {}", excerpt(text)),
            );
        }
        number
    }

    /// A required line number, which starts at 1.
    #[inline]
    pub(super) fn line(
        &mut self,
        element: &Element,
        name: &str,
        value: Option<&str>,
    ) -> Option<u32> {
        let number = self.number(element, name, value)?;
        if number == 0 {
            self.problems.push(count::line_zero().at_line(element.line()));
            return None;
        }
        Some(number)
    }

    /// A required hit count. One that cannot be used counts as none.
    #[inline]
    pub(super) fn hits(&mut self, element: &Element, name: &str, value: Option<&str>) -> u64 {
        let hits = self.required(element, name, value).map_or(Ok(0), count::hits);
        hits.unwrap_or_else(|problem| {
            self.problems.push(problem.at_line(element.line()));
            0
        })
    }

    /// A producer's own figure. `None` when there is nothing to cover.
    pub(super) fn ratio(&mut self, element: &Element, covered: u32, total: u32) -> Option<Ratio> {
        if covered > total {
            self.invalid(element, format!("{covered} of {total} cannot be covered"));
        }
        Ratio::new(covered.into(), total.into())
    }

    /// Adds the branches of a line of which only the numbers taken and missed are known.
    pub(super) fn add_branches(
        &mut self,
        file: &mut FileCoverage,
        line: Line,
        taken: u32,
        missed: u32,
    ) -> Result<(), Diagnostic> {
        self.branches += u64::from(taken) + u64::from(missed);
        limits::check_branches(self.branches)?;
        if taken + missed > 0 {
            file.counted_branches.push(CountedBranches { line, taken, missed });
        }
        Ok(())
    }

    pub(super) fn invalid(&mut self, element: &Element, message: String) {
        self.problems.push(Diagnostic::error("invalid-attribute", message).at_line(element.line()));
    }

    #[inline]
    fn required<'v>(
        &mut self,
        element: &Element,
        name: &str,
        value: Option<&'v str>,
    ) -> Option<&'v [u8]> {
        if value.is_none() {
            self.problems.push(element.lacks(name));
        }
        value.map(str::as_bytes)
    }
}

/// The error for a file of which nothing says how much ran. Taking that for 0% would invent a figure.
pub(super) fn no_hit_data(path: &str) -> Diagnostic {
    Diagnostic::error(
        "missing-totals",
        format!("nothing says which or how many lines of `{path}` ran"),
    )
    .with_help("have the coverage tool write a format that has a count for each line")
}
