//! What a reviewer reads: `diff`, `lint`, and `check` on a listing.

mod common;

use common::contract;
use serde_json::{Value, json};

fn listing(change: impl Fn(usize, &mut Value)) -> String {
    let tool = |at| {
        let mut tool = json!({"name": format!("t{at}"), "description": "Dig.", "inputSchema": {"type": "object", "properties": {"n": {"type": "integer", "description": "Rows."}}}});
        change(at, &mut tool);
        tool
    };
    json!({"tools": Value::from_iter((0..30).map(tool))}).to_string()
}

#[test]
fn one_change_in_many_tools_is_one_entry_after_those_that_real_calls_meet() {
    let new = listing(|at, tool| {
        tool["inputSchema"]["additionalProperties"] = false.into();
        tool["inputSchema"]["properties"]["n"]["maximum"] = 9_007_199_254_740_991_i64.into();
        if at == 20 {
            tool["inputSchema"]["required"] = json!(["n"]);
            tool["description"] = "Dig deep.".into();
        }
    });
    let run = contract("diff a b", listing(|_, _| ()), &new);
    let breaking = Vec::from_iter(run.out.lines().filter(|line| line.starts_with("breaking")));
    assert!(
        run.code == 1 && breaking.len() == 3 && breaking[0].contains("t20"),
        "{}",
        run.out
    );
    assert!(
        run.out.contains("Dig.") && run.out.contains("Dig deep."),
        "{}",
        run.out
    );
    let json = &contract("diff a b --json", listing(|_, _| ()), &new).json()[0];
    let wording = json["changes"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&wording["old"], &wording["new"]),
        (&json!("Dig."), &json!("Dig deep."))
    );
    assert_eq!(json["groups"].as_array().unwrap().len(), 4);
}

#[test]
fn fail_on_sets_the_mildest_impact_that_fails() {
    let removed = listing(|_, tool| tool["inputSchema"]["properties"] = json!({}));
    let reworded = listing(|_, tool| tool["description"] = "Delve.".into());
    for (new, codes) in [(removed, [0, 1, 1, 1]), (reworded, [0, 0, 0, 1])] {
        let code = |impact| {
            contract(
                &format!("diff a b --fail-on {impact}"),
                listing(|_, _| ()),
                &new,
            )
            .code
        };
        assert_eq!(
            ["breaking", "behaviour", "safe", "wording"].map(code),
            codes
        );
    }
}

#[test]
fn check_takes_a_listing_or_a_tool_only_with_the_tools_name() {
    let tools = listing(|_, _| ());
    let one = serde_json::from_str::<Value>(&tools).unwrap()["tools"][3].to_string();
    for file in [&tools, &one] {
        let refused = contract("check a b", file, r#"{"n": "x"}"#);
        assert!(
            refused.code == 2 && refused.err.contains("--tool NAME"),
            "{}",
            refused.err
        );
        assert_eq!(
            contract("check a b --tool t3", file, r#"{"n": "x"}"#).code,
            1
        );
    }
    for (flag, code) in [
        ("", 1),
        (" --lookalikes", 1),
        (" --lookalikes=refuse", 1),
        (" --lookalikes=allow", 0),
    ] {
        let command = format!("check{flag} a b --tool t3");
        assert_eq!(contract(&command, &tools, r#"{"N": 1}"#).code, code);
    }
}

#[test]
fn lint_shows_sizes_and_unused_definitions_and_ends_with_the_errors() {
    let tools = listing(|at, tool| match at {
        0 => tool["name"] = "has space".into(),
        7 => tool["inputSchema"]["$defs"] = json!({"Spare": {"description": "x".repeat(500)}}),
        9 => tool["description"] = "".into(),
        _ => {}
    });
    let run = contract("lint a", &tools, "");
    let lines = Vec::from_iter(run.out.lines());
    assert!(lines[lines.len() - 2].starts_with("error"), "{}", run.out);
    assert!(
        run.out
            .contains("unused definitions take 518 bytes: \"Spare\""),
        "{}",
        run.out
    );
    assert_eq!(
        contract("lint a --json", &tools, "").json()[0]["largest"][0]["tool"],
        "t7"
    );
    assert!(
        contract("lint a --errors-only", &tools, "")
            .out
            .lines()
            .all(|line| line.starts_with("error"))
    );
    let code = |limit| {
        contract(
            &format!("lint a --max-bytes {limit}"),
            listing(|_, _| ()),
            "",
        )
        .code
    };
    assert_eq!([1000, 100_000].map(code), [1, 0]);
}

#[test]
fn a_property_with_an_empty_name_is_quoted_in_typescript() {
    let tools = json!([{"name": "a", "inputSchema": {"type": "object", "properties": {"": {"type": "string"}}}}]);
    assert!(
        contract("export a --to typescript", tools.to_string(), "")
            .out
            .contains(r#"""?: string"#)
    );
}
