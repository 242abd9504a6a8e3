//! What tests did: the [`Results`] model, and the JUnit and JSON forms of it.

mod links;
mod model;

pub use links::{Attachment, Links, Mcap};
pub use model::{
    Case, Counts, Fault, Note, NoteKind, Output, Property, Results, Status, Suite, Time, TimeSource,
};
