//! The parts of a definition that set up a provider's request, and say nothing of what the tool does.

use serde_json::{Map, Value};

use super::Definition;
use crate::tools::nested::Reach;

/// The keys of a provider's entry that [`ProviderSettings::keys`] holds.
pub(crate) const PROVIDER_KEYS: [&str; 5] = [
    "cache_control",
    "defer_loading",
    "allowed_callers",
    "eager_input_streaming",
    "behavior",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct ProviderSettings {
    /// Each key is listed to the providers that take it, and is a named loss for the others.
    pub keys: Map<String, Value>,
    pub is_never_strict: bool,
    /// The tool was imported from a provider's entry that had an output schema.
    pub lists_output: bool,
    /// The tool runs elsewhere, and gets its arguments as they were sent.
    pub is_forwarded: bool,
}

/// Settings for providers.
impl Definition {
    /// Keeps the tool out of the model's prompt until a search finds it; see
    /// [`Toolset::defer`](crate::Toolset::defer).
    #[must_use]
    #[doc(alias = "defer_loading")]
    pub fn deferred(self) -> Self {
        self.with_provider_key("defer_loading", true.into())
    }

    /// Whether the tool is [deferred](Self::deferred).
    pub(crate) fn is_deferred(&self) -> bool {
        self.for_providers.keys.get("defer_loading") == Some(&Value::Bool(true))
    }

    /// Lists the tool without the provider's strict mode. Its calls are checked as before.
    #[must_use]
    pub fn without_strict(mut self) -> Self {
        self.for_providers.is_never_strict = true;
        self
    }

    /// Sets Anthropic's `cache_control`, such as `{"type": "ephemeral"}`, which caches the prompt
    /// up to this tool.
    #[must_use]
    pub fn with_cache_control(self, cache_control: Value) -> Self {
        self.with_provider_key("cache_control", cache_control)
    }

    /// Sets who may call the tool, in the provider's words: `direct` for the model, and
    /// `programmatic` (OpenAI) or `code_execution_20260120` (Anthropic) for the model's code.
    /// A caller other than `direct` turns strict mode off.
    #[must_use]
    pub fn with_allowed_callers<'a>(self, callers: impl IntoIterator<Item = &'a str>) -> Self {
        self.with_provider_key("allowed_callers", callers.into_iter().collect())
    }

    /// Whether a model may see and call the tool. MCP Apps forbids that if the tool's `_meta` has a
    /// `ui.visibility` that leaves out `model`. MCP clients are still given such a tool.
    /// It is also false for a tool that code mode leaves to scripts, which no listing has.
    pub fn is_for_model(&self) -> bool {
        self.reach != Reach::Scripts && self.is_visible_to_model()
    }

    /// Whether a model may use the tool at all: by a call of its own, or from a script.
    pub(crate) fn is_visible_to_model(&self) -> bool {
        match self.meta().get("ui").map(|ui| &ui["visibility"]) {
            Some(Value::Array(audience)) => audience.iter().any(|who| who == "model"),
            Some(Value::String(who)) => who == "model",
            _ => true,
        }
    }

    pub(crate) fn may_be_called_by_code(&self) -> bool {
        let callers = self.for_providers.keys.get("allowed_callers");
        let callers = callers.and_then(Value::as_array);
        callers.is_some_and(|callers| callers.iter().any(|caller| caller != "direct"))
    }

    pub(crate) fn undeferred(mut self) -> Self {
        let keys = &mut self.for_providers.keys;
        keys.retain(|key, _| key != "defer_loading");
        self
    }

    fn with_provider_key(mut self, key: &str, value: Value) -> Self {
        self.for_providers.keys.insert(key.to_owned(), value);
        self
    }
}
