//! Messages say what to do about what models really get wrong.

use contract_core::Stream;
use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::{Value, json};

fn imported(schema: Value) -> Shape {
    Shape::from_schema(&schema).unwrap()
}

/// The lines of the message, without the first.
fn said(shape: &Shape, text: &str) -> String {
    let message = shape.decode(text).unwrap_err().to_string();
    message.split_once("\n- ").unwrap().1.to_owned()
}

fn range(rule: Value) -> Value {
    let text = json!({"type": "string"});
    let end = json!({"type": "integer", "description": "The last line."});
    let mut schema =
        json!({"type": "object", "properties": {"path": text, "start": text, "end": end}});
    schema
        .as_object_mut()
        .unwrap()
        .extend(rule.as_object().unwrap().clone());
    schema
}

#[test]
fn a_subschema_knows_the_properties_beside_it() {
    let line = r#"/end: missing; expected an integer (The last line). Add it. This rule holds when "start" is sent."#;
    let sent = r#"{"path": "p", "start": "1"}"#;
    for rule in [
        json!({"dependentRequired": {"start": ["end"]}}),
        json!({"dependentSchemas": {"start": {"required": ["end"]}}}),
        json!({"if": {"required": ["start"]}, "then": {"required": ["end"]}}),
    ] {
        assert_eq!(said(&imported(range(rule)), sent), line);
    }
    let either = range(json!({"anyOf": [{"required": ["start"]}, {"required": ["end"]}]}));
    assert_eq!(
        said(&imported(either), r#"{"path": "p"}"#),
        r#"/start: missing; expected a string. Add it. Or send another alternative: "end" (an integer)."#
    );
    let nested = json!({
        "properties": {"mode": {"type": "string"}, "span": range(json!({}))},
        "if": {"properties": {"mode": {"const": "all"}}},
        "else": {"properties": {"span": {"required": ["end"]}}},
    });
    assert_eq!(
        said(
            &imported(nested),
            r#"{"mode": "part", "span": {"path": "p", "x": 1}}"#
        ),
        r#"/span/end: missing; expected an integer (The last line). Add it. These keys do not belong here: "x". This rule holds unless "mode" is "all"."#
    );
}

#[test]
fn a_declared_key_is_never_renamed() {
    let properties =
        json!({"userId": {"type": "integer"}, "user_id": {"type": "integer"}, "a": {}});
    for (keyword, rule) in [
        ("dependentRequired", json!({"a": ["user_id"]})),
        (
            "anyOf",
            json!([{"required": ["user_id"]}, {"required": ["b"]}]),
        ),
    ] {
        let shape = imported(json!({"type": "object", "properties": properties, keyword: rule}));
        let result = shape.decode_with(r#"{"a": 1, "userId": 7}"#, &Options::lenient());
        assert_eq!(issues(&result), ["/user_id missing"]);
        assert!(!result.unwrap_err().to_string().contains("userId"));
    }
}

#[derive(Contract, Debug, PartialEq)]
#[contract(strict)]
struct Sow {
    crop: String,
    rows: Option<u8>,
}

#[test]
fn an_envelope_is_opened_or_named() {
    let sow = Sow {
        crop: "leek".into(),
        rows: Some(4),
    };
    for (text, repairs) in [
        (
            r#"{"input": {"crop": "leek", "rows": 4}}"#,
            "(root): unwrapped",
        ),
        (
            r#"{"input": {"crop": "leek", "rows": "4"}}"#,
            "(root): unwrapped /rows: number_from_text",
        ),
        (
            r#"{"input": "{\"crop\": \"leek\", \"rows\": 4}"}"#,
            "(root): unwrapped (root): json_from_text",
        ),
        (
            "```\n{\"a\": {\"crop\": \"leek\", \"rows\": 4}}```",
            "(root): code_fence (root): unwrapped",
        ),
    ] {
        let mut stream = Stream::<Sow>::new(&Options::lenient());
        for character in text.chars() {
            stream.push(&character.to_string());
            assert_eq!(stream.issues(), [], "{text}");
        }
        let decoded = stream.finish().unwrap();
        assert_eq!(decoded.value, sow);
        assert_eq!(
            Vec::from_iter(decoded.repairs.iter().map(ToString::to_string)).join(" "),
            repairs
        );
    }
    assert_eq!(
        said(Sow::input_shape(), r#"{"input": {"crop": "leek"}}"#),
        r#"/input: unknown key; expected only "crop", "rows". The arguments are inside "input": send its content alone, without that key."#
    );
}

#[test]
fn only_an_envelope_is_opened() {
    let options = Shape::object([("options", Shape::map(Shape::string()).optional())]).strict();
    for (shape, text) in [
        (Sow::input_shape(), r#"{"input": {"crop": 1.5}}"#),
        (Sow::input_shape(), r#"{"a": {"b": {"crop": "leek"}}}"#),
        (Sow::input_shape(), r#"{"input": {"crop": "leek"}} x"#),
        (Sow::input_shape(), r#"{"input": {"crop": "leek"}"#),
        (&options, r#"{"optoins": {}}"#),
        (&Shape::map(Shape::string()), r#"{"input": {"a": "b"}}"#),
    ] {
        assert!(
            shape.decode_with(text, &Options::lenient()).is_err(),
            "{text}"
        );
    }
}

#[test]
fn broken_text_is_told_its_cause() {
    for (text, fact) in [
        (r#"{"a": "the "early" kind"}"#, r#"as \"."#),
        (r#"{"a": ["say ""hi"""]}"#, r#"as \"."#),
        (r#"{"a": "one", two"}"#, r#"as \"."#),
        (r#"{"a": "one" "b": 2}"#, "Add the comma"),
        (r#"{"a": [False]}"#, "Write false,"),
        (r#"{"a": [1, None]}"#, "Write null"),
        (r#"{"a": none}"#, "Write null"),
        (r#"{"a": NaN}"#, "finite"),
        (r#"{'a': 1}"#, "a single quote"),
        (r#"{"a": "b", 'c': 1}"#, "a single quote"),
        (r#"{"a": 1,}"#, "Remove that comma"),
        (r#"{"a": "b" // why"#, "a comment"),
        (r#"{"a": "\udf31"}"#, r"\udf31, half"),
        (r#"{"a": "\ud83c\udf31\udf32"}"#, r"\udf32, half"),
        (r#"{"a": "\ud83c\ud83d"}"#, r"\ud83c, half"),
        (r#"{"a": "\ud83c\u0041"}"#, r"\ud83c, half"),
        (r#"{"\uD83C\n": 1}"#, r"\uD83C, half"),
        (
            "{\"a\": 1}\n</tool_call>",
            r#""</tool_call>" after the end"#,
        ),
    ] {
        let line = said(&Shape::unknown(), text);
        assert!(line.contains(fact), "{text}: {line}");
    }
}

#[test]
fn the_strict_message_shows_what_lenient_would_have_made() {
    let (words, small) = (Shape::array(Shape::string()), Shape::integer().maximum(9));
    let depth = Shape::union([Shape::enumeration(["auto"]), small.clone()]);
    let long = json!(json!(vec!["word"; 99]).to_string()).to_string();
    for (shape, text, ending) in [
        (&small, r#"" 7 ""#, "Send 7, without quotes."),
        (&depth, r#""7""#, "Send 7, without quotes."),
        (&Shape::boolean(), r#""True""#, "Send true, without quotes."),
        (&Shape::string(), "42", r#"Send "42", in quotes."#),
        (&words, r#""red""#, r#"Send ["red"], as an array."#),
        (
            &words,
            r#""[\"a\", 1]""#,
            r#"Send ["a","1"] as JSON, not inside a string."#,
        ),
        // What would still be invalid, or is long, is not shown.
        (&small, r#""70""#, "Send it without quotes."),
        (&words, &long, "Send it as JSON, not inside a string."),
        (&Shape::string(), "true", "found true."),
        (&depth, r#""deep""#, r#"found "deep"."#),
    ] {
        let line = said(shape, text);
        assert!(line.ends_with(ending), "{text}: {line}");
    }
}

#[test]
fn a_time_is_told_what_it_lacks() {
    for (text, fact) in [
        (r#""2031-04-09T08:15:00""#, "lacks its offset"),
        (r#""2031-04-09 08:15:00Z""#, r#"Put "T""#),
        (r#""2031-04-09""#, "Add the time"),
    ] {
        assert!(said(&Shape::date_time(), text).contains(fact), "{text}");
    }
}

#[test]
fn only_branches_that_are_as_close_are_offered() {
    let object = |keys: &[&str]| Shape::object(keys.iter().map(|key| (key, Shape::integer())));
    let shape = Shape::union([object(&["id"]), object(&["name", "year"])]);
    assert!(said(&shape, "{}").contains(r#"{"name": integer, "year": integer}"#));
    assert!(!said(&shape, r#"{"name": 1}"#).contains("alternative"));
}

#[test]
fn a_misspelt_key_has_one_line() {
    let invalid = Sow::from_json(r#"{"corp_": "leek", "Crop": "leek"}"#).unwrap_err();
    assert_eq!(invalid.to_string().lines().count(), 3, "{invalid}");
    assert_eq!(
        Sow::from_json(r#"{"crops": "leek"}"#)
            .unwrap_err()
            .to_string(),
        "Invalid arguments. Fix this and call again:\n- /crops: unknown key; expected only \"crop\", \"rows\". Did you mean \"crop\"?"
    );
}

#[test]
fn a_literal_check_takes_what_the_schema_takes_and_no_more() {
    let literal = Options::lenient().literal();
    let invalid = Sow::input_shape()
        .check(r#"{"crop": 1, "rows": null}"#, &literal)
        .unwrap_err();
    assert_eq!(invalid.issues().len(), 2);
    assert!(invalid.issues()[1].message().contains("Leave it out"));
    let huge = "[123456789012345678901234567891, 1e400]";
    for items in [
        json!({}),
        json!({"type": "integer", "minimum": 0}),
        json!({"not": {"type": "string"}}),
    ] {
        assert_eq!(
            imported(json!({"items": items})).check(huge, &literal),
            Ok(())
        );
    }
    let capped = imported(json!({"items": {"maximum": 5}}));
    assert_eq!(
        issues(&capped.check(huge, &literal)),
        ["/0 too_large", "/1 too_large"]
    );
}
