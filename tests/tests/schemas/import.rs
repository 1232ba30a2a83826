//! Imported schemas, and repairs on them.

use std::cell::Cell;

use contract_core::prelude::*;
use contract_tests::schemas::{any_schema, seeded};
use contract_tests::values::{Values, valid_without_nulls};
use contract_tests::{issues, judge, same};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

/// Whether `result` is `sent` with at most some keys added.
fn only_adds(sent: &Value, result: &Value) -> bool {
    match (sent, result) {
        (Value::Object(sent), Value::Object(result)) => sent
            .iter()
            .all(|(key, value)| result.get(key).is_some_and(|kept| only_adds(value, kept))),
        (Value::Array(sent), Value::Array(result)) => {
            sent.len() == result.len() && sent.iter().zip(result).all(|(a, b)| only_adds(a, b))
        }
        _ => same(sent, result),
    }
}

#[test]
fn random_schemas_agree_with_the_judge_and_repairs_are_safe() {
    let (valid, repaired) = (Cell::new(0), Cell::new(0));
    let outcome =
        TestRunner::new(seeded(600)).run(&(any_schema(), 0..1000_u64), |(schema, seed)| {
            let shape = Shape::from_schema(&schema).unwrap();
            let (judge, exported, mut values) =
                (judge(&schema), judge(&shape.to_schema()), Values::new(seed));
            for _ in 0..20 {
                let sent = values.near(&schema);
                let (is_valid, case) = (judge.is_valid(&sent), format!("{sent} under {schema}"));
                assert_eq!(shape.check_output(&sent).is_ok(), is_valid, "{case}");
                assert_eq!(
                    exported.is_valid(&sent),
                    is_valid,
                    "{case}, exported as {}",
                    shape.to_schema()
                );
                let text = sent.to_string();
                let schema_alone = Options::default().allow_lookalikes();
                let exact = shape.decode_with(&text, &schema_alone).map(|it| it.value);
                let lenient = shape.decode_with(&text, &Options::lenient().allow_lookalikes());
                let by_default = shape.decode(&text);
                assert_eq!(issues(&by_default), issues(&shape.decode(&sent)), "{case}");
                assert!(by_default.is_err() || exact.is_ok(), "{case}");
                if let Ok(decoded) = shape.decode_with(&text, &Options::lenient()) {
                    assert!(judge.is_valid(&decoded.value), "{case} gave {decoded:?}");
                }
                if is_valid {
                    let lenient = lenient.clone().expect(&case);
                    assert!(
                        lenient.repairs.is_empty()
                            && exact == Ok(lenient.value.clone())
                            && only_adds(&sent, &lenient.value),
                        "{case} gave {lenient:?}"
                    );
                    valid.update(|count| count + 1);
                } else if exact.is_ok() {
                    assert!(
                        valid_without_nulls(&sent, &|value| judge.is_valid(value)),
                        "{case}"
                    );
                }
                if let Ok(decoded) = lenient {
                    assert!(judge.is_valid(&decoded.value), "{case} gave {decoded:?}");
                    assert!(
                        exact.is_ok() || !decoded.repairs.is_empty(),
                        "{case} was repaired silently"
                    );
                    repaired.update(|count| count + usize::from(!decoded.repairs.is_empty()));
                }
            }
            Ok(())
        });
    outcome.unwrap();
    let (valid, repaired) = (valid.get(), repaired.get());
    assert!(
        valid > 2000 && repaired > 200,
        "{valid} valid, {repaired} repaired"
    );
}

fn verdicts<const N: usize>(schema: Value, texts: [&str; N]) -> [bool; N] {
    let shape = Shape::from_schema(&schema).unwrap();
    texts.map(|text| shape.decode(text).is_ok())
}

