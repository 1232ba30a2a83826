//! Reads server-sent events from a response, and remembers where to resume if the stream ends.

use std::io::BufRead;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::IgnoredAny;
use sse_core::{MessageEvent, SseDecoder, SseEvent};

use crate::input::MAX_BYTES;

/// How long to wait before resuming, if the server has not said.
const DEFAULT_RETRY: Duration = Duration::from_millis(500);
/// A server that asks for no wait is still not asked in a busy loop.
const SHORTEST_RETRY: Duration = Duration::from_millis(10);

pub struct Events {
    stream: Box<dyn BufRead + Send>,
    decoder: SseDecoder,
    pub retry: Duration,
}

impl Events {
    pub fn new(stream: Box<dyn BufRead + Send>) -> Self {
        let limit = const { NonZeroUsize::new(MAX_BYTES).unwrap() };
        Self {
            stream,
            decoder: SseDecoder::with_limit(limit),
            retry: DEFAULT_RETRY,
        }
    }

    pub fn last_id(&self) -> Option<&str> {
        self.decoder
            .last_event_id()
            .map(|id| &**id)
            .filter(|id| !id.is_empty())
    }

    /// Goes on with the stream that the server has opened in place of the last one.
    pub fn resume(&mut self, stream: Box<dyn BufRead + Send>) {
        self.stream = stream;
        self.decoder.reconnect();
    }

    /// The next event that has data; `None` once the stream has ended or broken off.
    pub fn next(&mut self) -> Result<Option<MessageEvent>> {
        loop {
            let mut bytes = self.stream.fill_buf().unwrap_or_default();
            let available = bytes.len();
            if available == 0 {
                return Ok(self.unterminated_event());
            }
            let event = self.decoder.next(&mut bytes).transpose();
            let used = available - bytes.len();
            self.stream.consume(used);
            match event
                .ok()
                .context("the server sent an event larger than the limit of 64 MiB")?
            {
                Some(SseEvent::Message(event)) if !event.data.trim().is_empty() => {
                    return Ok(Some(event));
                }
                Some(SseEvent::Retry(milliseconds)) => {
                    self.retry = Duration::from_millis(milliseconds.into()).max(SHORTEST_RETRY);
                }
                Some(SseEvent::Message(_)) | None => {}
            }
        }
    }

    /// Some servers close the stream without the blank line that ends the last event. That event
    /// counts if its data is whole JSON, and so was not cut off.
    fn unterminated_event(&mut self) -> Option<MessageEvent> {
        let mut ended = self.decoder.clone();
        match ended.next(&mut &b"\n\n\n"[..])? {
            Ok(SseEvent::Message(event))
                if serde_json::from_str::<IgnoredAny>(&event.data).is_ok() =>
            {
                self.decoder = ended;
                Some(event)
            }
            _ => None,
        }
    }
}
