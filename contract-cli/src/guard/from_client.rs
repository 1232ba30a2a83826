//! What becomes of a line from the client.

use std::borrow::Cow;

use super::call::Call;
use super::review::Decision;
use super::session::{PendingRequest, Session};
use crate::input;
use crate::json::{self, Members};
use crate::lines::Line;
use crate::mcp::{self, Failure, Id, Message, PartialMessage, codes, meta};

const A_MESSAGE: &str = "a message from the client";

/// One message of a line. A line has several if it is a batch.
enum ClientMessage<'a> {
    Call(Message<'a>, Call<'a>),
    /// Something that a server may take for a call, but that cannot be checked.
    Malformed {
        id: Option<&'a str>,
        code: i64,
        cause: String,
    },
    Other(Message<'a>),
}

/// What becomes of one message.
enum Disposition<'a> {
    /// This text goes to the server.
    Passed(Cow<'a, str>),
    /// This text goes back to the client.
    Answered(String),
    Dropped,
}

fn is_batch(line: &str) -> bool {
    line.trim_ascii_start().starts_with('[')
}

fn messages(line: &str) -> serde_json::Result<Vec<ClientMessage<'_>>> {
    if !is_batch(line) {
        return Ok(vec![classify(Message::parse(line)?)]);
    }
    let not_an_object = |_| ClientMessage::Malformed {
        id: Some("null"),
        code: codes::INVALID_REQUEST,
        cause: "A message must be an object.".into(),
    };
    let item = |text| Message::parse(text).map_or_else(not_an_object, classify);
    Ok(json::items(line)?.into_iter().map(item).collect())
}

fn classify(message: Message<'_>) -> ClientMessage<'_> {
    match Call::of(&message) {
        Some(Ok(call)) => ClientMessage::Call(message, call),
        Some(Err((code, cause))) => ClientMessage::Malformed {
            id: message.id(),
            code,
            cause,
        },
        None => ClientMessage::Other(message),
    }
}

fn calls<'m, 'a>(messages: &'m [ClientMessage<'a>]) -> impl Iterator<Item = &'m Call<'a>> {
    messages.iter().filter_map(|message| match message {
        ClientMessage::Call(_, call) => Some(call),
        ClientMessage::Malformed { .. } | ClientMessage::Other(_) => None,
    })
}

/// Node and Python end a line at a lone carriage return, and so could find a message inside one.
fn without_inner_returns(line: &str) -> Cow<'_, str> {
    if line.trim_ascii_end().contains('\r') {
        line.replace('\r', " ").into()
    } else {
        line.into()
    }
}

impl Session {
    pub fn take_from_client(&mut self, line: Line<'_>) {
        self.fetcher.note_client();
        match line {
            Line::Whole(bytes) if !self.settings.is_too_long(bytes) => self.take_bytes(bytes),
            Line::Whole(bytes) | Line::TooLong(bytes) => {
                let cause = format!(
                    "longer than the limit of {}",
                    input::size(self.settings.policy.max_bytes)
                );
                self.reject_line(
                    bytes,
                    codes::INVALID_REQUEST,
                    &cause,
                    Some("a larger --max-bytes"),
                );
            }
        }
    }

