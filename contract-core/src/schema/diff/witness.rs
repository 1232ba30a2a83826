//! A whole value that shows a break: a value for the place, wrapped in samples of what is above.

use serde_json::Value;

use super::compare::{Comparison, Mode};
use super::{Impact, Side};
use crate::decode::Options;
use crate::schema::sample::Sampler;
use crate::shape::{NodeKind, Shape, pointer_step};

/// How many values all the witnesses of two shapes may try. Later changes have none.
pub(super) const FUEL: usize = 100_000;

/// A step into a container of the source.
#[derive(Clone)]
pub(super) enum Step {
    Property(Shape, String),
    /// Any other key, of which this is one.
    Entry(Shape, String),
    TupleItem(Shape, usize),
    /// Any item from this one on.
    Item(Shape, usize),
}

impl Step {
    pub fn pointer(&self) -> String {
        match self {
            Self::Property(_, key) => format!("/{}", pointer_step(key)),
            Self::TupleItem(_, index) => format!("/{index}"),
            Self::Entry(..) | Self::Item(..) => "/*".to_owned(),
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

pub(super) fn present(values: Vec<Value>) -> Vec<Option<Value>> {
    values.into_iter().map(Some).collect()
}

impl Comparison<'_> {
    /// Records a change. If it breaks, `candidates` gives source values for this place that may
    /// show it; `None` among them leaves the key out.
    pub(super) fn report(
        &mut self,
        impact: Impact,
        message: String,
        candidates: impl FnOnce(&mut Sampler) -> Vec<Option<Value>>,
    ) {
        self.note(impact, message);
        let can_be_sent = self.trail.len() <= Options::EXACT.max_depth;
        if impact != Impact::Breaking || self.mode != Mode::Report || !can_be_sent {
            return;
        }
        let witness = self.sampling(|this, sampler| {
            candidates(sampler).into_iter().find_map(|local| {
                let wrap = |inner, step: &Step| step.wrap(inner, sampler).map(Some);
                let whole = this.trail.iter().rev().try_fold(local, wrap)??;
                (sampler.pays_for(&whole) && this.is_witness(&whole)).then_some(whole)
            })
        });
        if let Some(change) = self.changes.last_mut() {
            change.witness = witness;
        }
    }

    /// [`report`](Self::report), trying the source's plainest values.
    pub(super) fn report_on(&mut self, impact: Impact, message: String, source: &Shape) {
        self.report(impact, message, |sampler| present(sampler.several(source)));
    }

    /// Lends half of the fuel that is left, so that one huge value does not starve the others.
    pub(super) fn sampling(
        &mut self,
        sample: impl FnOnce(&Self, &mut Sampler) -> Option<Value>,
    ) -> Option<Value> {
        let share = Some(self.witness_fuel / 2).filter(|share| *share > 0)?;
        let mut sampler = Sampler::new(share);
        // What one contract shows as an example, the other may call a secret.
        sampler.uses_notes = !self.roots.iter().any(|root| root.holds_secret());
        let found = sample(self, &mut sampler);
        self.witness_fuel -= share - sampler.fuel;
        found
    }

    fn is_witness(&self, value: &Value) -> bool {
        let (source, judge) = self.by_role(self.roots[0], self.roots[1]);
        source.accepts(value)
            && match self.side {
                Side::Input => judge.decode(value).is_err(),
                Side::Output => judge.check_output(value).is_err(),
            }
    }
}
