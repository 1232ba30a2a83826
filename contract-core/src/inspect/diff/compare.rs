//! Walks two shapes side by side.
//!
//! One shape is the *producer*, whose values get sent, and the other is the *consumer*, which must
//! accept them. For an input, the old shape produces (callers still follow it) and the new one
//! consumes. For an output it is the other way round. A change is breaking if the producer has a
//! value that the consumer refuses.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;

use serde_json::Value;

use super::witness::{self, ContainerStep};
use super::{Change, Impact, Side};
use crate::export::dependency_keywords;
use crate::inspect::sample::weight;
use crate::shape::{ANY, Assertion, NodeKind, Shape, printable};

/// After this many pairs of nodes, the rest counts as undecided. Trials and proofs share a second such
/// budget.
const BUDGET: usize = 200_000;
/// A pair that is nested deeper than this is queued and compared later, which bounds the stack.
const MAX_RECURSION: usize = 50;
/// How many references (`$ref`) deep a trial looks.
const TRIAL_LINKS: usize = 2;

/// Why two shapes are being compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// To list every change, with its path and witness.
    Report,
    /// To prove that the consumer accepts every value of the producer. Unlike a report, a proof
    /// assumes that an open object may hold anything under a key that it does not declare.
    Proof,
    /// To find which branch of the consumer's union is closest to a branch of the producer's. A
    /// trial need not see everything, as the chosen pair is then compared in full.
    Trial { links_left: usize },
}

/// What the enclosing shapes say about the pair that is being compared.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosing {
    /// An enclosing assertion, such as `oneOf` or `if`, may depend on which keys are present.
    pub has_assertions: bool,
    pub is_secret: bool,
    /// An assertion of the producer may rule out the very values that a change seems to break.
    pub producer_has_assertions: bool,
}

struct DeferredPair {
    pair: [Shape; 2],
    path_steps: Vec<ContainerStep>,
    enclosing: Enclosing,
}

/// How far a comparison had come, so that what it found after that can be taken back.
#[derive(Clone, Copy)]
pub(super) struct BeforeTrial {
    pub changes: usize,
    visits: usize,
    deferred: usize,
}

pub(super) struct Comparison<'s> {
    pub side: Side,
    pub roots: [&'s Shape; 2],
    pub path_steps: Vec<ContainerStep>,
    pub changes: Vec<Change>,
    pub goal: Goal,
    pub enclosing: Enclosing,
    pub witness_budget: usize,
    /// The pairs with a reference that have been entered. Recursion ends at such a pair, so a change
    /// in a recursive type is reported once. The shapes are kept alive, as their ids are addresses.
    visited: HashMap<[usize; 2], [Shape; 2]>,
    /// The keys of `visited`, in the order of their entry.
    visit_order: Vec<[usize; 2]>,
    deferred: VecDeque<DeferredPair>,
    budget: usize,
    trial_budget: usize,
    depth: usize,
}

pub(super) fn changes(old: &Shape, new: &Shape, side: Side) -> Vec<Change> {
    let has_same_schema = old.to_schema() == new.to_schema();
    // A secret default is left out of the schema, so equal schemas may still hide a change.
    if has_same_schema && !(old.holds_secret() && new.holds_secret()) {
        return Vec::new();
    }
    let mut comparison = Comparison::new(old, new, side);
    comparison.shapes(old, new);
    while let Some(DeferredPair {
        pair,
        path_steps,
        enclosing,
    }) = comparison.deferred.pop_front()
    {
        (comparison.path_steps, comparison.enclosing) = (path_steps, enclosing);
        comparison.contents(&pair[0], &pair[1]);
    }
    if comparison.budget == 0 {
        comparison.give_up();
    }
    let (mut changes, mut seen) = (comparison.changes, HashSet::new());
    changes.retain(|change| !has_same_schema || change.impact == Impact::Behaviour);
    changes.retain(|change| seen.insert((change.path.clone(), change.message.clone())));
    changes
}

impl<'s> Comparison<'s> {
    fn new(old: &'s Shape, new: &'s Shape, side: Side) -> Self {
        Self {
            side,
            roots: [old, new],
            path_steps: Vec::new(),
            changes: Vec::new(),
            goal: Goal::Report,
            enclosing: Enclosing::default(),
            witness_budget: witness::BUDGET,
            visited: HashMap::new(),
            visit_order: Vec::new(),
            deferred: VecDeque::new(),
            budget: BUDGET,
            trial_budget: BUDGET,
            depth: 0,
        }
    }

