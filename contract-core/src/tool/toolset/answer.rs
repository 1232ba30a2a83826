//! From a model's turn to the messages that answer it.

use std::future::poll_fn;
use std::task::Poll;

use serde_json::Value;

use super::Toolset;
use crate::provider::{Dialect, ToolCall};
use crate::tool::Call;
use crate::turn::{ResponseError, Turn};

/// Which calls of one turn run side by side. Their results are in order either way.
///
/// Calls overlap only while they wait: they share one task, so a sync tool runs alone.
///
/// ```
/// use contract_core::{Concurrency, Toolset};
///
/// let tools: Toolset = Toolset::new().with_concurrency(Concurrency::ReadOnlyUpTo(4));
/// ```
#[doc(alias = "parallel")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Concurrency {
    /// Each starts when the one before it has ended.
    #[default]
    OneAtATime,
    /// Any calls, up to this many at once.
    UpTo(usize),
    /// Calls of `read_only` tools, up to this many at once. A call of any other tool waits for
    /// the calls before it, and runs alone.
    ReadOnlyUpTo(usize),
}

/// Answering a model.
impl<C: ?Sized> Toolset<C> {
    /// Sets which calls of one turn run side by side.
    #[must_use]
    pub fn with_concurrency(mut self, concurrency: Concurrency) -> Self {
        self.settings.concurrency = concurrency;
        self
    }

    /// Runs the finished calls of a provider's response, refuses the others, and gives the
    /// messages to append to the conversation: none if the model called no tool. To learn why it
    /// did not, [`read`](Self::read) the response and use [`answer_turn`](Self::answer_turn).
    ///
    /// # Errors
    /// If `response` is not one of that provider's, or says that the prompt was blocked.
    pub async fn answer(
        &self,
        context: &C,
        dialect: Dialect,
        response: &Value,
    ) -> Result<Vec<Value>, ResponseError> {
        let turn = dialect.calls_for(response, &self.names())?;
        Ok(self.answer_turn(context, &turn, &Call::new()).await)
    }

    /// [`answer`](Self::answer), for a turn that was read or streamed. Each of its calls gets the
    /// host, the extensions and the cancellation of `call`, and its own id.
    pub async fn answer_turn(&self, context: &C, turn: &Turn, call: &Call) -> Vec<Value> {
        let is_read_only = |asked: &ToolCall| {
            self.get(asked.name())
                .is_some_and(|tool| tool.definition.hints().read_only == Some(true))
        };
        let (bound, any_may_overlap) = match self.settings.concurrency {
            Concurrency::OneAtATime => (1, true),
            Concurrency::UpTo(bound) => (bound, true),
            Concurrency::ReadOnlyUpTo(bound) => (bound, false),
        };
        let mut results = Vec::new();
        let together =
            |a: &ToolCall, b: &ToolCall| any_may_overlap || (is_read_only(a) && is_read_only(b));
        for group in Vec::from_iter(turn.calls().chunk_by(together)) {
            let mut work = Vec::new();
            for asked in group {
                work.push(self.answer_one(context, turn.dialect(), asked, call));
            }
            results.extend(in_order(work, bound.max(1)).await);
        }
        turn.dialect().messages(results)
    }

    async fn answer_one(
        &self,
        context: &C,
        dialect: Dialect,
        asked: &ToolCall,
        turn: &Call,
    ) -> Value {
        let call = turn.for_call_in_turn(asked.id());
        dialect.result(
            asked,
            &self
                .call_with(context, asked.name(), asked.arguments(), &call)
                .await,
        )
    }
}

/// Starts the futures in order, with at most `bound` unfinished.
async fn in_order(work: Vec<impl Future<Output = Value>>, bound: usize) -> Vec<Value> {
    let mut results = vec![Value::Null; work.len()];
    let (mut waiting, mut running) = (work.into_iter().enumerate(), Vec::new());
    poll_fn(|task| {
        let mut next = 0;
        loop {
            if next == running.len() {
                let room = usize::from(running.len() < bound);
                running.extend(
                    waiting
                        .by_ref()
                        .take(room)
                        .map(|(at, work)| (at, Box::pin(work))),
                );
            }
            let Some((at, work)) = running.get_mut(next) else {
                break;
            };
            match work.as_mut().poll(task) {
                Poll::Ready(result) => {
                    results[*at] = result;
                    drop(running.remove(next));
                }
                Poll::Pending => next += 1,
            }
        }
        if running.is_empty() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
    results
}
