//! A small MCP client, for `list` and `call`. It keeps each message as the server wrote it.

mod events;
mod headers;
mod http;
pub mod revisions;
mod stdio;

use std::ffi::OsString;
use std::fmt;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};

pub use self::headers::Header;
use crate::input::MAX_BYTES;
use crate::json::{self, Members, quoted};
use crate::mcp::{
    self, Failure, HANDSHAKE, Id, Interrupts, Message, Next, Pages, PartialMessage, STATELESS,
    TICK, codes, meta,
};
use crate::output::warn;

/// How many lines of noise on a server's standard output get a warning.
const MAX_NOISE_WARNINGS: usize = 3;
/// The pause before a call is made again, for a server that has asked for nothing else.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub enum Address {
    Program(Vec<OsString>),
    Url(String, Vec<Header>),
}

/// Which server to ask, and how.
pub struct Server {
    pub address: Address,
    /// The only revision of MCP to ask in, if the user has named one.
    pub revision: Option<String>,
    /// For everything together, from starting the server to its last answer.
    pub timeout: Duration,
}

/// What a transport's thread hands over: the text of a message, or why no more will come.
type Incoming = Receiver<Result<String>>;

trait Transport {
    /// Only HTTP has a use for `headers`. A failure arrives among the incoming messages.
    fn send(&mut self, message: &str, headers: Vec<Header>);

    /// Sends a cancellation, although the request that it names may still be on its way.
    fn cancel(&mut self, notification: &str) {
        self.send(notification, Vec::new());
    }

    /// Sets the revision that later messages are in.
    fn set_revision(&mut self, _revision: &str) {}

    /// Called while nothing arrives.
    fn idle(&mut self) {}

    /// Why no more messages come.
    fn ending(&mut self) -> anyhow::Error {
        anyhow!("the server ended the connection before it answered")
    }
}

/// When to stop waiting: after the timeout, or at a signal.
#[derive(Clone)]
struct Deadline {
    start: Instant,
    timeout: Duration,
    interrupts: Interrupts,
}

impl Deadline {
    /// Fails once it has passed.
    fn check(&self) -> Result<()> {
        if let Some(signal) = self.interrupts.received() {
            bail!("interrupted by signal {signal}");
        }
        let timeout = self.timeout;
        ensure!(
            self.start.elapsed() <= timeout,
            "timed out: no answer from the server within {timeout:?} (--timeout)"
        );
        Ok(())
    }
}

/// The context of an error that came from `initialize`.
#[derive(Debug)]
struct HandshakeFailed;

impl fmt::Display for HandshakeFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("initialize")
    }
}

/// Dropping it ends the session, and stops a server that it started.
pub struct Client {
    transport: Box<dyn Transport>,
    incoming: Incoming,
    deadline: Deadline,
    /// The `_meta` of each request, in a revision without a handshake.
    meta: Option<Value>,
    requests: u32,
    noisy_lines: usize,
}

impl Client {
    /// Connects in a revision that the server takes, and fetches its listing.
    pub fn open(server: &Server) -> Result<(Self, Pages)> {
        let deadline = Deadline {
            start: Instant::now(),
            timeout: server.timeout,
            interrupts: Interrupts::catch()?,
        };
        // The handshake comes first, as older servers exit or fall silent on any other opening.
        let mut revision = server.revision.as_deref().unwrap_or(HANDSHAKE).to_owned();
        let (mut tried, mut earlier_errors) = (Vec::new(), String::new());
        loop {
            let error = match Self::open_in(&revision, &server.address, deadline.clone()) {
                Ok(opened) => return Ok(opened),
                Err(error) => error,
            };
            tried.push(revision);
            let next = match error.downcast_ref() {
                Some(failure @ Failure::Refused(_)) if server.revision.is_none() => {
                    revisions::next(
                        &tried,
                        &failure.supported_revisions(),
                        error.is::<HandshakeFailed>(),
                    )
                }
                _ => None,
            };
            revision = next.with_context(|| format!("{earlier_errors}{error:#}"))?;
            earlier_errors += &format!("{error:#}; and as {revision}: ");
        }
    }

    fn open_in(revision: &str, address: &Address, deadline: Deadline) -> Result<(Self, Pages)> {
        let (transport, incoming) = match address {
            Address::Program(command) => stdio::connect(command)?,
            Address::Url(url, headers) => http::connect(url, headers)?,
        };
        let mut client = Self {
            transport,
            incoming,
            deadline,
            meta: None,
            requests: 0,
            noisy_lines: 0,
        };
        if revision < STATELESS {
            client.initialize(revision).context(HandshakeFailed)?;
        } else {
            client.transport.set_revision(revision);
            client.meta = Some(
                json!({meta::REVISION: revision, meta::CLIENT: client_info(), meta::CAPABILITIES: {}}),
            );
        }
        let pages = client.listing().context("tools/list")?;
        Ok((client, pages))
    }

