//! A model's turn: its text, its calls and how it ended, from a response or a stream.
//!
//! ```
//! use contract_core::prelude::*;
//! use contract_core::Call;
//! use serde_json::json;
//!
//! /// Add two numbers.
//! #[tool]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! # pollster::block_on(async {
//! let tools = Toolset::new().with(add_tool())?;
//! let response = json!({
//!     "content": [{"type": "tool_use", "id": "1", "name": "add", "input": {"a": 2, "b": 3}}],
//!     "stop_reason": "tool_use",
//! });
//!
//! let turn = tools.read(Dialect::Anthropic, &response)?;
//! let mut history = turn.messages();
//! history.extend(tools.answer_turn(&(), &turn, &Call::new()).await);
//!
//! assert_eq!(history[0]["role"], "assistant");
//! assert_eq!(history[1]["content"][0]["content"], "5");
//! assert!(!turn.is_final());
//! # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
//! ```
//!
//! A [`Turn`] comes from [`Toolset::read`](crate::Toolset::read), or from a [`CallStream`] that was
//! given a stream's events. Only the calls that the model finished asking for run, and each runs once.

pub use crate::provider::{Ending, TokenUsage, ToolCall};
pub use crate::tool::{CallStream, PendingCall, Request, RequestBuilder, RequestError};
pub use crate::turn::{ResponseError, Turn};
