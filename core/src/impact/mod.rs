//! Which tests a change touches. The cache, `--dry-run` and `parity affected` all ask here.
//!
//! A wrongly reused test is a false pass, so whatever is in doubt runs. `docs/speed.md` gives the rules.

mod bodies;
mod cache;
mod imports;
mod language;
mod outline;
mod plan;
mod record;
mod rules;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub use cache::{Cache, Inputs};
pub(crate) use outline::Outline;
pub use plan::{Conditions, Decision};
pub use record::Passed;
