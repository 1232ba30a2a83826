//! The attributes of schemars, garde and validator. schemars itself judges what they mean.
#![allow(dead_code, reason = "only the schemas and the verdicts are looked at")]

use contract_core::prelude::*;
use contract_tests::{issues, judge};
use schemars::{JsonSchema, schema_for};
use serde_json::{Value, json};

const LONGEST: u64 = 4;
const SHOUT: &str = "^[A-Z]+$";

/// A doc comment, which gives way.
#[derive(Contract, JsonSchema, Debug)]
#[schemars(title = "Sowing", description = "What to sow.")]
struct Sow {
    #[schemars(
        description = "How many.",
        title = "Rows",
        example = 3,
        range(min = 1, max = 9)
    )]
    rows: Option<u8>,
    #[schemars(length(min = 1, max = LONGEST), regex(pattern = SHOUT))]
    code: Option<String>,
    #[schemars(length(equal = 2), inner(range(max = i8::MAX)))]
    depths: Option<Vec<u8>>,
    #[garde(email)]
    owner: Option<String>,
    #[garde(length(max = 3), pattern("^a"))]
    bed: Option<String>,
    #[validate(url, length(max = 20, message = "Too long."))]
    link: Option<String>,
    #[validate(contains(pattern = "a.b"))]
    note: Option<String>,
    #[schemars(skip)]
    token: Option<String>,
}

#[test]
fn their_rules_are_published_and_enforced_as_schemars_publishes_them() {
    let theirs = json!(schema_for!(Sow));
    let (ours, judge) = (Sow::input_schema(), judge(&theirs));
    for pointer in [
        "/title",
        "/description",
        "/properties/rows/title",
        "/properties/rows/description",
        "/properties/rows/examples",
        "/properties/token",
    ] {
        assert_eq!(ours.pointer(pointer), theirs.pointer(pointer), "{pointer}");
    }
    let values = json!([
        0,
        1,
        9,
        10,
        "",
        "AB",
        "ABCDE",
        "ab",
        "abcd",
        "b",
        "a.b",
        "a-b",
        "a@b.co",
        "https://a.b",
        "https://a.b/too/long/a/link",
        [1],
        [1, 2],
        [1, 200]
    ]);
    for key in ["rows", "code", "depths", "owner", "bed", "link", "note"] {
        let verdicts = values.as_array().unwrap().iter().map(|value| {
            let sent = json!({key: value});
            assert_eq!(
                Sow::from_value(&sent).is_ok(),
                judge.is_valid(&sent),
                "{sent}"
            );
            judge.is_valid(&sent)
        });
        assert!(verdicts.filter(|is_valid| *is_valid).count() > 0, "{key}");
    }
}

#[test]
fn a_skipped_field_is_still_read_and_no_message_names_it() {
    #[derive(Contract, Debug)]
    #[contract(strict)]
    struct Query {
        text: String,
        #[schemars(skip)]
        token: Option<String>,
    }
    assert_eq!(
        Query::from_json(r#"{"text": "a", "token": "t"}"#)
            .unwrap()
            .token
            .as_deref(),
        Some("t")
    );
    for wrong in [r#"{"text": "a", "other": 1}"#, "[]"] {
        let message = Query::from_json(wrong).unwrap_err().to_string();
        assert!(
            message.contains("text") && !message.contains("token"),
            "{message}"
        );
    }
}

#[test]
fn our_own_key_wins_and_a_tools_parameter_takes_theirs_too() {
    /// Sow.
    #[tool]
    fn sow(
        #[schemars(range(max = 5), description = "Theirs.")]
        #[contract(range(max = 7))]
        rows: u8,
        #[validate(range(exclusive_min = 0))] depth: u8,
    ) -> u8 {
        rows.min(depth)
    }

    let tool = sow_tool::<()>();
    let input = tool.definition().input();
    let rows: &Value = &input.to_schema()["properties"]["rows"];
    assert_eq!(
        (&rows["maximum"], &rows["description"]),
        (&json!(7), &json!("Theirs."))
    );
    assert_eq!(
        issues(&input.decode(r#"{"rows": 7, "depth": 0}"#)),
        ["/depth too_small"]
    );
}
