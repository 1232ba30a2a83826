//! Random JSON Schemas, over few names and values so that keywords meet each other often.

use fastrand::Rng;
use serde_json::{Value, json};

const NAMES: [&str; 4] = ["a", "b", "x1", "type"];

/// A seeded source of schemas.
pub struct Schemas(Rng);

impl Schemas {
    /// The source for one seed.
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    fn pick(&mut self, choices: Value) -> Value {
        self.0
            .choice(
                choices
                    .as_array()
                    .into_iter()
                    .flat_map(Clone::clone)
                    .collect::<Vec<_>>(),
            )
            .unwrap_or_default()
    }

    /// Now and then sets `keyword` to one of `choices`.
    fn maybe(&mut self, schema: &mut Value, keyword: &str, choices: Value) {
        if self.0.u8(..4) == 0 {
            schema[keyword] = self.pick(choices);
        }
    }

    /// A tool's input: an object, with one recursive definition to refer to.
    pub fn tool(&mut self) -> Value {
        let mut schema = self.object(3);
        schema["$defs"] = json!({"Node": self.object(1)});
        schema
    }

    /// Any schema, with the same definition.
    pub fn any(&mut self) -> Value {
        let mut schema = self.node(3);
        schema["$defs"] = json!({"Node": self.object(1)});
        schema
    }

    /// Replaces, adds or removes something in one place.
    pub fn edit(&mut self, schema: &mut Value) {
        let mut children: Vec<&mut Value> = Vec::new();
        let goes_deeper = self.0.u8(..4) > 0;
        for (keyword, value) in schema
            .as_object_mut()
            .into_iter()
            .flatten()
            .filter(|_| goes_deeper)
        {
            match (keyword.as_str(), value) {
                ("properties" | "$defs", Value::Object(map)) => children.extend(map.values_mut()),
                ("anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => children.extend(all),
                ("items" | "additionalProperties", value) if value.is_object() => {
                    children.push(value)
                }
                _ => {}
            }
        }
        if let Some(child) = self.0.choice(children) {
            return self.edit(child);
        }
        let like = (0..40)
            .map(|_| self.node(1))
            .find(|other| other["type"] == schema["type"])
            .unwrap_or_else(|| self.node(1));
        let keywords = |schema: &Value| {
            Vec::from_iter(
                schema
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(k, _)| k.clone())
                    .filter(|k| k != "$defs"),
            )
        };
        match (
            self.0.u8(..3),
            self.0.choice(keywords(&like)),
            self.0.choice(keywords(schema)),
        ) {
            (0, _, Some(keyword)) if keyword != "type" => {
                drop(schema.as_object_mut().map(|map| map.remove(&keyword)))
            }
            (_, Some(keyword), _) => schema[&keyword] = like[&keyword].clone(),
            _ => {}
        }
    }

    fn several(&mut self, depth: usize) -> Value {
        (0..self.0.usize(1..4)).map(|_| self.node(depth)).collect()
    }

    fn node(&mut self, depth: usize) -> Value {
        let below = depth.saturating_sub(1);
        let mut schema = match self.0.u8(..if depth == 0 { 9 } else { 20 }) {
            0 | 1 => self.string(),
            2..=4 => self.number(),
            5 => {
                json!({"type": self.pick(json!(["boolean", "null", ["string", "null"], ["integer", "boolean"]]))})
            }
            6 => {
                json!({"enum": self.pick(json!([["a", "ab"], ["tea"], [1, 3], ["a", null], [true, "0", 0.5], ["on_hold", "A"]]))})
            }
            7 => self.pick(json!([{}, {"const": "a"}, {"minimum": 2}, {"maxLength": 2}])),
            8 => json!({"type": "array", "items": {"$ref": "#/$defs/Node"}}),
            9..=11 => self.object(below),
            12 | 13 => self.array(below),
            14 | 15 => json!({"anyOf": self.several(below)}),
            16 => json!({"oneOf": self.several(below)}),
            17 => json!({"allOf": [self.object(below), self.object(below)]}),
            18 => json!({"oneOf": Vec::from_iter(["a", "tea"].map(|tag| {
                let mut branch = self.object(below);
                (branch["properties"]["type"], branch["required"]) = (json!({"const": tag}), json!(["type"]));
                branch
            }))}),
            _ => {
                let mut schema = self.node(below);
                let keyword = self.pick(json!(["not", "if", "contains"]));
                schema[keyword.as_str().unwrap_or_default()] = self.node(0);
                schema["then"] = self.node(0);
                schema
            }
        };
        if self.0.u8(..8) == 0 {
            schema["default"] = self.pick(json!([3, "a", null, true]));
        }
        schema
    }

    fn string(&mut self) -> Value {
        let mut schema = json!({"type": "string"});
        self.maybe(&mut schema, "minLength", json!([1, 2]));
        self.maybe(&mut schema, "maxLength", json!([2, 3, 30]));
        self.maybe(&mut schema, "pattern", json!(["^[a-z]+$", "\\d", "^a"]));
        if self.0.u8(..3) == 0 {
            self.maybe(
                &mut schema,
                "format",
                json!(["date", "email", "uri", "uuid", "date-time"]),
            );
        }
        schema
    }

    fn number(&mut self) -> Value {
        let mut schema = json!({"type": self.pick(json!(["integer", "number"]))});
        self.maybe(&mut schema, "minimum", json!([0, 1, -2.5]));
        self.maybe(&mut schema, "maximum", json!([3, 10, 7.5]));
        self.maybe(&mut schema, "exclusiveMinimum", json!([0, -1]));
        self.maybe(&mut schema, "multipleOf", json!([2, 0.5, 3]));
        schema
    }

    fn array(&mut self, depth: usize) -> Value {
        let mut schema = json!({"type": "array", "items": self.node(depth)});
        self.maybe(&mut schema, "minItems", json!([1, 2]));
        self.maybe(&mut schema, "maxItems", json!([2, 3]));
        self.maybe(&mut schema, "uniqueItems", json!([true]));
        let prefix = json!([self.several(0)]);
        self.maybe(&mut schema, "prefixItems", prefix);
        schema
    }

    fn object(&mut self, depth: usize) -> Value {
        let names: Vec<_> = NAMES.into_iter().filter(|_| self.0.bool()).collect();
        let properties = Value::from_iter(names.iter().map(|name| (*name, self.node(depth))));
        let required = Vec::from_iter(names.into_iter().filter(|_| self.0.bool()));
        let mut schema = json!({"type": "object", "properties": properties, "required": required});
        let other = json!([false, false, false, true, self.node(0)]);
        self.maybe(&mut schema, "additionalProperties", other);
        if self.0.u8(..5) == 0 {
            let pattern = json!([{"^x": self.node(0)}]);
            self.maybe(&mut schema, "patternProperties", pattern);
            self.maybe(&mut schema, "propertyNames", json!([{"maxLength": 2}]));
            self.maybe(&mut schema, "minProperties", json!([1, 2]));
            self.maybe(&mut schema, "maxProperties", json!([2]));
            self.maybe(
                &mut schema,
                "oneOf",
                json!([[{"required": ["a"]}, {"required": ["b"]}]]),
            );
            self.maybe(&mut schema, "dependentRequired", json!([{"a": ["b"]}]));
        }
        schema
    }
}
