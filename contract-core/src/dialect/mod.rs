//! Providers. Each has a folder with a [`Provider`] table: what it takes, and its envelopes.

mod anthropic;
mod bedrock;
mod call;
mod deltas;
mod entry;
mod gemini;
mod lint;
mod listing;
mod mcp;
mod name;
mod openai;
mod takes;

use serde_json::Value;

pub use call::{ResponseError, ToolCall};
use deltas::Delta;
pub use deltas::{CallStream, PendingCall};
pub(crate) use entry::entries;
pub use lint::{Finding, Severity};
pub(crate) use lint::{broken_samples, lint};
pub(crate) use listing::portable_name;
pub use listing::{Listed, Listing, Loss};
pub use mcp::McpRevision;
pub use name::UnknownDialect;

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
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let tools = Toolset::new().with(add_tool())?;
/// let request = json!({"tools": tools.listing(Dialect::Anthropic).tools()});
/// // … send it with any HTTP client, and get:
/// let response = json!({"content": [{"type": "tool_use", "id": "1", "name": "add", "input": {"a": 2, "b": 3}}]});
/// let messages = tools.answer(&(), Dialect::Anthropic, &response).await?;
/// assert_eq!(messages[0]["content"][0]["content"], "5");
/// # Ok(()) }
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
}

/// All that sets one provider apart.
struct Provider {
    /// As a program is told it, and as a message names it.
    name: &'static str,
    label: &'static str,
    takes: &'static takes::Takes,
    /// `None` if the response has no place where calls would be.
    calls: fn(&Value) -> Option<Vec<ToolCall>>,
    result: fn(Dialect, &ToolCall, &Outcome) -> Value,
    /// The key under which one user message holds all results, if they are not messages themselves.
    results_in: Option<&'static str>,
    deltas: fn(&Value) -> Vec<Delta<'_>>,
}

/// An object without the entries that are null.
fn compact(mut object: Value) -> Value {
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
    ];

    fn provider(self) -> &'static Provider {
        match self {
            Self::Mcp | Self::McpAt(_) => &mcp::MCP,
            Self::OpenAiChat => &openai::CHAT,
            Self::OpenAiResponses => &openai::RESPONSES,
            Self::Anthropic => &anthropic::ANTHROPIC,
            Self::Gemini => &gemini::JSON_SCHEMA,
            Self::GeminiOpenApi => &gemini::OPEN_API,
            Self::Bedrock => &bedrock::BEDROCK,
        }
    }

    /// The tool calls in a response, or in its assistant message; for MCP, in a `tools/call`
    /// request or its parameters.
    ///
    /// # Errors
    /// If `response` is not one of this provider's, as when it is an error body.
    pub fn calls(self, response: &Value) -> Result<Vec<ToolCall>, ResponseError> {
        (self.provider().calls)(response)
            .ok_or_else(|| ResponseError::new(self.provider().label, response))
    }

    /// An outcome as the provider takes it back: a message, block or part, marked as an error
    /// where the provider has a mark for that.
    pub fn result(self, call: &ToolCall, outcome: &Outcome) -> Value {
        (self.provider().result)(self, call, outcome)
    }

    /// The [results](Self::result) of one turn as the messages to append to the conversation.
    pub fn messages(self, results: Vec<Value>) -> Vec<Value> {
        match self.provider().results_in {
            Some(key) if !results.is_empty() => {
                vec![serde_json::json!({"role": "user", key: results})]
            }
            _ => results,
        }
    }
}