    /// Records the worst change that the nodes beyond the budget could hide.
    fn give_up(&mut self) {
        let [old, new] = self.roots;
        self.path_steps.clear();
        if old.assertions() != new.assertions() {
            self.record(Impact::Breaking, "too large to compare".into())
                .mark_undecided();
        } else if self.side == Side::Input && (old.holds_default() || new.holds_default()) {
            let message = "too large to compare; the rules are the same, but a default may not be";
            self.record(Impact::Behaviour, message.into());
        } else {
            let message = "too large to compare; the rules are the same";
            self.record(Impact::Wording, message.into());
        }
    }

    /// Turns `(old, new)` into `(producer, consumer)`. It is its own inverse, so it also turns
    /// `(producer, consumer)` into `(old, new)`.
    pub fn producer_first<T>(&self, old: T, new: T) -> (T, T) {
        match self.side {
            Side::Input => (old, new),
            Side::Output => (new, old),
        }
    }

    pub fn record(&mut self, impact: Impact, message: String) -> &mut Change {
        let index = self.changes.len();
        let steps = self.path_steps.iter().filter(|_| self.goal == Goal::Report);
        self.changes.push(Change {
            side: Some(self.side),
            path: steps.map(ContainerStep::pointer).collect(),
            ..Change::new(impact, message)
        });
        &mut self.changes[index]
    }

    pub fn under(&mut self, step: ContainerStep, compare: impl FnOnce(&mut Self)) {
        self.path_steps.push(step);
        compare(self);
        self.path_steps.pop();
    }

    fn unrecorded(&mut self, goal: Goal, old: &Shape, new: &Shape) -> Vec<Change> {
        let (kept, outer) = (self.changes.len(), mem::replace(&mut self.goal, goal));
        self.shapes(old, new);
        self.goal = outer;
        self.changes.split_off(kept)
    }

    /// The changes between two shapes, down to [`TRIAL_LINKS`] references. They are not recorded.
    pub fn trial(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let links_left = match self.goal {
            Goal::Trial { links_left } => links_left,
            Goal::Report | Goal::Proof => TRIAL_LINKS,
        };
        self.unrecorded(Goal::Trial { links_left }, old, new)
    }

    /// Whether the consumer is proven to accept every value of the producer. Nothing is recorded.
    pub fn is_proven_safe(&mut self, old: &Shape, new: &Shape) -> bool {
        // A pair that the report has visited may have broken, so a new proof starts with no visits.
        let is_nested = self.goal == Goal::Proof;
        let visits_of_report = (!is_nested).then(|| mem::take(&mut self.visited));
        let start = self.checkpoint();
        let changes = self.unrecorded(Goal::Proof, old, new);
        self.roll_back(start);
        if let Some(visited) = visits_of_report {
            self.visited = visited;
        }
        self.trial_budget > 0 && changes.iter().all(|it| it.impact != Impact::Breaking)
    }

    /// Whether a proof that starts now could succeed.
    pub fn can_prove(&self) -> bool {
        self.trial_budget > 0
    }

    pub fn checkpoint(&self) -> BeforeTrial {
        BeforeTrial {
            changes: self.changes.len(),
            visits: self.visit_order.len(),
            deferred: self.deferred.len(),
        }
    }

    /// Forgets every change and visit since `checkpoint`.
    pub fn roll_back(&mut self, checkpoint: BeforeTrial) {
        self.changes.truncate(checkpoint.changes);
        self.deferred.truncate(checkpoint.deferred);
        for ids in self.visit_order.drain(checkpoint.visits..) {
            self.visited.remove(&ids);
        }
    }

    /// Marks a pair as visited. Returns false if the pair has a reference and was visited before.
    fn enter(&mut self, old: &Shape, new: &Shape) -> bool {
        if old.linked().is_none() && new.linked().is_none() {
            return true;
        }
        let pair = [old, new].map(|shape| {
            let is_whole = !shape.node.nullable && shape.node.also.is_empty();
            shape.linked().filter(|_| is_whole).unwrap_or(shape.clone())
        });
        let ids = pair.each_ref().map(Shape::id);
        let is_new = self.visited.insert(ids, pair).is_none();
        self.visit_order.extend(is_new.then_some(ids));
        is_new
    }

    /// Charges the budget for `pairs` pairs of nodes, and returns whether any budget is left.
    pub fn spend(&mut self, pairs: usize) -> bool {
        let budget = match self.goal {
            Goal::Trial { .. } | Goal::Proof => &mut self.trial_budget,
            Goal::Report => &mut self.budget,
        };
        *budget = budget.saturating_sub(pairs);
        *budget > 0
    }