#[test]
fn older_dialects() {
    assert_eq!(
        verdicts(json!({"minimum": 1, "exclusiveMinimum": true}), ["2", "1"]),
        [true, false]
    );
    assert_eq!(
        verdicts(
            json!({"type": "STRING", "nullable": true, "maxLength": "1"}),
            ["null", r#""ab""#]
        ),
        [true, false]
    );
    assert_eq!(
        verdicts(
            json!({"items": [{"type": "integer"}], "additionalItems": false}),
            ["[1]", "[1, 2]"]
        ),
        [true, false]
    );
    assert_eq!(
        verdicts(
            json!({"dependencies": {"a": ["b"]}}),
            [r#"{"b": 1}"#, r#"{"a": 1}"#]
        ),
        [true, false]
    );
    assert_eq!(
        verdicts(
            json!({"properties": {"a": {"required": true}}, "required": null}),
            [r#"{"a": 1}"#, "{}"]
        ),
        [true, false]
    );
    let mut beside = json!({"$ref": "#/definitions/a%20b", "maximum": 1, "definitions": {"a b": {"type": "integer"}}});
    assert_eq!(verdicts(beside.clone(), ["2"]), [false]);
    beside["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    assert_eq!(verdicts(beside, ["2", "2.5"]), [true, false]);
}

#[test]
fn what_cannot_be_enforced_is_refused_by_name_and_place() {
    let refusals = [
        ("$dynamicRef", json!("#a")),
        ("$ref", json!("https://example.com/a.json")),
        ("$ref", json!("#/$defs/none")),
        ("pattern", json!("(a)\\2")),
        ("type", json!("str")),
        ("minimum", json!("1")),
        ("multipleOf", json!(0)),
        ("required", json!("a")),
        ("enum", json!(1)),
    ];
    for (keyword, value) in refusals {
        let error =
            Shape::from_schema(&json!({"properties": {"a/b": {keyword: value}}})).unwrap_err();
        assert_eq!(
            (error.keyword(), error.place()),
            (keyword, "#/properties/a~1b")
        );
    }
}

#[test]
fn a_cycle_that_reads_nothing_is_refused() {
    let hidden = json!({"properties": {"x": {"$ref": "#/$defs/b"}}, "allOf": [{"$ref": "#/$defs/b"}], "$defs": {"b": {"not": {"$ref": "#"}}}});
    for schema in [
        json!({"$ref": "#"}),
        json!({"anyOf": [{"type": "null"}, {"$ref": "#"}]}),
        hidden,
    ] {
        assert_eq!(Shape::from_schema(&schema).unwrap_err().keyword(), "$ref");
    }
}

#[test]
fn null_is_absent_for_the_rules_between_properties_too() {
    let schema = json!({
        "type": "object",
        "properties": {"a": {"type": "integer"}, "b": {"type": "integer", "default": 5}, "c": {"type": "integer", "default": 6}},
        "oneOf": [{"required": ["a"]}, {"required": ["b"]}],
    });
    let shape = Shape::from_schema(&schema).unwrap();
    assert_eq!(
        shape.decode(r#"{"a": null, "b": 1}"#),
        Ok(json!({"b": 1, "c": 6}))
    );
    assert!(
        shape
            .decode(r#"{"a": 1, "b": null}"#)
            .is_ok_and(|value| value.get("b").is_none())
    );
    assert_eq!(issues(&shape.decode(r#"{"a": 1, "b": 1}"#)), [" no_match"]);
}

#[test]
fn two_keys_for_one_property_are_not_chosen_between() {
    let shape = Shape::object([("maxRows", Shape::integer())]).strict();
    let result = shape.decode_with(r#"{"max_rows": 1, "max-rows": 2}"#, &Options::lenient());
    assert_eq!(
        issues(&result),
        [
            "/max-rows unknown_key",
            "/maxRows missing",
            "/max_rows unknown_key"
        ]
    );
    let later = shape.decode_with(r#"{"max_rows": 1, "maxRows": 2}"#, &Options::lenient());
    assert_eq!(issues(&later), ["/max_rows unknown_key"]);
}

#[test]
fn no_repair_takes_a_value_past_its_rule_as_another_type() {
    let many = json!({"anyOf": [{"type": "integer", "maximum": 5}, {"type": "array"}]});
    for (schema, sent) in [
        (json!({"maximum": 5}), "9"),
        (json!({"maxLength": 1}), r#""12""#),
        (json!({"type": ["integer", "string"], "maximum": 5}), "9"),
        (many, "9"),
    ] {
        let shape = Shape::from_schema(&schema).unwrap();
        let result = shape.decode_with(sent, &Options::lenient());
        assert_eq!(issues(&result), [" too_large"], "{schema}");
    }
}

#[test]
fn a_default_does_not_make_unique_items_equal() {
    let shape = Shape::array(Shape::object([("a", Shape::integer().default(1))])).unique();
    assert_eq!(shape.decode(r#"[{"a": 1}, {}]"#), Ok(json!([{"a": 1}, {}])));
    assert_eq!(
        shape.decode(r#"[{"a": 2}, {}]"#),
        Ok(json!([{"a": 2}, {"a": 1}]))
    );
}
