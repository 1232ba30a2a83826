//! How a call ended, and what the model is told of it.

mod cap;
mod failure;
pub(crate) mod note;
mod output;
mod redact;
pub(crate) mod shrink;
pub(crate) mod withheld;

use std::time::Duration;

use serde_json::Value;

pub use self::failure::Failure;
pub(crate) use self::output::Form;
pub use self::output::Output;
use super::content::Reply;
use crate::issue::{Invalid, Path, Repair, quote};

/// What came of calling a tool. Every outcome has a [text](Self::text) for the model.
///
/// ```
/// use contract_core::prelude::*;
///
/// /// Share twelve apples.
/// #[tool]
/// fn share(among: u8) -> Result<u8, &'static str> {
///     12_u8.checked_div(among).ok_or("There is nobody to share with.")
/// }
///
/// let tools = Toolset::new().with(share_tool())?;
/// let call = |arguments: &str| pollster::block_on(tools.call(&(), "share", arguments));
///
/// assert_eq!(call(r#"{"among": 4}"#).text(), "3");
/// assert!(matches!(call(r#"{"among": 0}"#), Outcome::ToolError(_)));
/// assert!(matches!(call(r#"{"among": -1}"#), Outcome::InvalidArguments(_)));
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
///
/// A tool's own error has two variants. The model and [`as_str`](Self::as_str) treat them alike.
///
/// | The tool returned | The outcome is | It keeps |
/// |---|---|---|
/// | `Err` of a [`Failure`] | [`Failed`](Self::Failed) | the message, data, content and `_meta` |
/// | `Err` of any other type | [`ToolError`](Self::ToolError) | the error's text |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[doc(alias = "CallToolResult", alias = "ToolResult")]
pub enum Outcome {
    /// The tool ran, and its output keeps its contract.
    #[non_exhaustive]
    Success {
        /// What it returned.
        output: Output,
        /// The slips in the arguments that were repaired before it ran.
        repairs: Vec<Repair>,
    },
    /// No tool has the name.
    #[non_exhaustive]
    UnknownTool {
        /// The name that was called.
        name: String,
        /// The name that was probably meant.
        suggestion: Option<String>,
    },
    /// The arguments were refused: before the tool ran, or by the tool, with a
    /// [`Violation`](crate::Violation).
    InvalidArguments(Invalid),
    /// The tool returned an error that is not a [`Failure`]. This is the error's text.
    ToolError(String),
    /// The tool panicked, with this message. It is for your log: the model is not shown it.
    Panic(String),
    /// The tool ran, but its output breaks its contract and is withheld.
    InvalidOutput(Invalid),
    /// The tool returned a [`Failure`], an error that may carry data.
    Failed(Failure),
    /// A hook did not allow the call, for this reason.
    Denied(String),
    /// The call was cancelled, and may be partly done.
    Cancelled,
    /// The tool did not finish in this time, and may be partly done.
    TimedOut(Duration),
    /// The tool [asked](crate::Call::ask) for something that comes only with a later call.
    Postponed,
    /// The tool runs elsewhere, and the call was never sent, for this reason. Nothing was done.
    Unavailable(String),
}

impl Outcome {
    /// A success with this value or [`Reply`], for a hook to put in another outcome's place.
    /// The value is then held to the tool's output contract.
    pub fn success(reply: impl Into<Reply<Value>>) -> Self {
        let Reply { value, extras } = reply.into();
        let output = Output::new(value, extras);
        Self::Success {
            output,
            repairs: Vec::new(),
        }
    }

    /// The unknown keys that were skipped in the arguments of a success.
    pub fn ignored(&self) -> &[Path] {
        let extras = self.output().and_then(|output| output.extras.as_ref());
        extras.map_or(&[], |extras| &extras.ignored)
    }

    /// How the output of a success breaks the tool's output contract. Only a toolset that passes
    /// such outputs on gives a success with issues.
    pub fn output_issues(&self) -> Option<&Invalid> {
        self.output()?.extras.as_ref()?.broken_contract.as_ref()
    }

    /// Whether this is [`Success`](Self::Success).
    pub fn is_success(&self) -> bool {
        self.output().is_some()
    }

    /// The output of a success.
    pub fn output(&self) -> Option<&Output> {
        match self {
            Self::Success { output, .. } => Some(output),
            _ => None,
        }
    }

    /// What the model should read: the output, or what went wrong.
    pub fn text(&self) -> String {
        match self {
            Self::Success { output, .. } => output.text(),
            Self::UnknownTool {
                name,
                suggestion: Some(meant),
            } => {
                format!(
                    "There is no tool named {}. Did you mean {}?",
                    quote(name),
                    quote(meant)
                )
            }
            Self::UnknownTool {
                name,
                suggestion: None,
            } => {
                format!("There is no tool named {}.", quote(name))
            }
            Self::InvalidArguments(invalid) => invalid.to_string(),
            Self::ToolError(message) if message.is_empty() => "The tool failed.".into(),
            Self::ToolError(message) => message.clone(),
            Self::Failed(failure) => failure.text(),
            Self::Denied(reason) => format!("The call was denied. {reason}").trim_end().into(),
            Self::Cancelled => "The call was cancelled. Its work may be partly done.".into(),
            Self::TimedOut(limit) => {
                format!(
                    "The tool did not finish within {limit:?}. Its work may be partly done: check before you call it again."
                )
            }
            Self::Postponed => "The tool is waiting for an answer from the user.".into(),
            Self::Unavailable(reason) => {
                format!(
                    "The tool is not available ({reason}). The call was not sent, so nothing was done."
                )
            }
            Self::Panic(_) => {
                "The tool failed unexpectedly, perhaps after doing part of its work.".into()
            }
            Self::InvalidOutput(invalid) => {
                format!(
                    "The tool ran, but has a fault of its own; your arguments were valid. {invalid}"
                )
            }
        }
    }

    /// The variant as a word for logs, such as `invalid_arguments`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Success { .. } => "success",
            Self::UnknownTool { .. } => "unknown_tool",
            Self::InvalidArguments(_) => "invalid_arguments",
            Self::ToolError(_) | Self::Failed(_) => "tool_error",
            Self::Panic(_) => "panic",
            Self::InvalidOutput(_) => "invalid_output",
            Self::Denied(_) => "denied",
            Self::Cancelled => "cancelled",
            Self::TimedOut(_) => "timed_out",
            Self::Postponed => "postponed",
            Self::Unavailable(_) => "unavailable",
        }
    }
}
