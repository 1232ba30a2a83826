//! Addresses inside a schema, and the drafts.

use contract_core::prelude::*;
use serde_json::{Value, json};

fn assert_tells_apart(schema: Value, taken: Value, refused: Value) {
    let shape = Shape::from_schema(&schema).unwrap_or_else(|error| panic!("{error}: {schema}"));
    assert!(shape.decode(&taken).is_ok(), "{taken} under {schema}");
    assert!(shape.decode(&refused).is_err(), "{refused} under {schema}");
}

fn draft(name: &str, mut schema: Value) -> Value {
    schema["$schema"] = match name.len() {
        2 => format!("http://json-schema.org/draft-{name}/schema#").into(),
        _ => format!("https://json-schema.org/draft/{name}/schema").into(),
    };
    schema
}

#[test]
fn each_kind_of_address_leads_to_its_schema() {
    let with_id = |id: &str, kind: &str| json!({"$id": id, "type": kind});
    for schema in [
        json!({"$ref": "#n", "$defs": {"a": {"$anchor": "n", "type": "integer"}, "b": {"const": {"$anchor": "n"}}}}),
        json!({"$ref": "N", "$defs": {"a": with_id("N", "integer"), "copy": with_id("N", "integer")}}),
        json!({"$id": "https://example.com/a/b", "$ref": "../c", "$defs": {"c": with_id("/c", "integer")}}),
        json!({"$ref": "in", "$defs": {"n": {"type": "string"}, "in": {"$id": "in", "$ref": "#/$defs/n", "$defs": {"n": {"type": "integer"}}}}}),
        draft(
            "04",
            json!({"allOf": [{"$ref": "#n"}], "definitions": {"a": {"id": "#n", "type": "integer"}}}),
        ),
        draft(
            "04",
            json!({"id": "http://example.com/a", "allOf": [{"$ref": "a#/definitions/n"}], "definitions": {"n": {"type": "integer"}}}),
        ),
        draft(
            "07",
            json!({"allOf": [{"$id": "sub/", "$ref": "n"}], "definitions": {"a": with_id("n", "integer"), "b": with_id("sub/n", "string")}}),
        ),
    ] {
        assert_tells_apart(schema, json!(1), json!("a"));
    }
}

#[test]
fn an_address_of_two_schemas_or_none_is_refused() {
    let twice = json!({"a": {"$anchor": "n"}, "b": {"$anchor": "n", "type": "null"}});
    let inside = json!({"a": {"$id": "other", "$anchor": "n"}});
    for (definitions, cause) in [(twice, "two schemas"), (inside, "leads nowhere")] {
        let error = Shape::from_schema(&json!({"$ref": "#n", "$defs": definitions})).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_keyword_counts_only_in_a_draft_that_has_it() {
    for (lacks, has, schema, value) in [
        ("04", "06", json!({"const": 1}), json!(2)),
        ("04", "06", json!({"contains": {"type": "null"}}), json!([])),
        ("06", "07", json!({"if": {}, "then": false}), json!(1)),
        (
            "07",
            "2019-09",
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"a": 1}),
        ),
        (
            "07",
            "2019-09",
            json!({"unevaluatedProperties": false}),
            json!({"a": 1}),
        ),
        (
            "2019-09",
            "2020-12",
            json!({"prefixItems": [false]}),
            json!([1]),
        ),
        (
            "2020-12",
            "07",
            json!({"dependencies": {"a": ["b"]}}),
            json!({"a": 1}),
        ),
    ] {
        let takes = |schema: &Value| Shape::from_schema(schema).unwrap().decode(&value).is_ok();
        assert!(takes(&draft(lacks, schema.clone())), "{schema}");
        assert!(
            !takes(&draft(has, schema.clone())) && !takes(&schema),
            "{schema}"
        );
    }
}
