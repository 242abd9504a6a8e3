//! The places at which a source can be mutated. The binary finds them, and core chooses among them.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ProjectPath;

/// Finds the sites in a source's text. `None` if it cannot be parsed.
pub type SiteFinder = fn(&ProjectPath, &str) -> Option<Sites>;

#[derive(Debug, Default)]
pub struct Sites {
    /// In the order in which they start.
    pub units: Vec<Unit>,
    pub comments: Vec<Range<usize>>,
    /// Where a statement can be added after all the others.
    pub end: usize,
}

/// A function, or one constant outside any function. A nameless function is part of the one around it.
#[derive(Debug, Default)]
pub struct Unit {
    pub is_function: bool,
    pub name: Option<String>,
    /// The class or type that it belongs to, which tells namesakes apart.
    pub owner: String,
    /// With its decorators, and the declaration that names it.
    pub bytes: Range<usize>,
    /// The first and the last line, as an outline has them.
    pub lines: (u32, u32),
    /// The lines that run only when it is called.
    pub body: Option<(u32, u32)>,
    /// Makes it return at once. `None` where its type has no neutral value.
    pub emptying: Option<Site>,
    /// Less logging, assertions and type-only code.
    pub statements: Vec<Statement>,
}

#[derive(Debug)]
pub struct Statement {
    /// Up to the first block that it holds.
    pub head: Range<usize>,
    pub sites: Vec<Site>,
}

/// One change to the text.
#[derive(Clone, Debug)]
pub struct Site {
    pub kind: MutantKind,
    /// A reader is shown these bytes replaced by `shown`.
    pub bytes: Range<usize>,
    pub shown: String,
    /// The replacements that have that effect, in order. They keep every name in use, so that a
    /// strict compiler accepts them.
    pub edits: Vec<(Range<usize>, String)>,
}

/// What a mutant changes. Within a statement, the earlier kinds are preferred.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum MutantKind {
    EmptiedFunction,
    Boundary,
    Logic,
    Negation,
    Arithmetic,
    DroppedCall,
    Constant,
    ReturnedValue,
}

impl Site {
    pub fn replacing(kind: MutantKind, bytes: Range<usize>, text: impl Into<String>) -> Self {
        let shown = text.into();
        Self { kind, edits: vec![(bytes.clone(), shown.clone())], bytes, shown }
    }

    /// Keeps the bytes, between `before` and `after`.
    pub fn wrapping(
        kind: MutantKind,
        bytes: Range<usize>,
        (before, after): (&str, &str),
        shown: String,
    ) -> Self {
        let edits =
            vec![(bytes.start..bytes.start, before.into()), (bytes.end..bytes.end, after.into())];
        Self { kind, bytes, shown, edits }
    }

    pub fn apply(&self, original: &[u8]) -> Vec<u8> {
        let mut text = original.to_vec();
        for (bytes, replacement) in self.edits.iter().rev() {
            text.splice(bytes.clone(), replacement.bytes());
        }
        text
    }
}
