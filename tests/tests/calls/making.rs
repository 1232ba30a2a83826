//! Tools from functions and from another server's listing, and the settings that they run under.

use std::sync::{Arc, Mutex};

use contract_core::prelude::*;
use contract_core::{Call, CatalogError, Definition, Failure, Hook, Host, Level, Tool};
use pollster::block_on;
use serde_json::{Value, json};

#[derive(Contract)]
struct Seat {
    number: u8,
}

async fn book(taken: &[u8], seat: Seat, call: &Call) -> Result<u8, Failure> {
    call.log_as("booking", Level::Info, "looking").await;
    if taken.contains(&seat.number) {
        return Err(Failure::new("Taken.").with_data(json!({"free": 4})));
    }
    Ok(seat.number)
}

async fn count(taken: &[u8], _: Seat, _: &Call) -> usize {
    taken.len()
}

#[test]
fn an_async_fn_is_a_tool_and_an_iterator_a_toolset() {
    let (book, count) = (
        Tool::from_fn("book", "Book.", book),
        Tool::from_fn("count", "Count.", count),
    );
    let twice = Toolset::from_tools([book.clone(), book.clone()]);
    assert_eq!(
        twice.unwrap_err(),
        CatalogError::DuplicateName("book".into())
    );

    let tools = Toolset::from_tools([book, count]).unwrap();
    let call = |name, number: i32| block_on(tools.call(&[7], name, &json!({"number": number})));
    assert_eq!(
        [call("book", 3).text(), call("count", 3).text()],
        ["3", "1"]
    );
    assert!(matches!(call("book", 7), Outcome::Failed(failure) if failure.data().is_some()));
    assert!(matches!(call("book", 300), Outcome::InvalidArguments(_)));
}

