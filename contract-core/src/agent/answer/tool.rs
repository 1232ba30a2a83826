//! An answer that travels as a call of a tool, for models that take no format beside tools.

use serde_json::Value;

use super::read::Rejection;
use super::{AnswerError, ResponseFormat, error, wrapper};
use crate::agent::provider::ToolCall;
use crate::agent::turn::Turn;
use crate::decode::{Decoded, Input};
use crate::tools::catalog::Definition;
use crate::tools::outcome::Outcome;

const NAME: &str = "final_answer";
const DESCRIPTION: &str = "Give your final answer. Call this alone, once your work is done.";

/// What a model is told that wrote text, where it should have called the tool.
pub(super) const CALL_THE_TOOL: &str = "Give your answer by calling the tool final_answer.";

impl<T> ResponseFormat<T> {
    /// Has the answer come as a call of the tool `final_answer`, which the request then lists in
    /// place of a format. Use this where a model takes no format beside tools, or cannot call tools
    /// while it is held to one, as on llama.cpp and Ollama.
    ///
    /// The call counts only if it is the turn's only one. A valid answer in the text is taken too.
    /// In a loop of your own, give each turn to [`read_turn`](Self::read_turn) first, and run its
    /// calls only after [`AnswerError::Calls`].
    #[must_use]
    #[doc(alias("ToolOutput", "output tool"))]
    pub fn via_tool_call(self) -> Self {
        Self {
            is_tool_call: true,
            ..self
        }
    }

    /// The tool that a request lists for the answer, if the answer is a call.
    pub(crate) fn tool(&self) -> Option<Definition> {
        self.is_tool_call.then(|| {
            let input = if self.is_wrapped {
                wrapper(self.shape.clone().edit(|node| node.optional = false))
            } else {
                self.shape.clone()
            };
            Definition::new(NAME, DESCRIPTION, input)
        })
    }

    fn is_called_by(&self, call: &ToolCall) -> bool {
        self.is_tool_call && call.is_ours() && call.name() == NAME
    }

    /// Whether the turn's only call is its answer.
    pub(crate) fn is_called_alone(&self, turn: &Turn) -> bool {
        matches!(turn.calls(), [call] if self.is_called_by(call))
    }

    /// Reads a turn whose only call is its answer.
    pub(super) fn read_call(&self, turn: &Turn) -> Result<Decoded<T>, AnswerError> {
        let call = &turn.calls()[0];
        let Some(reading) = self.read_arguments(call) else {
            return Err(AnswerError::cut_off(turn.ending(), turn));
        };
        reading.map_err(|rejection| {
            let dialect = turn.dialect();
            let mut retry = turn.messages();
            retry.extend(dialect.messages(vec![dialect.result(call, &refusal(&rejection))]));
            AnswerError::Invalid {
                invalid: rejection.invalid,
                retry,
            }
        })
    }

    /// `None` if the call may not have been finished.
    fn read_arguments(&self, call: &ToolCall) -> Option<Result<Decoded<T>, Rejection>> {
        match call.arguments() {
            Input::Text(text) if text.trim().is_empty() => Some(self.read_value("{}")),
            Input::Text(text) => Some(self.read_value(text)),
            Input::Value(value) => Some(self.read_value(&value.to_string())),
            Input::Withheld(_) => None,
        }
    }

    /// The result that the history needs for `call`, if that is a call of the answer's tool.
    pub(crate) fn result_of_call(&self, turn: &Turn, call: &ToolCall) -> Option<Value> {
        if !self.is_called_by(call) {
            return None;
        }
        let outcome = match self.read_arguments(call) {
            _ if turn.calls().len() > 1 => Outcome::ToolError(
                "This answer was not taken. Read the other results, and then call this tool alone."
                    .into(),
            ),
            Some(Ok(_)) => Outcome::success(Value::from("Received.")),
            Some(Err(rejection)) => refusal(&rejection),
            None => Outcome::ToolError("The answer was cut off.".into()),
        };
        Some(turn.dialect().result(call, &outcome))
    }
}

fn refusal(rejection: &Rejection) -> Outcome {
    Outcome::ToolError(format!(
        "The answer is not valid. Fix this{} and call the tool again:\n{}",
        rejection.place(),
        error::issue_lines(&rejection.invalid)
    ))
}
