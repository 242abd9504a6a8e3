//! A runner's adapter that lives through many tests.
//!
//! It reads one request on each line of its input. Its replies stand among the output of the tests,
//! each after [`MARK`] and up to the end of the line:
//!
//! | Reply | Meaning |
//! | --- | --- |
//! | `ready`, `unfit REASON` | It has started, or will not. |
//! | `group ID` | The test runs in this process group. Else it runs in the adapter's own. |
//! | `exit STATUS`, `signal NUMBER` | The test has ended so. |
//! | `declined` | This test must run alone. |
//!
//! If the adapter ends instead of replying, its own exit status is the test's.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::Signal as Request;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::{sleep, timeout};

use super::group::Group;
use super::{Ending, Finished, GRACE, Supervisor};

const MARK: &[u8] = b"\x1eparity-reply ";
/// A longer line is no reply, whatever it starts with.
const REPLY_LIMIT: usize = 4096;

pub(crate) struct Server<'a> {
    supervisor: &'a Supervisor,
    child: Child,
    group: Group<'a>,
    input: Option<ChildStdin>,
    output: Output,
}

pub(crate) enum Answer {
    Ready,
    Unfit(String),
    Declined,
    Finished(Finished),
}

struct Output {
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    /// Output that may be, or hold, a reply.
    held: Vec<u8>,
}

struct Sinks<'s> {
    stdout: &'s mut dyn Write,
    stderr: &'s mut dyn Write,
}

impl<'a> Server<'a> {
    /// Its first answer comes from [`Self::ask`] with no request.
    pub(crate) fn start(supervisor: &'a Supervisor, mut command: Command) -> io::Result<Self> {
        let _inside = supervisor.runtime.enter();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).spawn()?;
        let group = Group::led_by(&child, &supervisor.watchdog);
        let output =
            Output { stdout: child.stdout.take(), stderr: child.stderr.take(), held: Vec::new() };
        Ok(Self { supervisor, input: child.stdin.take(), child, group, output })
    }

    /// Whether it can take another request.
    pub(crate) fn is_open(&self) -> bool {
        self.input.is_some()
    }

    /// However this returns, no process that the test started is left.
    pub(crate) fn ask(
        &mut self,
        request: &str,
        limit: Duration,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<Answer> {
        let (supervisor, mut sinks) = (self.supervisor, Sinks { stdout, stderr });
        supervisor.runtime.block_on(async {
            let mut input = self.input.take();
            if let Some(input) = &mut input {
                // If it has ended, its exit status says more than this error.
                let _ = input.write_all(request.as_bytes()).await;
            }
            let mut own_group = None;
            let answer =
                supervisor.limit(self.answer(&mut own_group, &mut sinks), Some(limit)).await;
            let ending = match answer {
                Ok(Ok(Some(answer))) => {
                    self.end(own_group.as_ref(), &mut sinks).await;
                    let has_leaked = own_group.is_none()
                        && matches!(answer, Answer::Finished(_))
                        && self.group.has_orphan();
                    self.input = input.filter(|_| !has_leaked);
                    self.output.drain(&mut sinks)?;
                    return Ok(answer);
                }
                Ok(Ok(None)) => Ending::Exited,
                Ok(Err(cause)) => return Err(cause),
                Err(ending) => ending,
            };
            // The adapter goes last, since it reaps the test.
            self.end(own_group.as_ref(), &mut sinks).await;
            drop(own_group);
            self.group.ask(Request::TERM);
            let emptied = async {
                let _ = self.child.wait().await;
                self.group.emptied().await;
            };
            self.output.copy_during(supervisor, emptied, &mut sinks).await;
            let status = self.group.kill(&mut self.child).await?;
            self.output.drain(&mut sinks)?;
            sinks.stdout.write_all(&self.output.held)?;
            Ok(Answer::Finished(finished(ending, status)))
        })
    }

    /// `None` if the adapter has ended.
    async fn answer(
        &mut self,
        own_group: &mut Option<Group<'a>>,
        sinks: &mut Sinks<'_>,
    ) -> io::Result<Option<Answer>> {
        loop {
            let reply = tokio::select! {
                biased;
                reply = self.output.next_reply(sinks) => reply?,
                status = self.child.wait() => {
                    // Its last reply may not have been read yet.
                    status?;
                    self.output.drain(sinks)?;
                    let Some(reply) = self.output.take_reply(sinks)? else { return Ok(None) };
                    reply
                }
            };
            let (word, rest) = reply.split_once(' ').unwrap_or((&reply, ""));
            let exited =
                |raw| Answer::Finished(finished(Ending::Exited, ExitStatus::from_raw(raw)));
            return Ok(Some(match (word, rest.parse::<u8>().map(i32::from)) {
                ("ready", _) => Answer::Ready,
                ("unfit", _) => Answer::Unfit(rest.into()),
                ("declined", _) => Answer::Declined,
                ("exit", Ok(status)) => exited(status << 8),
                ("signal", Ok(number @ 1..)) => exited(number),
                ("group", _) if own_group.is_none() => {
                    *own_group = Some(Group::of(rest.parse().ok(), &self.supervisor.watchdog));
                    continue;
                }
                _ => continue,
            }));
        }
    }

    /// Asks what is left of a test's own group to stop, and gives it time.
    async fn end(&mut self, group: Option<&Group<'_>>, sinks: &mut Sinks<'_>) {
        if let Some(group) = group {
            group.ask(Request::TERM);
            self.output.copy_during(self.supervisor, group.emptied(), sinks).await;
        }
    }
}

