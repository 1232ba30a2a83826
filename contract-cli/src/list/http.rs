//! A server at a URL: Streamable HTTP, or the HTTP with SSE of 2024-11-05.

use std::io::{BufRead, BufReader, Read};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use super::events::{Event, Events};
use super::{Incoming, Transport};
use crate::input::MAX_BYTES;
use crate::json::quoted;
use crate::mcp::{Failure, Message, STATELESS};

const SESSION: &str = "mcp-session-id";
const REVISION: &str = "mcp-protocol-version";

/// `Name: value`.
#[derive(Clone)]
pub struct Header(HeaderName, HeaderValue);

impl FromStr for Header {
    type Err = anyhow::Error;

    fn from_str(header: &str) -> Result<Self> {
        let (name, value) = header.split_once(':').context("expected \"Name: value\"")?;
        Ok(Self(name.trim().parse()?, value.trim().parse()?))
    }
}

enum Job {
    Send(String),
    SetRevision(String),
}

/// Hands the work to a thread, so that a timeout or a signal need not wait for the network.
struct Http {
    jobs: Option<Sender<Job>>,
    /// Disconnects when the thread has ended the session.
    finished: Receiver<()>,
}

pub fn connect(url: &str, headers: &[Header]) -> Result<(Box<dyn Transport>, Incoming)> {
    let address = Url::parse(url)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()));
    let address =
        address.with_context(|| format!("{} is not an http or https URL", quoted(url)))?;
    #[allow(deprecated, reason = "the other provider is a long C build")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(cryptography);
    // A redirect could take the user's headers to another host.
    let agent = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0);
    let (received, incoming) = mpsc::sync_channel(1);
    let mut session = Session {
        agent: agent.tls_config(tls.build()).build().into(),
        address,
        headers: headers
            .iter()
            .map(|Header(name, value)| (name.clone(), value.clone()))
            .collect(),
        received,
        old_stream: None,
    };
    let ((jobs, queue), (finishing, finished)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        if let Err(error) = queue.iter().try_for_each(|job| session.work(job)) {
            let _ = session.received.send(Err(error));
        }
        session.end();
        drop(finishing);
    });
    let jobs = Some(jobs);
    Ok((Box::new(Http { jobs, finished }), incoming))
}

impl Http {
    /// If the thread has ended, the reason is among the incoming messages.
    fn hand_over(&self, job: Job) {
        self.jobs.as_ref().map(|jobs| jobs.send(job));
    }
}

impl Transport for Http {
    fn send(&mut self, message: &str) {
        self.hand_over(Job::Send(message.to_owned()));
    }

    fn set_revision(&mut self, revision: &str) {
        self.hand_over(Job::SetRevision(revision.to_owned()));
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.finished.recv_timeout(Duration::from_secs(1));
    }
}

struct Session {
    agent: Agent,
    address: Url,
    headers: HeaderMap,
    received: SyncSender<Result<String>>,
    /// Reads the one stream on which a server of 2024-11-05 answers.
    old_stream: Option<JoinHandle<()>>,
}

impl Session {
    fn work(&mut self, job: Job) -> Result<()> {
        match job {
            Job::SetRevision(revision) => {
                if *revision >= *STATELESS {
                    self.headers
                        .insert("mcp-method", HeaderValue::from_static("tools/list"));
                }
                self.headers.insert(REVISION, revision.parse()?);
                Ok(())
            }
            Job::Send(message) => self.post(&message),
        }
    }

    /// Follows redirects within the origin, such as from `/mcp` to `/mcp/`.
    fn fetch(&mut self, method: &Method, accept: &str, body: &str) -> Result<Response<Body>> {
        for _ in 0..5 {
            let mut request = Request::builder()
                .method(method)
                .uri(self.address.as_str())
                .header("accept", accept)
                .header("content-type", "application/json")
                .body(())?;
            request.headers_mut().extend(self.headers.clone());
            let response = match body {
                "" => self.agent.run(request),
                _ => self.agent.run(request.map(|()| body)),
            };
            let origin = self.address.origin().ascii_serialization();
            let response = response.with_context(|| format!("cannot reach {origin}"))?;
            match header(&response, "location").filter(|_| response.status().is_redirection()) {
                Some(location) => self.move_to(location)?,
                None => return Ok(response),
            }
        }
        bail!("the server redirects more than five times")
    }

