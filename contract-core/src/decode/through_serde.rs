//! Values that serde code reads: a `deserialize_with` function, or a type's own `Deserialize`.
//!
//! With a stated `wire` type, the value is held to the shape and then converted. Without one the
//! code may take more than the shape says, such as `"5"` for 5. It then gets the value as it was
//! sent, and the shape's rules hold on its result.

use serde_json::Value;

use super::validate::set_path;
use super::{
    Cursor, Decoder, IssueMode, Options, Purpose, REJECTED, ReadResult, Rejected, Secrecy,
    Tolerance,
};
use crate::issue::{Code, Issue, Path};
use crate::shape::derived::has_unknown;
use crate::shape::{ANY, JsonTypes, NodeKind, Role, Shape};

/// Runs the serde code on a value, and keeps what it gives.
type Convert<'c> = &'c mut dyn FnMut(&Value) -> Result<(), serde_json::Error>;

/// What the serde code was given.
#[derive(Clone, Copy)]
pub(crate) enum Given<'a> {
    /// A value that has passed the shape.
    Checked,
    /// The value that starts here, which the shape has not judged.
    AsSent(Cursor<'a>),
}

#[derive(PartialEq)]
enum Faults {
    None,
    /// Serde code may take such a value on purpose.
    OnlyInValues,
    MaybeInKeys,
}

impl Shape {
    /// The rules that an encoded Rust value breaks. `None` if that cannot be told, as the value is
    /// not known whole, or is not laid out as it is sent.
    pub(crate) fn broken_rules(&self, encoded: &Value) -> Option<Vec<Issue>> {
        if encoded.is_null() {
            return Some(Vec::new());
        }
        if has_unknown(encoded) {
            return None;
        }
        let options = Options::EXACT.max_bytes(usize::MAX);
        let Err(invalid) = self.interpret(encoded.into(), &options, Purpose::Default) else {
            return Some(Vec::new());
        };
        let is_about_layout = |issue: &Issue| {
            use Code::{Limit, Missing, NoMatch, NotInEnum, UnknownKey, WrongType};
            matches!(
                issue.code,
                WrongType | Missing | UnknownKey | NotInEnum | NoMatch | Limit
            )
        };
        let mut issues = invalid.issues;
        issues.retain(|issue| issue.breaks_dependency || !is_about_layout(issue));
        (!issues.is_empty()).then_some(issues)
    }

    /// Whether this is a flattened field's view of its owner's object.
    fn is_part(&self) -> bool {
        match self.kind() {
            NodeKind::Object(object) => object.role != Role::Whole,
            NodeKind::Union(union) => union.pinned.is_some(),
            NodeKind::Void => self.node.optional,
            _ => false,
        }
    }
}

impl<'a> Decoder<'a> {
    /// Holds the value here to `shape`, and converts it.
    #[doc(hidden)]
    pub fn through_serde<T>(
        &mut self,
        shape: &Shape,
        deserialize: fn(&Value) -> Result<T, serde_json::Error>,
    ) -> Result<T, Rejected> {
        let value = self.value(shape)?;
        self.converted(shape, deserialize(&value))
    }

