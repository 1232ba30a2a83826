//! Providers. Each has a folder with a [`Provider`] table: how its requests, responses and results are written.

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
mod ollama;
mod openai;
mod reader;
pub(crate) mod request;
pub(crate) mod result;
mod usage;

use serde_json::Value;

pub use call::ToolCall;
pub(crate) use call::{CallOrigin, SentArguments};
pub(crate) use doubt::Doubt;
pub use ending::Ending;
pub(crate) use ending::{StopReason, Truncation};
pub use usage::TokenUsage;

use crate::tools::dialect::Dialect;
use crate::tools::outcome::Outcome;

/// One provider's wire format. What it takes in a schema is in `tools::dialect`.
pub(crate) struct Provider {
    pub reader: &'static reader::TurnReader,
    pub result: fn(Dialect, &ToolCall, &Outcome) -> Value,
    /// The results of one turn, at least one, as messages.
    pub messages: fn(Vec<Value>) -> Vec<Value>,
    /// `None` for MCP, where the other side makes the requests.
    pub request: Option<&'static request::RequestWriter>,
}

impl Dialect {
    pub(crate) fn provider(self) -> &'static Provider {
        match self {
            Self::Mcp | Self::McpAt(_) => &mcp::MCP,
            Self::OpenAiChat => &openai::chat::CHAT,
            Self::OpenAiResponses => &openai::responses::RESPONSES,
            Self::Anthropic => &anthropic::ANTHROPIC,
            Self::Gemini | Self::GeminiOpenApi => &gemini::GEMINI,
            Self::Bedrock => &bedrock::BEDROCK,
            Self::LlamaCpp => &llama_cpp::LLAMA_CPP,
            Self::Ollama => &ollama::OLLAMA,
            Self::GeminiInteractions => &gemini::interactions::INTERACTIONS,
        }
    }
}
