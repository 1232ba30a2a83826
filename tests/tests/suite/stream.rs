//! The harness also streams every value of every test type.

use contract_core::Stream;
use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::{Value, json};

#[derive(Contract, Debug, PartialEq)]
#[contract(strict)]
struct Write {
    path: String,
    text: String,
    #[contract(default)]
    lines: Vec<u16>,
}

fn pushed(fragments: &[&str]) -> Stream<Write> {
    let mut stream = Stream::new(&Options::default());
    fragments.iter().for_each(|fragment| stream.push(fragment));
    stream
}

#[test]
fn a_cut_anywhere_shows_a_prefix_and_changes_nothing() {
    let text =
        r#" {"pa\u0074h": "a\/é", "text": "x\n\"\ud83c\udf31\u00e9\\", "lines": [10, 2e1]} "#;
    let whole = Write::from_json(text).unwrap();
    for cut in (0..=text.len()).filter(|cut| text.is_char_boundary(*cut)) {
        let mut stream = pushed(&[&text[..cut]]);
        assert!(
            whole
                .text
                .starts_with(stream.partial()["text"].as_str().unwrap_or_default()),
            "{}",
            stream.partial()
        );
        assert!(
            stream.partial()["lines"]
                .get(0)
                .is_none_or(|first| first == 10)
        );
        assert_eq!(stream.issues(), []);
        stream.push(&text[cut..]);
        assert_eq!(
            stream.partial(),
            &serde_json::from_str::<Value>(text).unwrap()
        );
        assert_eq!(stream.finish().unwrap().value, whole);
    }
}

#[test]
fn an_issue_shows_as_soon_as_nothing_can_mend_it() {
    let early = |text: &str| {
        Vec::from_iter(
            pushed(&[text])
                .issues()
                .iter()
                .map(|issue| format!("{} {}", issue.path(), issue.code().as_str())),
        )
    };
    assert_eq!(early(r#"{"path": 5,"#), ["/path wrong_type"]);
    assert_eq!(early(r#"{"path": ["#), ["/path wrong_type"]);
    assert_eq!(early(r#"{"paht": "#), ["/paht unknown_key"]);
    assert_eq!(early(r#"{"path": "a"}"#), ["/text missing"]);
    assert_eq!(early(r#"{"path" "a""#), [" syntax"]);
    // An exponent could still make this 7.
    assert!(early(r#"{"lines": [70000"#).is_empty());
}

#[test]
fn a_wrong_item_shows_at_once_however_late_it_comes() {
    let mut stream = pushed(&[r#"{"lines": ["#]);
    for _ in 0..20_000 {
        stream.push("12345, ");
        assert_eq!(stream.issues(), []);
    }
    stream.push("-1, ");
    assert_eq!(stream.issues()[0].path().to_string(), "/lines/20000");
}

#[test]
fn a_call_that_was_cut_off_is_never_a_value() {
    let stream = pushed(&[r#"{"path": "a", "text": "b"#]);
    assert_eq!(stream.partial(), &json!({"path": "a", "text": "b"}));
    assert_eq!(issues(&stream.finish()), [" truncated"]);
}

#[test]
fn a_lenient_stream_waits_for_what_may_be_repaired() {
    let text = "```json\n{\"Path\": \"a\", \"text\": 7, \"lines\": \"[1]\"}\n```";
    let mut stream = Write::input_shape().stream(&Options::lenient());
    for character in text.chars() {
        stream.push(&character.to_string());
        assert_eq!(stream.issues(), [], "at {character}");
    }
    assert_eq!(stream.partial()["Path"], "a");
    assert_eq!(
        stream.finish().unwrap().value,
        json!({"path": "a", "text": "7", "lines": [1]})
    );
}
