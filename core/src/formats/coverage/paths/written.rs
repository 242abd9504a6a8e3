//! Paths as any machine writes them, brought to one form.
//!
//! A clean path has forward slashes, and `..` only at its start. An absolute one starts with a
//! slash, also on Windows and for a web address: `/C:/build`, `/https:/host/shop`.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::{charset, path};
use crate::{Project, ProjectPath};

/// Every clean path that a recorded name can mean. An address such as `webpack://` has none.
pub(super) fn readings(name: &str, sources: &[String]) -> Vec<String> {
    if name.contains(':')
        && name.contains("://")
        && !name.starts_with("file://")
        && !is_web_address(name)
    {
        return Vec::new();
    }
    let name = clean(name);
    if sources.is_empty() || is_absolute(&name) {
        return vec![name];
    }
    sources.iter().map(|source| join(&clean(source), &name)).collect()
}

/// The names less what a bundler appends, as in `Cart.vue?vue&type=script`. A file that the
/// project really has under such a name keeps it.
pub(super) fn without_queries<'a>(
    names: impl Iterator<Item = &'a str>,
    project: &Project,
) -> Vec<&'a str> {
    let real = LazyCell::new(|| {
        let segments = project.files().iter().flat_map(|file| file.as_str().split('/'));
        segments.filter(|segment| segment.contains('?')).collect::<BTreeSet<_>>()
    });
    let shorten = |name: &'a str| {
        let is_query = |mark: &usize| {
            let start = name[..*mark].rfind(['/', '\\']).map_or(0, |slash| slash + 1);
            let segment = name[start..].split(['/', '\\']).next().unwrap_or_default();
            name[start..*mark].contains('.') && !real.contains(segment)
        };
        name.find('?').filter(is_query).map_or(name, |mark| &name[..mark])
    };
    names.map(shorten).collect()
}

/// Whether a bundler's query asks for a file's text or address, as `a.js?raw` does. What ran is
/// then the bundler's one-line module, and not the file.
pub(super) fn is_imported_as_data(name: &str, project: &Project) -> bool {
    const FLAGS: [&str; 8] =
        ["raw", "url", "inline", "no-inline", "worker", "sharedworker", "base64", "arraybuffer"];
    let is_flag = |part: &str| {
        let (key, value) = part.split_once('=').unwrap_or((part, ""));
        FLAGS.contains(&key) && matches!(value, "" | "true" | "1")
    };
    name.split_once('?').is_some_and(|(_, query)| query.split(['&', '#', '?']).any(is_flag))
        && without_queries([name].into_iter(), project) != [name]
}

/// Source Link names files so. It holds for a clean path too.
pub(super) fn is_web_address(path: &str) -> bool {
    let path = path.strip_prefix('/').unwrap_or(path);
    path.starts_with("https:") || path.starts_with("http:")
}

pub(super) fn clean(text: &str) -> String {
    let text = match text.strip_prefix("file://").or(is_web_address(text).then_some(text)) {
        Some(url) => Cow::Owned(format!("/{}", decode_url(url))),
        None => Cow::Borrowed(text),
    };
    let verbatim = text.strip_prefix(r"\\?\UNC").or_else(|| text.strip_prefix(r"\\?"));
    let text = verbatim.unwrap_or(&text);
    let mut path = join(if path::is_absolute(text) { "/" } else { "" }, text);
    // Tools differ on the case of a drive letter, even within one report.
    if has_drive(&path) {
        path[..2].make_ascii_uppercase();
    }
    path
}

/// Follows the segments of `tail` from the clean path `folder`.
pub(super) fn join(folder: &str, tail: &str) -> String {
    let mut path = String::with_capacity(folder.len() + tail.len() + 1);
    path.push_str(folder);
    if path::is_normal(tail) {
        path.extend([if folder.is_empty() || folder.ends_with('/') { "" } else { "/" }, tail]);
        return path;
    }
    for segment in tail.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if !path.is_empty() && path.rsplit('/').next() != Some("..") => {
                path.truncate(path.rfind('/').map_or(0, |slash| slash.max(1)));
            }
            _ => {
                if !path.is_empty() && !path.ends_with('/') {
                    path.push('/');
                }
                path.push_str(segment);
            }
        }
    }
    path
}

