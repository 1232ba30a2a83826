//! Reads a response with what a toolset knows: its names, and its namespace.

use serde_json::Value;

use crate::agent::turn::{KnownTools, ResponseError, Turn};
use crate::tools::dialect::Dialect;
use crate::tools::toolset::Toolset;

/// How a toolset reads responses.
#[derive(Clone, Default)]
pub(crate) struct ReadSettings {
    namespace: Option<String>,
    reads_text_calls: bool,
}

/// Reading a model's turn.
impl<C: ?Sized> Toolset<C> {
    /// Says that you list these tools in this namespace of OpenAI's Responses API. Only calls in
    /// it are then ours; without this, only calls in none.
    #[must_use]
    pub fn with_namespace(mut self, namespace: &str) -> Self {
        self.settings.reading.namespace = Some(namespace.to_owned());
        self
    }

    /// Also runs the calls that a model wrote in its text, as happens when a server has no parser
    /// for them or its parser fails. The formats are Hermes, Qwen3-Coder, GLM and DeepSeek's DSML.
    ///
    /// Without this, such a turn ends as [`MalformedCall`](crate::Ending::MalformedCall) and has a
    /// [correction](Turn::correction). A call in a fence, in backticks, in a block quote or in
    /// thinking never runs. But a model that repeats an unquoted call from a web page cannot be
    /// told from one that makes the call, so put approvals on what could do harm.
    ///
    /// Where a format has no types, the tool's schema decides, so `0420` stays a string for a
    /// string. With or without this, a call with `{}` whose arguments were left in the text does
    /// not run.
    ///
    /// ```
    /// use contract_core::prelude::*;
    /// use serde_json::json;
    ///
    /// /// Water the garden.
    /// #[tool]
    /// fn water(minutes: u8) {}
    ///
    /// let tools: Toolset = Toolset::new().with(water_tool())?.with_text_calls();
    /// let content = r#"<tool_call>{"name": "water", "arguments": {"minutes": 5}}</tool_call>"#;
    /// let turn = tools.read(Dialect::Ollama, &json!({"message": {"content": content}, "done_reason": "stop"}))?;
    /// assert!(turn.calls()[0].is_runnable());
    /// assert_eq!(turn.messages()[0]["tool_calls"][0]["function"]["arguments"]["minutes"], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_text_calls(mut self) -> Self {
        self.settings.reading.reads_text_calls = true;
        self
    }

    pub(crate) fn namespace_in(&self, dialect: Dialect) -> Option<&str> {
        let namespace = self.settings.reading.namespace.as_deref();
        namespace.filter(|_| dialect.provider().reader.has_namespaces)
    }

    /// Keeps what `other`, whose tools join this set, says of how a turn is read and run.
    pub(crate) fn take_turn_settings_of(&mut self, other: &Self) {
        let (ours, theirs) = (&mut self.settings, &other.settings);
        ours.reading.reads_text_calls |= theirs.reading.reads_text_calls;
        if ours.reading.namespace.is_none() {
            ours.reading.namespace.clone_from(&theirs.reading.namespace);
        }
        if self.tools.is_empty() && ours.concurrency == super::Concurrency::default() {
            ours.concurrency = theirs.concurrency;
        }
    }

    pub(crate) fn names(&self) -> KnownTools<'_> {
        KnownTools {
            catalog: Some(&self.catalog),
            namespace: self.settings.reading.namespace.as_deref(),
            reads_text_calls: self.settings.reading.reads_text_calls,
        }
    }

    /// Reads a response, or its assistant message; for MCP, a `tools/call` request or its
    /// parameters. A bare message does not say how it ended, so give the response if you have it.
    ///
    /// # Errors
    /// If `response` is an error body, or is not one of that provider's responses.
    pub fn read(&self, dialect: Dialect, response: &Value) -> Result<Turn, ResponseError> {
        dialect.read_for(response, &self.names())
    }
}
