//! Compares numbers, strings and lengths. See [`compare`](super::compare) for "producer" and
//! "consumer".

use std::cmp::Ordering;

use serde_json::Value;

use super::Impact;
use super::compare::{Comparison, UNDECIDED};
use super::witness::as_candidates;
use crate::issue::{bounds_text, length_text};
use crate::schema::sample::{Sampler, numbers_near, strings_of};
use crate::shape::{Length, Limit, Num, NumberRules, StringRules, quote};

/// Whether `consumer` takes every number of `producer`.
fn covers(consumer: &NumberRules, producer: &NumberRules) -> bool {
    let NumberRules {
        integer,
        min,
        max,
        step,
        sure_integers: _,
        sure_floats: _,
    } = *consumer;
    let within = |outer: Option<Limit>, inner: Option<Limit>, inside| match (outer, inner) {
        (Some(outer), Some(inner)) if producer.integer => {
            outer.allows(Num::Int(inner.nearest_integer(inside)), inside)
        }
        (Some(outer), Some(inner)) => outer.covers(inner, inside),
        (outer, _) => outer.is_none(),
    };
    let keeps_step = |step: Num| {
        let mut own = producer
            .step
            .into_iter()
            .chain(producer.integer.then_some(Num::Int(1)));
        own.any(|own| own.decimal().is_multiple_of(step.decimal()))
    };
    within(min, producer.min, Ordering::Greater)
        && within(max, producer.max, Ordering::Less)
        && step
            .into_iter()
            .chain(integer.then_some(Num::Int(1)))
            .all(keeps_step)
}

impl Comparison<'_> {
    pub(super) fn numbers(&mut self, old: &NumberRules, new: &NumberRules) {
        if old == new {
            return;
        }
        let (producer, consumer) = self.producer_first(old, new);
        let [before, after] = [old, new].map(|rules| {
            let noun = if rules.integer {
                "an integer"
            } else {
                "a number"
            };
            format!("{noun}{}", bounds_text(rules))
        });
        let impact = Impact::breaking_if(!covers(consumer, producer));
        self.record_with_witness(impact, format!("was {before}, is {after}"), |_| {
            as_candidates(numbers_near(&[old, new]))
        });
    }

    /// `of_length` makes values of the producer with about the given length.
    pub(super) fn lengths(
        &mut self,
        old: Length,
        new: Length,
        unit: &str,
        of_length: impl Fn(&mut Sampler, usize) -> Vec<Value>,
    ) {
        if old == new {
            return;
        }
        let (producer, consumer) = self.producer_first(old, new);
        let [before, after] = [old, new]
            .map(|length| length_text(length, unit).unwrap_or(format!("any number of {unit}s")));
        let outside = [
            (producer.min < consumer.min).then_some(producer.min),
            (producer.max > consumer.max).then(|| producer.min.max(consumer.max + 1)),
        ];
        let impact = Impact::breaking_if(producer.within(consumer) != producer);
        self.record_with_witness(impact, format!("was {before}, is {after}"), |sampler| {
            let lengths = outside.into_iter().flatten();
            as_candidates(
                lengths
                    .flat_map(|length| of_length(sampler, length))
                    .collect(),
            )
        });
    }

    pub(super) fn strings(&mut self, old: &StringRules, new: &StringRules) {
        let StringRules {
            length,
            pattern,
            format,
            known_format: _,
        } = old;
        let (producer, consumer) = self.producer_first(old, new);
        self.lengths(*length, new.length, "character", |_, length| {
            strings_of(producer, length)
        });
        let candidates = |_: &mut Sampler| {
            let lengths = [0, 1, 9].map(|more| producer.length.min.saturating_add(more));
            as_candidates(lengths.map(|length| strings_of(producer, length)).concat())
        };
        let patterns = [pattern, &new.pattern].map(|it| it.as_ref().map(|it| it.source()));
        if patterns[0] != patterns[1] {
            let doubt = if patterns.contains(&None) {
                ""
            } else {
                UNDECIDED
            };
            let [before, after] = patterns.map(|pattern| pattern.map_or("none".into(), quote));
            let message = format!("the pattern was {before} and is {after}{doubt}");
            self.record_with_witness(
                Impact::breaking_if(consumer.pattern.is_some()),
                message,
                candidates,
            );
        }
        if *format != new.format {
            let [before, after] =
                [format, &new.format].map(|it| it.as_deref().map_or("none".into(), quote));
            let impact = match (producer.known_format, consumer.known_format) {
                (_, Some(_)) => Impact::Breaking,
                (Some(_), None) => Impact::Safe,
                (None, None) => Impact::Wording,
            };
            self.record_with_witness(
                impact,
                format!("the format was {before} and is {after}"),
                candidates,
            );
        }
    }
}
