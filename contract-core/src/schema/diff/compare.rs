//! Walks two shapes side by side.
//!
//! For an input the old shape's values are the ones that must stay valid; for an output, the new
//! shape's. That side is the "source" here, and the other the "judge".

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;

use serde_json::Value;

use super::witness::{self, Step};
use super::{Change, Impact, Side};
use crate::schema::sample::weight;
use crate::shape::{ANY, Assertion, Shape, printable};

/// Past this many pairs of nodes, the rest counts as undecided. Trials have as many again.
const FUEL: usize = 200_000;
/// Below this depth a comparison waits its turn, which bounds the stack.
const DEPTH: usize = 50;
/// How many links deep a trial looks.
const TRIAL_LINKS: usize = 2;

pub(super) const UNDECIDED: &str =
    "; whether this narrows or widens cannot be decided, so it counts as breaking";

/// What the changes are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Report,
    /// Only whether any of them breaks.
    Verdict,
    /// To rank the alternatives that one may have turned into. It need not see everything, as
    /// the chosen pair is then compared in full.
    Trial {
        links_left: usize,
    },
}

/// What the shapes above say about the place that is compared.
#[derive(Clone, Copy, Default)]
pub(super) struct Above {
    /// A rule looks at which keys are there.
    pub has_rules: bool,
    pub is_secret: bool,
}

struct Waiting {
    pair: [Shape; 2],
    trail: Vec<Step>,
    above: Above,
}

pub(super) struct Comparison<'s> {
    pub side: Side,
    pub roots: [&'s Shape; 2],
    pub trail: Vec<Step>,
    pub changes: Vec<Change>,
    pub mode: Mode,
    pub above: Above,
    pub witness_fuel: usize,
    /// Pairs with a link that have been entered: recursion ends at them, and a change in a
    /// recursive type is told once. The shapes are kept so that their ids stay theirs.
    visited: HashMap<[usize; 2], [Shape; 2]>,
    waiting: VecDeque<Waiting>,
    fuel: usize,
    trial_fuel: usize,
    depth: usize,
}

pub(super) fn changes(old: &Shape, new: &Shape, side: Side) -> Vec<Change> {
    let looks_alike = old.to_schema() == new.to_schema();
    // A secret default is in no schema.
    if looks_alike && !(old.holds_secret() && new.holds_secret()) {
        return Vec::new();
    }
    let mut comparison = Comparison::new(old, new, side);
    comparison.shapes(old, new);
    while let Some(Waiting { pair, trail, above }) = comparison.waiting.pop_front() {
        (comparison.trail, comparison.above) = (trail, above);
        comparison.contents(&pair[0], &pair[1]);
    }
    if comparison.fuel == 0 {
        comparison.give_up();
    }
    let (mut changes, mut seen) = (comparison.changes, HashSet::new());
    changes.retain(|change| !looks_alike || change.impact == Impact::Behaviour);
    changes.retain(|change| seen.insert((change.path.clone(), change.message.clone())));
    changes
}

impl<'s> Comparison<'s> {
    fn new(old: &'s Shape, new: &'s Shape, side: Side) -> Self {
        Self {
            side,
            roots: [old, new],
            trail: Vec::new(),
            changes: Vec::new(),
            mode: Mode::Report,
            above: Above::default(),
            witness_fuel: witness::FUEL,
            visited: HashMap::new(),
            waiting: VecDeque::new(),
            fuel: FUEL,
            trial_fuel: FUEL,
            depth: 0,
        }
    }

    /// Says the worst of what the nodes that were not reached may hide.
    fn give_up(&mut self) {
        let [old, new] = self.roots;
        self.trail.clear();
        if old.assertions() != new.assertions() {
            self.note(Impact::Breaking, format!("too large to compare{UNDECIDED}"));
        } else if self.side == Side::Input && (old.holds_default() || new.holds_default()) {
            let message = "too large to compare; the rules are the same, but a default may not be";
            self.note(Impact::Behaviour, message.into());
        } else {
            let message = "too large to compare; the rules are the same";
            self.note(Impact::Wording, message.into());
        }
    }

    /// Orders an old and a new thing as source and judge; or the reverse.
    pub fn by_role<T>(&self, old: T, new: T) -> (T, T) {
        match self.side {
            Side::Input => (old, new),
            Side::Output => (new, old),
        }
    }

    pub fn note(&mut self, impact: Impact, message: String) {
        let steps = self.trail.iter().filter(|_| self.mode == Mode::Report);
        self.changes.push(Change {
            side: Some(self.side),
            path: steps.map(Step::pointer).collect(),
            ..Change::new(impact, message)
        });
    }

    pub fn under(&mut self, step: Step, compare: impl FnOnce(&mut Self)) {
        self.trail.push(step);
        compare(self);
        self.trail.pop();
    }

    fn unrecorded(&mut self, mode: Mode, old: &Shape, new: &Shape) -> Vec<Change> {
        let (kept, outer) = (self.changes.len(), mem::replace(&mut self.mode, mode));
        self.shapes(old, new);
        self.mode = outer;
        self.changes.split_off(kept)
    }

