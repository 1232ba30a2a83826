//! llama.cpp's server, whose envelopes are those of Chat Completions.

pub(super) mod rules;

use super::Provider;
use super::openai::chat::CHAT;

pub(super) static LLAMA_CPP: Provider = Provider {
    name: "llama-cpp",
    label: "llama.cpp",
    rules: &rules::RULES,
    ..CHAT
};
