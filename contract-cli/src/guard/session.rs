//! All that the guard remembers of one client and one server.

use std::collections::HashMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::fetcher::ListingFetcher;
use super::first_listing::FirstListing;
use super::held::HeldLines;
use super::log::Log;
use super::pin::Pin;
use super::tools::{Tool, Tools};
use super::undeclared::UndeclaredKeys;
use super::{Outboxes, Settings};
use crate::mcp::{Failure, HANDSHAKE, Id};
use crate::saved::SavedListing;

/// A request of the client that the server has yet to answer.
pub enum PendingRequest {
    /// A call, whose result is checked against this tool's output schema.
    Call(Arc<Tool>),
    Listing,
    Other,
}

/// The files that the flags name. They are opened before the server starts.
#[derive(Default)]
pub struct Files {
    pin: Option<Pin>,
    first_listing: Option<FirstListing>,
    log: Option<Log>,
}

impl Files {
    pub fn open(settings: &Settings) -> Result<Self> {
        let mut files = Self::default();
        if let Some(path) = &settings.pin {
            ensure!(
                path != Path::new("-"),
                "--pin takes a file: standard input is the client's"
            );
            if settings.trusts_first && matches!(path.try_exists(), Ok(false)) {
                files.first_listing = Some(FirstListing::new(path)?);
            } else {
                files.pin = Some(Pin(SavedListing::read(path)?));
            }
        }
        files.log = settings.log.as_deref().map(Log::open).transpose()?;
        Ok(files)
    }
}

pub struct Session {
    pub settings: Settings,
    pub to: Outboxes,
    pub tools: Tools,
    pub fetcher: ListingFetcher,
    pub log: Option<Log>,
    /// With `--trust-first`, until the pin is saved.
    pub first_listing: Option<FirstListing>,
    pub pending: HashMap<Id, PendingRequest>,
    pub held: HeldLines,
    pub undeclared: UndeclaredKeys,
    pub lines_from_server: u64,
    /// The revision of MCP that the client last asked for.
    pub revision: Option<String>,
}

impl Session {
    pub fn new(settings: Settings, files: Files, to: Outboxes) -> Self {
        let mut tools = Tools::default();
        if let Some(pin) = files.pin {
            tools.set_pin(pin);
        }
        Self {
            fetcher: ListingFetcher::new(
                to.server.clone(),
                settings.timeout,
                settings.max_queued(),
            ),
            settings,
            to,
            tools,
            log: files.log,
            first_listing: files.first_listing,
            pending: HashMap::new(),
            held: HeldLines::default(),
            undeclared: UndeclaredKeys::default(),
            lines_from_server: 0,
            revision: None,
        }
    }

    /// Ends an attempt to fetch the listing, and releases the calls that waited for it.
    pub fn finish_fetch(&mut self, listing: Result<Vec<String>, Failure>) {
        if let Ok(tools) = &listing {
            self.tools.replace(tools);
            self.print_tool_warnings();
        }
        for (line, is_cancelled) in mem::take(&mut self.held).iter() {
            self.release(line, is_cancelled, listing.as_ref().err());
        }
    }

    pub fn print_tool_warnings(&mut self) {
        let warnings = self.tools.take_warnings();
        warnings.iter().for_each(|warning| self.to.warn(warning));
        if !warnings.is_empty() && self.tools.has_mismatch() && !self.settings.trusts_first {
            self.advise_on_pin();
        }
    }

    /// A server may list other tools for this client than for `contract list`.
    fn advise_on_pin(&self) {
        let revision = self
            .revision
            .as_deref()
            .filter(|revision| *revision != HANDSHAKE);
        let other_way = revision.map(|revision| {
            format!(
                ", or save it with `contract list --revision {:.20}`",
                revision.escape_debug().to_string()
            )
        });
        self.to.warn(format_args!(
            "a server may list other tools for other clients. To pin what this client gets, delete the pin and add --trust-first{}",
            other_way.unwrap_or_default()
        ));
    }

    /// Makes the first listing the pin, if `--trust-first` is still waiting for one.
    pub fn pin_first_listing(&mut self) {
        let Some(first) = self.first_listing.take() else {
            return;
        };
        let listing = match first.save() {
            Ok(listing) => {
                self.to.warn(format_args!(
                    "the listing is now pinned in {}",
                    first.file()
                ));
                Ok(listing)
            }
            Err(error) => {
                self.to.warn(format_args!(
                    "{error:#}; the listing is pinned for this session only"
                ));
                first.unsaved()
            }
        };
        match listing {
            Ok(listing) => self.tools.set_pin(Pin(listing)),
            Err(error) => self.to.warn(format_args!("nothing is pinned: {error:#}")),
        }
        self.print_tool_warnings();
    }

    pub fn check_deadline(&mut self) {
        if let Some(failure) = self.fetcher.give_up_if_late() {
            self.finish_fetch(Err(failure));
        }
    }

    pub fn holds_calls(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn answers_owed(&self) -> usize {
        self.pending.len()
    }

    pub fn print_totals(&self) {
        for line in self.undeclared.totals() {
            self.to.warn(line);
        }
    }

    /// Tells the server that no more will come.
    pub fn close(&mut self) {
        self.fetcher.unsubscribe();
        self.to.server.close();
    }
}
