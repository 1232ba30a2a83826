//! What happens to a value of the wrong type: a repair if one is allowed, or else an issue.
//!
//! A repair makes the text that should have been sent, and has the same decoder read that.

use std::borrow::Cow;

use super::edit::TextEdit;
use super::reader::is_number;
use super::{Cursor, Decoder, IssueMode, Purpose, ReadResult, Rejected};
use crate::issue::{Code, RepairKind};
use crate::shape::{JsonTypes, NodeKind, Repairs, Shape, joined};

/// Runs the decoder that met the wrong type again, on the repaired input.
pub(super) type Retry<'r> = &'r mut dyn FnMut(&mut Decoder<'_>) -> ReadResult;

/// A repair that makes a value of another JSON type from a string or a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coercion {
    BooleanFromText,
    NumberFromText,
    TextFromInteger,
    JsonFromText,
}

impl Coercion {
    /// The coercion that gives one of the `wanted` types, and the JSON text that it makes. `text` is
    /// the content of a string or the digits of a number, as `found` says.
    pub fn find(found: JsonTypes, text: &str, wanted: JsonTypes) -> Option<(Self, Cow<'_, str>)> {
        let text = text.trim();
        if found == JsonTypes::NUMBER {
            let fits = wanted.has(JsonTypes::STRING) && !text.contains(['.', 'e', 'E']);
            return fits.then(|| (Self::TextFromInteger, joined(["\"", text, "\""]).into()));
        }
        let word = ["true", "false"]
            .into_iter()
            .find(|word| word.eq_ignore_ascii_case(text));
        if let Some(word) = word.filter(|_| wanted.has(JsonTypes::BOOLEAN)) {
            return Some((Self::BooleanFromText, word.into()));
        }
        if wanted.has(JsonTypes::NUMBER) && is_number(text) {
            return Some((Self::NumberFromText, text.into()));
        }
        let opens = |bracket, container| text.starts_with(bracket) && wanted.has(container);
        (opens('[', JsonTypes::ARRAY) || opens('{', JsonTypes::OBJECT))
            .then(|| (Self::JsonFromText, text.into()))
    }

    /// How it is reported, and the permission that it needs.
    fn kind_and_permission(self) -> (RepairKind, Repairs) {
        match self {
            Self::BooleanFromText => (RepairKind::BooleanFromText, Repairs::BOOLEAN),
            Self::NumberFromText => (RepairKind::NumberFromText, Repairs::NUMBER),
            Self::TextFromInteger => (RepairKind::TextFromInteger, Repairs::ALL),
            Self::JsonFromText => (RepairKind::JsonFromText, Repairs::ALL),
        }
    }
}

impl Decoder<'_> {
    /// Records a repair of the value here. `edit` says how the same repair is made to its text.
    pub(super) fn note_repair(&mut self, kind: RepairKind, edit: impl FnOnce() -> TextEdit) {
        self.log.score.repair(kind);
        if self.purpose.lists_changes() && self.policy.mode == IssueMode::Report {
            self.log
                .repair(kind, (self.purpose == Purpose::Rewrite).then(edit));
        }
    }

    /// [`mismatch`](Self::mismatch) for a decoder that returns its result.
    #[cold]
    #[inline(never)]
    pub(super) fn mismatched<T>(
        &mut self,
        shape: &Shape,
        read: impl Fn(&mut Decoder<'_>) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        let mut result = None;
        self.mismatch(shape, &mut |inner| {
            read(inner).map(|value| result = Some(value))
        })?;
        result.ok_or(super::REJECTED)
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
    pub(super) fn wrong_type(&mut self, shape: &Shape) -> Rejected {
        // A key that is ruled out says that another branch of a union was meant.
        if matches!(shape.kind(), NodeKind::Never) {
            self.log.score.other_branch_meant();
        }
        let rejected = self.report(|this| {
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
        self.skip_invalid(rejected)
    }

    /// What came of repairing the value here; `None`, with nothing read, if no repair applies.
    pub(super) fn repair(
        &mut self,
        shape: &Shape,
        retry: Retry<'_>,
    ) -> Result<Option<ReadResult>, Rejected> {
        if !self.policy.allows_some_repair() {
            return Ok(None);
        }
        let (found, start, checkpoint) =
            (self.reader.peek()?, self.reader.at, self.log.checkpoint());
        let text = self.reader.scalar_text(found)?;
        let coercion = text
            .as_deref()
            .and_then(|text| Coercion::find(found, text, shape.types()));
        let result = match coercion {
            Some((coercion, json)) => self.decode_coerced(shape, coercion, &json, retry),
            None => self.wrap(shape, start, retry)?,
        };
        if result.is_none() {
            self.log.roll_back(checkpoint);
            self.rewind(start)?;
        }
        Ok(result)
    }

    /// Reads `text`, which `coercion` made, in place of the value here.
    fn decode_coerced(
        &mut self,
        shape: &Shape,
        coercion: Coercion,
        text: &str,
        retry: Retry<'_>,
    ) -> Option<ReadResult> {
        let (kind, permission) = coercion.kind_and_permission();
        if !self.policy.allows(permission) {
            return None;
        }
        self.note_repair(kind, || TextEdit::coerced(shape, text));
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
}
