//! Rules that are code: `validate` functions, on the way in and on the way out.

use serde_json::Value;

use super::log::Log;
use super::{Cursor, Decoder, FAILED, Failed, Mode, Options, Secrecy};
use crate::issue::{Code, Invalid, Issue, Segment};
use crate::shape::{JsonTypes, Secrets, Shape};

/// What a `validate` function has against a value.
///
/// A `&str` or `String` converts into one at the value itself, and a `Vec` of them into several.
///
/// ```
/// use contract_core::{Contract, Violation};
///
/// #[derive(Contract, Debug)]
/// #[contract(validate = in_order)]
/// struct Lines { first: u32, last: u32 }
///
/// fn in_order(lines: &Lines) -> Result<(), Violation> {
///     if lines.last < lines.first {
///         return Err(Violation::new("must not be below `first`").at("last"));
///     }
///     Ok(())
/// }
///
/// let invalid = Lines::from_json(r#"{"first": 9, "last": 2}"#).unwrap_err();
/// assert_eq!(invalid.issues()[0].to_string(), "/last: must not be below `first`.");
/// ```
#[derive(Clone)]
pub struct Violation(Vec<(String, Vec<Segment>)>);

impl Violation {
    /// A violation at the value itself. Say what to send instead: a model reads it.
    pub fn new(message: impl Into<String>) -> Self {
        Self(vec![(message.into(), Vec::new())])
    }

    /// Moves the violation one step down, to a wire name or an index.
    #[must_use]
    pub fn at(mut self, key: impl ToString) -> Self {
        let segment = Segment::key(&key.to_string());
        self.0
            .iter_mut()
            .for_each(|(_, path)| path.push(segment.clone()));
        self
    }
}

impl std::fmt::Debug for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list()
            .entries(self.0.iter().map(|(message, _)| message))
            .finish()
    }
}

impl From<&str> for Violation {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Violation {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl<V: Into<Violation>> From<Vec<V>> for Violation {
    fn from(all: Vec<V>) -> Self {
        Self(
            all.into_iter()
                .flat_map(|violation| violation.into().0)
                .collect(),
        )
    }
}

fn place(log: &mut Log, logged: usize, path: Vec<Segment>) {
    path.into_iter()
        .rev()
        .for_each(|segment| log.within(logged, || segment));
}

impl<'a> Decoder<'a> {
    /// Records a `custom` issue for the value that was just read.
    pub fn reject(&mut self, violation: impl Into<Violation>) -> Failed {
        self.violated(violation.into(), None)
    }

    #[cold]
    pub(super) fn violated(
        &mut self,
        mut violation: Violation,
        value: Option<(Cursor<'a>, &Shape)>,
    ) -> Failed {
        if violation.0.is_empty() {
            violation = Violation::new("the value is not valid");
        }
        let hidden = value.filter(|(_, shape)| {
            self.is_keeping() && (self.policy.is_secret() || shape.holds_secret())
        });
        let secrets = hidden
            .map(|(start, shape)| self.secrets_at(start, shape))
            .unwrap_or_default();
        for (message, path) in violation.0 {
            let logged = self.log.len();
            self.fault(|this| {
                // The function's author may have quoted what must not be shown.
                let message = secrets.scrub(&message, 600);
                let mut issue = Issue::new(Code::Custom, crate::issue::printable(&message, 600));
                if let Some((start, shape)) = value.filter(|_| path.is_empty() && hidden.is_none())
                    && !shape.types().has(JsonTypes::CONTAINER)
                {
                    issue.found = Some(this.reader.glimpse(start, Secrecy::Open));
                }
                issue
            });
            place(&mut self.log, logged, path);
        }
        FAILED
    }

    fn secrets_at(&mut self, start: Cursor<'a>, shape: &Shape) -> Secrets {
        let (here, mut found) = (
            std::mem::replace(&mut self.reader.at, start),
            Secrets::default(),
        );
        let policy = self.policy.in_mode(Mode::Score);
        if let Ok(Ok(value)) = self.preview(policy, |this| this.value(shape)) {
            found = if self.policy.is_secret() {
                shape.clone().secret().secrets_in(&value)
            } else {
                shape.secrets_in(&value)
            };
        }
        self.reader.at = here;
        found
    }
}

/// Runs the `validate` functions of an output, gathering what they find.
#[derive(Default)]
pub struct Audit {
    log: Log,
}

#[doc(hidden)]
impl Audit {
    pub fn verdict<E: Into<Violation>>(&mut self, verdict: Result<(), E>) {
        for (message, path) in verdict
            .err()
            .into_iter()
            .flat_map(|violation| violation.into().0)
        {
            let logged = self.log.len();
            self.log.tally.faults += 1;
            if self.log.issues.len() < Options::EXACT.max_issues {
                self.log.issue(Issue::new(Code::Custom, message));
            }
            place(&mut self.log, logged, path);
        }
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

    pub(crate) fn finish(mut self, shape: &Shape, output: &Value) -> Result<(), Invalid> {
        if self.log.issues.is_empty() {
            return Ok(());
        }
        self.log.assign_paths();
        let secrets = shape.secrets_in(output);
        for issue in &mut self.log.issues {
            issue.expected = secrets.scrub(&issue.expected, 600).into();
            issue.path = issue.path.masked(&secrets);
        }
        let omitted = self.log.tally.faults - self.log.issues.len();
        Err(Invalid {
            issues: self.log.issues,
            omitted,
            is_output: true,
        })
    }
}
