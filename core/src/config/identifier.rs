//! The class-like name of a file: `tests/Unit/FooTest.php` is `Tests\Unit\FooTest`.

use crate::ProjectPath;
use crate::config::Settings;

impl Settings {
    pub(crate) fn identifier(&self, path: &ProjectPath) -> String {
        let bare = self.without_source_extension(path.as_str()).unwrap_or(path.as_str());
        let named = match self.namespace_root(bare) {
            Some((namespace, rest)) => [namespace, rest].map(str::to_owned),
            None => {
                let mut characters = bare.chars();
                let first = characters.next().map(|first| first.to_ascii_uppercase());
                [String::new(), first.into_iter().chain(characters).collect()]
            }
        };
        let [namespace, rest] = &named;
        let segments = [namespace.as_str()].into_iter().chain(rest.split('/'));
        segments
            .filter(|segment| !segment.is_empty())
            .collect::<Vec<_>>()
            .join(&self.namespace_separator)
    }

    /// The namespace of the longest root that holds `path`, and the rest of the path.
    pub(crate) fn namespace_root<'a>(&'a self, path: &'a str) -> Option<(&'a str, &'a str)> {
        let beneath = |(folder, namespace): &'a (ProjectPath, String)| {
            let (start, rest) = path.split_at_checked(folder.as_str().len())?;
            let on_boundary = folder.is_root() || rest.is_empty() || rest.starts_with('/');
            (on_boundary && start.to_lowercase() == folder.as_str().to_lowercase())
                .then_some((namespace.as_str(), rest))
        };
        self.namespace_roots.iter().filter_map(beneath).min_by_key(|(_, rest)| rest.len())
    }

    /// `path` less the longest source extension that it has.
    pub(crate) fn without_source_extension<'a>(&self, path: &'a str) -> Option<&'a str> {
        let stripped =
            self.source_extensions.iter().filter_map(|extension| path.strip_suffix(extension));
        stripped.min_by_key(|bare| bare.len())
    }
}
