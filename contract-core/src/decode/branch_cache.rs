//! Remembering what each union chose is what keeps nested unions from taking exponential time.

use std::collections::{HashMap, HashSet};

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

/// Boxed, as most decodes try no union.
#[derive(Default)]
pub(super) struct BranchCache(Option<Box<Trials>>);

#[derive(Default)]
struct Trials {
    /// The branch that was chosen on each occasion; `None` where there was none.
    choices: HashMap<TrialKey, Option<usize>>,
    /// The branches that were found to skip no key of another.
    uncontested: HashSet<(TrialKey, usize)>,
}

impl BranchCache {
    #[allow(
        clippy::option_option,
        reason = "a choice of no branch is remembered too"
    )]
    pub fn recall(&self, trial: TrialKey) -> Option<Option<usize>> {
        self.0.as_ref()?.choices.get(&trial).copied()
    }

    pub fn remember(&mut self, trial: TrialKey, choice: Option<usize>) {
        self.0.get_or_insert_default().choices.insert(trial, choice);
    }

    pub fn is_uncontested(&self, trial: TrialKey, branch: usize) -> bool {
        let trials = self.0.as_ref();
        trials.is_some_and(|trials| trials.uncontested.contains(&(trial, branch)))
    }

    pub fn remember_uncontested(&mut self, trial: TrialKey, branch: usize) {
        let trials = self.0.get_or_insert_default();
        trials.uncontested.insert((trial, branch));
    }
}
