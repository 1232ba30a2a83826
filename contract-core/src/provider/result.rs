//! Outcomes as a provider takes them back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Dialect, ToolCall};
use crate::catalog::{Content, Outcome, Output};

/// Answering calls.
impl Dialect {
    /// An outcome as the provider takes it back: a message, block or part, marked as an error
    /// where the provider has a mark for that. [`Content`] that it has no place for is named in
    /// a line of text.
    pub fn result(self, call: &ToolCall, outcome: &Outcome) -> Value {
        (self.provider().result)(self, call, outcome)
    }

    /// The [results](Self::result) of one turn as the messages to append to the conversation.
    pub fn messages(self, results: Vec<Value>) -> Vec<Value> {
        if results.is_empty() {
            results
        } else {
            (self.provider().messages)(results)
        }
    }
}

pub(super) fn user_message(key: &str, results: Vec<Value>) -> Vec<Value> {
    vec![Value::from_iter([
        ("role", json!("user")),
        (key, results.into()),
    ])]
}

/// For a provider with no mark for an error, where the text must say it.
pub(super) fn marked_text(outcome: &Outcome) -> String {
    if outcome.is_success() {
        outcome.text()
    } else {
        format!("Error: {}", outcome.text())
    }
}

pub(super) fn base64(data: &[u8]) -> String {
    STANDARD.encode(data)
}

/// A media type without its parameters, as providers compare it.
pub(super) fn essence(mime_type: &str) -> String {
    mime_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}

/// Bytes that a model can be shown, by what they are and whatever kind of content holds them.
pub(super) enum Media<'c> {
    /// With its format: `png`, `jpeg`, `gif` or `webp`.
    Picture(&'static str, &'c [u8]),
    Pdf(&'c [u8]),
    Sound(String, &'c [u8]),
}

pub(super) fn media(content: &Content) -> Option<Media<'_>> {
    let (mime_type, data) = content.bytes()?;
    Some(match essence(mime_type).as_str() {
        "image/png" => Media::Picture("png", data),
        "image/jpeg" | "image/jpg" => Media::Picture("jpeg", data),
        "image/gif" => Media::Picture("gif", data),
        "image/webp" => Media::Picture("webp", data),
        "application/pdf" => Media::Pdf(data),
        sound if sound.starts_with("audio/") => Media::Sound(sound.to_owned(), data),
        _ => return None,
    })
}

/// An output's content in order: what `carry` has a block for, and the rest in words.
pub(super) fn content_blocks(
    output: &Output,
    text: fn(String) -> Value,
    mut carry: impl FnMut(&Content) -> Option<Value>,
) -> impl Iterator<Item = Value> {
    output.content().iter().filter_map(move |content| {
        // Several providers refuse a blank block.
        carry(content).or_else(|| {
            Some(content.words())
                .filter(|words| !words.trim().is_empty())
                .map(text)
        })
    })
}

/// The whole of an outcome as blocks; `None` if `carry` takes nothing, so that plain text will do.
pub(super) fn blocks(
    outcome: &Outcome,
    text: fn(String) -> Value,
    carry: fn(&Content) -> Option<Value>,
) -> Option<Value> {
    let (output, mut carries_any) = (outcome.output()?, false);
    let carry = |content: &Content| carry(content).inspect(|_| carries_any = true);
    let rest = Vec::from_iter(content_blocks(output, text, carry));
    let lead = || {
        output
            .lead()
            .filter(|lead| !lead.trim().is_empty())
            .map(text)
    };
    carries_any.then(|| lead().into_iter().chain(rest).collect())
}
