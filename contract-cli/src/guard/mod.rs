//! Stands between an MCP client and a stdio server, and holds each call to the server's listing.
//!
//! A thread for each side reads lines and hands them to the one [`Session`], which never waits:
//! what it writes goes through an [`Outbox`]. The main thread watches deadlines and endings.

mod call;
mod fetcher;
mod from_client;
mod from_server;
mod log;
mod pin;
mod repair;
mod session;
mod tools;

use std::ffi::OsString;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use contract_core::Options;

use self::session::Session;
use crate::input::MAX_BYTES;
use crate::lines::{Line, Lines};
use crate::mcp::{Interrupts, Outbox, Process, TICK, exit_code};
use crate::output::Status;

/// How long a server that owes no answer has to end by itself.
const GRACE: Duration = Duration::from_secs(2);
/// How far the client may run ahead of the server, which can always get rid of its output.
const MAX_BACKLOG: usize = 1 << 20;

pub struct Settings {
    pub options: Options,
    pub pin: Option<PathBuf>,
    pub log: Option<PathBuf>,
    pub timeout: Duration,
}

/// Where the guard writes.
#[derive(Clone)]
struct Outboxes {
    client: Outbox,
    server: Outbox,
    stderr: Outbox,
}

impl Outboxes {
    /// A line on standard error, unless nobody reads that.
    fn warn(&self, text: impl std::fmt::Display) {
        if self.stderr.backlog() < MAX_BACKLOG {
            self.stderr.send(format!("contract guard: {text}"));
        }
    }
}

#[derive(Clone)]
struct Guard {
    session: Arc<Mutex<Session>>,
    to: Outboxes,
}

impl Guard {
    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A thread that ends when `side` does.
    fn read(&self, side: impl Read + Send + 'static, take: fn(&Self, Line<'_>)) -> JoinHandle<()> {
        let guard = self.clone();
        thread::spawn(move || {
            let mut lines = Lines::new(BufReader::with_capacity(1 << 16, side));
            while let Ok(Some(line)) = lines.next() {
                take(&guard, line);
                guard.to.client.wait_for_backlog_under(MAX_BYTES);
            }
        })
    }

    fn take_from_client(&self, line: Line<'_>) {
        let mut is_full = self.session().take_from_client(line).is_full();
        while is_full {
            thread::sleep(TICK);
            is_full = self.session().is_full();
        }
        self.to.server.wait_for_backlog_under(MAX_BACKLOG);
    }

    fn take_from_server(&self, line: Line<'_>) {
        self.session().take_from_server(line);
    }
}

struct Supervisor {
    guard: Guard,
    process: Process,
    interrupts: Interrupts,
    client_reader: JoinHandle<()>,
    server_reader: JoinHandle<()>,
    timeout: Duration,
}

impl Supervisor {
    /// Until `is_over`, or until the server exits or a signal comes.
    fn until(&mut self, mut is_over: impl FnMut(&Self) -> bool) {
        while self.process.status().is_none()
            && self.interrupts.received().is_none()
            && !is_over(self)
        {
            thread::sleep(TICK);
            self.guard.session().check_deadline();
        }
    }

    fn has_server_gone(&self) -> bool {
        self.server_reader.is_finished()
    }

    fn is_disconnected(&self) -> bool {
        self.has_server_gone() || self.guard.to.client.is_closed()
    }

    /// A client may close its end and still read the answers to what it has sent.
    fn wait_for_end(&mut self) {
        self.until(|supervisor| {
            supervisor.is_disconnected()
                || supervisor.client_reader.is_finished()
                || supervisor.guard.to.server.is_closed()
        });
        self.until(|supervisor| {
            supervisor.is_disconnected() || !supervisor.guard.session().holds_calls()
        });
        self.guard.session().close();
        let (mut owed, mut since) = (0, Instant::now());
        self.until(|supervisor| {
            let now_owed = supervisor.guard.session().answers_owed();
            if std::mem::replace(&mut owed, now_owed) != now_owed {
                since = Instant::now();
            }
            since.elapsed()
                > if owed == 0 || supervisor.is_disconnected() {
                    GRACE
                } else {
                    supervisor.timeout
                }
        });
    }

    /// Delivers what the server wrote last. A process that left the group may hold its output
    /// open, so a silence counts as the end too.
    fn flush(&self) {
        let Outboxes { client, stderr, .. } = &self.guard.to;
        let start = Instant::now();
        let (mut lines, mut last_busy) = (0, start);
        loop {
            let has_all = self.has_server_gone();
            let now_lines = self.guard.session().lines_from_server;
            if std::mem::replace(&mut lines, now_lines) != now_lines || client.backlog() > 0 {
                last_busy = Instant::now();
            } else if (has_all && stderr.backlog() == 0) || last_busy.elapsed() > GRACE {
                return;
            }
            if start.elapsed()
                > self
                    .interrupts
                    .received()
                    .map_or(self.timeout.max(GRACE), |_| GRACE / 4)
            {
                return;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

pub fn run(command: &[OsString], settings: &Settings) -> Result<Status> {
    let pin = settings.pin.as_deref().map(pin::Pin::read).transpose()?;
    let log = settings.log.as_deref().map(log::Log::open).transpose()?;
    let interrupts = Interrupts::catch()?;
    let (process, input, output) = Process::start(command)?;
    let to = Outboxes {
        client: Outbox::new(io::stdout()),
        server: Outbox::new(input),
        stderr: Outbox::new(io::stderr()),
    };
    let tools = tools::Tools::new(settings.options.clone(), pin);
    let session = Session::new(to.clone(), tools, log, settings.timeout);
    let session = Arc::new(Mutex::new(session));
    let guard = Guard { session, to };
    let mut supervisor = Supervisor {
        client_reader: guard.read(io::stdin(), Guard::take_from_client),
        server_reader: guard.read(output, Guard::take_from_server),
        guard,
        process,
        interrupts,
        timeout: settings.timeout,
    };
    supervisor.wait_for_end();
    let status = supervisor.process.stop(supervisor.interrupts.received());
    supervisor.flush();
    Ok(Status::OfServer(exit_code(
        status.context("the server could not be stopped")?,
    )))
}
