//! What a tool returns, and how a call ends.

pub use crate::catalog::{Content, Failure, Outcome, Output, Reply};
