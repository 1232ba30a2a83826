//! What the host and its worker say to each other, as one line of JSON for each message.
//!
//! They take turns. The host sends [`Start`], and the worker answers [`FromWorker::Checked`]. From
//! then on the worker runs only in answer to an [`Event`], until the script can go no further. A
//! run therefore depends on its events alone, and sending them again replays it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::names::ToolName;

/// Set in a worker's environment.
pub(crate) const WORKER_VARIABLE: &str = "CONTRACT_CODE_WORKER";
/// The start of a worker's first line, which ends in its version.
pub(crate) const GREETING: &str = "contract-code worker ";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub source: String,
    pub tools: Vec<ToolName>,
    /// For `Math.random`.
    pub seed: u64,
    pub max_memory: usize,
    pub max_calls: usize,
    pub max_logs: usize,
    pub max_result: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Begin,
    /// A timer is due.
    Timer,
    /// The call of this number has ended.
    Call(usize),
    /// The script has returned, and its timers are not waited for.
    Finish,
}

/// The clocks that a script sees, in milliseconds. They stand still between events.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// Since the Unix epoch, for `Date`.
    pub date: u64,
    /// Since the script began, for timers. A wait for a person does not count.
    pub elapsed: u64,
}

#[derive(Serialize)]
pub(crate) struct Event<'a> {
    pub cause: Cause,
    pub clock: Clock,
    /// Milliseconds, after which the worker tries to stop the script.
    pub time_left: u64,
    /// For a call: the `value` of its result, or its `error` with `data`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<&'a Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FromWorker {
    Checked(Findings),
    /// Sent at once, so that it is not lost if the worker is killed.
    Log(String),
    /// The script waits for an event.
    Step(Step),
    /// The script's value, as JSON text.
    Returned(String),
    Failed {
        fault: Fault,
        line: Option<usize>,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub problems: Vec<Problem>,
    /// For the host to check, since it has the decoders.
    pub literals: Vec<Literal>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub line: usize,
    pub message: String,
}

/// A call's arguments, as far as they are written out in the script.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Literal {
    pub tool: usize,
    pub line: usize,
    /// JSON text, with a placeholder for each value that is computed.
    pub json: String,
    /// The JSON Pointers of the placeholders.
    pub computed: Vec<String>,
    /// The JSON Pointers of the objects that may get more keys.
    pub open: Vec<String>,
    /// The lines of the values that are not on the call's line, by JSON Pointer.
    pub lines: Vec<(String, usize)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    /// The calls that were made since the last event. Calls are numbered from 0, in this order.
    pub calls: Vec<ToolCall>,
    /// When the next timer is due, by [`Clock::elapsed`].
    pub timer: Option<u64>,
    pub has_returned: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ToolCall {
    pub tool: usize,
    /// JSON text, which keeps every digit of a large integer.
    pub arguments: String,
    pub line: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    Error(String),
    Time,
    Memory,
    Calls,
    Result,
}
