//! Chooses a union's branch: by type, by tag, or else by trying them.

mod rivals;
mod tag;

use super::advice::alternatives;
use super::branch_cache::TrialKey;
use super::score::{Fit, best};
use super::{Decoder, IssueMode, ReadResult, Rejected, Tolerance, Visit};
use crate::issue::Code;
use crate::shape::{Dispatch, JsonTypes, NodeKind, Shape, Union};

impl Decoder<'_> {
    /// Visits the branch that fits, last. One that fits with `first_try` for latitude beats an
    /// earlier one that needs more.
    pub(super) fn union(
        &mut self,
        shape: &Shape,
        first_try: Tolerance,
        visit: Visit<'_>,
    ) -> ReadResult {
        let NodeKind::Union(union) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        let pinned = union.pinned.or((union.branches.len() == 1).then_some(0));
        self.nested(|this| {
            let found = this.reader.peek()?;
            let mut fitting =
                (0..union.branches.len()).filter(|&i| union.branches[i].types().has(found));
            let chosen = match (pinned, found, shape.dispatch()) {
                (Some(branch), ..) => branch,
                (_, JsonTypes::OBJECT, Dispatch::Tag { .. } | Dispatch::Key { .. }) => {
                    this.by_tag(shape, union, visit)?
                }
                _ => match (fitting.next(), fitting.next()) {
                    (Some(only), None) if !this.may_repair_in(union, found) => only,
                    (None, _) => {
                        let mut retry =
                            |inner: &mut Decoder<'_>| inner.union(shape, first_try, visit);
                        return match this.repair(shape, &mut retry)? {
                            Some(repaired) => repaired,
                            None => this.by_trial(shape, union, first_try, visit),
                        };
                    }
                    _ => return this.by_trial(shape, union, first_try, visit),
                },
            };
            this.visit_branch(shape, union, chosen, visit)
        })
    }

    /// Whether a repair could make a value fit a branch of another type.
    fn may_repair_in(&self, union: &Union, found: JsonTypes) -> bool {
        let allowed = |branch: &Shape| self.policy.inside(branch).allows_some_repair();
        let is_other =
            |branch: &Shape| !branch.types().has(found) && branch.types() != JsonTypes::NULL;
        // A number that breaks its range must not get past it in quotes or in an array.
        let is_number = |branch: &Shape| matches!(branch.kind(), NodeKind::Number(_));
        found != JsonTypes::ARRAY
            && union.branches.iter().any(|b| allowed(b) && is_other(b))
            && !union.typeless
            && !(found == JsonTypes::NUMBER && union.branches.iter().any(is_number))
    }

    fn visit_branch(
        &mut self,
        shape: &Shape,
        union: &Union,
        branch: usize,
        visit: Visit<'_>,
    ) -> ReadResult {
        let (found, start) = (self.reader.peek()?, self.reader.at);
        let (kept, logged) = (self.log.issue_count(), self.log.len());
        let result = visit(self, branch, &union.branches[branch]);
        // For a lone scalar, the other branches are worth knowing too.
        if self.log.len() == logged + 1
            && !found.has(JsonTypes::CONTAINER)
            && !union.typeless
            && self
                .log
                .issues_after(kept)
                .first()
                .is_some_and(|issue| issue.code != Code::Custom)
        {
            let corrected = self.correction(shape, start);
            let issue = &mut self.log.issues_after(kept)[0];
            issue.expected = shape.expected();
            // "Send a listed value" would talk the model out of them.
            if corrected.is_some()
                || (issue.code == Code::NotInEnum
                    && issue.suggestion.is_none()
                    && union.branches.len() > 1)
            {
                issue.advice = Some(corrected.unwrap_or_default().into());
            }
        }
        result
    }

    #[inline(never)]
    fn by_trial(
        &mut self,
        shape: &Shape,
        union: &Union,
        first_try: Tolerance,
        visit: Visit<'_>,
    ) -> ReadResult {
        let found = self.reader.peek()?;
        let trial = TrialKey::new(self.reader.at, shape, self.policy);
        let mut scores = Vec::new();
        let visit: Visit<'_> =
            &mut |this, index, _| this.visit_untagged(shape, union, index, visit);
        let choice = if let Some(known) = self.branch_cache.recall(trial) {
            known
        } else {
            let exact = self.policy.probing(first_try);
            for (index, branch) in union.branches.iter().enumerate() {
                if branch.types().has(found)
                    && self
                        .attempt(exact, |this| visit(this, index, branch))?
                        .is_some()
                {
                    self.remember(trial, found, Some(index));
                    return Ok(());
                }
            }
            if self.policy != exact {
                scores = self.score_branches(union, found, visit)?;
            }
            let choice = best(&scores).map(|(branch, _)| *branch);
            self.remember(trial, found, choice);
            choice
        };
        let Some(branch) = choice else {
            return Err(self.wrong_type(shape));
        };
        let kept = self.log.issue_count();
        let result = self.visit_branch(shape, union, branch, visit);
        if self.log.issue_count() > kept && found.has(JsonTypes::CONTAINER) {
            self.offer_alternatives(union, &scores, kept);
        }
        result
    }

    /// Has the issue at `first` name the branches that the value points to as much as to the best.
    #[cold]
    fn offer_alternatives(&mut self, union: &Union, scores: &[(usize, Fit)], first: usize) {
        let Some(&(chosen, fit)) = best(scores) else {
            return;
        };
        let others = scores
            .iter()
            .filter(|(branch, other)| *branch != chosen && other.evidence() >= fit.evidence());
        let others = others
            .map(|(branch, _)| &union.branches[*branch])
            .collect::<Vec<_>>();
        if !others.is_empty() {
            self.log.issues_after(first)[0].add_advice(&alternatives(&others, &self.scope.place()));
        }
    }

    fn remember(&mut self, trial: TrialKey, found: JsonTypes, choice: Option<usize>) {
        // Outside a trial nothing is read twice, and a scalar is cheap to read again.
        if !self.policy.keeps_issues() && found.has(JsonTypes::CONTAINER) {
            self.branch_cache.remember(trial, choice);
        }
    }

    /// How each branch does that has the type of the value, or takes it with a repair.
    #[cold]
    fn score_branches(
        &mut self,
        union: &Union,
        found: JsonTypes,
        visit: Visit<'_>,
    ) -> Result<Vec<(usize, Fit)>, Rejected> {
        let (before, mut scores) = (self.log.score, Vec::new());
        let may_repair = self.may_repair_in(union, found);
        for (index, branch) in union.branches.iter().enumerate() {
            let has_type = branch.types().has(found);
            if !has_type && !may_repair {
                continue;
            }
            let fit = self.preview(self.policy.in_mode(IssueMode::Score), |this| {
                match visit(this, index, branch) {
                    Ok(()) => this.log.score.success_since(before),
                    Err(_) => this.log.score.failure_since(before),
                }
            })?;
            if has_type || matches!(fit, Fit::Valid { .. }) {
                scores.push((index, fit));
            }
        }
        Ok(scores)
    }
}
