//! A model's final answer as a typed, validated value.
//!
//! ```
//! use contract_core::prelude::*;
//! use contract_core::ResponseFormat;
//! use serde_json::json;
//!
//! #[derive(Contract)]
//! struct Tally {
//!     jars: u8,
//! }
//!
//! let format = ResponseFormat::<Tally>::new(Dialect::Ollama).with_options(Options::lenient());
//! assert_eq!(format.fields()["format"]["required"], json!(["jars"]));
//! // … merge those fields into a request, send it, and get:
//! let content = r#"<think>Perhaps {"jars": 4}? No.</think> {"jars": 6}"#;
//! let response = json!({"message": {"role": "assistant", "content": content}, "done_reason": "stop"});
//! assert_eq!(format.read(&response)?.value.jars, 6);
//! # Ok::<(), contract_core::AnswerError>(())
//! ```
//!
//! A [`ResponseFormat`] asks for the answer and reads it, and an [`AnswerStream`] follows it as it
//! arrives. An [`AnswerError`] says why there is none, and has the messages for another try.

pub use crate::answer::{AnswerError, AnswerStream, ResponseFormat};
