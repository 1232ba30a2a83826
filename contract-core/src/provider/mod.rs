//! Providers. Each has a folder with a [`Provider`] table: what it takes, and its envelopes.

mod anthropic;
mod bedrock;
mod call;
mod doubt;
mod ending;
pub(crate) mod error;
pub(crate) mod event;
mod gemini;
pub(crate) mod history;
mod llama_cpp;
mod mcp;
mod name;
mod ollama;
mod openai;
mod portable;
mod reader;
pub(crate) mod request;
mod result;
pub(crate) mod rules;
mod usage;

use serde_json::Value;

pub use call::ToolCall;
pub(crate) use call::{CallOrigin, SentArguments};
pub(crate) use doubt::Doubt;
pub use ending::Ending;
pub(crate) use ending::{StopReason, Truncation};
pub use mcp::McpRevision;
pub use name::UnknownDialect;
pub(crate) use portable::portable;
pub use usage::TokenUsage;

use crate::catalog::Outcome;

/// The form in which a provider or client takes tools, and sends their calls.
///
/// ```
/// use contract_core::prelude::*;
/// use serde_json::json;
///
/// /// Add two numbers.
/// #[tool]
/// fn add(a: i32, b: i32) -> i64 {
///     i64::from(a) + i64::from(b)
/// }
///
/// # pollster::block_on(async {
/// let tools = Toolset::new().with(add_tool())?;
/// let request = json!({"tools": tools.listing(Dialect::Anthropic).tools()});
/// // … send it with any HTTP client, and get:
/// let response = json!({"content": [{"type": "tool_use", "id": "1", "name": "add", "input": {"a": 2, "b": 3}}]});
/// let messages = tools.answer(&(), Dialect::Anthropic, &response).await?;
/// assert_eq!(messages[0]["content"][0]["content"], "5");
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// MCP, in the form that clients of every revision take.
    Mcp,
    /// MCP, for the revision that a client asked for.
    McpAt(McpRevision),
    /// OpenAI's Chat Completions API, and the servers that copy it.
    OpenAiChat,
    /// OpenAI's Responses API.
    OpenAiResponses,
    /// Anthropic's Messages API.
    Anthropic,
    /// Gemini, with JSON Schema in `parametersJsonSchema`.
    Gemini,
    /// Gemini, with its OpenAPI subset in `parameters`, as the Live API needs.
    GeminiOpenApi,
    /// Amazon Bedrock's Converse API.
    Bedrock,
    /// llama.cpp's server: Chat Completions, with schemas that its grammars can hold a model to.
    LlamaCpp,
    /// Ollama's own API, `/api/chat`.
    Ollama,
    /// Gemini's Interactions API.
    GeminiInteractions,
}

/// All that sets one provider apart.
pub(crate) struct Provider {
    /// The name in flags and configuration, such as `openai-chat`.
    pub name: &'static str,
    /// The name in messages for people, such as "OpenAI Chat".
    pub label: &'static str,
    pub rules: &'static rules::ListingRules,
    pub reader: &'static reader::TurnReader,
    pub result: fn(Dialect, &ToolCall, &Outcome) -> Value,
    /// The results of one turn, at least one, as messages.
    pub messages: fn(Vec<Value>) -> Vec<Value>,
    /// `None` for MCP, where the other side makes the requests.
    pub request: Option<&'static request::RequestWriter>,
}

/// An object without the entries that are null.
pub(crate) fn compact(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|map| map.retain(|_, value| !value.is_null()));
    object
}

impl Dialect {
    /// Every dialect, with MCP once.
    pub const ALL: &'static [Self] = &[
        Self::Mcp,
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::GeminiOpenApi,
        Self::Bedrock,
        Self::LlamaCpp,
        Self::Ollama,
        Self::GeminiInteractions,
    ];

    /// Whether the other side is an MCP client, and not a model API.
    pub(crate) fn is_mcp(self) -> bool {
        matches!(self, Self::Mcp | Self::McpAt(_))
    }

    pub(crate) fn provider(self) -> &'static Provider {
        match self {
            Self::Mcp | Self::McpAt(_) => &mcp::MCP,
            Self::OpenAiChat => &openai::chat::CHAT,
            Self::OpenAiResponses => &openai::responses::RESPONSES,
            Self::Anthropic => &anthropic::ANTHROPIC,
            Self::Gemini => &gemini::JSON_SCHEMA,
            Self::GeminiOpenApi => &gemini::OPEN_API,
            Self::Bedrock => &bedrock::BEDROCK,
            Self::LlamaCpp => &llama_cpp::LLAMA_CPP,
            Self::Ollama => &ollama::OLLAMA,
            Self::GeminiInteractions => &gemini::interactions::INTERACTIONS,
        }
    }
}
