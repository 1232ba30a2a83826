use serde_json::Value;

use crate::issue::{Invalid, Repair, quote};

/// What came of calling a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub enum Outcome {
    /// The tool ran, and its output keeps its contract.
    #[non_exhaustive]
    Success {
        /// What it returned.
        output: Output,
        /// The slips in the arguments that were mended first.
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
    /// The arguments were refused, and the tool never ran.
    InvalidArguments(Invalid),
    /// The tool returned an error, with this text.
    ToolError(String),
    /// The tool panicked, with this message. It is for your log: the model is not shown it.
    Panic(String),
    /// The tool ran, but its output breaks its contract and is withheld.
    InvalidOutput(Invalid),
}

impl Outcome {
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
            Self::ToolError(_) => "tool_error",
            Self::Panic(_) => "panic",
            Self::InvalidOutput(_) => "invalid_output",
        }
    }
}

/// How an output is sent, which follows from its shape and not from the value at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Unstated,
    Nothing,
    Text,
    Object,
    /// Structured, but not always an object.
    Other,
}

/// A tool's checked result.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub(crate) value: Value,
    pub(crate) form: Form,
}

impl Output {
    /// The result as JSON: a string for plain text, and `null` for `()`.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Plain text as it is, anything else as JSON, and `Done.` for `()`.
    pub fn text(&self) -> String {
        match (self.form, &self.value) {
            (Form::Nothing, _) => "Done.".into(),
            (Form::Text | Form::Unstated, Value::String(text)) => text.clone(),
            (_, value) => value.to_string(),
        }
    }

    /// Whether the tool's definition has an output schema that this satisfies.
    pub fn is_structured(&self) -> bool {
        matches!(self.form, Form::Object | Form::Other)
    }
}
