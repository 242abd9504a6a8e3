//! What the viewer makes of whatever files it is given.

mod picked;

use schemars::JsonSchema;
use serde::Serialize;

use super::files::list_project;
use super::viewer::picked::Picked;
use super::{CoverageChoice, TraceOptions, Workspace};
use crate::config::Config;
use crate::formats::artifact;
use crate::formats::artifact::{Conversion, Format, Options, Output, Reading, Validated};
use crate::formats::results::{Results, Strictness};
use crate::judge::ownership::CheckOptions;
use crate::judge::trace::Request;
use crate::show::page::coverage::PageCoverage;
use crate::show::page::{Page, PageStatus};
use crate::{Code, Diagnostic, Folder, Problems, Project, ProjectPath, Severity};

const BUNDLE: &str = "go-bundle";

/// Whether some files are valid, and the page that shows them.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Inspection {
    /// The one word that stands for all of it.
    headline: Headline,
    /// It lists every problem.
    page: Page,
    artifacts: Vec<InspectedArtifact>,
    /// The formats that [`download`] can be asked for.
    downloads: Vec<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Headline {
    /// A file is damaged, or is no report.
    Invalid,
    /// No verdict could be reached.
    Error,
    Failed,
    /// The files are sound, and no rule judges them.
    Valid,
    Passed,
}

#[derive(Debug, Serialize, JsonSchema)]
struct InspectedArtifact {
    path: ProjectPath,
    /// Null if it was not recognised.
    format: Option<&'static str>,
    valid: bool,
    /// Whether it records digests of its files, and they all match.
    verified: bool,
}

/// Validates and shows a project, or else each file and folder at the top of `files`.
pub fn inspect(files: &dyn Folder) -> Inspection {
    let (mut artifacts, mut writable) = (Vec::new(), Vec::from_iter(Format::writable()));
    let page = Page::new("No files").filled(|page, problems| {
        let picked = Picked::new(files)?;
        page.title = picked.title();
        let (artifacts, writable) = (&mut artifacts, &mut writable);
        Inspector { picked: &picked, page, artifacts, writable, problems }.run()
    });
    let coverage = page.coverage.as_ref();
    let is_offered = |format: &Format| match format {
        _ if !page.has_verdict() => false,
        // It needs the name of a test.
        Format::Report => false,
        Format::PerTest | Format::ParityJson => coverage.is_some_and(PageCoverage::names_tests),
        _ if format.holds_results() => page.results.is_some(),
        _ => coverage.is_some() || page.statements.is_some(),
    };
    let downloads = writable.into_iter().filter(is_offered).map(Format::name).collect();
    let headline = match page.status {
        _ if artifacts.iter().any(|artifact| !artifact.valid) => Headline::Invalid,
        PageStatus::Error => Headline::Error,
        PageStatus::Failed => Headline::Failed,
        PageStatus::Unjudged => Headline::Valid,
        PageStatus::Passed => Headline::Passed,
    };
    Inspection { headline, page, artifacts, downloads }
}

/// Converts what [`inspect`] shows of `files`.
pub fn download(files: &dyn Folder, to: Format) -> Result<Output, Diagnostic> {
    let (picked, mut problems) = (Picked::new(files)?, Problems::default());
    let config = picked.config(&mut problems)?;
    let folder = picked.project_folder();
    let project = list_project(&folder, &config.as_ref().map(Config::folders).unwrap_or_default())?;
    let inputs = validate(&picked, config.as_ref())?;
    let inputs: Vec<_> =
        inputs.iter().filter_map(|input| input.holding(&picked, to.holds_results())).collect();
    let project =
        if to.holds_results() { project } else { with_guessed_roots(project, &picked, &inputs)? };
    let mut conversion = Conversion::new(to, &project, Options::default())?;
    for path in inputs {
        unless_absent(conversion.add(picked.artifact(path)?, &mut problems))?;
    }
    conversion.finish()
}

struct Input {
    path: ProjectPath,
    validated: Validated,
}

impl Input {
    /// Its path, if it may hold results, or else coverage. A folder may hold both.
    fn holding(&self, picked: &Picked<'_>, results: bool) -> Option<&ProjectPath> {
        let format: Format = self.validated.format?.parse().ok()?;
        let holds = if results { format.holds_results() } else { format.holds_coverage() };
        (holds || !picked.is_file(&self.path)).then_some(&self.path)
    }
}

