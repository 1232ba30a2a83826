//! A server at a URL: Streamable HTTP, or the HTTP with SSE of 2024-11-05.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::http::{HeaderMap, Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use super::events::Events;
use super::{Header, Incoming, Transport};
use crate::input::MAX_BYTES;
use crate::json::quoted;
use crate::mcp::{Failure, Message};

const SESSION: &str = "mcp-session-id";
const REVISION: &str = "mcp-protocol-version";
/// How long to wait for a last message to leave.
const PARTING_TIME: Duration = Duration::from_secs(1);

enum Job {
    Send(String, Vec<Header>),
    SetRevision(String),
}

/// Hands the work to a thread, so that a timeout or a signal need not wait for the network.
struct Http {
    jobs: Option<Sender<Job>>,
    /// Disconnects when the thread has ended the session.
    finished: Receiver<()>,
    /// A copy of the session from before the thread's current job, which may never end.
    latest: Arc<Mutex<Session>>,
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
        has_old_stream: false,
    };
    let ((jobs, queue), (finishing, finished)) = (mpsc::channel(), mpsc::channel());
    let latest = Arc::new(Mutex::new(session.clone()));
    let copy = Arc::downgrade(&latest);
    thread::spawn(move || {
        let work = |job| {
            if let Some(Ok(mut copy)) = copy.upgrade().as_deref().map(Mutex::lock) {
                *copy = session.clone();
            }
            session.work(job)
        };
        if let Err(error) = queue.iter().try_for_each(work) {
            let _ = session.received.send(Err(error));
        }
        session.end();
        drop(finishing);
    });
    let jobs = Some(jobs);
    Ok((
        Box::new(Http {
            jobs,
            finished,
            latest,
        }),
        incoming,
    ))
}

impl Http {
    /// If the thread has ended, the reason is among the incoming messages.
    fn hand_over(&self, job: Job) {
        self.jobs.as_ref().map(|jobs| jobs.send(job));
    }
}

impl Transport for Http {
    fn send(&mut self, message: &str, headers: Vec<Header>) {
        self.hand_over(Job::Send(message.to_owned(), headers));
    }

    fn cancel(&mut self, notification: &str) {
        let Ok(mut session) = self.latest.lock().map(|session| session.clone()) else {
            return;
        };
        let (notification, (posted, has_left)) = (notification.to_owned(), mpsc::channel());
        thread::spawn(move || posted.send(session.post(&notification, &[]).is_ok()));
        let _ = has_left.recv_timeout(PARTING_TIME);
    }

    fn set_revision(&mut self, revision: &str) {
        self.hand_over(Job::SetRevision(revision.to_owned()));
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.finished.recv_timeout(PARTING_TIME);
    }
}

/// Each thread that makes requests has a copy.
#[derive(Clone)]
struct Session {
    agent: Agent,
    address: Url,
    headers: HeaderMap,
    received: SyncSender<Result<String>>,
    /// A thread reads the one stream on which a server of 2024-11-05 gives all its answers.
    has_old_stream: bool,
}

impl Session {
    fn work(&mut self, job: Job) -> Result<()> {
        match job {
            Job::SetRevision(revision) => {
                self.headers.insert(REVISION, revision.parse()?);
                Ok(())
            }
            Job::Send(message, headers) => self.post(&message, &headers),
        }
    }

