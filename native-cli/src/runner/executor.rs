//! Runs one job's tests, each by its command or through a runner that stays started.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use parity_core::Diagnostic;
use parity_core::internal::{ADAPTERS, Call, Step, adapter_folder};
use tokio::process::Command;

use super::logs::Logs;
use super::safe_paths;
use crate::publish::{self, Access, unwritable};
use crate::supervisor::{Answer, Ending, Finished, SHELL, Server, Supervisor};

/// Linux refuses an argument much longer than this, so a longer command goes into a file.
const COMMAND_LIMIT: usize = 100_000;

type Env = BTreeMap<String, String>;
/// A command and its environment.
type Key = (String, Env);

/// What to run. The environment is the config's.
pub(super) enum Task<'a> {
    /// `test.command`, or a [`Call::inventory`].
    Command(Step),
    /// A test of a built-in runner.
    Test(Call<'a>),
}

pub(super) struct Execution {
    pub(super) finished: Finished,
    /// What a user would run to see the same.
    pub(super) command: String,
    /// Without the start of the runner, or its build.
    pub(super) duration: Duration,
    /// Why the runner could not stay started.
    pub(super) unfit: Option<String>,
    /// Where a preparation failed and the test never started: whether that was a build.
    pub(super) failed_in_build: Option<bool>,
}

/// What the jobs of one run find out once.
#[derive(Default)]
pub(super) struct Shared {
    /// Each with whether it is a build.
    prepared: Mutex<BTreeMap<(Key, bool), Slot>>,
    unfit: Mutex<BTreeMap<Key, String>>,
}

type Prepared = Result<Arc<Printed>, Diagnostic>;

/// The first job that needs a preparation fills it in, and the others wait.
type Slot = Arc<OnceLock<Prepared>>;

struct Printed {
    ending: Ending,
    status: ExitStatus,
    stdout: String,
    stderr: Vec<u8>,
}

pub(super) struct Executor<'a> {
    supervisor: &'a Supervisor,
    root: &'a Path,
    shared: Arc<Shared>,
    server: Option<(Key, Server<'a>)>,
}

/// What one run of a task has to hand.
pub(super) struct Setting<'s> {
    pub(super) env: &'s Env,
    /// For a build or a runner's start.
    pub(super) timeout: Duration,
    /// For the test itself.
    pub(super) limit: Duration,
    pub(super) logs: &'s mut Logs,
}

impl<'a> Executor<'a> {
    pub(super) fn new(supervisor: &'a Supervisor, root: &'a Path, shared: Arc<Shared>) -> Self {
        Self { supervisor, root, shared, server: None }
    }

    /// Has the next test build again, since a source has changed.
    pub(super) fn forget_builds(&self) {
        locked(&self.shared.prepared).retain(|(_, is_build), _| !is_build);
    }

    pub(super) fn execute(
        &mut self,
        task: &Task<'_>,
        setting: &mut Setting<'_>,
    ) -> Result<Execution, Diagnostic> {
        let call = match task {
            Task::Command(step) => return self.alone(&step.command, &step.env, setting),
            Task::Test(call) => call,
        };
        let mut printed = Vec::new();
        for step in call.preparations()? {
            let prepared = self.prepare(&step, setting)?;
            let Printed { ending, status, stdout, stderr } = &*prepared;
            if *ending != Ending::Exited || !status.success() {
                // Output with a NUL is `cargo.sh`'s records. They hold the environment, so they stay out of the log.
                let shown = if stdout.contains('\0') { "" } else { stdout };
                let Logs { stdout: out, stderr: err, .. } = &mut setting.logs;
                (out.file.write_all(shown.as_bytes()).and(err.file.write_all(stderr)))
                    .map_err(cannot_run)?;
                let finished = Finished {
                    ending: *ending,
                    status: *status,
                    drained: true,
                    capture_error: None,
                };
                return Ok(Execution {
                    finished,
                    command: step.command,
                    duration: Duration::ZERO,
                    unfit: None,
                    failed_in_build: Some(step.is_build),
                });
            }
            printed.push(prepared);
        }
        let printed = printed.iter().map(|prepared| &*prepared.stdout);
        let Step { command, env, .. } = call.command(&printed.collect::<Vec<_>>())?;
        let mut unfit = None;
        if let Some(server) = call.server()? {
            let key = (server.command, setting.env.clone());
            unfit = self.start(&key, setting).map_err(cannot_run)?;
            if let Some((_, server)) = &mut self.server {
                let (started, Logs { stdout, stderr, .. }) = (Instant::now(), &mut setting.logs);
                let answer =
                    server.ask(&call.request(), setting.limit, &mut stdout.file, &mut stderr.file);
                self.server.take_if(|(_, server)| !server.is_open());
                if let Answer::Finished(finished) = answer.map_err(cannot_run)? {
                    return Ok(Execution {
                        finished,
                        command,
                        duration: started.elapsed(),
                        unfit,
                        failed_in_build: None,
                    });
                }
            }
        }
        Ok(Execution { unfit, ..self.alone(&command, &env, setting)? })
    }

