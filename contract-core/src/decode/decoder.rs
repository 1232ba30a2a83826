//! The state of one decode, and the ways to try a read and take it back.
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

use std::mem;

use super::branch_cache::BranchCache;
use super::budget::Budget;
use super::log::Log;
use super::policy::{IssueMode, Policy, Purpose, Secrecy};
use super::reader::{Cursor, OpensContainers, Reader};
use super::rejected::{REJECTED, ReadResult, Rejected};
use super::scope::{Scope, ScopeStep};
use super::secrets::SecretsRead;
use crate::shape::Shape;

/// Reads one value, of the given shape, that has an index among its siblings.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&mut Decoder<'_>, usize, &Shape) -> ReadResult;

/// A place in the input, and the issues found so far.
///
/// Only a hand-written [`Contract`](crate::Contract) meets it. That trait's page has an example.
pub struct Decoder<'a> {
    pub(crate) reader: Reader<'a>,
    pub(super) purpose: Purpose,
    pub(super) policy: Policy,
    pub(super) log: Log,
    pub(super) budget: Budget,
    pub(super) branch_cache: BranchCache,
    pub(super) scope: Scope,
    pub(super) secrets: SecretsRead<'a>,
    /// The depth of the item that a repair has just put in an array.
    pub(super) wrapped_at: Option<usize>,
}

impl<'a> OpensContainers<'a> for Decoder<'a> {
    #[inline(always)]
    fn reader(&mut self) -> &mut Reader<'a> {
        &mut self.reader
    }
}

impl<'a> Decoder<'a> {
    /// Nothing more is to be read: for good, or until a probe ends.
    pub(super) fn is_halted(&self) -> bool {
        self.log.probe_failed || self.reader.has_stopped()
    }

    /// Lets a container go on to its next child after a failed one, unless reading has halted.
    #[inline]
    pub(super) fn continue_after(&self, child: ReadResult, all: &mut ReadResult) -> ReadResult {
        if child.is_err() {
            *all = child;
            if self.is_halted() {
                return Err(REJECTED);
            }
        }
        Ok(())
    }

    /// Runs `read` under another policy.
    pub(super) fn with_policy<T>(
        &mut self,
        policy: Policy,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = mem::replace(&mut self.policy, policy);
        let result = read(self);
        self.policy = outer;
        self.log.probe_failed &= outer.mode == IssueMode::Probe;
        result
    }

    /// Runs `read` with the repairs and secrecy that `shape` adds.
    pub(super) fn with_flags_of<T>(
        &mut self,
        shape: &Shape,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if shape.node.secret && !self.policy.is_secret() {
            self.secrets.value_at(self.reader.at);
        }
        self.with_policy(self.policy.inside(shape), read)
    }

    /// Tries `read`, and leaves no trace if it fails. `Err` is for the end of all decoding.
    pub(super) fn attempt<T>(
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
    pub(super) fn preview<T>(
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
    pub(super) fn rewind(&mut self, to: Cursor<'a>) -> ReadResult {
        let distance = self.reader.at.pos.saturating_sub(to.pos);
        self.reader.at = to;
        self.charge_rereading(distance)
    }

    pub(crate) fn charge_rereading(&mut self, bytes: usize) -> ReadResult {
        if self.reader.has_stopped() {
            return Err(REJECTED);
        }
        self.budget
            .reread(bytes)
            .map_err(|spent| self.reader.stop(spent))
    }

    /// Runs `read` one level deeper in the shape, at the same place in the input.
    pub(super) fn nested<T>(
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

impl Decoder<'_> {
    /// Runs `read` with all the parts of `owner` in view.
    pub(super) fn in_scope_of<T>(&mut self, owner: &Shape, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.push(ScopeStep::Owner(owner.clone()));
        let result = read(self);
        self.scope.pop();
        result
    }

    /// Runs `read` on a child of the value at hand.
    #[inline(always)]
    pub(super) fn in_child<T>(
        &mut self,
        scope_step: impl FnOnce() -> ScopeStep,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_tracked = !self.scope.is_empty();
        if is_tracked {
            self.scope.push(scope_step());
        }
        let result = read(self);
        if is_tracked {
            self.scope.pop();
        }
        result
    }
}
