//! What becomes of a line from the server.

use super::session::{PendingRequest, Session};
use super::tools::Shown;
use crate::json::{self, Members};
use crate::lines::Line;
use crate::mcp::{self, Failure, Id, Message, PartialMessage, codes, meta};

const TOO_LONG: &str = "longer than the limit of 64 MiB";

impl Session {
    pub fn take_from_server(&mut self, line: Line<'_>) {
        self.lines_from_server += 1;
        let bytes = match line {
            Line::Whole(bytes) => bytes,
            Line::TooLong(ends) => return self.replace_with_error(ends),
        };
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let text = text.trim_start_matches('\u{feff}');
        if let Ok(message) = Message::parse(text) {
            // The client has the message before any time is spent on it.
            if !self.is_ours(&message) {
                self.to.client.send(bytes);
            }
            self.note(&message);
        } else if let Ok(items) = json::items(text) {
            self.take_batch(bytes, &items);
        } else if !self.note_unreadable(&PartialMessage::of(bytes), "not JSON") {
            self.to.client.send(bytes);
        }
    }

    fn take_batch(&mut self, line: &[u8], items: &[&str]) {
        let is_theirs =
            |text: &&str| !Message::parse(text).is_ok_and(|message| self.is_ours(&message));
        let theirs = Vec::from_iter(items.iter().copied().filter(is_theirs));
        if theirs.len() == items.len() {
            self.to.client.send(line);
        } else if !theirs.is_empty() {
            self.to.client.send(format!("[{}]", theirs.join(",")));
        }
        for message in items.iter().flat_map(|text| Message::parse(text)) {
            self.note(&message);
        }
    }

    /// Sends an error to whichever side would wait for ever otherwise.
    fn replace_with_error(&mut self, ends: &[u8]) {
        self.to
            .warn(format_args!("a message from the server is {TOO_LONG}"));
        let partial = PartialMessage::of(ends);
        if let (false, Some(id)) = (self.note_unreadable(&partial, TOO_LONG), &partial.id) {
            let waiting = if partial.is_response {
                &self.to.client
            } else {
                &self.to.server
            };
            waiting.send(mcp::failed(
                id,
                codes::INTERNAL_ERROR,
                format_args!("The server's message is {TOO_LONG}."),
            ));
        }
    }

    /// Whether it was meant for the guard.
    fn note_unreadable(&mut self, partial: &PartialMessage, cause: &str) -> bool {
        let Some(id) = partial.id.as_deref().filter(|_| partial.is_response) else {
            return false;
        };
        self.note_answer(
            id,
            Err(Failure::Other(format!("the server's answer is {cause}"))),
        );
        self.fetcher.owns(Some(id))
    }

    fn is_ours(&self, message: &Message<'_>) -> bool {
        match message.method() {
            None => self.fetcher.owns(message.id()),
            Some(method) if method == "notifications/cancelled" => {
                self.fetcher.owns(message.params().get("requestId"))
            }
            Some(_) => self
                .fetcher
                .owns(Members::of(message.params().get("_meta")).get(meta::SUBSCRIPTION)),
        }
    }

    fn note(&mut self, message: &Message<'_>) {
        match (message.method().as_deref(), message.id()) {
            (None, Some(id)) => self.note_answer(id, message.result()),
            (Some("notifications/tools/list_changed"), _) => self.fetcher.note_change(),
            (Some("notifications/cancelled"), _) if self.is_ours(message) => {
                self.fetcher.note_unsubscribed()
            }
            _ => {}
        }
    }

    fn note_answer(&mut self, id: &str, result: Result<&str, Failure>) {
        match (self.pending.remove(&Id::new(id)), result) {
            (Some(PendingRequest::Output(tool)), Ok(result)) => {
                if let Some(fault) = tool.output_violation(result) {
                    self.to.warn(fault);
                }
            }
            (Some(PendingRequest::Listing), Ok(page)) => {
                if self.tools.note_shown(page) == Shown::News {
                    self.fetcher.invalidate();
                }
            }
            (Some(_), _) => {}
            (None, result) => {
                if let Some(listing) = self.fetcher.take(id, result) {
                    self.finish_fetch(listing);
                }
            }
        }
    }
}
