//! What to send instead. Advice is concrete, or there is none.

use std::borrow::Cow;

use serde_json::Value;

use super::repair::Coercion;
use super::wrap::LoneValue;
use super::{Cursor, Decoder, Input, Options, Purpose, Secrecy, Subject, measure, run};
use crate::issue::{printable, quote};
use crate::shape::{JsonTypes, Length, NodeKind, Object, Place, Repairs, Shape, joined};

/// The most bytes of a value that is shown corrected.
const MAX_CORRECTION_BYTES: usize = 200;
/// The deepest value that is shown corrected. Small, as correcting it starts a second decode on
/// top of the stack that the first is using.
const MAX_CORRECTION_DEPTH: usize = 8;
/// The most alternatives that are spelled out, and the characters that they share.
const MAX_ALTERNATIVES: usize = 8;
const MAX_ALTERNATIVES_CHARS: usize = 600;

/// A value that its shape does not take.
struct FoundValue<'a> {
    start: Cursor<'a>,
    found: JsonTypes,
    /// A string's content, or a number's digits.
    text: Option<Cow<'a, str>>,
}

impl FoundValue<'_> {
    fn coercion(&self, shape: &Shape) -> Option<(Coercion, Cow<'_, str>)> {
        Coercion::find(self.found, self.text.as_deref()?, shape.types())
    }
}

impl<'a> Decoder<'a> {
    #[inline]
    fn found_at(&self, start: Cursor<'a>) -> Option<FoundValue<'a>> {
        let mut reader = self.reader.fork(start);
        let found = reader.peek().ok()?;
        let text = reader.scalar_text(found).ok()?;
        Some(FoundValue { start, found, text })
    }

    /// For the value at `start`, whose type `shape` does not take.
    pub(super) fn type_advice(
        &self,
        shape: &Shape,
        start: Cursor<'a>,
    ) -> Option<Cow<'static, str>> {
        let sent = self.found_at(start)?;
        let (found, coercion) = (sent.found, sent.coercion(shape));
        if let Some(corrected) =
            self.corrected(shape, &sent, coercion.as_ref().map(|(_, text)| &**text))
        {
            return Some(corrected.into());
        }
        Some(Cow::Borrowed(
            match (coercion.map(|(kind, _)| kind), shape.kind()) {
                (Some(Coercion::TextFromInteger), _) => "Put it in quotes.",
                (Some(Coercion::JsonFromText), _) => "Send it as JSON, not inside a string.",
                (Some(Coercion::BooleanFromText | Coercion::NumberFromText), _) => {
                    "Send it without quotes."
                }
                (None, NodeKind::Never) => "Leave it out.",
                _ if found == JsonTypes::NULL => "Send a value; null is not allowed here.",
                (None, NodeKind::Boolean) => "Send true or false.",
                (None, NodeKind::Array(array)) => {
                    match LoneValue::of(self.reader.fork(start), array.item(0)) {
                        LoneValue::Item if array.item(0).types().has(found) => "Put it inside [ ].",
                        LoneValue::Nothing if array.length.contains(0) => {
                            "If there are no items, send []."
                        }
                        LoneValue::Wrapper => "Send the array itself, without an object around it.",
                        LoneValue::Item | LoneValue::Nothing | LoneValue::Unclear => return None,
                    }
                }
                _ if found == JsonTypes::ARRAY && !shape.types().has(found) => {
                    "Send one value, not an array."
                }
                _ => return None,
            },
        ))
    }

    /// Shows what `lenient` would have made of the value at `start`, if that is valid.
    pub(super) fn correction(&self, shape: &Shape, start: Cursor<'a>) -> Option<String> {
        let sent = self.found_at(start)?;
        self.corrected(
            shape,
            &sent,
            sent.coercion(shape).map(|(_, text)| text).as_deref(),
        )
    }

