//! Arguments under a lone key that the schema does not declare: `{"input": {…}}`.

use std::borrow::Cow;

use contract_text::spelling::{closest, same_key};

use super::{Cursor, Failed, OpensContainers, Reader};
use crate::issue::{Invalid, quote};
use crate::shape::{JsonTypes, MASK, NodeKind, Place, Shape};

pub(super) struct Envelope<'a> {
    key: Cow<'a, str>,
    pub content: Cursor<'a>,
    /// The content has a key that the schema declares.
    pub has_declared_key: bool,
}

impl<'a> Envelope<'a> {
    /// Whether the input plainly opens with a property, which spares most refusals a second look.
    pub fn is_ruled_out(mut reader: Reader<'a>, shape: &Shape) -> bool {
        let NodeKind::Object(object) = shape.kind() else {
            return false;
        };
        let opens = |reader: &mut Reader<'a>, entries: &mut _| {
            let first = object.properties.first();
            Ok(first.is_some_and(|property| reader.next_key_is(entries, &property.literal)))
        };
        reader.byte() == b'{' && reader.in_object(opens).unwrap_or(false)
    }

    /// The envelope that the whole input is. `Err` if the text ends before that can be told.
    pub fn find(mut reader: Reader<'a>, shape: &Shape) -> Result<Option<Self>, Failed> {
        if reader.peek()? != JsonTypes::OBJECT {
            return Ok(None);
        }
        reader.in_object(|reader, entries| {
            let Some(key) = reader.next_key(entries)? else {
                return Ok(None);
            };
            let is_property =
                matches!(shape.kind(), NodeKind::Object(object) if object.find(&key).is_some());
            if is_property {
                return Ok(None);
            }
            let place = Place::of(shape);
            let names = || {
                place
                    .objects()
                    .flat_map(|object| &object.properties)
                    .map(|p| &*p.name)
            };
            if place.has_use_for(&key) || names().any(|name| same_key(name, &key)) {
                return Ok(None);
            }
            let (found, content) = (reader.peek()?, reader.at);
            let keys = match found {
                JsonTypes::OBJECT => reader.first_keys(),
                JsonTypes::STRING => Vec::new(),
                _ => return Ok(None),
            };
            reader.skip()?;
            let has_declared_key = keys.iter().any(|key| place.is_declared(key));
            // `{"optoins": {}}` is a misspelt property, not a call without arguments.
            let is_typo =
                found == JsonTypes::OBJECT && keys.is_empty() && closest(&key, names()).is_some();
            let is_lone = reader.next_key(entries)?.is_none();
            Ok((is_lone && !is_typo).then_some(Self {
                key,
                content,
                has_declared_key,
            }))
        })
    }

    /// The issues of the arguments as sent all come of this one slip, so the first says so for all.
    pub fn explain(&self, shape: &Shape, invalid: &mut Invalid) {
        let key = quote(if shape.node.secret { MASK } else { &self.key });
        let mut issues = invalid.issues.iter_mut();
        if let Some(first) = issues.next() {
            let advice = format!(
                "The arguments are inside {key}: send its content alone, without that key."
            );
            (first.advice, first.suggestion, first.repeats_another) =
                (Some(advice.into()), None, false);
        }
        for other in issues {
            let advice = format!("Take the arguments out of {key}.");
            (other.advice, other.suggestion, other.repeats_another) =
                (Some(advice.into()), None, true);
        }
    }
}
