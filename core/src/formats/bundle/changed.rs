//! The coverage of the statements that changed since a commit.

use std::collections::BTreeMap;

use super::statements::fraction;
use crate::base::words::some_of;
use crate::{Ratio, Threshold};

#[derive(Default)]
pub(crate) struct Changed {
    /// As the user named it.
    pub(crate) revision: String,
    pub(crate) commit: String,
    /// Of the changed statements that the profile has. `None` if there are none.
    pub(crate) ratio: Option<Ratio>,
    /// The changed files that the run should have measured, and did not.
    pub(crate) unmeasured: Vec<String>,
    /// The files with changed statements that the run was not asked to measure.
    pub(crate) left_out: Vec<String>,
    /// By the names that the profile gives them.
    pub(crate) files: BTreeMap<String, ChangedFile>,
}

#[derive(Default)]
pub(crate) struct ChangedFile {
    /// The first and last line of each stretch of changed lines. The last may lie past the end.
    pub(crate) stretches: Vec<(u32, u32)>,
    /// The changed lines that hold code, and whether that code ran.
    pub(crate) marks: BTreeMap<u32, bool>,
}

impl Changed {
    /// As `50% (1 of 2 statements) since main`.
    pub(crate) fn describe(&self, minimum: Option<&Threshold>) -> String {
        let revision = &self.revision;
        match self.ratio {
            _ if !self.unmeasured.is_empty() => {
                let rest = self.ratio.map(|ratio| {
                    format!("; in other files, {} statements are covered", fraction(ratio))
                });
                let files = some_of(&self.unmeasured);
                format!("not measured in {files} since {revision}{}", rest.unwrap_or_default())
            }
            Some(ratio) => {
                let percent = ratio.percent(minimum);
                format!("{percent}% ({} statements) since {revision}", fraction(ratio))
            }
            None if self.left_out.is_empty() => {
                format!("no statement has changed since {revision}")
            }
            None => format!("no statement of the measured files has changed since {revision}"),
        }
    }
}
