//! Moves a conversation on to the next thing that only its owner can do.

use std::error::Error;
use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_timer::Delay;
use serde_json::Value;

use super::{Conversation, ConversationError, Exchange, Stage};
use crate::agent::answer::{AnswerError, ResponseFormat};
use crate::agent::pending::Waiting;
use crate::agent::provider::Ending;
use crate::agent::request::Request;
use crate::agent::turn::Turn;
use crate::tools::dialect::Dialect;
use crate::tools::{Call, Toolset};

/// How often the model is asked again after an invalid answer.
const ANSWER_RETRIES: u64 = 2;

/// What comes next in a [`Conversation`].
#[must_use]
#[allow(
    clippy::large_enum_variant,
    reason = "a step is matched at once, and never stored"
)]
pub enum Step<'c, C: ?Sized = ()> {
    /// Ask the model: [send](Exchange::send) this request.
    Send(Exchange<'c, C>),
    /// These calls wait, and there is at least one. The conversation is saved, so the process may
    /// end. Approve or deny some of them, and step again.
    Wait(Vec<Waiting>),
    /// The model has answered, in this turn's [text](Turn::text). If the request asked for a typed
    /// answer, it is valid, and [`ResponseFormat::read_turn`] gives it.
    Done(Turn),
}

impl<C: ?Sized> fmt::Debug for Step<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Send(exchange) => f.debug_tuple("Send").field(exchange).finish(),
            Self::Wait(calls) => f.debug_tuple("Wait").field(calls).finish(),
            Self::Done(turn) => f.debug_tuple("Done").field(turn).finish(),
        }
    }
}

impl Conversation {
    /// Runs the calls that can run, and says what comes next. `request` may be built anew for each
    /// step, as when a server's tools have changed.
    ///
    /// `save` gets the conversation before each call starts, after one ends, and before the step
    /// returns. Resumed from the last save, it repeats no call and loses no result that a tool had
    /// given. [`Toolset::advance_saving`] has the details.
    ///
    /// After a request that failed and is worth a retry, this waits for as long as
    /// [`HttpError::retry_delay`](crate::HttpError::retry_delay) says, and then asks to send it again.
    ///
    /// # Errors
    /// If a limit is reached, the model's last turn is no answer, `request` is in another dialect,
    /// nothing was said, `call` is cancelled, or `save` fails.
    pub async fn step<'c, C: ?Sized, F, E>(
        &'c mut self,
        tools: &'c Toolset<C>,
        request: &'c Request,
        context: &C,
        call: &Call,
        mut save: impl FnMut(Self) -> F,
    ) -> Result<Step<'c, C>, ConversationError>
    where
        F: Future<Output = Result<(), E>>,
        E: Into<Box<dyn Error + Send + Sync>>,
    {
        let save_error = |error: E| ConversationError::Save(error.into());
        self.check_dialect(request.dialect())?;
        if self.history().is_empty() {
            return Err(ConversationError::NothingSaid);
        }
        let format = request.answer_format();
        if let Stage::Answering(pending) = &mut self.stage {
            let mut results = Vec::new();
            if !pending.turn().calls().is_empty() {
                if let Some(format) = format {
                    pending.finish_calls(|turn, asked| format.result_of_call(turn, asked));
                }
                let save = |pending| save(Self::at(self.record.clone(), Stage::Answering(pending)));
                let advanced = tools.advance_saving(context, pending, call, save).await;
                match advanced.map_err(save_error)? {
                    Some(all) => results = all,
                    None => return Ok(Step::Wait(pending.waiting())),
                }
            }
            let turn = pending.turn().clone();
            self.settle(turn, results, format);
        }
        if let Stage::Asking = self.stage {
            let record = &mut self.record;
            request.adopt(Arc::make_mut(&mut record.history), &mut record.prefix);
        }
        match self.retry_delay.take() {
            Some(delay) => sleep(delay, call).await,
            None => save(self.clone()).await.map_err(save_error)?,
        }
        if let Stage::Ended(turn) = &self.stage {
            return check_answer(turn, format).map(|()| Step::Done(turn.clone()));
        }
        self.check_limits(call)?;
        Ok(Step::Send(Exchange::new(self, tools, request)))
    }

    pub(super) fn check_dialect(&self, given: Dialect) -> Result<(), ConversationError> {
        let history = self.record.dialect;
        if given == history {
            Ok(())
        } else {
            Err(ConversationError::OtherDialect { history, given })
        }
    }

    /// Moves a turn and its calls' results into the history, and decides whether to ask again.
    fn settle(&mut self, turn: Turn, results: Vec<Value>, format: Option<&ResponseFormat>) {
        let is_last = turn.is_final() || format.is_some_and(|format| format.is_called_alone(&turn));
        let answer = format.filter(|_| is_last).map(|it| it.read_turn(&turn));
        self.record.carried = turn.carried();
        turn.text_to_continue()
            .clone_into(&mut self.record.paused_text);
        if let Some(Err(AnswerError::Invalid { retry, .. })) = answer
            && self.record.invalid_answers < ANSWER_RETRIES
        {
            self.record.invalid_answers += 1;
            self.history_mut().extend(retry);
            self.stage = Stage::Asking;
            return;
        }
        let history = self.history_mut();
        history.extend(turn.messages());
        history.extend(results);
        history.extend(turn.correction());
        self.stage = if is_last {
            Stage::Ended(turn)
        } else {
            Stage::Asking
        };
    }

    fn check_limits(&self, call: &Call) -> Result<(), ConversationError> {
        let record = &self.record;
        let used = record.usage.input.saturating_add(record.usage.output);
        match record.max_tokens {
            _ if call.is_cancelled() => Err(ConversationError::Cancelled),
            _ if record.turns >= record.max_turns => {
                Err(ConversationError::TooManyTurns(record.turns))
            }
            Some(limit) if used >= limit => Err(ConversationError::TooManyTokens(limit)),
            _ => Ok(()),
        }
    }
}

fn check_answer(turn: &Turn, format: Option<&ResponseFormat>) -> Result<(), ConversationError> {
    // Some servers give no reason for a whole response.
    if !matches!(turn.ending(), Ending::Done | Ending::Unstated) {
        return Err(ConversationError::unfinished(turn));
    }
    match format.map(|format| format.read_turn(turn)) {
        Some(Err(error)) => Err(ConversationError::Answer(error)),
        Some(Ok(_)) | None => Ok(()),
    }
}

/// Waits for `delay`, or until `call` is cancelled.
async fn sleep(delay: Duration, call: &Call) {
    let (mut timer, mut listener) = (pin!(Delay::new(delay)), call.listener());
    poll_fn(|task| match timer.as_mut().poll(task) {
        Poll::Ready(()) => Poll::Ready(()),
        Poll::Pending => listener.poll(task),
    })
    .await;
}
