//! The request ids that a client may not use again: those of running and of cancelled requests.
//!
//! rmcp lets the handler of a cancelled request run on. If a new request has the same id by the
//! time that handler returns, rmcp sends the old answer for the new request. It does not say when
//! that danger is over, so the new request is refused, which MCP allows.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, Hash, RandomState};

use rmcp::ErrorData;
use rmcp::model::{JsonRpcMessage, RequestId};

/// How many cancellations of one session are remembered.
const CAPACITY: usize = 4096;

/// The id of the request that a message answers.
pub(crate) fn answered_id<Q, R, N>(message: &JsonRpcMessage<Q, R, N>) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
    }
}

/// The error for a request that has the id of a running one.
pub(crate) fn still_running() -> ErrorData {
    ErrorData::invalid_request("A request with this id is still running.", None)
}

/// Holds hashes, since a client chooses how long its ids are.
#[derive(Default)]
pub(crate) struct CancelledIds {
    hasher: RandomState,
    hashes: HashSet<u64>,
    oldest_first: VecDeque<u64>,
}

impl CancelledIds {
    pub fn insert(&mut self, id: impl Hash) {
        let hash = self.hasher.hash_one(id);
        if self.hashes.insert(hash) {
            self.oldest_first.push_back(hash);
        }
        if self.oldest_first.len() > CAPACITY
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.hashes.remove(&oldest);
        }
    }

    /// The error for a new request, if its id is that of a cancelled request.
    pub fn refusal(&self, id: impl Hash) -> Option<ErrorData> {
        let is_reused = !self.hashes.is_empty() && self.hashes.contains(&self.hasher.hash_one(id));
        let cause = "A cancelled request had this id. Send the request again with a new id.";
        is_reused.then(|| ErrorData::invalid_request(cause, None))
    }
}

#[cfg(test)]
mod tests {
    use super::{CAPACITY, CancelledIds};

    #[test]
    fn only_the_latest_cancellations_are_kept() {
        let mut cancelled = CancelledIds::default();
        (0..=CAPACITY).for_each(|id| cancelled.insert(id));
        let is_refused = |id: usize| cancelled.refusal(id).is_some();
        assert_eq!(
            [0, 1, CAPACITY, CAPACITY + 1].map(is_refused),
            [false, true, true, false]
        );
    }
}
