//! Looks at a value for the sake of a message. The reader stays where it is.

use std::borrow::Cow;

use serde_json::Value;

use super::{Cursor, OpensContainers, Reader};
use crate::decode::Secrecy;
use crate::issue::{printable, quote};
use crate::shape::JsonTypes;

/// How many keys of an object a hint looks at.
pub(in crate::decode) const HINTED_KEYS: usize = 12;

impl<'a> Reader<'a> {
    /// A few words on the value at `start`.
    pub(in crate::decode) fn describe_found(
        &self,
        start: Cursor<'a>,
        secrecy: Secrecy,
    ) -> Cow<'static, str> {
        let mut reader = self.fork(start);
        match (reader.peek().unwrap_or(JsonTypes::NONE), secrecy) {
            (JsonTypes::OBJECT, _) => "an object".into(),
            (JsonTypes::ARRAY, _) => "an array".into(),
            (JsonTypes::NULL, _) => "null".into(),
            (JsonTypes::STRING, Secrecy::Secret) => "a string (secret)".into(),
            (_, Secrecy::Secret) => "a value (secret)".into(),
            (JsonTypes::STRING, _) => reader
                .known_string()
                .map_or("a string".into(), |text| quote(&text).into()),
            (JsonTypes::BOOLEAN, _) if reader.known_boolean().unwrap_or(false) => "true".into(),
            (JsonTypes::BOOLEAN, _) => "false".into(),
            _ => reader
                .known_number()
                .map_or("a number".into(), |text| printable(&text, 80).into()),
        }
    }

    /// The string at `start`, if that is what stands there.
    pub(in crate::decode) fn string_at<'b>(&self, start: Cursor<'b>) -> Option<Cow<'b, str>> {
        let mut reader = self.fork(start);
        let is_string = reader.peek().ok()? == JsonTypes::STRING;
        is_string.then(|| reader.known_string().ok())?
    }

    /// Whether the value here may be an object, or a string that holds one. It reads nothing.
    pub(in crate::decode) fn may_be_at_object(&mut self) -> bool {
        self.byte();
        match (self.at.value, self.at.rest()) {
            (Some(Value::String(text)), _) => text.trim_start().starts_with('{'),
            (Some(value), _) => value.is_object(),
            (None, [b'{', ..] | [b'"', b'{' | b' ' | b'\\', ..]) => true,
            (None, _) => false,
        }
    }

    /// Each key of the object at `start` with the start of its value, as far as they can be read.
    /// Any other value has none.
    pub(in crate::decode) fn entries_at<'b>(
        &self,
        start: Cursor<'b>,
    ) -> Vec<(Cow<'b, str>, Cursor<'b>)> {
        let (mut reader, mut found) = (self.fork(start), Vec::new());
        if reader.peek().is_ok_and(|found| found == JsonTypes::OBJECT) {
            // The reader itself will meet an error too, and report it.
            let _ = reader.in_object(|reader, entries| {
                while let Some(key) = reader.next_key(entries)? {
                    found.push((key, reader.at));
                    reader.skip()?;
                }
                Ok(())
            });
        }
        found
    }

    /// The first keys of the object here.
    pub(in crate::decode) fn first_keys(&self) -> Vec<Cow<'a, str>> {
        let mut keys = Vec::new();
        // The reader itself will meet an error too, and report it.
        let _ = self.fork(self.at).in_object(|reader, entries| {
            while keys.len() < HINTED_KEYS
                && let Some(key) = reader.next_key(entries)?
            {
                keys.push(key);
                reader.skip()?;
            }
            Ok(())
        });
        keys
    }
}
