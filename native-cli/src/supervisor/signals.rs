//! The signals that ask Parity to stop.

use std::time::Duration;
use std::{fmt, io};

use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::time::timeout;

/// A repeat of a signal within this time is ignored: `timeout` sends one to the process and one to
/// its group.
const ECHO: Duration = Duration::from_millis(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Interrupt,
    /// SIGTERM, or SIGHUP from a terminal that closed.
    Terminate,
}

/// Every such signal so far, in order.
pub(super) struct Signals(watch::Receiver<Vec<Signal>>);

impl Signals {
    pub(super) fn listen(runtime: &Runtime) -> io::Result<Self> {
        let _inside = runtime.enter();
        let (sender, receiver) = watch::channel(Vec::new());
        let kinds = [
            (SignalKind::interrupt(), Signal::Interrupt),
            (SignalKind::terminate(), Signal::Terminate),
            (SignalKind::hangup(), Signal::Terminate),
        ];
        for (kind, meaning) in kinds {
            let (mut stream, sender) = (signal(kind)?, sender.clone());
            runtime.spawn(async move {
                while stream.recv().await.is_some() {
                    sender.send_modify(|seen| seen.push(meaning));
                    let _ = timeout(ECHO, stream.recv()).await;
                }
            });
        }
        Ok(Self(receiver))
    }

    pub(super) fn first(&self) -> Option<Signal> {
        self.0.borrow().first().copied()
    }

    /// Waits until `count` signals have come.
    pub(super) async fn reach(&self, count: usize) {
        // The senders last as long as the runtime.
        let _ = self.0.clone().wait_for(|seen| seen.len() >= count).await;
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupt => "an interrupt",
            Self::Terminate => "a signal to terminate",
        })
    }
}
