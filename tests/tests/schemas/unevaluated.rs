//! `unevaluatedProperties` and `unevaluatedItems`.
#![allow(dead_code, reason = "the types are there for their schemas")]

use contract_core::prelude::*;
use contract_tests::{issues, judge};
use proptest::prelude::*;
use proptest::{collection, sample};
use schemars::{JsonSchema, schema_for};
use serde_json::{Map, Value, json};

#[derive(JsonSchema)]
#[serde(tag = "kind")]
enum Figure {
    Circle { radius: u8 },
    Square { side: u8 },
}

#[derive(JsonSchema)]
enum Paint {
    Colour(String),
    Texture(String),
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Draw<T> {
    label: Option<String>,
    #[serde(flatten)]
    what: T,
}

#[derive(JsonSchema)]
struct Both {
    #[serde(flatten)]
    figure: Figure,
    #[serde(flatten)]
    paint: Paint,
}

#[test]
fn flattened_enums_of_schemars_name_the_unknown_key() {
    let circle = json!({"kind": "Circle", "radius": 1});
    for (schema, valid, foreign) in [
        (schema_for!(Draw<Figure>), circle.clone(), "side"),
        (schema_for!(Draw<Option<Figure>>), circle, "side"),
        (schema_for!(Draw<Paint>), json!({"Colour": "red"}), "size"),
        (
            schema_for!(Draw<Both>),
            json!({"kind": "Square", "side": 1, "Texture": "oak"}),
            "radius",
        ),
    ] {
        assert_eq!(schema.as_value()["unevaluatedProperties"], false);
        let shape = Shape::from_schema(schema.as_value()).unwrap();
        assert_eq!(shape.decode(&valid).as_ref(), Ok(&valid));
        for key in ["lable", foreign] {
            let mut sent = valid.clone();
            sent[key] = json!(1);
            let result = shape.decode(&sent);
            assert_eq!(
                issues(&result),
                [format!("/{key} unknown_key")],
                "{schema:?}"
            );
            let message = result.unwrap_err().to_string();
            assert!(key == foreign || message.contains("\"label\""), "{message}");
        }
    }
}

#[test]
fn a_tagged_choice_becomes_closed_objects() {
    let schema = Shape::from_schema(schema_for!(Draw<Figure>).as_value())
        .unwrap()
        .to_schema();
    let circle = &schema["anyOf"][0];
    assert_eq!(circle["additionalProperties"], false, "{schema}");
    assert_eq!(circle["properties"].as_object().unwrap().len(), 3);
}

#[test]
fn conditions_that_would_multiply_end_at_a_limit() {
    let branches =
        (0..40).map(|n| json!({"patternProperties": {format!("^{n}x"): {"type": "null"}}}));
    let schema = json!({"anyOf": Value::from_iter(branches), "unevaluatedProperties": false});
    let error = Shape::from_schema(&schema).unwrap_err();
    assert!(
        error.to_string().contains("limit of 64 outcomes"),
        "{error}"
    );

    let nested = (0..40).fold(json!({}), |inner, _| {
        let choice =
            json!([{"required": ["a"], "properties": {"a": inner}}, {"properties": {"b": {}}}]);
        json!({"anyOf": choice, "unevaluatedProperties": false})
    });
    assert!(
        Shape::from_schema(&nested)
            .unwrap()
            .to_schema()
            .to_string()
            .len()
            < 4 << 20
    );
}

/// Schemas over few keys and values, so that their keywords meet often.
fn schemas() -> impl Strategy<Value = Value> {
    let plain = json!([
        {"type": "object"}, {"type": "array"}, {"required": ["a"]}, {"required": ["b"]}, {"minItems": 2},
        {"properties": {"a": {"const": 1}}}, {"properties": {"b": true, "xa": {"const": 2}}},
        {"type": "object", "properties": {"a": {"const": 1}, "b": true}, "required": ["a"]},
        {"type": "object", "properties": {"a": {"const": 2}, "xa": true}, "required": ["a"]},
        {"type": "object", "properties": {"xb": true}, "required": ["xb"]},
        {"patternProperties": {"^x": {"const": 1}}}, {"patternProperties": {"b$": true}},
        {"additionalProperties": {"const": 1}}, {"items": {"const": 1}}, {"contains": {"const": 2}},
        {"prefixItems": [{"const": 1}]}, {"prefixItems": [true, {"const": 2}]},
        {"unevaluatedProperties": {"const": 2}}, {"unevaluatedItems": false},
    ]);
    let plain = sample::select(plain.as_array().unwrap().clone());
    let merged = |parts: Vec<Value>| {
        Value::from(Map::from_iter(
            parts
                .iter()
                .flat_map(|part| part.as_object().unwrap().clone()),
        ))
    };
    let nested = plain.prop_recursive(3, 12, 3, move |inner| {
        let list = sample::select(&["allOf", "anyOf", "oneOf"][..]);
        let part = prop_oneof![
            2 => inner.clone(),
            3 => (list, collection::vec(inner.clone(), 1..4)).prop_map(|(key, all)| json!({key: all})),
            1 => [inner.clone(), inner.clone(), inner.clone()].prop_map(|[a, b, c]| json!({"if": a, "then": b, "else": c})),
            1 => inner.prop_map(|rule| json!({"dependentSchemas": {"a": rule}})),
        ];
        collection::vec(part, 1..3).prop_map(merged)
    });
    let rest = sample::select(vec![json!(false), json!(false), json!({"const": 1})]);
    (nested, rest).prop_map(move |(schema, rest)| {
        merged(vec![
            schema,
            json!({"unevaluatedProperties": rest, "unevaluatedItems": rest}),
        ])
    })
}

fn values() -> impl Strategy<Value = Value> {
    let key = sample::select(&["a", "b", "xa", "xb"][..]);
    prop_oneof![
        3 => collection::btree_map(key, 1..3, 0..4).prop_map(|map| json!(map)),
        1 => collection::vec(1..3, 0..4).prop_map(Value::from),
    ]
}

proptest! {
    #![proptest_config(contract_tests::schemas::seeded(400))]

    #[test]
    fn random_schemas_agree_with_the_judge(schema in schemas(), all in collection::vec(values(), 1..40)) {
        let shape = Shape::from_schema(&schema).unwrap();
        let (original, exported) = (judge(&schema), judge(&shape.to_schema()));
        for value in all {
            let verdicts = [shape.decode(&value).is_ok(), exported.is_valid(&value)];
            prop_assert_eq!(verdicts, [original.is_valid(&value); 2], "{} under {}", value, schema);
        }
    }
}
