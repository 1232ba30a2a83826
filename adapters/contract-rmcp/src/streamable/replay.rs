//! A limit on the answers that are kept for a client which resumes a broken stream.
//!
//! rmcp keeps every answer for a minute, however many there are. Past the limit, the oldest go early.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use super::requests::RunningRequest;
use super::session::HttpSession;
use crate::lock;

/// The limit of each of the two queues.
const MAX_BYTES: usize = 32 << 20;
/// Roughly what rmcp keeps for a stream beside its answer.
const STREAM_OVERHEAD: usize = 4096;

#[derive(Default)]
pub(super) struct KeptAnswers {
    /// Answers that were written to an open stream. They have probably been read.
    written: Mutex<Queue>,
    /// Answers whose stream had broken. Ordinary traffic must not push these out.
    missed: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    answers: VecDeque<Answer>,
    bytes: usize,
}

struct Answer {
    session: Weak<HttpSession>,
    request: RunningRequest,
    bytes: usize,
}

impl KeptAnswers {
    pub fn add(&self, session: &Arc<HttpSession>, request: RunningRequest, bytes: usize) {
        let mut queue = if request.is_connected {
            lock(&self.written)
        } else {
            lock(&self.missed)
        };
        let bytes = bytes + STREAM_OVERHEAD;
        queue.bytes += bytes;
        while queue.bytes > MAX_BYTES
            && let Some(oldest) = queue.answers.pop_front()
        {
            queue.bytes -= oldest.bytes;
            if let Some(session) = oldest.session.upgrade() {
                // Spawned, as that session may be waiting for a client that does not read.
                tokio::spawn(async move { session.forget_stream(oldest.request.stream).await });
            }
        }
        queue.answers.push_back(Answer {
            session: Arc::downgrade(session),
            request,
            bytes,
        });
    }
}
