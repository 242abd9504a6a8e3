//! Runs one job's trials in its copy of the project.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use parity_core::internal::{
    Bench, Finding, MutantRecord, MutationPlan, Observation, Trial, TrialEnding,
};
use parity_core::runs::PlannedTest;
use parity_core::{Diagnostic, ProjectPath};
use rustix::process::Signal;

use super::copy::ProjectCopy;
use super::progress::Progress;
use crate::disk::DiskFolder;
use crate::publish::unwritable;
use crate::runner::executor::{self, Execution, Executor, Setting, Task};
use crate::runner::logs::Logs;
use crate::runner::safe_paths;
use crate::runner::scratch::Scratch;
use crate::supervisor::{Ending, Supervisor};

/// What all jobs have to hand.
pub(super) struct Surroundings<'a> {
    pub(super) supervisor: &'a Supervisor,
    pub(super) root: &'a Path,
    pub(super) plan: &'a MutationPlan,
    pub(super) progress: &'a Progress,
    /// In place of each test's own.
    pub(super) timeout: Option<Duration>,
    pub(super) is_warm: bool,
}

pub(super) struct Job<'a> {
    around: &'a Surroundings<'a>,
    /// Its `{job}`.
    number: usize,
    copy: &'a ProjectCopy,
    /// With their commands for the copy, in path order.
    tests: &'a [PlannedTest<'a>],
    /// `None` until the copy is made.
    executor: Option<Executor<'a>>,
    /// The source that differs in the copy, with its own text and its present one.
    swapped: Option<(ProjectPath, Vec<u8>, Vec<u8>)>,
    writes: u64,
    pub(super) findings: Vec<Finding>,
    /// The command and the output of the last run that did not pass.
    pub(super) last_failure: String,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        around: &'a Surroundings<'a>,
        number: usize,
        copy: &'a ProjectCopy,
        tests: &'a [PlannedTest<'a>],
    ) -> Self {
        Self {
            around,
            number,
            copy,
            tests,
            executor: None,
            swapped: None,
            writes: 0,
            findings: Vec::new(),
            last_failure: String::new(),
        }
    }

    fn test(&self, file: &ProjectPath) -> Option<&'a PlannedTest<'a>> {
        self.tests.get(self.tests.binary_search_by(|test| test.file.cmp(file)).ok()?)
    }

    fn start(&mut self) -> Result<Executor<'a>, Diagnostic> {
        let root = &self.copy.root;
        self.copy.make().map_err(|cause| unwritable(root.display(), &cause))?;
        self.swapped = None;
        self.around.plan.require_same(&DiskFolder(root.clone()))?;
        safe_paths::create_state_folder(root)?;
        executor::install_adapters(root)?;
        Ok(Executor::new(self.around.supervisor, root, Default::default()))
    }

    /// Gives the copy this text for one source, and their own to all others. Says whether it wrote.
    fn swap(&mut self, source: &ProjectPath, text: &[u8]) -> Result<bool, Diagnostic> {
        let original = match self.swapped.take() {
            Some((path, original, present)) if path == *source && present == text => {
                self.swapped = Some((path, original, present));
                return Ok(false);
            }
            Some((path, original, _)) if path == *source => original,
            other => {
                other.map_or(Ok(()), |(path, original, _)| self.write(&path, &original))?;
                fs::read(self.copy.root.join(source.as_str()))
                    .map_err(|cause| Diagnostic::unreadable(source, &cause))?
            }
        };
        self.write(source, text)?;
        self.swapped = Some((source.clone(), original, text.to_vec()));
        Ok(true)
    }

    fn write(&mut self, source: &ProjectPath, text: &[u8]) -> Result<(), Diagnostic> {
        self.writes += 1;
        // Python takes a compiled file for current if the source has the same size and the same second.
        let own_second = SystemTime::UNIX_EPOCH + Duration::from_secs((1 << 30) + self.writes);
        let modified = if is_python(source) { own_second } else { SystemTime::now() };
        self.copy
            .replace(source.as_str(), text, modified)
            .map_err(|cause| unwritable(source, &cause))
    }

    /// Keeps tools from reaching back into the project.
    fn redirect(
        &self,
        source: &ProjectPath,
        env: &mut BTreeMap<String, String>,
    ) -> std::io::Result<()> {
        let root = &self.copy.root;
        if is_python(source) {
            // An editable install leads to the original, unless the copy comes first.
            let inherited = env
                .get("PYTHONPATH")
                .cloned()
                .or(env::var("PYTHONPATH").ok())
                .filter(|paths| !paths.is_empty());
            let first = import_root(root, source).to_string_lossy().into_owned();
            env.insert(
                "PYTHONPATH".into(),
                [first].into_iter().chain(inherited).collect::<Vec<_>>().join(":"),
            );
            env.insert("UV_NO_SYNC".into(), "1".into());
        } else if source.as_str().ends_with(".rs") {
            // Each job keeps its build from run to run, so dependencies are compiled once.
            let target = root.join("target");
            if target.symlink_metadata().is_err() {
                let kept = self.around.root.join(format!(
                    "{}-cargo/{}",
                    MutantRecord::FOLDER,
                    self.number
                ));
                fs::create_dir_all(&kept)
                    .and_then(|()| std::os::unix::fs::symlink(&kept, &target))?;
            }
            env.insert("CARGO_TARGET_DIR".into(), target.to_string_lossy().into());
            env.insert(
                "CARGO_LLVM_COV_TARGET_DIR".into(),
                target.join("llvm-cov-target").to_string_lossy().into(),
            );
        }
        Ok(())
    }

    fn observe(
        &mut self,
        executor: &mut Executor<'a>,
        trial: &Trial<'_>,
    ) -> Result<Observation, Diagnostic> {
        let (root, Surroundings { supervisor, timeout, is_warm, .. }) =
            (&self.copy.root, self.around);
        let test = self.test(trial.test).ok_or_else(|| {
            Diagnostic::error("no-tests", format!("{} is not among the tests", trial.test))
        })?;
        if self.swap(trial.source, trial.text)? {
            executor.forget_builds();
        }
        let scratch = Scratch::locate(root, &root.join(MutantRecord::FOLDER), test, self.number)?;
        let _claims = scratch.claim(root, test.coverage_is_folder())?;
        let (mut task, mut env) =
            scratch.task(test, *is_warm && test.own_placeholder().is_none())?;
        self.redirect(trial.source, &mut env)
            .map_err(|cause| unwritable(root.display(), &cause))?;
        if let Task::Test(call) = task {
            let request = serde_json::json!({ "cases": trial.cases, "mapsCases": trial.maps_cases, "root": root });
            fs::write(scratch.coverage.join("trial.json"), request.to_string())
                .map_err(|cause| unwritable(root.display(), &cause))?;
            task = Task::Test(call.with_swapped(trial.source));
        }
        let (timeout, mut logs) = (timeout.unwrap_or(test.timeout), Logs::create(root, test.file)?);
        let mut setting =
            Setting { env: &env, timeout, limit: trial.limit.unwrap_or(timeout), logs: &mut logs };
        let execution = executor.execute(&task, &mut setting)?;
        supervisor.require_no_signal()?;
        let output = logs.excerpt();
        if !execution.finished.status.success() {
            self.last_failure = format!("$ {}\n{output}", execution.command.trim_end());
        }
        let results = scratch.junit.as_ref().and_then(|path| fs::read(path).ok());
        let entered = fs::read(scratch.coverage.join("entered.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Observation::new(
            (test, trial.source),
            ending(&execution)?,
            execution.duration,
            &output,
            results,
            entered,
        )
    }
}

