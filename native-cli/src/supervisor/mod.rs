//! The one place that starts, watches and ends test processes.

mod group;
mod processes;
mod server;
mod signals;

use std::future::pending;
use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use parity_core::Diagnostic;
use rustix::process::Signal as Request;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::time::sleep;

use self::group::{Group, Watchdog};
pub(crate) use self::processes::total_memory;
pub(crate) use self::server::{Answer, Server};
pub(crate) use self::signals::Signal;
use self::signals::Signals;

/// How long a group has between TERM and KILL, and how long a daemon may hold the pipes.
const GRACE: Duration = Duration::from_secs(2);

/// By its full path, since `test.env` may replace PATH.
pub(crate) const SHELL: &str = "/bin/sh";

pub(crate) struct Supervisor {
    runtime: Runtime,
    signals: Signals,
    cancelled: watch::Sender<bool>,
    watchdog: Watchdog,
    interrupts: bool,
}

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    /// The child's own, also when it was made to end.
    pub(crate) status: ExitStatus,
    /// False if the output may be cut short, as when a daemon held the pipes open.
    pub(crate) drained: bool,
    /// Why the output could not be copied. The group was then killed, and counts as cancelled.
    pub(crate) capture_error: Option<io::Error>,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited,
    TimedOut,
    Cancelled,
}

impl Supervisor {
    /// From here on, SIGINT, SIGTERM and SIGHUP no longer end this process by themselves.
    pub(crate) fn start() -> Result<Self, Diagnostic> {
        let start = || {
            // The worker notices signals while the main thread reads and writes reports.
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()?;
            Ok(Self {
                signals: Signals::listen(&runtime)?,
                cancelled: watch::Sender::new(false),
                watchdog: Watchdog::start()?,
                interrupts: false,
                runtime,
            })
        };
        start().map_err(|cause: io::Error| {
            Diagnostic::error("cannot-run", format!("cannot start processes: {cause}"))
        })
    }

    /// Children are asked to stop with INT. TERM is for what they leave behind.
    pub(crate) fn interrupting(self) -> Self {
        Self { interrupts: true, ..self }
    }

    /// The first signal that asked Parity to stop.
    pub(crate) fn signal(&self) -> Option<Signal> {
        self.signals.first()
    }

    pub(crate) fn require_no_signal(&self) -> Result<(), Diagnostic> {
        self.signal().map_or(Ok(()), |signal| {
            Err(Diagnostic::error("cancelled", format!("cancelled by {signal}")))
        })
    }

    /// Kills each running child that holds more than `limit` bytes with all that it started.
    pub(crate) fn kill_larger_than(&self, limit: u64) {
        self.watchdog.kill_larger_than(limit);
    }

    /// Ends every running child as a signal would, and any that is started later.
    pub(crate) fn cancel(&self) {
        self.cancelled.send_replace(true);
    }

    /// Runs `command` in a process group of its own, copying its output as it arrives.
    /// However this returns, the group is gone. Several threads may call it at once.
    pub(crate) fn run(
        &self,
        command: Command,
        timeout: Option<Duration>,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<Finished> {
        self.run_with(command, Stdio::null(), timeout, stdout, stderr)
    }

    /// As [`Self::run`], with a standard input.
    pub(crate) fn run_with(
        &self,
        mut command: Command,
        stdin: Stdio,
        timeout: Option<Duration>,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<Finished> {
        self.runtime.block_on(async {
            command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.process_group(0).spawn()?;
            let group = Group::led_by(&child, &self.watchdog);
            let pipes = (child.stdout.take(), child.stderr.take());
            let closed = watch::Sender::new(false);
            let drain = async {
                if let Err(cause) = tokio::try_join!(copy(pipes.0, stdout), copy(pipes.1, stderr)) {
                    return cause;
                }
                closed.send_replace(true);
                pending().await
            };
            let (ending, drained, capture_error) = tokio::select! {
                watched = self.watch(&mut child, &group, timeout, &closed) => {
                    let (ending, drained) = watched?;
                    (ending, drained, None)
                }
                cause = drain => (Ending::Cancelled, false, Some(cause)),
            };
            Ok(Finished { ending, status: group.kill(&mut child).await?, drained, capture_error })
        })
    }

    /// Waits for `work`, or says what came first.
    async fn limit<T>(
        &self,
        work: impl Future<Output = T>,
        timeout: Option<Duration>,
    ) -> Result<T, Ending> {
        tokio::select! {
            biased;
            () = self.signals.reach(1) => Err(Ending::Cancelled),
            done = work => Ok(done),
            () = raised(&self.cancelled) => Err(Ending::Cancelled),
            () = sleep(timeout.unwrap_or_default()), if timeout.is_some() => Err(Ending::TimedOut),
        }
    }

    /// Waits for the child's end, and gives the group time to follow. Also says whether the
    /// output was read to its end.
    async fn watch(
        &self,
        child: &mut Child,
        group: &Group<'_>,
        timeout: Option<Duration>,
        closed: &watch::Sender<bool>,
    ) -> io::Result<(Ending, bool)> {
        let ending = self
            .limit(child.wait(), timeout)
            .await
            .map_or_else(Ok, |status| status.map(|_| Ending::Exited))?;
        let mut drained = false;
        let wind_down = async {
            if ending == Ending::Exited {
                // Something that the child left behind may still be writing its output.
                tokio::select! {
                    () = raised(closed) => drained = true,
                    () = self.signals.reach(1) => {}
                }
            } else if self.interrupts {
                group.ask(Request::INT);
                let _ = child.wait().await;
            }
            group.ask(Request::TERM);
            let _ = child.wait().await;
            group.emptied().await;
            raised(closed).await;
        };
        tokio::select! {
            () = wind_down => {}
            () = sleep(GRACE) => {}
            () = self.signals.reach(2) => {}
        }
        Ok((ending, drained || (ending != Ending::Exited && *closed.borrow())))
    }
}

async fn raised(flag: &watch::Sender<bool>) {
    let _ = flag.subscribe().wait_for(|raised| *raised).await;
}

async fn copy(pipe: Option<impl AsyncRead + Unpin>, sink: &mut dyn Write) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let mut buffer = vec![0; 64 << 10];
    loop {
        match pipe.read(&mut buffer).await? {
            0 => return sink.flush(),
            length => sink.write_all(&buffer[..length])?,
        }
    }
}