    fn move_to(&mut self, location: &str) -> Result<()> {
        let next = self.address.join(location).ok();
        let next = next.filter(|next| next.origin() == self.address.origin());
        self.address = next.with_context(|| {
            format!(
                "the server points to another origin, {}; give that as --url if you trust it",
                quoted(location)
            )
        })?;
        Ok(())
    }

    fn post(&mut self, text: &str) -> Result<()> {
        let response = self.fetch(&Method::POST, "application/json, text/event-stream", text)?;
        let message = Message::parse(text)?;
        if !response.status().is_success() {
            let is_first = message
                .method()
                .is_some_and(|method| method == "initialize");
            let may_be_old = [400, 404, 405].contains(&response.status().as_u16());
            let error = refusal(response);
            if is_first && may_be_old && self.old_stream.is_none() && self.open_old_stream().is_ok()
            {
                return self.post(text);
            }
            return Err(error);
        }
        if let Some(id) = response.headers().get(SESSION) {
            self.headers.insert(SESSION, id.clone());
        }
        if message.method().is_none() || message.id().is_none() || self.old_stream.is_some() {
            return Ok(());
        }
        if is_stream(&response) {
            self.follow(events(response));
            return Ok(());
        }
        let status = response.status();
        let body = body(response)?;
        ensure!(
            body.trim_start().starts_with(['{', '[']),
            "the server answered HTTP {status} with {}, which is not JSON-RPC",
            quoted(body.trim())
        );
        let _ = self.received.send(Ok(body));
        Ok(())
    }

    fn open_old_stream(&mut self) -> Result<()> {
        let response = self.fetch(&Method::GET, "text/event-stream", "")?;
        ensure!(is_stream(&response), "no stream");
        let mut events = events(response);
        let first = events.next()?.filter(|event| event.name == "endpoint");
        self.move_to(&first.context("no endpoint")?.data)?;
        self.old_stream = Some(self.follow(events));
        Ok(())
    }

    /// On a thread of its own, as the server may wait for our answer to a request in the stream.
    fn follow(&self, mut events: Events<impl BufRead + Send + 'static>) -> JoinHandle<()> {
        let received = self.received.clone();
        thread::spawn(move || {
            let mut is_answered = false;
            let ending = loop {
                match events.next() {
                    Ok(Some(event)) if !["", "message"].contains(&&*event.name) => {}
                    Ok(Some(Event { data, .. })) => {
                        is_answered |=
                            Message::parse(&data).is_ok_and(|message| message.method().is_none());
                        if received.send(Ok(data)).is_err() {
                            return;
                        }
                    }
                    Ok(None) => break anyhow!("the server ended its stream before it answered"),
                    Err(error) => break error,
                }
            };
            if !is_answered {
                let _ = received.send(Err(ending));
            }
        })
    }

    /// A courtesy, so it does not matter how the server takes it.
    fn end(&mut self) {
        if self.headers.contains_key(SESSION) {
            let _ = self.fetch(&Method::DELETE, "*/*", "");
        }
    }
}

fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_stream(response: &Response<Body>) -> bool {
    header(response, "content-type").is_some_and(|kind| kind.starts_with("text/event-stream"))
}

fn events(response: Response<Body>) -> Events<impl BufRead + Send + 'static> {
    Events::new(BufReader::new(response.into_body().into_reader()))
}

fn body(response: Response<Body>) -> Result<String> {
    let mut text = String::new();
    let mut reader = response
        .into_body()
        .into_reader()
        .take(MAX_BYTES as u64 + 1);
    reader
        .read_to_string(&mut text)
        .context("cannot read the server's answer")?;
    ensure!(
        text.len() <= MAX_BYTES,
        "the server's answer is larger than the limit of 64 MiB"
    );
    Ok(text)
}

fn refusal(response: Response<Body>) -> anyhow::Error {
    let status = response.status();
    let body = body(response).unwrap_or_default();
    if [401, 403].contains(&status.as_u16()) {
        return anyhow!(
            "HTTP {status}: {}; credentials go in --header",
            quoted(body.trim())
        );
    }
    match Message::parse(&body).map(|message| message.result()) {
        Ok(Err(failure @ Failure::Refused(_))) => {
            anyhow!(failure).context(format!("HTTP {status}"))
        }
        _ => anyhow!("HTTP {status}: {}", quoted(body.trim())),
    }
}