    /// The nearest changes between two shapes, which are not recorded.
    pub fn trial(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let links_left = match self.mode {
            Mode::Trial { links_left } => links_left,
            Mode::Report | Mode::Verdict => TRIAL_LINKS,
        };
        self.unrecorded(Mode::Trial { links_left }, old, new)
    }

    /// The impact of all changes between two shapes, which are not recorded.
    pub fn verdict(&mut self, old: &Shape, new: &Shape) -> Impact {
        let changes = if let Mode::Trial { .. } = self.mode {
            self.trial(old, new)
        } else {
            let visited = self.visited.clone();
            let changes = self.unrecorded(Mode::Verdict, old, new);
            self.visited = visited;
            changes
        };
        Impact::breaking_if(changes.iter().any(|it| it.impact == Impact::Breaking))
    }

    /// Whether this pair is new, or has no link and so cannot come round again.
    fn enter(&mut self, old: &Shape, new: &Shape) -> bool {
        if old.linked().is_none() && new.linked().is_none() {
            return true;
        }
        let pair = [old, new].map(|shape| {
            let is_whole = !shape.node.nullable && shape.node.also.is_empty();
            shape.linked().filter(|_| is_whole).unwrap_or(shape.clone())
        });
        let ids = pair.each_ref().map(Shape::id);
        self.visited.insert(ids, pair).is_none()
    }

    /// Whether any fuel is left after work that is worth `pairs` pairs of nodes.
    pub fn spend(&mut self, pairs: usize) -> bool {
        let fuel = match self.mode {
            Mode::Trial { .. } => &mut self.trial_fuel,
            Mode::Report | Mode::Verdict => &mut self.fuel,
        };
        *fuel = fuel.saturating_sub(pairs);
        *fuel > 0
    }

    pub fn shapes(&mut self, old: &Shape, new: &Shape) {
        if !self.spend(1) {
            return;
        }
        let (outer, before, after) = ((self.mode, self.above), old.resolved(), new.resolved());
        self.above.is_secret |= before.node.secret || after.node.secret;
        self.notes(&before, &after);
        let is_due = match &mut self.mode {
            Mode::Trial { links_left } if old.linked().or(new.linked()).is_some() => {
                let is_same_type =
                    before.notes().name.is_some() && before.notes().name == after.notes().name;
                let left = links_left.checked_sub(1).filter(|_| !is_same_type);
                left.map(|left| *links_left = left).is_some()
            }
            Mode::Trial { .. } => true,
            Mode::Report | Mode::Verdict => self.enter(old, new),
        };
        if is_due {
            self.contents(old, new);
        }
        (self.mode, self.above) = outer;
    }

    /// Compares all but the notes.
    fn contents(&mut self, old: &Shape, new: &Shape) {
        if self.depth >= DEPTH {
            return self.put_off(old, new);
        }
        let judge = self.by_role(old, new).1.resolved();
        self.above.has_rules |= !judge.node.also.is_empty() || judge.counts_branches();
        self.depth += 1;
        self.assertions(old, new);
        self.alternatives(old, new);
        self.depth -= 1;
    }

    fn put_off(&mut self, old: &Shape, new: &Shape) {
        match self.mode {
            Mode::Trial { .. } => {}
            Mode::Verdict => self.note(Impact::Breaking, String::new()),
            Mode::Report => {
                self.fuel = self.fuel.saturating_sub(self.trail.len() / 8);
                self.waiting.push_back(Waiting {
                    pair: [old.clone(), new.clone()],
                    trail: self.trail.clone(),
                    above: self.above,
                });
            }
        }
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
        // Each rule is written out with all that it refers to.
        self.spend(before.iter().chain(&after).map(weight).sum::<usize>() / 16);
        let ((source, _), (has, needs)) = (self.by_role(old, new), self.by_role(&before, &after));
        let has = HashSet::<_>::from_iter(has);
        if let Some(rule) = needs.iter().find(|rule| !has.contains(rule)) {
            let rule = printable(&rule.to_string(), 160);
            self.report_on(
                Impact::Breaking,
                format!("the rule {rule} differs{UNDECIDED}"),
                source,
            );
        } else if before.len() != after.len() {
            let verb = if before.len() > after.len() {
                "removed"
            } else {
                "added"
            };
            self.note(Impact::Safe, format!("a combined rule was {verb}"));
        }
        if self.side == Side::Input && self.mode == Mode::Report {
            self.defaults_of_parts((&old.resolved(), &before), (&new.resolved(), &after));
        }
    }

    /// The parts of an `allOf` fill in their defaults too. Each shape comes with its rules.
    fn defaults_of_parts(&mut self, old: (&Shape, &[Value]), new: (&Shape, &[Value])) {
        let parts = |(shape, rules): (&Shape, &[Value])| {
            let all = shape.node.also.iter().zip(rules);
            Vec::from_iter(all.filter_map(|(assertion, rule)| match assertion {
                Assertion::All(part) => Some((part.clone(), rule.clone())),
                _ => None,
            }))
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
                    self.note(Impact::Behaviour, message.into());
                }
                _ => {}
            }
        }
    }
}
