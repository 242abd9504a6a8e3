//! A run as GitHub Actions annotations.

use super::console::FAILURE_LIMIT;
use crate::base::words::ranges;
use crate::formats::bundle::Report;
use crate::formats::bundle::failures::{Failure, Scope};
use crate::formats::bundle::statements::package_of;
use crate::formats::bundle::verdict::Outcome;
use crate::formats::go_events::place_of;
use crate::show::verdict::github::{data, property};

/// Finds the files that Go's output names.
pub trait SourceRoot {
    /// The path in the repository of a file that is there. `file` is absolute, or else relative to
    /// the folder of `package`, or with no package to the work folder.
    fn locate(&self, package: Option<&str>, file: &str) -> Option<String>;
}

impl Report {
    /// The verdict, then an annotation for each failure, problem and file with uncovered changes.
    #[doc(hidden)]
    pub fn github(&self, root: &dyn SourceRoot) -> String {
        let (level, title) = match self.outcome() {
            Outcome::Passed => ("notice", "Parity go passed"),
            Outcome::Failed => ("error", "Parity go failed"),
            Outcome::Incomplete => ("error", "Parity go is incomplete"),
        };
        let totals = self.totals().into_iter().map(|(name, value)| format!("\n{name}: {value}"));
        // First, because GitHub keeps only ten errors of a step.
        let mut commands = self.command(
            level,
            None,
            title,
            &(self.causes().join(". ") + &totals.collect::<String>()),
        );
        for failure in self.telling_failures().iter().take(FAILURE_LIMIT) {
            let message = failure.remark().map(|remark| format!("{remark}\n")).unwrap_or_default()
                + &failure.excerpt;
            let message = if message.is_empty() { failure.reason } else { message.trim_end() };
            commands += &self.command("error", place(failure, root), &failure.title(), message);
        }
        for problem in self.diagnostics().iter().take(FAILURE_LIMIT) {
            let level = if problem.is_error() { "error" } else { "warning" };
            let message = format!("{problem}\n{}", problem.help.as_deref().unwrap_or_default());
            commands += &self.command(level, None, "Parity go", message.trim_end());
        }
        commands.extend(self.uncovered_changes(root).take(FAILURE_LIMIT));
        commands
    }

    fn uncovered_changes(&self, root: &dyn SourceRoot) -> impl Iterator<Item = String> {
        self.changed.iter().flat_map(|changed| &changed.files).filter_map(move |(name, file)| {
            let missed = file.marks.iter().filter(|(_, has_run)| !**has_run);
            let lines: Vec<_> = missed.map(|(line, _)| *line).collect();
            let first = *lines.first()?;
            let path = root.locate(Some(package_of(name)), name.rsplit('/').next()?);
            let message = format!("No test runs these changed lines of {name}: {}", ranges(&lines));
            let message = self.settings.redactor.text(&message);
            let place = path.map(|path| (path, first));
            Some(self.command("warning", place, "Changed code is not covered", &message))
        })
    }

    fn command(
        &self,
        level: &str,
        place: Option<(String, u32)>,
        title: &str,
        message: &str,
    ) -> String {
        let place = place.map(|(path, line)| {
            format!("file={},line={line},", property(&self.settings.redactor.text(&path)))
        });
        let message = data(&message.replace('\t', "    "));
        format!("::{level} {}title={}::{message}\n", place.unwrap_or_default(), property(title))
    }
}

/// The line that the reason names, or else the first of the output that is in the repository.
fn place(failure: &Failure<'_>, root: &dyn SourceRoot) -> Option<(String, u32)> {
    let package = (failure.scope != Scope::Build).then_some(failure.package);
    // What a test logged before a panic is not where it failed.
    let after_reason = failure.excerpt.split_once(failure.reason).map(|(_, rest)| rest);
    let lines =
        [failure.reason].into_iter().chain(after_reason.unwrap_or(&failure.excerpt).lines());
    lines.filter_map(place_of).find_map(|(file, line)| Some((root.locate(package, file)?, line)))
}
