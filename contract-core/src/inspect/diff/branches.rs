//! Finds the branch of the consumer's union that a branch of the producer should be compared with.
//! See [`compare`](super::compare) for "producer" and "consumer".

use super::compare::{Comparison, Goal};
use super::{Change, Impact};
use crate::shape::{NodeKind, Shape, printable};

/// In a larger union, a trial of the likeliest counterpart is cheaper than ranking every branch.
const MANY_ALTERNATIVES: usize = 32;

/// What `shape` refers to, without the copy that resolving makes.
pub(super) fn target(shape: &Shape) -> Shape {
    shape
        .linked()
        .map_or_else(|| shape.clone(), |next| target(&next))
}

/// Whether two objects have the same tag; `None` if no property is a constant in both.
fn share_tag(a: &Shape, b: &Shape) -> Option<bool> {
    let (a, b) = (target(a), target(b));
    let (NodeKind::Object(a), NodeKind::Object(b)) = (a.kind(), b.kind()) else {
        return None;
    };
    a.properties.iter().find_map(|alternative| {
        match (
            alternative.shape.kind(),
            b.property(&alternative.name)?.shape.kind(),
        ) {
            (NodeKind::Enum(alternative), NodeKind::Enum(other))
                if alternative.values.len() == 1 && other.values.len() == 1 =>
            {
                Some(alternative.values == other.values)
            }
            _ => None,
        }
    })
}

/// Whether some value could fit both shapes, judging by their types and tags.
pub(super) fn is_related(a: &Shape, b: &Shape) -> bool {
    a.types().has(b.types()) && share_tag(a, b) != Some(false)
}

/// How many properties only one of two objects has.
fn unshared_keys(a: &Shape, b: &Shape) -> usize {
    let (a, b) = (target(a), target(b));
    let (NodeKind::Object(a), NodeKind::Object(b)) = (a.kind(), b.kind()) else {
        return 0;
    };
    let shared = a
        .properties
        .iter()
        .filter(|property| b.find(&property.name).is_some())
        .count();
    (a.properties.len() + b.properties.len()).saturating_sub(2 * shared)
}

/// Whether `shape` takes any value, or any keys without declaring one.
fn is_free_form(shape: &Shape) -> bool {
    match target(shape).kind() {
        NodeKind::Object(object) => object.properties.is_empty(),
        other => matches!(other, NodeKind::Any),
    }
}

impl Comparison<'_> {
    /// The index in `others` of the consumer's branch that is closest to `alternative`. It comes with
    /// the changes between the two, if choosing took a trial. `position` is the likeliest index.
    pub(super) fn counterpart(
        &mut self,
        alternative: &Shape,
        position: usize,
        others: &[Shape],
    ) -> Option<(usize, Option<Vec<Change>>)> {
        // Keys first: an unrelated open object would seem to cover anything.
        let distance = |other: &Shape| {
            is_related(alternative, other).then(|| unshared_keys(alternative, other))
        };
        let mut ranked = Vec::new();
        // Adds a trial of one branch to the ranking, and returns whether nothing has changed.
        let is_unchanged = |this: &mut Self, ranked: &mut Vec<_>, index: usize| {
            let (old, new) = this.producer_first(alternative, &others[index]);
            let changes = this.trial(old, new);
            let is_unchanged = changes.is_empty();
            ranked.push((index, changes));
            is_unchanged
        };
        // Most alternatives stay as and where they were, which spares looking at all the others.
        if others.len() > MANY_ALTERNATIVES
            && others.get(position).and_then(distance) == Some(0)
            && is_unchanged(self, &mut ranked, position)
        {
            return Some((position, Some(Vec::new())));
        }
        self.spend(others.len() / MANY_ALTERNATIVES);
        let distances = others.iter().map(distance).collect::<Vec<_>>();
        let least = Some(*distances.iter().flatten().min()?);
        let mut nearest = (0..others.len())
            .filter(|at| distances[*at] == least)
            .collect::<Vec<_>>();
        if let ([only], []) = (&nearest[..], &ranked[..]) {
            return Some((*only, None));
        }
        nearest.sort_by_key(|index| *index != position);
        for &index in &nearest[ranked.len()..] {
            if is_unchanged(self, &mut ranked, index) {
                break;
            }
        }
        let best = ranked.into_iter().min_by_key(|(_, changes)| {
            let breaks = changes.iter().filter(|it| it.impact == Impact::Breaking);
            (breaks.count(), changes.len())
        });
        best.map(|(index, changes)| (index, Some(changes)))
    }

    /// Compares `alternative` with `others[closest]`, and returns the index of the branch that it
    /// was compared with in the end.
    ///
    /// A value that the closest branch refuses may fit another branch. So a break without a witness
    /// is withdrawn if one other branch accepts all of `alternative`. Otherwise it is undecided, as
    /// several branches may share the values between them.
    pub(super) fn compare_with_branch(
        &mut self,
        alternative: &Shape,
        others: &[Shape],
        closest: usize,
    ) -> usize {
        let start = self.checkpoint();
        let (old, new) = self.producer_first(alternative, &others[closest]);
        self.pair(old, new);
        let found = &self.changes[start.changes..];
        if others.len() == 1
            || matches!(self.goal, Goal::Trial { .. })
            || found.iter().all(|change| change.impact != Impact::Breaking)
            || found.iter().any(|change| change.witness.is_some())
        {
            return closest;
        }
        self.spend(others.len() / MANY_ALTERNATIVES);
        let is_rival =
            |index: &usize| *index != closest && is_related(alternative, &others[*index]);
        let rivals = (0..others.len()).filter(is_rival).collect::<Vec<_>>();
        if self.goal == Goal::Proof {
            // The visits of the failed pair must not count as proven.
            self.roll_back(start);
            self.record(Impact::Breaking, String::new());
        }
        let covering = rivals.iter().copied().find(|index| {
            let (old, new) = self.producer_first(alternative, &others[*index]);
            self.can_prove() && self.is_proven_safe(old, new)
        });
        let Some(covering) = covering else {
            if !rivals.is_empty() {
                let found = self.changes[start.changes..].iter_mut();
                found
                    .filter(|change| change.impact == Impact::Breaking)
                    .for_each(Change::mark_undecided);
            }
            return closest;
        };
        self.roll_back(start);
        let (old, new) = self.producer_first(alternative, &others[covering]);
        // A free-form branch takes each property as it comes, so none of them counts as removed.
        if is_free_form(&others[covering]) && !alternative.holds_default() {
            let [before, after] = [old, new].map(|shape| printable(&shape.expected(), 200));
            self.record(Impact::Safe, format!("was {before}, is {after}"));
        } else if self.goal == Goal::Report {
            self.pair(old, new);
        }
        covering
    }
}
