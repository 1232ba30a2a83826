//! Chooses a union's branch: by type, by tag, or else by trying them.

mod choices;
mod tag;
mod tally;

pub(super) use choices::Choices;
use choices::Occasion;
use tally::Fit;
pub(super) use tally::Tally;

use super::{Decoder, Failed, Latitude, Mode, Step, Visit};
use crate::issue::Code;
use crate::shape::{Dispatch, JsonTypes, NodeKind, Shape, Union};

impl Decoder<'_> {
    /// Visits the branch that fits, last. One that fits with `first_try` for latitude beats an
    /// earlier one that needs more.
    pub(super) fn union(&mut self, shape: &Shape, first_try: Latitude, visit: Visit<'_>) -> Step {
        let NodeKind::Union(union) = shape.kind() else {
            return Err(self.misfit());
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
        found != JsonTypes::ARRAY && union.branches.iter().any(|b| allowed(b) && is_other(b))
    }

    fn visit_branch(
        &mut self,
        shape: &Shape,
        union: &Union,
        branch: usize,
        visit: Visit<'_>,
    ) -> Step {
        let (is_scalar, kept) = (
            !self.reader.peek()?.has(JsonTypes::CONTAINER),
            self.log.issues.len(),
        );
        let logged = self.log.len();
        let result = visit(self, branch, &union.branches[branch]);
        // For a lone scalar, the other branches are worth knowing too.
        if is_scalar
            && !union.typeless
            && self.log.len() == logged + 1
            && let Some(issue) = self
                .log
                .issues
                .get_mut(kept)
                .filter(|issue| issue.code != Code::Custom)
        {
            issue.expected = shape.expected();
        }
        result
    }

    #[inline(never)]
    fn by_trial(
        &mut self,
        shape: &Shape,
        union: &Union,
        first_try: Latitude,
        visit: Visit<'_>,
    ) -> Step {
        let found = self.reader.peek()?;
        let occasion = Occasion::new(self.reader.at, shape, self.policy);
        let choice = match self.choices.recall(occasion) {
            Some(known) => known,
            None => {
                let exact = self.policy.probing(first_try);
                for (index, branch) in union.branches.iter().enumerate() {
                    if branch.types().has(found)
                        && self
                            .attempt(exact, |this| visit(this, index, branch))?
                            .is_some()
                    {
                        self.remember(occasion, found, Some(index));
                        return Ok(());
                    }
                }
                let choice = match self.policy == exact {
                    true => None,
                    false => self.best_branch(union, found, visit)?.map(|best| best.0),
                };
                self.remember(occasion, found, choice);
                choice
            }
        };
        match choice {
            Some(branch) => self.visit_branch(shape, union, branch, visit),
            None => Err(self.wrong_type(shape)),
        }
    }

    fn remember(&mut self, occasion: Occasion, found: JsonTypes, choice: Option<usize>) {
        // Outside a trial nothing is read twice, and a scalar is cheap to read again.
        if !self.policy.keeps_issues() && found.has(JsonTypes::CONTAINER) {
            self.choices.remember(occasion, choice);
        }
    }

    /// The valid branch that changes least, or else the invalid one that comes closest.
    #[cold]
    fn best_branch(
        &mut self,
        union: &Union,
        found: JsonTypes,
        visit: Visit<'_>,
    ) -> Result<Option<(usize, Fit)>, Failed> {
        let (before, mut best) = (self.log.tally, None);
        let may_repair = self.may_repair_in(union, found);
        for (index, branch) in union.branches.iter().enumerate() {
            let has_type = branch.types().has(found);
            if !has_type && !may_repair {
                continue;
            }
            let fit = self.preview(self.policy.in_mode(Mode::Score), |this| {
                match visit(this, index, branch) {
                    Ok(()) => this.log.tally.success_since(before),
                    Err(_) => this.log.tally.failure_since(before),
                }
            })?;
            if (has_type || matches!(fit, Fit::Valid { .. }))
                && best.is_none_or(|(_, best)| fit > best)
            {
                best = Some((index, fit));
            }
        }
        Ok(best)
    }
}
