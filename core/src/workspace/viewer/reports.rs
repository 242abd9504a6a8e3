//! Artifacts that come with no project: each is validated, and all are shown together.

use super::inputs::Input;
use super::picked::{Picked, join};
use super::{Inspector, unless_absent};
use crate::formats::artifact::{self, Reading, Validated};
use crate::formats::results::{Results, Strictness};
use crate::judge::trace::Request;
use crate::show::page::PageStatus;
use crate::show::page::coverage::PageCoverage;
use crate::workspace::files::list_project;
use crate::{Diagnostic, Folder, Problems, Project};

/// The inputs whose coverage is shown. A Go bundle counts statements, which do not add up with lines.
pub(super) fn with_coverage(inputs: &[Input]) -> Vec<&Input> {
    let has_bundle = inputs.iter().any(Input::is_bundle);
    inputs.iter().filter(|one| one.has_coverage() && one.is_bundle() == has_bundle).collect()
}

/// Coverage that came without its project has nothing to place absolute paths by.
pub(super) fn with_guessed_roots<'a>(
    project: Project<'a>,
    picked: &Picked<'_>,
    inputs: &[&Input],
) -> Result<Project<'a>, Diagnostic> {
    let reports = inputs.iter().map(|input| input.artifact(picked)).collect::<Result<_, _>>()?;
    let roots = artifact::guess_roots(reports, &project);
    Ok(project.with_guessed_roots(roots))
}