impl Drop for Server<'_> {
    /// An adapter whose input closes removes its temporary files and ends.
    fn drop(&mut self) {
        let is_open = self.input.take().is_some();
        self.supervisor.runtime.block_on(async {
            if is_open && self.supervisor.signal().is_none() {
                let _ = timeout(GRACE, self.child.wait()).await;
            }
            let _ = self.group.kill(&mut self.child).await;
        });
    }
}

fn finished(ending: Ending, status: ExitStatus) -> Finished {
    Finished { ending, status, drained: true, capture_error: None }
}

impl Output {
    /// Copies all else meanwhile. Never returns once both pipes are closed.
    async fn next_reply(&mut self, sinks: &mut Sinks<'_>) -> io::Result<String> {
        let (mut printed, mut errors) = (vec![0; 64 << 10], vec![0; 64 << 10]);
        loop {
            if let Some(reply) = self.take_reply(sinks)? {
                return Ok(reply);
            }
            tokio::select! {
                Some(length) = async { Some(self.stdout.as_mut()?.read(&mut printed).await) } => match length? {
                    0 => self.stdout = None,
                    length => self.held.extend(&printed[..length]),
                },
                Some(length) = async { Some(self.stderr.as_mut()?.read(&mut errors).await) } => match length? {
                    0 => self.stderr = None,
                    length => sinks.stderr.write_all(&errors[..length])?,
                },
                else => std::future::pending().await,
            }
        }
    }

    /// Passes on all that is held before the next reply, or before what may become one.
    fn take_reply(&mut self, sinks: &mut Sinks<'_>) -> io::Result<Option<String>> {
        let may_be_reply = |rest: &[u8]| {
            let is_short = rest.len() < REPLY_LIMIT || rest[..REPLY_LIMIT].contains(&b'\n');
            (rest.starts_with(MARK) && is_short) || MARK.starts_with(rest)
        };
        let start = (0..self.held.len())
            .find(|at| self.held[*at] == MARK[0] && may_be_reply(&self.held[*at..]));
        let start = start.unwrap_or(self.held.len());
        sinks.stdout.write_all(&self.held[..start])?;
        self.held.drain(..start);
        let Some(end) = self.held.iter().position(|byte| *byte == b'\n') else { return Ok(None) };
        let reply = String::from_utf8_lossy(&self.held[MARK.len()..end]).into_owned();
        self.held.drain(..=end);
        Ok(Some(reply))
    }

    /// Waits for `work`, but no longer than [`GRACE`] or until a second signal.
    async fn copy_during(
        &mut self,
        supervisor: &Supervisor,
        work: impl Future<Output = ()>,
        sinks: &mut Sinks<'_>,
    ) {
        let copy = async { while self.next_reply(sinks).await.is_ok() {} };
        tokio::select! {
            biased;
            () = work => {}
            () = sleep(GRACE) => {}
            () = supervisor.signals.reach(2) => {}
            () = copy => {}
        }
    }

    /// Takes what is in the pipes now. They do not block, and one read empties each.
    fn drain(&mut self, sinks: &mut Sinks<'_>) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 20];
        if let Some(Ok(length)) =
            self.stdout.as_ref().map(|pipe| rustix::io::read(pipe, &mut buffer[..]))
        {
            self.held.extend(&buffer[..length]);
        }
        match self.stderr.as_ref().map(|pipe| rustix::io::read(pipe, &mut buffer[..])) {
            Some(Ok(length)) => sinks.stderr.write_all(&buffer[..length]),
            _ => Ok(()),
        }
    }
}
