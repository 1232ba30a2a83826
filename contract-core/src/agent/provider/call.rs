//! One call in a model's turn.

use std::fmt;

use serde_json::Value;

use super::Doubt;
use crate::decode::Input;
use crate::issue::Invalid;

/// One call that a model made: an id, a tool's name, and arguments that are not yet checked.
///
/// A call needs an answer even if it may not run. Give it to a toolset in either case: the
/// [arguments](Self::arguments) of such a call are withheld, and the outcome tells the model why.
///
/// ```
/// use contract_core::Dialect;
/// use serde_json::json;
///
/// # let tools = contract_core::Toolset::<()>::new();
/// let turn = tools.read(Dialect::Anthropic, &json!({
///     "content": [{"type": "tool_use", "id": "t1", "name": "water", "input": {"bed": 3}}],
///     "stop_reason": "tool_use",
/// }))?;
/// let call = &turn.calls()[0];
/// assert_eq!((call.id(), call.name(), call.is_runnable()), (Some("t1"), "water", true));
/// # Ok::<(), contract_core::ResponseError>(())
/// ```
#[doc(alias = "tool_use", alias = "function_call", alias = "ToolCallPart")]
#[derive(Clone, PartialEq)]
pub struct ToolCall {
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    pub(crate) sent: SentArguments,
    pub(crate) origin: CallOrigin,
    pub(crate) is_ours: bool,
    /// Why the call may not run, and what the model is told.
    pub(crate) withheld: Option<(Doubt, Invalid)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SentArguments {
    Text(String),
    Value(Value),
}

impl SentArguments {
    pub fn as_input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::Text(text),
            Self::Value(value) => Input::Value(value),
        }
    }
}

/// Whose call it is, and what its answer must repeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CallOrigin {
    /// The provider's word for a call that is not to a function, such as `custom_tool_call`.
    pub kind: Option<&'static str>,
    /// The namespace or built-in toolset.
    pub namespace: Option<String>,
    /// The provider's own notes, for when it writes the answer.
    pub notes: Value,
    /// The name of the call tool, if the model called a deferred tool through that.
    pub via: Option<String>,
}

impl CallOrigin {
    /// Every [`kind`](Self::kind) that a provider's reader gives.
    pub const KINDS: [&str; 8] = [
        "custom",
        "custom_tool_call",
        "computer_call",
        "shell_call",
        "local_shell_call",
        "apply_patch_call",
        "tool_search_call",
        "mcp_approval_request",
    ];
}

impl ToolCall {
    /// A call with its arguments as JSON text.
    pub fn new(id: Option<&str>, name: &str, arguments: &str) -> Self {
        Self {
            id: id.map(str::to_owned),
            name: name.to_owned(),
            sent: SentArguments::Text(arguments.to_owned()),
            origin: CallOrigin::default(),
            is_ours: true,
            withheld: None,
        }
    }

    /// The id that the result must carry. Gemini, Ollama and MCP may give none.
    ///
    /// Where another provider gave none, or two calls of a turn shared one, the id is made up, and
    /// [`Turn::messages`](crate::Turn::messages) has the same id.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, unchecked; or [`Input::Withheld`], if the call may not run.
    pub fn arguments(&self) -> Input<'_> {
        self.withheld
            .as_ref()
            .map_or_else(|| self.sent(), |(_, told)| Input::Withheld(told))
    }

    /// The arguments as they came, finished or not: for a log, or for a call that is yours to
    /// answer. Never run a tool with these.
    pub fn sent(&self) -> Input<'_> {
        self.sent.as_input()
    }

    /// Whether the call is to a function in our namespace, and not to a custom or built-in tool.
    pub fn is_ours(&self) -> bool {
        self.is_ours
    }

    /// Whether the call is ours, and nothing says that the model did not finish it. Blank
    /// arguments count as unfinished in a response that does not say how it ended.
    pub fn is_runnable(&self) -> bool {
        self.withheld.is_none()
    }

    /// The name that the model's turn has for this call, which a result must repeat.
    pub(crate) fn name_in_history(&self) -> &str {
        self.origin.via.as_deref().unwrap_or(self.echoed_name())
    }

    pub(crate) fn origin(&self) -> &CallOrigin {
        &self.origin
    }
}

/// Leaves out the arguments: only the tool knows which of them are secret.
impl fmt::Debug for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolCall")
            .field("id", &self.id)
            .field("name", &self.name)
            .field("is_runnable", &self.is_runnable())
            .finish_non_exhaustive()
    }
}
