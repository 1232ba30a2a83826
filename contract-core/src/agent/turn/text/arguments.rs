//! Turns the arguments that a format gives into JSON text, which the decoder then checks as usual.

use serde_json::Value;

use super::json;
use crate::decode::Options;
use crate::shape::{JsonTypes, Place, Shape};
use crate::tools::catalog::Definition;

pub(super) enum WrittenArguments<'t> {
    Json(String),
    /// Keys and values. A key that comes twice is kept twice, for the decoder to refuse.
    Pairs(Vec<(&'t str, WrittenValue<'t>)>),
}

pub(super) enum WrittenValue<'t> {
    String(&'t str),
    Json(&'t str),
    /// The format does not say whether `3` is a number or a string.
    Untyped(&'t str),
}

impl WrittenArguments<'_> {
    pub fn into_json(self, tool: Option<&Definition>) -> String {
        let pairs = match self {
            Self::Json(text) => return text,
            Self::Pairs(pairs) => pairs,
        };
        let input = tool.map(|tool| Place::of(tool.input())).unwrap_or_default();
        let entries = pairs.into_iter().map(|(key, value)| {
            let value = match value {
                WrittenValue::String(text) => Value::from(text).to_string(),
                WrittenValue::Json(text) => text.to_owned(),
                WrittenValue::Untyped(text) => typed(text, &shapes_of(&input, key)),
            };
            format!("{}:{value}", Value::from(key))
        });
        format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
    }
}

/// What the value under `key` may be: one shape for each branch of the input that says so.
fn shapes_of<'p>(input: &'p Place, key: &str) -> Vec<&'p Shape> {
    let mut shapes = Vec::new();
    for object in input.objects() {
        match object.property(key) {
            Some(property) => shapes.push(&property.shape),
            None => shapes.extend(object.matching(key).chain(object.extra.shape())),
        }
    }
    shapes.retain(|shape| !shape.is_any());
    shapes
}

/// An untyped value as JSON. A text that is a valid string stays one, as no valid value is ever
/// changed. A text that fits no type stays a string too, for the decoder to refuse.
fn typed(text: &str, shapes: &[&Shape]) -> String {
    let string = Value::from(text);
    // Chat templates are rendered in Python, and models learn its words from them.
    let literal = match text.trim() {
        "True" => "true",
        "False" => "false",
        "None" => "null",
        other => other,
    };
    let literal_type = match literal.bytes().next() {
        _ if !json::is_json(literal) => JsonTypes::NONE,
        Some(b'{') => JsonTypes::OBJECT,
        Some(b'[') => JsonTypes::ARRAY,
        Some(b't' | b'f') => JsonTypes::BOOLEAN,
        Some(b'n') => JsonTypes::NULL,
        Some(b'"') => JsonTypes::NONE,
        _ => JsonTypes::NUMBER,
    };
    let any_takes = |types| shapes.iter().any(|shape| shape.types().has(types));
    let is_valid_string = || {
        let options = Options::default().literal();
        shapes
            .iter()
            .any(|shape| shape.check(&string, &options).is_ok())
    };
    let is_literal = match literal_type {
        JsonTypes::NONE => false,
        // With no type to go by, only a list or an object shows what it is.
        _ if shapes.is_empty() => literal_type.has(JsonTypes::CONTAINER),
        _ if !any_takes(JsonTypes::STRING) => true,
        _ => any_takes(literal_type) && !is_valid_string(),
    };
    if is_literal {
        literal.to_owned()
    } else {
        string.to_string()
    }
}
