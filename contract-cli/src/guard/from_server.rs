//! Handles each line from the server: forwards, filters or replaces it, and updates the session.

use std::borrow::Cow;

use super::session::{PendingRequest, Session};
use crate::input;
use crate::json::{self, Members};
use crate::lines::Line;
use crate::mcp::{self, Failure, Id, Message, PartialMessage, codes, meta};

impl Session {
    pub fn take_from_server(&mut self, line: Line<'_>) {
        self.lines_from_server += 1;
        let bytes = match line {
            Line::Whole(bytes) if !self.settings.is_too_long(bytes) => bytes,
            Line::Whole(bytes) | Line::TooLong(bytes) => return self.take_too_long(bytes),
        };
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let text = text.trim_start_matches('\u{feff}');
        if let Ok(message) = Message::parse(text) {
            // Forward first, so that validating a result does not delay the client.
            match self.for_client(&message) {
                Some(Cow::Borrowed(_)) => self.to.client.send(bytes),
                Some(Cow::Owned(changed)) => self.to.client.send(changed),
                None => {}
            }
            self.note(&message);
        } else if let Ok(items) = json::items(text) {
            self.take_batch(bytes, &items);
        } else {
            self.take_unreadable(bytes);
        }
    }

    fn take_batch(&mut self, line: &[u8], items: &[&str]) {
        let passed = Vec::from_iter(items.iter().filter_map(|text| match Message::parse(text) {
            Ok(message) => self.for_client(&message),
            Err(_) => Some(Cow::Borrowed(*text)),
        }));
        if passed.len() == items.len() && passed.iter().all(|text| matches!(text, Cow::Borrowed(_)))
        {
            self.to.client.send(line);
        } else if !passed.is_empty() {
            self.to.client.send(format!("[{}]", passed.join(",")));
        }
        for message in items.iter().flat_map(|text| Message::parse(text)) {
            self.note(&message);
        }
    }

    /// The text to forward to the client; `None` if the message belongs to the guard's own request.
    fn for_client<'a>(&mut self, message: &Message<'a>) -> Option<Cow<'a, str>> {
        if self.is_ours(message) {
            return None;
        }
        let changed = message
            .id()
            .filter(|id| self.may_be_listing(id))
            .and_then(|_| self.take_shown_page(message));
        Some(changed.map_or(message.text.into(), Cow::Owned))
    }

    /// Whether a response with this id may answer the client's `tools/list`. An unknown id counts,
    /// since a client may match ids loosely, such as `"1"` for `1`.
    fn may_be_listing(&self, id: &str) -> bool {
        matches!(
            self.pending.get(&Id::new(id)),
            Some(PendingRequest::Listing) | None
        )
    }

    /// Records the `tools/list` page in `message`, if it has one. If `--pin` hides any
    /// tools, returns the message without them; `None` means to forward it unchanged.
    fn take_shown_page(&mut self, message: &Message<'_>) -> Option<String> {
        let page = Members::of(message.members.get("result"));
        let array = page.get("tools")?;
        let tools = json::items(array).ok()?;
        if let Some(first) = &mut self.first_listing {
            first.add(tools.iter().copied());
            if page.get("nextCursor").is_none_or(|cursor| cursor == "null") {
                self.pin_first_listing();
            }
        }
        let shown = self.tools.note_shown(&tools);
        self.print_tool_warnings();
        if shown.has_news {
            self.fetcher.invalidate();
        }
        let hidden = tools.len() - shown.pinned_tools.len();
        if self.settings.pin.is_none() || self.first_listing.is_some() || hidden == 0 {
            return None;
        }
        let verb = if self.settings.is_report_only {
            "would hide"
        } else {
            "hid"
        };
        self.to.warn(format_args!(
            "{verb} {hidden} of {} tools from the client (--pin)",
            tools.len()
        ));
        let kept = format!("[{}]", shown.pinned_tools.join(","));
        (!self.settings.is_report_only).then(|| json::spliced(message.text, array, &kept))
    }

    /// Forwards a line that is not JSON, since it is most often a server's logging, unless it
    /// answers the guard's own request or could bypass `--pin`.
    fn take_unreadable(&mut self, line: &[u8]) {
        let partial = PartialMessage::of(line);
        // A client with a tolerant parser could still read changed tools from this line.
        let may_show_tools = self.settings.pin.is_some()
            && partial.is_response
            && partial
                .id
                .as_deref()
                .is_some_and(|id| self.may_be_listing(id) && !self.fetcher.owns(Some(id)));
        if may_show_tools {
            self.replace_with_error(line, "not JSON", None);
        } else if !self.note_unreadable(&partial, "not JSON") {
            self.to.client.send(line);
        }
    }

    fn take_too_long(&mut self, line: &[u8]) {
        let cause = format!(
            "longer than the limit of {}",
            input::size(self.settings.policy.max_bytes)
        );
        self.replace_with_error(line, &cause, Some("a larger --max-bytes"));
    }

    /// Drops a line, and sends an error to the client for a response, or to the server for a
    /// request. `--report-only` forwards the line instead. `flags` names what would let it pass.
    fn replace_with_error(&mut self, line: &[u8], cause: &str, flags: Option<&str>) {
        self.report_refusal(
            "a message from the server",
            &format!("it is {cause}"),
            flags,
        );
        let partial = PartialMessage::of(line);
        if self.note_unreadable(&partial, cause) {
            return;
        }
        if self.settings.is_report_only {
            self.to.client.send(line);
        } else if let Some(id) = &partial.id {
            let waiting = if partial.is_response {
                &self.to.client
            } else {
                &self.to.server
            };
            waiting.send(mcp::failed(
                id,
                codes::INTERNAL_ERROR,
                format_args!("The server's message is {cause}."),
            ));
        }
    }

    /// Ends the wait for the request that an unreadable line answers, and returns whether that
    /// request was the guard's own.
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

    /// Whether a message belongs to one of the guard's own requests.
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
            (Some(PendingRequest::Call(tool)), Ok(result)) => {
                if let Some(violation) = tool
                    .live
                    .as_ref()
                    .ok()
                    .and_then(|live| live.output_violation(result))
                {
                    self.to.warn(violation);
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
