//! The MCP client as the host of a call.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use std::sync::{Arc, Mutex};

use contract_core::{AskError, Host, Level, Question};
use rmcp::model::{
    LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam, ProgressToken,
};
use serde_json::Value;

use super::form;
use super::outbox::Outbox;
use super::rounds::Round;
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
    token: Option<ProgressToken>,
    /// The client's minimum log level. `None` if the client wants no log.
    level: Option<Arc<Mutex<Level>>>,
    outbox: Outbox,
    /// The questions of this run, on 2026-07-28, where the server may not send requests.
    round: Mutex<Option<Round>>,
}

impl ClientHost {
    pub fn new(
        caller: &Caller,
        session_level: Option<&Arc<Mutex<Level>>>,
        round: Option<Round>,
    ) -> Self {
        let meta = &caller.request().meta;
        let own_level = meta.log_level().map(level_of).map(Mutex::new);
        Self(Arc::new(Shared {
            caller: caller.clone(),
            token: meta.get_progress_token(),
            level: own_level.map(Arc::new).or_else(|| session_level.cloned()),
            outbox: Outbox::default(),
            round: Mutex::new(round),
        }))
    }

    pub fn outbox(&self) -> &Outbox {
        &self.0.outbox
    }

    pub fn take_round(&self) -> Option<Round> {
        lock(&self.0.round).take()
    }
}

impl Host for ClientHost {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        if let Some(token) = self.0.token.clone().filter(|_| done.is_finite()) {
            let mut report = ProgressNotificationParam::new(token, done);
            report.total = total.filter(|total| total.is_finite());
            report.message = (!message.is_empty()).then(|| message.to_owned());
            self.0.outbox.progress(report);
        }
    }

    fn log(&self, logger: Option<&str>, level: Level, data: Value) {
        let least = self.0.level.as_deref().map(|least| *lock(least));
        let is_wanted = least.is_some_and(|least| level >= least);
        if is_wanted && let Some(pair) = LEVELS.into_iter().find(|pair| pair.0 == level) {
            let mut message = LoggingMessageNotificationParam::new(pair.1, data);
            message.logger = logger.map(str::to_owned);
            self.0.outbox.log(message);
        }
    }

    async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
        let request = form::request(question, &self.0.caller);
        if let Some(round) = &mut *lock(&self.0.round) {
            round.lacked_forms |= matches!(request, Err(AskError::Unsupported));
            return form::filled(round.ask(question, request?)?);
        }
        form::filled(self.0.outbox.ask(request?).await?)
    }
}
