//! No input may hurt a server. Test threads have 2 MB stacks, and these run in a debug build.

use contract_core::Stream;
use contract_core::prelude::*;
use contract_tests::deep::Deep;
use contract_tests::issues;
use serde_json::{Value, json};

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[serde(untagged)]
enum Chain {
    A { next: Box<Chain>, a: u8 },
    B { next: Box<Chain>, b: u8 },
    End(bool),
}

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[serde(tag = "op")]
enum Tagged {
    Wrap(Wrapper),
    End,
}

#[allow(dead_code)]
#[derive(Contract, Debug)]
struct Wrapper {
    next: Option<Box<Tagged>>,
}

fn chain(depth: usize, end: &str) -> String {
    format!(
        "{}{end}{}",
        r#"{"next":"#.repeat(depth),
        r#","b":1,"op":"Wrap"}"#.repeat(depth)
    )
}

#[test]
fn depth_is_limited_on_text_values_and_streams() {
    let brackets = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Value::from_json(&brackets(128)).is_ok());
    assert_eq!(issues(&Value::from_json(&brackets(129))), [" limit"]);
    assert_eq!(issues(&bool::from_json(&"[".repeat(1_000_000))), [" limit"]);
    assert_eq!(
        issues(&Value::from_json_with(
            "[[1]]",
            &Options::default().max_depth(1)
        )),
        [" limit"]
    );
    assert_eq!(
        issues(&bool::from_value(
            &Deep::new(100_000, |inner| Value::Array(vec![inner])).0
        )),
        [" limit"]
    );
    let mut stream = Stream::<Value>::new(&Options::default());
    stream.push(&"[".repeat(1_000_000));
    assert_eq!(stream.issues()[0].code().as_str(), "limit");
    assert_eq!(issues(&stream.finish()), [" limit"]);
}

#[test]
fn size_is_limited_on_text_values_and_streams() {
    let options = Options::default().max_bytes(8);
    assert!(String::from_json_with(r#""123456""#, &options).is_ok());
    assert_eq!(
        issues(&String::from_json_with(r#""1234567""#, &options)),
        [" limit"]
    );
    assert_eq!(
        issues(&String::from_value_with(&json!("123456789"), &options)),
        [" limit"]
    );
    let mut stream = Stream::<String>::new(&options);
    ["\"1234", "5678\""]
        .iter()
        .for_each(|fragment| stream.push(fragment));
    assert_eq!(
        stream.finish(),
        String::from_json_with(r#""12345678""#, &options)
    );
    assert_eq!(
        issues(&String::from_json(&" ".repeat((64 << 20) + 1))),
        [" limit"]
    );
}

#[test]
fn nested_unions_reach_the_depth_limit_in_polynomial_time() {
    let imported = Shape::from_schema(Chain::input_schema()).unwrap();
    for options in [Options::default(), Options::lenient()] {
        for depth in [40, 128] {
            let (valid, invalid, path) = (
                chain(depth, "true"),
                chain(depth, "7"),
                "/next".repeat(depth),
            );
            assert!(
                Chain::from_json_with(&valid, &options).is_ok()
                    && imported.decode_with(&valid, &options).is_ok()
            );
            assert_eq!(
                issues(&Chain::from_json_with(&invalid, &options)),
                [format!("{path} wrong_type")]
            );
            assert_eq!(
                issues(&imported.decode_with(&invalid, &options)),
                [format!("{path} wrong_type")]
            );
        }
        assert!(Tagged::from_json_with(&chain(128, "null"), &options).is_ok());
        assert_eq!(
            issues(&Chain::from_json_with(&chain(129, "true"), &options)),
            [" limit"]
        );
    }
}

#[test]
fn assertions_at_every_level_end_in_a_verdict_or_a_limit() {
    let next = json!({"properties": {"next": {"$ref": "#"}}});
    for schema in [
        json!({"oneOf": [{"type": "boolean"}, next, {"required": ["x"], "type": "object"}]}),
        json!({"allOf": [next, next], "not": {"const": 1}}),
    ] {
        let result = Shape::from_schema(&schema)
            .unwrap()
            .decode_with(&chain(128, "true"), &Options::lenient());
        assert!(result.is_ok() || issues(&result) == [" limit"]);
    }
}

#[test]
fn a_type_that_is_itself_cannot_overflow_the_stack() {
    #[allow(dead_code)]
    #[derive(Contract, Debug)]
    #[serde(untagged)]
    enum Loop {
        Again(Box<Loop>),
        End(u8),
    }
    #[allow(dead_code)]
    #[derive(Contract, Debug)]
    struct Lists(Vec<Lists>);
    assert_eq!(issues(&Loop::from_json("1")), [" limit"]);
    assert_eq!(
        issues(&Lists::from_json_with("1", &Options::lenient())),
        [" wrong_type"]
    );
}

#[test]
fn issues_past_the_limit_are_counted() {
    let invalid = Vec::<bool>::from_json(&json!(vec![1; 100_000]).to_string()).unwrap_err();
    assert_eq!((invalid.issues().len(), invalid.omitted()), (50, 99_950));
    let few =
        Vec::<bool>::from_json_with("[1, 2, 3]", &Options::default().max_issues(2)).unwrap_err();
    assert_eq!((few.issues().len(), few.omitted()), (2, 1));
}

#[test]
fn huge_keys_and_strings_give_small_messages() {
    let (shape, long) = (
        Shape::object([("a", Shape::map(Shape::array(Shape::boolean())))]).strict(),
        "é".repeat(1 << 19),
    );
    for sent in [
        json!({&long: 1}),
        json!({"a": long}),
        json!({"a": {&long: vec![1; 99]}}),
    ] {
        let invalid = shape.decode(&sent.to_string()).unwrap_err();
        assert!(invalid.to_string().len() < 8000 && json!(invalid).to_string().len() < 100_000);
    }
}

#[test]
fn a_pattern_past_its_step_limit_is_never_taken_for_a_mismatch() {
    let (pattern, text) = ("^(?:a|a(?=.)|aa)*$", "a".repeat(60) + "!");
    for (schema, sent) in [
        (json!({"pattern": pattern}), json!(text)),
        (json!({"not": {"pattern": pattern}}), json!(text)),
        (
            json!({"anyOf": [{"pattern": pattern}, {"minLength": 1}]}),
            json!(text),
        ),
        (
            json!({"patternProperties": {pattern: false}}),
            json!({&text: 1}),
        ),
    ] {
        let shape = Shape::from_schema(&schema).unwrap();
        assert_eq!(issues(&shape.decode(&sent)), [" limit"], "{schema}");
    }
}

#[test]
fn guesses_end_with_their_budget_but_other_spellings_are_always_found() {
    let members = Shape::enumeration((0..40_000).map(|index| format!("member_number_{index}")));
    let mut sent = vec!["member_numbre_39999"; 20];
    sent.push("Member Number 39999");
    let invalid = Shape::array(members).decode(&json!(sent)).unwrap_err();
    let guesses = [0, 19, 20].map(|index| invalid.issues()[index].suggestion());
    assert!(guesses[0].is_some());
    assert_eq!(guesses[1..], [None, Some("member_number_39999")]);
}
