//! What the config says of requirements.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use super::file::File;
use super::{Document, Key};
use crate::Problems;

/// Where a test names its requirements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkBy {
    /// The JUnit property `roboticks.confirms`, which always counts.
    Property,
    /// A tag such as `[REQ-1]` in its name.
    Name,
    /// A comment such as `confirms: REQ-1` above it.
    Comment,
}

#[derive(Debug, Default)]
pub(crate) struct Tracing {
    /// Paths and globs, from the project root.
    pub(crate) requirements: Vec<String>,
    pub(crate) link_by: Vec<LinkBy>,
}

impl FromStr for LinkBy {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match &*word.trim().to_lowercase() {
            "property" => Ok(Self::Property),
            "name" => Ok(Self::Name),
            "comment" => Ok(Self::Comment),
            _ => Err(format!("expected `name`, `comment` or `property`, found `{word}`")),
        }
    }
}

impl Tracing {
    pub(super) fn resolve(file: &File, document: &Document, problems: &mut Problems) -> Self {
        let mut tracing = Self::default();
        let paths = file.requirements.iter().flat_map(|paths| &paths.0);
        tracing.requirements.extend(paths.map(|path| path.replace('\\', "/")));
        for word in file.link_by.iter().flat_map(|words| &words.0).flat_map(|list| list.split(','))
        {
            match word.parse() {
                Ok(way) => tracing.link_by.push(way),
                Err(cause) => {
                    problems.push(document.invalid(&Key::default().child("link_by"), cause))
                }
            }
        }
        tracing
    }

    pub(crate) fn is_set(&self) -> bool {
        !self.requirements.is_empty() || !self.link_by.is_empty()
    }
}