    fn take_bytes(&mut self, bytes: &[u8]) {
        if bytes.trim_ascii().is_empty() {
            return self.to.server.send(bytes);
        }
        // A server may be more tolerant than JSON is, so what we cannot read does not pass.
        let cause = match str::from_utf8(bytes).map(|line| self.admit(line)) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => format!("not JSON-RPC: {}", json::error_in_line(&error)),
            Err(_) => "not UTF-8".into(),
        };
        self.reject_line(bytes, codes::PARSE_ERROR, &cause, None);
    }

    /// Drops a line that cannot be read, and sends an error to whichever side waits for it.
    fn reject_line(&mut self, line: &[u8], code: i64, cause: &str, flags: Option<&str>) {
        self.report_refusal(A_MESSAGE, &format!("it is {cause}"), flags);
        let PartialMessage { id, is_response } = PartialMessage::of(line);
        if self.settings.is_report_only {
            let request_id = id.filter(|_| !is_response);
            self.pending
                .extend(request_id.map(|id| (Id::new(&id), PendingRequest::Other)));
            return self.to.server.send(line);
        }
        let error = mcp::failed(
            id.as_deref().unwrap_or("null"),
            code,
            format_args!("The client's message is {cause}."),
        );
        let waiting = if is_response && id.is_some() {
            &self.to.server
        } else {
            &self.to.client
        };
        waiting.send(error);
    }

    /// Deals with the line now if the listing allows that, and otherwise holds it.
    fn admit(&mut self, line: &str) -> serde_json::Result<()> {
        let messages = messages(line)?;
        // An unknown tool may be one that the server has added without saying so.
        let needs_listing =
            |call: &&Call<'_>| !self.fetcher.is_current() || self.tools.get(&call.name).is_none();
        let mut failure = None;
        if let Some(call) = calls(&messages).find(needs_listing) {
            let meta = call.meta();
            self.note_revision(meta.string(meta::REVISION));
            self.fetcher.fetch_for(&meta);
            let limit = self.settings.max_queued();
            if self.held.hold(line, limit) {
                // Nothing depends on the verdict then, so only the report waits for the listing.
                if self.settings.is_report_only {
                    self.dispatch(line, &messages, |_, _| Some(Decision::Pass));
                }
                return Ok(());
            }
            // Making the client wait would also hold back its replies, which the server may need.
            failure = Some(Failure::Other(format!(
                "no answer yet, and {} of calls wait for it",
                input::size(limit)
            )));
        }
        self.dispatch(line, &messages, |session, call| {
            Some(session.review(call, failure.as_ref()))
        });
        Ok(())
    }

    /// Deals with a line that was held. `failure` is why there is still no listing.
    pub fn release(
        &mut self,
        line: &str,
        is_cancelled: impl Fn(&Id) -> bool,
        failure: Option<&Failure>,
    ) {
        let messages = messages(line).unwrap_or_default();
        if !self.settings.is_report_only {
            return self.dispatch(line, &messages, |session, call| {
                let is_cancelled = call.id.is_some_and(|id| is_cancelled(&Id::new(id)));
                (!is_cancelled).then(|| session.review(call, failure))
            });
        }
        for call in calls(&messages) {
            self.review(call, failure);
            if call
                .id
                .is_some_and(|id| self.pending.contains_key(&Id::new(id)))
            {
                self.await_result(call);
            }
        }
    }

    /// Sends each message of a line where it belongs. A call for which `decide` gives `None` is dropped.
    fn dispatch<'a>(
        &mut self,
        line: &'a str,
        messages: &[ClientMessage<'a>],
        decide: impl Fn(&mut Self, &Call<'a>) -> Option<Decision>,
    ) {
        let (mut passed, mut answers, mut is_initialized) = (Vec::new(), Vec::new(), false);
        for message in messages {
            let disposition = match message {
                ClientMessage::Call(message, call) => decide(self, call)
                    .map_or(Disposition::Dropped, |decision| {
                        self.carry_out(decision, message, call)
                    }),
                ClientMessage::Malformed { id, code, cause } => {
                    self.report_refusal(A_MESSAGE, cause, None);
                    id.map_or(Disposition::Dropped, |id| {
                        Disposition::Answered(mcp::failed(id, *code, cause))
                    })
                }
                ClientMessage::Other(message) => {
                    is_initialized |= message
                        .method()
                        .is_some_and(|method| method == "notifications/initialized");
                    self.observe(message);
                    Disposition::Passed(message.text.into())
                }
            };
            match disposition {
                Disposition::Passed(text) => passed.push(text),
                Disposition::Answered(answer) => answers.push(answer.into()),
                Disposition::Dropped => {}
            }
        }
        let joined = |messages: &[Cow<'_, str>]| match messages {
            [] => None,
            [only] if !is_batch(line) => Some(only.to_string()),
            _ => Some(format!("[{}]", messages.join(","))),
        };
        let is_untouched = passed.len() == messages.len()
            && passed.iter().all(|text| matches!(text, Cow::Borrowed(_)));
        if self.settings.is_report_only {
            self.to.server.send(line);
        } else if is_untouched {
            self.to.server.send(&*without_inner_returns(line));
        } else {
            if let Some(rest) = joined(&passed) {
                self.to.server.send(&*without_inner_returns(&rest));
            }
            if let Some(answers) = joined(&answers) {
                self.to.client.send(answers);
            }
        }
        if is_initialized {
            self.fetcher.fetch_for(&Members::default());
        }
    }

    fn carry_out<'a>(
        &mut self,
        decision: Decision,
        message: &Message<'a>,
        call: &Call<'a>,
    ) -> Disposition<'a> {
        let text = match (decision, call.arguments) {
            (Decision::Refuse(_), _) if call.id.is_none() => return Disposition::Dropped,
            (Decision::Refuse(answer), _) => return Disposition::Answered(answer),
            (Decision::Repair(repaired), Some(sent)) => {
                json::spliced(message.text, sent, &repaired).into()
            }
            (Decision::Repair(_) | Decision::Pass, _) => message.text.into(),
        };
        self.await_result(call);
        Disposition::Passed(text)
    }

    fn await_result(&mut self, call: &Call<'_>) {
        let tool = self.tools.get(&call.name).cloned();
        let request = tool.map_or(PendingRequest::Other, PendingRequest::Call);
        self.pending
            .extend(call.id.map(|id| (Id::new(id), request)));
    }

    fn note_revision(&mut self, revision: Option<Cow<'_, str>>) {
        self.revision = revision.map(Cow::into_owned).or(self.revision.take());
    }

    /// Notes what a message that is not a call means for later messages.
    fn observe(&mut self, message: &Message<'_>) {
        let method = message.method();
        if method.as_deref() == Some("initialize") {
            self.note_revision(message.params().string("protocolVersion"));
        }
        match (method.as_deref(), message.id()) {
            (Some("notifications/cancelled"), _) => {
                if let Some(id) = message.params().get("requestId").map(Id::new) {
                    self.pending.remove(&id);
                    self.held.cancel(id);
                }
            }
            // A subscription is answered only when it ends.
            (Some("subscriptions/listen") | None, _) | (_, None) => {}
            (Some("tools/list"), Some(id)) => {
                drop(self.pending.insert(Id::new(id), PendingRequest::Listing))
            }
            (Some(_), Some(id)) => drop(self.pending.insert(Id::new(id), PendingRequest::Other)),
        }
    }
}
