//! Where an answer goes: on a line of its own, or into the one line that answers its batch.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};

use super::pipes::Output;
use crate::cancelled::answered_id;
use crate::{internal, lock};

/// With this many bytes unread, an error takes the place of a further large answer.
const MAX_UNREAD: usize = 160 << 20;
/// Replacing an answer as short as this would save nothing.
const SMALL_ANSWER: usize = 1024;

#[derive(Clone)]
pub(super) enum Destination {
    OwnLine,
    Batch(Arc<Batch>),
}

/// Each unanswered request of a batch holds this. Dropping the last sends the answers.
pub(super) struct Batch {
    /// A JSON array without its closing bracket, or nothing before the first answer.
    line: Mutex<Vec<u8>>,
    output: Output,
}

impl Destination {
    pub fn batch(output: Output) -> Self {
        let line = Mutex::default();
        Self::Batch(Arc::new(Batch { line, output }))
    }

    /// Sends the answer to a request that has run.
    pub fn answer(&self, answer: &ServerJsonRpcMessage, output: &Output) {
        let (json, backlog) = (to_json(answer), &output.backlog);
        let unread = backlog.bytes() + backlog.in_batches.load(Ordering::Relaxed);
        match answered_id(answer) {
            Some(id) if unread >= MAX_UNREAD && json.len() > SMALL_ANSWER => {
                let cause = format!(
                    "The request has run, but its answer was dropped: {} MiB of earlier answers are unread.",
                    MAX_UNREAD >> 20
                );
                self.refuse(id.clone(), internal(cause), output);
            }
            _ => self.send_json(json, output),
        }
    }

    pub fn refuse(&self, id: RequestId, error: ErrorData, output: &Output) {
        self.send(&ServerJsonRpcMessage::error(error, Some(id)), output);
    }

    pub fn send(&self, message: &impl serde::Serialize, output: &Output) {
        self.send_json(to_json(message), output);
    }

    fn send_json(&self, json: Vec<u8>, output: &Output) {
        match self {
            // If the pipe is broken, nobody is left to tell.
            Self::OwnLine => drop(output.send(json, None)),
            Self::Batch(batch) => {
                let mut line = lock(&batch.line);
                let separator = if line.is_empty() { b'[' } else { b',' };
                line.push(separator);
                line.extend(&json);
                let in_batches = &output.backlog.in_batches;
                in_batches.fetch_add(1 + json.len(), Ordering::Relaxed);
            }
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let mut line = std::mem::take(&mut *lock(&self.line));
        let in_batches = &self.output.backlog.in_batches;
        in_batches.fetch_sub(line.len(), Ordering::Relaxed);
        if !line.is_empty() {
            line.push(b']');
            drop(self.output.send(line, None));
        }
    }
}

fn to_json(message: &impl serde::Serialize) -> Vec<u8> {
    let mut json = Vec::with_capacity(256);
    serde_json::to_writer(&mut json, message).expect("MCP's messages have only text as keys");
    json
}
