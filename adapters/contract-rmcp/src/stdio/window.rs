//! The requests that are running, and whether one more may start.
//!
//! Every running request will add an answer to the output, whether or not the client is reading.
//! So of a burst of requests only a window runs at once. A request that takes long gives up its
//! place in the window, so that slow calls do not starve quick ones.

use std::collections::HashMap;
use std::time::Duration;

use rmcp::model::RequestId;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::answers::Destination;

/// How many requests may run at once, not counting the slow ones.
const WIDTH: usize = 256;
/// A request that has run for this long is slow.
pub(super) const SLOW: Duration = Duration::from_millis(250);
/// While the running requests take this many bytes, only small ones start.
const MAX_BYTES: usize = 32 << 20;
const SMALL_REQUEST: usize = 16 << 10;

pub(super) struct RunningRequest {
    pub started: Instant,
    pub bytes: usize,
    /// `None` if rmcp runs the request, and so cancels it.
    pub token: Option<CancellationToken>,
    pub destination: Destination,
}

#[derive(Default)]
pub(super) struct Window {
    running: HashMap<RequestId, RunningRequest>,
    bytes: usize,
    /// How many of the running requests were slow at the last count.
    slow: usize,
}

impl Window {
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.running.len() < WIDTH + self.slow && (bytes <= SMALL_REQUEST || self.bytes < MAX_BYTES)
    }

    pub fn count_slow(&mut self, now: Instant) {
        let starts = self.running.values().map(|request| request.started);
        self.slow = starts.filter(|started| *started + SLOW <= now).count();
    }

    pub fn len(&self) -> usize {
        self.running.len()
    }

    pub fn contains(&self, id: &RequestId) -> bool {
        self.running.contains_key(id)
    }

    pub fn insert(&mut self, id: RequestId, request: RunningRequest) {
        self.bytes += request.bytes;
        self.running.insert(id, request);
    }

    pub fn remove(&mut self, id: &RequestId) -> Option<RunningRequest> {
        let request = self.running.remove(id)?;
        self.bytes -= request.bytes;
        self.slow = self.slow.min(self.running.len());
        Some(request)
    }

    /// Cancels the requests that the connection runs itself.
    pub fn cancel_all(self) {
        let tokens = self.running.into_values().filter_map(|it| it.token);
        tokens.for_each(|token| token.cancel());
    }
}

#[cfg(test)]
mod tests {
    use std::ops::RangeFrom;

    use super::*;

    fn fill(window: &mut Window, ids: &mut RangeFrom<i64>, bytes: usize, now: Instant) -> usize {
        let before = window.len();
        while window.has_room_for(bytes) {
            let request = RunningRequest {
                started: now,
                bytes,
                token: None,
                destination: Destination::OwnLine,
            };
            window.insert(RequestId::Number(ids.next().unwrap()), request);
        }
        window.len() - before
    }

    #[test]
    fn large_requests_leave_room_for_small_ones() {
        let (mut window, mut ids, now) = (Window::default(), 0.., Instant::now());
        assert_eq!(fill(&mut window, &mut ids, MAX_BYTES / 8, now), 8);
        assert_eq!(fill(&mut window, &mut ids, 100, now), WIDTH - 8);
    }

    #[test]
    fn an_answer_or_a_slow_request_makes_room() {
        let (mut window, mut ids, start) = (Window::default(), 0.., Instant::now());
        assert_eq!(fill(&mut window, &mut ids, 100, start), WIDTH);

        window.remove(&RequestId::Number(0));
        window.count_slow(start + SLOW / 2);
        assert_eq!(fill(&mut window, &mut ids, 100, start + SLOW / 2), 1);

        window.count_slow(start + SLOW);
        assert_eq!(fill(&mut window, &mut ids, 100, start + SLOW), WIDTH - 1);
    }
}
