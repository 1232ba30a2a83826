//! Small valid values of a shape, from which the diff builds its witnesses.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use crate::shape::{ArrayRules, Limit, NodeKind, Num, NumberRules, Object, Shape, StringRules};

/// No sample has a longer string or array than this.
const LONGEST: usize = 4096;

pub(super) struct Sampler {
    /// How many more values it may make or check.
    pub fuel: usize,
    /// Whether examples and defaults are tried too.
    pub uses_notes: bool,
    /// The links being followed, which a small value has no need to follow again.
    open: Vec<usize>,
}

/// The numbers at, just inside and just outside each limit, and a few that are plain.
pub(super) fn numbers_near(all: &[&NumberRules]) -> Vec<Value> {
    let mut found = vec![Num::Int(0), Num::Int(1), Num::Int(-1), Num::Float(0.5)];
    let limits = |rules: &&NumberRules| {
        [
            rules.min.zip(Some(Ordering::Greater)),
            rules.max.zip(Some(Ordering::Less)),
        ]
    };
    let limits: Vec<(Limit, Ordering)> = all.iter().flat_map(limits).flatten().collect();
    for (limit, inside) in &limits {
        let (near, float) = (limit.nearest_integer(*inside), limit.value.to_f64());
        found.extend([0, 1, -1].map(|by| Num::Int(near.saturating_add(by))));
        found.extend([
            limit.value,
            Num::Float(float + 0.5),
            Num::Float(float - 0.5),
        ]);
        found.extend(
            limits
                .iter()
                .map(|(other, _)| Num::Float(float.midpoint(other.value.to_f64()))),
        );
    }
    for step in all.iter().filter_map(|rules| rules.step) {
        for base in limits
            .iter()
            .map(|(limit, _)| limit.value.to_f64())
            .chain([0.0])
        {
            found.extend([0, 1, -1, 2, -2].map(|by| {
                match (step, (base / step.to_f64()).round() as i128 + by) {
                    (Num::Int(step), times) => Num::Int(step.saturating_mul(times)),
                    (Num::Float(step), times) => Num::Float(step * times as f64),
                }
            }));
        }
    }
    found.into_iter().map(Num::to_value).collect()
}

/// Strings for `rules`, some of which have about `length` characters.
pub(super) fn strings_of(rules: &StringRules, length: usize) -> Vec<Value> {
    let length = length.min(LONGEST);
    let mut found: Vec<String> = ["a", "0", " "].map(|letter| letter.repeat(length)).into();
    found.extend(rules.known_format.map(|format| format.example.to_owned()));
    if let Some(pattern) = &rules.pattern {
        let shortest = pattern.sample(0).map_or(0, |text| text.chars().count());
        found.extend(
            [length.saturating_sub(shortest) as u32, 0, 1]
                .into_iter()
                .filter_map(|extra| pattern.sample(extra)),
        );
    }
    found.into_iter().map(Value::from).collect()
}

/// About how much it costs to check a value.
pub(super) fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 64,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(entries) => entries.values().map(weight).sum(),
        _ => 0,
    }
}

impl Sampler {
    pub fn new(fuel: usize) -> Self {
        Self {
            fuel,
            uses_notes: true,
            open: Vec::new(),
        }
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(cost);
        (self.fuel > 0).then_some(())
    }

    /// Whether there is fuel to check `value`.
    pub fn pays_for(&mut self, value: &Value) -> bool {
        self.spend(weight(value)).is_some()
    }

    pub fn one(&mut self, shape: &Shape) -> Option<Value> {
        let mut candidates = self.candidates(shape).into_iter();
        candidates.find(|value| self.pays_for(value) && shape.accepts(value))
    }

    /// Valid values, the plainest first.
    pub fn several(&mut self, shape: &Shape) -> Vec<Value> {
        let mut found = self.candidates(shape);
        found.retain(|value| self.pays_for(value) && shape.accepts(value));
        found
    }

    fn candidates(&mut self, shape: &Shape) -> Vec<Value> {
        let mut found = match shape.kind() {
            _ if self.spend(1).is_none() => return Vec::new(),
            NodeKind::Any => vec![
                "a".into(),
                0.5.into(),
                true.into(),
                Map::new().into(),
                Value::Array(Vec::new()),
            ],
            NodeKind::Never | NodeKind::Void | NodeKind::Null => Vec::new(),
            NodeKind::Boolean => vec![false.into(), true.into()],
            NodeKind::Number(rules) => numbers_near(&[rules]),
            NodeKind::String(rules) => {
                strings_of(rules, rules.length.min.max(1).min(rules.length.max))
            }
            NodeKind::Enum(members) => members.values.iter().take(16).cloned().collect(),
            NodeKind::Array(array) => self
                .array(array, array.length.min)
                .into_iter()
                .map(Value::from)
                .collect(),
            NodeKind::Object(object) => self
                .object(object, object.count.min)
                .into_iter()
                .map(Value::from)
                .collect(),
            NodeKind::Union(union) => union
                .branches
                .iter()
                .filter_map(|branch| self.one(branch))
                .collect(),
            NodeKind::Link(link) if self.open.contains(&link.id()) || self.open.len() > 16 => {
                Vec::new()
            }
            NodeKind::Link(link) => {
                self.open.push(link.id());
                let found = self.candidates(&link.shape());
                self.open.pop();
                found
            }
        };
        let noted = shape.notes().examples.iter().chain(&shape.notes().default);
        found.extend(noted.filter(|_| self.uses_notes).cloned());
        found.push(Value::Null);
        found
    }

    pub fn array(&mut self, array: &ArrayRules, count: usize) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        for index in 0..Some(count).filter(|count| *count <= LONGEST)? {
            items.push(if array.unique {
                let mut choices = self.several(array.item(index)).into_iter();
                choices.find(|item| !items.contains(item))?
            } else {
                self.one(array.item(index))?
            });
        }
        Some(items)
    }

    /// The required properties, and then others until there are `count`.
    pub fn object(&mut self, object: &Object, count: usize) -> Option<Map<String, Value>> {
        self.spend(object.properties.len() / 16)?;
        let mut map = Map::new();
        for property in object
            .properties
            .iter()
            .filter(|property| property.required)
        {
            map.insert(property.name.to_string(), self.one(&property.shape)?);
        }
        for property in object.published().filter(|property| !property.required) {
            if map.len() < count {
                map.extend(
                    self.one(&property.shape)
                        .map(|value| (property.name.to_string(), value)),
                );
            }
        }
        for index in map.len()..count.min(LONGEST) {
            map.insert(
                format!("key{index}"),
                self.one(object.extra.shape().unwrap_or(&Shape::unknown()))?,
            );
        }
        Some(map)
    }
}
