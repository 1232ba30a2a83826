//! The start and the end of decoding: limits, the rules for the whole text, and the result.

use std::collections::HashSet;

use serde_json::Value;

use super::envelope::Envelope;
use super::log::Log;
use super::reader::too_deep;
use super::{
    BranchCache, Budget, Cursor, Decoded, Decoder, Failed, Options, Policy, Purpose, Reader,
    Tolerance,
};
use super::{Scope, Secrecy, SecretsRead};
use crate::issue::{Code, Invalid, Issue, RepairKind};
use crate::shape::{JsonTypes, NodeKind, Repairs, Shape};

/// Arguments as a provider gives them: JSON text, or a parsed `Value`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// JSON text.
    Text(&'a str),
    /// A parsed value.
    Value(&'a Value),
    /// Arguments that must not be used, such as those of a call that was cut off. Decoding them
    /// always fails, for this reason.
    Withheld(&'a Invalid),
}

impl<'a> From<&'a str> for Input<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Input<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Value> for Input<'a> {
    fn from(value: &'a Value) -> Self {
        Self::Value(value)
    }
}

/// JSON's white space, which has no form feed.
const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];

#[inline]
pub(crate) fn run<T>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    mut read: impl FnMut(&mut Decoder<'_>) -> Result<T, Failed>,
) -> Result<Decoded<T>, Invalid> {
    let (at, size) = match input {
        Input::Text(text) => (Cursor::text(text), Some(text.len())),
        Input::Value(value) => (Cursor::value(value), measure(value, options.max_depth)),
        Input::Withheld(reason) => return Err(reason.clone()),
    };
    let Some(size) = size.filter(|size| *size <= options.max_bytes) else {
        return Err(too_big(size, options, purpose));
    };
    let mut decoder = Decoder::new(at, size, options, purpose);
    decoder.open(shape);
    let value = read(&mut decoder);
    let is_valid = decoder.close();
    match value {
        Ok(value) if is_valid => Ok(decoder.decoded(value)),
        _ => {
            let invalid = decoder.invalid(shape);
            if Envelope::is_ruled_out(decoder.reader.fork(at), shape) {
                return Err(invalid);
            }
            retry_inside_envelope(
                invalid,
                Decoder::new(at, size, options, purpose),
                shape,
                &mut read,
            )
        }
    }
}

