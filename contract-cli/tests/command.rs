//! The command, as a user runs it.

mod common;

use std::fs;

use contract_core::Dialect;
use serde_json::{Value, json};

use crate::common::contract;

const SCHEMA: &str = r#"{"type": "object", "properties": {"n": {"type": "integer", "maximum": 9, "description": "How many."}}, "required": ["n"]}"#;

fn tools() -> String {
    format!(
        r#"{{"tools": [{{"name": "count", "description": "Counts.", "inputSchema": {SCHEMA}}}]}}"#
    )
}

#[test]
fn check_prints_the_value_or_the_issues() {
    let repaired = contract("check a - --lenient --json", SCHEMA, r#"{"n": "5"}"#);
    assert_eq!(
        (repaired.code, repaired.json()),
        (
            0,
            vec![
                json!({"ok": true, "value": {"n": 5}, "repairs": [{"path": "/n", "kind": "number_from_text"}]})
            ]
        )
    );
    let refused = contract("--json check a b", SCHEMA, r#"{"n": "5"}"#);
    let issue = json!({"path": "/n", "code": "wrong_type", "message": "expected an integer <= 9, found \"5\". Send 5, without quotes."});
    assert_eq!(
        (refused.code, refused.json()),
        (
            1,
            vec![json!({"ok": false, "issues": [issue], "omitted": 0})]
        )
    );
    assert_eq!(
        contract("check a b", SCHEMA, r#"{"n": 5.0}"#).out,
        "valid: {\"n\":5}\n"
    );
}

#[test]
fn a_command_that_cannot_run_names_the_file_and_the_cause() {
    let cases = [
        (
            "check a b",
            &br##"{"items": {"$dynamicRef": "#a"}}"##[..],
            "a: `$dynamicRef` at #/items",
        ),
        ("check missing b", b"", "missing: No such file"),
        (
            "check a b",
            b"{\n,",
            "a: not JSON: key must be a string at line 2",
        ),
        ("check a b", b"\"\xe9\"", "a: not UTF-8"),
        ("check - -", b"", "only one"),
        ("lint a", b"{}", "a: not a tool listing"),
        (
            "export a --to mcp",
            br#"[{"name": "x"}, {"name": "x"}]"#,
            "two tools are named \"x\"",
        ),
        (
            "replay a b",
            br#"[{"name": "x", "schema": {"properties": {}}}]"#,
            "rename that to \"inputSchema\"",
        ),
    ];
    for (arguments, file, cause) in cases {
        let run = contract(arguments, file, "{}");
        assert!(
            run.code == 2 && run.out.is_empty() && run.err.contains(cause),
            "{arguments}: {}",
            run.err
        );
    }
}

const LOG: &str = r#"{"name": "count", "arguments": {"n": 1}}
{"name": "count", "arguments": "{\"n\": \"2\"}"}

{"name": "count", "arguments": {"n": 1, "n": 2}}
{"name": "count", "argum
{"name": "cuont\u001b", "arguments": {}}
{"name": "count"}
"#;

#[test]
fn replay_goes_on_past_a_bad_line_and_sums_up() {
    let run = contract("replay a b --lenient", tools(), LOG);
    assert_eq!(run.code, 1);
    for part in [
        "invalid: line 4: count\n  - /n: expected this key once",
        "error: line 5: unreadable",
        "error: line 6: unknown tool",
        "count: 2 of 4 invalid",
        "1  missing at /n",
    ] {
        assert!(run.out.contains(part), "{part}: {}", run.out);
    }
    assert!(run.out.ends_with(
        "4 checked: 2 valid (1 after repair), 2 invalid; unknown tool: 1; unreadable line: 1\n"
    ));
    let lines = contract("replay a - --json", tools(), LOG).json();
    let codes = Value::from_iter(lines.iter().map(|line| line["issues"][0]["code"].clone()));
    assert_eq!(
        codes,
        json!([
            null,
            "wrong_type",
            "duplicate_key",
            "unreadable_line",
            "unknown_tool",
            "missing"
        ])
    );
    assert_eq!(
        contract("replay a b", tools(), LOG.lines().next().unwrap()).code,
        0
    );
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let windows = |text: &str| format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| Vec::from_iter(windows(text).encode_utf16().flat_map(u16::to_le_bytes));
    for (arguments, a, b) in [
        ("replay a b", tools(), LOG),
        ("check a b", SCHEMA.into(), "{\"n\":\n10}"),
    ] {
        let clean = contract(arguments, &a, b).out;
        assert_eq!(contract(arguments, windows(&a), windows(b)).out, clean);
        assert_eq!(contract(arguments, utf16(&a), utf16(b)).out, clean);
    }
}

#[test]
fn export_prints_definitions_and_sends_losses_aside() {
    let run = contract("export a --to anthropic", tools(), "");
    assert_eq!(
        (run.code, &run.json()[0][0]["strict"], run.err.as_str()),
        (
            0,
            &json!(true),
            "loss: count /n: `maximum`: moved into the description\n"
        )
    );
    assert_eq!(
        contract("export a --to anthropic --no-strict", tools(), "").err,
        ""
    );
    assert_eq!(
        contract("export a --to gemini", tools(), "").json()[0][0]["name"],
        "count"
    );
    assert!(
        contract("export a --to typescript --namespace t", tools(), "")
            .out
            .contains("export function count(args: {")
    );
}

#[test]
fn lint_and_diff_exit_1_on_findings() {
    assert_eq!(contract("lint a", tools(), "").code, 0);
    let lint = contract("lint a --for anthropic --json", tools(), "");
    assert_eq!(
        (lint.code, &lint.json()[0]["findings"][0]["path"]),
        (1, &json!("/n"))
    );
    let narrower = tools().replace('9', "5");
    assert_eq!(contract("diff a b", &narrower, tools()).code, 0);
    let diff = contract("diff a b --json", tools(), &narrower);
    assert_eq!(
        (diff.code, &diff.json()[0]["changes"][0]["witness"]),
        (1, &json!({"n": 9}))
    );
}

#[test]
fn diff_exits_1_where_an_old_call_would_do_something_else() {
    let listing = |hint: &str, name: &str, default: u8| {
        let input = json!({"type": "object", "properties": {name: {"default": default}}});
        json!([{"name": "t", "inputSchema": input, "annotations": {hint: true}}]).to_string()
    };
    let old = listing("readOnlyHint", "keep", 5);
    for new in [
        listing("destructiveHint", "keep", 5),
        listing("readOnlyHint", "keep", 0),
        listing("readOnlyHint", "retain", 5),
    ] {
        let (text, data) = (
            contract("diff a b", &old, &new),
            contract("diff a b --json", &old, &new),
        );
        assert!(text.out.starts_with("behaviour: t"), "{}", text.out);
        assert_eq!((text.code, data.code), (1, 1));
        assert_eq!(data.json()[0]["ok"], false);
        assert_eq!(data.json()[0]["changes"][0]["impact"], "behaviour");
    }
}

#[test]
fn every_dialect_is_taken_and_offered() {
    let help = contract("export --help", "", "").out;
    let refusal = contract("export a --to openai", tools(), "").err;
    let completions = contract("completions bash", "", "").out;
    for dialect in Dialect::ALL {
        let exported = contract(&format!("export a --to {dialect}"), tools(), "");
        assert_eq!(exported.code, 0, "{dialect}: {}", exported.err);
        let lint = contract(&format!("lint a --for {dialect} --json"), exported.out, "");
        assert!(lint.json()[0]["findings"].is_array(), "{dialect}");
        for text in [&help, &refusal, &completions] {
            assert!(text.contains(&dialect.to_string()), "{dialect}: {text}");
        }
    }
    assert!(help.contains("typescript") && refusal.contains("typescript"));
    assert_eq!(contract("lint a --for typescript", tools(), "").code, 2);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = contract(&format!("completions {shell}"), "", "");
        assert!(
            run.code == 0 && run.out.contains("guard") && run.out.contains("no-strict"),
            "{shell}"
        );
    }
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn replay_gives_the_recorded_verdicts() {
    let read = |name| {
        fs::read_to_string(
            std::path::Path::new(&std::env::var("CONTRACT_CORPUS").unwrap()).join(name),
        )
        .unwrap()
    };
    let calls = read("mcp-calls.jsonl");
    let recorded = Vec::from_iter(
        calls
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["valid"].clone()),
    );
    let replayed = contract("replay a b --json", read("mcp-tools.json"), &calls).json();
    assert_eq!(
        Vec::from_iter(replayed.iter().map(|line| line["ok"].clone())),
        recorded
    );
}

#[test]
fn check_takes_a_schema_that_has_a_content_schema() {
    let schema = r#"{"contentSchema": {"type": "object"}, "minLength": 3}"#;
    assert_eq!(contract("check a b", schema, r#""{}""#).code, 1);
}
