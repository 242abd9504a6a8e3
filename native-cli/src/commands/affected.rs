//! `parity affected`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use parity_core::impact::{Cache, Decision, Inputs};
use parity_core::internal::{AssumedChanges, ChangesSince, History, Watch};
use parity_core::ownership::Refusal;
use parity_core::render::terminal::inert;
use parity_core::{Diagnostic, Problems, ProjectPath, Workspace};
use serde_json::json;

use super::check::conclude;
use crate::console;
use crate::exit::Exit;
use crate::git::{Git, WorkingDiff};
use crate::project::{self, ConfigArgument, DiskProject};
use crate::runner::cache;
use crate::runner::inputs::{self, DiskWatch, Stamp};

const EXAMPLES: &str = "\
Examples:
  parity affected
  parity affected src/cart.js
  tests=$(parity affected --since origin/main) && printf %s \"$tests\" | tr '\\n' '\\0' | xargs -0 -r node --test
  parity affected --format json

What has changed since the last run of `parity test` always counts too.

Exit status: 0 answered, also with no test; 1 could not answer.";

/// Print the test files that a change touches, one on each line
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Take these files as changed
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take all that changed since the merge base with a local revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    project: ConfigArgument,
    /// How to print the tests
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Paths from the project root
    #[default]
    Text,
    /// With the reason for each
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let result = console::reporting(|problems| {
        project::open(&arguments.project.config, problems, |folder, workspace, problems| {
            affected(arguments, folder, workspace, problems)
        })
    });
    let shown = match (&result, arguments.format) {
        (Ok(tests), Format::Text) => {
            let lines = tests.iter().map(|one| format!("{}\n", inert(one.test.as_str())));
            console::print(&lines.collect::<String>())
        }
        (Ok(tests), Format::Json) => console::print_json(&json!({ "tests": tests })),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Err(_), Format::Text) => Ok(()),
    };
    conclude(result.map(|_| true), shown)
}

fn affected(
    arguments: &Arguments,
    folder: &DiskProject,
    workspace: &Workspace<'_>,
    problems: &mut Problems,
) -> Result<Vec<Decision>, Diagnostic> {
    let (root, config) = (folder.path(), workspace.config()?);
    let watch = DiskWatch::start(root)?;
    let listed = watch.listed();
    let mut named = BTreeSet::new();
    for file in &arguments.files {
        let path = folder.locate(file)?;
        let found = root.join(path.as_str());
        if found.is_dir() {
            named.extend(listed.iter().filter(|file| file.beneath(&path).is_some()).cloned());
            continue;
        } else if !found.exists() {
            let message = "there is no such file, so it counts as deleted";
            problems.push(Diagnostic::warning("no-such-file", message).in_file(&path));
        }
        named.insert(path);
    }
    let diff = arguments
        .since
        .as_ref()
        .map(|revision| WorkingDiff::since(Git::new(root), revision))
        .transpose()?;
    let earlier = |path: &ProjectPath| diff.as_ref()?.earlier(path.as_str()).ok()?;
    let since = |diff: &WorkingDiff<'_>| {
        let changed = diff.changed_files()?.into_iter();
        let mut changed: BTreeSet<_> =
            changed.flat_map(|file| file.was.into_iter().chain([file.path])).collect();
        let is_gone = |path: &ProjectPath| !root.join(path.as_str()).exists();
        changed.retain(|path| {
            !inputs::is_litter(path.as_str()) || listed.contains(path) || is_gone(path)
        });
        let above = inputs::above(root)?.into_keys().filter(|name| diff.differs(name)).collect();
        Ok(ChangesSince {
            files: inputs::without_our_output(root, changed),
            above,
            earlier: &earlier,
        })
    };
    let assumed = AssumedChanges {
        files: inputs::without_our_output(root, named),
        since: diff.as_ref().map(since).transpose()?,
    };
    let reports = Stamp::of(&root.join(config.reports()).join("evidence.json"));
    workspace.affected(
        assumed,
        &cache::conditions(config, None),
        &mut DiskHistory { root, watch, reports },
        problems,
    )
}

struct DiskHistory<'a> {
    root: &'a Path,
    watch: DiskWatch<'a>,
    reports: Option<Stamp>,
}

impl Watch for DiskHistory<'_> {
    fn listed(&self) -> BTreeSet<ProjectPath> {
        self.watch.listed()
    }

    fn inputs(&mut self, files: BTreeSet<ProjectPath>) -> Result<Inputs, Diagnostic> {
        self.watch.inputs(files)
    }
}

impl History for DiskHistory<'_> {
    fn cache(&self) -> Option<Cache> {
        cache::load(self.root)
    }

    fn is_newer_than_reports(&self, name: &str) -> bool {
        // Deleting a file changes the time of its folder.
        let found = self.root.join(name).ancestors().find_map(|path| path.metadata().ok());
        found
            .zip(self.reports.as_ref())
            .is_some_and(|(found, reports)| inputs::changed(&found) > reports.changed)
    }
}
