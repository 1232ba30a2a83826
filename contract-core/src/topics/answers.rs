//! A model's final answer as a typed, validated value.

pub use crate::answer::{AnswerError, AnswerStream, ResponseFormat};
