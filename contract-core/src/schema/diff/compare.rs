//! Walks two shapes side by side.
//!
//! For an input the old shape's values are the ones that must stay valid; for an output, the new
//! shape's. That side is the "source" here, and the other the "judge".

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::Value;

use super::{Change, Impact, Side};
use crate::issue::pointer_step;
use crate::issue::{bounds_text, length_text, printable, quote, quote_value};
use crate::schema::sample::{Sampler, numbers_near, strings_of};
use crate::shape::{ANY, Assertion, Length, Limit, NodeKind, Num, NumberRules, Shape, StringRules};

/// Past this many pairs of nodes, or this deep, the rest counts as undecided.
const FUEL: usize = 200_000;
const DEPTH: usize = 100;

pub(super) const UNDECIDED: &str =
    "; whether this narrows or widens cannot be decided, so it counts as breaking";

/// A step into a container of the source.
pub(super) enum Step {
    Key(Shape, String, bool),
    Item(Shape, usize, bool),
}

pub(super) struct Comparison<'s> {
    pub side: Side,
    roots: [&'s Shape; 2],
    trail: Vec<Step>,
    pub changes: Vec<Change>,
    /// Pairs with a link that have been entered: recursion ends at them, and a change in a
    /// recursive type is told once.
    visited: HashSet<[usize; 2]>,
    /// Only the verdict is wanted, so no witness is built.
    is_trial: bool,
    /// A rule above looks at which keys are there.
    pub under_rules: bool,
    fuel: usize,
    depth: usize,
}

pub(super) fn changes(old: &Shape, new: &Shape, side: Side) -> Vec<Change> {
    let (trail, changes, visited) = (Vec::new(), Vec::new(), HashSet::new());
    let mut comparison = Comparison {
        side,
        roots: [old, new],
        trail,
        changes,
        visited,
        is_trial: false,
        under_rules: false,
        fuel: FUEL,
        depth: 0,
    };
    if old.to_schema() != new.to_schema() {
        comparison.shapes(old, new);
    }
    let mut seen = HashSet::new();
    comparison
        .changes
        .retain(|change| seen.insert((change.path.clone(), change.message.clone())));
    comparison.changes
}

