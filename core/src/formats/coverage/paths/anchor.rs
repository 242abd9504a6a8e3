//! The one prefix of an artifact: where the project was, and where in it the tool ran.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::written::{
    self, beneath, clean, is_absolute, is_dependency, is_web_address, join, splits,
};
use super::{ROOT_HELP, Site, homes};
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
    /// A folder that held only one package, as in a container, and that package here.
    mount: Option<(String, ProjectPath)>,
}

impl Anchor {
    #[inline(never)]
    pub(super) fn find(records: &[Record], site: &Site) -> Result<Self, Diagnostic> {
        let Site { project, recorded_root, location, .. } = *site;
        let local = local_root(project);
        let paths = records.iter().flatten().map(String::as_str);
        let unlisted = homes::unlisted(
            paths.filter(|path| beneath(path, &local).is_none()),
            &site.homes,
            project,
        );
        if unlisted.is_empty() {
            return Self::among_listed(records, site);
        }
        let files = project.files().iter().cloned().chain(unlisted).collect();
        let project = &Project::of_files(project.root(), project.folder(), files);
        Self::among_listed(
            records,
            &Site { project, recorded_root, location, homes: site.homes.clone() },
        )
    }

    fn among_listed(records: &[Record], site: &Site) -> Result<Self, Diagnostic> {
        let Site { project, recorded_root, .. } = *site;
        let local = local_root(project);
        let only = |absolute: bool| -> Cow<[Record]> {
            if records
                .iter()
                .all(|record| matches!(&record[..], [path] if is_absolute(path) == absolute))
            {
                return records.into();
            }
            let kept = |record: &Record| {
                record.iter().filter(|path| is_absolute(path) == absolute).cloned().collect()
            };
            records.iter().map(kept).filter(|record: &Record| !record.is_empty()).collect()
        };
        let anchor = match recorded_root.map(clean) {
            Some(root) if root == local || is_web_address(&root) => Self::at(root),
            Some(root) if is_absolute(&root) => Self::at(root).mount_at_home(&only(true), site),
            Some(root) => return Ok(Self { root: join(&local, &root), ..Self::at(local) }),
            None => Self::at(local).root_of(&only(true), site)?,
        };
        let relative = only(false);
        anchor.base_at_home(&relative, site)?.infer_base(&relative, project)
    }

    /// The project's name for a clean path, unless it lies outside.
    pub(super) fn locate(&self, path: &str, project: &Project) -> Option<ProjectPath> {
        self.with_rest(path, |rest| written::in_project(rest, project))
    }

    /// Whether paths start at the root though none of them says where the project is here.
    pub(super) fn assumes_root(&self, records: &[Record], project: &Project) -> bool {
        let is_local = self.root == local_root(project);
        self.mount.is_none()
            && self.base == self.root
            && !(is_local
                && records.iter().flatten().any(|path| beneath(path, &self.root).is_some()))
    }

    /// The root, if it was inferred for a project that has no place of its own.
    pub(super) fn into_recorded_root(self) -> Option<String> {
        Some(self.root).filter(|root| !root.contains(UNKNOWN))
    }

    fn at(root: String) -> Self {
        Self { base: root.clone(), root, mount: None }
    }

    fn with_base(&self, base: String) -> Self {
        Self { base, ..self.clone() }
    }

    fn with_rest<T>(&self, path: &str, then: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let then = |rest: &str| if rest.contains(UNKNOWN) { None } else { then(rest) };
        if let Some((prefix, home)) = &self.mount
            && let Some(rest) = beneath(path, prefix)
        {
            then(&join(home.as_str(), rest))
        } else if is_absolute(path) {
            then(beneath(path, &self.root)?)
        } else if self.base == self.root && !path.starts_with("..") {
            then(path)
        } else {
            then(beneath(&join(&self.base, path), &self.root)?)
        }
    }

    /// Takes absolute paths for those of the report's own package, unless the project as a whole
    /// explains more of them.
    fn root_of(self, records: &[Record], site: &Site) -> Result<Self, Diagnostic> {
        let project = site.project;
        let own = self.matches(records, project);
        if site.homes.is_empty() || count(&own) > 0 || self.finds_unlisted(records, &own, project) {
            return self.infer_root(records, project);
        }
        let at_home = site.homes.iter().filter_map(|home| self.of_package(home, records, project));
        match (best(at_home, records, project), self.clone().infer_root(records, project)) {
            (Some((at_home, _)), Ok(whole))
                if count(&whole.matches(records, project)) > count(&at_home) =>
            {
                Ok(whole)
            }
            (Some((_, at_home)), _) => Ok(at_home),
            (None, whole) => whole,
        }
    }

