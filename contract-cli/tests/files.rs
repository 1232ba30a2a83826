//! Logs and listings as people have them.

mod common;

use std::fs;

use serde_json::{Value, json};

use crate::common::contract;

fn cases(name: &str) -> Vec<Value> {
    let path = format!("{}/../tests/cases/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// One tool, which takes `{}` too, so that a call that is misread passes.
fn listing(name: &str) -> String {
    let schema = json!({"type": "object", "properties": {"bed": {"type": "integer"}}});
    json!([{"name": name, "inputSchema": schema}]).to_string()
}

/// The arguments of each call, or else the message.
fn replayed(log: &str) -> Vec<Value> {
    let reports = contract("replay a b --json", listing("t"), log).json();
    let read = |report: &Value| {
        report
            .get("value")
            .unwrap_or(&report["issues"][0]["message"])
            .clone()
    };
    reports.iter().map(read).collect()
}

#[test]
fn each_form_of_a_call_is_read() {
    for case in cases("calls.jsonl") {
        let tools = listing(case["name"].as_str().unwrap());
        let run = contract("replay a b --json", tools, case["line"].to_string());
        assert_eq!(run.json()[0]["value"], case["arguments"], "{}", case["id"]);
    }
    for line in [
        r#"{"id": "c", "function": {"index": 0, "name": "t", "arguments": {"bed": 3}}}"#,
        r#"{"role": "assistant", "function_call": {"name": "t", "arguments": "{\"bed\": 3}"}}"#,
        r#"{"functionCall": {"id": "c", "name": "t", "args": {"bed": 3}}, "thoughtSignature": "x"}"#,
        r#"{"function": {"name": "t"}, "arguments": {"bed": 3}}"#,
        r#"{"tool_name": "t", "tool_input": {"bed": 3}}"#,
        r#"{"name": "t", "params": {"bed": 3}}"#,
        r#"{"name": "t", "arguments": null, "input": {"bed": 3}}"#,
        r#"{"name": "t", "arguments": {"bed": 3}, "input": "Water it.", "extra": {"a": 1}}"#,
    ] {
        assert_eq!(replayed(line), [json!({"bed": 3})], "{line}");
    }
    for line in [
        r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "t", "_meta": {"a": 1}}}"#,
        r#"{"functionCall": {"name": "t"}}"#,
        r#"{"name": "t", "result": {"bed": 3}, "valid": true}"#,
    ] {
        assert_eq!(replayed(line), [json!({})], "{line}");
    }
}

