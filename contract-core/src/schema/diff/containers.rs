//! Arrays and objects.

use contract_text::spelling::closest;
use serde_json::Value;

use super::compare::{Comparison, UNDECIDED};
use super::witness::{Step, present};
use super::{Impact, Side};
use crate::schema::sample::Sampler;
use crate::shape::{ANY, ArrayRules, Extra, NodeKind, Object, Property, Shape, quote};

/// Among more new properties than this, none is offered as an old one's new name.
const NEW_NAMES: usize = 20;

/// What `object` asks of a key that it does not name, if anything.
fn stand_in<'o>(object: &'o Object, key: &str) -> Option<&'o Shape> {
    let shape = object.matching(key).next().or(object.extra.shape());
    shape.filter(|shape| !shape.is_any())
}

/// The added property that is spelled most like `old`, or else the only one of its type.
fn new_name<'p>(old: &Property, added: &[&'p Property]) -> Option<&'p str> {
    if added.len() > NEW_NAMES {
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

/// Values of `source` with one key that it does not name.
fn with_other_key(
    sampler: &mut Sampler,
    source: &Object,
    judge: &Object,
    key: &str,
) -> Vec<Option<Value>> {
    let patterns = source.patterns.iter().chain(&judge.patterns);
    let matching = patterns.filter_map(|(pattern, _)| pattern.sample(0));
    let with_key = |key: String| {
        let mut map = sampler.object(source, source.count.min)?;
        let value = sampler.one(stand_in(source, &key).unwrap_or(&ANY))?;
        map.insert(key, value);
        Some(map.into())
    };
    matching
        .chain([key.into(), "Other key".into()])
        .map(with_key)
        .collect()
}

impl Comparison<'_> {
    /// `owner` is the source's shape, of which `old` or `new` is the content.
    pub(super) fn arrays(&mut self, owner: &Shape, old: &ArrayRules, new: &ArrayRules) {
        let ArrayRules {
            prefix,
            items: _,
            length,
            unique,
        } = old;
        let (source, judge) = self.by_role(old, new);
        let of_length = |sampler: &mut Sampler, count| {
            Vec::from_iter(sampler.array(source, count).map(Value::from))
        };
        self.lengths(*length, new.length, "item", of_length);
        if *unique != new.unique {
            let message = if new.unique {
                "items must now be unique"
            } else {
                "items may now repeat"
            };
            let impact = Impact::breaking_if(judge.unique && source.length.max > 1);
            self.report(impact, message.into(), |sampler| {
                present(of_length(sampler, source.length.min.max(2)))
            });
        }
        let listed = prefix.len().max(new.prefix.len());
        for index in (0..=listed).take_while(|index| *index < length.max.min(new.length.max)) {
            let step = if index < listed {
                Step::TupleItem
            } else {
                Step::Item
            };
            self.under(step(owner.clone(), index), |this| {
                this.shapes(old.item(index), new.item(index))
            });
        }
    }

    pub(super) fn objects(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (source, judge) = self.by_role(old, new);
        let added = Vec::from_iter(
            new.properties
                .iter()
                .filter(|it| old.find(&it.name).is_none()),
        );
        for property in old.properties.iter().chain(added.iter().copied()) {
            let (before, after) = (old.property(&property.name), new.property(&property.name));
            self.under(
                Step::Property(owner.clone(), property.name.to_string()),
                |this| {
                    let kind = if property.required {
                        "a required"
                    } else {
                        "an optional"
                    };
                    let verb = if after.is_some() { "added" } else { "removed" };
                    let message = || format!("{kind} property was {verb}");
                    match this.by_role(before, after) {
                        (Some(own), Some(other)) => this.kept_property(own, other, judge),
                        (Some(own), None) => this.source_property(own, judge, message(), &added),
                        (None, _) => this.judge_property(property, source, message()),
                    }
                },
            );
        }
        self.other_keys(owner, old, new);
        self.lengths(old.count, new.count, "key", |sampler, count| {
            Vec::from_iter(sampler.object(source, count).map(Value::from))
        });
    }

    fn kept_property(&mut self, own: &Property, other: &Property, judge: &Object) {
        let (old, new) = self.by_role(own, other);
        if self.side == Side::Input
            && (self.above.has_rules || judge.count.max < usize::MAX)
            && !old.required
            && !old.shape.admits_null()
            && new.shape.admits_null()
        {
            let message = "null meant absent, and now counts in the rules on keys";
            self.note(Impact::Breaking, format!("{message}{UNDECIDED}"));
        }
        if old.required != new.required {
            let message = if new.required {
                "now required"
            } else {
                "now optional"
            };
            self.report(Impact::breaking_if(other.required), message.into(), |_| {
                vec![None]
            });
        }
        self.shapes(&old.shape, &new.shape);
    }

    /// A property that only the source names.
    fn source_property(
        &mut self,
        property: &Property,
        judge: &Object,
        mut message: String,
        added: &[&Property],
    ) {
        let is_refused = judge.is_closed() && judge.matching(&property.name).next().is_none();
        // A null that meant absent would now be an entry like any other.
        let is_doubtful = stand_in(judge, &property.name).is_some()
            || judge.names.is_some()
            || judge.count.max < usize::MAX;
        let impact = if is_refused {
            Impact::Breaking
        } else if is_doubtful {
            message += UNDECIDED;
            Impact::Breaking
        } else if self.side == Side::Output || matches!(property.shape.kind(), NodeKind::Never) {
            Impact::Safe
        } else {
            if let Some(name) = new_name(property, added) {
                message += &format!(", or renamed to {}", quote(name));
            }
            message += "; calls that send it still pass, but it is ignored";
            // An optional argument is sent to ask for something; a required one was sent anyway.
            if property.required && added.is_empty() {
                Impact::Safe
            } else {
                Impact::Behaviour
            }
        };
        self.report_on(impact, message, &property.shape);
    }

    /// A property that only the judge names.
    fn judge_property(&mut self, property: &Property, source: &Object, message: String) {
        self.report(Impact::breaking_if(property.required), message, |_| {
            vec![None]
        });
        if let Some(entry) = stand_in(source, &property.name) {
            let (old, new) = self.by_role(entry, &property.shape);
            self.shapes(old, new);
        }
    }

    fn other_keys(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (source, judge) = self.by_role(old, new);
        let key = source
            .names
            .as_ref()
            .and_then(|names| self.sampling(|_, sampler| sampler.one(names)));
        let key = key.as_ref().and_then(Value::as_str).unwrap_or("other");
        let candidates = |sampler: &mut Sampler| with_other_key(sampler, source, judge, key);
        let closing = Impact::breaking_if(judge.is_closed());
        match (&old.extra, &new.extra) {
            (Extra::Refused, Extra::Refused) | (Extra::Unstated, Extra::Unstated) => {}
            (Extra::Refused, _) => {
                self.report(closing, "unknown keys are now allowed".into(), candidates)
            }
            (_, Extra::Refused) => {
                self.report(closing, "unknown keys are now refused".into(), candidates)
            }
            (before, after) => self.under(Step::Entry(owner.clone(), key.to_owned()), |this| {
                this.shapes(
                    before.shape().unwrap_or(&ANY),
                    after.shape().unwrap_or(&ANY),
                );
            }),
        }
        let patterns = |object: &Object| {
            let all = object.patterns.iter();
            Vec::from_iter(all.map(|(key, _)| key.source().to_owned()))
        };
        if patterns(old) != patterns(new) {
            self.report(
                Impact::Breaking,
                format!("`patternProperties` changed{UNDECIDED}"),
                candidates,
            );
        } else {
            for ((pattern, before), (_, after)) in old.patterns.iter().zip(&new.patterns) {
                let step = Step::Entry(owner.clone(), pattern.sample(0).unwrap_or_default());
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
            let impact = self.verdict(&before, &after);
            self.report(impact, message, candidates);
        }
    }
}