    /// The anchor that takes most absolute paths into `home`, if that is more than half of them.
    fn of_package(
        &self,
        home: &ProjectPath,
        records: &[Record],
        project: &Project,
    ) -> Option<Self> {
        let [mut roots, mut mounts] = [Votes::default(), Votes::default()];
        for (record, path) in
            records.iter().flat_map(|record| record.iter().map(move |path| (record, path)))
        {
            // The longest match speaks for a path, so a sibling package's file is never taken for ours.
            for (prefix, rest) in splits(path) {
                let whole = written::existing(rest, project);
                match whole {
                    Some(file) if home.holds(file) => roots.add(prefix, record),
                    _ if written::existing(&join(home.as_str(), rest), project).is_some() => {
                        mounts.add(prefix, record)
                    }
                    Some(_) => {}
                    None => continue,
                }
                break;
            }
        }
        let is_credible = |(prefix, votes): &(String, usize)| {
            can_be_root(prefix) && 2 * votes > count_own(records, |path| beneath(path, prefix))
        };
        let roots =
            roots.shortlist().filter(is_credible).map(|(root, _)| Self::at(join("/", &root)));
        let mounts = mounts.shortlist().filter(is_credible).map(|(prefix, _)| Self {
            mount: Some((join("/", &prefix), home.clone())),
            ..self.clone()
        });
        best(roots.chain(mounts), records, project).map(|(_, anchor)| anchor)
    }

    /// Takes a recorded root for the report's own package, unless the project explains more paths.
    /// Each package's container may have had it at `/app`.
    fn mount_at_home(self, records: &[Record], site: &Site) -> Self {
        let mounted = |home: &ProjectPath| Self {
            mount: Some((self.root.clone(), home.clone())),
            ..self.clone()
        };
        // The user named this root, so it stands in doubt.
        self.or_at_home(mounted, records, site).unwrap_or_else(|_| self.clone())
    }

    /// Starts relative paths in the report's own package, unless the root explains more of them.
    fn base_at_home(self, records: &[Record], site: &Site) -> Result<Self, Diagnostic> {
        self.or_at_home(|home| self.with_base(join(&self.root, home.as_str())), records, site)
    }

    /// Chooses between this anchor and those that `moved` gives for the report's homes.
    fn or_at_home(
        &self,
        moved: impl Fn(&ProjectPath) -> Self,
        records: &[Record],
        site: &Site,
    ) -> Result<Self, Diagnostic> {
        let project = site.project;
        let homes =
            site.homes.iter().map(|home| (count(&moved(home).matches(records, project)), home));
        let Some((found @ 1.., home)) = homes.min_by_key(|(found, _)| Reverse(*found)) else {
            return Ok(self.clone());
        };
        let own = self.matches(records, project);
        let starts_at_root = own.iter().flatten().any(|file| home.holds(file));
        match count(&own) {
            // One name can be chance.
            0 if 2 * found < count_own(records, Some) => Ok(self.clone()),
            own if found > own || (found == own && !starts_at_root) => Ok(moved(home)),
            own if 2 * found >= own && !starts_at_root => Err(moved(home).tie_with(self, records)),
            _ => Ok(self.clone()),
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
            votes.0.retain(|prefix, _| can_be_root(prefix));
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
            let own = LazyCell::new(|| count_own(records, Some));
            let inside = votes.shortlist().map(|(base, _)| (base, *own));
            // A folder in the project must explain half of the paths, since one name can be chance.
            let is_credible = |(base, needed): (String, usize)| {
                let rival = anchor.with_base(base);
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
        // No anchor explains a path whose very name the project lacks.
        let is_settled = |(record, found): (&Record, &Option<_>)| {
            found.is_some() || !record.iter().any(|path| has_name(path, project))
        };
        if records.iter().zip(&own).all(is_settled) || self.finds_unlisted(records, &own, project) {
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
        records
            .iter()
            .map(|record| record.iter().filter(|path| has_name(path, project)).find_map(find))
            .collect()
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
                    let outside = if anchor.base == anchor.root { "." } else { ".." };
                    let folder = beneath(&anchor.base, &anchor.root).unwrap_or(outside);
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

fn local_root(project: &Project) -> String {
    project.root().map_or_else(|| join("/", UNKNOWN), clean)
}

fn has_name(path: &str, project: &Project) -> bool {
    !project.named(written::file_name(path)).is_empty()
}

/// The first of the anchors that match most files.
fn best<'a>(
    anchors: impl Iterator<Item = Anchor>,
    records: &[Record],
    project: &'a Project,
) -> Option<(Matches<'a>, Anchor)> {
    let matched = anchors.map(|anchor| (anchor.matches(records, project), anchor));
    matched.min_by_key(|(matches, _)| Reverse(count(matches)))
}

/// A web address may be that of another repository, or of a script as a browser got it.
fn can_be_root(prefix: &str) -> bool {
    !is_dependency(prefix) && !is_web_address(prefix)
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
