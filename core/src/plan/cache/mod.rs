//! Which tests a change touches. The cache, `--dry-run` and `parity affected` all ask here.
//!
//! A wrongly reused test is a false pass, so whatever is in doubt runs. `docs/speed.md` gives the rules.

mod decide;
mod lookup;
mod moves;
mod passes;
mod record;
mod rules;
mod session;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub use decide::{Conditions, Decision};
pub use passes::{Cache, Inputs};
pub use record::Passed;
pub use session::{CacheSession, FinishedCache, RunningCache, Watch};
