//! The weights by which the branches of a union are compared.
//!
//! Of the branches that take a value, the one that changes it least wins. If none does, the one
//! that comes closest reports its issues.

use crate::issue::RepairKind;

/// Worth more than the fault that its value may have: a known key shows what was meant.
const KNOWN_KEY: i64 = 2;
const ISSUE: i64 = -1;
/// A wrong constant, or a key or value that is ruled out, outweighs any likely count of keys.
const OTHER_BRANCH_MEANT: i64 = -1000;

const NULL_LEFT_OUT: usize = 1;
const REPAIR: usize = 256;
/// Nearly anything fits an array of one, so that is the last resort.
const NEW_ARRAY: usize = 1024;

/// Counted even when no issue is kept.
#[derive(Clone, Copy, Default)]
pub(super) struct BranchScore {
    pub issue_count: usize,
    /// How much was changed on the way, by weight.
    pub repair_cost: usize,
    closeness: i64,
    /// How many of the faults are keys that were not sent.
    missing: i64,
}

impl BranchScore {
    pub fn add_issue(&mut self) {
        self.issue_count += 1;
        self.closeness += ISSUE;
    }

    pub fn missing_key(&mut self) {
        self.missing += 1;
    }

    pub fn known_keys(&mut self, count: usize) {
        self.closeness += KNOWN_KEY * count as i64;
    }

    pub fn other_branch_meant(&mut self) {
        self.closeness += OTHER_BRANCH_MEANT;
    }

    pub fn repair(&mut self, kind: RepairKind) {
        self.repair_cost += match kind {
            RepairKind::WrappedInArray => NEW_ARRAY,
            RepairKind::NullLeftOut => NULL_LEFT_OUT,
            RepairKind::BooleanFromText
            | RepairKind::NumberFromText
            | RepairKind::TextFromInteger
            | RepairKind::JsonFromText
            | RepairKind::EnumSpelling
            | RepairKind::KeySpelling
            | RepairKind::CodeFence
            | RepairKind::Unwrapped
            | RepairKind::StopToken
            | RepairKind::ThinkingRemoved
            | RepairKind::ProseRemoved
            | RepairKind::AnswerInThinking
            | RepairKind::BareAnswer => REPAIR,
        };
    }

    /// How a branch did that failed with this tally, having begun with `before`.
    pub(super) fn failure_since(self, before: Self) -> Fit {
        Fit::Invalid {
            closeness: self.closeness - before.closeness,
            missing: self.missing - before.missing,
        }
    }

    pub(super) fn success_since(self, before: Self) -> Fit {
        Fit::Valid {
            repair_cost: self.repair_cost - before.repair_cost,
        }
    }
}

/// How well a branch suits a value.
#[derive(Clone, Copy)]
pub(super) enum Fit {
    Invalid { closeness: i64, missing: i64 },
    Valid { repair_cost: usize },
}

impl Fit {
    /// How far what was sent points to a branch that failed. What was left out points nowhere.
    pub fn evidence(self) -> Option<i64> {
        match self {
            Self::Invalid { closeness, missing } => Some(closeness - missing * ISSUE),
            Self::Valid { .. } => None,
        }
    }
}

/// The first of the branches that fit best.
pub(super) fn best(scores: &[(usize, Fit)]) -> Option<&(usize, Fit)> {
    scores.iter().min_by_key(|(_, fit)| match *fit {
        Fit::Valid { repair_cost } => (0, repair_cost as i64),
        Fit::Invalid { closeness, .. } => (1, -closeness),
    })
}
