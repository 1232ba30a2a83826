//! Remembering what each union chose is what keeps nested unions from taking exponential time.

use std::collections::HashMap;

use super::policy::Policy;
use super::reader::Cursor;
use crate::shape::Shape;

/// A union at a place in the input, under a policy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TrialKey(usize, usize, Policy);

impl TrialKey {
    pub fn new(at: Cursor<'_>, union: &Shape, policy: Policy) -> Self {
        Self(at.place(), union.id(), policy)
    }
}

/// The branch that was chosen on each occasion; `None` where there was none.
#[derive(Default)]
pub(super) struct BranchCache(Option<HashMap<TrialKey, Option<usize>>>);

impl BranchCache {
    pub(super) fn recall(&self, trial: TrialKey) -> Option<Option<usize>> {
        self.0.as_ref()?.get(&trial).copied()
    }

    pub(super) fn remember(&mut self, trial: TrialKey, choice: Option<usize>) {
        self.0.get_or_insert_default().insert(trial, choice);
    }
}
