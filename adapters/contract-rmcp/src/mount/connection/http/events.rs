//! The server-sent events of a response, and where to resume if the stream ends.

use std::num::NonZeroUsize;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use sse_core::{MessageEvent, SseDecoder, SseEvent};

use crate::mount::connection::message::{MAX_TEXT_BYTES, too_long};

/// How long to wait before resuming, if the server has not said.
const DEFAULT_RETRY: Duration = Duration::from_millis(500);
/// A server that asks for no wait is still not asked in a busy loop.
const SHORTEST_RETRY: Duration = Duration::from_millis(50);

pub(super) struct Events {
    response: Response,
    unread: Bytes,
    decoder: SseDecoder,
    pub retry: Duration,
}

impl Events {
    pub fn new(response: Response) -> Self {
        Self {
            response,
            unread: Bytes::new(),
            decoder: SseDecoder::with_limit(const { NonZeroUsize::new(MAX_TEXT_BYTES).unwrap() }),
            retry: DEFAULT_RETRY,
        }
    }

    pub fn last_id(&self) -> Option<&str> {
        let id = self.decoder.last_event_id()?;
        (!id.is_empty()).then_some(id)
    }

    /// Goes on with the stream that the server has opened in the place of the last one.
    pub fn resume(&mut self, response: Response) {
        self.response = response;
        self.decoder.reconnect();
    }

    /// The next event that has data; `None` once the stream has ended or broken off.
    pub async fn next(&mut self) -> Result<Option<MessageEvent>, String> {
        loop {
            match self.decoder.next(&mut self.unread) {
                Some(Ok(SseEvent::Message(event))) if event.data.trim().is_empty() => {}
                Some(Ok(SseEvent::Message(event))) => return Ok(Some(event)),
                Some(Ok(SseEvent::Retry(milliseconds))) => {
                    self.retry = Duration::from_millis(milliseconds.into()).max(SHORTEST_RETRY);
                }
                Some(Err(_)) => return Err(too_long()),
                None => match self.response.chunk().await {
                    Ok(Some(chunk)) => self.unread = chunk,
                    Ok(None) | Err(_) => return Ok(None),
                },
            }
        }
    }
}
