//! The one place that starts, watches and ends test processes.

mod group;
mod signals;

use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use parity_core::Diagnostic;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::runtime::Runtime;
use tokio::time::{Instant, sleep, sleep_until};

use self::group::{Group, Watchdog};
pub(crate) use self::signals::Signal;
use self::signals::Signals;

/// How long a group has between TERM and KILL, and how long a daemon may hold the pipes.
const GRACE: Duration = Duration::from_secs(2);

/// By its full path, since `test.env` may replace PATH.
pub(crate) const SHELL: &str = "/bin/sh";

pub(crate) struct Supervisor {
    runtime: Runtime,
    signals: Signals,
    watchdog: Watchdog,
}

/// How a process ended.
pub(crate) enum Ending {
    Exited(ExitStatus),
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
            Ok(Self { signals: Signals::listen(&runtime)?, watchdog: Watchdog::start()?, runtime })
        };
        start().map_err(|cause: io::Error| {
            Diagnostic::error("cannot-run", format!("cannot start processes: {cause}"))
        })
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

    /// Runs `command` in a process group of its own, copying its output as it arrives.
    /// However this returns, the group is gone.
    pub(crate) fn run(
        &self,
        mut command: Command,
        timeout: Duration,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<Ending> {
        self.runtime.block_on(async {
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.process_group(0).spawn()?;
            let group = Group::led_by(&child, &self.watchdog);
            let pipes = (child.stdout.take(), child.stderr.take());
            let (drained, mut is_drained) = tokio::sync::watch::channel(false);
            let drain = async {
                tokio::try_join!(copy(pipes.0, stdout), copy(pipes.1, stderr))?;
                drained.send_replace(true);
                std::future::pending().await
            };
            let watch = async {
                let ending = tokio::select! {
                    biased;
                    () = self.signals.reach(1) => Ending::Cancelled,
                    status = child.wait() => Ending::Exited(status?),
                    () = sleep(timeout) => Ending::TimedOut,
                };
                let deadline = Instant::now() + GRACE;
                let wind_down = async {
                    if matches!(ending, Ending::Exited(_)) {
                        // Something that the child left behind may still be writing its output.
                        tokio::select! {
                            _ = is_drained.wait_for(|drained| *drained) => {}
                            () = self.signals.reach(1) => {}
                        }
                    }
                    group.terminate();
                    let _ = child.wait().await;
                    group.emptied().await;
                    let _ = is_drained.wait_for(|drained| *drained).await;
                };
                tokio::select! {
                    () = wind_down => {}
                    () = sleep_until(deadline) => {}
                    () = self.signals.reach(2) => {}
                }
                group.kill(&mut child).await?;
                Ok(ending)
            };
            tokio::select! {
                ending = watch => ending,
                failure = drain => failure,
            }
        })
    }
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
