use serde_json::Value;

use crate::decode::Input;
use crate::issue::Invalid;

/// One call that a model made.
///
/// It needs an answer even if it may not run. Give it to a toolset in either case: the
/// [arguments](Self::arguments) of such a call are withheld, and the outcome tells the model why.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    pub(crate) sent: SentArguments,
    pub(crate) origin: CallOrigin,
    pub(crate) is_ours: bool,
    pub(crate) withheld: Option<Invalid>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SentArguments {
    Text(String),
    Value(Value),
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
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The namespace or built-in toolset that the name is in.
    pub fn namespace(&self) -> Option<&str> {
        self.origin.namespace.as_deref()
    }

    /// The arguments, unchecked; or [`Input::Withheld`], if the call may not run.
    pub fn arguments(&self) -> Input<'_> {
        self.withheld
            .as_ref()
            .map_or_else(|| self.sent(), Input::Withheld)
    }

    /// The arguments as they came, finished or not: for a log, or for a call that is yours to
    /// answer. Never run a tool with these.
    pub fn sent(&self) -> Input<'_> {
        match &self.sent {
            SentArguments::Text(text) => Input::Text(text),
            SentArguments::Value(value) => Input::Value(value),
        }
    }

    /// Whether it calls a function in our namespace, and not a custom or built-in tool.
    pub fn is_ours(&self) -> bool {
        self.is_ours
    }

    /// Whether it is ours, and nothing says that the model did not finish it.
    pub fn is_runnable(&self) -> bool {
        self.withheld.is_none()
    }

    pub(crate) fn origin(&self) -> &CallOrigin {
        &self.origin
    }
}