impl Inspector<'_> {
    pub(super) fn show_reports(&mut self) -> Result<(), Diagnostic> {
        let mut bundle = None;
        for input in self.inputs {
            if input.is_bundle() {
                bundle = Some(self.verify_bundle(&input.path));
                continue;
            }
            let Validated { format, valid, problems, .. } =
                artifact::validate(input.artifact(self.picked)?, Strictness::default());
            self.list(&input.path, format, valid, false);
            self.problems.extend(problems);
        }
        match bundle.transpose()? {
            Some(page) => {
                let title = std::mem::replace(self.page, page).title;
                if self.page.title.is_empty() {
                    self.page.title = title;
                }
                self.show_beside_bundle()
            }
            None if self.problems.has_errors() => Ok(()),
            None => self.show_merged(),
        }
    }

    fn show_beside_bundle(&mut self) -> Result<(), Diagnostic> {
        let others = || self.inputs.iter().filter(|input| !input.is_bundle());
        for (path, _) in
            others().flat_map(|one| &one.reports).filter(|(_, one)| one.holds_coverage())
        {
            self.ledger.pass_over(path, "Only the Go bundle's coverage is shown.");
        }
        let has_more = others().any(Input::has_results) || !self.picked.requirements.is_empty();
        match has_more && self.page.has_verdict() && !self.problems.has_errors() {
            true => self.trace(None, None),
            false => Ok(()),
        }
    }

    fn show_merged(&mut self) -> Result<(), Diagnostic> {
        let (picked, folder) = (self.picked, self.picked.project_folder());
        let inputs = with_coverage(self.inputs);
        let project = with_guessed_roots(list_project(&folder, &[])?, picked, &inputs)?;
        project
            .guessed_roots()
            .iter()
            .for_each(|root| self.page.add_fact("Paths start from", root));
        let (reading, kept) = self.read_coverage(&inputs, &project)?;
        if let Some(reading) = &reading {
            self.writable.retain(|format| format.has_lines_for(&reading.coverage));
            self.page
                .find(PageStatus::Unjudged, "With no parity.yaml, no rule judges this coverage");
            self.page.coverage = Some(PageCoverage::unjudged(&project, reading));
            let placing = project.named("go.mod").iter();
            let sources = reading.coverage.files.keys().chain(placing);
            self.ledger.read(
                sources
                    .map(|path| join(&picked.root, path.as_str()))
                    .filter(|path| picked.files.contains(path)),
            );
        }
        self.trace(reading.as_ref(), kept)
    }

    /// Merges all coverage, and gives the per-test folder whose evidence it has.
    fn read_coverage<'i>(
        &mut self,
        inputs: &[&'i Input],
        project: &Project<'_>,
    ) -> Result<(Option<Reading>, Option<&'i Input>), Diagnostic> {
        let (mut merged, mut kept) = (None::<Reading>, None);
        let mut empty = artifact::EmptyReports::default();
        for input in inputs {
            let (path, artifact) = (&input.path, input.artifact(self.picked)?);
            let read = artifact::read_coverage(artifact, project, None, self.problems);
            let Some(reading) = empty.set_aside(unless_absent(read))?.flatten() else { continue };
            reading.require_passed_run()?;
            if let Some(evidence) = &reading.evidence {
                let listed = self.artifacts.iter_mut().filter(|one| one.path == *path);
                listed.for_each(|one| one.verified = one.format == input.format());
                match evidence.require_whole() {
                    Ok(()) => kept = kept.or(Some(*input).filter(|_| merged.is_none())),
                    // One shard is a valid artifact, though nothing can pass by it.
                    Err(partial) => {
                        let text = format!("In {path}, {}", partial.message);
                        self.page.find(PageStatus::Unjudged, text);
                    }
                }
            }
            match &mut merged {
                Some(merged) => merged.merge(reading).map_err(|error| error.in_file(path))?,
                None => merged = Some(reading),
            }
        }
        if merged.is_some() {
            empty.warn(self.problems);
        }
        empty.refuse()?;
        Ok((merged, kept))
    }

    fn trace(
        &mut self,
        coverage: Option<&Reading>,
        kept: Option<&Input>,
    ) -> Result<(), Diagnostic> {
        let picked = self.picked;
        let mut inputs: Vec<_> = self.inputs.iter().filter(|input| input.has_results()).collect();
        if matches!((&inputs[..], kept), ([only], Some(kept)) if std::ptr::eq(*only, kept)) {
            inputs.clear();
        } else if inputs.iter().any(|input| input.is_set())
            || coverage
                .and_then(|one| one.evidence.as_ref())
                .is_some_and(|one| one.require_whole().is_err())
        {
            return self.show_untraced(&inputs);
        }
        let mut coverage_digests = Vec::new();
        for input in with_coverage(self.inputs).into_iter().filter(|_| coverage.is_some()) {
            coverage_digests.extend(input.artifact(picked)?.digested()?.1.finish()?);
        }
        let kept = kept.map(|input| (input.path.as_str(), picked.beneath(&input.path)));
        let request = Request {
            results: inputs.iter().map(|input| input.results(picked)).collect::<Result<_, _>>()?,
            requirement_files: picked.requirement_files()?,
            accepted: picked.accepted().map(|path| picked.file(&path)).transpose()?,
            coverage,
            coverage_digests,
            kept: kept.as_ref().map(|(name, folder)| (*name, folder as &dyn Folder)),
            ..Request::default()
        };
        let traced = self.page.add_trace(request, self.problems);
        self.unless_only_untraced(traced)
    }

    /// A trace takes a per-test folder only whole and alone.
    fn show_untraced(&mut self, inputs: &[&Input]) -> Result<(), Diagnostic> {
        if let Some(path) = self.picked.requirements.first() {
            let message = "requirements are traced from one whole run, and this is not one";
            let help = "join shards with `parity merge`, and give no other results";
            let warning = Diagnostic::warning("untraced-requirements", message);
            self.problems.push(warning.in_file(path).with_help(help));
        }
        let mut all = None::<Results>;
        for input in inputs {
            // Validation has listed their problems.
            let (artifact, listed) = (input.results(self.picked)?, &mut Problems::default());
            let read = artifact::read_results(artifact, Strictness::default(), listed)?;
            all.get_or_insert_default().append(read.results);
        }
        all.inspect(|results| self.page.add_judged_results(results));
        Ok(())
    }
}
