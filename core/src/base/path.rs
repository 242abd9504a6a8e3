//! Paths that cannot leave the project.

use std::borrow::Borrow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A relative path with forward slashes and no empty, `.` or `..` segment.
///
/// The empty path is the root itself, and is shown as `.`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct ProjectPath(Box<str>);

impl ProjectPath {
    /// Reads a path as people and tools write it: either kind of slash, `./`, `a/../b`.
    /// `None` if it is absolute or climbs out of the root.
    pub fn parse(text: &str) -> Option<Self> {
        if is_absolute(text) {
            return None;
        }
        if is_normal(text) {
            return Some(Self(text.into()));
        }
        let mut segments = Vec::new();
        for segment in text.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()?),
                _ => segments.push(segment),
            }
        }
        // `./C:/x` would otherwise come out absolute.
        Some(segments.join("/")).filter(|path| !is_absolute(path)).map(|path| Self(path.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    #[must_use]
    pub fn join(&self, tail: &Self) -> Self {
        match (self.is_root(), tail.is_root()) {
            (true, _) => tail.clone(),
            (_, true) => self.clone(),
            _ => Self(format!("{}/{}", self.0, tail.0).into()),
        }
    }

    /// The rest of this path, if it lies strictly beneath `folder`.
    pub fn beneath(&self, folder: &Self) -> Option<&str> {
        match folder.is_root() {
            true => Some(self.as_str()).filter(|rest| !rest.is_empty()),
            false => self.0.strip_prefix(folder.as_str())?.strip_prefix('/'),
        }
    }

    #[must_use]
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// The folders around this path, from the nearest to the root.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        let parent = |path: &Self| (!path.is_root()).then(|| path.parent());
        std::iter::successors(parent(self), parent)
    }

    /// Whether `other` is this path or lies beneath it.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        self == other || other.beneath(self).is_some()
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The file's name less its last extension.
    pub(crate) fn stem(&self) -> &str {
        self.without_extension().rsplit('/').next().unwrap_or_default()
    }

    /// The whole path less the last extension of its file name.
    pub(crate) fn without_extension(&self) -> &str {
        match self.file_name().rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() => {
                &self.0[..self.0.len() - extension.len() - 1]
            }
            _ => &self.0,
        }
    }
}

/// Whether a path is names with one slash between them, as most are. It may say no of one that is.
pub(crate) fn is_normal(path: &str) -> bool {
    let bytes = path.as_bytes();
    // With no early exit, the compiler checks many bytes at once.
    let is_odd = bytes.iter().zip(bytes.get(1..).unwrap_or_default()).fold(
        false,
        |is_odd, (&one, &next)| {
            is_odd | (next == b'\\') | ((one == b'/') & ((next == b'/') | (next == b'.')))
        },
    );
    !is_odd && !matches!(bytes, [] | [b'/' | b'\\' | b'.', ..] | [.., b'/'])
}

/// Whether a path is absolute on Unix or on Windows, since artifacts travel between them.
pub(crate) fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/' | b'\\', ..] => true,
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Accepts only the normal form of a file's path, which is what stored formats must hold.
impl TryFrom<String> for ProjectPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let fault = if is_absolute(&text) {
            "is absolute"
        } else if text.split(['/', '\\']).any(|segment| segment == "..") {
            "holds `..`"
        } else if text.contains('\\') {
            "holds a backslash"
        } else if text.split('/').any(|segment| matches!(segment, "" | ".")) {
            "has an empty or `.` segment"
        } else {
            return Ok(Self(text.into()));
        };
        Err(format!("the path `{text}` {fault}; it must be relative, with forward slashes"))
    }
}

impl Borrow<str> for ProjectPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_paths_are_brought_to_one_form() {
        for text in ["a/b.c", "./a/b.c", "a\\b.c", "a//x/../b.c/"] {
            assert_eq!(ProjectPath::parse(text).unwrap().as_str(), "a/b.c");
        }
    }

    #[test]
    fn no_path_leaves_the_root() {
        for text in ["/a", "\\\\host\\a", "C:\\a", "c:/a", "./C:/a", "..", "a/../../b"] {
            assert_eq!(ProjectPath::parse(text), None, "{text}");
            assert!(ProjectPath::try_from(text.to_owned()).is_err(), "{text}");
        }
    }

    #[test]
    fn beneath_compares_whole_segments() {
        let path = |text| ProjectPath::parse(text).unwrap();
        assert_eq!(path("app/A.php").beneath(&path("app")), Some("A.php"));
        assert_eq!(path("app/A.php").beneath(&path(".")), Some("app/A.php"));
        assert_eq!(path("apps/A.php").beneath(&path("app")), None);
    }
}
