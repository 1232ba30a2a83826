//! Arguments under a lone key that the schema does not declare: `{"input": {…}}`.

use std::borrow::Cow;

use contract_text::spelling::{closest, same_key};

use super::edit::TextEdit;
use super::{Cursor, Decoder, OpensContainers, Purpose, Reader, Rejected};
use crate::issue::{Code, Invalid, Issue, RepairKind, quote};
use crate::shape::{JsonTypes, MASK, NodeKind, Place, Shape};

pub(super) struct Envelope<'a> {
    key: Cow<'a, str>,
    content: Cursor<'a>,
    /// Where the content ends, as an index into the text.
    content_end: usize,
    /// The end of the envelope itself.
    end: Cursor<'a>,
    /// The content has a key that the schema declares, perhaps in another naming style.
    has_declared_key: bool,
}

impl Decoder<'_> {
    /// Invalid arguments may be valid ones in an envelope. This decoder has read nothing yet.
    #[cold]
    pub(super) fn retry_inside_envelope<T>(
        &mut self,
        mut invalid: Invalid,
        shape: &Shape,
        read: &mut dyn FnMut(&mut Decoder<'_>) -> Result<T, Rejected>,
    ) -> Result<T, Invalid> {
        let is_fatal =
            |issue: &Issue| matches!(issue.code, Code::Syntax | Code::Truncated | Code::Limit);
        if !self.purpose.is_arguments() || invalid.issues.first().is_none_or(is_fatal) {
            return Err(invalid);
        }
        self.open(shape);
        let envelope = match Envelope::find(self.reader.fork(self.reader.at), shape) {
            Ok(Some(envelope)) => envelope,
            // More text may yet show that the issues so far are an envelope's, which will be repaired.
            Err(_) if self.purpose == Purpose::Prefix && self.repairs_root(shape) => {
                invalid.issues.clear();
                return Err(invalid);
            }
            _ => return Err(invalid),
        };
        self.reader.at = envelope.end;
        self.skip_stop_tokens(shape);
        self.reader.at = envelope.content;
        self.note_repair(RepairKind::Unwrapped, || {
            TextEdit::Keep(envelope.content.pos..envelope.content_end)
        });
        match read(self).ok().filter(|_| self.is_clean()) {
            Some(value) if self.repairs_root(shape) => return Ok(value),
            None if !envelope.has_declared_key => {}
            _ => envelope.explain(shape, &mut invalid),
        }
        Err(invalid)
    }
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
    fn find(mut reader: Reader<'a>, shape: &Shape) -> Result<Option<Self>, Rejected> {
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
            let resembles = |shape: &Shape| {
                matches!(shape.kind(), NodeKind::Object(_))
                    && !(shape.spelled_like(&key).is_empty() && shape.mistyped_as(&key).is_empty())
            };
            if place.has_use_for(&key) || place.shapes().any(resembles) {
                return Ok(None);
            }
            let (found, content) = (reader.peek()?, reader.at);
            let is_declared = |key: &Cow<'_, str>| {
                place.is_declared(key) || names().any(|name| same_key(name, key))
            };
            let quoted = reader.string_at(content);
            let keys = match (found, &quoted) {
                (JsonTypes::OBJECT, _) => reader.first_keys(),
                (_, Some(json)) if json.trim_start().starts_with('{') => {
                    reader.fork(Cursor::text(json.trim_start())).first_keys()
                }
                (JsonTypes::STRING, _) => Vec::new(),
                _ => return Ok(None),
            };
            reader.skip()?;
            let (content_end, has_declared_key) = (reader.at.pos, keys.iter().any(is_declared));
            // `{"optoins": {}}` is a misspelt property, not a call without arguments.
            let is_typo =
                found == JsonTypes::OBJECT && keys.is_empty() && closest(&key, names()).is_some();
            let is_lone = reader.next_key(entries)?.is_none();
            Ok((is_lone && !is_typo).then_some(Self {
                key,
                content,
                content_end,
                end: reader.at,
                has_declared_key,
            }))
        })
    }

    fn shown_key(&self, shape: &Shape) -> &str {
        if shape.node.secret { MASK } else { &self.key }
    }

    /// Every issue of the arguments as sent comes of the envelope, so the first says so for all.
    fn explain(&self, shape: &Shape, invalid: &mut Invalid) {
        let key = quote(self.shown_key(shape));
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
