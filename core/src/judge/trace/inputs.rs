//! The requirements of a trace, and the record of their accepted wording.

use std::mem::take;

use super::origin::{InputRole, MadeFrom};
use super::{Request, acceptance};
use crate::base::words::some_of;
use crate::formats::requirements::accepted::{ACCEPTED, Accepted};
use crate::formats::requirements::{REQUIREMENTS_LIMIT, Requirements};
use crate::{Diagnostic, Digest, Problems};

/// What the tests are to confirm.
pub(super) struct Wanted {
    /// `None` with no requirements file.
    pub(super) listed: Option<Requirements>,
    /// With what this request accepts.
    pub(super) accepted: Option<Accepted>,
    /// The file to write, if this request accepts anything.
    pub(super) new_accepted: Option<Vec<u8>>,
}

impl Wanted {
    pub(super) fn read(
        request: &mut Request<'_>,
        made_from: &mut MadeFrom,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let opened = take(&mut request.requirement_files).into_iter();
        let opened: Vec<_> =
            opened.map(|file| file.into_bytes(REQUIREMENTS_LIMIT)).collect::<Result<_, _>>()?;
        let mut files = Vec::from_iter(request.requirements);
        for file in opened.iter().map(|(name, bytes)| (&**name, &**bytes)) {
            // Two globs may match one file.
            files.extend((!files.contains(&file)).then_some(file));
        }
        let listed =
            (!files.is_empty()).then(|| Requirements::read(&files, problems)).transpose()?;
        made_from.add(
            InputRole::Requirements,
            files.iter().map(|(name, bytes)| ((*name).into(), Digest::of(bytes))),
        );

        let mut file =
            request.accepted.take().map(|file| file.into_bytes(REQUIREMENTS_LIMIT)).transpose()?;
        // Accepting all needs nothing of the old file, which a merge may have damaged.
        let accepts_all = request.accept.as_ref().is_some_and(Vec::is_empty);
        let parsed = file.as_ref().map(|(name, bytes)| Accepted::parse(name, bytes));
        let mut accepted = parsed.filter(|parsed| parsed.is_ok() || !accepts_all).transpose()?;
        let mut new_accepted = None;
        if let Some(ids) = &request.accept {
            let accepted = accepted.get_or_insert_default();
            let today = listed.as_ref().ok_or_else(nothing_to_accept)?;
            let gone = some_of(acceptance::removed(today, accepted));
            if accepts_all && !gone.is_empty() {
                let message = format!("no file lists {gone} any more, and that is now accepted");
                problems.push(
                    Diagnostic::warning("removed-requirements", message)
                        .with_help("if a file was left out, name it and accept again"),
                );
            }
            accepted.accept(ids, today)?;
            let (_, bytes) = file.get_or_insert_with(|| (ACCEPTED.into(), Vec::new()));
            let written = new_accepted.insert(accepted.to_bytes());
            made_from.clean = made_from.clean.map(|clean| clean && bytes == written);
            bytes.clone_from(written);
        }
        made_from.add(InputRole::Accepted, file.map(|(name, bytes)| (name, Digest::of(&bytes))));
        Ok(Self { listed, accepted, new_accepted })
    }
}

fn nothing_to_accept() -> Diagnostic {
    Diagnostic::error(
        "no-requirements",
        "there is no requirements file whose wording could be accepted",
    )
    .with_help("pass --requirements, or list the files under `requirements` in parity.yaml")
}
