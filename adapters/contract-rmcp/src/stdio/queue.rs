//! The requests that have been read and have not started.
//!
//! When the queue is full, the input pauses until a request starts, so a client that sends faster
//! than the tools work loses nothing. If none starts, the pause could last for ever: the client may
//! be blocked in a write, or its reply to a question may be further down the input. So reading
//! then goes on, and further requests are refused.

use std::collections::VecDeque;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{ClientRequest, JsonRpcRequest, RequestId};
use tokio::time::Instant;

use super::answers::Destination;
use crate::internal;

/// The queue is full when its requests take this many bytes.
const MAX_BYTES: usize = 32 << 20;
/// Roughly what a request takes beside its text.
const REQUEST_OVERHEAD: usize = 1024;
/// How long the input pauses for a full queue.
const MAX_PAUSE: Duration = Duration::from_secs(2);

pub(super) type Request = JsonRpcRequest<ClientRequest>;

pub(super) struct WaitingRequest {
    pub request: Box<Request>,
    pub bytes: usize,
    pub destination: Destination,
}

#[derive(Default)]
pub(super) struct Queue {
    requests: VecDeque<WaitingRequest>,
    bytes: usize,
    /// Since when the queue has been full without a request leaving it.
    full_since: Option<Instant>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub fn holds_up_input(&self) -> bool {
        self.full_since
            .is_some_and(|since| since.elapsed() < MAX_PAUSE)
    }

    /// Adds a request whose text has this length, or gives its id and the error that refuses it.
    pub fn push(
        &mut self,
        request: Request,
        length: usize,
        destination: &Destination,
    ) -> Result<(), (RequestId, ErrorData)> {
        if self.full_since.is_some() && !self.holds_up_input() {
            let cause = format!(
                "{} MiB of requests are waiting to start, so this one did not run. Read the answers, and try again.",
                MAX_BYTES >> 20
            );
            return Err((request.id, internal(cause)));
        }
        let bytes = length + REQUEST_OVERHEAD;
        self.requests.push_back(WaitingRequest {
            request: Box::new(request),
            bytes,
            destination: destination.clone(),
        });
        self.set_bytes(self.bytes + bytes);
        Ok(())
    }

    /// Takes the oldest request, if one of its size may start.
    pub fn pop_if(&mut self, may_start: impl FnOnce(usize) -> bool) -> Option<WaitingRequest> {
        if !may_start(self.requests.front()?.bytes) {
            return None;
        }
        self.take(0)
    }

    pub fn remove(&mut self, id: &RequestId) {
        if let Some(position) = self.requests.iter().position(|it| it.request.id == *id) {
            self.take(position);
        }
    }

    fn take(&mut self, position: usize) -> Option<WaitingRequest> {
        let taken = self.requests.remove(position)?;
        self.set_bytes(self.bytes - taken.bytes);
        Some(taken)
    }

    fn set_bytes(&mut self, bytes: usize) {
        self.bytes = bytes;
        self.full_since = (bytes >= MAX_BYTES).then(Instant::now);
    }
}