impl Bench for Job<'_> {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Observation, Diagnostic> {
        let mut executor = self.executor.take().map_or_else(|| self.start(), Ok)?;
        let observation = self.observe(&mut executor, trial)?;
        self.executor = Some(executor);
        Ok(observation)
    }

    fn reset(&mut self) {
        self.executor = None;
    }

    fn is_built_in(&self, test: &ProjectPath) -> bool {
        self.test(test).is_some_and(|test| test.built_in().is_some())
    }

    fn settle(&mut self, finding: Finding) {
        self.around.progress.advance(1);
        self.findings.push(finding);
    }
}

fn ending(
    Execution { finished, failed_in_build, .. }: &Execution,
) -> Result<TrialEnding, Diagnostic> {
    let (status, kill) = (finished.status, Signal::KILL.as_raw());
    Ok(match (finished.ending, failed_in_build, status.code()) {
        (Ending::Cancelled, ..) => {
            return Err(Diagnostic::error("cancelled", "the run was stopped"));
        }
        (Ending::Exited, Some(true), Some(1..126)) => TrialEnding::NotBuilt,
        (_, Some(_), _) => {
            return Err(Diagnostic::error(
                "cannot-run",
                format!("the runner could not start or build in time: {status}"),
            ));
        }
        (Ending::TimedOut, ..) => TrialEnding::Exhausted,
        // Parity and the kernel both kill a process that takes too much memory.
        (.., code) if status.signal() == Some(kill) || code == Some(128 + kill) => {
            TrialEnding::Exhausted
        }
        (.., code) => code.map_or(TrialEnding::Crashed, TrialEnding::Exited),
    })
}

fn is_python(source: &ProjectPath) -> bool {
    source.as_str().ends_with(".py")
}

/// The folder from which Python imports the source's package.
fn import_root(root: &Path, source: &ProjectPath) -> PathBuf {
    let path = root.join(source.as_str());
    let folders: Vec<_> =
        path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).collect();
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    let by_name =
        folders.iter().rfind(|folder| folder.ends_with("src") && !is_package(folder)).copied();
    let by_package = || folders.iter().rfind(|folder| is_package(folder))?.parent();
    by_name.or_else(by_package).unwrap_or(root).to_owned()
}
