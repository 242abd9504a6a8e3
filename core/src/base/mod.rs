//! What every other layer builds on: diagnostics, paths, digests, ratios, text and folders.

pub(crate) mod charset;
pub(crate) mod code;
pub(crate) mod diagnostic;
pub(crate) mod digest;
pub(crate) mod folder;
pub(crate) mod gitignore;
pub(crate) mod globs;
pub(crate) mod json;
pub(crate) mod packed;
pub(crate) mod path;
pub(crate) mod project;
pub(crate) mod ratio;
pub(crate) mod snapshot;
pub(crate) mod template;
pub(crate) mod text;
mod utf8;
pub(crate) mod words;
pub(crate) mod xml;

pub(crate) use code::Code;
pub(crate) use globs::Globs;

/// A hash map for hot lookups. It keeps the order of insertion, so every run iterates alike.
pub(crate) type Lookup<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
