//! Progress reports and log messages, and the host that receives them.

use std::pin::Pin;
use std::task::{Context, Poll};

use serde_json::Value;

use super::{AskError, Call, Question};
use crate::tools::BoxFuture;

/// Where a [`Call`]'s progress, log messages and questions go. The MCP server is one; an agent
/// writes its own.
///
/// ```
/// use contract_core::{AskError, Call, Contract, Host, Question};
/// use serde_json::{Value, json};
///
/// struct Terminal;
///
/// impl Host for Terminal {
///     async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
///         println!("{}", question.message());
///         Ok(json!({"sure": true})) // or read it from the person, by `question.form()`
///     }
/// }
///
/// #[derive(Contract)]
/// struct Confirm { sure: bool }
///
/// let call = Call::new().with_host(Terminal);
/// assert!(pollster::block_on(call.ask::<Confirm>("confirm", "Delete it?"))?.sure);
/// # Ok::<(), AskError>(())
/// ```
#[allow(unused_variables, reason = "implementors read the parameters' names")]
#[doc(alias("Peer", "elicitation"))]
pub trait Host: Send + Sync + 'static {
    /// Takes a [progress report](Call::progress). It must not block.
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {}

    /// Takes a [log message](Call::log), with the name of its [logger](Call::log_as) if it has one.
    /// It must not block.
    fn log(&self, logger: Option<&str>, level: Level, data: Value) {}

    /// Asks the person, and returns what they filled in. [`Call::ask`] then checks that reply.
    fn ask(&self, question: &Question<'_>) -> impl Future<Output = Result<Value, AskError>> + Send {
        async { Err(AskError::Unsupported) }
    }
}

/// [`Host`] with a boxed future, so that it can be a trait object.
pub(super) trait DynHost: Send + Sync {
    fn progress(&self, done: f64, total: Option<f64>, message: &str);
    fn log(&self, logger: Option<&str>, level: Level, data: Value);
    fn ask<'a>(&'a self, question: &'a Question<'_>) -> BoxFuture<'a, Result<Value, AskError>>;
}

impl<H: Host> DynHost for H {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        Host::progress(self, done, total, message);
    }

    fn log(&self, logger: Option<&str>, level: Level, data: Value) {
        Host::log(self, logger, level, data);
    }

    fn ask<'a>(&'a self, question: &'a Question<'_>) -> BoxFuture<'a, Result<Value, AskError>> {
        Box::pin(Host::ask(self, question))
    }
}

/// How much a log message matters: the levels of syslog, which MCP uses.
///
/// ```
/// use contract_core::Level;
///
/// assert!(Level::Warning > Level::Info);
/// ```
#[doc(alias = "LoggingLevel")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Detail for whoever is debugging.
    Debug,
    /// The ordinary course of the work.
    Info,
    /// Ordinary, but worth a look.
    Notice,
    /// Something may be wrong.
    Warning,
    /// Something failed.
    Error,
    /// A part of the system failed.
    Critical,
    /// Someone must act now.
    Alert,
    /// The system cannot be used.
    Emergency,
}

/// What [`Call::progress`] and [`Call::log`] return, once the host has the report.
///
/// A sync tool ignores it. An async tool awaits it, which yields to the executor once: the report
/// can then go out, and a cancellation take effect, even if the tool awaits nothing else.
///
/// ```
/// use contract_core::{Call, Level};
///
/// let call = Call::new();
/// call.log(Level::Info, "from a sync tool");
/// pollster::block_on(async { call.log(Level::Info, "from an async tool").await });
/// ```
#[derive(Debug)]
pub struct Reported {
    has_yielded: bool,
}

impl Reported {
    pub(super) const NOW: Self = Self { has_yielded: false };
}

impl Future for Reported {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.has_yielded, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    }
}

/// Reporting.
impl Call {
    /// Says how far the work has come. `done` should rise with each report.
    pub fn progress(&self, done: f64, total: Option<f64>, message: &str) -> Reported {
        self.info
            .host
            .iter()
            .for_each(|host| host.progress(done, total, message));
        Reported::NOW
    }

    /// Sends text or JSON to the client's log, if the client wants that level.
    pub fn log(&self, level: Level, data: impl Into<Value>) -> Reported {
        if let Some(host) = &self.info.host {
            host.log(None, level, data.into());
        }
        Reported::NOW
    }

    /// As [`log`](Self::log), under a logger's name, which an MCP client can show or filter by.
    pub fn log_as(&self, logger: &str, level: Level, data: impl Into<Value>) -> Reported {
        if let Some(host) = &self.info.host {
            host.log(Some(logger), level, data.into());
        }
        Reported::NOW
    }
}