    /// Follows redirects within the origin, such as from `/mcp` to `/mcp/`.
    fn fetch(
        &mut self,
        method: &Method,
        accept: &str,
        body: &str,
        headers: &[Header],
    ) -> Result<Response<Body>> {
        for _ in 0..5 {
            let mut request = Request::builder()
                .method(method)
                .uri(self.address.as_str())
                .header("accept", accept)
                .header("content-type", "application/json")
                .body(())?;
            request.headers_mut().extend(self.headers.clone());
            request.headers_mut().extend(
                headers
                    .iter()
                    .map(|Header(name, value)| (name.clone(), value.clone())),
            );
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

    fn post(&mut self, text: &str, headers: &[Header]) -> Result<()> {
        let response = self.fetch(
            &Method::POST,
            "application/json, text/event-stream",
            text,
            headers,
        )?;
        let message = Message::parse(text)?;
        if !response.status().is_success() {
            let is_first = message
                .method()
                .is_some_and(|method| method == "initialize");
            let may_be_old = [400, 404, 405].contains(&response.status().as_u16());
            let error = refusal(response);
            if is_first && may_be_old && !self.has_old_stream && self.open_old_stream().is_ok() {
                return self.post(text, headers);
            }
            return Err(error);
        }
        if let Some(id) = response.headers().get(SESSION) {
            self.headers.insert(SESSION, id.clone());
        }
        if message.method().is_none() || message.id().is_none() || self.has_old_stream {
            return Ok(());
        }
        if is_stream(&response) {
            self.follow(Events::new(reader(response)));
            return Ok(());
        }
        let status = response.status();
        let body = body(response)?;
        ensure!(
            body.trim_start().starts_with('[') || is_response(&body),
            "the server answered HTTP {status} with {}, which is not JSON-RPC",
            quoted(body.trim())
        );
        let _ = self.received.send(Ok(body));
        Ok(())
    }

    fn get_stream(&mut self, headers: &[Header]) -> Result<Box<dyn BufRead + Send>> {
        let response = self.fetch(&Method::GET, "text/event-stream", "", headers)?;
        if !response.status().is_success() || !is_stream(&response) {
            return Err(refusal(response));
        }
        Ok(reader(response))
    }

    fn open_old_stream(&mut self) -> Result<()> {
        let mut events = Events::new(self.get_stream(&[])?);
        let first = events.next()?.filter(|event| event.event == "endpoint");
        self.move_to(first.context("no endpoint")?.data.trim())?;
        self.has_old_stream = true;
        self.follow(events);
        Ok(())
    }

    /// Reads a stream on a thread of its own, as the server may wait for our answer to a request
    /// that it has put in the stream.
    fn follow(&self, events: Events) {
        let mut session = self.clone();
        thread::spawn(move || {
            session
                .relay(events)
                .or_else(|error| session.received.send(Err(error)))
        });
    }

    /// Hands on each message, until the answer to the stream's request has come.
    fn relay(&mut self, mut events: Events) -> Result<()> {
        const ENDED: &str = "the server ended its stream before it answered";
        loop {
            while let Some(event) = events.next()? {
                let is_last = !self.has_old_stream && is_response(&event.data);
                if event.event == "message"
                    && (self.received.send(Ok(event.data)).is_err() || is_last)
                {
                    return Ok(());
                }
            }
            // A server may close a stream whose events have ids, and expect to be asked for the rest.
            let id = events
                .last_id()
                .filter(|_| !self.has_old_stream)
                .context(ENDED)?;
            let last_event = [Header("last-event-id".parse()?, id.parse()?)];
            thread::sleep(events.retry);
            let rest = self.get_stream(&last_event);
            events.resume(rest.with_context(|| format!("{ENDED}, and it cannot be resumed"))?);
        }
    }

    /// Ends the session. This is a courtesy, so it does not matter how the server answers.
    fn end(&mut self) {
        if self.headers.contains_key(SESSION) {
            let _ = self.fetch(&Method::DELETE, "*/*", "", &[]);
        }
    }
}

fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_stream(response: &Response<Body>) -> bool {
    let media_type = header(response, "content-type").and_then(|value| value.split(';').next());
    media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("text/event-stream"))
}

fn is_response(text: &str) -> bool {
    Message::parse(text).is_ok_and(|message| message.method().is_none() && message.id().is_some())
}

fn reader(response: Response<Body>) -> Box<dyn BufRead + Send> {
    Box::new(BufReader::new(response.into_body().into_reader()))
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
    Ok(text.trim_start_matches('\u{feff}').to_owned())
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
