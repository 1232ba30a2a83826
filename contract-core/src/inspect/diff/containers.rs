//! Compares arrays and objects. See [`compare`](super::compare) for "producer" and "consumer".

use std::collections::HashMap;

use contract_text::spelling::{closest, is_typo, key_form};
use serde_json::Value;

use super::compare::{Comparison, Goal};
use super::witness::{ContainerStep, as_candidates};
use super::{Impact, Side};
use crate::inspect::sample::Sampler;
use crate::shape::{ANY, ArrayRules, Extra, NodeKind, Object, Property, Shape, quote};

/// Among more new properties than this, none is offered as an old one's new name.
const MAX_RENAME_CANDIDATES: usize = 20;
/// How many of an object's key patterns give a key to try in a witness.
const SAMPLED_PATTERNS: usize = 8;

/// What `object` asks of a key that it does not name, if anything.
fn shape_for_unnamed_key<'o>(object: &'o Object, key: &str) -> Option<&'o Shape> {
    let shape = object.matching(key).next().or(object.extra.shape());
    shape.filter(|shape| !shape.is_any())
}

/// The added property that is spelled most like `old`, or else the only one of its type.
fn likely_new_name<'p>(old: &Property, added: &[&'p Property]) -> Option<&'p str> {
    if added.len() > MAX_RENAME_CANDIDATES {
        return None;
    }
    let mut alike = added
        .iter()
        .filter(|new| new.shape.types().has(old.shape.types()));
    closest(&old.name, added.iter().map(|new| &*new.name)).or_else(|| {
        alike
            .next()
            .filter(|_| alike.next().is_none())
            .map(|new| &*new.name)
    })
}

fn is_lookalike(old: &str, new: &str) -> bool {
    let (old, new) = (key_form(old), key_form(new));
    old == new || is_typo(&old, &new)
}

/// Sample values of `producer`, each with one key that is not a declared property.
fn with_other_key(
    sampler: &mut Sampler,
    producer: &Object,
    consumer: &Object,
    key: &str,
) -> Vec<Option<Value>> {
    // Patterns are most often added at the end.
    let patterns =
        [producer, consumer].map(|object| object.patterns.iter().rev().take(SAMPLED_PATTERNS));
    let matching = patterns
        .into_iter()
        .flatten()
        .filter_map(|(pattern, _)| pattern.sample(0));
    let with_key = |key: String| {
        let mut map = sampler.object(producer, producer.count.min)?;
        let value = sampler.one(shape_for_unnamed_key(producer, &key).unwrap_or(&ANY))?;
        map.insert(key, value);
        Some(map.into())
    };
    matching
        .chain([key.into(), "Other key".into()])
        .map(with_key)
        .collect()
}