    fn alone(
        &self,
        command: &str,
        env: &Env,
        setting: &mut Setting<'_>,
    ) -> Result<Execution, Diagnostic> {
        let mut run = || {
            let mut script = None;
            let mut shell = self.shell(setting.env, env);
            match command.len() > COMMAND_LIMIT {
                true => {
                    let file = script.insert(tempfile::NamedTempFile::new()?);
                    file.write_all(command.as_bytes())?;
                    shell.arg(file.path())
                }
                false => shell.arg("-c").arg(command),
            };
            let (started, Logs { stdout, stderr, .. }) = (Instant::now(), &mut setting.logs);
            let mut finished = self.supervisor.run(
                shell,
                Some(setting.limit),
                &mut stdout.file,
                &mut stderr.file,
            )?;
            finished.capture_error.take().map_or(Ok(()), Err)?;
            Ok(Execution {
                finished,
                command: command.into(),
                duration: started.elapsed(),
                unfit: None,
                failed_in_build: None,
            })
        };
        run().map_err(cannot_run)
    }

    /// Runs the step, unless a job has. One that comes meanwhile waits for it.
    fn prepare(&self, step: &Step, setting: &Setting<'_>) -> Prepared {
        let key = (step.command.clone(), setting.env.clone());
        let slot = locked(&self.shared.prepared).entry((key, step.is_build)).or_default().clone();
        slot.get_or_init(|| {
            let (mut shell, mut stdout, mut stderr) =
                (self.shell(setting.env, &step.env), Vec::new(), Vec::new());
            shell.arg("-c").arg(&step.command);
            let finished =
                self.supervisor.run(shell, Some(setting.timeout), &mut stdout, &mut stderr);
            let Finished { ending, status, .. } = finished.map_err(cannot_run)?;
            let stdout = String::from_utf8_lossy(&stdout).into_owned();
            Ok(Arc::new(Printed { ending, status, stdout, stderr }))
        })
        .clone()
    }

    /// Has this server running, or else gives the reason why it cannot.
    fn start(&mut self, key: &Key, setting: &Setting<'_>) -> io::Result<Option<String>> {
        self.server.take_if(|(running, _)| running != key);
        let known = locked(&self.shared.unfit).get(key).cloned();
        if self.server.is_some() || known.is_some() {
            return Ok(known);
        }
        let mut shell = self.shell(setting.env, &Env::new());
        shell.arg("-c").arg(&key.0);
        let (mut server, mut errors) = (Server::start(self.supervisor, shell)?, Vec::new());
        let reason = match server.ask("", setting.timeout, &mut io::sink(), &mut errors)? {
            Answer::Ready => {
                self.server = Some((key.clone(), server));
                return Ok(None);
            }
            Answer::Unfit(reason) => reason,
            _ => {
                let errors = String::from_utf8_lossy(&errors);
                let error = errors.lines().map(str::trim).rfind(|line| line.contains("Error"));
                format!("it did not start ({})", error.unwrap_or("no error was printed"))
            }
        };
        locked(&self.shared.unfit).insert(key.clone(), reason.clone());
        Ok(Some(reason))
    }

    fn shell(&self, configured: &Env, added: &Env) -> Command {
        let mut shell = Command::new(SHELL);
        shell.envs(configured).envs(added).current_dir(self.root).env("PWD", self.root);
        shell
    }
}

/// Puts the runners' scripts where their commands name them.
pub(super) fn install_adapters(root: &Path) -> Result<(), Diagnostic> {
    let folder = safe_paths::without_links(root, adapter_folder())?;
    std::fs::create_dir_all(&folder).map_err(|cause| unwritable(adapter_folder(), &cause))?;
    for (name, text) in ADAPTERS {
        let path = folder.join(name);
        if std::fs::read(&path).ok().is_none_or(|found| found != text.as_bytes()) {
            publish::file(&path, Access::Shared, |output| output.write_all(text.as_bytes()))?;
        }
        // Cargo starts one by itself, and a restored folder may have lost its modes.
        let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(&path, mode)
            .map_err(|cause| unwritable(path.display(), &cause))?;
    }
    Ok(())
}

fn locked<T>(value: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_run(cause: io::Error) -> Diagnostic {
    let message = format!("cannot be run, or its output cannot be logged: {cause}");
    Diagnostic::error("cannot-run", message)
}
