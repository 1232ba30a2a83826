use std::fmt;

use serde_json::Value;

use crate::decode::Input;
use crate::issue::printable;

/// One call that a model made.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    id: Option<String>,
    name: String,
    arguments: Value,
    /// The arguments are a string that holds the JSON text.
    is_text: bool,
}

impl ToolCall {
    /// A call with its arguments as JSON text.
    pub fn new(id: Option<&str>, name: &str, arguments: &str) -> Self {
        Self {
            id: id.map(str::to_owned),
            name: name.to_owned(),
            arguments: arguments.into(),
            is_text: true,
        }
    }

    /// A call whose arguments are a value. A call without a name is kept, as it needs an answer.
    pub(super) fn parsed(id: &Value, name: &Value, arguments: &Value) -> Self {
        let (id, name) = (
            id.as_str().map(str::to_owned),
            name.as_str().unwrap_or_default().to_owned(),
        );
        Self {
            id,
            name,
            arguments: arguments.clone(),
            is_text: false,
        }
    }

    /// A call whose arguments are text, or a value from a server that bends the format.
    pub(super) fn written(id: &Value, name: &Value, arguments: &Value) -> Self {
        Self {
            is_text: true,
            ..Self::parsed(id, name, arguments)
        }
    }

    /// The id that the result must carry. Gemini and MCP may give none.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, unchecked.
    pub fn arguments(&self) -> Input<'_> {
        match &self.arguments {
            Value::String(text) if self.is_text => Input::Text(text),
            value => Input::Value(value),
        }
    }
}

/// A response that is not in the dialect it was read in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseError(String);

impl ResponseError {
    pub(super) fn new(provider: &str, response: &Value) -> Self {
        let stated = ["/error/message", "/message", "/promptFeedback/blockReason"]
            .iter()
            .find_map(|at| response.pointer(at)?.as_str());
        Self(match stated {
            Some(message) => {
                format!(
                    "{provider} answered with an error: {}",
                    printable(message, 400)
                )
            }
            None => {
                format!(
                    "not a response of {provider}: {}",
                    printable(&response.to_string(), 200)
                )
            }
        })
    }
}

impl fmt::Display for ResponseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ResponseError {}
