//! The attributes that the XML coverage formats have in common.
//!
//! A bad value is pushed as a problem and reading goes on, so that `validate` lists them all.

use super::count;
use super::model::{Branch, Line};
use crate::base::text::excerpt;
use crate::base::xml::Element;
use crate::{Diagnostic, Problems, Ratio};

/// A few bytes can state any number of branches, and each takes memory.
const BRANCH_LIMIT: u64 = 10_000_000;

pub(super) struct Fields<'a> {
    pub(super) problems: &'a mut Problems,
    branches: u64,
}

impl<'a> Fields<'a> {
    pub(super) fn new(problems: &'a mut Problems) -> Self {
        Self { problems, branches: 0 }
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
        let number = count::number(text.trim_ascii());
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
        branches: &mut Vec<Branch>,
        line: Line,
        taken: u32,
        missed: u32,
    ) -> Result<(), Diagnostic> {
        self.branches += u64::from(taken) + u64::from(missed);
        if self.branches > BRANCH_LIMIT {
            let message = format!("the file states more branches than the limit of {BRANCH_LIMIT}");
            return Err(Diagnostic::error("too-large", message));
        }
        let is_reached = line.hits > 0 || taken > 0;
        branches.extend((0..taken + missed).map(|index| {
            let taken = is_reached.then_some(u64::from(index < taken));
            Branch { line: line.number, block: 0, index, taken }
        }));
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
