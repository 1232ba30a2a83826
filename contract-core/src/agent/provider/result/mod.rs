//! Outcomes as a provider takes them back.

mod media;

use serde_json::{Value, json};

pub(super) use self::media::Media;
use super::ToolCall;
use crate::tools::content::Content;
pub(super) use crate::tools::content::base64;
use crate::tools::dialect::Dialect;
use crate::tools::outcome::{Outcome, Output};

/// Answering calls.
impl Dialect {
    /// An outcome as the provider takes it back: a message, block or part, marked as an error
    /// where the provider has a mark for that. [`Content`] that the provider has no place for, or
    /// that is past its limits, is named in a line of text that says why.
    ///
    /// Gemini gets a result with a `$ref` key as JSON text, since it would read the key as a
    /// reference. A call that came in the Live API's envelope is answered in that envelope.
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

/// The output's value, if the provider can be given it as JSON in place of text.
pub fn json_of(dialect: Dialect, output: &Output) -> Option<&Value> {
    let value = output.value();
    let is_data = output.is_structured() || !(value.is_null() || value.is_string());
    let is_misread = media::limits(dialect).reads_references && has_reference(value);
    (is_data && output.speaks_for_itself() && !is_misread).then_some(value)
}

/// The media type and bytes of an image that the provider takes in a result.
///
/// # Errors
/// For any other content, the text that stands for it.
pub fn image_or_words(dialect: Dialect, content: &Content) -> Result<(String, &[u8]), String> {
    match media::admit(dialect, content)? {
        image @ Media::Image(..) => Ok((image.mime_type(), image.data())),
        Media::Pdf(_) | Media::Audio(..) => Err(content.words()),
    }
}

pub(super) fn user_message(key: &str, results: Vec<Value>) -> Vec<Value> {
    vec![Value::from_iter([
        ("role", json!("user")),
        (key, results.into()),
    ])]
}

/// The outcome's text, for a provider that has no mark for an error: the text must say so.
pub(super) fn marked_text(outcome: &Outcome) -> String {
    if outcome.is_success() {
        outcome.text()
    } else {
        format!("Error: {}", outcome.text())
    }
}

fn has_reference(value: &Value) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(entries) if entries.contains_key("$ref") => return true,
            Value::Object(entries) => pending.extend(entries.values()),
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    false
}

/// One piece of an output's content, as a provider can take it.
pub(super) enum ResultPart<'c> {
    Text(String),
    Media(Media<'c>, &'c Content),
}

/// The content that is meant for the model, in order. Media that the provider does not take
/// becomes a line of text. Blank text is left out, as several providers refuse it.
pub(super) fn parts(dialect: Dialect, output: &Output) -> impl Iterator<Item = ResultPart<'_>> {
    let shown = output.content().iter().filter(|it| it.is_for_model());
    shown.filter_map(move |content| match media::admit(dialect, content) {
        Ok(media) => Some(ResultPart::Media(media, content)),
        Err(words) if words.trim().is_empty() => None,
        Err(words) => Some(ResultPart::Text(words)),
    })
}

/// A successful outcome as a list of blocks, or as one string if it has no media to carry. `None`
/// for an error.
pub(super) fn blocks_or_text(
    dialect: Dialect,
    outcome: &Outcome,
    text_block: fn(String) -> Value,
    media_block: fn(&Media<'_>, &Content) -> Value,
) -> Option<Value> {
    let output = outcome.output()?;
    if output.content().is_empty() {
        return Some(output.text().into());
    }
    let lead = output.lead().filter(|lead| !lead.trim().is_empty());
    let lead = lead.map(ResultPart::Text);
    let all = lead
        .into_iter()
        .chain(parts(dialect, output))
        .collect::<Vec<_>>();
    let texts = all.iter().map(|part| match part {
        ResultPart::Text(text) => Some(text.as_str()),
        ResultPart::Media(..) => None,
    });
    if let Some(texts) = texts.collect::<Option<Vec<_>>>() {
        return Some(texts.join("\n").into());
    }
    let blocks = all.into_iter().map(|part| match part {
        ResultPart::Text(text) => text_block(text),
        ResultPart::Media(media, content) => media_block(&media, content),
    });
    Some(blocks.collect())
}
