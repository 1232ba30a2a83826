//! What becomes of a line from the client.

use std::borrow::Cow;
use std::fmt::Display;

use super::call::{Call, Verdict};
use super::session::{HeldLine, PendingRequest, Session};
use crate::json::{self, Members, quoted};
use crate::lines::Line;
use crate::mcp::{self, Failure, Id, Message, PartialMessage, codes, meta};

/// One message of a line, which has several if it is a batch.
enum ClientMessage<'a> {
    Call(Message<'a>, Call<'a>),
    /// Something that may be a call but cannot be checked, with our answer if it needs one.
    Malformed(Option<String>),
    Other(Message<'a>),
}

enum Disposition<'a> {
    Passed(Cow<'a, str>),
    Answered(String),
    Dropped,
}

fn is_batch(line: &str) -> bool {
    line.trim_ascii_start().starts_with('[')
}

fn parts(line: &str) -> serde_json::Result<Vec<ClientMessage<'_>>> {
    if !is_batch(line) {
        return Ok(vec![part(Message::parse(line)?)]);
    }
    let not_an_object = || {
        mcp::failed(
            "null",
            codes::INVALID_REQUEST,
            "A message must be an object.",
        )
    };
    let item = |text| {
        Message::parse(text).map_or_else(|_| ClientMessage::Malformed(Some(not_an_object())), part)
    };
    Ok(json::items(line)?.into_iter().map(item).collect())
}

fn part(message: Message<'_>) -> ClientMessage<'_> {
    match Call::of(&message) {
        Some(Ok(call)) => ClientMessage::Call(message, call),
        Some(Err((code, cause))) => {
            ClientMessage::Malformed(message.id().map(|id| mcp::failed(id, code, cause)))
        }
        None => ClientMessage::Other(message),
    }
}

/// Node and Python end a line at a lone carriage return, and so could find a message inside one.
fn without_inner_returns(line: &str) -> Cow<'_, str> {
    if line.trim_ascii_end().contains('\r') {
        line.replace('\r', " ").into()
    } else {
        line.into()
    }
}

/// `text` with `new` in place of `old`, which is a part of it.
fn spliced(text: &str, old: &str, new: &str) -> String {
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    [&text[..start], new, &text[start + old.len()..]].concat()
}

impl Session {
    pub fn take_from_client(&mut self, line: Line<'_>) -> &Self {
        self.fetcher.note_client();
        match line {
            Line::TooLong(ends) => self.reject_line(
                ends,
                codes::INVALID_REQUEST,
                "longer than the limit of 64 MiB",
            ),
            Line::Whole(bytes) if bytes.trim_ascii().is_empty() => self.to.server.send(bytes),
            // A server may be more tolerant than JSON is, so what we cannot read does not pass.
            Line::Whole(bytes) => match str::from_utf8(bytes).map(|line| self.admit(line)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => {
                    let cause = format!("not JSON-RPC: {}", json::error_in_line(&error));
                    self.reject_line(bytes, codes::PARSE_ERROR, cause);
                }
                Err(_) => self.reject_line(bytes, codes::PARSE_ERROR, "not UTF-8"),
            },
        }
        self
    }

    /// Sends an error to whichever side would wait for ever otherwise.
    fn reject_line(&mut self, line: &[u8], code: i64, cause: impl Display) {
        self.to
            .warn(format_args!("a message from the client is {cause}"));
        let PartialMessage { id, is_response } = PartialMessage::of(line);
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

    fn admit(&mut self, line: &str) -> serde_json::Result<()> {
        let parts = parts(line)?;
        let calls = || {
            parts.iter().filter_map(|part| match part {
                ClientMessage::Call(_, call) => Some(call),
                _ => None,
            })
        };
        // An unknown tool may be one that the server has added without a word.
        match calls()
            .find(|call| !self.fetcher.is_current() || self.tools.get(&call.name).is_none())
        {
            Some(call) => {
                let meta = call.meta();
                self.note_revision(meta.string(meta::REVISION));
                self.fetcher.fetch_for(&meta);
                let calls = calls().filter_map(|call| call.id.map(Id::new)).collect();
                self.held.push(HeldLine {
                    line: line.to_owned(),
                    calls,
                });
            }
            None => self.dispatch(line, parts, |session, message, call| {
                session.judge(message, call, None)
            }),
        }
        Ok(())
    }

    pub fn release(&mut self, held: &HeldLine, failure: Option<&Failure>) {
        let parts = parts(&held.line).unwrap_or_default();
        self.dispatch(&held.line, parts, |session, message, call| match call.id {
            Some(id) if !held.calls.contains(&Id::new(id)) => Disposition::Dropped,
            _ => session.judge(message, call, failure),
        });
    }

    fn dispatch<'a>(
        &mut self,
        line: &'a str,
        parts: Vec<ClientMessage<'a>>,
        judge: impl Fn(&mut Self, &Message<'a>, &Call<'a>) -> Disposition<'a>,
    ) {
        let (mut passed, mut answers, mut is_initialized) = (Vec::new(), Vec::new(), false);
        for part in &parts {
            let disposition = match part {
                ClientMessage::Call(message, call) => judge(self, message, call),
                ClientMessage::Malformed(answer) => answer
                    .clone()
                    .map_or(Disposition::Dropped, Disposition::Answered),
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
        if passed.len() == parts.len() && passed.iter().all(|text| matches!(text, Cow::Borrowed(_)))
        {
            self.to.server.send(&*without_inner_returns(line));
        } else if let Some(rest) = joined(&passed) {
            self.to.server.send(&*without_inner_returns(&rest));
        }
        if let Some(answers) = joined(&answers) {
            self.to.client.send(answers);
        }
        if is_initialized {
            self.fetcher.fetch_for(&Members::default());
        }
    }

    fn judge<'a>(
        &mut self,
        message: &Message<'a>,
        call: &Call<'a>,
        failure: Option<&Failure>,
    ) -> Disposition<'a> {
        let verdict = failure.map_or_else(|| self.tools.judge(call), Verdict::NoListing);
        if let Some(Err(error)) = self.log.as_mut().map(|log| log.append(call, &verdict)) {
            self.to
                .warn(format_args!("{error:#}; no more calls are logged"));
            self.log = None;
        }
        match (call.refusal(&verdict), call.id) {
            (Some(answer), Some(_)) => return Disposition::Answered(answer),
            (Some(_), None) => {
                self.to.warn(format_args!(
                    "refused a call to {} that has no id to answer",
                    quoted(&call.name)
                ));
                return Disposition::Dropped;
            }
            (None, _) => {}
        }
        if let Some((id, tool)) = call.id.zip(self.tools.get(&call.name)) {
            self.pending
                .insert(Id::new(id), PendingRequest::Output(tool.clone()));
        }
        Disposition::Passed(match (&verdict, call.arguments) {
            (Verdict::Repaired(repaired), Some(sent)) => {
                spliced(message.text, sent, &repaired.arguments).into()
            }
            _ => message.text.into(),
        })
    }

    fn note_revision(&mut self, revision: Option<Cow<'_, str>>) {
        self.revision = revision.map(Cow::into_owned).or(self.revision.take());
    }

    fn observe(&mut self, message: &Message<'_>) {
        let method = message.method();
        if method.as_deref() == Some("initialize") {
            self.note_revision(message.params().string("protocolVersion"));
        }
        match (method.as_deref(), message.id()) {
            (Some("notifications/cancelled"), _) => {
                if let Some(id) = message.params().get("requestId").map(Id::new) {
                    self.pending.remove(&id);
                    for held in &mut self.held {
                        held.calls.retain(|call| *call != id);
                    }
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
