//! `details/<slug>.json`: the functions that one test entered, and the branches that it took.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::KeptFile;
use super::{decode, load};
use crate::base::json;
use crate::formats::coverage::model::{Branch, Coverage, Details, Function};
use crate::source::skeleton::FunctionEdits;
use crate::{Diagnostic, Digest, Folder, ProjectPath};

/// The functions and branches of each source that one test ran any of.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct TestDetails {
    pub(crate) sources: BTreeMap<ProjectPath, SourceDetails>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SourceDetails {
    /// The line, the name, and whether the test entered it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    functions: Vec<(u32, String, bool)>,
    /// The line, the decision on that line, the way out of it, and whether the test took it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    branches: Vec<(u32, u32, u32, bool)>,
}

impl TestDetails {
    /// `None` if the coverage has neither functions nor branches.
    pub(crate) fn of(coverage: &Coverage) -> Option<Self> {
        let ran = coverage.files.iter().filter(|(_, file)| {
            !(file.functions.is_empty() && file.branches.is_empty())
                && file.covered_lines().next().is_some()
        });
        let sources = ran.map(|(path, file)| {
            let functions =
                file.functions.iter().map(|one| (one.line, one.name.to_string(), one.hits > 0));
            let branches = file
                .branches
                .iter()
                .map(|one| (one.line, one.block, one.index, one.taken > Some(0)));
            (
                path.clone(),
                SourceDetails { functions: functions.collect(), branches: branches.collect() },
            )
        });
        Some(Self { sources: sources.collect() }).filter(|details| !details.sources.is_empty())
    }

    pub(crate) fn read(folder: &dyn Folder, kept: &KeptFile) -> Result<Self, Diagnostic> {
        let bytes = load(folder, &kept.path)?.filter(|bytes| Digest::of(bytes) == kept.digest);
        let missing = || {
            Diagnostic::error("missing-file", "is not in the folder that was named")
                .with_help("name the per-test folder itself")
        };
        let read = || {
            let text = decode(&*bytes.ok_or_else(missing)?)?;
            serde_json::from_str(&text).map_err(|cause| json::invalid_value(&cause))
        };
        read().map_err(|error| error.in_file(&kept.path))
    }

    pub(crate) fn take(&mut self, source: &ProjectPath) -> Option<Details> {
        let SourceDetails { functions, branches } = self.sources.remove(source)?;
        let function = |(line, name, entered): (_, String, bool)| Function {
            line,
            name: name.into(),
            hits: entered.into(),
        };
        let branch = |(line, block, index, taken): (_, _, _, bool)| Branch {
            line,
            block,
            index,
            taken: Some(taken.into()),
        };
        Some(Details {
            functions: functions.into_iter().map(function).collect(),
            branches: branches.into_iter().map(branch).collect(),
        })
    }
}

impl SourceDetails {
    /// What a test that entered no edited function would record now. `before` and `after` are
    /// from another test, which ran both versions. `None` if that cannot be told.
    pub(crate) fn moved(&self, edits: &FunctionEdits, before: &Self, after: &Self) -> Option<Self> {
        if self.shape() != before.shape() {
            // V8 lists only what lies in the functions that ran, so the edit adds nothing.
            let mut moved = self.clone();
            let lines = moved
                .functions
                .iter_mut()
                .map(|one| &mut one.0)
                .chain(moved.branches.iter_mut().map(|one| &mut one.0));
            for line in lines {
                *line = edits.moved(*line)?;
            }
            return Some(moved);
        }
        // Other tools list the same for every test, and number it through the whole file.
        let mut moved = after.clone();
        let functions = self.functions.iter().map(|one| (one.0, one.2));
        let branches = self.branches.iter().map(|one| (one.0, one.3));
        carry(edits, functions, moved.functions.iter_mut().map(|one| (one.0, &mut one.2)))?;
        carry(edits, branches, moved.branches.iter_mut().map(|one| (one.0, &mut one.3)))?;
        Some(moved)
    }

    /// Without what ran.
    fn shape(&self) -> Self {
        let mut shape = self.clone();
        shape.functions.iter_mut().for_each(|one| one.2 = false);
        shape.branches.iter_mut().for_each(|one| one.3 = false);
        shape
    }
}

/// Gives each new entry outside the edits what its old one says. Those inside did not run.
fn carry<'a>(
    edits: &FunctionEdits,
    old: impl Iterator<Item = (u32, bool)>,
    new: impl Iterator<Item = (u32, &'a mut bool)>,
) -> Option<()> {
    let mut old = old.filter_map(|(line, ran)| Some((edits.moved(line)?, ran)));
    for (line, ran) in new {
        *ran = !edits.is_new(line) && old.next().filter(|(moved, _)| *moved == line)?.1;
    }
    old.next().is_none().then_some(())
}
