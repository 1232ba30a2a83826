//! llama.cpp's server, whose envelopes are those of Chat Completions.

use super::Provider;
use super::openai::chat::{self, CHAT};
use super::request::{Lack, RequestWriter};

pub(super) static LLAMA_CPP: Provider = Provider {
    request: Some(&RequestWriter {
        // The server reads `tool_choice` as a word, and passes over a choice that names a tool.
        lacks: &[Lack::Forcing, Lack::CallsBesideAnswer, Lack::ShowingSchema],
        ..chat::request::WRITER
    }),
    ..CHAT
};
