//! Where reports were written, as far as their own paths tell.

use super::Artifact;
use super::request::{Request, Subject};
use super::visit::{Parsed, visit};
use crate::formats::coverage::paths::{self, RootGuesser};
use crate::formats::results::Strictness;
use crate::{Problems, Project};

/// Recorded roots for those reports that `project` cannot place, as when they come with no sources.
///
/// This is a guess that is good enough to show the files. No verdict may rest on it.
pub(crate) fn guess_roots(artifacts: Vec<Artifact<'_>>, project: &Project<'_>) -> Vec<String> {
    let request =
        Request { subject: Subject::Coverage, from: None, strictness: Strictness::default() };
    let mut guesser = RootGuesser::new(project);
    for artifact in artifacts {
        let location = paths::in_project(artifact.location(), project);
        visit(artifact, request, &mut Problems::default(), &mut |_, path, parsed, _| {
            match parsed {
                Parsed::Recording(recording) => {
                    guesser.add(
                        &recording,
                        location.as_ref().map(|artifact| artifact.join(path)).as_ref(),
                    );
                }
                Parsed::Placed(coverage, ..) => guesser.know(coverage.files.into_keys()),
                Parsed::Results(_) | Parsed::Nothing => {}
            }
            Ok(())
        });
    }
    guesser.finish()
}
