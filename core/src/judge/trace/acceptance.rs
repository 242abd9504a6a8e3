//! Which requirements have changed since somebody accepted them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::formats::requirements::Requirements;
use crate::formats::requirements::accepted::Accepted;

/// Why a requirement's tests may no longer say anything about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Suspicion {
    /// Its title or text is not what was accepted.
    Changed,
    /// It was never accepted.
    New,
    /// A requirement above it has changed.
    ParentChanged,
    /// No requirements file was given, so there is no wording to compare.
    Unlisted,
}

/// For each requirement of the list.
pub(super) fn suspicions(today: &Requirements, accepted: &Accepted) -> Vec<Option<Suspicion>> {
    let mut found = vec![None; today.list.len()];
    let mut is_beneath_change = vec![false; today.list.len()];
    for &index in today.children_first.iter().rev() {
        let requirement = &today.list[index];
        let has_changed = |parent: &usize| {
            is_beneath_change[*parent] || found[*parent] == Some(Suspicion::Changed)
        };
        is_beneath_change[index] = requirement.parents.iter().any(has_changed);
        found[index] = match accepted.requirements.get(&requirement.id) {
            None => Some(Suspicion::New),
            Some(digest) if *digest != requirement.digest() => Some(Suspicion::Changed),
            Some(_) => is_beneath_change[index].then_some(Suspicion::ParentChanged),
        };
    }
    found
}

/// The accepted ids that no file lists any more. A lost requirement can have no gap, so it is a fault of its own.
pub(super) fn removed(today: &Requirements, accepted: &Accepted) -> Vec<String> {
    let listed: rustc_hash::FxHashSet<_> = today.list.iter().map(|one| &one.id).collect();
    accepted.requirements.keys().filter(|id| !listed.contains(id)).cloned().collect()
}
