//! Random JSON Schemas, over few names and values so that keywords meet each other often.
//!
//! They are proptest strategies, so a failure shrinks to the few keywords that cause it.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{collection, option};
use serde_json::{Map, Value, json};

const NAMES: [&str; 4] = ["a", "b", "x1", "type"];

type Part = BoxedStrategy<Value>;

/// The same cases in every run: `usual` of them, times `CONTRACT_ROUNDS`.
pub fn seeded(usual: u64) -> Config {
    Config {
        cases: crate::rounds(usual) as u32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A tool's input: an object, with one recursive definition to refer to.
pub fn tool() -> BoxedStrategy<Value> {
    with_definition(object(node(3)))
}

/// Any schema, with the same definition.
pub fn any_schema() -> BoxedStrategy<Value> {
    with_definition(node(3))
}

/// Replaces, adds or removes something in one place of a schema.
#[derive(Clone, Debug)]
pub struct Edit {
    way: Vec<Index>,
    keyword: Index,
    /// Schemas to take the keyword from; without any, it is removed.
    donors: Option<Vec<Value>>,
}

/// Any [`Edit`].
pub fn edit() -> BoxedStrategy<Edit> {
    let way = collection::vec(any::<Index>(), 0..5);
    let donors = option::weighted(0.67, collection::vec(node(1), 1..16));
    let parts = (way, any::<Index>(), donors);
    parts
        .prop_map(|(way, keyword, donors)| Edit {
            way,
            keyword,
            donors,
        })
        .boxed()
}

impl Edit {
    /// Changes `schema`.
    pub fn apply(&self, schema: &mut Value) {
        let place = self.way.iter().fold(schema, below);
        let Some(donors) = &self.donors else {
            let keyword = keyword_of(place, self.keyword).filter(|keyword| keyword != "type");
            keyword.and_then(|keyword| place.as_object_mut()?.remove(&keyword));
            return;
        };
        let alike = donors.iter().find(|donor| donor["type"] == place["type"]);
        let donor = alike.unwrap_or(&donors[0]);
        if let Some(keyword) = keyword_of(donor, self.keyword) {
            place[&keyword] = donor[&keyword].clone();
        }
    }
}

/// Schemas by seed, for a test that adds up figures over all its cases.
pub struct Schemas(TestRunner);

thread_local!(static BUILT: [Part; 2] = [tool(), any_schema()]);

impl Schemas {
    /// The source for one seed.
    pub fn new(seed: u64) -> Self {
        Self(TestRunner::new(Config {
            rng_seed: RngSeed::Fixed(seed),
            ..seeded(1)
        }))
    }

    fn draw<T: std::fmt::Debug>(&mut self, strategy: &BoxedStrategy<T>) -> T {
        strategy
            .new_tree(&mut self.0)
            .expect("nothing is filtered")
            .current()
    }

    /// One of [`tool`].
    pub fn tool(&mut self) -> Value {
        BUILT.with(|[tool, _]| self.draw(tool))
    }

    /// One of [`any_schema`].
    pub fn any(&mut self) -> Value {
        BUILT.with(|[_, any]| self.draw(any))
    }
}

fn keyword_of(schema: &Value, which: Index) -> Option<String> {
    let keywords = Vec::from_iter(schema.as_object()?.keys().filter(|key| *key != "$defs"));
    (!keywords.is_empty()).then(|| which.get(&keywords).to_string())
}

fn subschemas(schema: &mut Value) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(map)) => found.extend(map.values_mut()),
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => found.extend(all),
            ("items" | "additionalProperties", value) if value.is_object() => found.push(value),
            _ => {}
        }
    }
    found
}

fn below<'v>(schema: &'v mut Value, which: &Index) -> &'v mut Value {
    match subschemas(schema).len() {
        0 => schema,
        count => subschemas(schema).swap_remove(which.index(count)),
    }
}

fn one_of(choices: Value) -> Part {
    select(choices.as_array().cloned().unwrap_or_default()).boxed()
}

fn keyword(name: &'static str, value: impl Strategy<Value = Value> + 'static) -> Part {
    value.prop_map(move |value| json!({name: value})).boxed()
}

/// With this chance, and otherwise no keywords.
fn sometimes(chance: f64, part: Part) -> Part {
    option::weighted(chance, part)
        .prop_map(|part| part.unwrap_or(json!({})))
        .boxed()
}

fn maybe(name: &'static str, choices: Value) -> Part {
    sometimes(0.25, keyword(name, one_of(choices)))
}

fn typed(name: &str) -> Part {
    Just(json!({"type": name})).boxed()
}

