//! LCOV tracefiles, versions 1 and 2.

mod fit;
mod plain;
mod read;
mod write;

pub(crate) use self::read::{read, recognizes};
pub(crate) use self::write::{can_hold, write};
