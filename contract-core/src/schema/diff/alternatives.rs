//! Types, enums, nullability and unions: each alternative of the producer needs a counterpart in
//! the consumer (see [`compare`](super::compare) for these two roles).

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::compare::{Comparison, Goal};
use super::witness::as_candidates;
use super::{Change, Impact, Side};
use crate::shape::{NodeKind, Notes, Shape, printable, quote_value};

/// In a larger union, a trial of the likeliest counterpart is cheaper than ranking every branch.
const MANY_ALTERNATIVES: usize = 32;

/// A shape as a flat union: its constants (enum members, booleans and null), and its other branches.
#[derive(Default)]
struct Alternatives {
    constants: Vec<Value>,
    shapes: Vec<Shape>,
}

impl Alternatives {
    fn of(shape: &Shape) -> Self {
        let mut found = Self::default();
        found
            .constants
            .extend(shape.resolved().node.nullable.then_some(Value::Null));
        // The notes and assertions at the top have been compared already.
        let is_plain_link = shape.node.nullable && matches!(shape.kind(), NodeKind::Link(_));
        let top = if is_plain_link {
            shape.clone()
        } else {
            shape.resolved()
        };
        let top = top.edit(|node| {
            (node.notes, node.also, node.nullable) = (Notes::default(), Vec::new(), false);
            (node.secret, node.secret_default) = (false, None);
        });
        found.flatten(&top);
        found
    }

    fn flatten(&mut self, shape: &Shape) {
        match shape.kind() {
            NodeKind::Never => {}
            NodeKind::Null | NodeKind::Void => self.constants.push(Value::Null),
            NodeKind::Boolean => self.constants.extend([true.into(), false.into()]),
            NodeKind::Enum(members) => self.constants.extend(members.values.iter().cloned()),
            NodeKind::Union(union) => union.branches.iter().for_each(|branch| self.add(branch)),
            _ => self.keep_whole(shape),
        }
    }

    /// A branch that is a link, or has rules of its own, stays whole.
    fn add(&mut self, branch: &Shape) {
        self.constants
            .extend(branch.node.nullable.then_some(Value::Null));
        let has_assertions = !branch.node.also.is_empty() || branch.counts_branches();
        if has_assertions && !matches!(branch.kind(), NodeKind::Never) {
            self.keep_whole(branch);
        } else {
            self.flatten(branch);
        }
    }

    fn keep_whole(&mut self, shape: &Shape) {
        self.shapes.push(match shape.node.nullable {
            true => shape.clone().edit(|node| node.nullable = false),
            false => shape.clone(),
        });
    }

    /// The index in `shapes` for each type name; `None` for a name that repeats.
    fn by_name(&self) -> HashMap<Arc<str>, Option<usize>> {
        let mut positions = HashMap::new();
        for (position, shape) in self.shapes.iter().enumerate() {
            if let Some(name) = type_name(shape) {
                positions
                    .entry(name)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(position));
            }
        }
        positions
    }
}

fn type_name(shape: &Shape) -> Option<Arc<str>> {
    target(shape).notes().name.clone()
}

/// What `shape` refers to, without the copy that resolving makes.
fn target(shape: &Shape) -> Shape {
    shape
        .linked()
        .map_or_else(|| shape.clone(), |next| target(&next))
}