    /// Converts the value as it was sent. If the code refuses that, the shape words the issues
    /// or makes its repairs. [`check_result`](Self::check_result) must follow.
    pub(crate) fn convert_as_sent(
        &mut self,
        shape: &Shape,
        convert: Convert<'_>,
    ) -> Result<Given<'a>, Rejected> {
        let start = self.mark();
        if !shape.is_part() {
            let sent = self.unchecked_value(shape)?;
            let end = self.reader.at;
            self.reader.at = start;
            // The code would skip a key that is nearly right, or that `strict` refuses.
            let goes_as_sent = match &sent {
                Value::String(text) => !self.quotes_a_refused_key(shape, text)?,
                _ => !has_object(&sent) || self.faults(shape)? == Faults::OnlyInValues,
            };
            if goes_as_sent && convert(&sent).is_ok() {
                self.reader.at = end;
                return Ok(Given::AsSent(start));
            }
            self.charge_rereading(end.pos.saturating_sub(start.pos))?;
        }
        let value = self.value(shape)?;
        // Serde knows nothing of a `#[contract(default)]`.
        let result = convert(&value).or_else(|error| match shape.decode(&value) {
            Ok(filled) if filled != value => convert(&filled),
            _ => Err(error),
        });
        self.converted(shape, result).map(|()| Given::Checked)
    }

    /// Has the code judge the value here, which is left unread if it passes.
    pub(crate) fn ask_serde(&mut self, shape: &Shape, convert: Convert<'_>) -> ReadResult {
        if self.preview(self.policy, |this| {
            this.convert_as_sent(shape, convert).is_ok()
        })? {
            return Ok(());
        }
        self.convert_as_sent(shape, convert).and(Err(REJECTED))
    }

    /// Runs `read`, which gives serde code a `Value`. That cannot hold an integer of over 64 bits,
    /// so the code is then asked about the text. `None` if it takes that, which is left unread.
    pub(crate) fn unless_too_wide<T>(
        &mut self,
        takes_text: fn(&str) -> bool,
        read: impl FnOnce(&mut Self) -> Result<T, Rejected>,
    ) -> Option<Result<T, Rejected>> {
        let (start, checkpoint) = (self.reader.at, self.log.checkpoint());
        let result = read(self);
        if result.is_ok() || !self.wide_text_at(start).is_some_and(takes_text) {
            return Some(result);
        }
        self.log.roll_back(checkpoint);
        self.rewind(start).err().map(Err)
    }

    /// The text of the value at `start`, if it has an integer that no `Value` can hold.
    #[cold]
    fn wide_text_at(&mut self, start: Cursor<'a>) -> Option<&'a str> {
        let mut reader = self.reader.fork(start);
        reader.skip().ok()?;
        let text = start.text.get(start.pos..reader.at.pos)?;
        self.charge_rereading(text.len()).ok()?;
        // The shortest such integer, -2^63 - 1, has 19 digits.
        let mut runs = text.as_bytes().split(|byte| !byte.is_ascii_digit());
        (runs.any(|digits| digits.len() >= 19) && ANY.decode(text).is_err()).then_some(text)
    }

    fn unchecked_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let mut policy = self.policy;
        if shape.holds_secret() {
            policy.secrecy = Secrecy::Secret;
            self.secrets.value_at(self.reader.at);
        }
        self.with_policy(policy, |this| this.value(&ANY))
    }

    /// What `shape` has against the value here, which is left unread.
    fn faults(&mut self, shape: &Shape) -> Result<Faults, Rejected> {
        let mut policy = self.policy.in_mode(IssueMode::Report);
        policy.tolerance = Tolerance::Exact;
        self.preview(policy, |this| {
            let kept = this.log.issue_count();
            let is_about_a_key =
                |issue: &Issue| issue.code == Code::UnknownKey || issue.breaks_dependency;
            if this.check(shape).is_ok() {
                Faults::None
            } else if this.log.has_room() && !this.log.issues_after(kept).iter().any(is_about_a_key)
            {
                Faults::OnlyInValues
            } else {
                Faults::MaybeInKeys
            }
        })
    }

    /// Whether `text` is an object in quotes with a key that `shape` refuses. Functions that take
    /// such a text are common, since models send it.
    fn quotes_a_refused_key(&mut self, shape: &Shape, text: &str) -> Result<bool, Rejected> {
        if shape.types().has(JsonTypes::STRING) || !text.trim_start().starts_with(['{', '[']) {
            return Ok(false);
        }
        let Some(value) = text.parse::<Value>().ok().filter(has_object) else {
            return Ok(false);
        };
        let faults = self.read_other_input(Cursor::value(&value), |inner| inner.faults(shape))?;
        Ok(faults == Faults::MaybeInKeys)
    }

    /// Holds the result of serde code to the rules of `shape`. Where the result cannot be judged,
    /// what was sent must keep them.
    pub(crate) fn check_result(
        &mut self,
        shape: &Shape,
        given: Given<'a>,
        encode: &dyn Fn() -> Option<Value>,
    ) -> ReadResult {
        let mut rules = shape.node.converted.as_ref().unwrap_or(shape);
        if takes_every_value_of_its_type(rules) {
            return Ok(());
        }
        let secret;
        if self.policy.inside(shape).is_secret() {
            secret = rules.clone().edit(|node| node.secret = true);
            rules = &secret;
        }
        match (encode().and_then(|value| rules.broken_rules(&value)), given) {
            (Some(issues), _) => self.report_all(issues),
            (None, Given::Checked) => Ok(()),
            (None, Given::AsSent(start)) => {
                self.rewind(start)?;
                self.check(shape)
            }
        }
    }

    fn report_all(&mut self, issues: Vec<Issue>) -> ReadResult {
        let mut result = Ok(());
        for mut issue in issues {
            let (logged, path) = (self.log.len(), issue.path.owned_segments());
            issue.path = Path::default();
            result = Err(self.report(|_| issue));
            set_path(&mut self.log, logged, path);
        }
        result
    }
}

fn takes_every_value_of_its_type(shape: &Shape) -> bool {
    shape.node.also.is_empty()
        && match shape.kind() {
            NodeKind::Any | NodeKind::Boolean => true,
            NodeKind::String(rules) => rules.is_free(),
            _ => false,
        }
}

fn has_object(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_object),
        other => other.is_object(),
    }
}
