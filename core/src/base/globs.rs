//! Lists of project-relative globs.

/// `*` stays within a segment and `**` does not. A glob that matches a folder takes all beneath it.
#[derive(Debug, Default)]
pub(crate) struct Globs(Vec<String>);

impl Globs {
    pub(crate) fn new(globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        let read = |glob: &str| {
            // To the matcher `!a` is everything but `a`, which would quietly take in the whole project.
            if glob.starts_with('!') {
                return Err(format!("`{glob}`: a glob cannot be negated"));
            }
            let glob = glob.replace('\\', "/");
            Ok(glob.trim_start_matches("./").trim_matches('/').to_owned())
        };
        globs.into_iter().map(|glob| read(glob.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let mut prefixes = ends.map(|end| &path[..end]);
        !self.0.is_empty() && prefixes.any(|prefix| self.0.iter().any(|glob| matches(glob, prefix)))
    }

    /// Whether a glob names the file itself, and not just a folder around it.
    pub(crate) fn names(&self, path: &str) -> bool {
        self.0.iter().any(|glob| matches(glob, path))
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = (&str, Self)> {
        self.0.iter().map(|glob| (glob.as_str(), Self(vec![glob.clone()])))
    }
}

/// A path such as `pages/[id].js` also matches itself.
pub(crate) fn matches(glob: &str, path: &str) -> bool {
    glob == path || fast_glob::glob_match(glob, path)
}