    pub fn shapes(&mut self, old: &Shape, new: &Shape) {
        if !self.spend(1) {
            return;
        }
        let (outer, before, after) = ((self.goal, self.enclosing), old.resolved(), new.resolved());
        self.enclosing.is_secret |= before.node.secret || after.node.secret;
        self.notes(&before, &after);
        let should_descend = match &mut self.goal {
            Goal::Trial { links_left } if old.linked().or(new.linked()).is_some() => {
                let is_same_type =
                    before.notes().name.is_some() && before.notes().name == after.notes().name;
                let left = links_left.checked_sub(1).filter(|_| !is_same_type);
                left.map(|left| *links_left = left).is_some()
            }
            Goal::Trial { .. } => true,
            Goal::Report | Goal::Proof => self.enter(old, new),
        };
        if should_descend {
            self.contents(old, new);
        }
        (self.goal, self.enclosing) = outer;
    }

    /// Compares what two shapes accept, leaving out their descriptions, examples and defaults.
    fn contents(&mut self, old: &Shape, new: &Shape) {
        if self.depth >= MAX_RECURSION {
            return self.defer(old, new);
        }
        let (producer, consumer) = self.producer_first(old.resolved(), new.resolved());
        self.enclosing.has_assertions |= !consumer.node.also.is_empty()
            || consumer.counts_branches()
            || has_dependencies(&consumer);
        self.enclosing.producer_has_assertions |=
            !producer.node.also.is_empty() || has_dependencies(&producer);
        self.depth += 1;
        self.assertions(old, new);
        self.alternatives(old, new);
        self.depth -= 1;
    }

    fn defer(&mut self, old: &Shape, new: &Shape) {
        match self.goal {
            Goal::Trial { .. } => {}
            Goal::Proof => self
                .record(Impact::Breaking, String::new())
                .mark_undecided(),
            Goal::Report => {
                self.budget = self.budget.saturating_sub(self.path_steps.len() / 8);
                self.deferred.push_back(DeferredPair {
                    pair: [old.clone(), new.clone()],
                    path_steps: self.path_steps.clone(),
                    enclosing: self.enclosing,
                });
            }
        }
    }

    /// `allOf`, `not`, `if`, `contains` and an overlapping `oneOf` are compared for equality only.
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
            let dependencies = dependencies_as_assertions(&shape);
            let all = shape.node.also.iter().chain(&dependencies);
            all.map(alone).chain(overlapping).collect::<Vec<_>>()
        });
        // Each rule is written out with all that it refers to.
        self.spend(before.iter().chain(&after).map(weight).sum::<usize>() / 16);
        let ((producer, _), (has, needs)) = (
            self.producer_first(old, new),
            self.producer_first(&before, &after),
        );
        let has = HashSet::<_>::from_iter(has);
        if let Some(rule) = needs.iter().find(|rule| !has.contains(rule)) {
            let rule = printable(&rule.to_string(), 160);
            self.record_with_samples_of(
                Impact::Breaking,
                format!("the rule {rule} differs"),
                producer,
            )
            .mark_undecided();
        } else if before.len() != after.len() {
            let verb = if before.len() > after.len() {
                "removed"
            } else {
                "added"
            };
            self.record(Impact::Safe, format!("a combined rule was {verb}"));
        }
        if self.side == Side::Input && self.goal == Goal::Report {
            self.defaults_of_parts((&old.resolved(), &before), (&new.resolved(), &after));
        }
    }

    /// The parts of an `allOf` fill in their defaults too. Each shape comes with the schemas of
    /// its assertions, in order.
    fn defaults_of_parts(&mut self, old: (&Shape, &[Value]), new: (&Shape, &[Value])) {
        let parts = |(shape, rules): (&Shape, &[Value])| {
            let all = shape.node.also.iter().zip(rules);
            all.filter_map(|(assertion, rule)| match assertion {
                Assertion::All(part) => Some((part.clone(), rule.clone())),
                _ => None,
            })
            .collect::<Vec<_>>()
        };
        let mut others = parts(new);
        for (part, rule) in parts(old) {
            let place = others.iter().position(|(_, other)| *other == rule);
            match place.map(|place| others.remove(place).0) {
                Some(other) if part.holds_default() || other.holds_default() => {
                    self.shapes(&part, &other);
                }
                None if part.holds_default() => {
                    let message = "a combined rule that had a default is gone";
                    self.record(Impact::Behaviour, message.into());
                }
                _ => {}
            }
        }
    }
}

pub(super) fn has_dependencies(shape: &Shape) -> bool {
    matches!(shape.kind(), NodeKind::Object(object) if !object.dependencies.is_empty())
}

/// A derived type's `requires` and `conflicts_with`, as its saved listing has them once imported.
fn dependencies_as_assertions(shape: &Shape) -> Vec<Assertion> {
    match shape.kind() {
        NodeKind::Object(object) if has_dependencies(shape) => {
            let mut schema = dependency_keywords(&object.dependencies);
            schema.insert("type".into(), "object".into());
            let imported = Shape::from_schema(&schema.into());
            imported.map(|it| it.node.also.clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
