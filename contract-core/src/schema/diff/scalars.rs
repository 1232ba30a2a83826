//! Numbers, strings and lengths.

use std::cmp::Ordering;

use serde_json::Value;

use super::Impact;
use super::compare::{Comparison, UNDECIDED};
use super::witness::present;
use crate::issue::{bounds_text, length_text};
use crate::schema::sample::{Sampler, numbers_near, strings_of};
use crate::shape::{Length, Limit, Num, NumberRules, StringRules, quote};

/// Whether `judge` takes every number of `source`.
fn covers(judge: &NumberRules, source: &NumberRules) -> bool {
    let NumberRules {
        integer,
        min,
        max,
        step,
        sure_integers: _,
        sure_floats: _,
    } = *judge;
    let within = |outer: Option<Limit>, inner: Option<Limit>, inside| match (outer, inner) {
        (Some(outer), Some(inner)) if source.integer => {
            outer.allows(Num::Int(inner.nearest_integer(inside)), inside)
        }
        (Some(outer), Some(inner)) => outer.covers(inner, inside),
        (outer, _) => outer.is_none(),
    };
    let keeps_step = |step: Num| {
        let mut own = source
            .step
            .into_iter()
            .chain(source.integer.then_some(Num::Int(1)));
        own.any(|own| own.decimal().is_multiple_of(step.decimal()))
    };
    within(min, source.min, Ordering::Greater)
        && within(max, source.max, Ordering::Less)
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
        let (source, judge) = self.by_role(old, new);
        let [before, after] = [old, new].map(|rules| {
            let noun = if rules.integer {
                "an integer"
            } else {
                "a number"
            };
            format!("{noun}{}", bounds_text(rules))
        });
        let impact = Impact::breaking_if(!covers(judge, source));
        self.report(impact, format!("was {before}, is {after}"), |_| {
            present(numbers_near(&[old, new]))
        });
    }

    /// `of_length` makes source values with about that many units.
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
        let (source, judge) = self.by_role(old, new);
        let [before, after] = [old, new]
            .map(|length| length_text(length, unit).unwrap_or(format!("any number of {unit}s")));
        let outside = [
            (source.min < judge.min).then_some(source.min),
            (source.max > judge.max).then(|| source.min.max(judge.max + 1)),
        ];
        let impact = Impact::breaking_if(source.within(judge) != source);
        self.report(impact, format!("was {before}, is {after}"), |sampler| {
            let lengths = outside.into_iter().flatten();
            present(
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
        let (source, judge) = self.by_role(old, new);
        self.lengths(*length, new.length, "character", |_, length| {
            strings_of(source, length)
        });
        let candidates = |_: &mut Sampler| {
            let lengths = [0, 1, 9].map(|more| source.length.min.saturating_add(more));
            present(lengths.map(|length| strings_of(source, length)).concat())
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
            self.report(
                Impact::breaking_if(judge.pattern.is_some()),
                message,
                candidates,
            );
        }
        if *format != new.format {
            let [before, after] =
                [format, &new.format].map(|it| it.as_deref().map_or("none".into(), quote));
            let impact = match (source.known_format, judge.known_format) {
                (_, Some(_)) => Impact::Breaking,
                (Some(_), None) => Impact::Safe,
                (None, None) => Impact::Wording,
            };
            self.report(
                impact,
                format!("the format was {before} and is {after}"),
                candidates,
            );
        }
    }
}
