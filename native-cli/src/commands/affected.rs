//! `parity affected`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use parity_core::impact::{Cache, Decision};
use parity_core::ownership::{Layout, Refusal};
use parity_core::render::terminal::inert;
use parity_core::{Diagnostic, Problems, ProjectPath, runs};
use serde_json::json;

use super::check::conclude;
use crate::console;
use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::git::Git;
use crate::runner::inputs::{self, Stamp, Stamps};
use crate::runner::memory;
use crate::workspace::{ConfigArgument, Workspace};

const EXAMPLES: &str = "\
Examples:
  parity affected
  parity affected src/cart.js
  parity affected --since origin/main | xargs -r node --test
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
    let result = console::reporting(|problems| affected(arguments, problems));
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

fn affected(arguments: &Arguments, problems: &mut Problems) -> Result<Vec<Decision>, Diagnostic> {
    let workspace = Workspace::open(&arguments.project.config, problems)?;
    let (root, project) = (workspace.root(), workspace.folder.project()?);
    let layout = Layout::new(&workspace.config, &project, problems)?;
    let tests = runs::plan(&layout, &[])?;
    let listed = inputs::list(root)?;
    let mut cache = recall(&workspace, &layout, &listed, problems)?;

    let mut named = BTreeSet::new();
    for file in &arguments.files {
        let path = workspace.locate(file)?;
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
    cache.suppose(&layout, inputs::without_our_output(root, named), None);
    if let Some(revision) = &arguments.since {
        let git = Git::new(root);
        let base = git.merge_base(revision)?;
        let changed = git.changed_files(&base)?.into_iter();
        let mut changed: BTreeSet<_> =
            changed.flat_map(|file| file.was.into_iter().chain([file.path])).collect();
        let is_gone = |path: &ProjectPath| !root.join(path.as_str()).exists();
        changed.retain(|path| {
            !inputs::is_litter(path.as_str()) || listed.contains(path) || is_gone(path)
        });
        let earlier =
            |path: &ProjectPath| git.run(&["cat-file", "blob", &format!("{base}:./{path}")]).ok();
        cache.suppose(&layout, inputs::without_our_output(root, changed), Some(&earlier));
        let differs = |name: &&String| {
            git.run(&["diff", "--quiet", "--no-relative", &base, "--", name]).is_err()
        };
        cache.suppose_above(&layout, inputs::above(root).keys().filter(differs));
    }
    let conditions = memory::conditions(&workspace.config, None);
    let decisions = cache.touched(&layout, &Vec::from_iter(&tests), &conditions);
    Ok(decisions.into_iter().filter(|decision| decision.run).collect())
}

/// What the last run knew, less what has changed since: from the cache, or else from its reports.
fn recall(
    workspace: &Workspace,
    layout: &Layout<'_>,
    listed: &BTreeSet<ProjectPath>,
    problems: &mut Problems,
) -> Result<Cache, Diagnostic> {
    let (root, reports) = (workspace.root(), workspace.config.reports());
    let published = Stamp::of(&root.join(reports).join("evidence.json"));
    let stamps = |cache: &Cache| Stamps::take(root, cache.watched(layout, listed.clone()));
    if (workspace.config.caches() || published.is_none())
        && let Some(mut cache) = memory::load(root)
    {
        cache.advance(layout, stamps(&cache).inputs(root))?;
        return Ok(cache);
    }
    let Some(published) = published else {
        let message = format!("there are no reports in {reports}, so every test is affected");
        problems
            .push(Diagnostic::warning("no-coverage", message).with_help("run `parity test` once"));
        return Ok(Cache::default());
    };
    let mut cache = Cache::of_set(&DiskFolder(root.join(reports))).map_err(|cause| {
        Diagnostic::error(cause.code, format!("the reports cannot be used: {cause}"))
            .in_file(reports)
    })?;
    // Reports hold no digest of data or configuration, so for those the clock must do.
    let inputs = stamps(&cache).inputs(root);
    let above: Vec<_> = inputs.above.keys().cloned().collect();
    let unknown = listed.iter().filter(|path| cache.snapshot().get(path).is_none());
    let deleted: Vec<_> =
        unknown.filter(|path| !root.join(path.as_str()).exists()).cloned().collect();
    let unrecorded = cache.adopt(layout, inputs)?;
    // A deleted file has left its time on its folder.
    let is_newer = |name: &str| {
        let found = root.join(name).ancestors().find_map(|path| path.metadata().ok());
        found.is_some_and(|found| inputs::changed(&found) > published.changed)
    };
    let changed = unrecorded.into_iter().chain(deleted).filter(|path| is_newer(path.as_str()));
    cache.suppose(layout, changed, None);
    cache.suppose_above(layout, above.iter().filter(|name| is_newer(name)));
    Ok(cache)
}