impl Comparison<'_> {
    /// Orders an old and a new thing as source and judge; or the reverse.
    pub fn by_role<T>(&self, old: T, new: T) -> (T, T) {
        if self.side == Side::Input {
            (old, new)
        } else {
            (new, old)
        }
    }

    pub fn note(&mut self, impact: Impact, message: String) {
        let step = |step: &Step| match step {
            Step::Key(_, key, true) => format!("/{}", pointer_step(key)),
            Step::Item(_, index, true) => format!("/{index}"),
            _ => "/*".to_owned(),
        };
        let path = self.trail.iter().map(step).collect();
        self.changes.push(Change {
            tool: None,
            side: Some(self.side),
            path,
            impact,
            message,
            witness: None,
        });
    }

    /// Records a change. If it `breaks`, `candidates` gives source values for this place that
    /// may show it; `None` among them leaves the key out.
    pub fn report(
        &mut self,
        breaks: bool,
        message: String,
        candidates: impl FnOnce(&mut Sampler) -> Vec<Option<Value>>,
    ) {
        self.note(
            if breaks {
                Impact::Breaking
            } else {
                Impact::Safe
            },
            message,
        );
        if breaks && !self.is_trial {
            let mut wholes = candidates(&mut Sampler::new())
                .into_iter()
                .filter_map(|local| self.embed(local));
            let witness = wholes.find(|whole| self.is_witness(whole));
            self.changes
                .last_mut()
                .into_iter()
                .for_each(|change| change.witness.clone_from(&witness));
        }
    }

    /// [`report`](Self::report), trying the source's plainest values.
    pub fn report_on(&mut self, breaks: bool, message: String, source: &Shape) {
        self.report(breaks, message, |sampler| present(sampler.several(source)));
    }

    fn embed(&self, local: Option<Value>) -> Option<Value> {
        let mut sampler = Sampler::new();
        let wrap = |inner: Option<Value>, step: &Step| match step {
            Step::Key(owner, key, _) => {
                let NodeKind::Object(object) = owner.kind() else {
                    return None;
                };
                let mut map = sampler.object(object, object.count.min)?;
                map.retain(|known, _| known != key || inner.is_some());
                map.extend(inner.map(|inner| (key.clone(), inner)));
                Some(Some(map.into()))
            }
            Step::Item(owner, index, _) => {
                let NodeKind::Array(array) = owner.kind() else {
                    return None;
                };
                let mut items = sampler.array(array, array.length.min.max(index + 1))?;
                items[*index] = inner?;
                Some(Some(items.into()))
            }
        };
        self.trail.iter().rev().try_fold(local, wrap)?
    }

    fn is_witness(&self, value: &Value) -> bool {
        let (source, judge) = self.by_role(self.roots[0], self.roots[1]);
        source.accepts(value)
            && match self.side {
                Side::Input => judge.decode(value).is_err(),
                Side::Output => judge.check_output(value).is_err(),
            }
    }

    pub fn under(&mut self, step: Step, compare: impl FnOnce(&mut Self)) {
        self.trail.push(step);
        compare(self);
        self.trail.pop();
    }

    /// The changes between two shapes, which are not recorded.
    pub fn trial(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let (kept, visited, was_trial) = (self.changes.len(), self.visited.clone(), self.is_trial);
        self.is_trial = true;
        self.shapes(old, new);
        self.is_trial = was_trial;
        // Pairs found equal stay visited, or each level of nested unions would double the work.
        if self.changes.len() > kept {
            self.visited = visited;
        }
        self.changes.split_off(kept)
    }

    /// Whether this pair is new, or has no link and so cannot come round again.
    fn enter(&mut self, old: &Shape, new: &Shape) -> bool {
        let targets = [old.linked(), new.linked()];
        let is_whole = |shape: &Shape| !shape.node.nullable && shape.node.also.is_empty();
        match &targets {
            [Some(a), Some(b)] if is_whole(old) && is_whole(new) => {
                self.visited.insert([a.id(), b.id()])
            }
            _ => true,
        }
    }

    pub fn shapes(&mut self, old: &Shape, new: &Shape) {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 || self.depth >= DEPTH {
            if self
                .changes
                .last()
                .is_none_or(|last| !last.message.starts_with("too large"))
            {
                self.note(Impact::Breaking, format!("too large to compare{UNDECIDED}"));
            }
            return;
        }
        self.notes(&old.resolved(), &new.resolved());
        if self.enter(old, new) {
            let (outer, judge) = (self.under_rules, self.by_role(old, new).1.resolved());
            self.under_rules |= !judge.node.also.is_empty() || judge.counts_branches();
            self.depth += 1;
            self.assertions(old, new);
            self.alternatives(old, new);
            self.under_rules = outer;
            self.depth -= 1;
        }
    }

    fn notes(&mut self, old: &Shape, new: &Shape) {
        let (before, after) = (old.notes(), new.notes());
        if old.valid_default() != new.valid_default() {
            let [before, after] =
                [old, new].map(|shape| shape.valid_default().map_or("none".into(), quote_value));
            self.note(
                Impact::Safe,
                format!(
                    "the default was {before} and is {after}, which changes calls that leave it out"
                ),
            );
        }
        let described = |shape: &Shape| match shape.kind() {
            NodeKind::Enum(members) => {
                Vec::from_iter(members.descriptions.iter().flatten().cloned())
            }
            _ => Vec::new(),
        };
        let aspects = [
            (
                before.description != after.description || described(old) != described(new),
                "the description changed",
            ),
            (before.examples != after.examples, "the examples changed"),
            (
                before.deprecated != after.deprecated,
                if after.deprecated {
                    "now deprecated"
                } else {
                    "no longer deprecated"
                },
            ),
        ];
        aspects
            .iter()
            .filter(|aspect| aspect.0)
            .for_each(|(_, message)| self.note(Impact::Wording, (*message).into()));
    }

    /// `allOf`, `not`, `if`, `contains` and an overlapping `oneOf` are only told equal or not.
    fn assertions(&mut self, old: &Shape, new: &Shape) {
        let [before, after] = [old, new].map(|shape| {
            let shape = shape.resolved();
            let alone = |assertion: &Assertion| {
                ANY.clone()
                    .edit(|node| node.also.push(assertion.clone()))
                    .assertions()
            };
            let overlapping = shape
                .counts_branches()
                .then(|| Shape::from(shape.kind().clone()).assertions());
            Vec::from_iter(shape.node.also.iter().map(alone).chain(overlapping))
        });
        let ((source, _), (has, needs)) = (self.by_role(old, new), self.by_role(&before, &after));
        if let Some(rule) = needs.iter().find(|rule| !has.contains(rule)) {
            let message = format!(
                "the rule {} differs{UNDECIDED}",
                printable(&rule.to_string(), 160)
            );
            self.report_on(true, message, source);
        } else if before.len() != after.len() {
            let verb = if before.len() > after.len() {
                "removed"
            } else {
                "added"
            };
            self.note(Impact::Safe, format!("a combined rule was {verb}"));
        }
    }

    pub fn numbers(&mut self, old: &NumberRules, new: &NumberRules) {
        let (source, judge) = self.by_role(old, new);
        let covers =
            |outer: Option<Limit>, inner: Option<Limit>, inside: Ordering| match (outer, inner) {
                (Some(outer), Some(inner)) if source.integer => {
                    outer.allows(Num::Int(inner.nearest_integer(inside)), inside)
                }
                (Some(outer), Some(inner)) => outer.covers(inner, inside),
                (outer, _) => outer.is_none(),
            };
        let stride = source.step.or(source.integer.then_some(Num::Int(1)));
        let keeps_step = |step: Num| {
            [stride, source.integer.then_some(Num::Int(1))]
                .iter()
                .flatten()
                .any(|own| own.decimal().is_multiple_of(step.decimal()))
        };
        let holds = covers(judge.min, source.min, Ordering::Greater)
            && covers(judge.max, source.max, Ordering::Less)
            && judge
                .step
                .into_iter()
                .chain(judge.integer.then_some(Num::Int(1)))
                .all(keeps_step);
        if old != new {
            let [before, after] = [old, new].map(|r| {
                format!(
                    "{}{}",
                    if r.integer { "an integer" } else { "a number" },
                    bounds_text(r)
                )
            });
            self.report(!holds, format!("was {before}, is {after}"), |_| {
                present(numbers_near(&[old, new]))
            });
        }
    }

    /// `of_length` makes source values with about that many units.
    pub fn lengths(
        &mut self,
        old: Length,
        new: Length,
        unit: &str,
        of_length: impl Fn(&mut Sampler, usize) -> Vec<Value>,
    ) {
        let (source, judge) = self.by_role(old, new);
        if old != new {
            let [before, after] = [old, new].map(|length| {
                length_text(length, unit).unwrap_or(format!("any number of {unit}s"))
            });
            let outside = [
                (source.min < judge.min).then_some(source.min),
                (source.max > judge.max).then(|| source.min.max(judge.max + 1)),
            ];
            let candidates = |sampler: &mut Sampler| {
                present(
                    outside
                        .into_iter()
                        .flatten()
                        .flat_map(|n| of_length(sampler, n))
                        .collect(),
                )
            };
            self.report(
                source.within(judge) != source,
                format!("was {before}, is {after}"),
                candidates,
            );
        }
    }

    pub fn strings(&mut self, old: &StringRules, new: &StringRules) {
        let (source, judge) = self.by_role(old, new);
        self.lengths(old.length, new.length, "character", |_, length| {
            strings_of(source, length)
        });
        let candidates = |_: &mut Sampler| {
            present(
                [0, 1, 9]
                    .into_iter()
                    .flat_map(|more| strings_of(source, source.length.min.saturating_add(more)))
                    .collect(),
            )
        };
        let patterns =
            [old, new].map(|rules| rules.pattern.as_ref().map(|pattern| pattern.source()));
        if patterns[0] != patterns[1] {
            let [before, after] = patterns.map(|pattern| pattern.map_or("none".into(), quote));
            let doubt = if source.pattern.is_some() && judge.pattern.is_some() {
                UNDECIDED
            } else {
                ""
            };
            self.report(
                judge.pattern.is_some(),
                format!("the pattern was {before} and is {after}{doubt}"),
                candidates,
            );
        }
        if old.format != new.format {
            let [before, after] =
                [old, new].map(|rules| rules.format.as_deref().map_or("none".into(), quote));
            let message = format!("the format was {before} and is {after}");
            match (source.known_format, judge.known_format) {
                (None, None) => self.note(Impact::Wording, message),
                (_, enforced) => self.report(enforced.is_some(), message, candidates),
            }
        }
    }
}

pub(super) fn present(values: Vec<Value>) -> Vec<Option<Value>> {
    values.into_iter().map(Some).collect()
}