/// A project's coverage, or else all that was given.
fn validate(picked: &Picked<'_>, config: Option<&Config>) -> Result<Vec<Input>, Diagnostic> {
    let paths = match (config, picked.bundle()?) {
        // Its JUnit file, unlike its events, is never green when the run was not.
        (None, Some(bundle)) => ["junit.xml", "coverage.out"]
            .into_iter()
            .filter_map(|name| Some(bundle.join(&ProjectPath::parse(name)?)))
            .filter(|path| picked.is_file(path))
            .collect(),
        (Some(config), _) => {
            Vec::from_iter(picked.find(config.find_coverage(|path| picked.find(path).is_some())?))
        }
        (None, None) => picked.entries().into_iter().flat_map(|path| picked.sets(path)).collect(),
    };
    let requirements = picked.requirements();
    let mut inputs = Vec::new();
    for path in paths
        .into_iter()
        .filter(|path| !requirements.contains(path) && Some(path) != picked.accepted().as_ref())
    {
        let validated = artifact::validate(picked.artifact(&path)?, Strictness::default());
        inputs.push(Input { path, validated });
    }
    // Beside a report, a folder with none is the sources.
    let is_sources =
        |input: &Input| input.validated.problems.iter().any(|one| one.is(Code::NoReport));
    if !inputs.iter().all(is_sources) {
        inputs.retain(|input| !is_sources(input));
    }
    if inputs.is_empty() {
        return Err(Code::NoReport
            .error("there are requirements, and no test results")
            .with_help("give a JUnit file with them"));
    }
    Ok(inputs)
}

struct Inspector<'a> {
    picked: &'a Picked<'a>,
    page: &'a mut Page,
    artifacts: &'a mut Vec<InspectedArtifact>,
    writable: &'a mut Vec<Format>,
    problems: &'a mut Problems,
}

