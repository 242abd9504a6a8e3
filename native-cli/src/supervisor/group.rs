//! Process groups, and the watchdog that ends them if Parity itself is killed.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::process::Child;
use tokio::time::{sleep, timeout};

use super::processes::processes;

/// A child and all that it started. Dropping it kills them.
pub(super) struct Group<'a> {
    id: Option<Pid>,
    watchdog: &'a Watchdog,
}

impl<'a> Group<'a> {
    pub(super) fn led_by(child: &Child, watchdog: &'a Watchdog) -> Self {
        Self::of(child.id(), watchdog)
    }

    /// The group that the process `leader` has made, or is about to.
    pub(super) fn of(leader: Option<u32>, watchdog: &'a Watchdog) -> Self {
        // 1 would stand for every process.
        let id = leader.filter(|id| *id > 1).and_then(|id| Pid::from_raw(id.try_into().ok()?));
        watchdog.update(|groups| groups.extend(id));
        Self { id, watchdog }
    }

    /// Sends a signal that the group may catch.
    pub(super) fn ask(&self, signal: Signal) {
        self.send(signal);
        // A stopped process acts on nothing until it is continued.
        self.send(Signal::CONT);
    }

    /// Only a parent can wait for a process, so the rest of the group is polled.
    pub(super) async fn emptied(&self) {
        while self.id.is_some_and(|id| test_kill_process_group(id).is_ok()) {
            sleep(Duration::from_millis(10)).await;
        }
    }

    /// Whether it holds a process whose parent has ended. Only Linux tells.
    pub(super) fn has_orphan(&self) -> bool {
        let Some(group) = self.id else { return false };
        let members = processes().filter(|process| process.group == group);
        let parents: BTreeMap<_, _> = members.map(|process| (process.id, process.parent)).collect();
        parents.iter().any(|(id, parent)| {
            *id != group.as_raw_nonzero().get() && !parents.contains_key(parent)
        })
    }

    /// Gives the leader's exit status.
    pub(super) async fn kill(&self, leader: &mut Child) -> io::Result<ExitStatus> {
        self.send(Signal::KILL);
        // The leader may have moved to another group. If it is gone, there is nothing to kill.
        let _ = leader.start_kill();
        let status = leader.wait().await?;
        // Where nothing reaps orphans, as in many containers, dead ones stay in the group for ever.
        let _ = timeout(Duration::from_millis(100), self.emptied()).await;
        Ok(status)
    }

    /// Fails only if the group is empty already.
    fn send(&self, signal: Signal) {
        let _ = self.id.map(|id| kill_process_group(id, signal));
    }
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        self.send(Signal::KILL);
        self.watchdog.update(|groups| groups.retain(|id| Some(*id) != self.id));
    }
}

/// A shell that is told the running groups, and kills them when its input closes.
///
/// After a SIGKILL, a test left running could otherwise write into the next run's artifact.
pub(super) struct Watchdog {
    shell: std::process::Child,
    groups: Mutex<Vec<Pid>>,
}

impl Watchdog {
    const SCRIPT: &str = r#"last=; while read -r groups; do last=$groups; done
        for group in $last; do kill -KILL "-$group"; done"#;

    pub(super) fn start() -> io::Result<Self> {
        let mut command = std::process::Command::new(crate::supervisor::SHELL);
        command
            .args(["-c", Self::SCRIPT])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self { shell: command.process_group(0).spawn()?, groups: Mutex::default() })
    }

    /// Kills each running group whose processes hold more than `limit` bytes together.
    pub(super) fn kill_larger_than(&self, limit: u64) {
        let sizes: Vec<_> = processes().map(|process| (process.group, process.memory)).collect();
        for id in self.groups.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            if sizes.iter().filter(|(group, _)| group == id).map(|(_, memory)| memory).sum::<u64>()
                > limit
            {
                let _ = kill_process_group(*id, Signal::KILL);
            }
        }
    }

    /// The lock is held while writing, so that the last line is always the present list.
    fn update(&self, change: impl FnOnce(&mut Vec<Pid>)) {
        let mut groups = self.groups.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut groups);
        let ids: Vec<_> = groups.iter().map(|id| id.as_raw_nonzero().to_string()).collect();
        let line = ids.join(" ") + "\n";
        // A run can do without a watchdog that someone has killed.
        let _ = self.shell.stdin.as_ref().map(|mut input| input.write_all(line.as_bytes()));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.shell.wait();
    }
}
