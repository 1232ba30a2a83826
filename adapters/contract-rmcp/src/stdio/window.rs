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

/// How many requests may run at once, not counting the slow ones.
const WIDTH: usize = 256;
/// A request that has run for this long is slow.
pub(super) const SLOW: Duration = Duration::from_millis(250);

/// Who runs a request, and so who cancels it.
pub(super) enum Owner {
    Rmcp,
    Connection(CancellationToken),
}

#[derive(Default)]
pub(super) struct Window {
    running: HashMap<RequestId, (Instant, Owner)>,
    /// How many of the running requests were slow at the last count.
    slow: usize,
}

impl Window {
    pub fn has_room(&self) -> bool {
        self.running.len() < WIDTH + self.slow
    }

    pub fn count_slow(&mut self, now: Instant) {
        let starts = self.running.values().map(|(started, _)| *started);
        self.slow = starts.filter(|started| *started + SLOW <= now).count();
    }

    pub fn contains(&self, id: &RequestId) -> bool {
        self.running.contains_key(id)
    }

    pub fn insert(&mut self, id: RequestId, owner: Owner, now: Instant) {
        self.running.insert(id, (now, owner));
    }

    pub fn remove(&mut self, id: &RequestId) -> Option<Owner> {
        let (_, owner) = self.running.remove(id)?;
        self.slow = self.slow.min(self.running.len());
        Some(owner)
    }

    /// The cancellation tokens of the requests that the connection runs itself.
    pub fn tokens(&self) -> impl Iterator<Item = &CancellationToken> {
        self.running.values().filter_map(|(_, owner)| match owner {
            Owner::Connection(token) => Some(token),
            Owner::Rmcp => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(window: &mut Window, ids: &mut impl Iterator<Item = i64>, now: Instant) -> usize {
        let before = window.running.len();
        while window.has_room() {
            window.insert(RequestId::Number(ids.next().unwrap()), Owner::Rmcp, now);
        }
        window.running.len() - before
    }

    #[test]
    fn an_answer_or_a_slow_request_makes_room() {
        let (mut window, mut ids, start) = (Window::default(), 0.., Instant::now());
        assert_eq!(fill(&mut window, &mut ids, start), WIDTH);

        window.remove(&RequestId::Number(0));
        window.count_slow(start + SLOW / 2);
        assert_eq!(fill(&mut window, &mut ids, start + SLOW / 2), 1);

        window.count_slow(start + SLOW);
        assert_eq!(fill(&mut window, &mut ids, start + SLOW), WIDTH - 1);
    }
}