impl Inspector<'_> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        if let Some(path) = self.picked.bundle()? {
            return self.show_bundle(path);
        }
        let folder = self.picked.project_folder();
        if let Some(config) = self.picked.config(self.problems)? {
            let workspace = Workspace::with_config(&folder, Some(config), self.problems)?;
            return self.show_project(&workspace);
        }
        let inputs = validate(self.picked, None)?;
        for Input { path, validated } in &inputs {
            let Validated { format, valid, problems, .. } = validated;
            let verified = *valid && *format == Some(BUNDLE);
            self.artifacts.push(InspectedArtifact {
                path: path.clone(),
                format: *format,
                valid: *valid,
                verified,
            });
            // Reading the folder makes an error of this warning.
            self.problems
                .extend(problems.iter().filter(|one| !one.is(Code::UnfinishedRun)).cloned());
        }
        if self.problems.has_errors() {
            return Ok(());
        }
        let reports: Vec<_> =
            inputs.iter().filter_map(|input| input.holding(self.picked, false)).collect();
        let project = with_guessed_roots(list_project(&folder, &[])?, self.picked, &reports)?;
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
        }
        self.trace(Request { coverage: reading.as_ref(), ..Request::default() }, &inputs, kept)
    }

    /// The page of `parity report`.
    fn show_project(&mut self, workspace: &Workspace<'_>) -> Result<(), Diagnostic> {
        let loaded = workspace
            .load(CoverageChoice::default().with_digests(), self.problems)
            .inspect_err(|error| {
                // A failed run leaves nothing to read, and nothing that is damaged.
                let damaged =
                    workspace.find_coverage().ok().filter(|_| !error.is(Code::StaleReports));
                self.artifacts.extend(damaged.map(|artifact| {
                    let path = self.picked.in_project(artifact.name());
                    let Validated { format, valid, .. } =
                        artifact::validate(artifact, Strictness::default());
                    InspectedArtifact { path, format, valid, verified: false }
                }));
            })?;
        let reading = &loaded.reading;
        self.artifacts.push(InspectedArtifact {
            path: self.picked.in_project(&loaded.name),
            format: Some(reading.format.name()),
            valid: true,
            verified: reading.evidence.is_some(),
        });
        self.writable.retain(|format| format.has_lines_for(&reading.coverage));
        let mut trace = TraceOptions::default();
        if workspace.config()?.tracing.requirements.is_empty() {
            trace.requirements = self.picked.artifacts(&self.picked.requirements())?;
        }
        let check = CheckOptions::default();
        let shown = workspace.add_check(self.page, &loaded, &check, self.problems).and_then(|()| {
            workspace.add_trace(self.page, Some(&loaded), &check, trace, self.problems)
        });
        if self.page.coverage.is_none() && reading.require_passed_run().is_ok() {
            // Stale reports give no verdict, and are still worth a look.
            self.page.coverage = Some(PageCoverage::unjudged(workspace.project(), reading));
            return shown;
        }
        self.unless_only_untraced(shown)
    }

    /// Nobody asked for the requirements that were found, so coverage with no results keeps its verdict.
    fn unless_only_untraced(&mut self, traced: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        match traced {
            Err(error) if error.is(Code::NoResults) && self.page.coverage.is_some() => {
                self.problems.push(Diagnostic { severity: Severity::Warning, ..error });
                Ok(())
            }
            traced => traced,
        }
    }

    fn show_bundle(&mut self, path: ProjectPath) -> Result<(), Diagnostic> {
        let shown = crate::show::go::page(&self.picked.beneath(&path), self.problems);
        let valid = shown.as_ref().is_ok_and(Page::has_verdict);
        self.artifacts.push(InspectedArtifact {
            path,
            format: Some(BUNDLE),
            valid,
            verified: valid,
        });
        let title = std::mem::replace(self.page, shown?).title;
        if self.page.title.is_empty() {
            self.page.title = title;
        }
        Ok(())
    }

    /// Merges all coverage, and gives the per-test folder whose evidence it has.
    fn read_coverage<'i>(
        &mut self,
        inputs: &'i [Input],
        project: &Project<'_>,
    ) -> Result<(Option<Reading>, Option<&'i ProjectPath>), Diagnostic> {
        let paths: Vec<_> =
            inputs.iter().filter_map(|input| input.holding(self.picked, false)).collect();
        let (mut merged, mut kept) = (None::<Reading>, None);
        for path in paths {
            let read =
                artifact::read_coverage(self.picked.artifact(path)?, project, None, self.problems);
            let Some(reading) = unless_absent(read)? else { continue };
            reading.require_passed_run()?;
            if let Some(evidence) = &reading.evidence {
                let has_digests = self.picked.is_set(path);
                let listed = self.artifacts.iter_mut().filter(|one| one.path == *path);
                listed.for_each(|one| one.verified = has_digests);
                match evidence.require_whole() {
                    Ok(()) => kept = kept.or(Some(path).filter(|_| merged.is_none())),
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
        Ok((merged, kept))
    }

    fn coverage_digests(
        &self,
        inputs: &[Input],
    ) -> Result<Vec<(String, crate::Digest)>, Diagnostic> {
        let mut digests = Vec::new();
        for path in inputs.iter().filter_map(|input| input.holding(self.picked, false)) {
            digests.extend(self.picked.artifact(path)?.digested()?.1.finish()?);
        }
        Ok(digests)
    }

    fn trace(
        &mut self,
        request: Request<'_>,
        inputs: &[Input],
        kept: Option<&ProjectPath>,
    ) -> Result<(), Diagnostic> {
        let picked = self.picked;
        let paths: Vec<_> = inputs.iter().filter_map(|one| one.holding(picked, true)).collect();
        let is_one_run = kept.is_some() && paths.len() == 1;
        let requirements = picked.requirements();
        // A trace takes a per-test folder only whole and alone.
        if !is_one_run && paths.iter().any(|path| picked.is_set(path)) {
            if let Some(path) = requirements.first() {
                let message = "requirements are traced from one whole run, and this is not one";
                let help = "join shards with `parity merge`, and give no other results";
                let warning = Diagnostic::warning("untraced-requirements", message);
                self.problems.push(warning.in_file(path).with_help(help));
            }
            let mut all = None::<Results>;
            for path in paths {
                let found = read_results(picked, path)?;
                found.into_iter().for_each(|results| all.get_or_insert_default().append(results));
            }
            all.iter().for_each(|results| self.page.add_judged_results(results));
            return Ok(());
        }
        let mut results = Vec::new();
        for path in paths.into_iter().filter(|_| !is_one_run) {
            if picked.is_file(path) || read_results(picked, path)?.is_some() {
                results.push(picked.artifact(path)?);
            }
        }
        let kept = kept.map(|path| (path.as_str(), picked.beneath(path)));
        let request = Request {
            results,
            requirement_files: picked.artifacts(&requirements)?,
            accepted: picked.accepted().map(|path| picked.artifact(&path)).transpose()?,
            coverage_digests: self.coverage_digests(inputs)?,
            kept: kept.as_ref().map(|(name, folder)| (*name, folder as &dyn Folder)),
            ..request
        };
        let traced = self.page.add_trace(request, self.problems);
        self.unless_only_untraced(traced)
    }
}

/// Validation has listed their problems.
fn read_results(picked: &Picked<'_>, path: &ProjectPath) -> Result<Option<Results>, Diagnostic> {
    let mut listed = Problems::default();
    let read = artifact::read_results(picked.artifact(path)?, Strictness::default(), &mut listed);
    unless_absent(read.map(|reading| reading.results))
}

/// Coverage that came without its project has nothing to place absolute paths by.
fn with_guessed_roots<'a>(
    project: Project<'a>,
    picked: &Picked<'_>,
    reports: &[&ProjectPath],
) -> Result<Project<'a>, Diagnostic> {
    if picked.is_project() {
        return Ok(project);
    }
    let reports = reports.iter().map(|path| picked.artifact(path)).collect::<Result<_, _>>()?;
    let roots = artifact::guess_roots(reports, &project);
    Ok(project.with_guessed_roots(roots))
}

