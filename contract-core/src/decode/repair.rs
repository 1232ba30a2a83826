//! What happens to a value of the wrong type: a repair if one is allowed, or else an issue.
//!
//! A repair makes the text that should have been sent, and has the same decoder read that.

use std::borrow::Cow;

use serde_json::Value;

use super::reader::is_number;
use super::{Cursor, Decoder, Failed, IssueMode, Purpose, ReadResult};
use crate::issue::{Code, RepairKind};
use crate::shape::{JsonTypes, NodeKind, Repairs, Shape, joined};

type Retry<'r> = &'r mut dyn FnMut(&mut Decoder<'_>) -> ReadResult;

/// What a value of type `found` is a slip for, where one of `wanted` should be.
pub(super) fn coercion(
    found: JsonTypes,
    text: &str,
    wanted: JsonTypes,
) -> Option<(RepairKind, Cow<'_, str>)> {
    let text = text.trim();
    if found == JsonTypes::NUMBER {
        let fits = wanted.has(JsonTypes::STRING) && !text.contains(['.', 'e', 'E']);
        return fits.then(|| {
            (
                RepairKind::TextFromInteger,
                joined(["\"", text, "\""]).into(),
            )
        });
    }
    let word = ["true", "false"]
        .into_iter()
        .find(|word| word.eq_ignore_ascii_case(text));
    if let Some(word) = word.filter(|_| wanted.has(JsonTypes::BOOLEAN)) {
        return Some((RepairKind::BooleanFromText, word.into()));
    }
    if wanted.has(JsonTypes::NUMBER) && is_number(text) {
        return Some((RepairKind::NumberFromText, text.into()));
    }
    let opens = |opening, container| text.starts_with(opening) && wanted.has(container);
    (opens('[', JsonTypes::ARRAY) || opens('{', JsonTypes::OBJECT))
        .then(|| (RepairKind::JsonFromText, text.into()))
}

impl<'a> Decoder<'a> {
    pub(super) fn note_repair(&mut self, kind: RepairKind) {
        self.log.score.repair(kind);
        if self.purpose == Purpose::Account && self.policy.mode == IssueMode::Report {
            self.log.repair(kind);
        }
    }

    /// [`mismatch`](Self::mismatch) for a decoder that returns its result.
    #[cold]
    #[inline(never)]
    pub(super) fn mismatched<T>(
        &mut self,
        shape: &Shape,
        read: impl Fn(&mut Decoder<'_>) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        let mut result = None;
        self.mismatch(shape, &mut |inner| {
            read(inner).map(|value| result = Some(value))
        })?;
        result.ok_or(super::FAILED)
    }

    #[cold]
    pub(super) fn mismatch(&mut self, shape: &Shape, retry: Retry<'_>) -> ReadResult {
        match self.repair(shape, retry)? {
            Some(repaired) => repaired,
            None => Err(self.wrong_type(shape)),
        }
    }

    /// Records that the value here has the wrong type, and passes over it.
    #[cold]
    pub(super) fn wrong_type(&mut self, shape: &Shape) -> Failed {
        // A key that is ruled out says that another branch of a union was meant.
        if matches!(shape.kind(), NodeKind::Never) {
            self.log.score.other_branch_meant();
        }
        let failed = self.report(|this| {
            let start = this.reader.at;
            let mut issue = this.issue(Code::WrongType, shape, start);
            // Null is a value left out, so the model needs to know what it is for.
            issue.description = shape
                .notes()
                .description
                .clone()
                .filter(|_| this.reader.at_null());
            issue.advice = this.type_advice(shape, start);
            issue
        });
        self.skip_invalid(failed)
    }

    /// What came of repairing the value here; `None`, with nothing read, if no repair applies.
    pub(super) fn repair(
        &mut self,
        shape: &Shape,
        retry: Retry<'_>,
    ) -> Result<Option<ReadResult>, Failed> {
        if !self.policy.allows_some_repair() {
            return Ok(None);
        }
        let (found, start, checkpoint) =
            (self.reader.peek()?, self.reader.at, self.log.checkpoint());
        let text = self.reader.scalar_text(found)?;
        let result = match text
            .as_deref()
            .and_then(|text| coercion(found, text, shape.types()))
        {
            Some((kind, repaired)) => self.decode_coerced(kind, &repaired, retry),
            None => {
                let content = text.as_deref().map(str::trim);
                let is_filler = content.is_some_and(|text| {
                    text.is_empty()
                        || text.eq_ignore_ascii_case("null")
                        || text.starts_with(['[', '{'])
                });
                if is_filler || found == JsonTypes::NULL {
                    None
                } else {
                    self.wrap(shape, start, retry)?
                }
            }
        };
        if result.is_none() {
            self.log.roll_back(checkpoint);
            self.rewind(start)?;
        }
        Ok(result)
    }

    fn decode_coerced(
        &mut self,
        kind: RepairKind,
        text: &str,
        retry: Retry<'_>,
    ) -> Option<ReadResult> {
        let needed = match kind {
            RepairKind::BooleanFromText => Repairs::BOOLEAN,
            RepairKind::NumberFromText => Repairs::NUMBER,
            _ => Repairs::ALL,
        };
        if !self.policy.allows(needed) {
            return None;
        }
        self.note_repair(kind);
        let result = self.read_other_input(Cursor::text(text), |inner| {
            let read = retry(inner);
            if inner.is_halted() {
                read
            } else {
                inner.reader.finish().and(read)
            }
        });
        // Text that only opens like JSON is a string in the wrong place, not a broken call.
        (!self.reader.forgive_syntax()).then_some(result)
    }

    fn wrap(
        &mut self,
        shape: &Shape,
        start: Cursor<'a>,
        retry: Retry<'_>,
    ) -> Result<Option<ReadResult>, Failed> {
        let NodeKind::Array(array) = shape.kind() else {
            return Ok(None);
        };
        let item_types = array.item(0).types();
        // A lone value gets one pair of brackets, never two.
        if !self.policy.allows(Repairs::ALL)
            || !array.length.contains(1)
            || self.wrapped_at == Some(self.reader.depth)
        {
            return Ok(None);
        }
        self.reader.at = start;
        let found = self.reader.peek()?;
        self.reader.skip()?;
        self.note_repair(RepairKind::WrappedInArray);
        let (value, text);
        let wrapped = match start.value {
            Some(lone) => {
                value = Value::Array(vec![lone.clone()]);
                Cursor::value(&value)
            }
            None => {
                text = format!("[{}]", &start.text[start.pos..self.reader.at.pos]);
                Cursor::text(&text)
            }
        };
        let result = self.read_other_input(wrapped, |inner| {
            inner.wrapped_at = Some(inner.reader.depth + 1);
            retry(inner)
        });
        // Issues inside an array that was never sent mislead, unless the value is clearly an item.
        Ok((result.is_ok() || self.is_halted() || item_types.has(found)).then_some(result))
    }
}
