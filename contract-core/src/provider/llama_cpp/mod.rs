//! llama.cpp's server, whose envelopes are those of Chat Completions.

pub(super) mod rules;

use super::Provider;
use super::openai::chat::{self, CHAT};
use super::request::{Lacks, RequestWriter};

pub(super) static LLAMA_CPP: Provider = Provider {
    name: "llama-cpp",
    label: "llama.cpp",
    rules: &rules::RULES,
    request: Some(&RequestWriter {
        // The server reads `tool_choice` as a word, and passes over a choice that names a tool.
        lacks: &[Lacks::Forcing, Lacks::CallsBesideAnswer],
        ..chat::request::WRITER
    }),
    ..CHAT
};
