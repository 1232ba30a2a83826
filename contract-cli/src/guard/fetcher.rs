//! Fetches the server's listing with requests of the guard's own, which the client never sees, and
//! subscribes to changes of the listing.

use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use crate::json::{self, Members};
use crate::mcp::{self, Failure, Next, Outbox, Pages, meta};

/// How often an attempt starts over because the listing changed meanwhile.
const RESTARTS: u32 = 3;

struct Attempt {
    /// The id of the request for the next page.
    id: String,
    pages: Pages,
    start: Instant,
    restarts: u32,
    is_outdated: bool,
}

/// From 2026-07-28, a server announces changes only to clients that subscribe.
enum Subscription {
    None,
    Open(String),
    Refused,
}

pub struct ListingFetcher {
    server: Outbox,
    timeout: Duration,
    max_bytes: usize,
    /// Starts each of our ids. It is random, so that no client has it, not even another guard.
    prefix: String,
    requests: u64,
    /// The client's revision, name and capabilities, which each request carries from 2026-07-28.
    meta: Map<String, Value>,
    attempt: Option<Attempt>,
    subscription: Subscription,
    is_current: bool,
    /// When the last listing's `ttlMs` runs out.
    expiry: Option<Instant>,
    /// A server that announces a change after each listing must not keep us asking.
    has_client_spoken: bool,
}

impl ListingFetcher {
    pub fn new(server: Outbox, timeout: Duration, max_bytes: usize) -> Self {
        Self {
            server,
            timeout,
            max_bytes,
            prefix: format!("contract-guard-{:016x}-", RandomState::new().hash_one(())),
            requests: 0,
            meta: Map::new(),
            attempt: None,
            subscription: Subscription::None,
            is_current: false,
            expiry: None,
            has_client_spoken: false,
        }
    }

    /// Whether the last listing may still be used: it has not expired, and no change is known.
    pub fn is_current(&self) -> bool {
        self.is_current && self.expiry.is_none_or(|expiry| Instant::now() < expiry)
    }

    /// Whether `id`, as written, belongs to one of the guard's own requests.
    pub fn owns(&self, id: Option<&str>) -> bool {
        id.and_then(json::string)
            .is_some_and(|id| id.starts_with(&self.prefix))
    }

    fn ask(&mut self, method: &str, mut params: Value) -> String {
        self.requests += 1;
        let id = format!("{}{}", self.prefix, self.requests);
        if !self.meta.is_empty() {
            params["_meta"] = self.meta.clone().into();
        }
        self.server.send(mcp::request(&*id, method, params));
        id
    }

    fn cancel(&self, id: &str) {
        let method = "notifications/cancelled";
        let message = json!({"jsonrpc": "2.0", "method": method, "params": {"requestId": id}});
        self.server.send(message.to_string());
    }

    /// Starts to fetch the listing, unless that is under way. `request_meta` is the `_meta` of the
    /// client's request, since a server may list other tools for other clients.
    pub fn fetch_for(&mut self, request_meta: &Members<'_>) {
        let keys = [meta::REVISION, meta::CLIENT, meta::CAPABILITIES];
        let copy = |key: &str| {
            Some((
                key.to_owned(),
                serde_json::from_str(request_meta.get(key)?).ok()?,
            ))
        };
        self.meta = keys.into_iter().filter_map(copy).collect();
        self.fetch();
    }

    fn fetch(&mut self) {
        if self.attempt.is_some() {
            return;
        }
        if self.meta.contains_key(meta::REVISION) && matches!(self.subscription, Subscription::None)
        {
            let wanted = json!({"notifications": {"toolsListChanged": true}});
            self.subscription = Subscription::Open(self.ask("subscriptions/listen", wanted));
        }
        self.begin(Instant::now(), 0);
    }

    fn begin(&mut self, start: Instant, restarts: u32) {
        self.attempt = Some(Attempt {
            id: self.ask("tools/list", json!({})),
            pages: Pages::new(self.max_bytes),
            start,
            restarts,
            is_outdated: false,
        });
    }

    pub fn note_client(&mut self) {
        self.has_client_spoken = true;
    }

    /// Makes the next call wait for a new listing.
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// The server says that the listing has changed.
    pub fn note_change(&mut self) {
        let was_current = mem::take(&mut self.is_current);
        match &mut self.attempt {
            Some(attempt) => attempt.is_outdated = true,
            None if was_current && mem::take(&mut self.has_client_spoken) => self.fetch(),
            None => {}
        }
    }

    /// Takes the answer to one of our requests, and gives the tools if it ends an attempt.
    pub fn take(
        &mut self,
        id: &str,
        result: Result<&str, Failure>,
    ) -> Option<Result<Vec<String>, Failure>> {
        let id = json::string(id)?;
        if matches!(&self.subscription, Subscription::Open(open) if *open == id) {
            match result {
                Ok(_) => self.note_unsubscribed(),
                Err(_) => self.subscription = Subscription::Refused,
            }
            return None;
        }
        let mut attempt = self.attempt.take_if(|attempt| attempt.id == id)?;
        let next = result.and_then(|page| attempt.pages.add(page));
        match next {
            // The change may also have voided a cursor.
            _ if attempt.is_outdated && attempt.restarts < RESTARTS => {
                self.begin(attempt.start, attempt.restarts + 1);
            }
            Ok(Next::Page(cursor)) => {
                attempt.id = self.ask("tools/list", json!({"cursor": cursor}));
                self.attempt = Some(attempt);
            }
            // Some servers end with an empty cursor, which leads back to the first page.
            Ok(Next::End | Next::RepeatedCursor(_)) => {
                self.is_current = !attempt.is_outdated;
                let time_to_live = attempt.pages.time_to_live;
                self.expiry = time_to_live.and_then(|time| Instant::now().checked_add(time));
                return Some(Ok(attempt.pages.tools));
            }
            Err(failure) => {
                // Allow another try at subscribing: the server may have refused only the MCP
                // revision, which the client can change.
                if matches!(self.subscription, Subscription::Refused) {
                    self.subscription = Subscription::None;
                }
                return Some(Err(failure));
            }
        }
        None
    }

    /// The server has ended our subscription, so a change could go unheard.
    pub fn note_unsubscribed(&mut self) {
        self.subscription = Subscription::None;
        self.invalidate();
    }

    /// An open subscription can keep a server from ending.
    pub fn unsubscribe(&mut self) {
        if let Subscription::Open(id) = mem::replace(&mut self.subscription, Subscription::Refused)
        {
            self.cancel(&id);
        }
    }

    pub fn give_up_if_late(&mut self) -> Option<Failure> {
        let timeout = self.timeout;
        let attempt = self
            .attempt
            .take_if(|attempt| attempt.start.elapsed() > timeout)?;
        self.cancel(&attempt.id);
        Some(Failure::Other(format!(
            "timed out: no answer from the server within {timeout:?}"
        )))
    }
}
