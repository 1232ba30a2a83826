//! Stands between an MCP client and a stdio server, and holds each call to the server's listing.
//!
//! A thread for each side reads lines and hands them to the one [`Session`], which never waits:
//! what it writes goes through an [`Outbox`]. The main thread is the [`supervisor`], which watches
//! deadlines and ends the guard.

mod call;
mod fetcher;
mod first_listing;
mod from_client;
mod from_server;
mod held;
mod log;
mod pin;
mod review;
mod session;
mod supervisor;
mod tools;
mod undeclared;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

pub use self::pin::Pin;
use self::session::{Files, Session};
use crate::enforce::Policy;
use crate::input::MAX_BYTES;
use crate::mcp::{Interrupts, Outbox, Process};
use crate::output::Status;

/// With this many bytes of warnings unread, further warnings are dropped.
const MAX_UNREAD_WARNINGS: usize = 1 << 20;

/// The flags of `contract guard`.
#[derive(Clone)]
pub struct Settings {
    pub policy: Policy,
    pub is_report_only: bool,
    pub allows_unlisted: bool,
    pub pin: Option<PathBuf>,
    pub trusts_first: bool,
    pub log: Option<PathBuf>,
    pub timeout: Duration,
}

impl Settings {
    /// The limit for what adds up over several messages: a listing's pages, the held calls, and
    /// what a side has not read yet.
    fn max_queued(&self) -> usize {
        self.policy.max_bytes.max(MAX_BYTES)
    }

    /// The longest line that is kept whole. To pass every line on, `--report-only` keeps all.
    fn longest_line(&self) -> usize {
        if self.is_report_only {
            usize::MAX
        } else {
            self.policy.max_bytes
        }
    }

    fn is_too_long(&self, line: &[u8]) -> bool {
        line.strip_suffix(b"\n").unwrap_or(line).len() > self.policy.max_bytes
    }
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
        if self.stderr.backlog() < MAX_UNREAD_WARNINGS {
            self.stderr.send(format!("contract guard: {text}"));
        }
    }
}

pub fn run(command: &[OsString], settings: Settings) -> Result<Status> {
    let files = Files::open(&settings)?;
    let interrupts = Interrupts::catch()?;
    let (process, input, output) = Process::start(command)?;
    let to = Outboxes {
        client: Outbox::new(io::stdout()),
        server: Outbox::new(input),
        stderr: Outbox::new(io::stderr()),
    };
    supervisor::run(
        Session::new(settings, files, to),
        process,
        output,
        interrupts,
    )
}