#[test]
fn a_call_whose_arguments_are_in_doubt_is_an_error() {
    for (line, cause) in [
        (
            r#"{"name": "t", "payload": {"bed": 3}}"#,
            r#""payload" may hold"#,
        ),
        (
            r#"{"name": "t", "data": "{\"bed\": 3}"}"#,
            r#""data" may hold"#,
        ),
        (
            r#"{"name": "t", "raw_args": "bed=3"}"#,
            r#""raw_args" may hold"#,
        ),
        (
            r#"{"name": "t", "arguments": null, "body": {}}"#,
            r#""body" may hold"#,
        ),
        (
            r#"{"toolUse": {"name": "t", "Input": {"bed": 3}}}"#,
            r#""Input" may hold"#,
        ),
        (r#"{"name": "t", "bed": 3}"#, r#""bed" is a parameter"#),
        (
            r#"{"name": "t", "args": [], "kwargs": {"bed": 3}}"#,
            r#"both "args" and "kwargs""#,
        ),
        (
            r#"{"name": "t", "arguments": {}, "input": {"bed": 3}}"#,
            r#"both "arguments" and "input""#,
        ),
        (
            r#"{"name": "t", "arguments": {}, "arguments": {"bed": 3}}"#,
            "comes twice",
        ),
        (
            r#"{"role": "tool", "name": "t", "content": "Done."}"#,
            "a call's result",
        ),
        (
            r#"{"type": "function_call_output", "name": "t", "output": "Done."}"#,
            "a call's result",
        ),
        (
            r#"{"name": "t", "arguments": "", "status": "incomplete"}"#,
            "is incomplete",
        ),
        ("{\"name\": \"t\"}\r{\"name\": \"t\"}", "with a line feed"),
        (r#"{"name": "u", "name": "t"}"#, "comes twice"),
        (
            r#"{"method": "prompts/get", "params": {"name": "t"}}"#,
            r#"not "tools/call""#,
        ),
    ] {
        let message = replayed(line)[0].clone();
        let message = message
            .as_str()
            .unwrap_or_else(|| panic!("{line} was read"));
        assert!(
            message.starts_with("line 1: unreadable") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_file_that_is_not_json_is_shown_where_it_goes_wrong() {
    for (text, cause) in [
        ("```json\n[]\n```", r#"line 1 column 1, found "```json""#),
        ("[\n\"é\", // one\n]", r#"found "// one""#),
        (" \n", "it is empty"),
    ] {
        let message = contract("lint a", text, "").err;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_log_may_be_one_array_or_indented_objects() {
    let calls = [1, 2].map(|bed| json!({"name": "t", "arguments": {"bed": bed}}));
    let (array, [first, second]) = (json!(calls), &calls);
    for log in [
        array.to_string(),
        format!("\n\n{array:#}\n"),
        format!("[{first},\r\n{second}]"),
        format!("{first:#}\n{second:#}\n"),
        format!("[{first}]\n{second}"),
        format!("{first}\n\u{feff}{second}"),
    ] {
        assert_eq!(
            replayed(&log),
            [json!({"bed": 1}), json!({"bed": 2})],
            "{log}"
        );
    }
    let long = json!(vec![first; 40_000]).to_string();
    assert!(
        contract("replay a b", listing("t"), long)
            .out
            .starts_with("40000 checked")
    );

    let run = contract(
        "replay a b",
        listing("t"),
        format!("[\n{first},\n7,\n{second},\n{{\"name"),
    );
    assert_eq!(run.code, 1);
    for part in [
        "line 3, item 2: unreadable",
        "line 5: unreadable: EOF",
        "2 checked",
    ] {
        assert!(run.out.contains(part), "{part}: {}", run.out);
    }
    assert_eq!(
        replayed(&format!("[INFO] start\n{first}"))[1],
        json!({"bed": 1})
    );
}

#[test]
fn listings_are_exported_with_their_slips_reported() {
    for case in cases("listings.jsonl") {
        let (id, run) = (
            &case["id"],
            contract("export a --to mcp", case["listing"].to_string(), ""),
        );
        assert_eq!(run.code, 0, "{id}: {}", run.err);
        let tools = run.json().remove(0);
        let tools = tools.as_array().unwrap();
        assert_eq!(
            Value::from_iter(tools.iter().map(|tool| tool["name"].clone())),
            case["tools"],
            "{id}"
        );
        for tool in tools {
            let properties = tool["inputSchema"]["properties"].as_object();
            let names =
                Value::from_iter(properties.into_iter().flat_map(|all| all.keys().cloned()));
            assert_eq!(
                names,
                case["parameters"][tool["name"].as_str().unwrap()],
                "{id}"
            );
        }
        let reported = case["reported"].as_array().unwrap();
        assert!(
            reported
                .iter()
                .all(|name| run.err.contains(name.as_str().unwrap())),
            "{id}: {}",
            run.err
        );
    }
}

fn beside_a_sound_tool(other: &[Value]) -> String {
    let sound = json!({"name": "sound", "inputSchema": {"type": "object"}});
    json!([&[sound], other].concat()).to_string()
}

fn tool(input: &str, output: &str) -> Value {
    let schema = |target| json!({"type": "object", "properties": {"p": {"$ref": target}}, "$defs": {"P": {"type": "string"}}});
    json!({"name": "odd", "inputSchema": schema(input), "outputSchema": schema(output)})
}

#[test]
fn one_slip_costs_one_tool() {
    let sound = tool("#/$defs/P", "#/$defs/P");
    for slips in [
        vec![tool("#/gone", "#/$defs/P")],
        vec![sound, json!({"name": "odd"})],
        vec![json!({"name": "odd", "inputSchema": {"type": "string"}})],
    ] {
        let tools = beside_a_sound_tool(&slips);
        for target in ["mcp", "typescript"] {
            let run = contract(&format!("export a --to {target}"), &tools, "");
            assert!(
                run.code == 0 && run.out.contains("sound") && !run.out.contains("odd"),
                "{}",
                run.out
            );
            assert!(
                run.err.contains("left out") && run.err.contains("\"odd\""),
                "{}",
                run.err
            );
        }
        let run = contract(
            "replay a b --json",
            &tools,
            "{\"name\": \"sound\"}\n{\"name\": \"odd\"}",
        );
        let reports = run.json();
        assert_eq!(
            (&reports[0]["ok"], &reports[1]["issues"][0]["code"]),
            (&json!(true), &json!("unenforceable_tool"))
        );
    }
}

#[test]
fn diff_does_not_guess_at_what_it_cannot_read() {
    let [sound, no_input, no_output, other_output] = [
        ("#/$defs/P", "#/$defs/P"),
        ("#/gone", "#/$defs/P"),
        ("#/$defs/P", "#/gone"),
        ("#/$defs/P", "#/lost"),
    ]
    .map(|(input, output)| beside_a_sound_tool(&[tool(input, output)]));
    let absent = beside_a_sound_tool(&[]);
    for (a, b) in [
        (&sound, &no_input),
        (&absent, &no_input),
        (&sound, &no_output),
        (&no_output, &other_output),
    ] {
        for arguments in ["diff a b", "diff b a"] {
            let run = contract(&format!("{arguments} --json"), a, b);
            let changes = run.json()[0]["changes"].as_array().unwrap().clone();
            assert_eq!(
                (run.code, changes.len(), &changes[0]["tool"]),
                (1, 1, &json!("odd")),
                "{}",
                run.out
            );
            let run = contract(arguments, a, b);
            assert!(
                run.out.starts_with("breaking: odd: cannot be compared") && run.err.contains("odd"),
                "{}",
                run.out
            );
        }
    }
    let same = contract("diff a b", &no_input, &no_input);
    assert!(same.code == 0 && same.err.contains("odd"));
    let renamed = contract("diff a b", &sound, no_input.replace("sound", "other")).out;
    assert!(
        renamed.contains("sound: the tool was removed")
            && renamed.contains("other: the tool was added")
    );
}
