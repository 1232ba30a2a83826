//! A model's turn: its text, its calls and how it ended, from a response or a stream.

pub use crate::provider::{Ending, ToolCall};
pub use crate::tool::{CallStream, PendingCall};
pub use crate::turn::{ResponseError, Turn};
