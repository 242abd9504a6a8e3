//! What a parser found in one source. The binary makes outlines, and core decides from them.

use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ProjectPath;

/// Outlines a source from its text. `None` if it cannot.
pub type Parser = fn(&ProjectPath, &str) -> Option<Outline>;

/// The first and the last line of something, counted from 1.
type Lines = (u32, u32);

/// The functions and statements of one source, less its test-only regions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "SourceOutline")]
pub struct Outline {
    /// Those with something in their body, in order. A nameless one inside another is part of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<OutlineFunction>,
    /// Each stretch of lines that continues a statement: the statement's first line, then the
    /// first and the last line of the stretch. In order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub continuations: Vec<(u32, u32, u32)>,
    /// How many statements there are, at any depth.
    pub statements: u32,
    /// For the cache, which keeps only digests of them.
    #[serde(skip)]
    pub bodies: Vec<Body>,
    /// The length in bytes of the text that was parsed.
    #[serde(skip)]
    pub length: usize,
}

/// The code of an outermost function that matters only to those who call it. A function whose body
/// could matter to the compiler, or keep the file from loading, has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// Between the braces, or after the colon and the docstring.
    pub bytes: Range<usize>,
    /// What in it decides what loading the file does, such as `yield`.
    pub signs: BTreeSet<String>,
    /// Whether TypeScript takes the function's type from it.
    pub gives_type: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OutlineFunction {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub lines: Lines,
    /// The lines that run only when it is called. A function of one line may have none, since
    /// defining it runs that line too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Lines>,
}

impl Outline {
    /// The first line of the statement that `line` continues, or else `line`.
    pub(crate) fn statement_at(&self, line: u32) -> u32 {
        let at = self.continuations.partition_point(|(_, _, last)| *last < line);
        self.continuations.get(at).filter(|(_, first, _)| *first <= line).map_or(line, |one| one.0)
    }
}

impl OutlineFunction {
    /// For a message.
    pub(crate) fn title(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("the function at line {}", self.lines.0))
    }
}
