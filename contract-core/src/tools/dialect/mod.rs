//! What each provider takes in a listing: a file of [`ListingRules`] for each.

mod anthropic;
mod bedrock;
mod gemini;
mod llama_cpp;
pub(crate) mod mcp;
mod name;
mod ollama;
mod openai;
mod portable;
pub(crate) mod rules;

use serde_json::Value;

pub use self::mcp::McpRevision;
pub use self::name::UnknownDialect;
pub(crate) use self::portable::portable;
use self::rules::ListingRules;

/// The form in which a provider or client takes tools, and sends their calls.
///
/// ```
/// use contract_core::Call;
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
/// let turn = tools.read(Dialect::Anthropic, &response)?;
/// let messages = tools.answer_turn(&(), &turn, &Call::new()).await;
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

    /// The name in flags and configuration.
    fn name(self) -> &'static str {
        match self {
            Self::Mcp | Self::McpAt(_) => "mcp",
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::GeminiOpenApi => "gemini-openapi",
            Self::Bedrock => "bedrock",
            Self::LlamaCpp => "llama-cpp",
            Self::Ollama => "ollama",
            Self::GeminiInteractions => "gemini-interactions",
        }
    }

    /// The name in messages for people.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Mcp | Self::McpAt(_) => "MCP",
            Self::OpenAiChat => "OpenAI Chat",
            Self::OpenAiResponses => "OpenAI Responses",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
            Self::GeminiOpenApi => "Gemini's `parameters`",
            Self::Bedrock => "Bedrock",
            Self::LlamaCpp => "llama.cpp",
            Self::Ollama => "Ollama",
            Self::GeminiInteractions => "Gemini Interactions",
        }
    }

    /// What the provider takes in a listing.
    pub(crate) fn rules(self) -> &'static ListingRules {
        match self {
            Self::Mcp | Self::McpAt(_) => &mcp::rules::RULES,
            Self::OpenAiChat => &openai::CHAT,
            Self::OpenAiResponses => &openai::RESPONSES,
            Self::Anthropic => &anthropic::RULES,
            Self::Gemini => &gemini::JSON_SCHEMA,
            Self::GeminiOpenApi => &gemini::OPEN_API,
            Self::Bedrock => &bedrock::RULES,
            Self::LlamaCpp => &llama_cpp::RULES,
            Self::Ollama => &ollama::RULES,
            Self::GeminiInteractions => &gemini::INTERACTIONS,
        }
    }
}

/// An object without the entries that are null.
pub(crate) fn compact(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|map| map.retain(|_, value| !value.is_null()));
    object
}

/// The items of an array, and none of any other value.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
