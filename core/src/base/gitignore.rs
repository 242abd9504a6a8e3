//! What a project's `.gitignore` files leave out.
//!
//! Only the files in the project count, not the user's or the repository's own settings, so every
//! machine and the npm package see the same project.

use crate::base::text;
use crate::{Folder, Lookup, ProjectPath};

const SIZE_LIMIT: u64 = 32 << 20;

/// Reads each folder's `.gitignore` when it is first needed.
pub(crate) struct Gitignore<'a> {
    project: &'a dyn Folder,
    folders: Lookup<ProjectPath, Level>,
}

/// One folder.
struct Level {
    /// Nothing beneath an ignored folder can be taken in again.
    is_ignored: bool,
    patterns: Vec<Pattern>,
    /// The position of the folder around it.
    parent: Option<usize>,
}

struct Pattern {
    glob: String,
    /// The text before the first wildcard and after the last, which rules out most paths quickly.
    ends: (String, String),
    is_negated: bool,
    is_for_folders: bool,
    /// With a slash it matches a path from its own folder, and without one a name at any depth.
    is_anchored: bool,
}

impl<'a> Gitignore<'a> {
    pub(crate) fn of(project: &'a dyn Folder) -> Self {
        Self { project, folders: Lookup::default() }
    }

    pub(crate) fn ignores_file(&mut self, path: &ProjectPath) -> bool {
        let level = self.level(&path.parent());
        self.decide(level, path, false)
    }

    pub(crate) fn ignores_folder(&mut self, path: &ProjectPath) -> bool {
        let level = self.level(path);
        self.folders[level].is_ignored
    }

    /// The position of a folder among `folders`.
    fn level(&mut self, folder: &ProjectPath) -> usize {
        if let Some(level) = self.folders.get_index_of(folder) {
            return level;
        }
        let parent = (!folder.is_root()).then(|| self.level(&folder.parent()));
        let is_ignored = parent.is_some_and(|parent| self.decide(parent, folder, true));
        // As in git, a file that cannot be read ignores nothing.
        let text = ProjectPath::parse(".gitignore")
            .filter(|_| !is_ignored)
            .and_then(|name| self.project.open(&folder.join(&name)).ok())
            .and_then(|input| text::read_to_string(input, SIZE_LIMIT).ok());
        let patterns = text.unwrap_or_default().lines().filter_map(Pattern::parse).collect();
        self.folders.insert_full(folder.clone(), Level { is_ignored, patterns, parent }).0
    }

    /// The last pattern that matches decides, in the nearest file that has one.
    fn decide(&self, level: usize, path: &ProjectPath, is_folder: bool) -> bool {
        let mut outwards = std::iter::successors(Some(level), |level| self.folders[*level].parent);
        let name = path.file_name();
        let deciding = |level| {
            let (folder, Level { patterns, .. }) = self.folders.get_index(level)?;
            let rest = path.beneath(folder)?;
            patterns.iter().rfind(|pattern| pattern.matches(rest, name, is_folder))
        };
        self.folders[level].is_ignored
            || outwards.find_map(deciding).is_some_and(|pattern| !pattern.is_negated)
    }
}

impl Pattern {
    fn parse(line: &str) -> Option<Self> {
        let trimmed = line.trim_end_matches(' ');
        let line = line.get(..trimmed.len() + usize::from(trimmed.ends_with('\\')))?;
        let body = line.strip_prefix('!').unwrap_or(line);
        let path = body.strip_suffix('/').unwrap_or(body);
        let written = path.strip_prefix('/').unwrap_or(path);
        if written.is_empty() || line.starts_with('#') {
            return None;
        }
        // Braces and a leading `!` are plain text to git, and have a meaning to the matcher.
        let mut glob = String::new();
        for c in written.chars() {
            let is_special =
                matches!(c, '{' | '}') && !glob.ends_with('\\') || (c == '!' && glob.is_empty());
            glob.extend(is_special.then_some('\\').into_iter().chain([c]));
        }
        // `**/` may stand for nothing, so a slash is no sure part of a match.
        let mut plain = written.split(['*', '?', '[', ']', '\\', '/']).map(str::to_owned);
        Some(Self {
            glob,
            ends: (plain.next().unwrap_or_default(), plain.next_back().unwrap_or_default()),
            is_negated: body.len() < line.len(),
            is_for_folders: path.len() < body.len(),
            is_anchored: path.contains('/'),
        })
    }

    fn matches(&self, path: &str, name: &str, is_folder: bool) -> bool {
        let text = if self.is_anchored { path } else { name };
        (is_folder || !self.is_for_folders)
            && text.starts_with(&self.ends.0)
            && text.ends_with(&self.ends.1)
            && fast_glob::glob_match(&self.glob, text)
    }
}
