//! The ways, beside the property, in which a test names its requirements.

mod comments;
mod fit;
mod rust_target;
mod tags;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::Request;
use super::cases::Test;
use crate::Diagnostic;
use crate::config::LinkBy;
use crate::formats::requirements::Requirements;

/// Adds to each test's ids. Returns a fault for each comment that links no result.
pub(super) fn add(
    request: &Request<'_>,
    listed: Option<&Requirements>,
    reads_tests: bool,
    tests: &mut [Test<'_>],
) -> Result<Vec<String>, Diagnostic> {
    let known = || listed.map(|all| FxHashSet::from_iter(all.list.iter().map(|one| &*one.id)));
    let mut faults = Vec::new();
    if reads_tests {
        faults = comments::link(request, &known().unwrap_or_default(), tests)?;
    }
    if request.link_by.contains(&LinkBy::Name) {
        tags::link(known(), tests);
    }
    for test in tests {
        test.confirms.sort();
        test.confirms.dedup();
    }
    Ok(faults)
}