/// One schema with the keywords of all parts.
fn all<const N: usize>(parts: [Part; N]) -> Part {
    let keywords = |part: Value| match part {
        Value::Object(keywords) => keywords,
        _ => Map::new(),
    };
    parts
        .prop_map(move |parts| Value::from_iter(parts.into_iter().flat_map(keywords)))
        .boxed()
}

fn several(node: Part) -> impl Strategy<Value = Value> {
    collection::vec(node, 1..4).prop_map(Value::from)
}

fn with_definition(root: Part) -> Part {
    all([root, keyword("$defs", keyword("Node", object(node(1))))])
}

fn node(depth: usize) -> Part {
    let kind = match depth {
        0 => leaf(),
        _ => prop_oneof![9 => leaf(), 11 => branch(node(depth - 1))].boxed(),
    };
    all([
        kind,
        sometimes(
            0.125,
            keyword("default", one_of(json!([3, "a", null, true]))),
        ),
    ])
}

fn leaf() -> Part {
    let members = json!([
        ["a", "ab"],
        ["tea"],
        [1, 3],
        ["a", null],
        [true, "0", 0.5],
        ["on_hold", "A"]
    ]);
    prop_oneof![
        1 => one_of(json!([{}, {"const": "a"}, {"minimum": 2}, {"maxLength": 2}])),
        1 => keyword("type", one_of(json!(["boolean", "null", ["string", "null"], ["integer", "boolean"]]))),
        1 => keyword("enum", one_of(members)),
        2 => string(),
        3 => number(),
        1 => Just(json!({"type": "array", "items": {"$ref": "#/$defs/Node"}})),
    ]
    .boxed()
}

fn branch(inner: Part) -> Part {
    let two_objects = || [object(inner.clone()), object(inner.clone())];
    let tagged = two_objects().prop_map(|mut branches| {
        for (branch, tag) in branches.iter_mut().zip(["a", "tea"]) {
            branch["properties"]["type"] = json!({"const": tag});
            branch["required"] = json!(["type"]);
        }
        json!({"oneOf": branches})
    });
    let rule = (select(&["not", "if", "contains"][..]), node(0))
        .prop_map(|(name, rule)| json!({name: rule}));
    prop_oneof![
        3 => object(inner.clone()),
        2 => array(inner.clone()),
        2 => keyword("anyOf", several(inner.clone())),
        1 => keyword("oneOf", several(inner.clone())),
        1 => two_objects().prop_map(|parts| json!({"allOf": parts})),
        1 => tagged,
        1 => all([inner.clone(), rule.boxed(), keyword("then", node(0))]),
    ]
    .boxed()
}

fn string() -> Part {
    let formats = json!(["date", "email", "uri", "uuid", "date-time"]);
    all([
        typed("string"),
        maybe("minLength", json!([1, 2])),
        maybe("maxLength", json!([2, 3, 30])),
        maybe("pattern", json!(["^[a-z]+$", "\\d", "^a"])),
        sometimes(0.3, maybe("format", formats)),
    ])
}

fn number() -> Part {
    all([
        keyword("type", one_of(json!(["integer", "number"]))),
        maybe("minimum", json!([0, 1, -2.5])),
        maybe("maximum", json!([3, 10, 7.5])),
        maybe("exclusiveMinimum", json!([0, -1])),
        maybe("multipleOf", json!([2, 0.5, 3])),
    ])
}

fn array(item: Part) -> Part {
    all([
        typed("array"),
        keyword("items", item),
        maybe("minItems", json!([1, 2])),
        maybe("maxItems", json!([2, 3])),
        maybe("uniqueItems", json!([true])),
        sometimes(0.25, keyword("prefixItems", several(node(0)))),
    ])
}

fn object(value: Part) -> Part {
    let named = NAMES.map(|name| option::of((Just(name), value.clone(), any::<bool>())));
    let named = named.prop_map(|all| {
        let properties = all
            .iter()
            .flatten()
            .map(|(name, schema, _)| (*name, schema.clone()));
        let required = all
            .iter()
            .flatten()
            .filter_map(|(name, _, required)| required.then_some(*name));
        json!({"properties": Value::from_iter(properties), "required": Value::from_iter(required)})
    });
    let others = prop_oneof![4 => one_of(json!([false, false, false, true])), 1 => node(0)];
    let rare = all([
        sometimes(0.25, keyword("patternProperties", keyword("^x", node(0)))),
        maybe("propertyNames", json!([{"maxLength": 2}])),
        maybe("minProperties", json!([1, 2])),
        maybe("maxProperties", json!([2])),
        maybe("oneOf", json!([[{"required": ["a"]}, {"required": ["b"]}]])),
        maybe("dependentRequired", json!([{"a": ["b"]}])),
    ]);
    all([
        typed("object"),
        named.boxed(),
        sometimes(0.25, keyword("additionalProperties", others)),
        sometimes(0.2, rare),
    ])
}
