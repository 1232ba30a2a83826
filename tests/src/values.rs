//! Values for a JSON Schema, made without the library under test. Most are valid; the judge says which.

use fastrand::Rng;
use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

const TEXTS: &[&str] = &[
    "",
    "a",
    "ab",
    "abc",
    "tea",
    "Hello world",
    "é🌱",
    "line\n\"two\"\\",
    "0",
    "7",
    "-3",
    "12",
    "ABC-123",
    "true",
    "null",
    "[1]",
    "AS15",
    "09:30:00",
    "2025-01-31T09:30:00",
];

fn formatted(format: &str) -> &'static [&'static str] {
    match format {
        "date-time" => &[
            "2025-01-31T09:30:00Z",
            "1999-12-31T23:59:59.25+01:00",
            "2025-02-30T00:00:00Z",
            "2025-01-31T09:30:00",
        ],
        "date" => &["2024-02-29", "2025-12-01", "2023-02-29"],
        "time" => &["09:30:00Z", "23:59:60Z", "24:00:00Z"],
        "duration" => &["PT1H30M", "P2W", "P"],
        "email" => &["a@example.com", "x.y+z@b.org", "a@@b"],
        "hostname" => &["example.com", "-a.com"],
        "ipv4" => &["192.0.2.1", "0.0.0.0", "256.1.1.1"],
        "ipv6" => &["2001:db8::1", "::", "1::2::3"],
        "uuid" => &[
            "123e4567-e89b-42d3-a456-426614174000",
            "123e4567e89b42d3a456426614174000",
        ],
        "uri" => &["https://example.com/a?b=c#d", "mailto:a@example.com", "a b"],
        _ => TEXTS,
    }
}

/// A seeded source of values.
pub struct Values(pub Rng);

impl Values {
    /// The source for one seed.
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    /// Any small value.
    pub fn any(&mut self, depth: usize) -> Value {
        match self.0.u8(..if depth == 0 { 5 } else { 7 }) {
            0 => Value::Null,
            1 => self.0.bool().into(),
            2 => self.pick(&[
                json!(0),
                json!(1),
                json!(-1),
                json!(3),
                json!(256),
                json!(u64::MAX),
                json!(i64::MIN),
            ]),
            3 => self.pick(&[
                json!(0.5),
                json!(-2.25),
                json!(2.0),
                json!(1e10),
                json!(1e15),
            ]),
            4 => self.pick(TEXTS).into(),
            5 => Value::from_iter((0..self.0.usize(..3)).map(|_| self.any(depth - 1))),
            _ => Value::from_iter(
                (0..self.0.usize(..3))
                    .map(|_| (self.pick(&["a", "b", "x1", "type"]), self.any(depth - 1))),
            ),
        }
    }

    /// A value that is likely to satisfy `schema`.
    pub fn of(&mut self, schema: &Value) -> Value {
        self.node(schema, schema, 0)
    }

    fn node(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let branches = schema
            .get("anyOf")
            .or(schema.get("oneOf"))
            .and_then(Value::as_array)
            .filter(|all| !all.is_empty());
        if depth > 24 {
            return Value::Null;
        } else if let Some(target) = schema["$ref"]
            .as_str()
            .and_then(|reference| root.pointer(&reference[1..]))
        {
            return self.node(target, root, depth + 1);
        } else if let Some(constant) = schema.get("const") {
            return constant.clone();
        } else if let Some(members) = schema["enum"]
            .as_array()
            .filter(|members| !members.is_empty())
        {
            return self.pick(members);
        } else if let Some(branches) = branches.filter(|_| schema.get("properties").is_none()) {
            let index = self.0.usize(..branches.len());
            return self.node(&branches[index], root, depth + 1);
        }
        let kind = schema["type"]
            .as_array()
            .map_or(schema["type"].clone(), |kinds| self.pick(kinds));
        match kind.as_str().or(schema.get("properties").map(|_| "object")) {
            Some("null") => Value::Null,
            Some("boolean") => self.0.bool().into(),
            Some("integer") => self.number(schema, true),
            Some("number") => self.number(schema, false),
            Some("string") => self.string(schema).into(),
            Some("array") => self.array(schema, root, depth + 1),
            Some("object") => self.object(schema, root, depth + 1),
            _ => match schema["allOf"].get(0) {
                Some(first) => self.node(first, root, depth + 1),
                None => self.any(1),
            },
        }
    }