impl Comparison<'_> {
    /// `owner` is the producer's shape, whose rules are `old` or `new`. Witnesses are built from it.
    pub(super) fn arrays(&mut self, owner: &Shape, old: &ArrayRules, new: &ArrayRules) {
        let ArrayRules {
            prefix,
            items: _,
            length,
            unique,
        } = old;
        let (producer, consumer) = self.producer_first(old, new);
        let of_length = |sampler: &mut Sampler, count| {
            Vec::from_iter(sampler.array(producer, count).map(Value::from))
        };
        self.lengths(*length, new.length, "item", of_length);
        if *unique != new.unique {
            let message = if new.unique {
                "items must now be unique"
            } else {
                "items may now repeat"
            };
            let impact = Impact::breaking_if(consumer.unique && producer.length.max > 1);
            self.record_with_witness(impact, message.into(), |sampler| {
                as_candidates(of_length(sampler, producer.length.min.max(2)))
            });
        }
        let listed = prefix.len().max(new.prefix.len());
        for index in (0..=listed).take_while(|index| *index < length.max.min(new.length.max)) {
            let step = if index < listed {
                ContainerStep::TupleItem
            } else {
                ContainerStep::Item
            };
            self.under(step(owner.clone(), index), |this| {
                this.shapes(old.item(index), new.item(index));
            });
        }
    }

    pub(super) fn objects(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (producer, consumer) = self.producer_first(old, new);
        let added = new
            .properties
            .iter()
            .filter(|it| old.find(&it.name).is_none())
            .collect::<Vec<_>>();
        for property in old.properties.iter().chain(added.iter().copied()) {
            let (before, after) = (old.property(&property.name), new.property(&property.name));
            // A name that only one side declares is matched against the other side's key patterns.
            let patterns = old.patterns.len().max(new.patterns.len());
            if before.and(after).is_none() && !self.spend(patterns / 4) {
                return;
            }
            self.under(
                ContainerStep::Property(owner.clone(), property.name.to_string()),
                |this| {
                    let kind = if property.required {
                        "a required"
                    } else {
                        "an optional"
                    };
                    let verb = if after.is_some() { "added" } else { "removed" };
                    let message = || format!("{kind} property was {verb}");
                    match this.producer_first(before, after) {
                        (Some(own), Some(other)) => this.kept_property(own, other, consumer),
                        (Some(own), None) => {
                            this.property_of_producer_only(own, consumer, message(), &added);
                        }
                        (None, _) => this.property_of_consumer_only(property, producer, message()),
                    }
                },
            );
        }
        self.other_keys(owner, old, new);
        self.lengths(old.count, new.count, "key", |sampler, count| {
            Vec::from_iter(sampler.object(producer, count).map(Value::from))
        });
    }

    fn kept_property(&mut self, own: &Property, other: &Property, consumer: &Object) {
        let (old, new) = self.producer_first(own, other);
        if self.side == Side::Input
            && (self.enclosing.has_assertions || consumer.count.max < usize::MAX)
            && !old.required
            && !old.shape.admits_null()
            && new.shape.admits_null()
        {
            let message = "null meant absent, and now counts in the rules on keys";
            self.record(Impact::Breaking, message.into())
                .mark_undecided();
        }
        if old.required != new.required {
            let message = if new.required {
                "now required"
            } else {
                "now optional"
            };
            self.record_with_witness(Impact::breaking_if(other.required), message.into(), |_| {
                vec![None]
            });
        }
        if self.null_now_means_absent(old, new, consumer) {
            self.record_null_as_absent(old, new);
            self.shapes(&old.shape, &new.shape.clone().nullable());
        } else {
            self.shapes(&old.shape, &new.shape);
        }
    }

    /// Whether a null that the old input listed is still taken, as the absence of an optional key.
    fn null_now_means_absent(&self, old: &Property, new: &Property, consumer: &Object) -> bool {
        let may_need_the_key = self.enclosing.has_assertions || consumer.count.min > 0;
        self.side == Side::Input
            && !new.required
            && !may_need_the_key
            && old.shape.admits_null()
            && !new.shape.admits_null()
    }

    fn record_null_as_absent(&mut self, old: &Property, new: &Property) {
        let has_default = |property: &Property| {
            let shape = property.shape.resolved();
            shape.filled_default().is_some_and(|it| !it.is_null())
        };
        // Beside a default, null was a value of its own.
        let (impact, message) = if has_default(old) || has_default(new) {
            (Impact::Behaviour, "null was a value, and now means absent")
        } else {
            (
                Impact::Safe,
                "null is no longer listed, and is taken as absent",
            )
        };
        self.record(impact, message.into());
    }

    /// A property that only the producer declares.
    fn property_of_producer_only(
        &mut self,
        property: &Property,
        consumer: &Object,
        mut message: String,
        added: &[&Property],
    ) {
        let is_refused = consumer.is_closed() && consumer.matching(&property.name).next().is_none();
        // A null that meant absent would now be an entry like any other.
        let is_doubtful = shape_for_unnamed_key(consumer, &property.name).is_some()
            || consumer.names.is_some()
            || consumer.count.max < usize::MAX;
        let impact = if is_refused || is_doubtful {
            Impact::Breaking
        } else if self.side == Side::Output || matches!(property.shape.kind(), NodeKind::Never) {
            Impact::Safe
        } else {
            let new_name = likely_new_name(property, added);
            if let Some(name) = new_name {
                message = format!("{message}, or renamed to {}", quote(name));
            }
            message += if new_name.is_some_and(|name| is_lookalike(&property.name, name)) {
                "; calls that send it are refused as a look-alike, or else it is ignored"
            } else {
                "; calls that send it still pass, but it is ignored"
            };
            Impact::Behaviour
        };
        let change = self.record_with_samples_of(impact, message, &property.shape);
        if is_doubtful && !is_refused {
            change.mark_undecided();
        }
    }

    /// A property that only the consumer declares.
    fn property_of_consumer_only(
        &mut self,
        property: &Property,
        producer: &Object,
        message: String,
    ) {
        self.record_with_witness(Impact::breaking_if(property.required), message, |_| {
            vec![None]
        });
        let may_hold_anything = self.goal == Goal::Proof
            && (!producer.is_closed() || producer.matching(&property.name).next().is_some());
        let entry = shape_for_unnamed_key(producer, &property.name);
        if let Some(entry) = entry.or(may_hold_anything.then_some(&*ANY)) {
            let (old, new) = self.producer_first(entry, &property.shape);
            self.shapes(old, new);
        }
    }

    fn other_keys(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (producer, consumer) = self.producer_first(old, new);
        let key = producer
            .names
            .as_ref()
            .and_then(|names| self.with_sampler(|_, sampler| sampler.one(names)));
        let key = key.as_ref().and_then(Value::as_str).unwrap_or("other");
        let candidates = |sampler: &mut Sampler| with_other_key(sampler, producer, consumer, key);
        match (&old.extra, &new.extra) {
            (Extra::Refused, Extra::Refused) | (Extra::Unstated, Extra::Unstated) => {}
            (Extra::Refused, open) | (open, Extra::Refused) => {
                let now = if new.is_closed() {
                    "refused"
                } else {
                    "allowed"
                };
                // A map, or a nested object without properties, exists to hold undeclared keys.
                let is_corner_case = open.shape().is_none_or(Shape::is_any)
                    && (self.path_steps.is_empty() || !producer.properties.is_empty());
                let impact = Impact::breaking_if(consumer.is_closed());
                self.record_with_witness(
                    impact,
                    format!("unknown keys are now {now}"),
                    candidates,
                )
                .is_corner_case = is_corner_case;
            }
            (before, after) => self.under(
                ContainerStep::Entry(owner.clone(), key.to_owned()),
                |this| {
                    this.shapes(
                        before.shape().unwrap_or(&ANY),
                        after.shape().unwrap_or(&ANY),
                    );
                },
            ),
        }
        let new_patterns: HashMap<_, _> = new
            .patterns
            .iter()
            .map(|(key, shape)| (key.source(), shape))
            .collect();
        let kept = old
            .patterns
            .iter()
            .filter_map(|(key, before)| Some((key, before, *new_patterns.get(key.source())?)));
        let kept = kept.collect::<Vec<_>>();
        if kept.len() < old.patterns.len().max(new.patterns.len()) {
            let message = "`patternProperties` changed".into();
            self.record_with_witness(Impact::Breaking, message, candidates)
                .mark_undecided();
        } else {
            for (pattern, before, after) in kept {
                let step =
                    ContainerStep::Entry(owner.clone(), pattern.sample(0).unwrap_or_default());
                self.under(step, |this| this.shapes(before, after));
            }
        }
        let [before, after] =
            [old, new].map(|object| object.names.clone().unwrap_or_else(Shape::string));
        if (old.names.is_some() || new.names.is_some()) && before.assertions() != after.assertions()
        {
            let message = format!(
                "a key was {}, and is {}",
                before.expected(),
                after.expected()
            );
            let impact = Impact::breaking_if(!self.is_proven_safe(&before, &after));
            self.record_with_witness(impact, message, candidates);
        }
    }
}
