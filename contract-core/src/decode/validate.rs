//! Rules that are code: `validate` functions.

use super::log::Log;
use super::{Cursor, Decoder, REJECTED, Rejected, Secrecy};
use crate::issue::{Code, Invalid, Issue, Path, Segment, printable};
use crate::shape::{JsonTypes, Secrets, Shape};

/// What a `validate` function has against a value, or a tool against its arguments.
///
/// A rule that needs the context or must await goes in the tool. Return the violation as its `Err`,
/// alone, in a `Vec` or converted into a `Failure`, and the model reads it as invalid arguments.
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
pub struct Violation(pub(super) Vec<(String, Vec<Segment>)>);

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

    /// The violations as the issues of a whole value.
    pub(crate) fn to_invalid(&self) -> Invalid {
        let issue = |(message, path): &(String, Vec<Segment>)| Issue {
            path: Path::of(path.iter().cloned()),
            ..Issue::new(Code::Custom, message.as_str())
        };
        let kept = self.0.iter().take(super::Options::EXACT.max_issues);
        let mut issues: Vec<Issue> = kept.map(issue).collect();
        let omitted = self.0.len() - issues.len();
        if issues.is_empty() {
            issues.push(super::unexplained());
        }
        Invalid {
            issues,
            omitted,
            is_output: false,
        }
    }
}

/// The text that a model reads.
impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_invalid().fmt(f)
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

/// The most characters that are kept of a function's message.
pub(super) const MAX_MESSAGE_CHARS: usize = 600;

pub(super) fn set_path(log: &mut Log, logged: usize, path: Vec<Segment>) {
    path.into_iter()
        .rev()
        .for_each(|segment| log.within(logged, || segment));
}

impl<'a> Decoder<'a> {
    /// Records a `custom` issue for the value that was just read. Any secret that has been read
    /// is taken out of the message.
    pub fn reject(&mut self, violation: impl Into<Violation>) -> Rejected {
        self.violated(violation.into(), None)
    }

    /// `value` is where the value began and what it is, where that is known.
    #[cold]
    pub(super) fn violated(
        &mut self,
        mut violation: Violation,
        value: Option<(Cursor<'a>, &Shape)>,
    ) -> Rejected {
        if violation.0.is_empty() {
            violation = Violation::new("the value is not valid");
        }
        let secrecy = value.map_or(Secrecy::Secret, |(_, shape)| {
            self.policy.secrecy.around(shape)
        });
        // The function's author may have quoted what must not be shown.
        let mut secrets = Secrets::default();
        if secrecy == Secrecy::Secret && self.keeps_next_issue() {
            secrets = self.secrets.all(&self.reader);
            if let Some((_, shape)) = value {
                shape.add_secret_defaults(&mut secrets);
            }
        }
        for (message, path) in violation.0 {
            let logged = self.log.len();
            self.report(|this| {
                let message = printable(
                    &secrets.scrub(&message, MAX_MESSAGE_CHARS),
                    MAX_MESSAGE_CHARS,
                );
                let mut issue = Issue::new(Code::Custom, message);
                if let Some((start, shape)) =
                    value.filter(|_| path.is_empty() && secrecy == Secrecy::Open)
                    && !shape.types().has(JsonTypes::CONTAINER)
                {
                    issue.found = Some(this.reader.describe_found(start, secrecy));
                }
                issue
            });
            let path = path.into_iter().map(|segment| segment.masked(&secrets));
            set_path(&mut self.log, logged, path.collect());
        }
        REJECTED
    }
}
