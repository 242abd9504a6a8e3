//! The one prefix of an artifact: where the project was, and where in it the tool ran.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::ROOT_HELP;
use super::written::{self, beneath, clean, is_absolute, is_dependency, join, splits};
use crate::{Code, Diagnostic, Project, ProjectPath};

/// Stands for a folder whose name nobody knows. No real path holds it.
const UNKNOWN: &str = "\0";
/// How many of the best-supported prefixes are compared in full.
const SHORTLIST: usize = 8;

/// The clean paths that one record can mean.
type Record = Vec<String>;
/// For each record, the existing file that an anchor takes it for.
type Matches<'a> = Vec<Option<&'a ProjectPath>>;

/// Two absolute folders on the recording machine.
#[derive(Clone)]
pub(super) struct Anchor {
    /// The project.
    root: String,
    /// Where relative paths start.
    base: String,
}

impl Anchor {
    pub(super) fn find(
        records: &[Record],
        project: &Project,
        recorded_root: Option<&str>,
    ) -> Result<Self, Diagnostic> {
        let local = project.root().map_or_else(|| join("/", UNKNOWN), clean);
        let only = |absolute: bool| -> Vec<Record> {
            let kept = |record: &Record| {
                record.iter().filter(|path| is_absolute(path) == absolute).cloned().collect()
            };
            records.iter().map(kept).filter(|record: &Record| !record.is_empty()).collect()
        };
        let anchor = match recorded_root.map(clean) {
            Some(root) if is_absolute(&root) => Self::at(root),
            Some(root) => return Ok(Self { root: join(&local, &root), base: local }),
            None => Self::at(local).infer_root(&only(true), project)?,
        };
        anchor.infer_base(&only(false), project)
    }

    /// The project's name for a clean path, unless it lies outside.
    pub(super) fn locate(&self, path: &str, project: &Project) -> Option<ProjectPath> {
        self.with_rest(path, |rest| written::in_project(rest, project))
    }

    fn at(root: String) -> Self {
        Self { base: root.clone(), root }
    }

    fn with_rest<T>(&self, path: &str, then: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let then = |rest: &str| if rest.contains(UNKNOWN) { None } else { then(rest) };
        if is_absolute(path) {
            then(beneath(path, &self.root)?)
        } else if self.base == self.root && !path.starts_with("..") {
            then(path)
        } else {
            then(beneath(&join(&self.base, path), &self.root)?)
        }
    }

    /// Chooses between the local root and every prefix that leaves a file of the project.
    fn infer_root(self, records: &[Record], project: &Project) -> Result<Self, Diagnostic> {
        self.unless_bettered(records, project, |_| {
            let mut votes = Votes::default();
            // Bare names such as `utils.py` are everywhere; a folder and a name are evidence.
            let mut has_folder_match = BTreeSet::new();
            for record in records {
                for (prefix, rest) in record.iter().flat_map(|path| splits(path)) {
                    if written::existing(rest, project).is_some() {
                        votes.add(prefix, record);
                        has_folder_match.extend(rest.contains('/').then_some(prefix));
                    }
                }
            }
            votes.0.retain(|prefix, _| !is_dependency(prefix));
            let is_credible = |(prefix, count): &&(String, usize)| {
                has_folder_match.contains(prefix.as_str())
                    || 2 * count > count_own(records, |path| beneath(path, prefix))
            };
            let shortlist: Vec<_> = votes.shortlist().collect();
            let credible: Vec<_> = shortlist.iter().filter(is_credible).collect();
            // A folder around a credible one stays in the race, if only to cast doubt on it.
            let stays = |prefix: &&String| {
                credible
                    .iter()
                    .any(|(inner, _)| inner == *prefix || beneath(inner, prefix).is_some())
            };
            let prefixes = shortlist.iter().map(|(prefix, _)| prefix).filter(stays);
            prefixes.map(|prefix| Self::at(join("/", prefix))).collect()
        })
    }

    /// Chooses between the root, the folders above it and the folders in it.
    fn infer_base(self, records: &[Record], project: &Project) -> Result<Self, Diagnostic> {
        self.unless_bettered(records, project, |anchor| {
            let paths: Vec<_> = records
                .iter()
                .flat_map(|record| {
                    record.iter().map(move |path| (record, path.trim_start_matches("../"), path))
                })
                .collect();
            let mut votes = Votes::default();
            for (folder, index) in written::ending_in(paths.iter().map(|path| path.1), project) {
                let (record, tail, path) = paths[index];
                let climbs = (path.len() - tail.len()) / "../".len();
                let below = format!("{folder}{}", format!("/{UNKNOWN}").repeat(climbs));
                votes.add(&join(&anchor.root, &below), record);
            }
            let above = splits(&anchor.root).map(|(folder, _)| join("/", folder));
            let own = count_own(records, Some);
            let inside = votes.shortlist().map(|(base, _)| (base, own));
            // A folder in the project must explain half of the paths, since one name can be chance.
            let is_credible = |(base, needed): (String, usize)| {
                let rival = Self { base, root: anchor.root.clone() };
                let explains = 2 * count(&rival.matches(records, project)) >= needed;
                // Files come and go, but many in folders that it lacks show a mere look-alike.
                let fits = || needed == 0 || 4 * rival.count_strays(records, project) <= needed;
                (explains && fits()).then_some(rival)
            };
            inside.chain(above.map(|base| (base, 0))).filter_map(is_credible).collect()
        })
    }