    fn number(&mut self, schema: &Value, integer: bool) -> Value {
        let bound = |keys: [&str; 2]| keys.iter().find_map(|key| schema[key].as_f64());
        let (min, max) = (
            bound(["minimum", "exclusiveMinimum"]),
            bound(["maximum", "exclusiveMaximum"]),
        );
        let low = min.unwrap_or(max.unwrap_or(20.0).min(20.0) - 40.0);
        let high = max.unwrap_or(low + 40.0);
        let between = low + (high - low) * f64::from(self.0.u8(..=16)) / 16.0;
        let number = self.pick(&[low, high, between, between, between]);
        let number = schema["multipleOf"]
            .as_f64()
            .map_or(number, |step| (number / step).round() * step);
        if integer || (number.fract() == 0.0 && self.0.bool()) {
            (number as i64).into()
        } else {
            number.into()
        }
    }

    fn string(&mut self, schema: &Value) -> String {
        let all = formatted(schema["format"].as_str().unwrap_or_default());
        if schema.get("pattern").is_some() || schema.get("maxLength").is_some() {
            let judge = crate::judge(
                &json!({"pattern": schema["pattern"].as_str().unwrap_or(""), "maxLength": schema["maxLength"].as_u64().unwrap_or(99)}),
            );
            let fitting: Vec<_> = all
                .iter()
                .filter(|text| judge.is_valid(&json!(text)))
                .collect();
            if !fitting.is_empty() {
                return self.pick(&fitting).to_string();
            }
        }
        self.pick(all).to_owned()
    }

    fn array(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let min = schema["minItems"].as_u64().unwrap_or(0);
        let count = (min + if depth > 5 { 0 } else { self.0.u64(..3) })
            .min(schema["maxItems"].as_u64().unwrap_or(99));
        Value::from_iter((0..count as usize).map(|at| {
            self.node(
                schema["prefixItems"].get(at).unwrap_or(&schema["items"]),
                root,
                depth,
            )
        }))
    }

    fn object(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let mut map = Map::new();
        for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = schema["required"]
                .as_array()
                .is_some_and(|names| names.contains(&json!(name)));
            if is_required || (depth < 6 && inner.get("not") != Some(&json!({})) && self.0.bool()) {
                map.insert(name.clone(), self.node(inner, root, depth));
            }
        }
        for _ in 0..if schema["additionalProperties"].is_object() && depth < 6 {
            self.0.usize(..3)
        } else {
            0
        } {
            let key = self.node(
                schema
                    .get("propertyNames")
                    .unwrap_or(&json!({"type": "string"})),
                root,
                depth,
            );
            let value = self.node(&schema["additionalProperties"], root, depth);
            map.entry(key.as_str().unwrap_or("key")).or_insert(value);
        }
        let mut entries: Vec<_> = map.into_iter().collect();
        if self.0.bool() {
            self.0.shuffle(&mut entries);
        }
        Value::from_iter(entries)
    }

    /// Changes one place in the value, often as a model would slip.
    pub fn mutate(&mut self, value: &mut Value) {
        let goes_deeper = self.0.u8(..4) > 0;
        let child = match value {
            Value::Array(items) if goes_deeper && !items.is_empty() => {
                self.0.choice(items.iter_mut())
            }
            Value::Object(map) if goes_deeper && !map.is_empty() => self.0.choice(map.values_mut()),
            _ => None,
        };
        if let Some(child) = child {
            return self.mutate(child);
        }
        match (self.0.u8(..8), &mut *value) {
            (0, _) => *value = self.any(2),
            (1, _) => *value = value.to_string().into(),
            (2, _) => *value = Value::Null,
            (3, Value::Array(items)) => *value = items.pop().unwrap_or_default(),
            (4 | 5, Value::Array(items)) => items.push(items.first().cloned().unwrap_or_default()),
            (_, Value::Array(items)) => drop(items.pop()),
            (choice, Value::Object(map)) => self.mutate_keys(map, choice),
            (3, _) => *value = json!([value]),
            (_, Value::Number(number)) => {
                let by = self.pick(&[1.0, -1.0, 0.5, 0.0, 1000.0]);
                *value = number
                    .as_f64()
                    .filter(|n| n.abs() < 1e12)
                    .map_or(json!(0), |n| json!(n + by));
            }
            (4 | 5, Value::String(text)) => *text = text.to_uppercase(),
            (_, Value::String(text)) => text.push_str(self.pick(&["x", " ", "🌱🌱🌱"])),
            _ => *value = self.any(0),
        }
    }

    fn mutate_keys(&mut self, map: &mut Map<String, Value>, choice: u8) {
        let Some(key) = self.0.choice(map.keys().cloned()).filter(|_| choice < 7) else {
            return drop(map.insert(self.pick(&["extra", "x1", "a"]).into(), self.any(1)));
        };
        let removed = map.remove(&key);
        map.extend(
            removed
                .filter(|_| choice > 4)
                .map(|value| (key.to_uppercase(), value)),
        );
    }

    /// A generated value, mutated up to twice.
    pub fn near(&mut self, schema: &Value) -> Value {
        let mut value = self.of(schema);
        (0..self.0.u8(..3)).for_each(|_| self.mutate(&mut value));
        value
    }
}

