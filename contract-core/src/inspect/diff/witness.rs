//! Builds a witness: a whole value that the producer accepts and the consumer refuses. It is a value
//! for the changed location, wrapped in samples of the arrays and objects around that location.

use serde_json::Value;

use super::compare::{Comparison, Goal};
use super::{Change, Impact, Side};
use crate::decode::Options;
use crate::inspect::sample::Sampler;
use crate::shape::{NodeKind, Shape, pointer_step};

/// How many values all the witnesses of two shapes may try. After that, changes get no witness.
pub(super) const BUDGET: usize = 100_000;
/// What one key pattern costs of that budget, each time that a witness is checked.
const PATTERN_COST: usize = 2;

/// A step into a container of the producer.
#[derive(Clone)]
pub(super) enum ContainerStep {
    Property(Shape, String),
    /// Any undeclared key. The string is an example of such a key.
    Entry(Shape, String),
    TupleItem(Shape, usize),
    /// Any item from this index on.
    Item(Shape, usize),
}

impl ContainerStep {
    pub fn pointer(&self) -> String {
        match self {
            Self::Property(_, key) => format!("/{}", pointer_step(key)),
            Self::TupleItem(_, index) => format!("/{index}"),
            Self::Entry(..) | Self::Item(..) => "/*".to_owned(),
        }
    }

    /// How many `patternProperties` the container has.
    fn key_patterns(&self) -> usize {
        match self {
            Self::Property(owner, _) | Self::Entry(owner, _) => match owner.kind() {
                NodeKind::Object(object) => object.patterns.len(),
                _ => 0,
            },
            Self::TupleItem(..) | Self::Item(..) => 0,
        }
    }

    /// A sample of the container with `inner` at this step, or with nothing there.
    fn wrap(&self, inner: Option<Value>, sampler: &mut Sampler) -> Option<Value> {
        match self {
            Self::Property(owner, key) | Self::Entry(owner, key) => {
                let NodeKind::Object(object) = owner.kind() else {
                    return None;
                };
                let mut map = sampler.object(object, object.count.min)?;
                map.retain(|known, _| known != key || inner.is_some());
                map.extend(inner.map(|inner| (key.clone(), inner)));
                Some(map.into())
            }
            Self::TupleItem(owner, index) | Self::Item(owner, index) => {
                let NodeKind::Array(array) = owner.kind() else {
                    return None;
                };
                let mut items = sampler.array(array, array.length.min.max(index + 1))?;
                items[*index] = inner?;
                Some(items.into())
            }
        }
    }
}

pub(super) fn as_candidates(values: Vec<Value>) -> Vec<Option<Value>> {
    values.into_iter().map(Some).collect()
}

impl Comparison<'_> {
    /// Records a change. If it is breaking, `candidates` gives values for the current location to
    /// try as witnesses. A candidate of `None` leaves the key out.
    pub(super) fn record_with_witness(
        &mut self,
        impact: Impact,
        message: String,
        candidates: impl FnOnce(&mut Sampler) -> Vec<Option<Value>>,
    ) -> &mut Change {
        let is_reported_break = impact == Impact::Breaking && self.goal == Goal::Report;
        let witness = is_reported_break
            .then(|| self.find_witness(candidates))
            .flatten();
        let is_doubtful =
            is_reported_break && witness.is_none() && self.enclosing.producer_has_assertions;
        let change = self.record(impact, message);
        change.witness = witness;
        if is_doubtful {
            change.mark_undecided();
        }
        change
    }

    fn find_witness(
        &mut self,
        candidates: impl FnOnce(&mut Sampler) -> Vec<Option<Value>>,
    ) -> Option<Value> {
        if self.path_steps.len() > Options::EXACT.max_depth {
            return None;
        }
        // Checking a value matches each of its keys against every key pattern of its object.
        let patterns: usize = self
            .path_steps
            .iter()
            .map(ContainerStep::key_patterns)
            .sum();
        self.with_sampler(|this, sampler| {
            candidates(sampler).into_iter().find_map(|local| {
                sampler.fuel = sampler.fuel.saturating_sub(patterns * PATTERN_COST);
                let wrap = |inner, step: &ContainerStep| step.wrap(inner, sampler).map(Some);
                let whole = this.path_steps.iter().rev().try_fold(local, wrap)??;
                (sampler.pays_for(&whole) && this.is_witness(&whole)).then_some(whole)
            })
        })
    }

    /// [`record_with_witness`](Self::record_with_witness), with the simplest values of
    /// `producer` as the candidates.
    pub(super) fn record_with_samples_of(
        &mut self,
        impact: Impact,
        message: String,
        producer: &Shape,
    ) -> &mut Change {
        self.record_with_witness(impact, message, |sampler| {
            as_candidates(sampler.several(producer))
        })
    }

    /// Runs `sample` on half of the remaining budget, so that one huge value leaves some for others.
    pub(super) fn with_sampler(
        &mut self,
        sample: impl FnOnce(&Self, &mut Sampler) -> Option<Value>,
    ) -> Option<Value> {
        let share = Some(self.witness_budget / 2).filter(|share| *share > 0)?;
        let mut sampler = Sampler::new(share);
        // What one contract shows as an example, the other may call a secret.
        sampler.uses_notes = !self.roots.iter().any(|root| root.holds_secret());
        let found = sample(self, &mut sampler);
        self.witness_budget -= share - sampler.fuel;
        found
    }

    fn is_witness(&self, value: &Value) -> bool {
        let (producer, consumer) = self.producer_first(self.roots[0], self.roots[1]);
        producer.accepts(value)
            && match self.side {
                Side::Input => consumer
                    .check(value, &Options::default().allow_lookalikes())
                    .is_err(),
                Side::Output => consumer.check_output(value).is_err(),
            }
    }
}
