//! The requirements of all files as one graph, from each child to its parents.

use rustc_hash::FxHashMap;

use super::fields::{Review, Role, is_blank};
use super::ids::{self, normal};
use super::list::{ID, PARENT};
use super::{Listing, Place, invalid};
use crate::base::words::some_of;
use crate::{Diagnostic, Problems};

/// Requirements with distinct ids, of which none is its own ancestor.
pub(crate) struct Requirements {
    /// In the order of the files.
    pub(crate) list: Vec<Requirement>,
    /// Each index of `list`. A requirement comes before all its parents.
    pub(crate) children_first: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Requirement {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    pub(crate) text: Option<String>,
    pub(crate) parents: Vec<usize>,
    /// Further columns, by name.
    pub(crate) columns: Vec<(String, String)>,
    pub(crate) review: Option<Review>,
}

/// Where a requirement is written, and the parents that it names there.
struct Origin {
    file: usize,
    place: Place,
    parents: Vec<String>,
}

impl Requirement {
    /// Whether its method of verification says that it is to be tested.
    pub(crate) fn asks_for_test(&self) -> bool {
        let methods = self.columns.iter().filter(|(name, _)| Role::of(name) == Role::Method);
        let mut words =
            methods.flat_map(|(_, method)| method.split(|c: char| !c.is_alphanumeric()));
        words.any(|word| word == "T" || word.to_lowercase().starts_with("test"))
    }
}

impl Requirements {
    /// Stands in for a file: bare ids, with no parents.
    pub(crate) fn of_ids(ids: impl Iterator<Item = String>) -> Self {
        let list: Vec<_> = ids.map(|id| Requirement { id, ..Requirement::default() }).collect();
        Self { children_first: children_first(&list), list }
    }

    /// The result is valid only if no error was added to `problems`.
    pub(super) fn join(mut files: Vec<Listing<'_>>, problems: &mut Problems) -> Self {
        let (mut list, origins) = take_entries(&mut files, problems);
        let blame = |index: usize, member, problem| {
            let Origin { file, place, .. } = &origins[index];
            files[*file].blame(place, member, problem)
        };
        let mut indexes = FxHashMap::default();
        for (index, Requirement { id, .. }) in list.iter().enumerate() {
            if id.contains(',') {
                let message = format!("no test can name `{id}`, since a comma separates ids");
                problems.push(blame(index, ID, invalid(message)));
            }
            if let Some(first) = indexes.insert(id.clone(), index).filter(|_| !id.is_empty()) {
                let mut message = format!("`{id}` is listed twice");
                if origins[first].file != origins[index].file {
                    message += &format!(": also in {}", files[origins[first].file].name);
                }
                problems.push(blame(index, ID, invalid(message)));
            }
        }
        for (index, Origin { parents, .. }) in origins.iter().enumerate() {
            let is_known = |id: &str| indexes.contains_key(&*normal(id));
            let mut found = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
            for id in parents.iter().flat_map(|list| ids::split(list, is_known)) {
                match indexes.get(&*normal(id)) {
                    Some(parent) => drop(found.insert(*parent)),
                    None if is_blank(id) => {}
                    None => {
                        let error = invalid(format!(
                            "there is no requirement `{id}`, which `{}` names as a parent",
                            list[index].id
                        ));
                        let help = "correct the parent, or also name the file that holds it";
                        problems.push(blame(index, PARENT, error.with_help(help)));
                    }
                }
            }
            list[index].parents = Vec::from_iter(found);
        }
        for file in &files {
            for (line, id) in
                file.mentions.iter().filter(|(_, id)| !indexes.contains_key(&*normal(id)))
            {
                let error = invalid(format!(
                    "`{id}` looks like an id, and no heading starts with it, so it would not be traced"
                ));
                let help = "start a heading with the id, as in `## REQ-1: Stops in time`, with a plain hyphen";
                problems.push(file.blame(&Place::Line(*line), ID, error.with_help(help)));
            }
        }
        let children_first = children_first(&list);
        let mut is_ordered = vec![false; list.len()];
        children_first.iter().for_each(|index| is_ordered[*index] = true);
        let circle = || (0..list.len()).filter(|index| !is_ordered[*index]);
        let circle = || circle().filter(|index| !list[*index].parents.is_empty());
        if let Some(first) = circle().next() {
            let ids = some_of(circle().map(|index| &list[index].id));
            let error = invalid(format!("the parents of {ids} go in a circle"));
            problems.push(blame(first, PARENT, error));
        }
        Self { list, children_first }
    }

    /// Each index with its depth. A requirement stands beneath its first parent.
    pub(crate) fn outline(&self) -> Vec<(usize, usize)> {
        let (mut children, mut pending) = (vec![Vec::new(); self.list.len()], Vec::new());
        for (index, requirement) in self.list.iter().enumerate().rev() {
            match requirement.parents.first() {
                Some(parent) => children[*parent].push(index),
                None => pending.push((index, 0)),
            }
        }
        let mut outline = Vec::new();
        while let Some((index, depth)) = pending.pop() {
            outline.push((index, depth));
            pending.extend(children[index].iter().map(|child| (*child, depth + 1)));
        }
        outline
    }
}

fn take_entries(
    files: &mut [Listing<'_>],
    problems: &mut Problems,
) -> (Vec<Requirement>, Vec<Origin>) {
    let (mut list, mut origins, mut unrecorded) = (Vec::new(), Vec::new(), Vec::new());
    for (file, listing) in files.iter_mut().enumerate() {
        for mut entry in std::mem::take(&mut listing.entries) {
            let id = normal(&entry.id).into_owned();
            let review = Review::take(&mut entry.columns).unwrap_or_else(|method| {
                unrecorded.push(format!("{id} ({method})"));
                None
            });
            let (title, text, columns) = (entry.title, entry.text, entry.columns);
            list.push(Requirement { id, title, text, parents: Vec::new(), columns, review });
            origins.push(Origin { file, place: entry.place, parents: entry.parents });
        }
    }
    if !unrecorded.is_empty() {
        let message =
            format!("no record is named for {}, so only tests count", some_of(unrecorded));
        let help = "name the report of the inspection or analysis in a `record` column";
        problems.push(Diagnostic::warning("missing-record", message).with_help(help));
    }
    (list, origins)
}

/// Leaves out whatever is on or above a cycle.
fn children_first(list: &[Requirement]) -> Vec<usize> {
    let mut children = vec![0_usize; list.len()];
    list.iter().flat_map(|one| &one.parents).for_each(|parent| children[*parent] += 1);
    let mut ready: Vec<_> = (0..list.len()).filter(|index| children[*index] == 0).collect();
    let mut order = Vec::new();
    while let Some(index) = ready.pop() {
        order.push(index);
        for parent in &list[index].parents {
            children[*parent] -= 1;
            ready.extend((children[*parent] == 0).then_some(*parent));
        }
    }
    order
}
