//! The start and the end of decoding: limits, the rules for the whole text, and the result.

use std::collections::HashSet;
use std::mem;

use serde_json::Value;

use super::log::Log;
use super::reader::too_deep;
use super::{Cursor, Decoded, Decoder, Failed, Limits, Mode, Options, Policy};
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

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Arguments, of which only the value is wanted.
    Value,
    /// Arguments, with their repairs and skipped keys.
    Account,
    /// The start of arguments: the issues so far are wanted, and running out of text is none.
    Prefix,
    /// A default, which is taken as it is but for nulls that mean absent.
    Default,
    Output,
}

/// JSON's white space, which has no form feed.
const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];
const FREE_WORK: usize = 1 << 20;

#[inline]
pub(crate) fn run<T>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Failed>,
) -> Result<Decoded<T>, Invalid> {
    let mut decoder = Decoder::new(options, purpose);
    let value = decoder
        .open(shape, input, options, purpose)
        .and_then(|()| read(&mut decoder));
    let is_valid = decoder.close();
    match value {
        Ok(value) if is_valid => {
            let (repairs, ignored) = (
                mem::take(&mut decoder.log.repairs),
                mem::take(&mut decoder.log.ignored),
            );
            Ok(Decoded {
                value,
                repairs,
                ignored,
            })
        }
        _ => Err(decoder.invalid(purpose)),
    }
}

impl<'a> Decoder<'a> {
    #[inline]
    fn new(options: &Options, purpose: Purpose) -> Self {
        let policy = Policy {
            mode: Mode::Report,
            repairs: if options.lenient {
                Repairs::ALL
            } else {
                Repairs::NONE
            },
            frozen: matches!(purpose, Purpose::Default | Purpose::Output),
            literal: purpose == Purpose::Output,
            like_serde: false,
            verbatim: purpose == Purpose::Output,
            fill: false,
            secret: false,
            noted: purpose == Purpose::Account,
            key: false,
            discarded: false,
        };
        let (max_depth, max_issues) = (options.max_depth, options.max_issues);
        let limits = Limits {
            max_depth,
            max_issues,
            depth: 0,
            nesting: 0,
            wrapped_at: usize::MAX,
            work: 0,
        };
        let (at, log) = (Cursor::text(""), Log::default());
        Self {
            at,
            policy,
            log,
            halted: false,
            fatal: None,
            limits,
            choices: None,
        }
    }

    #[inline]
    fn open(
        &mut self,
        shape: &Shape,
        input: Input<'a>,
        options: &Options,
        purpose: Purpose,
    ) -> super::Step {
        let (at, size) = match input {
            Input::Text(text) => (Cursor::text(text), Some(text.len())),
            Input::Value(value) => (Cursor::value(value), measure(value, options.max_depth)),
            Input::Withheld(reason) => return Err(self.stop(reason.issues[0].clone())),
        };
        let size = size.ok_or_else(|| self.stop(too_deep(options.max_depth)))?;
        if size > options.max_bytes {
            return Err(self.stop(too_long(options.max_bytes)));
        }
        self.at = at;
        self.limits.work = size
            .saturating_mul(options.max_rereads)
            .saturating_add(FREE_WORK);

        if self.byte() != b'{' && !self.policy.frozen {
            self.open_unusual(shape, purpose);
        }
        Ok(())
    }

    /// Nothing at all for `{}`, and a code fence.
    #[inline(never)]
    fn open_unusual(&mut self, shape: &Shape, purpose: Purpose) {
        let (text, types) = (self.at.text, shape.types());
        let is_null =
            text.trim_matches(SPACE) == "null" || matches!(self.at.value, Some(Value::Null));
        let is_blank = self.at.value.is_none() && text.trim_matches(SPACE).is_empty();
        let is_typeless = matches!(shape.kind(), NodeKind::Union(union) if union.typeless);
        let wants_object = types.without(JsonTypes::NULL) == JsonTypes::OBJECT || is_typeless;
        if wants_object
            && ((is_blank && purpose != Purpose::Prefix)
                || (is_null && !types.has(JsonTypes::NULL)))
        {
            self.at = Cursor::text("{}");
        } else if let Some(inside) = text.trim_start_matches(SPACE).strip_prefix("```")
            && self
                .policy
                .repairs
                .with(shape.resolved().node.repairs)
                .allow(Repairs::ALL)
        {
            let json = inside.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            let end = match purpose {
                Purpose::Prefix => Some(json.trim_end_matches(SPACE).trim_end_matches('`')),
                _ => json.trim_end_matches(SPACE).strip_suffix("```"),
            };
            if let Some(content) = end {
                // The text before stays, so that lines and columns are those of what was sent.
                let pos = text.len() - json.len();
                self.at = Cursor {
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
        if !self.halted {
            // An error is fatal, and has been recorded.
            let _ = self.finish();
        }

        if self.log.len() > 0 {
            self.log.assign_paths();
        }
        self.fatal.is_none() && self.log.tally.faults == 0
    }

    #[cold]
    fn invalid(&mut self, purpose: Purpose) -> Invalid {
        let mut issues = mem::take(&mut self.log.issues);
        let mut omitted = self.log.tally.faults.saturating_sub(issues.len());
        if self.log.may_repeat {
            let mut seen = HashSet::new();
            issues.retain(|issue| seen.insert((issue.path.clone(), issue.code)));
        }
        match self.fatal.take() {
            Some(fatal) if purpose == Purpose::Prefix && fatal.code == Code::Truncated => {}
            Some(fatal) => (issues, omitted) = (vec![*fatal], 0),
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
pub(super) fn unexplained() -> Issue {
    Issue::new(Code::Custom, "the value was refused")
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
