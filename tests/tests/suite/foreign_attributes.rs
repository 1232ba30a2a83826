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
fn a_skipped_field_is_read_unless_the_type_is_strict() {
    #[derive(Contract, serde::Serialize, Debug)]
    #[serde(deny_unknown_fields)]
    struct Query {
        text: String,
        #[schemars(skip)]
        token: Option<String>,
    }
    let sent = r#"{"text": "a", "token": "t"}"#;
    assert_eq!(Sow::from_json(sent).unwrap().token.as_deref(), Some("t"));
    assert_eq!(issues(&Query::from_json(sent)), ["/token unknown_key"]);
    for wrong in [r#"{"text": "a", "other": 1}"#, "[]"] {
        let message = Query::from_json(wrong).unwrap_err().to_string();
        assert!(
            message.contains("text") && !message.contains("token"),
            "{message}"
        );
    }
    let written = Query::from_json(r#"{"text": "a"}"#)
        .unwrap()
        .to_checked_value();
    assert!(judge(Query::output_schema()).is_valid(&written.unwrap()));
}

#[test]
fn keys_that_change_the_schema_hold_as_in_schemars() {
    fn any_array(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "array", "maxItems": 2})
    }
    #[derive(Contract, JsonSchema, serde::Deserialize, Debug)]
    enum Role {
        Guest,
        #[schemars(skip)]
        Admin,
    }
    #[derive(Contract, JsonSchema, serde::Deserialize, Debug)]
    #[schemars(deny_unknown_fields)]
    struct Edit {
        #[schemars(extend("enum" = ["a", "1.2.3"], "x-order" = 1))]
        choice: Option<String>,
        #[schemars(extend("maximum" = 5))]
        count: Option<u8>,
        #[schemars(schema_with = "any_array")]
        #[serde(default)]
        rows: Value,
        #[schemars(with = "Option<String>", length(min = 5))]
        version: Option<semver::Version>,
        role: Option<Role>,
    }
    let judge = judge(&json!(schema_for!(Edit)));
    let values = json!(["1.2.3", "Guest", "Admin", 5, 6, [1], [1, 2, 3], {}]);
    for key in ["choice", "count", "rows", "version", "role", "other"] {
        for value in values.as_array().unwrap() {
            let sent = json!({key: value});
            let is_read = serde_json::from_value::<Edit>(sent.clone()).is_ok();
            assert_eq!(
                Edit::from_value(&sent).is_ok(),
                judge.is_valid(&sent) && is_read,
                "{sent}"
            );
        }
    }
    assert_eq!(Edit::input_schema()["properties"]["choice"]["x-order"], 1);
}

#[test]
fn rules_add_up_on_a_tools_parameter_too() {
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
        (&json!(5), &json!("Theirs."))
    );
    assert_eq!(
        issues(&input.decode(r#"{"rows": 5, "depth": 0}"#)),
        ["/depth too_small"]
    );
}
