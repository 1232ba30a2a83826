//! Asks a live server for its whole listing.

mod events;
mod http;
mod stdio;

use std::ffi::OsString;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};

pub use self::http::Header;
use crate::json::{self, Members, quoted};
use crate::mcp::{
    self, Failure, HANDSHAKE, Id, Interrupts, Message, Next, Pages, STATELESS, TICK, codes, meta,
};
use crate::output::{Printer, Status};

pub enum Source {
    Program(Vec<OsString>),
    Url(String, Vec<Header>),
}

/// What a transport's thread hands over: the text of a message, or why no more will come.
type Incoming = Receiver<Result<String>>;

trait Transport {
    /// A failure arrives among the incoming messages.
    fn send(&mut self, message: &str);

    /// Tells the revision that later messages are in.
    fn set_revision(&mut self, _revision: &str) {}

    /// Called while nothing arrives.
    fn idle(&mut self) {}

    /// Why no more messages come.
    fn ending(&mut self) -> anyhow::Error {
        anyhow!("the server ended the connection before it answered")
    }
}

struct Deadline {
    start: Instant,
    timeout: Duration,
    interrupts: Interrupts,
}

struct Client<'p> {
    transport: Box<dyn Transport>,
    incoming: Incoming,
    deadline: &'p Deadline,
    requests: u32,
}

impl<'p> Client<'p> {
    fn connect(source: &Source, deadline: &'p Deadline) -> Result<Self> {
        let (transport, incoming) = match source {
            Source::Program(command) => stdio::connect(command)?,
            Source::Url(url, headers) => http::connect(url, headers)?,
        };
        let requests = 0;
        Ok(Self {
            transport,
            incoming,
            deadline,
            requests,
        })
    }

    fn receive(&mut self) -> Result<String> {
        let Deadline {
            start,
            timeout,
            interrupts,
        } = self.deadline;
        loop {
            if let Some(signal) = interrupts.received() {
                bail!("interrupted by signal {signal}");
            }
            if start.elapsed() > *timeout {
                bail!("timed out: no answer from the server within {timeout:?} (--timeout)");
            }
            match self.incoming.recv_timeout(TICK) {
                Ok(text) => return text,
                Err(RecvTimeoutError::Timeout) => self.transport.idle(),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.transport.ending());
                }
            }
        }
    }

    /// The result, as it was written.
    fn ask(&mut self, method: &'static str, params: Value) -> Result<String> {
        self.requests += 1;
        self.transport
            .send(&mcp::request(self.requests, method, params));
        loop {
            let text = self.receive().context(method)?;
            for message in json::items(&text).unwrap_or_else(|_| vec![&text]) {
                if let Some(result) = self.take(message).context(method)? {
                    return Ok(result);
                }
            }
        }
    }

    /// The result, if this is the answer that is awaited.
    fn take(&mut self, text: &str) -> Result<Option<String>> {
        let is_rpc = |message: &Message<'_>| message.id().is_some() || message.method().is_some();
        let Some(message) = Message::parse(text).ok().filter(is_rpc) else {
            bail!(
                "the server wrote {}, which is not JSON-RPC; noise such as logging must go to standard error, not standard output",
                quoted(text.trim())
            );
        };
        match (message.method(), message.id()) {
            (Some(method), Some(id)) => self.transport.send(&match &*method {
                "ping" => mcp::succeeded(id, &json!({})),
                _ => mcp::failed(id, codes::METHOD_NOT_FOUND, "This client only lists tools."),
            }),
            (None, Some(id))
                if id == "null" || Id::new(id) == Id::Other(self.requests.to_string()) =>
            {
                return Ok(Some(message.result()?.to_owned()));
            }
            _ => {}
        }
        Ok(None)
    }

    fn initialize(&mut self, revision: &str) -> Result<()> {
        let offer =
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client_info()});
        let result = self.ask("initialize", offer).context(HandshakeFailed)?;
        let chosen = Members::of(Some(&result)).string("protocolVersion");
        self.transport
            .set_revision(chosen.as_deref().unwrap_or(revision));
        self.transport
            .send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        Ok(())
    }

    fn listing(mut self, revision: &str) -> Result<Pages> {
        let mut params = json!({});
        if revision < STATELESS {
            self.initialize(revision)?;
        } else {
            self.transport.set_revision(revision);
            params["_meta"] = json!({meta::REVISION: revision, meta::CLIENT: client_info(), meta::CAPABILITIES: {}});
        }
        let mut pages = Pages::default();
        loop {
            match pages.add(&self.ask("tools/list", params.clone())?)? {
                Next::Page(cursor) => params["cursor"] = cursor.into(),
                Next::End => return Ok(pages),
                Next::RepeatedCursor(cursor) => {
                    bail!(
                        "the server's listing repeats the cursor {}",
                        quoted(&cursor)
                    )
                }
            }
        }
    }
}

fn client_info() -> Value {
    json!({"name": "contract", "version": env!("CARGO_PKG_VERSION")})
}

/// The context of an error that came from `initialize`.
#[derive(Debug)]
struct HandshakeFailed;

impl std::fmt::Display for HandshakeFailed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the handshake failed")
    }
}

fn refuses_handshake(error: &anyhow::Error) -> bool {
    error.is::<HandshakeFailed>() && matches!(error.downcast_ref(), Some(Failure::Refused(_)))
}

pub fn run(
    source: &Source,
    revision: Option<&str>,
    timeout: Duration,
    out: &mut Printer,
) -> Result<Status> {
    let deadline = Deadline {
        start: Instant::now(),
        timeout,
        interrupts: Interrupts::catch()?,
    };
    let ask = |revision| Client::connect(source, &deadline)?.listing(revision);
    // The handshake comes first, as older servers exit or fall silent on any other opening.
    let pages = match ask(revision.unwrap_or(HANDSHAKE)) {
        Err(error) if revision.is_none() && refuses_handshake(&error) => {
            ask(STATELESS).with_context(|| format!("{error:#}; and as {STATELESS}"))?
        }
        pages => pages?,
    };
    let gap = if out.is_json() { "" } else { "\n" };
    let tools = pages.tools.join(&format!(",{gap}"));
    let rest = String::from_iter(pages.rest.iter().flat_map(|member| [",", member]));
    out.line(format_args!("{{\"tools\":[{gap}{tools}{gap}]{rest}}}"))?;
    Ok(Status::Fine)
}
