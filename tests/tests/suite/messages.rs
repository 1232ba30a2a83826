//! The text and the data of an `Invalid`.

use contract_core::prelude::*;
use serde_json::json;

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[contract(strict)]
struct Order {
    /// Who it is for.
    customer_name: String,
    state: State,
    gift: Option<bool>,
    lines: Vec<Line>,
}

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[serde(rename_all = "snake_case")]
enum State {
    OnHold,
    Shipped,
}

#[allow(dead_code)]
#[derive(Contract, Debug)]
struct Line {
    #[contract(range(min = 1, max = 9))]
    start: u32,
    end: Option<u32>,
}

#[test]
fn each_line_says_where_what_is_wanted_what_came_and_what_to_send() {
    let text = r#"{"customerName": "A", "state": "shiped", "gift": "true", "lines": [{"start": 0}, {"line_start": 1, "line_end": 2, "x": 3}]}"#;
    let expected = r#"Invalid arguments. Fix these 5 issues and call again:
- /customerName: unknown key; expected only "customer_name", "state", "gift", "lines". Did you mean "customer_name"?
- /state: expected one of "on_hold", "shipped", found "shiped". Did you mean "shipped"?
- /gift: expected a boolean, found "true". Send true, without quotes.
- /lines/0/start: expected an integer from 1 to 9, found 0. Send a larger number.
- /lines/1/start: missing; expected an integer from 1 to 9. You sent "line_start": rename it to "start". You sent "line_end": rename it to "end". These keys do not belong here: "x"."#;
    assert_eq!(Order::from_json(text).unwrap_err().to_string(), expected);
}

#[test]
fn a_missing_value_is_spelled_out_to_its_leaves() {
    let invalid = Order::from_json(r#"{"customer_name": "A", "state": "shipped"}"#).unwrap_err();
    assert_eq!(
        invalid.issues()[0].expected(),
        r#"an array like [{"start": integer from 1 to 9, "end"?: integer}, …]"#
    );
}

#[test]
fn issues_serialise_as_data() {
    let issue = json!({
        "path": "",
        "code": "not_in_enum",
        "message": r#"expected one of "on_hold", "shipped", found "ONHOLD". Did you mean "on_hold"?"#,
        "expected": r#"one of "on_hold", "shipped""#,
        "found": r#""ONHOLD""#,
        "suggestion": "on_hold",
    });
    assert_eq!(
        json!(State::from_json(r#""ONHOLD""#).unwrap_err()),
        json!({"issues": [issue], "omitted": 0})
    );
}

#[test]
fn sent_text_stays_text_and_short() {
    let hostile = format!("x\n- /fake: \u{1b}[31m\u{202e}\"{}", "🌱".repeat(500));
    let message = Order::from_value(
        &json!({&hostile: 1, "state": hostile, "customer_name": "", "lines": []}),
    )
    .unwrap_err()
    .to_string();
    assert_eq!(message.lines().count(), 3, "{message}");
    assert!(!message.contains(['\u{1b}', '\u{202e}']));
    assert!(message.lines().last().unwrap().matches('🌱').count() < 80);
}

#[test]
fn fifty_long_issues_all_fit() {
    let members = Shape::enumeration((0..500).map(|index| format!("member_number_{index}")));
    let invalid = Shape::array(members)
        .decode(&json!(vec!["?"; 60]))
        .unwrap_err();
    let message = invalid.to_string();
    assert!(
        message.len() < 8000 && message.contains("- /49: ") && message.ends_with("- and 10 more"),
        "{message}"
    );
}

#[test]
fn a_name_inside_the_key_is_nearer_than_another_word() {
    let shape = Shape::object([
        ("path", Shape::string()),
        ("file_hash", Shape::string().describe("From a read.")),
    ]);
    let invalid = shape.decode(r#"{"file_path": "a"}"#).unwrap_err();
    assert_eq!(
        Vec::from_iter(invalid.issues().iter().map(|issue| issue.suggestion())),
        [Some("path"), None]
    );
    assert!(
        shape
            .decode(r#"{"path": "a", "file_hash": null}"#)
            .unwrap_err()
            .to_string()
            .contains("(From a read)")
    );
}
