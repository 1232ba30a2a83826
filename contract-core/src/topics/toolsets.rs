//! Functions as tools: toolsets, hooks, approvals and the context of a call.
//!
//! ```
//! use contract_core::prelude::*;
//!
//! /// Add two numbers.
//! #[tool(read_only)]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! let tools = Toolset::new().with(add_tool())?;
//! let outcome = pollster::block_on(tools.call(&(), "add", r#"{"a": 2, "b": 3}"#));
//! assert_eq!(outcome.text(), "5");
//! # Ok::<(), contract_core::CatalogError>(())
//! ```
//!
//! Every call takes one path, whoever makes it:
//!
//! 1. The [`Toolset`] finds the [`Tool`] and decodes the arguments, which gives a [`Prepared`] call.
//! 2. Each [`Hook`] sees the call as a [`Proposal`], and may deny it.
//! 3. The function runs. Its [`Call`] lets it report progress and ask the person, through a [`Host`].
//! 4. What the function [returned](Returned) is checked against its output contract.
//! 5. Each hook sees the [`Outcome`](crate::Outcome), and may replace it.
//!
//! # Names that look alike
//!
//! | Name | Is |
//! |---|---|
//! | [`Call`] | The context of a running tool: its caller, cancellation, progress and questions. |
//! | [`ToolCall`](crate::ToolCall) | A request that a model made: a tool's name and arguments. |
//! | [`PendingCall`](crate::PendingCall) | Such a request while it is still being streamed. It cannot run. |
//! | [`Failure`](crate::Failure) | An error that a tool returns, with data for the model. Its outcome is [`Outcome::Failed`](crate::Outcome::Failed). |
//! | [`Outcome::ToolError`](crate::Outcome::ToolError) | The outcome of any other error that a tool returns, as text. |
//! | [`Failed`](crate::Failed) | Unrelated to tools: what a hand-written decoder returns once it has recorded an issue. |

pub use contract_derive::{tool, tools};

pub use crate::tool::{
    AskError, Call, Concurrency, Hook, Host, Level, NotWaiting, Pending, Prepared, Proposal,
    Question, Reported, Returned, Running, Tool, Toolset, Waiting,
};
