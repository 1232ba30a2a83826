//! Chooses a union's branch: by type, by tag, or else by trying them.

use contract_text::spelling::closest;

use super::keys::rename_advice;
use super::{Cursor, Decoder, FAILED, Failed, Mode, Policy, Step, Visit};
use crate::issue::{Code, Issue, quote};
use crate::shape::{Dispatch, JsonTypes, Members, NodeKind, Repairs, Shape, Union};

/// A union at a place in the input, under a policy. Remembering its choice is what keeps nested
/// unions from taking exponential time.
pub(super) type Place = (usize, usize, Policy);

/// How a branch did when every issue was counted.
struct Score {
    branch: usize,
    valid: bool,
    mends: usize,
    closeness: i64,
}

impl<'a> Decoder<'a> {
    /// Visits the branch that fits, last. With `literal_first`, a branch that takes the value
    /// unchanged beats an earlier one that drops a null.
    pub(crate) fn union(&mut self, shape: &Shape, literal_first: bool, visit: Visit<'_>) -> Step {
        let NodeKind::Union(union) = shape.kind() else {
            return Err(self.misfit());
        };
        let pinned = union.pinned.or((union.branches.len() == 1).then_some(0));
        self.nested(|this| {
            let found = this.peek()?;
            let mut fitting =
                (0..union.branches.len()).filter(|&i| union.branches[i].types().has(found));
            let chosen = match (pinned, found, shape.dispatch()) {
                (Some(branch), ..) => branch,
                (_, JsonTypes::OBJECT, Dispatch::Tag { .. } | Dispatch::Key { .. }) => {
                    this.by_tag(shape, union, visit)?
                }
                _ => match (fitting.next(), fitting.next()) {
                    (Some(only), None) if !this.may_repair_in(union, found) => only,
                    (first, _) => {
                        return this.by_trial(shape, union, first.is_some(), literal_first, visit);
                    }
                },
            };
            this.visit_branch(shape, union, chosen, visit)
        })
    }

    /// Whether a repair could make a value fit a branch of another type.
    fn may_repair_in(&self, union: &Union, found: JsonTypes) -> bool {
        let allowed =
            |branch: &Shape| self.policy.repairs.with(branch.node.repairs) != Repairs::NONE;
        let is_other =
            |branch: &Shape| !branch.types().has(found) && branch.types() != JsonTypes::NULL;
        !self.policy.frozen
            && found != JsonTypes::ARRAY
            && union.branches.iter().any(|b| is_other(b) && allowed(b))
    }

