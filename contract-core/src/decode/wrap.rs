//! The repair that puts a lone value in an array: `"red"` becomes `["red"]`.
//!
//! Nearly anything fits an array of one, so most of this file is about what is no item: a value that
//! means "no list", and an object that holds the list. Wrapping those would invent or lose data.

use contract_text::spelling::same_key;
use serde_json::Value;

use super::edit::TextEdit;
use super::repair::Retry;
use super::{Cursor, Decoder, OpensContainers, ReadResult, Reader, Rejected};
use crate::issue::RepairKind;
use crate::shape::{JsonTypes, NodeKind, Place, Repairs, Shape};

/// How models, and the languages that they know, write "no value".
const WORDS_FOR_NOTHING: [&str; 6] = ["", "null", "none", "nil", "undefined", "n/a"];
/// The keys under which a list arrives that was converted from XML or from a map of indices.
const LIST_KEYS: [&str; 3] = ["item", "items", "0"];

/// What a value is that was sent in place of an array.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoneValue {
    /// The array's only item.
    Item,
    /// A way to say that there are no items, such as `{}` or `"None"`.
    Nothing,
    /// An object around the array, such as `{"item": […]}`.
    Wrapper,
    /// Anything else, such as a broken array in a string.
    Unclear,
}

impl LoneValue {
    /// Judges the value at `reader`, where an array of `item` is wanted.
    pub fn of(mut reader: Reader<'_>, item: &Shape) -> Self {
        let judged = match reader.peek() {
            Ok(JsonTypes::NULL) => Ok(Self::Nothing),
            Ok(JsonTypes::STRING) => reader.known_string().map(|text| Self::of_text(&text, item)),
            Ok(JsonTypes::OBJECT) => Self::of_object(&mut reader, &Place::of(item)),
            other => other.map(|_| Self::Item),
        };
        judged.unwrap_or(Self::Unclear)
    }

    fn of_text(text: &str, item: &Shape) -> Self {
        let is_member = || {
            let has_it = |shape: &Shape| matches!(shape.kind(), NodeKind::Enum(members) if members.find_name(text).is_some());
            Place::of(item).shapes().any(has_it)
        };
        let content = text.trim();
        if content.starts_with(['[', '{']) {
            Self::Unclear
        } else if WORDS_FOR_NOTHING
            .iter()
            .any(|word| word.eq_ignore_ascii_case(content))
            && !is_member()
        {
            Self::Nothing
        } else {
            Self::Item
        }
    }

    fn of_object(reader: &mut Reader<'_>, item: &Place) -> Result<Self, Rejected> {
        let properties = || item.objects().flat_map(|object| &object.properties);
        let (mut has_known_key, mut has_other_key, mut holds_list) = (false, false, false);
        reader.in_object(|reader, entries| {
            while let Some(key) = reader.next_key(entries)? {
                let found = reader.peek()?;
                reader.skip()?;
                // A null is left out later, so it shows nothing about the object.
                if found == JsonTypes::NULL {
                    continue;
                }
                if item.has_use_for(&key)
                    || properties().any(|property| same_key(&property.name, &key))
                {
                    has_known_key = true;
                } else {
                    has_other_key = true;
                    holds_list |= found == JsonTypes::ARRAY
                        || LIST_KEYS.iter().any(|name| same_key(name, &key));
                }
            }
            Ok(())
        })?;
        let takes_any_keys = properties().next().is_none();
        Ok(match (has_known_key, has_other_key) {
            (false, false) => Self::Nothing,
            _ if holds_list => Self::Wrapper,
            (false, true) if !takes_any_keys => Self::Unclear,
            _ => Self::Item,
        })
    }
}

impl<'a> Decoder<'a> {
    /// Reads the value at `start` as an array of one; `None` if that repair does not apply.
    pub(super) fn wrap(
        &mut self,
        shape: &Shape,
        start: Cursor<'a>,
        retry: Retry<'_>,
    ) -> Result<Option<ReadResult>, Rejected> {
        let NodeKind::Array(array) = shape.kind() else {
            return Ok(None);
        };
        // A lone value gets one pair of brackets, never two.
        let is_wrapped = self.wrapped_at == Some(self.reader.depth);
        if is_wrapped || !self.policy.allows(Repairs::ALL) || !array.length.contains(1) {
            return Ok(None);
        }
        self.reader.at = start;
        let found = self.reader.peek()?;
        self.reader.skip()?;
        if LoneValue::of(self.reader.fork(start), array.item(0)) != LoneValue::Item {
            return Ok(None);
        }
        self.note_repair(RepairKind::WrappedInArray, || TextEdit::Wrap);
        let (value, text);
        let wrapped = if let Some(lone) = start.value {
            value = Value::Array(vec![lone.clone()]);
            Cursor::value(&value)
        } else {
            text = format!("[{}]", &start.text[start.pos..self.reader.at.pos]);
            Cursor::text(&text)
        };
        let result = self.read_other_input(wrapped, |inner| {
            inner.wrapped_at = Some(inner.reader.depth + 1);
            retry(inner)
        });
        // Issues inside an array that was never sent mislead, unless the value has an item's type.
        let has_item_type = array.item(0).types().has(found);
        Ok((result.is_ok() || self.is_halted() || has_item_type).then_some(result))
    }
}
