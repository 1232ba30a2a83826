//! Types, enums, nullability and unions: each alternative of the producer needs a counterpart in
//! the consumer (see [`compare`](super::compare) for these two roles).

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::branches::{is_related, target};
use super::compare::{Comparison, Goal, has_dependencies};
use super::witness::as_candidates;
use super::{Impact, Side};
use crate::shape::{NodeKind, Notes, Shape, printable, quote_value};

/// How many of an enum's members are tried against a shape that the enum has replaced.
const FIRST_CONSTANTS: usize = 16;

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
            if let NodeKind::Object(object) = &mut node.kind {
                object.dependencies.clear();
            }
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
        self.shapes.push(if shape.node.nullable {
            shape.clone().edit(|node| node.nullable = false)
        } else {
            shape.clone()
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

fn value_list(values: &[Value]) -> String {
    printable(
        &values
            .iter()
            .map(quote_value)
            .collect::<Vec<_>>()
            .join(", "),
        300,
    )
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
            let has_values = !(produced.constants.is_empty() && produced.shapes.is_empty());
            self.record_with_samples_of(Impact::breaking_if(has_values), message, producer);
            return;
        }
        let (lost, gained) = self.producer_first("no longer", "now");
        let verb = if self.side == Side::Input {
            "accepts"
        } else {
            "may return"
        };
        let missing = |from: &Alternatives, has: &Shape, other: &Shape| {
            from.constants
                .iter()
                .filter(|value| has.accepts(value) && !other.accepts(value))
                .cloned()
                .collect::<Vec<_>>()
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
                let change = self.record_with_samples_of(Impact::Breaking, message, alternative);
                // The consumer's constants may list every value of a small range.
                if change.witness.is_none()
                    && consumed
                        .constants
                        .iter()
                        .take(FIRST_CONSTANTS)
                        .any(|it| alternative.accepts(it))
                {
                    change.mark_undecided();
                }
                continue;
            };
            let index = match tried.filter(|_| matches!(self.goal, Goal::Trial { .. })) {
                // Comparing again would double the work at each level of nested unions.
                Some(changes) => {
                    self.changes.extend(changes);
                    index
                }
                None => self.compare_with_branch(alternative, &consumed.shapes, index),
            };
            (paired[index], position) = (true, index + 1);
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

    /// Compares one alternative of the old shape with one of the new shape.
    pub(super) fn pair(&mut self, old: &Shape, new: &Shape) {
        let is_simple = |shape: &Shape| {
            shape.node.also.is_empty()
                && !has_dependencies(shape)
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
                self.arrays(producer, before, after);
            }
            (NodeKind::Object(before), NodeKind::Object(after)) => {
                self.objects(producer, before, after);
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
