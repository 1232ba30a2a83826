//! All that the guard remembers of one client and one server.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::Outboxes;
use super::fetcher::ListingFetcher;
use super::log::Log;
use super::tools::{Tool, Tools};
use crate::input::MAX_BYTES;
use crate::mcp::{Failure, HANDSHAKE, Id};

const MAX_HELD: usize = 1024;

/// What the answer to a request of the client will be.
pub enum PendingRequest {
    Output(Arc<Tool>),
    Listing,
    Other,
}

/// A line with a call, waiting for the listing.
pub struct HeldLine {
    pub line: String,
    /// Its calls that have not been cancelled.
    pub calls: Vec<Id>,
}

pub struct Session {
    pub to: Outboxes,
    pub tools: Tools,
    pub fetcher: ListingFetcher,
    pub log: Option<Log>,
    pub pending: HashMap<Id, PendingRequest>,
    pub held: Vec<HeldLine>,
    pub lines_from_server: u64,
    /// What the client last asked for.
    pub revision: Option<String>,
}

impl Session {
    pub fn new(to: Outboxes, tools: Tools, log: Option<Log>, timeout: Duration) -> Self {
        Self {
            fetcher: ListingFetcher::new(to.server.clone(), timeout),
            to,
            tools,
            log,
            pending: HashMap::new(),
            held: Vec::new(),
            lines_from_server: 0,
            revision: None,
        }
    }

    /// Ends an attempt to learn the listing, and with it the wait of the calls that are held.
    pub fn finish_fetch(&mut self, listing: Result<Vec<String>, Failure>) {
        let failure = match listing {
            Ok(tools) => {
                let warnings = self.tools.replace(tools);
                warnings.iter().for_each(|warning| self.to.warn(warning));
                if !warnings.is_empty() && self.tools.has_changed_tool() {
                    self.advise_on_revision();
                }
                None
            }
            // A server need not have tools, so this is news only once one is called.
            Err(_) if self.held.is_empty() => None,
            Err(failure) => {
                self.to.warn(format_args!(
                    "tools/list failed, so calls are refused: {failure}"
                ));
                Some(failure)
            }
        };
        for held in mem::take(&mut self.held) {
            self.release(&held, failure.as_ref());
        }
    }

    /// A server may list the same tools differently in each revision.
    fn advise_on_revision(&self) {
        if let Some(revision) = self.revision.as_deref().filter(|it| *it != HANDSHAKE) {
            self.to.warn(format_args!(
                "this client needs a pin that was saved with `contract list --revision {:.20}`",
                revision.escape_debug().to_string()
            ));
        }
    }

    pub fn check_deadline(&mut self) {
        if let Some(failure) = self.fetcher.give_up_if_late() {
            self.finish_fetch(Err(failure));
        }
    }

    /// Whether the client must wait before it sends more.
    pub fn is_full(&self) -> bool {
        self.held.len() >= MAX_HELD
            || self.held.iter().map(|held| held.line.len()).sum::<usize>() > MAX_BYTES
    }

    pub fn holds_calls(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn answers_owed(&self) -> usize {
        self.pending.len()
    }

    /// Tells the server that no more will come.
    pub fn close(&mut self) {
        self.fetcher.unsubscribe();
        self.to.server.close();
    }
}
