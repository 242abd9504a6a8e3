//! The command with which each runner runs one test file, apart from any other run.

mod addopts;
mod compiled;
mod javascript;
mod php;
mod python;

use super::conventions::within;
use super::detect::Runner;
use super::folders::SourceFolder;
use super::packages::Package;
use super::{Machine, Preset, exists};
use crate::{Project, ProjectPath};

/// The `test` block of a config.
#[derive(Default, PartialEq)]
pub(super) struct Recipe {
    /// To be joined by spaces. A line may break between two.
    pub(super) command: Vec<String>,
    pub(super) coverage: &'static str,
    /// How the name of its results file ends.
    pub(super) junit: &'static str,
    pub(super) env: Vec<(String, String)>,
    /// What the runner needs and how to get it, unless all of it is known to be there.
    pub(super) needs: Option<String>,
    /// What a user should know of this choice of flags.
    pub(super) remark: Option<&'static str>,
}

/// All that a recipe is made from.
pub(super) struct Setting<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) package: &'a Package<'a>,
    pub(super) runner: &'a Runner,
    pub(super) folders: &'a [&'a SourceFolder<'a>],
    pub(super) machine: &'a dyn Machine,
}

impl Setting<'_> {
    pub(super) fn recipe(&self) -> Recipe {
        match self.runner.preset {
            Preset::Node => javascript::node(self),
            Preset::Jest => javascript::jest(self),
            Preset::Vitest => javascript::vitest(self),
            Preset::Mocha => javascript::mocha(self),
            Preset::Pytest => python::pytest(self),
            Preset::Phpunit | Preset::Pest => php::phpunit(self),
            Preset::Go => compiled::go(self),
            Preset::Cargo => compiled::cargo(self),
        }
    }

    fn is_nested(&self) -> bool {
        !self.runner.folder.is_root()
    }

    /// The start of a command that runs in the runner's folder.
    fn enter(&self) -> Vec<String> {
        let folder = self.runner.folder.as_str();
        Vec::from_iter(self.is_nested().then(|| format!("cd {} &&", quote(folder))))
    }

    /// The placeholder that names the test from there.
    fn test(&self) -> &'static str {
        if self.is_nested() { "{test_abs}" } else { "{test}" }
    }

    /// A folder as seen from there.
    fn relative<'p>(&self, folder: &'p ProjectPath) -> &'p str {
        folder.beneath(&self.runner.folder).unwrap_or(".")
    }

    fn lists_unloaded(&self) -> bool {
        // Some runners parse every source again in each run, to list those that the test never loads.
        // With more sources than this, that outweighs a short test, and the check names them instead.
        let limit = if self.runner.preset == Preset::Jest { 20 } else { 50 };
        self.folders.iter().map(|folder| folder.sources.len()).sum::<usize>() <= limit
    }

    fn listing_remark(&self) -> Option<&'static str> {
        (!self.lists_unloaded()).then_some(
            "For speed, a run reports only the files that it loads. A source that none loads counts as 0%.",
        )
    }

    /// The project's own copy of a program, from the runner's folder, unless only PATH has one.
    fn program(&self, bin: &str, name: &str) -> Option<String> {
        let own = format!("{bin}/{name}");
        self.installed(&own).or((!self.machine.has(name)).then_some(own))
    }

    /// The way from the runner's folder to a file that is in it or in a folder around it.
    fn installed(&self, file: &str) -> Option<String> {
        let folder = &self.runner.folder;
        let mut outwards = [folder.clone()].into_iter().chain(folder.ancestors());
        let steps = outwards.position(|folder| exists(self.project, &within(&folder, file)))?;
        Some("../".repeat(steps) + file)
    }

    /// `advice`, if PATH lacks the program.
    fn unless_found(&self, program: &str, advice: &str) -> Option<String> {
        (!self.machine.has(program)).then(|| advice.to_owned())
    }
}

impl Recipe {
    fn add(&mut self, parts: impl IntoIterator<Item = impl Into<String>>) {
        self.command.extend(parts.into_iter().map(Into::into));
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.env.push((name.to_owned(), value.into()));
    }
}

/// One literal word for `sh`, which no program takes for a flag.
fn quote(word: &str) -> String {
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    match word.chars().all(|c| c.is_alphanumeric() || "_-./@".contains(c)) {
        true => word,
        false => in_quotes(&word),
    }
}

fn in_quotes(word: &str) -> String {
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}

/// The words of a command as they are written, quotes included.
fn words_of(command: &str) -> Vec<&str> {
    let mut open = None;
    let words = command.split(move |c: char| {
        if open == Some(c) || (open.is_none() && "\"'".contains(c)) {
            open = open.xor(Some(c));
        }
        open.is_none() && c.is_whitespace()
    });
    words.filter(|word| !word.is_empty()).collect()
}
