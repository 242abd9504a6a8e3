//! Clover XML.

mod read;
mod write;

pub(crate) use self::read::read;
pub(crate) use self::write::{can_hold, write};