fn value_list(values: &[Value]) -> String {
    printable(
        &Vec::from_iter(values.iter().map(quote_value)).join(", "),
        300,
    )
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

fn is_related(a: &Shape, b: &Shape) -> bool {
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

impl Comparison<'_> {
    pub(super) fn alternatives(&mut self, old: &Shape, new: &Shape) {
        let (producer, consumer) = self.producer_first(old, new);
        let (produced, consumed) = (Alternatives::of(producer), Alternatives::of(consumer));
        if !old.types().has(new.types()) {
            let message = format!(
                "was {}, is {}",
                printable(&old.expected(), 200),
                printable(&new.expected(), 200)
            );
            return self.record_with_samples_of(
                Impact::breaking_if(!(produced.constants.is_empty() && produced.shapes.is_empty())),
                message,
                producer,
            );
        }
        let (lost, gained) = self.producer_first("no longer", "now");
        let verb = if self.side == Side::Input {
            "accepts"
        } else {
            "may return"
        };
        let missing = |from: &Alternatives, has: &Shape, other: &Shape| {
            Vec::from_iter(
                from.constants
                    .iter()
                    .filter(|value| has.accepts(value) && !other.accepts(value))
                    .cloned(),
            )
        };
        let (refused, extra) = (
            missing(&produced, producer, consumer),
            missing(&consumed, consumer, producer),
        );
        if !refused.is_empty() {
            self.record_with_witness(
                Impact::Breaking,
                format!("{lost} {verb} {}", value_list(&refused)),
                |_| as_candidates(refused),
            );
        }
        if !extra.is_empty() {
            self.record(
                Impact::Safe,
                format!("{gained} {verb} {}", value_list(&extra)),
            );
        }
        self.compare_shape_alternatives(
            &produced,
            &consumed,
            [lost, gained].map(|when| format!("{when} {verb}")),
        );
    }

    fn compare_shape_alternatives(
        &mut self,
        produced: &Alternatives,
        consumed: &Alternatives,
        [lost, gained]: [String; 2],
    ) {
        let (mut paired, by_name) = (vec![false; consumed.shapes.len()], consumed.by_name());
        // The index after the last counterpart, so that one inserted alternative does not displace all others.
        let mut position = 0;
        for alternative in &produced.shapes {
            if !self.spend(0) {
                return;
            }
            let same_name = type_name(alternative).and_then(|name| *by_name.get(&name)?);
            let same_name =
                same_name.filter(|index| is_related(alternative, &consumed.shapes[*index]));
            let counterpart = same_name.map(|index| (index, None));
            let Some((index, tried)) =
                counterpart.or_else(|| self.counterpart(alternative, position, &consumed.shapes))
            else {
                let message = format!("{lost} {}", printable(&alternative.expected(), 200));
                self.record_with_samples_of(Impact::Breaking, message, alternative);
                continue;
            };
            (paired[index], position) = (true, index + 1);
            match tried.filter(|_| matches!(self.goal, Goal::Trial { .. })) {
                // Comparing again would double the work at each level of nested unions.
                Some(changes) => self.changes.extend(changes),
                None => {
                    let (old, new) = self.producer_first(alternative, &consumed.shapes[index]);
                    self.pair(old, new);
                }
            }
        }
        for (other, _) in consumed
            .shapes
            .iter()
            .zip(paired)
            .filter(|(_, paired)| !paired)
        {
            self.record(
                Impact::Safe,
                format!("{gained} {}", printable(&other.expected(), 200)),
            );
        }
    }

    /// The index in `others` of the consumer's branch that is closest to `alternative`. It comes with
    /// the changes between the two, if choosing took a trial. `position` is the likeliest index.
    fn counterpart(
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
        let distances = Vec::from_iter(others.iter().map(distance));
        let least = Some(*distances.iter().flatten().min()?);
        let mut nearest = Vec::from_iter((0..others.len()).filter(|at| distances[*at] == least));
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

    fn pair(&mut self, old: &Shape, new: &Shape) {
        let is_simple = |shape: &Shape| {
            shape.node.also.is_empty()
                && !shape.node.secret
                && shape.notes().description.is_none()
                && !matches!(shape.kind(), NodeKind::Link(_) | NodeKind::Union(_))
        };
        if !is_simple(old) || !is_simple(new) {
            return self.shapes(old, new);
        }
        let (producer, consumer) = self.producer_first(old, new);
        match (old.kind(), new.kind()) {
            (NodeKind::Any, NodeKind::Any) => {}
            (NodeKind::Number(before), NodeKind::Number(after)) => self.numbers(before, after),
            (NodeKind::String(before), NodeKind::String(after)) => self.strings(before, after),
            (NodeKind::Array(before), NodeKind::Array(after)) => {
                self.arrays(producer, before, after)
            }
            (NodeKind::Object(before), NodeKind::Object(after)) => {
                self.objects(producer, before, after)
            }
            _ => {
                let message = format!(
                    "was {}, is {}",
                    printable(&old.expected(), 200),
                    printable(&new.expected(), 200)
                );
                self.record_with_samples_of(
                    Impact::breaking_if(!consumer.is_any()),
                    message,
                    producer,
                );
            }
        }
    }
}