/// Invalid arguments may be valid ones in an envelope. `decoder` has read nothing yet.
#[cold]
fn retry_inside_envelope<T>(
    mut invalid: Invalid,
    mut decoder: Decoder<'_>,
    shape: &Shape,
    read: &mut dyn FnMut(&mut Decoder<'_>) -> Result<T, Failed>,
) -> Result<Decoded<T>, Invalid> {
    let is_broken =
        |issue: &Issue| matches!(issue.code, Code::Syntax | Code::Truncated | Code::Limit);
    if matches!(decoder.purpose, Purpose::Default | Purpose::Output)
        || invalid.issues.first().is_none_or(is_broken)
    {
        return Err(invalid);
    }
    decoder.open(shape);
    let found = Envelope::find(decoder.reader.fork(decoder.reader.at), shape);
    let envelope = match found {
        Ok(Some(envelope)) => envelope,
        // More text may yet show that the issues so far are an envelope's, which will be repaired.
        Err(_) if decoder.purpose == Purpose::Prefix && decoder.repairs_root(shape) => {
            invalid.issues.clear();
            return Err(invalid);
        }
        _ => return Err(invalid),
    };
    decoder.reader.at = envelope.content;
    decoder.note_repair(RepairKind::Unwrapped);
    match read(&mut decoder).ok().filter(|_| decoder.is_clean()) {
        Some(value) if decoder.repairs_root(shape) => {
            return Ok(decoder.decoded(value));
        }
        None if !envelope.has_declared_key => {}
        _ => envelope.explain(shape, &mut invalid),
    }
    Err(invalid)
}

impl<'a> Decoder<'a> {
    #[inline]
    fn new(at: Cursor<'a>, size: usize, options: &Options, purpose: Purpose) -> Self {
        Self {
            reader: Reader::new(at, options.max_depth),
            purpose,
            policy: Policy::new(purpose, options),
            log: Log::new(options.max_issues),
            budget: Budget::new(options, size),
            branch_cache: BranchCache::default(),
            scope: Scope::default(),
            secrets: SecretsRead::default(),
            wrapped_at: None,
        }
    }

    #[inline]
    fn open(&mut self, shape: &Shape) {
        if self.reader.byte() != b'{' && self.policy.tolerance == Tolerance::Repairing {
            self.open_non_object(shape);
        }
    }

    fn repairs_root(&self, shape: &Shape) -> bool {
        self.policy.inside(&shape.resolved()).allows(Repairs::ALL)
    }

    #[inline]
    fn is_clean(&self) -> bool {
        !self.reader.has_stopped() && self.log.score.issue_count == 0
    }

    #[inline]
    fn decoded<T>(&mut self, value: T) -> Decoded<T> {
        let (repairs, ignored) = self
            .log
            .take()
            .map(|kept| (kept.repairs, kept.ignored))
            .unwrap_or_default();
        Decoded {
            value,
            repairs,
            ignored,
        }
    }

    /// Nothing at all for `{}`, and a code fence.
    #[inline(never)]
    fn open_non_object(&mut self, shape: &Shape) {
        let purpose = self.purpose;
        let (text, types) = (self.reader.at.text, shape.types());
        let is_null =
            text.trim_matches(SPACE) == "null" || matches!(self.reader.at.value, Some(Value::Null));
        let is_blank = self.reader.at.value.is_none() && text.trim_matches(SPACE).is_empty();
        let is_typeless = matches!(shape.kind(), NodeKind::Union(union) if union.typeless);
        let wants_object = types.without(JsonTypes::NULL) == JsonTypes::OBJECT || is_typeless;
        if wants_object
            && ((is_blank && purpose != Purpose::Prefix)
                || (is_null && !types.has(JsonTypes::NULL)))
        {
            self.reader.at = Cursor::text("{}");
        } else if let Some(inside) = text.trim_start_matches(SPACE).strip_prefix("```")
            && self.repairs_root(shape)
        {
            let json = inside.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            let end = match purpose {
                Purpose::Prefix => Some(json.trim_end_matches(SPACE).trim_end_matches('`')),
                _ => json.trim_end_matches(SPACE).strip_suffix("```"),
            };
            if let Some(content) = end {
                // The text before stays, so that lines and columns are those of what was sent.
                let pos = text.len() - json.len();
                self.reader.at = Cursor {
                    text: &text[..pos + content.len()],
                    pos,
                    value: None,
                };
                self.note_repair(RepairKind::CodeFence);
            }
        }
    }

    /// Whether the input was valid to its end.
    #[inline]
    fn close(&mut self) -> bool {
        if !self.is_halted() {
            // An error is fatal, and has been recorded.
            let _ = self.reader.finish();
        }

        self.is_clean()
    }

    #[cold]
    fn invalid(&mut self, shape: &Shape) -> Invalid {
        let purpose = self.purpose;
        let mut issues = self.log.take().unwrap_or_default().issues;
        let mut omitted = self.log.score.issue_count.saturating_sub(issues.len());
        if self.log.may_repeat {
            let mut seen = HashSet::new();
            issues.retain(|issue| seen.insert((issue.path.clone(), issue.code)));
        }
        let secrecy = self
            .reader
            .has_stopped()
            .then(|| Secrecy::Open.around(shape));
        match secrecy.and_then(|secrecy| self.reader.take_stop(secrecy)) {
            Some(fatal) if purpose == Purpose::Prefix && fatal.code == Code::Truncated => {}
            Some(fatal) => (issues, omitted) = (vec![fatal], 0),
            None if issues.is_empty() => issues.push(unexplained()),
            None => {}
        }
        Invalid {
            issues,
            omitted,
            is_output: purpose == Purpose::Output,
        }
    }
}

/// For a hand-written decoder that fails without recording why.
pub(crate) fn unexplained() -> Issue {
    Issue::new(Code::Custom, "the value was refused")
}

/// `size` is `None` for a value that is too deep to measure.
#[cold]
fn too_big(size: Option<usize>, options: &Options, purpose: Purpose) -> Invalid {
    let issue = match size {
        Some(_) => too_long(options.max_bytes),
        None => too_deep(options.max_depth),
    };
    Invalid {
        is_output: purpose == Purpose::Output,
        ..Invalid::of(issue)
    }
}

#[cold]
pub(super) fn too_long(max_bytes: usize) -> Issue {
    Issue::new(Code::Limit, format!("at most {max_bytes} bytes")).finding("more")
}

/// A value's size; `None` if it nests more than `depth` deep.
pub(crate) fn measure(value: &Value, depth: usize) -> Option<usize> {
    match value {
        Value::String(text) => Some(1 + text.len()),
        Value::Array(items) => {
            let depth = depth.checked_sub(1)?;
            items
                .iter()
                .try_fold(1, |size, item| Some(size + measure(item, depth)?))
        }
        Value::Object(entries) => {
            let depth = depth.checked_sub(1)?;
            entries.iter().try_fold(1, |size, (key, item)| {
                Some(size + key.len() + measure(item, depth)?)
            })
        }
        _ => Some(1),
    }
}
