//! Runs the `validate` functions of an output.
//!
//! A derived type calls its own on its fields. A hand-written type does not show what it wraps, so
//! its part of the output is read back as the derived types that its shape is made of.

use serde_json::Value;

use super::log::{Log, Logged};
use super::validate::{MAX_MESSAGE_CHARS, set_path};
use super::{Options, Violation};
use crate::issue::{Code, Invalid, Issue, Segment};
use crate::shape::{NodeKind, Rereading, Shape};

/// What the `validate` functions of an output have found.
#[derive(Default)]
pub struct Audit {
    log: Log,
    /// The shapes of the hand-written values that hide such a function. The log has their paths,
    /// as those of skipped keys.
    opaque: Vec<&'static Shape>,
    /// The value is a default, or serde code has read it: the fields that are read are visited.
    is_input: bool,
}

#[doc(hidden)]
impl Audit {
    pub fn verdict<E: Into<Violation>>(&mut self, verdict: Result<(), E>) {
        for (message, path) in verdict
            .err()
            .into_iter()
            .flat_map(|violation| violation.into().0)
        {
            self.report(message, path);
        }
    }

    #[inline]
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    /// The log's length, to be passed to [`under`](Self::under) after a child is audited.
    #[inline]
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    #[inline]
    pub fn under(&mut self, mark: usize, key: &dyn std::fmt::Display) {
        self.log.within(mark, || Segment::key(&key.to_string()));
    }
}

impl Audit {
    pub(crate) fn of_input() -> Self {
        Self {
            is_input: true,
            ..Self::default()
        }
    }

    fn report(&mut self, message: String, path: Vec<Segment>) {
        let logged = self.log.len();
        self.log.score.add_issue();
        if self.log.issue_count() < Options::EXACT.max_issues {
            self.log.issue(Issue::new(Code::Custom, message));
        }
        set_path(&mut self.log, logged, path);
    }

    /// Notes that the value here is hand-written.
    pub(crate) fn opaque(&mut self, shape: fn() -> &'static Shape) {
        // A default is audited while shapes are built, and there is no output to read back.
        if !self.is_input && shape().holds_validator() {
            self.log.ignore();
            self.opaque.push(shape());
        }
    }

    fn read_back(&mut self, shape: &Shape, value: &Value) {
        if !shape.holds_validator() || (shape.node.nullable && value.is_null()) {
            return;
        }
        if let Rereading::By(validate) = shape.node.rereading
            && !shape.holds_lossy_type()
        {
            for (message, keys) in validate(value) {
                self.report(
                    message,
                    keys.iter().map(|key| Segment::key(key)).collect::<Vec<_>>(),
                );
            }
            return;
        }
        let mut child = |key: &dyn std::fmt::Display, shape, value| {
            let mark = self.mark();
            self.read_back(shape, value);
            self.under(mark, key);
        };
        match (shape.kind(), value) {
            (NodeKind::Array(array), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    child(&index, array.item(index), item);
                }
            }
            (NodeKind::Object(object), Value::Object(entries)) => {
                for (key, value) in entries {
                    let property = object.property(key).map(|property| &property.shape);
                    if let Some(shape) = property.or(object.extra.shape()) {
                        child(key, shape, value);
                    }
                }
            }
            (NodeKind::Union(union), _) => {
                if let Some(branch) = union.branches.iter().find(|branch| branch.accepts(value)) {
                    self.read_back(branch, value);
                }
            }
            (NodeKind::Link(link), _) => self.read_back(&link.shape(), value),
            _ => {}
        }
    }

    pub(crate) fn into_violation(mut self) -> Result<(), Violation> {
        let kept = self.log.take().unwrap_or_default();
        let found = kept
            .issues
            .iter()
            .map(|issue| (issue.expected.to_string(), issue.path.owned_segments()));
        let found = found.collect::<Vec<_>>();
        if found.is_empty() {
            Ok(())
        } else {
            Err(Violation(found))
        }
    }

    pub(crate) fn finish(mut self, shape: &Shape, output: &Value) -> Result<(), Invalid> {
        let Some(Logged {
            mut issues,
            ignored: places,
            ..
        }) = self.log.take()
        else {
            return Ok(());
        };
        for (path, shape) in places.into_iter().zip(std::mem::take(&mut self.opaque)) {
            if let Some(value) = output.pointer(&path.to_string()) {
                let mark = self.mark();
                self.read_back(shape, value);
                set_path(&mut self.log, mark, path.owned_segments());
            }
        }
        issues.extend(self.log.take().unwrap_or_default().issues);
        issues.truncate(Options::EXACT.max_issues);
        if issues.is_empty() {
            return Ok(());
        }
        let secrets = shape.secrets_in(output);
        for issue in &mut issues {
            issue.expected = secrets.scrub(&issue.expected, MAX_MESSAGE_CHARS).into();
            issue.path = issue.path.masked(&secrets);
        }
        let omitted = self.log.score.issue_count - issues.len();
        Err(Invalid {
            issues,
            omitted,
            is_output: true,
        })
    }
}
