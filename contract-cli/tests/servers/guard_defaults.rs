//! What the guard does with no flags, and the way in: report, replay, enforce.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::stage::{Guarded, Running, call, response, water};

#[test]
fn a_part_that_cannot_be_enforced_turns_off_only_itself() {
    let gone = json!({"$ref": "#/gone"});
    for (odd, valid) in [
        (gone.clone(), json!(1)),
        (json!({"type": "string", "pattern": "(("}), json!("a")),
        (json!({"type": "no such type"}), json!(1)),
        (json!({"not": gone}), json!(1)),
        (json!({"oneOf": [gone, {"type": "integer"}]}), json!(1)),
        (json!({"if": gone, "then": false}), json!(1)),
        (
            json!({"items": {"properties": {"a/b": gone}}}),
            json!([{"a/b": 1}]),
        ),
        (
            json!({"patternProperties": {"((": {}}, "additionalProperties": false}),
            json!({"a": 1}),
        ),
        (json!({"not": {"$ref": "#/$defs/odd"}}), json!("a")),
        (
            json!({"items": {"pattern": "(("}, "not": {"$ref": "#/properties/odd/items"}}),
            json!("a"),
        ),
        (json!(7), json!(1)),
    ] {
        let mut tool = water();
        tool["inputSchema"]["properties"]["odd"] = odd.clone();
        tool["inputSchema"]["$defs"] = json!({"odd": {"pattern": "(("}});
        let mut stage = Guarded::knowing("", &[tool]);
        stage
            .guard
            .client
            .send(call(1, "water", json!({"bed": 0, "odd": valid})));
        stage.passes(call(2, "water", json!({"bed": 1, "odd": valid})));
        assert!(stage.guard.client.line().contains("/bed"), "{odd}");
        assert!(stage.end().contains("passes unchecked"), "{odd}");
    }
}

#[test]
fn a_schema_that_is_none_passes_its_calls_unchecked() {
    for schema in [json!(7), json!({"$ref": "#"}), json!({"type": "string"})] {
        let mut stage = Guarded::knowing(
            "--log log",
            &[json!({"name": "odd", "inputSchema": schema})],
        );
        stage.passes(call(1, "odd", r#"{"bed":1}"#));
        assert!(stage.end().contains("unchecked"), "{schema}");
        assert!(
            stage.guard.file("log").contains("unenforceable_tool"),
            "{schema}"
        );
    }
}

#[test]
fn the_first_step_saves_what_replay_needs_to_rehearse_the_flags() {
    let mut tool = water();
    tool["inputSchema"]["properties"]["day"] = json!({"type": "string", "format": "date"});
    let flags = "--pin tools --trust-first --log log";
    let mut stage = Guarded::knowing(&format!("--report-only {flags}"), &[tool.clone()]);
    stage.passes(call(1, "water", r#"{"bed":1,"litres":"hunter2"}"#));
    stage.passes(call(2, "water", r#"{"bed":1,"litres":2,"day":"hunter2"}"#));
    stage.passes(call(3, "water", r#"{"bed":1,"litres":2}"#));
    stage.passes(call(4, "water", r#"{"bed":1,"Note":"hunter2"}"#));
    stage.guard.client.send(call(5, "flood", "{}"));
    stage.server.answer("tools/list", json!({"tools": [tool]}));
    stage.server.expect("tools/call");
    stage.assert_quiet();
    let remarks = stage.end();
    assert_eq!(remarks.matches("would refuse").count(), 3, "{remarks}");
    assert!(
        remarks.contains("2 calls to \"water\" had an undeclared key at /litres"),
        "{remarks}"
    );
    assert!(!remarks.contains("hunter2"), "{remarks}");

    let replay = |flags: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_contract"));
        command
            .args(["replay", "tools", "log"])
            .args(flags.split_whitespace());
        let output = command.current_dir(&stage.guard.folder).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let (status, out) = replay(flags);
    assert!(
        status == 1 && out.contains("2 invalid; unknown tool: 1"),
        "{out}"
    );
    let (status, out) = replay("--lenient --allow format --allow unlisted");
    assert!(
        status == 0 && out.contains("3  undeclared key at /litres"),
        "{out}"
    );
    fs::write(
        stage.guard.folder.path().join("old"),
        json!([water()]).to_string(),
    )
    .unwrap();
    assert!(replay("--pin old").1.contains("changed tool: 4"));
}

#[test]
fn a_key_that_is_nearly_right_is_refused_unless_it_is_allowed() {
    let near = call(1, "water", r#"{"bed":1,"Note":"dry"}"#);
    let mut stage = Guarded::knowing("", &[water()]);
    assert!(stage.tells_model(&near).contains("\"note\""));
    Guarded::knowing("--lookalikes=allow", &[water()]).passes(near);
}

#[test]
fn a_log_that_others_could_read_is_made_private() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("log");
    fs::write(&log, "").unwrap();
    fs::set_permissions(&log, fs::Permissions::from_mode(0o664)).unwrap();
    let mut guard = Running::start(folder, "guard --log log", Some("true"));
    assert_eq!(guard.end().0, 0);
    assert_eq!(
        fs::metadata(log).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_result_that_breaks_its_schema_is_not_quoted() {
    let mut tool = water();
    tool["outputSchema"] = json!({"type": "object", "properties": {"litres": {"type": "integer"}}});
    let mut stage = Guarded::knowing("", &[tool]);
    stage.passes(call(1, "water", r#"{"bed":1}"#));
    let result: Value = json!({"content": [], "structuredContent": {"litres": "hunter2"}});
    stage.passes_back(response(1, result));
    let remarks = stage.end();
    assert!(
        remarks.contains("/litres") && !remarks.contains("hunter2"),
        "{remarks}"
    );
}