/// A folder that lacks the kind of report that was asked for is no error here.
fn unless_absent<T>(result: Result<T, Diagnostic>) -> Result<Option<T>, Diagnostic> {
    match result {
        Err(error) if error.is(Code::NoReport) => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    fn lcov(records: &str) -> String {
        let section = |record: &str| {
            let (path, hits) = record.split_once('=').unwrap();
            format!(
                "TN:\nSF:{path}\nDA:1,{hits}\nLF:1\nLH:{}\nend_of_record\n",
                u8::from(hits != "0")
            )
        };
        records.split(' ').map(section).collect()
    }

    /// The page and the download must both have just these files, with these hits.
    #[track_caller]
    fn check(files: &[(&str, &str)], expected: &str) {
        let (folder, mut written) = (testing::folder(files), Vec::new());
        let Output::File(document) = download(&folder, Format::Lcov).unwrap() else { panic!() };
        document.write(&mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), lcov(expected));
        let page = serde_json::to_value(inspect(&folder).page).unwrap();
        let shown =
            page["coverage"]["files"].as_array().unwrap().iter().map(|file| file["path"].as_str());
        assert!(
            std::collections::BTreeSet::from_iter(shown)
                .into_iter()
                .eq(expected.split(' ').map(|record| record.split('=').next())),
            "{page}"
        );
    }

    #[test]
    fn reports_with_no_sources_are_placed_together() {
        let xml = "<coverage><sources><source>/ci/shop/pkg</source></sources><packages><class filename='a.py'>\
            <lines><line number='1' hits='1'/></lines></class></packages></coverage>";
        for name in ["a.xml", "z.xml"] {
            check(&[(name, xml), ("m.info", &lcov("pkg/a.py=1"))], "pkg/a.py=2");
        }
        for (one, other, expected) in [
            (
                "/ci/shop/web/a.js=1",
                "/ci/shop/api/a.js=0 /ci/shop/b.js=0",
                "api/a.js=0 b.js=0 web/a.js=1",
            ),
            ("/ci/shop/src/a.js=1", "/ci/shop/src/b/c.js=0", "src/a.js=1 src/b/c.js=0"),
            (r"C:\ci\src\a.js=1", "/home/ci/src/a.js=1", "src/a.js=2"),
            ("/a/b.c=1", "/usr/d.h=0", "a/b.c=1 usr/d.h=0"),
            ("https://host/0a1b/src/a.cs=1", "https://host/0a1b/b.cs=0", "b.cs=0 src/a.cs=1"),
        ] {
            check(&[("1.info", &lcov(one)), ("2.info", &lcov(other))], expected);
        }
    }

    #[test]
    fn each_package_keeps_its_own_report() {
        let (missed, ran) = (lcov("lib/a.js=0"), lcov("lib/a.js=1"));
        let files = [
            ("shop/lcov.info", &*missed),
            ("shop/lib/a.js", "a"),
            ("shop/pay/lcov.info", &ran),
            ("shop/pay/lib/a.js", "a"),
        ];
        check(&files, "lib/a.js=0 pay/lib/a.js=1");
    }
}
