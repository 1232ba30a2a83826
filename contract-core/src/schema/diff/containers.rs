use serde_json::Value;

use super::compare::{Comparison, Step, UNDECIDED, present};
use super::{Impact, Side};
use crate::schema::sample::Sampler;
use crate::shape::{ANY, ArrayRules, Extra, Object, Property, Shape};

impl Comparison<'_> {
    /// `owner` is the source's shape, of which `old` or `new` is the content.
    pub(super) fn arrays(&mut self, owner: &Shape, old: &ArrayRules, new: &ArrayRules) {
        let (source, judge) = self.by_role(old, new);
        let of_length = |sampler: &mut Sampler, count| {
            Vec::from_iter(sampler.array(source, count).map(Value::from))
        };
        self.lengths(old.length, new.length, "item", of_length);
        if old.unique != new.unique {
            let message = if new.unique {
                "items must now be unique"
            } else {
                "items may now repeat"
            };
            self.report(
                judge.unique && source.length.max > 1,
                message.into(),
                |sampler| present(of_length(sampler, source.length.min.max(2))),
            );
        }
        let listed = old.prefix.len().max(new.prefix.len());
        for index in (0..=listed).take_while(|index| *index < old.length.max.min(new.length.max)) {
            self.under(Step::Item(owner.clone(), index, index < listed), |this| {
                this.shapes(old.item(index), new.item(index))
            });
        }
    }

    pub(super) fn objects(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (source, judge) = self.by_role(old, new);
        let added = new
            .properties
            .iter()
            .filter(|property| old.find(&property.name).is_none());
        for property in old.properties.iter().chain(added) {
            let (before, after) = (old.property(&property.name), new.property(&property.name));
            self.under(
                Step::Key(owner.clone(), property.name.to_string(), true),
                |this| match before.zip(after) {
                    Some((before, after)) => this.kept_property(before, after, judge),
                    None => this.lone_property(property, after.is_some(), source, judge),
                },
            );
        }
        self.other_keys(owner, old, new);
        self.lengths(old.count, new.count, "key", |sampler, count| {
            Vec::from_iter(sampler.object(source, count).map(Value::from))
        });
    }

    fn kept_property(&mut self, old: &Property, new: &Property, judge: &Object) {
        let null_now_counts = !old.required && !old.shape.admits_null() && new.shape.admits_null();
        if self.side == Side::Input
            && null_now_counts
            && (self.under_rules || judge.count.max < usize::MAX)
        {
            self.note(
                Impact::Breaking,
                format!("null meant absent, and now counts in the rules on keys{UNDECIDED}"),
            );
        }
        if old.required != new.required {
            let message = if new.required {
                "now required"
            } else {
                "now optional"
            };
            self.report(self.by_role(old, new).1.required, message.into(), |_| {
                vec![None]
            });
        }
        self.shapes(&old.shape, &new.shape);
    }

    fn lone_property(
        &mut self,
        property: &Property,
        is_added: bool,
        source: &Object,
        judge: &Object,
    ) {
        let kind = if property.required {
            "a required"
        } else {
            "an optional"
        };
        let mut message = format!(
            "{kind} property was {}",
            if is_added { "added" } else { "removed" }
        );
        let in_source = is_added == (self.side == Side::Output);
        let other = if in_source { judge } else { source };
        let stand_in = other
            .matching(&property.name)
            .next()
            .or(other.extra.shape())
            .filter(|shape| !shape.is_any());
        if in_source {
            let is_refused = judge.is_closed() && judge.matching(&property.name).next().is_none();
            // A null that meant absent would now be an entry like any other.
            let is_doubtful =
                stand_in.is_some() || judge.names.is_some() || judge.count.max < usize::MAX;
            if is_doubtful && !is_refused {
                message += UNDECIDED;
            } else if !is_refused && !is_added {
                message += "; calls that send it still pass, but it is ignored";
            }
            return self.report_on(is_refused || is_doubtful, message, &property.shape);
        }
        self.report(property.required, message, |_| vec![None]);
        if let Some(entry) = stand_in {
            let (old, new) = self.by_role(entry, &property.shape);
            self.shapes(old, new);
        }
    }

    fn other_keys(&mut self, owner: &Shape, old: &Object, new: &Object) {
        let (source, judge) = self.by_role(old, new);
        let key = source
            .names
            .as_ref()
            .and_then(|names| Sampler::new().one(names));
        let key = key
            .as_ref()
            .and_then(Value::as_str)
            .unwrap_or("other")
            .to_owned();
        let with_key = |sampler: &mut Sampler, key: &str| {
            let mut map = sampler.object(source, source.count.min)?;
            let shape = source
                .matching(key)
                .next()
                .or(source.extra.shape())
                .unwrap_or(&ANY);
            map.insert(key.to_owned(), sampler.one(shape)?);
            Some(map.into())
        };
        let candidates = |sampler: &mut Sampler| {
            let matching = [old, new]
                .into_iter()
                .flat_map(|object| &object.patterns)
                .filter_map(|(pattern, _)| pattern.sample(0));
            matching
                .chain([key.clone(), "Other key".into()])
                .map(|key| with_key(sampler, &key))
                .collect()
        };
        match (&old.extra, &new.extra) {
            (Extra::Refused, Extra::Refused) => {}
            (Extra::Refused, _) => self.report(
                judge.is_closed(),
                "unknown keys are now allowed".into(),
                candidates,
            ),
            (_, Extra::Refused) => self.report(
                judge.is_closed(),
                "unknown keys are now refused".into(),
                candidates,
            ),
            (before, after) => self.under(Step::Key(owner.clone(), key.clone(), false), |this| {
                this.shapes(
                    before.shape().unwrap_or(&ANY),
                    after.shape().unwrap_or(&ANY),
                );
            }),
        }
        let patterns = |object: &Object| {
            Vec::from_iter(
                object
                    .patterns
                    .iter()
                    .map(|(p, shape)| (p.source().to_owned(), shape.assertions())),
            )
        };
        if patterns(old) != patterns(new) {
            self.report(
                true,
                format!("`patternProperties` changed{UNDECIDED}"),
                candidates,
            );
        }
        let [before, after] =
            [old, new].map(|object| object.names.clone().unwrap_or_else(Shape::string));
        if before.assertions() != after.assertions() {
            let breaks = self
                .trial(&before, &after)
                .iter()
                .any(|change| change.impact == Impact::Breaking);
            self.report(
                breaks,
                format!(
                    "a key was {}, and is {}",
                    before.expected(),
                    after.expected()
                ),
                candidates,
            );
        }
    }
}
