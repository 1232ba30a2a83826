//! One run of a call. On 2026-07-28 it may last for several requests.

use std::future::pending;

use contract_core::{BoxFuture, Call, Outcome};
use rmcp::ErrorData;
use rmcp::model::InputResponses;
use tokio_util::sync::CancellationToken;

use super::client::ClientHost;
use crate::{Caller, background, size};

/// Roughly what a request takes beside its arguments, its `_meta` and its replies.
const REQUEST_OVERHEAD: usize = 16 << 10;

/// Dropping a run cancels its call, so that a tool on another thread or task can stop.
pub(super) struct Run {
    pub client: ClientHost,
    call: Call,
    outcome: BoxFuture<'static, Outcome>,
    /// What the requests after the first take.
    later_bytes: usize,
    is_detached: bool,
    is_finished: bool,
}

impl Run {
    pub fn new(client: ClientHost, call: Call, outcome: BoxFuture<'static, Outcome>) -> Self {
        Self {
            client,
            call,
            outcome,
            later_bytes: 0,
            is_detached: false,
            is_finished: false,
        }
    }

    /// Serves one request: runs the call, and sends its reports. `None` if the call has stopped
    /// at a question that it waits for.
    pub async fn advance(&mut self, request_token: &CancellationToken) -> Option<Outcome> {
        let (client, call, outcome) = (&self.client, &self.call, &mut self.outcome);
        let running = async {
            // rmcp discards the answer to a cancelled request, but lets its handler run on.
            let cancelling = async {
                request_token.cancelled().await;
                call.cancel();
                client.caller().request().ct.cancel();
                pending().await
            };
            let asking = async {
                client.until_waiting().await;
                if call.is_cancelled() {
                    pending::<()>().await;
                }
            };
            let outcome = tokio::select! {
                biased;
                never = cancelling => never,
                outcome = outcome => Some(outcome),
                () = asking => None,
            };
            if outcome.is_some() {
                client.outbox().close();
            } else {
                client.outbox().pause();
            }
            outcome
        };
        let (outcome, ()) = tokio::join!(running, client.outbox().deliver(client.caller()));
        self.is_finished = outcome.is_some();
        outcome
    }

    /// Moves the call to a task of its own. Its timeout and its other work go on between requests.
    pub fn detach(&mut self) {
        if std::mem::replace(&mut self.is_detached, true) {
            return;
        }
        let work = std::mem::replace(&mut self.outcome, Box::pin(pending()));
        let client = self.client.clone();
        self.outcome = background::spawn(async move {
            let outcome = work.await;
            client.fail_open_questions("the call has ended");
            outcome
        });
    }

    /// Goes on with the request of `caller`, which brings these replies.
    pub fn resume(&mut self, caller: &Caller, responses: &InputResponses) -> Result<(), ErrorData> {
        self.client.resume(caller, responses)?;
        self.later_bytes += responses.values().map(size::of_value).sum::<usize>();
        Ok(())
    }

    /// What the call would keep while it waits, if each of its requests has arguments of this size.
    pub fn bytes(&self, of_arguments: usize) -> usize {
        let requests = self.client.caller().requests();
        let of_requests = requests.map(|request| {
            let of_meta: usize = request.meta.0.0.values().map(size::of_value).sum();
            REQUEST_OVERHEAD + of_arguments + of_meta
        });
        // The tool has the arguments once more.
        of_requests.sum::<usize>() + of_arguments + self.later_bytes
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if !self.is_finished {
            self.call.cancel();
            self.client.outbox().close();
        }
        // Frees a sync tool that is blocked in a question.
        self.client.take_rounds();
        // As rmcp does, which ends any work that a tool has tied to the token.
        self.client.caller().request().ct.cancel();
    }
}
