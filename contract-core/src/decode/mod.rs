//! Text or a `Value`, read once into a typed value, with every issue gathered on the way.
//!
//! A decoder is handed the [`Shape`] of the place that it reads, and all rules come from there.
//! Derived types and the interpreter of runtime shapes call the same functions, so what is
//! published is what is enforced, and both give the same issues.
//!
//! | Part | Knows |
//! |---|---|
//! | [`Reader`] | tokens, the place in the input, and why reading stopped; no shape |
//! | [`Policy`] | how the value at hand is treated |
//! | [`Log`] | the issues, repairs and skipped keys so far |
//! | [`Budget`] | what may still be spent on reading again, and on guessing what was meant |
//! | [`BranchCache`] | which branch each union chose |
//! | [`Scope`] | the larger schema that a subschema is part of |
//! | [`SecretsRead`] | the secrets so far, to keep them out of messages that code writes |
//!
//! [`Decoder`] holds one of each, and has the rules that need several: a file for each kind of shape.

mod advice;
mod array;
mod assertion;
mod audit;
mod branch;
mod branch_cache;
mod budget;
mod check;
mod dynamic;
mod envelope;
mod format_advice;
mod log;
mod map_builder;
mod number;
mod object;
mod options;
mod policy;
mod reader;
mod repair;
mod report;
mod rewrite;
mod root;
mod run_on;
mod scalar;
mod scanner;
mod scope;
mod score;
mod secrets;
mod stop_token;
mod stream;
mod typed;
mod unique;
mod validate;
mod wrap;

use std::mem;

pub use audit::Audit;
use branch_cache::BranchCache;
use budget::Budget;
pub use check::undeclared_keys;
use log::Log;
pub(crate) use number::Precision;
pub(crate) use object::EntryFilter;
pub(crate) use options::Lookalikes;
pub use options::{Decoded, Options};
pub(crate) use policy::Purpose;
use policy::{IssueMode, Policy, ResultUse, Secrecy, Subject, Tolerance};
pub(crate) use reader::Cursor;
use reader::{OpensContainers, Reader};
pub use root::Input;
pub(crate) use root::{measure, run, unexplained};
pub use scanner::JsonScanner;
use scope::{Scope, ScopeStep};
use secrets::SecretsRead;
pub use stream::Stream;
pub(crate) use typed::run_typed;
pub use validate::Violation;

use crate::shape::Shape;

/// Proof that an issue has been recorded. Only a [`Decoder`] makes one.
///
/// It is the error of a hand-written [`Contract`](crate::Contract), whose page has an example.
#[derive(Debug)]
pub struct Rejected(pub(crate) ());

pub(crate) type ReadResult = Result<(), Rejected>;
pub(crate) const REJECTED: Rejected = Rejected(());

/// Reads one value, of the given shape, that has an index among its siblings.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&mut Decoder<'_>, usize, &Shape) -> ReadResult;

/// A place in the input, and the issues found so far.
///
/// Only a hand-written [`Contract`](crate::Contract) meets it. That trait's page has an example.
pub struct Decoder<'a> {
    pub(crate) reader: Reader<'a>,
    purpose: Purpose,
    policy: Policy,
    log: Log,
    budget: Budget,
    branch_cache: BranchCache,
    scope: Scope,
    secrets: SecretsRead<'a>,
    /// The depth of the item that a repair has just put in an array.
    wrapped_at: Option<usize>,
}

impl<'a> OpensContainers<'a> for Decoder<'a> {
    #[inline(always)]
    fn reader(&mut self) -> &mut Reader<'a> {
        &mut self.reader
    }
}

impl<'a> Decoder<'a> {
    /// Nothing more is to be read: for good, or until a probe ends.
    fn is_halted(&self) -> bool {
        self.log.probe_failed || self.reader.has_stopped()
    }

    /// Lets a container go on to its next child after a failed one, unless reading has halted.
    #[inline]
    fn continue_after(&self, child: ReadResult, all: &mut ReadResult) -> ReadResult {
        if child.is_err() {
            *all = child;
            if self.is_halted() {
                return Err(REJECTED);
            }
        }
        Ok(())
    }

    /// Runs `read` under another policy.
    fn with_policy<T>(&mut self, policy: Policy, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.policy, policy);
        let result = read(self);
        self.policy = outer;
        self.log.probe_failed &= outer.mode == IssueMode::Probe;
        result
    }

    /// Runs `read` with the repairs and secrecy that `shape` adds.
    fn with_flags_of<T>(&mut self, shape: &Shape, read: impl FnOnce(&mut Self) -> T) -> T {
        if shape.node.secret && !self.policy.is_secret() {
            self.secrets.value_at(self.reader.at);
        }
        self.with_policy(self.policy.inside(shape), read)
    }

    /// Tries `read`, and leaves no trace if it fails. `Err` is for the end of all decoding.
    fn attempt<T>(
        &mut self,
        policy: Policy,
        read: impl FnOnce(&mut Self) -> Result<T, Rejected>,
    ) -> Result<Option<T>, Rejected> {
        let (start, checkpoint) = (self.reader.at, self.log.checkpoint());
        let secrets = self.secrets.checkpoint();
        let result = self.with_policy(policy, read);
        if result.is_err() {
            self.log.roll_back(checkpoint);
            self.secrets.roll_back(secrets);
            self.rewind(start)?;
        }
        Ok(result.ok())
    }

    /// Runs `read` and then undoes it, whatever came of it.
    fn preview<T>(
        &mut self,
        policy: Policy,
        read: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Rejected> {
        let (start, checkpoint) = (self.reader.at, self.log.checkpoint());
        let secrets = self.secrets.checkpoint();
        let result = self.with_policy(policy, read);
        self.log.roll_back(checkpoint);
        self.secrets.roll_back(secrets);
        self.rewind(start)?;
        Ok(result)
    }

    /// Goes back to read something again, which is what the budget pays for.
    fn rewind(&mut self, to: Cursor<'a>) -> ReadResult {
        let distance = self.reader.at.pos.saturating_sub(to.pos);
        self.reader.at = to;
        self.charge_rereading(distance)
    }

    fn charge_rereading(&mut self, bytes: usize) -> ReadResult {
        if self.reader.has_stopped() {
            return Err(REJECTED);
        }
        self.budget
            .reread(bytes)
            .map_err(|spent| self.reader.stop(spent))
    }

    /// Runs `read` one level deeper in the shape, at the same place in the input.
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        self.budget
            .nest()
            .map_err(|spent| self.reader.stop(spent))?;
        let result = read(self);
        self.budget.unnest();
        result
    }

    /// Reads from other input in place of the value here: a repaired text, a key or a result.
    pub(crate) fn read_other_input<T>(
        &mut self,
        at: Cursor<'_>,
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        let mut inner = Box::new(Decoder {
            reader: self.reader.fork(at),
            purpose: self.purpose,
            policy: self.policy,
            log: mem::take(&mut self.log),
            budget: self.budget,
            branch_cache: BranchCache::default(),
            scope: mem::take(&mut self.scope),
            secrets: SecretsRead::default(),
            wrapped_at: self.wrapped_at,
        });
        if self.policy.is_secret() {
            inner.secrets.value_at(at);
        }
        let result = read(&mut inner);
        self.scope = mem::take(&mut inner.scope);
        self.secrets.absorb(&mut inner.secrets, &self.reader);
        (self.log, self.budget) = (mem::take(&mut inner.log), inner.budget);
        if let Some(issue) = inner.reader.take_stop(Secrecy::Secret) {
            return Err(self.reader.stop(issue));
        }
        self.charge_rereading(inner.reader.at.pos)?;
        result
    }
}