/// [`Values::near`] as a strategy, which shrinks a value by leaving parts of it out.
#[derive(Debug)]
pub struct Near(Value);

impl Near {
    /// Values in and near `schema`.
    pub fn new(schema: &Value) -> Self {
        Self(schema.clone())
    }
}

impl Strategy for Near {
    type Tree = Pruning;
    type Value = Value;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let value = Values::new(any::<u64>().new_tree(runner)?.current()).near(&self.0);
        Ok(Pruning {
            failing: value.clone(),
            value,
            tried: 0,
        })
    }
}

/// A value on its way to the smallest that still fails.
pub struct Pruning {
    value: Value,
    failing: Value,
    /// How many parts of `failing` have proved to be needed.
    tried: usize,
}

/// Removes the item or entry that comes after `skipped` others, outer ones first.
fn prune(value: &mut Value, skipped: &mut usize) -> bool {
    match value {
        Value::Array(items) if *skipped < items.len() => drop(items.remove(*skipped)),
        Value::Object(map) if *skipped < map.len() => {
            let mut places = 0..;
            map.retain(|_, _| places.next() != Some(*skipped));
        }
        Value::Array(items) => {
            *skipped -= items.len();
            return items.iter_mut().any(|item| prune(item, skipped));
        }
        Value::Object(map) => {
            *skipped -= map.len();
            return map.values_mut().any(|item| prune(item, skipped));
        }
        _ => return false,
    }
    true
}

impl ValueTree for Pruning {
    type Value = Value;

    fn current(&self) -> Value {
        self.value.clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = self.value.clone();
        prune(&mut self.value, &mut self.tried.clone())
    }

    fn complicate(&mut self) -> bool {
        if self.value == self.failing {
            return false;
        }
        (self.value, self.tried) = (self.failing.clone(), self.tried + 1);
        true
    }
}

/// Whether `is_valid` holds once some of the null properties are left out: the null rule.
pub fn valid_without_nulls(value: &Value, is_valid: &dyn Fn(&Value) -> bool) -> bool {
    fn without(value: &Value, choices: &mut u32, count: &mut u32) -> Value {
        match value {
            Value::Array(items) => items
                .iter()
                .map(|item| without(item, choices, count))
                .collect(),
            Value::Object(map) => Value::from_iter(map.iter().filter_map(|(key, item)| {
                let is_kept = !item.is_null() || (*choices >> (*count % 32)) & 1 == 1;
                *count += u32::from(item.is_null());
                is_kept.then(|| (key, without(item, choices, count)))
            })),
            other => other.clone(),
        }
    }
    let mut nulls = 0;
    without(value, &mut 0, &mut nulls);
    (value.is_null() && is_valid(&json!({})))
        || (0..1_u32 << nulls.min(14))
            .any(|mut choices| is_valid(&without(value, &mut choices, &mut 0)))
}