    fn visit_branch(
        &mut self,
        shape: &Shape,
        union: &Union,
        branch: usize,
        visit: Visit<'_>,
    ) -> Step {
        let (is_scalar, kept) = (
            !self.peek()?.has(JsonTypes::CONTAINER),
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
        any_fits: bool,
        literal_first: bool,
        visit: Visit<'_>,
    ) -> Step {
        if !any_fits
            && let Some(result) =
                self.repair(shape, &mut |inner| inner.union(shape, literal_first, visit))?
        {
            return result;
        }
        let found = self.peek()?;
        let place = (self.at.place(), shape.id(), self.policy);
        let choice = match self
            .choices
            .as_ref()
            .and_then(|choices| choices.get(&place))
        {
            Some(&known) => known,
            None => {
                let exact = if literal_first {
                    self.policy.literal()
                } else {
                    Policy {
                        like_serde: true,
                        ..self.policy.exact()
                    }
                };
                for (index, branch) in union.branches.iter().enumerate() {
                    if branch.types().has(found)
                        && self
                            .attempt(exact, |this| visit(this, index, branch))?
                            .is_some()
                    {
                        self.remember(place, found, Some(index));
                        return Ok(());
                    }
                }
                let is_settled = self.policy == exact;
                let choice = if is_settled {
                    None
                } else {
                    self.best_branch(union, found, visit)?.map(|s| s.branch)
                };
                self.remember(place, found, choice);
                choice
            }
        };
        match choice {
            Some(branch) => self.visit_branch(shape, union, branch, visit),
            None => Err(self.wrong_type(shape)),
        }
    }

    fn remember(&mut self, place: Place, found: JsonTypes, choice: Option<usize>) {
        // Outside a trial nothing is read twice, and a scalar is cheap to read again.
        if self.policy.mode != Mode::Report && found.has(JsonTypes::CONTAINER) {
            self.choices.get_or_insert_default().insert(place, choice);
        }
    }

    /// The valid branch that changes least, or else the invalid one that comes closest.
    #[cold]
    fn best_branch(
        &mut self,
        union: &Union,
        found: JsonTypes,
        visit: Visit<'_>,
    ) -> Result<Option<Score>, Failed> {
        let rank = |score: &Score| {
            (
                score.valid,
                if score.valid {
                    -(score.mends as i64)
                } else {
                    score.closeness
                },
            )
        };
        let (before, mut best) = (self.log.tally, None::<Score>);
        for (index, branch) in union.branches.iter().enumerate() {
            let fits = branch.types().has(found);
            if !fits && !self.may_repair_in(union, found) {
                continue;
            }
            let (valid, after) = self.preview(
                Policy {
                    mode: Mode::Score,
                    ..self.policy
                },
                |this| (visit(this, index, branch).is_ok(), this.log.tally),
            )?;
            let (mends, closeness) = (
                after.mends - before.mends,
                after.closeness - before.closeness,
            );
            let score = Score {
                branch: index,
                valid,
                mends,
                closeness,
            };
            if (valid || fits) && best.as_ref().is_none_or(|best| rank(&score) > rank(best)) {
                best = Some(score);
            }
        }
        Ok(best)
    }

    /// Looks ahead for the tag, which may be anywhere in the object, and comes back.
    fn by_tag(&mut self, shape: &Shape, union: &Union, visit: Visit<'_>) -> Result<usize, Failed> {
        let (key, tags, branches) = match shape.dispatch() {
            Dispatch::Tag {
                key,
                tags,
                branches,
            } => (Some(key), tags, branches),
            Dispatch::Key { tags, branches } => (None, tags, branches),
            Dispatch::None => return Err(self.misfit()),
        };
        let NodeKind::Enum(members) = tags.kind() else {
            return Err(self.misfit());
        };
        let mut tag_at = None;
        let found = self.preview(self.policy, |this| {
            this.in_object(|this, entries| {
                while let Some(sent) = this.next_key(entries)? {
                    match key {
                        Some(key) if **key == *sent => {
                            tag_at = Some(this.at);
                            return Ok(this.find_member(members).ok().flatten());
                        }
                        None if members.find_name(&sent).is_some() => {
                            return Ok(members.find_name(&sent));
                        }
                        _ => this.skip()?,
                    }
                }
                Ok(None)
            })
        })??;
        if let Some(index) = found {
            return Ok(branches[index]);
        }
        if self.may_repair_tag(union)
            && let Some(best) = self
                .best_branch(union, JsonTypes::OBJECT, visit)?
                .filter(|s| s.valid)
        {
            return Ok(best.branch);
        }
        self.log.tally.closeness -= 1000;
        match (key, tag_at) {
            (Some(key), None) => self.missing(key, |this| {
                let mut issue = Issue::new(Code::Missing, tags.expected());
                let sent = this.first_keys();
                issue.advice = closest(key, sent.iter().map(String::as_str))
                    .map(|sent| rename_advice(sent, key).into());
                issue
            }),
            _ => self.fault(|this| {
                this.unknown_tag(shape, tags, members, key.map(|key| &**key).zip(tag_at))
            }),
        };
        Err(self.abandon(FAILED))
    }

    fn may_repair_tag(&self, union: &Union) -> bool {
        let allows =
            |branch: &Shape| self.policy.repairs.with(branch.node.repairs) != Repairs::NONE;
        !self.policy.frozen && union.branches.iter().any(allows)
    }

    fn unknown_tag(
        &mut self,
        shape: &Shape,
        tags: &Shape,
        members: &Members,
        tag: Option<(&str, Cursor<'a>)>,
    ) -> Issue {
        let (mut issue, sent) = match tag {
            Some((key, at)) => {
                let found = format!("{}: {}", quote(key), self.glimpse(at, self.policy.secret));
                let expected = format!("an object whose {} is {}", quote(key), tags.expected());
                (
                    Issue::new(Code::NoMatch, expected).finding(found),
                    self.string_at(at).map(String::from),
                )
            }
            None => {
                let sent = self.first_keys().into_iter().next();
                let found = sent.as_deref().map_or("an object".to_owned(), |key| {
                    format!("the key {}", quote(key))
                });
                let mut expected = format!("an object whose only key is {}", tags.expected());
                expected += &format!("; in full, {}", shape.expected());
                (Issue::new(Code::NoMatch, expected).finding(found), sent)
            }
        };
        let sent = sent.filter(|_| !self.policy.secret);
        issue.suggestion = sent
            .and_then(|sent| closest(&sent, members.names()))
            .map(Into::into);
        issue
    }

    /// The first keys of the object here, which is left unread.
    fn first_keys(&mut self) -> Vec<String> {
        let (start, mut keys) = (self.at, Vec::new());
        // An error is fatal, and has been recorded.
        let _ = self.in_object(|this, entries| {
            while keys.len() < 12
                && !this.policy.secret
                && let Some(key) = this.next_key(entries)?
            {
                keys.push(key.into_owned());
                this.skip()?;
            }
            Ok(())
        });
        self.at = start;
        keys
    }
}