    fn initialize(&mut self, revision: &str) -> Result<()> {
        let offer =
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client_info()});
        let result = self.ask("initialize", offer, Vec::new())?;
        let chosen = Members::of(Some(&result)).string("protocolVersion");
        self.transport
            .set_revision(chosen.as_deref().unwrap_or(revision));
        self.transport.send(
            r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
            Vec::new(),
        );
        Ok(())
    }

    fn listing(&mut self) -> Result<Pages> {
        let (mut pages, mut params) = (Pages::new(MAX_BYTES), json!({}));
        let mut headers = Vec::new();
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
            headers = headers::for_listing();
        }
        loop {
            match pages.add(&self.ask("tools/list", &params, headers.clone())?)? {
                Next::Page(cursor) => params["cursor"] = cursor.into(),
                Next::End => return Ok(pages),
                Next::RepeatedCursor(cursor) => bail!(
                    "the server's listing repeats the cursor {}",
                    quoted(&cursor)
                ),
            }
        }
    }

    /// Calls a tool, and returns the result as it was written. `entry` is the tool in the listing,
    /// and `arguments` is one line of JSON, which is sent unchanged.
    pub fn call(&mut self, name: &str, entry: &str, arguments: &str) -> Result<String> {
        let (meta, headers) = match &self.meta {
            Some(meta) => (
                format!(r#","_meta":{meta}"#),
                headers::for_call(name, entry, arguments),
            ),
            None => Default::default(),
        };
        let mut state = String::new();
        loop {
            let params = format!(
                r#"{{"name":{},"arguments":{arguments}{meta}{state}}}"#,
                json!(name)
            );
            let result = self.ask("tools/call", params, headers.clone());
            if result.is_err() && self.deadline.check().is_err() {
                // To disconnect does not cancel a call.
                let (method, params) = (
                    "notifications/cancelled",
                    json!({"requestId": self.requests}),
                );
                let notification = json!({"jsonrpc": "2.0", "method": method, "params": params});
                self.transport.cancel(&notification.to_string());
            }
            let result = result.context("tools/call")?;
            match state_to_send_back(&result) {
                Some(sent) => state = format!(r#","requestState":{sent}"#),
                None => return Ok(result),
            }
            std::thread::sleep(RETRY_PAUSE);
        }
    }

    /// Sends a request, and returns its result as it was written.
    fn ask(
        &mut self,
        method: &str,
        params: impl fmt::Display,
        headers: Vec<Header>,
    ) -> Result<String> {
        self.requests += 1;
        self.transport
            .send(&mcp::request(self.requests, method, params), headers);
        loop {
            let text = self.receive()?;
            for message in json::items(&text).unwrap_or_else(|_| vec![&text]) {
                if let Some(result) = self.take(message)? {
                    return Ok(result);
                }
            }
        }
    }

    fn receive(&mut self) -> Result<String> {
        loop {
            self.deadline.check()?;
            match self.incoming.recv_timeout(TICK) {
                Ok(text) => return text,
                Err(RecvTimeoutError::Timeout) => self.transport.idle(),
                Err(RecvTimeoutError::Disconnected) => return Err(self.transport.ending()),
            }
        }
    }

    fn is_awaited(&self, id: &str) -> bool {
        id == "null" || Id::new(id) == Id::Other(self.requests.to_string())
    }

    /// Deals with one message, and returns its result if it answers our request.
    fn take(&mut self, text: &str) -> Result<Option<String>> {
        let is_rpc = |message: &Message<'_>| message.id().is_some() || message.method().is_some();
        let Some(message) = Message::parse(text).ok().filter(is_rpc) else {
            return self.skip_noise(text).map(|()| None);
        };
        match (message.method(), message.id()) {
            (Some(method), Some(id)) => {
                let answer = match &*method {
                    "ping" => mcp::succeeded(id, &json!({})),
                    _ => mcp::failed(
                        id,
                        codes::METHOD_NOT_FOUND,
                        "This client only lists and calls tools.",
                    ),
                };
                self.transport.send(&answer, Vec::new());
            }
            (None, Some(id)) if self.is_awaited(id) => {
                return Ok(Some(message.result()?.to_owned()));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Warns of a line such as a banner. Fails if the line is our answer, since no other will come.
    fn skip_noise(&mut self, text: &str) -> Result<()> {
        let complaint = format!(
            "the server wrote {}, which is not JSON-RPC",
            quoted(text.trim())
        );
        let start = text.find('{').unwrap_or_default();
        let PartialMessage { id, is_response } = PartialMessage::of(&text.as_bytes()[start..]);
        let is_our_answer = is_response
            && text.contains("\"jsonrpc\"")
            && id.is_some_and(|id| self.is_awaited(&id));
        ensure!(
            !is_our_answer,
            "{complaint}; its answer must be valid JSON, on a line of its own"
        );
        self.noisy_lines += 1;
        if self.noisy_lines <= MAX_NOISE_WARNINGS {
            warn(format_args!(
                "contract: warning: {complaint}; logging must go to standard error, not standard output"
            ));
        }
        Ok(())
    }
}

/// The `requestState` of a result that has no question, and only asks to be called again.
fn state_to_send_back(result: &str) -> Option<&str> {
    let result = Members::of(Some(result));
    let has_no_question = Members::of(result.get("inputRequests"))
        .iter()
        .next()
        .is_none();
    let is_unfinished = result.string("resultType")? == "input_required";
    result
        .get("requestState")
        .filter(|_| is_unfinished && has_no_question)
}

fn client_info() -> Value {
    json!({"name": "contract", "version": env!("CARGO_PKG_VERSION")})
}
