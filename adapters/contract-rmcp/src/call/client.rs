//! The MCP client as the host of a call.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use std::sync::{Arc, Mutex};

use contract_core::{AskError, Host, Level, Question};
use rmcp::ErrorData;
use rmcp::model::{
    InputRequests, InputResponses, LoggingLevel, LoggingMessageNotificationParam,
    ProgressNotificationParam,
};
use serde_json::Value;
use tokio::sync::Notify;

use super::form;
use super::outbox::Outbox;
use super::rounds::{Reply, Rounds};
use crate::{Caller, lock};

const LEVELS: [(Level, LoggingLevel); 8] = [
    (Level::Debug, LoggingLevel::Debug),
    (Level::Info, LoggingLevel::Info),
    (Level::Notice, LoggingLevel::Notice),
    (Level::Warning, LoggingLevel::Warning),
    (Level::Error, LoggingLevel::Error),
    (Level::Critical, LoggingLevel::Critical),
    (Level::Alert, LoggingLevel::Alert),
    (Level::Emergency, LoggingLevel::Emergency),
];

pub(crate) fn level_of(level: LoggingLevel) -> Level {
    let pair = LEVELS.into_iter().find(|pair| pair.1 == level);
    pair.map_or(Level::Info, |pair| pair.0)
}

#[derive(Clone)]
pub(super) struct ClientHost(Arc<Shared>);

struct Shared {
    caller: Caller,
    /// The minimum log level of a client before 2026-07-28, for a request that names none.
    session_level: Option<Arc<Mutex<Level>>>,
    outbox: Outbox,
    /// The questions of this run, on 2026-07-28.
    rounds: Mutex<Option<Rounds>>,
    /// Whether the call waits between requests. If not, it ends at a question and starts again.
    waits: bool,
    asked: Notify,
}

impl ClientHost {
    pub fn new(
        caller: &Caller,
        session_level: Option<&Arc<Mutex<Level>>>,
        rounds: Option<Rounds>,
        waits: bool,
    ) -> Self {
        Self(Arc::new(Shared {
            caller: caller.clone(),
            session_level: session_level.filter(|_| rounds.is_none()).cloned(),
            outbox: Outbox::default(),
            waits: waits && rounds.is_some(),
            rounds: Mutex::new(rounds),
            asked: Notify::new(),
        }))
    }

    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    pub fn outbox(&self) -> &Outbox {
        &self.0.outbox
    }

    pub fn take_rounds(&self) -> Option<Rounds> {
        lock(&self.0.rounds).take()
    }

    /// Ends once the call waits for a reply that only another request can bring.
    pub async fn until_waiting(&self) {
        let is_waiting = || {
            lock(&self.0.rounds)
                .as_mut()
                .is_some_and(Rounds::is_waiting)
        };
        while !(self.0.waits && is_waiting()) {
            self.0.asked.notified().await;
        }
    }

    pub fn open_questions(&self) -> Result<InputRequests, ErrorData> {
        let rounds = lock(&self.0.rounds);
        (rounds.as_ref()).map_or_else(|| Ok(InputRequests::new()), Rounds::open_questions)
    }

    pub fn fail_open_questions(&self, cause: &str) {
        if let Some(rounds) = &mut *lock(&self.0.rounds) {
            rounds.fail_open_questions(cause);
        }
    }

    /// Takes the replies that the request of `next` brings, and reports to that request from now on.
    pub fn resume(&self, next: &Caller, responses: &InputResponses) -> Result<(), ErrorData> {
        if let Some(rounds) = &mut *lock(&self.0.rounds) {
            rounds.answer(responses, || self.0.caller.continue_with(next))?;
        }
        Ok(())
    }
}

impl Host for ClientHost {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let token = self.0.caller.request().meta.get_progress_token();
        if let Some(token) = token.filter(|_| done.is_finite()) {
            let mut report = ProgressNotificationParam::new(token, done);
            report.total = total.filter(|total| total.is_finite());
            report.message = (!message.is_empty()).then(|| message.to_owned());
            self.0.outbox.progress(report);
        }
    }

    fn log(&self, logger: Option<&str>, level: Level, data: Value) {
        let of_request = self.0.caller.request().meta.log_level().map(level_of);
        let least = of_request.or_else(|| self.0.session_level.as_deref().map(|it| *lock(it)));
        let is_wanted = least.is_some_and(|least| level >= least);
        if is_wanted && let Some(pair) = LEVELS.into_iter().find(|pair| pair.0 == level) {
            let mut message = LoggingMessageNotificationParam::new(pair.1, data);
            message.logger = logger.map(str::to_owned);
            self.0.outbox.log(message);
        }
    }

    async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
        let request = form::request(question, &self.0.caller);
        let reply = match &mut *lock(&self.0.rounds) {
            Some(rounds) => {
                rounds.lacked_forms |= matches!(request, Err(AskError::Unsupported));
                Some(rounds.ask(question, request.clone()?))
            }
            None => None,
        };
        form::filled(match reply {
            None => self.0.outbox.ask(request?).await?,
            Some(Reply::Known(reply)) => reply,
            Some(Reply::Later(reply)) if self.0.waits => {
                self.0.asked.notify_one();
                let ended = |_| AskError::Failed("the call has ended".into());
                reply.await.map_err(ended)??
            }
            Some(Reply::Later(_)) => return Err(AskError::Postponed),
        })
    }
}
