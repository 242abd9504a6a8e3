//! Coverage as a reader finds it, before its paths are placed in the project.

use std::collections::BTreeSet;

use super::model::{Attribution, Details, FileCoverage, TestName};
use crate::base::text::excerpt;
use crate::{Code, Problems, Ratio};

/// The content of one artifact, with paths as its producer wrote them.
#[derive(Debug, Default)]
pub(crate) struct Recording {
    pub(crate) paths: PathKind,
    /// In the artifact's order. A path may repeat.
    pub(crate) files: Vec<(String, FileCoverage)>,
    pub(crate) tests: BTreeSet<TestName>,
    pub(crate) attribution: Attribution,
    pub(crate) stated: Option<Ratio>,
}

/// What the paths of a [`Recording`] start from.
#[derive(Debug, Default)]
pub(crate) enum PathKind {
    /// Absolute, or relative to where the tool ran.
    #[default]
    Plain,
    /// Relative to one of these folders, with no word of which.
    Sources(Vec<String>),
    /// Go import paths.
    GoImports,
    /// A Java package and file name, with no source root.
    Packages,
}

impl Recording {
    /// Whether it states lines or branches by number, and so grows when it is normalized.
    pub(crate) fn expands(&self) -> bool {
        let mut files = self.files.iter();
        files.any(|(_, file)| !file.blocks.is_empty() || !file.counted_branches.is_empty())
    }

    /// Browsers and `eval` name a script by its text, which is no file.
    pub(crate) fn drop_names_with_line_breaks(&mut self, problems: &mut Problems) {
        self.files.retain(|(name, _)| {
            let Some(end) = memchr::memchr2(b'\n', b'\r', name.as_bytes()) else { return true };
            let start = excerpt(&name.as_bytes()[..end]);
            let message =
                format!("the path that starts with {start} is left out: it has line breaks");
            problems.push(Code::UndecodablePath.warning(message));
            self.stated = None;
            false
        });
    }

    /// Where each record is one test's, as in LCOV with `TN:`, keeps its functions and branches
    /// apart from those of the other records of that file.
    pub(crate) fn keep_details(&mut self) {
        for (_, file) in self.files.iter_mut().filter(|_| self.attribution == Attribution::Labels) {
            let details =
                Details { functions: file.functions.clone(), branches: file.branches.clone() };
            file.details.extend(file.tests.names().next().cloned().zip(Some(details)));
        }
    }
}
