//! The requests of one HTTP session: which are running, and which ids may not be used again.

use std::collections::HashMap;

use rmcp::ErrorData;
use rmcp::model::RequestId;

use crate::cancelled::{CancelledIds, still_running};

/// rmcp's number for the event stream of one `POST`. The numbers of a session rise.
pub(super) type StreamNumber = u64;

#[derive(Clone, Copy)]
pub(super) struct RunningRequest {
    pub stream: StreamNumber,
    pub is_tool_call: bool,
    /// Whether the client still has the request's stream open.
    pub is_connected: bool,
}

#[derive(Default)]
pub(super) struct Requests {
    running: HashMap<RequestId, RunningRequest>,
    cancelled: CancelledIds,
}

impl Requests {
    /// rmcp routes an answer by its id alone, so two requests with one id would swap answers.
    pub fn start(&mut self, id: &RequestId, request: RunningRequest) -> Result<(), ErrorData> {
        if self.running.contains_key(id) {
            return Err(still_running());
        }
        if let Some(refusal) = self.cancelled.refusal(id) {
            return Err(refusal);
        }
        self.running.insert(id.clone(), request);
        Ok(())
    }

    pub fn get(&self, id: &RequestId) -> Option<RunningRequest> {
        self.running.get(id).copied()
    }

    /// Does nothing if the id belongs to a later request by now.
    pub fn finish(&mut self, id: &RequestId, stream: StreamNumber) {
        if self.get(id).is_some_and(|request| request.stream == stream) {
            self.running.remove(id);
        }
    }

    pub fn disconnect(&mut self, id: &RequestId, stream: StreamNumber) {
        if let Some(request) = self.running.get_mut(id)
            && request.stream == stream
        {
            request.is_connected = false;
        }
    }

    pub fn cancel(&mut self, id: &RequestId) {
        self.running.remove(id);
        self.cancelled.insert(id);
    }

    pub fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    /// The latest tool call whose stream the client is reading.
    pub fn latest_tool_call(&self) -> Option<RequestId> {
        self.running
            .iter()
            .filter(|(_, request)| request.is_tool_call && request.is_connected)
            .max_by_key(|(_, request)| request.stream)
            .map(|(id, _)| id.clone())
    }
}