    /// Keeps this anchor, unless one of `rivals` explains all that it does, and more.
    fn unless_bettered(
        self,
        records: &[Record],
        project: &Project,
        rivals: impl FnOnce(&Self) -> Vec<Self>,
    ) -> Result<Self, Diagnostic> {
        let own = self.matches(records, project);
        if own.iter().all(Option::is_some) || self.finds_unlisted(records, &own, project) {
            return Ok(self);
        }
        let mut rivals: Vec<_> = rivals(&self)
            .into_iter()
            .map(|rival| (rival.matches(records, project), rival))
            .filter(|(matches, _)| adds_to(matches, &own) && !adds_to(&own, matches))
            .collect();
        rivals.sort_by_key(|(matches, rival)| (Reverse(count(matches)), rival.base.len()));
        let Some(((most, best), others)) = rivals.split_first() else { return Ok(self) };
        let casts_doubt = |(matches, other): &&(Matches, Self)| {
            let is_tie = count(matches) == count(most) && matches != most;
            // Then `best` may be a dependency that lies in the project and outnumbers it.
            let surrounds = beneath(&best.root, &other.root).is_some() && adds_to(matches, most);
            is_tie || surrounds
        };
        match others.iter().find(casts_doubt) {
            Some((_, other)) => Err(best.tie_with(other, records)),
            None => Ok(best.clone()),
        }
    }

    fn matches<'a>(&self, records: &[Record], project: &'a Project) -> Matches<'a> {
        let find = |path: &String| self.with_rest(path, |rest| written::existing(rest, project));
        records.iter().map(|record| record.iter().find_map(find)).collect()
    }

    /// Counts the records whose first folder is not there, beneath the base.
    fn count_strays(&self, records: &[Record], project: &Project) -> usize {
        let is_stray = |path: &String| {
            let first = path.split_once('/').map(|(first, _)| first).filter(|first| *first != "..");
            let folder = first
                .filter(|_| !is_dependency(path))
                .and_then(|first| self.locate(first, project));
            folder.is_some_and(|folder| project.beneath(&folder).next().is_none())
        };
        records.iter().filter(|record| record.iter().all(is_stray)).collect::<BTreeSet<_>>().len()
    }

    /// Whether the paths lead to files that the project ignores: `dist/a.js` is then not `a.js`.
    fn finds_unlisted(&self, records: &[Record], own: &Matches, project: &Project) -> bool {
        const TRIES: usize = 16;
        let unmatched = records.iter().zip(own).filter(|(_, found)| found.is_none());
        let paths =
            unmatched.flat_map(|(record, _)| record).filter_map(|path| self.locate(path, project));
        paths.take(TRIES).any(|path| project.folder().open(&path).is_ok())
    }

    fn tie_with(&self, other: &Self, records: &[Record]) -> Diagnostic {
        let sample = records.iter().flatten().next().map_or("", String::as_str);
        let (one, other, help) = match self.root == other.root {
            true => {
                let help = "have the coverage tool write absolute paths, or give the folder in \
                    which it ran with `--root DIR`";
                let shown = |anchor: &Self| {
                    let folder = beneath(&anchor.base, &anchor.root).unwrap_or("..");
                    folder.replace(UNKNOWN, "*")
                };
                (shown(self), shown(other), help)
            }
            false => (self.root.clone(), other.root.clone(), ROOT_HELP),
        };
        let message =
            format!("paths such as `{sample}` fit the project from both `{one}` and `{other}`");
        Code::AmbiguousRoot.error(message).with_help(help)
    }
}

/// The distinct records that speak for each folder.
#[derive(Default)]
struct Votes<'a>(BTreeMap<String, BTreeSet<&'a Record>>);

impl<'a> Votes<'a> {
    fn add(&mut self, folder: &str, record: &'a Record) {
        self.0.entry(folder.to_owned()).or_default().insert(record);
    }

    fn shortlist(self) -> impl Iterator<Item = (String, usize)> {
        let mut counts: Vec<_> =
            self.0.into_iter().map(|(folder, by)| (folder, by.len())).collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().take(SHORTLIST)
    }
}

/// Counts files, not records, since a header can stand once for each object that includes it.
fn count(matches: &Matches) -> usize {
    matches.iter().flatten().collect::<BTreeSet<_>>().len()
}

fn adds_to(matches: &Matches, others: &Matches) -> bool {
    matches.iter().zip(others).any(|(one, other)| one.is_some() && other.is_none())
}

/// Counts the distinct records for which `rest` gives a path that is no dependency's.
fn count_own<'a>(records: &'a [Record], rest: impl Fn(&'a str) -> Option<&'a str>) -> usize {
    let is_own = |path: &'a String| rest(path).is_some_and(|rest| !is_dependency(rest));
    records.iter().filter(|&record| record.iter().any(is_own)).collect::<BTreeSet<_>>().len()
}
