//! Why something is decoded, and how the value at hand is treated.

use super::options::{Lookalikes, Options, Tolerance};
use crate::shape::{Repairs, Shape};

/// What a whole decode is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Arguments, of which only the value is wanted.
    Value,
    /// Arguments, with their repairs and skipped keys.
    Account,
    /// Arguments, of which only the verdict is wanted.
    Verdict,
    /// Arguments whose text is passed on: the repairs and unknown keys are wanted, but no value.
    Rewrite,
    /// Arguments to be shown: `5.0` stays, and an integer that no `Value` holds becomes a string of its digits.
    Display,
    /// Like `Account`, for a tool that runs elsewhere and fills in its own defaults.
    Forward,
    /// The start of arguments: the issues so far are wanted, and running out of text is none.
    Prefix,
    /// A default, which is taken as it is but for nulls that mean absent.
    Default,
    /// What a tool returned: held to the letter, and `5.0` stays as it is.
    Output,
}

impl Purpose {
    /// Whether the caller is told of the repairs, and of the nulls that were left out.
    pub(super) fn lists_changes(self) -> bool {
        matches!(self, Self::Account | Self::Rewrite | Self::Forward)
    }

    /// Whether the caller gets no value, so that a number need not fit one.
    pub(super) fn discards_value(self) -> bool {
        matches!(self, Self::Verdict | Self::Rewrite)
    }

    /// Whether a model wrote the input, and not the tool or its author.
    pub(super) fn is_arguments(self) -> bool {
        !matches!(self, Self::Default | Self::Output)
    }
}

/// What becomes of an issue.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum IssueMode {
    /// It is kept.
    Report,
    /// Issues are kept, but repairs are not listed, as the first read of the value listed them.
    Recheck,
    /// It is counted, to find the closest branch.
    Score,
    /// It ends the attempt.
    Probe,
}

/// What the interpreter's result is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ResultUse {
    /// The caller gets it, with defaults filled in.
    Filled,
    /// It is compared or handed on, so it must be just what was sent.
    AsSent,
    /// Assertions judge it and then it is thrown away, so a huge number may be rounded.
    Judged,
    /// It is thrown away, so a number need not fit a `Value`.
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Value,
    Key,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Secrecy {
    Open,
    Secret,
}

impl Secrecy {
    /// Also secret where `shape` has a secret inside: text in place of an object may be that
    /// object in quotes.
    pub fn around(self, shape: &Shape) -> Self {
        if shape.holds_secret() {
            Self::Secret
        } else {
            self
        }
    }
}

/// How the value at hand is treated. The parts are independent: every combination has a meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Policy {
    pub mode: IssueMode,
    pub tolerance: Tolerance,
    /// What the options and the shapes above allow, which counts only while `Repairing`.
    pub repairs: Repairs,
    pub refuses_lookalikes: bool,
    /// Whether the caller is told of the keys that an open object does not declare.
    pub lists_unknown_keys: bool,
    pub result_use: ResultUse,
    pub subject: Subject,
    pub secrecy: Secrecy,
}

impl Policy {
    #[inline]
    pub fn new(purpose: Purpose, options: &Options) -> Self {
        Self {
            mode: IssueMode::Report,
            tolerance: match purpose {
                Purpose::Output => Tolerance::Literal,
                Purpose::Default => Tolerance::Exact,
                _ => options.tolerance,
            },
            repairs: if options.lenient {
                Repairs::ALL
            } else {
                Repairs::NONE
            },
            refuses_lookalikes: options.lookalikes != Some(Lookalikes::Allowed)
                && purpose.is_arguments(),
            lists_unknown_keys: purpose.lists_changes(),
            result_use: ResultUse::AsSent,
            subject: Subject::Value,
            secrecy: Secrecy::Open,
        }
    }

    pub fn in_mode(self, mode: IssueMode) -> Self {
        Self { mode, ..self }
    }

    pub fn with_result_use(self, result_use: ResultUse) -> Self {
        Self { result_use, ..self }
    }

    /// To learn whether a value fits with no more than this latitude.
    pub fn probing(self, tolerance: Tolerance) -> Self {
        Self {
            mode: IssueMode::Probe,
            tolerance: self.tolerance.max(tolerance),
            ..self
        }
    }

    /// To learn whether JSON Schema calls a value valid, as `not`, `if` and `oneOf` ask.
    pub fn probing_schema_alone(self) -> Self {
        Self {
            refuses_lookalikes: false,
            lists_unknown_keys: false,
            ..self.probing(Tolerance::Literal)
        }
    }

    pub fn for_key(self) -> Self {
        Self {
            subject: Subject::Key,
            tolerance: self.tolerance.max(Tolerance::Exact),
            ..self
        }
    }

    /// With the repairs and secrecy that `shape` adds.
    pub fn inside(self, shape: &Shape) -> Self {
        Self {
            repairs: self.repairs.with(shape.node.repairs),
            secrecy: if shape.node.secret {
                Secrecy::Secret
            } else {
                self.secrecy
            },
            ..self
        }
    }

    #[inline]
    pub fn allows(self, needed: Repairs) -> bool {
        self.repairs.allow(needed) && self.tolerance == Tolerance::Repairing
    }

    pub fn allows_some_repair(self) -> bool {
        self.repairs != Repairs::NONE && self.tolerance == Tolerance::Repairing
    }

    pub fn keeps_issues(self) -> bool {
        matches!(self.mode, IssueMode::Report | IssueMode::Recheck)
    }

    pub fn is_secret(self) -> bool {
        self.secrecy == Secrecy::Secret
    }
}

impl Options {
    /// Whether arguments of `shape` may be repaired as a whole, as by removing a code fence.
    pub(crate) fn repairs_root(&self, shape: &Shape) -> bool {
        Policy::new(Purpose::Value, self)
            .inside(&shape.resolved())
            .allows(Repairs::ALL)
    }
}
