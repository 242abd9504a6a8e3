//! Reads the many result files of one run.

use std::collections::BTreeSet;

use crate::formats::artifact;
use crate::formats::artifact::{Artifact, ResultsReading};
use crate::formats::results::Strictness;
use crate::{Code, Diagnostic, Problems};

/// Gives each warning once. One runner wrote all the files, so most would come for each of them.
pub(crate) struct RunReader {
    strictness: Strictness,
    warned: BTreeSet<Box<str>>,
}

impl RunReader {
    pub(crate) fn new(strictness: Strictness) -> Self {
        Self { strictness, warned: BTreeSet::new() }
    }

    pub(crate) fn read(
        &mut self,
        artifact: Artifact<'_>,
        problems: &mut Problems,
    ) -> Result<ResultsReading, Diagnostic> {
        let (name, mut found) = (artifact.name().to_owned(), Problems::default());
        let reading = artifact::read_results(artifact, self.strictness, &mut found);
        if reading.as_ref().is_ok_and(|reading| reading.results.cases.is_empty()) {
            problems.push(artifact::no_tests().in_file(name));
        }
        let is_new = |one: &Diagnostic| {
            one.is_error() || one.is(Code::NoTests) || self.warned.insert(one.message.clone())
        };
        problems.extend(found.into_vec().into_iter().filter(is_new));
        reading
    }
}
