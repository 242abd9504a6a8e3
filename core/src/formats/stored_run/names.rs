//! Names that are safe on every disk and in every bucket.

use std::collections::{BTreeMap, BTreeSet};

use crate::ProjectPath;
use crate::base::charset;

/// In bytes. File systems allow 255, and a name may yet get a number.
const LENGTH_LIMIT: usize = 200;

/// Why a text is not one plain path segment, if it is not.
pub(super) fn fault_of_segment(text: &str) -> Option<&'static str> {
    Some(match text {
        "" => "is empty",
        "." | ".." => "names a folder by dots",
        _ if text.contains(['/', '\\']) => "holds a slash",
        _ if text.contains(char::is_control) => "holds a control character",
        _ if text.trim() != text => "starts or ends with a space",
        _ if text.len() > LENGTH_LIMIT => "is longer than 200 bytes",
        _ if ProjectPath::parse(text).is_none() => "names a drive",
        _ => return None,
    })
}

/// Hands out keys, never the same one twice.
#[derive(Default)]
pub(super) struct Keys {
    /// Folded, since a disk may ignore case and the form of accents.
    taken: BTreeSet<String>,
    /// The last number given to each wanted key, so that many namesakes take linear time.
    numbers: BTreeMap<String, u32>,
}

impl Keys {
    /// A key in `folder` for the file at `path`: `a.png`, then `a-2.png`.
    pub(super) fn claim(&mut self, folder: &ProjectPath, path: &str) -> ProjectPath {
        let name = file_name(path);
        let dot = name.rfind('.').filter(|dot| *dot > 0).unwrap_or(name.len());
        let (stem, extension) = name.split_at(dot);
        let number = self.numbers.entry(fold(&format!("{folder}/{name}"))).or_default();
        loop {
            *number += 1;
            let key = match *number {
                1 => format!("{folder}/{name}"),
                number => format!("{folder}/{stem}-{number}{extension}"),
            };
            if self.taken.insert(fold(&key)) {
                return ProjectPath::parse(&key).unwrap_or_default();
            }
        }
    }
}

/// The last segment of a path, made plain. A long one keeps its end, where the extension is.
fn file_name(path: &str) -> String {
    let last = path.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "_");
    let start = (last.len().saturating_sub(LENGTH_LIMIT)..).find(|at| last.is_char_boundary(*at));
    let name = last[start.unwrap_or(0)..].trim();
    if fault_of_segment(name).is_some() { "file".into() } else { name.into() }
}

fn fold(key: &str) -> String {
    charset::composed(&key.to_lowercase())
}