    /// `meant` is the text that `sent` is a slip for.
    fn corrected(
        &self,
        shape: &Shape,
        sent: &FoundValue<'a>,
        meant: Option<&str>,
    ) -> Option<String> {
        let is_argument = self.purpose != Purpose::Output && self.policy.subject == Subject::Value;
        if !is_argument
            || self.policy.allows(Repairs::ALL)
            || self.policy.secrecy.around(shape) == Secrecy::Secret
        {
            return None;
        }
        let corrected: Cow<'_, str> = match (meant, shape.kind()) {
            (Some(text), _) if text.len() > MAX_CORRECTION_BYTES => return None,
            (Some(text), NodeKind::String(rules)) if shape.node.plain && rules.is_free() => {
                text.into()
            }
            (None, _) if sent.found == JsonTypes::NULL || !shape.types().has(JsonTypes::ARRAY) => {
                return None;
            }
            _ => printable(
                &self.repaired(shape, sent.start)?.to_string(),
                2 * MAX_CORRECTION_BYTES,
            )
            .into(),
        };
        let how = match (corrected.as_bytes().first()?, &sent.text) {
            (b'[' | b'{', Some(text)) if text.trim_start().starts_with(['[', '{']) => {
                " as JSON, not inside a string."
            }
            (b'[', _) => ", as an array.",
            (b'"', _) => ", in quotes.",
            _ => ", without quotes.",
        };
        Some(joined(["Send ", &corrected, how]))
    }

    fn repaired(&self, shape: &Shape, start: Cursor<'a>) -> Option<Value> {
        let mut reader = self.reader.fork(start);
        reader.skip().ok()?;
        let (input, size) = if let Some(value) = start.value {
            (Input::Value(value), measure(value, MAX_CORRECTION_BYTES)?)
        } else {
            let text = start.text.get(start.pos..reader.at.pos)?;
            (Input::Text(text), text.len())
        };
        let read = |decoder: &mut Decoder<'_>| decoder.value(shape);
        let mut options = Options::lenient()
            .max_issues(1)
            .max_depth(MAX_CORRECTION_DEPTH);
        if !self.policy.refuses_lookalikes {
            options = options.allow_lookalikes();
        }
        let repair = || run(shape, input, &options, Purpose::Value, read).ok();
        Some((size <= MAX_CORRECTION_BYTES).then(repair)??.value)
    }
}

/// For a count that is outside `wanted`.
pub(super) fn length_advice(wanted: Length, count: usize) -> Cow<'static, str> {
    match (count, wanted.min) {
        (0, 1) => "Do not leave it empty.".into(),
        (_, min) if count < min => format!("Add at least {} more.", min - count).into(),
        _ => format!("Remove at least {}.", count - wanted.max).into(),
    }
}

pub(super) fn rename_advice(sent: &str, meant: &str) -> String {
    format!("You sent {}: rename it to {}.", quote(sent), quote(meant))
}

/// The object that `shape` is, also where it has rules but no `type`.
fn object_of(shape: &Shape) -> Option<&Object> {
    match shape.kind() {
        NodeKind::Object(object) => Some(object),
        NodeKind::Union(union) if union.typeless => union.branches.iter().find_map(object_of),
        _ => None,
    }
}

/// An `if` in words, such as `"mode" is "range" and "start" is sent`.
pub(super) fn condition_text(when: &Shape) -> Option<String> {
    let when = when.resolved();
    let properties = &object_of(&when)?.properties;
    let clauses = properties.iter().map(|property| {
        if property.shape.is_any() {
            format!("{} is sent", quote(&property.name))
        } else {
            format!("{} is {}", quote(&property.name), property.shape.expected())
        }
    });
    let is_whole = when.node.also.is_empty() && (1..=MAX_ALTERNATIVES).contains(&properties.len());
    is_whole.then(|| printable(&clauses.collect::<Vec<_>>().join(" and "), 200))
}

/// The declaration of a property that a subschema only requires.
pub(super) fn declared<'p>(place: &'p Place, name: &'p str) -> Option<&'p Shape> {
    let mut shapes = place.properties(name).map(|property| &property.shape);
    shapes.find(|shape| !shape.is_any() && !matches!(shape.kind(), NodeKind::Never))
}

/// Offers the branches that were no further from the value than the one whose issues are shown.
pub(super) fn alternatives(branches: &[&Shape], place: &Place) -> String {
    let shown = &branches[..branches.len().min(MAX_ALTERNATIVES)];
    let words = |branch: &&Shape| {
        let text = match object_of(&branch.resolved()).filter(|object| object.only_requires()) {
            Some(object) => object
                .properties
                .iter()
                .map(|property| {
                    let what = declared(place, &property.name)
                        .map(|shape| format!(" ({})", shape.expected()));
                    quote(&property.name) + &what.unwrap_or_default()
                })
                .collect::<Vec<_>>()
                .join(" and "),
            None => branch.expected().to_string(),
        };
        printable(&text, MAX_ALTERNATIVES_CHARS / shown.len())
    };
    let mut all = shown.iter().map(words).collect::<Vec<_>>();
    all.extend(
        (branches.len() > shown.len())
            .then(|| format!("one of {} more", branches.len() - shown.len())),
    );
    format!("Or send another alternative: {}.", all.join("; or "))
}
