//! From a model's turn to the messages that answer it.

use serde_json::Value;

use crate::agent::pending::{CallState, TurnRun, save_nothing};
use crate::agent::provider::ToolCall;
use crate::agent::turn::Turn;
use crate::tools::Call;
use crate::tools::outcome::Outcome;
use crate::tools::toolset::Toolset;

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

    /// Runs the finished calls of a turn, refuses the others, and gives the messages to append to
    /// the conversation: none if the model called no tool. Each call gets its own id, and the
    /// host, the extensions and the cancellation of `call`.
    ///
    /// Nothing can wait here. A call that needs approval or is postponed gets an error, and so do
    /// the calls that had to wait for it. To wait, use [`advance_saving`](Self::advance_saving).
    pub async fn answer_turn(&self, context: &C, turn: &Turn, call: &Call) -> Vec<Value> {
        let unwrapped = turn.unwrapped(self.catalog());
        let turn = unwrapped.as_ref().unwrap_or(turn);
        let mut states = vec![CallState::New; turn.calls().len()];
        let run = TurnRun {
            tools: self,
            context,
            turn,
            call,
            can_wait: false,
        };
        let Ok(()) = run.advance(&mut states, save_nothing).await;
        let never_ran = Outcome::Denied("An earlier call of this turn waits for a person.".into());
        let result = |(state, asked): (CallState, &ToolCall)| match state {
            CallState::Finished(result) => result,
            _ => turn.dialect().result(asked, &never_ran),
        };
        turn.dialect()
            .messages(states.into_iter().zip(turn.calls()).map(result).collect())
    }
}