#[test]
fn a_host_gets_a_loggers_name_if_there_is_one() {
    struct Lines(Arc<Mutex<Vec<String>>>);
    impl Host for Lines {
        fn log(&self, logger: Option<&str>, _: Level, data: Value) {
            self.0.lock().unwrap().push(format!("{logger:?}: {data}"));
        }
    }
    let lines = Arc::new(Mutex::new(Vec::new()));
    let call = Call::new().with_host(Lines(lines.clone()));
    call.log_as("db", Level::Info, 1);
    call.log(Level::Info, 2);
    assert_eq!(*lines.lock().unwrap(), [r#"Some("db"): 1"#, "None: 2"]);
}

#[test]
fn a_runtime_tool_learns_which_nulls_were_taken_for_absent() {
    async fn update(_: &(), arguments: Value, call: &Call) -> Result<Value, String> {
        let cleared = call.nulls_left_out().iter().map(ToString::to_string);
        Ok(json!([arguments, Value::from_iter(cleared)]))
    }
    let schema = json!({"type": "object", "properties": {
        "user": {"type": "object", "properties": {"phone": {"type": "string"}}},
        "note": {"type": ["string", "null"]},
    }});
    let definition = Definition::new("update", "Update.", Shape::from_schema(&schema).unwrap());
    let tools = Toolset::from_tools([Tool::from_json_fn(definition, update)]).unwrap();
    let call = Call::new();
    let output = |sent| {
        block_on(tools.call_with(&(), "update", sent, &call))
            .output()
            .unwrap()
            .value()
            .clone()
    };
    assert_eq!(
        output(r#"{"user": {"phone": null}, "note": null}"#),
        json!([{"user": {}, "note": null}, ["/user/phone"]])
    );
    assert_eq!(output("{}"), json!([{}, []]));
}

#[derive(Contract, serde::Serialize)]
struct Score {
    #[contract(range(max = 10))]
    points: u8,
}

/// Score.
#[tool]
fn score(points: u8) -> Score {
    Score { points }
}

#[test]
fn an_invalid_output_passes_with_its_issues_only_where_that_was_set() {
    let strict = || Toolset::from_tools([score_tool()]).unwrap();
    let tools = strict()
        .merge("lax", strict().pass_invalid_output())
        .unwrap();
    let call = |name, points: u8| block_on(tools.call(&(), name, &json!({"points": points})));
    assert!(matches!(call("score", 11), Outcome::InvalidOutput(_)));
    assert_eq!(call("lax_score", 10).output_issues(), None);
    let passed = call("lax_score", 11);
    assert_eq!(passed.text(), r#"{"points":11}"#);
    assert_eq!(
        passed.output_issues().unwrap().issues()[0]
            .path()
            .to_string(),
        "/points"
    );
}

#[test]
fn a_hook_replaces_the_result_with_a_text_and_keeps_the_repairs() {
    struct Summarize;
    impl Hook for Summarize {
        async fn after(&self, _: &(), _: &str, outcome: Outcome, _: &Call) -> Outcome {
            outcome.with_text("A fine score.")
        }
    }
    let tools = Toolset::from_tools([score_tool()])
        .unwrap()
        .lenient()
        .with_hook(Summarize);
    let outcome = block_on(tools.call(&(), "score", r#"{"points": "9"}"#));
    assert_eq!(outcome.text(), "A fine score.");
    assert!(matches!(outcome, Outcome::Success { repairs, .. } if repairs.len() == 1));
}

/// Tools that return their name and the arguments that they were sent.
fn remote() -> Toolset {
    let listing = json!({"tools": [
        {
            "name": "edit",
            "inputSchema": {"type": "object", "properties": {
                "dryRun": {"type": "boolean", "default": false},
                "note": {"type": ["string", "null"]},
            }},
            "outputSchema": {"type": "object", "required": ["diff"]},
        },
        {"name": "broken", "inputSchema": {"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}},
    ]});
    Toolset::forwarding(&listing, |_, name, arguments, _| {
        Box::pin(async move { Outcome::success(json!({name: arguments})) })
    })
    .unwrap()
}

#[test]
fn a_forwarded_call_leaves_as_it_was_sent_under_its_first_name() {
    let tools = Toolset::new().merge("fs", remote()).unwrap();
    assert_eq!(
        Vec::from_iter(tools.left_out().iter().map(CatalogError::tool)),
        [Some("broken")]
    );
    assert!(contract_core::__adapter::is_forwarding(
        tools.get("fs_edit").unwrap()
    ));
    let outcome = block_on(tools.call(&(), "fs_edit", r#"{"note": null, "more": 1}"#));
    assert_eq!(
        outcome.output().unwrap().value(),
        &json!({"edit": {"note": null, "more": 1}})
    );
    assert!(outcome.output_issues().is_some());
    assert!(matches!(
        block_on(tools.call(&(), "fs_edit", r#"{"note": 1}"#)),
        Outcome::InvalidArguments(_)
    ));
}

#[test]
fn either_toolset_of_a_merge_can_refuse_lookalike_keys() {
    let edit = |tools: Toolset| block_on(tools.call(&(), "edit", r#"{"dry_run": true}"#));
    let merged = |outer: Toolset, inner| outer.merge("", inner).unwrap();
    let small = || Options::default().max_bytes(100);
    assert!(edit(merged(Toolset::new(), remote().allow_lookalikes())).is_success());
    assert!(edit(remote().allow_lookalikes().with_options(small())).is_success());
    for tools in [
        remote(),
        remote().with_options(small()),
        merged(
            Toolset::new().refuse_lookalikes(),
            remote().allow_lookalikes(),
        ),
        merged(Toolset::new(), remote().refuse_lookalikes()),
        merged(
            Toolset::new().refuse_lookalikes(),
            remote().with_options(small()),
        ),
    ] {
        assert!(edit(tools.clone()).text().contains(r#""dryRun""#));
        assert!(!edit(tools.clone()).is_success());
        assert_eq!(
            edit(tools.clone().lenient()).text(),
            r#"{"edit":{"dryRun":true}}"#
        );
        assert!(edit(tools.allow_lookalikes()).is_success());
    }
}
