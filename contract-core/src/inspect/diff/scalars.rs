//! Compares numbers, strings and lengths. See [`compare`](super::compare) for "producer" and
//! "consumer".

use std::cmp::Ordering;

use serde_json::Value;

use super::Impact;
use super::compare::Comparison;
use super::witness::as_candidates;
use crate::inspect::sample::{Sampler, numbers_near, strings_of};
use crate::issue::{bounds_text, length_text};
use crate::shape::{Length, Limit, Num, NumberRules, StringRules, quote};

/// JavaScript's `Number.MAX_SAFE_INTEGER`, which Zod writes as the bounds of every integer.
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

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

/// `rules`, limited to the range in which JavaScript's integers are exact.
fn within_safe_integers(rules: &NumberRules) -> NumberRules {
    let clamp = |limit: Option<Limit>, edge: i128, inside| {
        let edge = Limit {
            value: Num::Int(edge),
            exclusive: false,
        };
        Some(
            limit
                .filter(|limit| edge.covers(*limit, inside))
                .unwrap_or(edge),
        )
    };
    NumberRules {
        min: clamp(rules.min, -MAX_SAFE_INTEGER, Ordering::Greater),
        max: clamp(rules.max, MAX_SAFE_INTEGER, Ordering::Less),
        ..*rules
    }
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
        let candidates = |_: &mut Sampler| as_candidates(numbers_near(&[old, new]));
        let [old_in_range, new_in_range] = [old, new].map(within_safe_integers);
        let is_corner_case = covers(&old_in_range, &new_in_range)
            && covers(&new_in_range, &old_in_range)
            && !(covers(old, new) && covers(new, old));
        if is_corner_case {
            let message = format!("the bounds changed, but only beyond ±{MAX_SAFE_INTEGER}");
            let change = self.record_with_witness(impact, message, candidates);
            change.is_corner_case = true;
            change.versions = Some([before.into(), after.into()]);
        } else {
            self.record_with_witness(impact, format!("was {before}, is {after}"), candidates);
        }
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
            in_code: _,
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
            let [before, after] = patterns.map(|pattern| pattern.map_or("none".into(), quote));
            let message = format!("the pattern was {before} and is {after}");
            let impact = Impact::breaking_if(consumer.pattern.is_some());
            let change = self.record_with_witness(impact, message, candidates);
            if !patterns.contains(&None) {
                change.mark_undecided();
            }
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