fn decode_url(url: &str) -> String {
    let url = url.strip_prefix("localhost/").unwrap_or(url);
    let mut pieces = url.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_at_checked(2).map(|(digits, rest)| (hex::decode(digits), rest)) {
            Some((Ok(byte), rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            _ => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(super) fn is_absolute(clean: &str) -> bool {
    clean.starts_with('/')
}

fn has_drive(clean: &str) -> bool {
    matches!(clean.as_bytes(), [b'/', _, b':', ..])
}

/// The rest of an absolute `path` that lies strictly beneath `folder`.
pub(super) fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let ignores_case = has_drive(folder);
    let mut rest = path.strip_prefix('/')?;
    for wanted in folder.split('/').filter(|segment| !segment.is_empty()) {
        let (segment, tail) = rest.split_once('/')?;
        let is_same = segment == wanted
            || (ignores_case && segment.eq_ignore_ascii_case(wanted))
            || (!(segment.is_ascii() && wanted.is_ascii())
                && charset::composed(segment) == charset::composed(wanted));
        rest = is_same.then_some(tail)?;
    }
    Some(rest).filter(|rest| !rest.is_empty())
}

/// Each way to cut a path into a folder and the rest, from the shortest folder on.
pub(super) fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let cuts = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
    (!is_absolute(path)).then_some(("", path)).into_iter().chain(cuts)
}

/// The project's file of this name. macOS may spell an accent as two characters, others as one.
pub(super) fn existing<'a>(path: &str, project: &'a Project) -> Option<&'a ProjectPath> {
    let files = project.named(file_name(path));
    let find =
        |path: &str| Some(&files[files.binary_search_by(|file| file.as_str().cmp(path)).ok()?]);
    find(path).or_else(|| match path.is_ascii() {
        true => None,
        false => [charset::composed(path), charset::decomposed(path)]
            .iter()
            .find_map(|spelling| find(spelling)),
    })
}

pub(super) fn file_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// A relative path in the project's own spelling, whether or not the file exists.
pub(super) fn in_project(path: &str, project: &Project) -> Option<ProjectPath> {
    let respelled = if path.is_ascii() { None } else { existing(path, project).cloned() };
    respelled.or_else(|| ProjectPath::parse(path)).filter(|path| !path.is_root())
}

/// The project's files that end in one of `tails`, each as its folder and the index of that tail.
pub(super) fn ending_in<'a, 't>(
    tails: impl Iterator<Item = &'t str>,
    project: &'a Project,
) -> Vec<(&'a str, usize)> {
    fn composed(text: &str) -> Cow<'_, str> {
        if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(charset::composed(text)) }
    }
    let (mut names, mut wanted) = (BTreeMap::new(), BTreeMap::<_, Vec<usize>>::new());
    for (index, tail) in tails.enumerate() {
        let files = project.named(file_name(tail));
        if !files.is_empty() {
            names.insert(composed(file_name(tail)), files);
            wanted.entry(composed(tail)).or_default().push(index);
        }
    }
    let mut found = Vec::new();
    for (folder, tail) in names.into_values().flatten().flat_map(|file| splits(file.as_str())) {
        let indexes = wanted.get(&composed(tail)).filter(|_| !is_dependency(folder));
        found.extend(indexes.into_iter().flatten().map(|&index| (folder, index)));
    }
    found
}

/// Whether a folder is, or lies in, a place where other people's code is installed.
pub(super) fn is_dependency(folder: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: [&str; 30] = [
        "site-packages", "dist-packages", "__pypackages__", ".venv", "venv", ".tox", ".nox",
        ".eggs", "node_modules", "bower_components", ".yarn", "vendor", "vendored", "_vendor",
        "third_party", "third-party", "thirdparty", "3rdparty", "_deps", "Pods", "gems", ".cargo",
        ".rustup", ".pub-cache", ".m2", ".gradle", ".nuget", ".conan", ".conan2", "vcpkg_installed",
    ];
    const SYSTEM: [&str; 11] = [
        "/usr/include",
        "/usr/lib",
        "/usr/lib64",
        "/usr/share/php",
        "/usr/local/include",
        "/usr/local/lib",
        "/usr/local/go",
        "/usr/local/cargo",
        "/opt/homebrew",
        "/nix/store",
        "/rustc",
    ];
    let segments = || folder.split('/');
    let is_store = |pair: (&str, &str)| match pair {
        ("lib", name) => name.starts_with("python"),
        pair => pair == ("pkg", "mod"),
    };
    let holds = |system| {
        folder.strip_prefix(system).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    segments().any(|segment| NAMES.contains(&segment))
        || segments().zip(segments().skip(1)).any(is_store)
        || SYSTEM.into_iter().any(holds)
}
