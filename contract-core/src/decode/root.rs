//! The start and the end of decoding: limits, the rules for the whole text, and the result.

use std::collections::HashSet;

use serde_json::Value;

use super::edit::TextEdit;
use super::envelope::Envelope;
use super::log::{Log, Logged};
use super::reader::too_deep;
use super::stop_token::{strip_stop_tokens, strip_unfinished_token};
use super::{
    BranchCache, Budget, Cursor, Decoded, Decoder, Options, Policy, Purpose, Reader, Rejected,
    Tolerance,
};
use super::{Scope, Secrecy, SecretsRead};
use crate::issue::{Code, Invalid, Issue, RepairKind};
use crate::shape::{JsonTypes, NodeKind, Repairs, Shape};

/// Arguments as a provider gives them: JSON text, or a parsed `Value`.
///
/// ```
/// use contract_core::Shape;
///
/// let shape = Shape::array(Shape::integer());
/// assert_eq!(shape.decode("[1, 2]")?, shape.decode(&serde_json::json!([1, 2]))?);
/// # Ok::<(), contract_core::Invalid>(())
/// ```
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

/// Decodes `input` with `read`, which is given a decoder at the start of the value.
#[inline]
pub(crate) fn run<T>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    read: impl FnMut(&mut Decoder<'_>) -> Result<T, Rejected>,
) -> Result<Decoded<T>, Invalid> {
    run_and_finish(
        shape,
        input,
        options,
        purpose,
        read,
        |value, log| match log.take() {
            Some(logged) => Decoded::new(value, logged),
            None => Decoded::new(value, Logged::default()),
        },
    )
}

/// [`run`], which gives all that was logged.
pub(super) fn run_logged<T>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    read: impl FnMut(&mut Decoder<'_>) -> Result<T, Rejected>,
) -> Result<(T, Logged), Invalid> {
    run_and_finish(shape, input, options, purpose, read, |value, log| {
        (value, log.take().unwrap_or_default())
    })
}

#[inline(always)]
fn run_and_finish<T, R>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    mut read: impl FnMut(&mut Decoder<'_>) -> Result<T, Rejected>,
    finish: impl FnOnce(T, &mut Log) -> R,
) -> Result<R, Invalid> {
    let (at, size) = match input {
        Input::Text(text) => (Cursor::text(text), Some(text.len())),
        Input::Value(value) => (Cursor::value(value), measure(value, options.max_depth)),
        Input::Withheld(reason) => return Err(reason.clone()),
    };
    let Some(size) = size.filter(|size| *size <= options.max_bytes) else {
        return Err(too_big(size, options, purpose));
    };
    let restart = || Decoder::new(at, size, options, purpose);
    let mut decoder = restart();
    decoder.open(shape);
    let value = read(&mut decoder);
    let is_valid = decoder.close(shape);
    let invalid = match value {
        Ok(value) if is_valid => return Ok(finish(value, &mut decoder.log)),
        _ => decoder.invalid(shape),
    };
    if Envelope::is_ruled_out(decoder.reader.fork(at), shape) {
        return Err(invalid);
    }
    let mut decoder = restart();
    let value = decoder.retry_inside_envelope(invalid, shape, &mut read)?;
    Ok(finish(value, &mut decoder.log))
}

impl<T> Decoded<T> {
    #[inline]
    pub(super) fn new(value: T, logged: Logged) -> Self {
        Self {
            value,
            repairs: logged.repairs,
            ignored: logged.ignored,
            undeclared: logged.undeclared,
            nulls_left_out: logged.nulls_left_out,
        }
    }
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
    pub(super) fn open(&mut self, shape: &Shape) {
        if self.reader.byte() != b'{' && self.policy.tolerance == Tolerance::Repairing {
            self.open_non_object(shape);
        }
    }

    /// Whether repairs of the whole text are allowed.
    pub(super) fn repairs_root(&self, shape: &Shape) -> bool {
        self.policy.inside(&shape.resolved()).allows(Repairs::ALL)
    }

    #[inline]
    pub(super) fn is_clean(&self) -> bool {
        !self.reader.has_stopped() && self.log.score.issue_count == 0
    }

    /// Takes blank text or `null` for `{}`, and removes a code fence.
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
                Purpose::Prefix => Some(self.without_stop_tokens(json).trim_end_matches('`')),
                _ => self.without_stop_tokens(json).strip_suffix("```"),
            };
            if let Some(content) = end {
                // The text before stays, so that lines and columns are those of what was sent.
                let pos = text.len() - json.len();
                let end = pos + content.len();
                self.reader.at = Cursor {
                    text: &text[..end],
                    pos,
                    value: None,
                };
                self.note_repair(RepairKind::CodeFence, || TextEdit::Keep(pos..end));
                if strip_stop_tokens(json).is_some() {
                    self.note_repair(RepairKind::StopToken, || TextEdit::DropSuffix);
                }
            }
        }
    }

    /// `text` without the stop tokens and the white space at its end.
    fn without_stop_tokens<'t>(&self, text: &'t str) -> &'t str {
        let rest = strip_stop_tokens(text).or_else(|| {
            let finished =
                (self.purpose == Purpose::Prefix).then(|| strip_unfinished_token(text))?;
            let before = strip_stop_tokens(finished)
                .unwrap_or(finished)
                .trim_end_matches(SPACE);
            // Inside the value, `[` and `<` open no token.
            (before.is_empty() || before.ends_with("```")).then_some(before)
        });
        rest.unwrap_or(text).trim_end_matches(SPACE)
    }

    /// Whether the input was valid to its end.
    #[inline]
    fn close(&mut self, shape: &Shape) -> bool {
        if !self.reader.at.rest().is_empty() && !self.is_halted() {
            self.skip_stop_tokens(shape);
            // An error is fatal, and has been recorded.
            let _ = self.reader.finish();
        }
        self.is_clean()
    }

    /// Repairs a text in which nothing but stop tokens follows the value that was just read.
    #[inline(never)]
    pub(super) fn skip_stop_tokens(&mut self, shape: &Shape) {
        let Cursor { text, pos, .. } = self.reader.at;
        let rest = text.get(pos..).unwrap_or_default().trim_matches(SPACE);
        if !rest.is_empty() && self.without_stop_tokens(rest).is_empty() && self.repairs_root(shape)
        {
            self.note_repair(RepairKind::StopToken, || TextEdit::DropSuffix);
            self.reader.at.pos = text.len();
        }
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
