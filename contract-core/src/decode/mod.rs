//! Text or a `Value`, read once into a typed value, with every issue gathered on the way.
//!
//! A decoder is handed the [`Shape`] of the place that it reads, and all rules come from there.
//! Derived types and the interpreter of runtime shapes call the same functions, so what is
//! published is what is enforced, and both give the same issues.

mod array;
mod assertion;
mod dynamic;
mod fault;
mod hook;
mod keys;
mod log;
mod number;
mod object;
mod options;
mod reader;
mod repair;
mod root;
mod scalar;
mod shortcut;
mod stream;
mod typed;
mod union;
mod unique;

use std::collections::HashMap;
use std::mem;

pub use hook::{Audit, Violation};
use log::Log;
pub(crate) use object::Take;
pub use options::{Decoded, Options};
pub(crate) use reader::Cursor;
pub use root::Input;
pub(crate) use root::{Purpose, measure, run};
pub use stream::Stream;
pub(crate) use typed::{decode_value, decode_with};

use crate::issue::{Code, Issue};
use crate::shape::{Repairs, Shape};

/// Proof that an issue has been recorded. Only a [`Decoder`] makes one.
#[derive(Debug)]
pub struct Failed(pub(crate) ());

pub(crate) type Step = Result<(), Failed>;
pub(crate) const FAILED: Failed = Failed(());

/// Reads one value, of the given shape, that has an index among its siblings.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&mut Decoder<'_>, usize, &Shape) -> Step;

/// A place in the input, and the issues found so far.
///
/// Only a hand-written [`Contract`](crate::Contract) meets it.
pub struct Decoder<'a> {
    at: Cursor<'a>,
    policy: Policy,
    log: Log,
    /// Nothing more is to be read: for good if `fatal` is set, else until a probe ends.
    halted: bool,
    fatal: Option<Box<Issue>>,
    limits: Limits,
    /// The branch that each union chose at each place, once it has been worked out in a trial.
    choices: Option<HashMap<union::Place, Option<usize>>>,
}

#[derive(Clone, Copy)]
struct Limits {
    max_depth: usize,
    max_issues: usize,
    depth: usize,
    /// Unions, links and assertions that are open: they use stack without using input.
    nesting: usize,
    /// The depth of the item that a repair has just put in an array.
    wrapped_at: usize,
    /// Bytes that may still be read a second time.
    work: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    /// Issues are kept.
    Report,
    /// Issues are counted, to find the closest branch.
    Score,
    /// The first issue ends the attempt, and nothing is repaired.
    Probe,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Policy {
    mode: Mode,
    repairs: Repairs,
    /// No repair, whatever the shape allows.
    frozen: bool,
    /// JSON Schema to the letter: null does not mean absent.
    literal: bool,
    /// `5.0` is no integer and only an `Option` takes null, so that serde's variant is tried first.
    like_serde: bool,
    /// `5.0` stays as it is, as in an output.
    verbatim: bool,
    /// The interpreter fills in defaults.
    fill: bool,
    secret: bool,
    /// Repairs and skipped keys are listed.
    noted: bool,
    /// The value is a key.
    key: bool,
    /// The interpreter's result is thrown away, so it need not be exact.
    discarded: bool,
}

impl Policy {
    fn exact(self) -> Self {
        Self {
            mode: Mode::Probe,
            frozen: true,
            ..self
        }
    }

    fn literal(self) -> Self {
        Self {
            literal: true,
            ..self.exact()
        }
    }
}

impl<'a> Decoder<'a> {
    #[inline]
    fn may(&self, needed: Repairs) -> bool {
        self.policy.repairs.allow(needed) && !self.policy.frozen
    }

    /// Runs `read` under another policy.
    fn under<T>(&mut self, policy: Policy, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.policy, policy);
        let result = read(self);
        self.policy = outer;
        if outer.mode != Mode::Probe {
            self.halted = self.fatal.is_some();
        }
        result
    }

    /// Runs `read` with the repairs and secrecy that `shape` adds.
    fn flagged<T>(
        &mut self,
        shape: &Shape,
        read: impl FnOnce(&mut Self) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        let repairs = self.policy.repairs.with(shape.node.repairs);
        let policy = Policy {
            repairs,
            secret: self.policy.secret || shape.node.secret,
            ..self.policy
        };
        self.under(policy, read)
    }

    /// Tries `read`, and leaves no trace if it fails. `Err` is for the end of all decoding.
    fn attempt<T>(
        &mut self,
        policy: Policy,
        read: impl FnOnce(&mut Self) -> Result<T, Failed>,
    ) -> Result<Option<T>, Failed> {
        let (start, checkpoint) = (self.at, self.log.checkpoint());
        let result = self.under(policy, read);
        if result.is_err() {
            self.log.roll_back(checkpoint);
            self.halted = self.fatal.is_some();
            self.rewind(start)?;
        }
        Ok(result.ok())
    }

    /// Runs `read` and then undoes it, whatever came of it.
    fn preview<T>(
        &mut self,
        policy: Policy,
        read: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Failed> {
        let (start, checkpoint) = (self.at, self.log.checkpoint());
        let result = self.under(policy, read);
        self.log.roll_back(checkpoint);
        self.halted = self.fatal.is_some();
        self.rewind(start)?;
        Ok(result)
    }

    /// Goes back to read something again, which is what the work budget pays for.
    fn rewind(&mut self, to: Cursor<'a>) -> Step {
        let distance = self.at.pos.saturating_sub(to.pos);
        self.at = to;
        self.spend(distance)
    }

    fn spend(&mut self, bytes: usize) -> Step {
        match self.limits.work.checked_sub(bytes + 4) {
            _ if self.fatal.is_some() => Err(FAILED),
            Some(left) => {
                self.limits.work = left;
                Ok(())
            }
            None => Err(self.stop(Issue::new(
                Code::Limit,
                "a value whose alternatives can be told apart within the work budget",
            ))),
        }
    }

    /// Runs `read` one level deeper in the shape, at the same place in the input.
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        if self.limits.nesting > self.limits.max_depth.saturating_mul(3).saturating_add(16) {
            return Err(self.stop(Issue::new(
                Code::Limit,
                "fewer nested alternatives and references",
            )));
        }
        self.limits.nesting += 1;
        let result = read(self);
        self.limits.nesting -= 1;
        result
    }

    /// Reads from other input in place of the value here: a repaired text, a key or a result.
    fn detour<T>(
        &mut self,
        at: Cursor<'_>,
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        let log = mem::take(&mut self.log);
        let (policy, limits, halted, fatal) =
            (self.policy, self.limits, self.halted, self.fatal.take());
        let mut inner = Box::new(Decoder {
            at,
            policy,
            log,
            halted,
            fatal,
            limits,
            choices: None,
        });
        let result = read(&mut inner);
        self.log = mem::take(&mut inner.log);
        (self.halted, self.fatal, self.limits.work) =
            (inner.halted, inner.fatal.take(), inner.limits.work);
        self.spend(inner.at.pos)?;
        result
    }

    /// Ends all decoding with this one issue.
    #[cold]
    fn stop(&mut self, issue: Issue) -> Failed {
        self.halted = true;
        self.fatal.get_or_insert_with(|| Box::new(issue));
        FAILED
    }

    /// Lets a container go on to its next child after a failed one, unless reading has halted.
    #[inline]
    fn carry_on(&self, child: Step, all: &mut Step) -> Step {
        if child.is_err() {
            *all = child;
            if self.halted {
                return Err(FAILED);
            }
        }
        Ok(())
    }
}
