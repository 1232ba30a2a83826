//! Runs the guard's two reading threads, and ends the guard when the client or the server ends.

use std::io::{self, BufReader, Read};
use std::mem;
use std::process::ChildStdout;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::session::Session;
use super::{Outboxes, Settings};
use crate::lines::{Line, Lines};
use crate::mcp::{Interrupts, Process, TICK, exit_code};
use crate::output::Status;

/// How long a server that owes no answer has to end by itself.
const GRACE: Duration = Duration::from_secs(2);
/// How many bytes the client may run ahead of a server that is reading.
const MAX_LEAD: usize = 1 << 20;
/// A server that takes nothing for this long counts as having stopped reading.
const STALL: Duration = Duration::from_millis(500);

/// What the threads share.
#[derive(Clone)]
struct Shared {
    session: Arc<Mutex<Session>>,
    settings: Settings,
    to: Outboxes,
}

impl Shared {
    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a thread that gives each line of `side` to `take`, and ends when `side` does.
    fn spawn_reader(
        &self,
        side: impl Read + Send + 'static,
        mut take: impl FnMut(&Self, Line<'_>) + Send + 'static,
    ) -> JoinHandle<()> {
        let shared = self.clone();
        thread::spawn(move || {
            let mut lines = Lines::new(
                BufReader::with_capacity(1 << 16, side),
                shared.settings.longest_line(),
            );
            while let Ok(Some(line)) = lines.next() {
                take(&shared, line);
                shared
                    .to
                    .client
                    .wait_for_backlog_under(shared.settings.max_queued());
            }
        })
    }

    /// Keeps the client from running far ahead of the server. The end of the client's input must
    /// still be seen, so behind a server that has stopped reading, the guard reads on up to its
    /// limit, and past that only once the client has closed its end.
    ///
    /// `progress` is the backlog at the last look, and when the server last took something.
    fn wait_for_server(&self, progress: &mut Option<(usize, Instant)>) {
        loop {
            let is_stalled = progress.is_some_and(|(_, time)| time.elapsed() > STALL);
            let allowed = if is_stalled {
                self.settings.max_queued()
            } else {
                MAX_LEAD
            };
            let backlog = self.to.server.backlog_after_waiting(allowed, TICK);
            *progress = match *progress {
                _ if backlog < MAX_LEAD => None,
                Some((before, time)) if backlog >= before => Some((backlog, time)),
                _ => Some((backlog, Instant::now())),
            };
            if backlog < allowed || has_hung_up(io::stdin()) {
                return;
            }
        }
    }
}

/// Whether the other end of a pipe or a socket is closed, even if there is still data to read.
#[cfg(unix)]
fn has_hung_up(pipe: impl std::os::fd::AsFd) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let mut polled = [PollFd::new(&pipe, PollFlags::HUP)];
    poll(&mut polled, Some(&Timespec::default())).is_ok()
        && polled[0]
            .revents()
            .intersects(PollFlags::HUP | PollFlags::ERR)
}

#[cfg(not(unix))]
fn has_hung_up<T>(_: T) -> bool {
    false
}

struct Supervisor {
    shared: Shared,
    process: Process,
    interrupts: Interrupts,
    client_reader: JoinHandle<()>,
    server_reader: JoinHandle<()>,
}

impl Supervisor {
    /// Waits until `is_over`, or until the server exits or a signal comes.
    fn wait_until(&mut self, mut is_over: impl FnMut(&Self) -> bool) {
        while self.process.status().is_none()
            && self.interrupts.received().is_none()
            && !is_over(self)
        {
            thread::sleep(TICK);
            self.shared.session().check_deadline();
        }
    }

    /// Whether no answer can get from the server to the client any more.
    fn is_disconnected(&self) -> bool {
        self.server_reader.is_finished()
            || self.shared.to.client.is_closed()
            || has_hung_up(io::stdout())
    }

    /// Waits for either side to end. A client may close its end and still read the answers to what
    /// it has sent, so the server then gets time to give them.
    fn wait_for_end(&mut self) {
        self.wait_until(|this| {
            this.is_disconnected()
                || this.client_reader.is_finished()
                || this.shared.to.server.is_closed()
        });
        self.wait_until(|this| this.is_disconnected() || !this.shared.session().holds_calls());
        self.shared.session().close();
        let (mut outstanding, mut last_progress) = ((0, 0), Instant::now());
        self.wait_until(|this| {
            let owed = this.shared.session().answers_owed();
            let now = (owed, this.shared.to.server.backlog());
            if mem::replace(&mut outstanding, now) != now {
                last_progress = Instant::now();
            }
            let awaits_answer = owed > 0 && !this.is_disconnected();
            last_progress.elapsed()
                > if awaits_answer {
                    this.shared.settings.timeout
                } else {
                    GRACE
                }
        });
    }

    /// Delivers what the server wrote last. A process that left the server's group may hold the
    /// server's output open, so a silence counts as the end too.
    fn flush(&self) {
        let Outboxes { client, stderr, .. } = &self.shared.to;
        let start = Instant::now();
        let (mut lines, mut last_busy) = (0, start);
        loop {
            let has_all = self.server_reader.is_finished();
            let now_lines = self.shared.session().lines_from_server;
            if mem::replace(&mut lines, now_lines) != now_lines || client.backlog() > 0 {
                last_busy = Instant::now();
            } else if (has_all && stderr.backlog() == 0) || last_busy.elapsed() > GRACE {
                return;
            }
            let longest = match self.interrupts.received() {
                Some(_) => GRACE / 4,
                None => self.shared.settings.timeout.max(GRACE),
            };
            if start.elapsed() > longest {
                return;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Relays between standard input and output and the server, and returns the server's exit status.
pub fn run(
    session: Session,
    process: Process,
    server_output: ChildStdout,
    interrupts: Interrupts,
) -> Result<Status> {
    let shared = Shared {
        settings: session.settings.clone(),
        to: session.to.clone(),
        session: Arc::new(Mutex::new(session)),
    };
    let mut progress = None;
    let mut supervisor = Supervisor {
        client_reader: shared.spawn_reader(io::stdin(), move |shared, line| {
            shared.session().take_from_client(line);
            shared.wait_for_server(&mut progress);
        }),
        server_reader: shared.spawn_reader(server_output, |shared, line| {
            shared.session().take_from_server(line)
        }),
        shared,
        process,
        interrupts,
    };
    supervisor.wait_for_end();
    let status = supervisor.process.stop(supervisor.interrupts.received());
    supervisor.shared.session().print_totals();
    supervisor.flush();
    Ok(Status::OfServer(exit_code(
        status.context("the server could not be stopped")?,
    )))
}
