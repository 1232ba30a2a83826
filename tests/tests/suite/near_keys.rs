//! Keys that are nearly right, with no option set.

use std::fmt::Debug;

use contract_core::prelude::*;
use contract_core::{Dialect, Failure, ToolCall};
use contract_tests::issues;
use pollster::block_on;
use serde_json::{Value, json};

/// The issues of `text`, on which the type, its shape and its published schema must agree.
#[track_caller]
fn refusals<T: Contract + Debug>(text: &str) -> Vec<String> {
    let found = issues(&T::from_json(text));
    let value: Value = serde_json::from_str(text).unwrap();
    let imported = Shape::from_schema(T::input_schema()).unwrap();
    assert_eq!(issues(&T::from_value(&value)), found, "{text}");
    assert_eq!(issues(&T::input_shape().decode(text)), found, "{text}");
    assert_eq!(issues(&imported.check(text, &Options::default())), found);
    found
}

#[derive(Contract, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Edit {
    path: String,
    #[contract(default)]
    dry_run: bool,
    line1: Option<String>,
    max_results: Option<u32>,
    plan: Option<Plan>,
    labels: Option<Value>,
}

#[derive(Contract, Debug, PartialEq)]
struct Plan {
    steps: Option<u32>,
}

#[test]
fn a_key_that_is_nearly_right_is_refused_and_allowed_on_request() {
    for (entries, path, advice) in [
        (r#""dry_run":true"#, "/dry_run", "Rename it"),
        (r#""dryRnu":true"#, "/dryRnu", "Rename it"),
        (r#""dry_rn":true"#, "/dry_rn", "Rename it"),
        (r#""dryRun":null,"dryRn":true"#, "/dryRn", "Rename it"),
        (r#""dry_run":true,"dryRun":false"#, "/dry_run", "also sent"),
        (r#""options":{"dryRun":true}"#, "/options", "out of it"),
        (
            r#""options":{"x":1,"dry_run":true}"#,
            "/options",
            "out of it",
        ),
        (r#""options":"{\"dryRun\":true}""#, "/options", "out of it"),
        (r#""a":{"b":{"dryRun":true}}"#, "/a", "out of it"),
        (r#""plan":{"dryRun":true}"#, "/plan/dryRun", "one level up"),
        (r#""plan":{"stpes":1}"#, "/plan/stpes", "Rename it"),
    ] {
        let text = format!(r#"{{"path":"/a",{entries}}}"#);
        assert_eq!(refusals::<Edit>(&text), [format!("{path} unknown_key")]);
        let message = Edit::from_json(&text).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
        let allowed = Edit::from_json_with(&text, &Options::default().allow_lookalikes());
        assert!(!allowed.unwrap().value.dry_run);
    }
}

#[test]
fn any_other_unknown_key_passes() {
    for entries in [
        r#""traceId":"7""#,
        r#""line2":"x","minResults":1"#,
        r#""bath":"a typo of a key that was sent""#,
        r#""context":{"path":"/b","user":7}"#,
        r#""_meta":{"dryRun":true}"#,
        r#""labels":{"dryRun":true},"plan":{"note":1}"#,
        r#""dryRun":true,"plan":{"dryRun":true}"#,
    ] {
        let text = format!(r#"{{"path":"/a",{entries}}}"#);
        assert_eq!(refusals::<Edit>(&text), [""; 0], "{text}");
    }
}

#[test]
fn a_required_key_that_is_too_deep_is_missing_and_the_line_says_where_it_is() {
    for holder in ["plan", "options"] {
        let text = json!({"dryRun": true, holder: {"path": "/a"}}).to_string();
        assert_eq!(refusals::<Edit>(&text), ["/path missing"]);
        let message = Edit::from_json(&text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("inside \"{holder}\"")),
            "{message}"
        );
    }
}

#[derive(Contract, Debug, PartialEq)]
struct Prune {
    older_than_days: Option<u32>,
    id: Option<u32>,
    filter: Option<Plan>,
}

#[test]
fn leniency_repairs_a_spelling_and_an_envelope_but_no_typo() {
    let lenient = |text| Prune::from_json_with(text, &Options::lenient());
    let enveloped = r#"{"input":{"older_than_days":30}}"#;
    assert_eq!(refusals::<Prune>(enveloped), ["/input unknown_key"]);
    assert_eq!(refusals::<Prune>(r#"{"request_id":4}"#), [""; 0]);
    for text in [enveloped, r#"{"olderThanDays":30}"#] {
        assert_eq!(lenient(text).unwrap().value.older_than_days, Some(30));
    }
    assert_eq!(issues(&lenient(r#"{"ids":[4]}"#)), ["/ids unknown_key"]);
    // Taking this for an envelope would drop the filter.
    let mistyped = lenient(r#"{"fliter":{"steps":1}}"#);
    assert_eq!(issues(&mistyped), ["/fliter unknown_key"]);
}

#[derive(Contract, Debug, PartialEq)]
#[serde(untagged)]
enum Target {
    One {
        #[contract(range(min = 1))]
        id: u32,
    },
    All {
        folder: Option<String>,
    },
}

#[test]
fn a_variant_never_wins_by_skipping_the_key_of_another() {
    for text in [r#"{"id":1}"#, r#"{"folder":"a"}"#, "{}", r#"{"trace":1}"#] {
        assert_eq!(refusals::<Target>(text), [""; 0], "{text}");
    }
    for (text, issue) in [
        (r#"{"id":0}"#, "/id too_small"),
        (r#"{"id":"7"}"#, "/id wrong_type"),
        (r#"{"ID":7}"#, "/ID unknown_key"),
        (r#"{"id":7,"folder":"a"}"#, "/folder unknown_key"),
    ] {
        assert_eq!(refusals::<Target>(text), [issue], "{text}");
    }
    assert!(!refusals::<Target>(r#"{"input":{"id":7}}"#).is_empty());
    for text in [r#"{"id":"7"}"#, r#"{"ID":7}"#, r#"{"input":{"id":7}}"#] {
        let repaired = Target::from_json_with(text, &Options::lenient());
        assert_eq!(repaired.unwrap().value, Target::One { id: 7 }, "{text}");
    }
    let allowed = Target::from_json_with(r#"{"id":0}"#, &Options::default().allow_lookalikes());
    assert_eq!(allowed.unwrap().value, Target::All { folder: None });
}

#[test]
fn that_holds_where_variants_differ_further_down() {
    #[derive(Contract, Debug, PartialEq)]
    #[serde(untagged)]
    enum Batch {
        Plans { each: Vec<Plan> },
        Prunes { each: Vec<Prune> },
    }
    let batch = Batch::from_json(r#"{"each":[{},{"id":3}]}"#).unwrap();
    assert!(matches!(batch, Batch::Prunes { .. }));
    assert_eq!(
        refusals::<Batch>(r#"{"each":[{"id":-1}]}"#),
        ["/each/0/id too_small"]
    );
}

#[test]
fn branches_that_only_require_keys_may_both_be_met() {
    let either = json!([{"required": ["barcode"]}, {"required": ["shelf"]}]);
    let text = json!({"type": "string"});
    for properties in [
        json!({"barcode": text, "shelf": text}),
        json!({"aisle": text}),
    ] {
        let schema = json!({"type": "object", "properties": properties, "anyOf": either});
        let shape = Shape::from_schema(&schema).unwrap();
        let both = r#"{"barcode":"1","shelf":"2"}"#;
        assert_eq!(
            shape
                .decode_with(both, &Options::default())
                .unwrap()
                .undeclared,
            []
        );
    }
}

#[test]
fn too_many_unknown_keys_to_compare_are_refused_and_not_passed() {
    let wide = Shape::object((0..5000).map(|n| (format!("field{n}"), Shape::integer().optional())));
    let sent: Value = (0..5000).map(|n| (format!("k{n}"), json!(1))).collect();
    assert_eq!(issues(&wide.decode(&sent)), [" limit"]);
}

#[derive(Contract, serde::Serialize)]
struct Booked {
    minutes: u32,
}

/// Book a room.
#[tool(strict = false)]
fn book(#[contract(default = 30)] minutes: u32) -> Result<Booked, Failure> {
    match minutes {
        0 => Err(Failure::new("Too short.")),
        _ => Ok(Booked { minutes }),
    }
}

/// Ring the bell.
#[tool(strict = false)]
fn ring() {}

#[test]
fn the_result_says_which_keys_were_skipped_in_every_dialect() {
    let tools = Toolset::from_tools([book_tool(), ring_tool()]).unwrap();
    let call = |name, arguments: &str| block_on(tools.call(&(), name, arguments));
    let note = "[Ignored, as the tool has no such key: /mins]";
    assert_eq!(call("book", "{}").text(), r#"{"minutes":30}"#);
    for (outcome, result) in [
        (call("book", r#"{"mins":15}"#), r#"{"minutes":30}"#),
        (call("book", r#"{"mins":15,"minutes":0}"#), "Too short."),
        (call("ring", r#"{"mins":15}"#), "Done."),
    ] {
        assert_eq!(outcome.text(), format!("{result}\n{note}"));
        for dialect in Dialect::ALL {
            let written = dialect.result(&ToolCall::new(None, "book", "{}"), &outcome);
            assert_eq!(written.to_string().matches(note).count(), 1, "{written}");
        }
    }
    let outcome = call("book", r#"{"mins":15}"#);
    let result = Dialect::Mcp.result(&ToolCall::new(None, "book", "{}"), &outcome);
    assert_eq!(result["structuredContent"], json!({"minutes": 30}));
}

#[test]
fn a_key_that_is_passed_on_is_named_too_and_settings_add_up() {
    let schema = json!({"type": "object", "properties": {"minutes": {"type": "integer"}}});
    let listing = json!({"tools": [{"name": "book", "inputSchema": schema}]});
    let tools = Toolset::forwarding(&listing, |(), _, arguments, _| {
        Box::pin(async move { Outcome::success(arguments) })
    });
    let tools = tools.unwrap().lenient();
    let tools = tools.with_options(Options::default().max_bytes(40));
    let tools = tools.with_options(Options::default().max_issues(3));
    let text = |arguments: &str| block_on(tools.call(&(), "book", arguments)).text();
    assert_eq!(
        text(r#"{"mins":15}"#),
        "{\"mins\":15}\n[Probably ignored, as the tool has no such key: /mins]"
    );
    assert_eq!(text(r#"{"Minutes":"5"}"#), r#"{"minutes":5}"#);
    assert!(text(r#"{"minuets":5}"#).starts_with("Invalid arguments"));
    assert!(text(&" ".repeat(41)).contains("at most 40 bytes"));
}

#[test]
fn a_null_that_means_absent_is_no_key_of_another_variant() {
    assert_eq!(refusals::<Target>(r#"{"id":1,"folder":null}"#), [""; 0]);
    // `id` cannot be absent, and to skip it would select everything.
    assert_eq!(refusals::<Target>(r#"{"id":null}"#), ["/id wrong_type"]);
}

#[test]
fn a_variant_with_another_tag_has_no_claim_to_a_key() {
    #[derive(Contract, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Event {
        Stop,
        Delete {
            force: Option<bool>,
        },
        #[serde(other)]
        Unknown,
    }
    for (text, event) in [
        (r#"{"type":"Stop","force":true}"#, Event::Stop),
        (r#"{"type":"Move","force":true}"#, Event::Unknown),
    ] {
        assert_eq!(refusals::<Event>(text), [""; 0], "{text}");
        let decoded = Event::from_json_with(text, &Options::default()).unwrap();
        assert_eq!(decoded.value, event);
        assert_eq!(decoded.ignored[0].to_string(), "/force");
    }
    let misspelt = r#"{"type":"Delete","Force":true}"#;
    assert_eq!(refusals::<Event>(misspelt), ["/Force unknown_key"]);
}
