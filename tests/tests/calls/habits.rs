//! Endings in odd places, and what servers say twice, late or only at the end.

use contract_core::prelude::*;
use contract_core::{AnswerError, CallStream, ResponseFormat};
use serde_json::{Value, json};

use crate::turns::{recorders, runs_of, streamed};

const ONE: &str = r#"{"n":1}"#;

fn fragment(index: u8, id: &str, name: &str, text: &str) -> Value {
    let call = json!({"index": index, "id": id, "function": {"name": name, "arguments": text}});
    json!({"choices": [{"delta": {"tool_calls": [call]}}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

fn gemini(calls: Value, reason: Option<&str>) -> Value {
    let calls = calls.as_array().unwrap().iter();
    let parts = Value::from_iter(calls.map(|call| json!({"functionCall": call})));
    json!({"candidates": [{"content": {"parts": parts}, "finishReason": reason}]})
}

/// The arguments of what runs.
fn runs(dialect: Dialect, events: &[Value]) -> Value {
    let tools = recorders(&["prune", "list"]);
    let runs = runs_of(&tools, &streamed(&tools, dialect, events));
    runs.iter().map(|run| run["arguments"].clone()).collect()
}

#[test]
fn a_clean_ending_vouches_only_for_what_came_before_it() {
    let mut events = vec![
        fragment(0, "a", "list", ONE),
        finish("tool_calls"),
        fragment(1, "b", "prune", ""),
    ];
    assert_eq!(runs(Dialect::OpenAiChat, &events), json!([{"n": 1}]));
    events.push(finish("tool_calls"));
    assert_eq!(runs(Dialect::OpenAiChat, &events), json!([{"n": 1}, {}]));
}

#[test]
fn an_error_after_a_clean_ending_cuts_off_no_whole_call() {
    let error = json!({"error": {"message": "Gone."}});
    let after = |text| {
        [
            fragment(0, "a", "prune", text),
            finish("tool_calls"),
            error.clone(),
        ]
    };
    assert_eq!(runs(Dialect::OpenAiChat, &after(ONE)), json!([{"n": 1}]));
    assert_eq!(runs(Dialect::OpenAiChat, &after("")), json!([]));
    let mut both = finish("stop");
    both["error"] = error["error"].clone();
    assert_eq!(
        runs(Dialect::OpenAiChat, &[fragment(0, "a", "prune", ONE), both]),
        json!([])
    );
}

#[test]
fn a_whole_call_runs_if_the_limit_falls_in_text_after_it() {
    let chat = |arguments, said: &str| {
        let said = json!({"choices": [{"delta": {"content": said}}]});
        runs(
            Dialect::OpenAiChat,
            &[fragment(0, "a", "prune", arguments), said, finish("length")],
        )
    };
    assert_eq!(chat(ONE, "And then"), json!([{"n": 1}]));
    assert_eq!(
        [chat(ONE, "\n"), chat("{}", "And"), chat("", "And")],
        [json!([]), json!([]), json!([])]
    );
    let ollama = [
        json!({"message": {"tool_calls": [{"function": {"name": "prune", "arguments": {"n": 1}}}]}}),
        json!({"message": {"content": "And then"}, "done": true, "done_reason": "length"}),
    ];
    assert_eq!(runs(Dialect::Ollama, &ollama), json!([{"n": 1}]));
}

#[test]
fn the_opening_of_a_call_whose_id_changes_is_no_call_of_its_own() {
    for (opening, name) in [("", "prune"), ("", ""), ("{}", "prune")] {
        let events = [
            fragment(0, "a", "prune", opening),
            fragment(0, "b", "prune", ""),
            fragment(0, "c", name, ONE),
            finish("tool_calls"),
        ];
        assert_eq!(runs(Dialect::OpenAiChat, &events), json!([{"n": 1}]));
    }
}

#[test]
fn a_gemini_call_goes_on_until_a_part_promises_no_more() {
    let value = json!([{"jsonPath": "$.n", "numberValue": 1}]);
    let cases = [
        (
            json!([
                {"name": "prune", "willContinue": true},
                {"name": "prune", "partialArgs": value, "willContinue": true},
                {"name": "prune"},
            ]),
            json!([{"n": 1}]),
        ),
        (
            json!([{"name": "prune", "args": {"n": 1}, "willContinue": true}]),
            json!([]),
        ),
        (
            json!([{"name": "prune", "args": {"n": 1}, "willContinue": true}, {"args": {"m": 2}}]),
            json!([]),
        ),
        (
            json!([{"name": "prune", "args": {"m": 2}, "willContinue": true}, {"partialArgs": value}]),
            json!([]),
        ),
    ];
    let tools = recorders(&["prune"]);
    for (parts, expected) in cases {
        let response = gemini(parts, Some("STOP"));
        let whole = runs_of(&tools, &crate::read(Dialect::Gemini, &response).unwrap());
        assert_eq!(
            Value::from_iter(whole.iter().map(|run| run["arguments"].clone())),
            expected,
            "{response}"
        );
        assert_eq!(runs(Dialect::Gemini, &[response]), expected);
    }
}

#[test]
fn items_that_come_only_when_done_and_share_an_index_are_each_answered() {
    let done = |n: u8| {
        let item = json!({"type": "function_call", "call_id": n.to_string(), "name": "prune", "arguments": json!({"n": n}).to_string()});
        json!({"type": "response.output_item.done", "output_index": 0, "item": item})
    };
    let end = json!({"type": "response.completed", "response": {"status": "completed"}});
    assert_eq!(
        runs(Dialect::OpenAiResponses, &[done(1), done(2), done(2), end]),
        json!([{"n": 1}, {"n": 2}])
    );
}

/// Halve a number.
#[tool]
fn halve(n: u8, note: String) -> String {
    format!("{} {note}", n / 2)
}

#[test]
fn a_pending_call_shows_arguments_that_start_again_without_false_issues() {
    let tools: Toolset = Toolset::new().with(halve_tool()).unwrap();
    let whole = r#"{"n":12,"note":"{{"}"#;
    let habits = [
        vec!["{}", r#"{"n":"#, r#"12,"note":""#, "{", "{", r#""}"#],
        vec![r#"{"n""#, r#"{"n":1"#, r#"{"n":12,"no"#, whole],
        vec![whole, whole],
    ];
    for pieces in habits {
        let mut stream = CallStream::new(Dialect::OpenAiChat, &tools);
        for piece in pieces {
            stream.push(&fragment(0, "a", "halve", piece));
            assert_eq!(stream.pending()[0].issues(), [], "{piece}");
        }
        assert_eq!(
            stream.pending()[0].partial(),
            &json!({"n": 12, "note": "{{"})
        );
    }
}

#[derive(Contract, Debug, PartialEq)]
struct Count {
    n: u8,
}

#[test]
fn a_streamed_answer_is_what_the_finished_items_say() {
    let format = ResponseFormat::<Count>::new(Dialect::OpenAiResponses);
    let answer = |events: &[Value]| {
        let mut stream = format.stream();
        events.iter().for_each(|event| stream.push(event));
        stream.finish().map(|answer| answer.value.n)
    };
    let message =
        |phase: &str, part: Value| json!({"type": "message", "phase": phase, "content": [part]});
    let said = |phase| message(phase, json!({"type": "output_text", "text": ONE}));
    let done = |item| json!({"type": "response.output_item.done", "output_index": 0, "item": item});
    let completed =
        |output: Value| json!({"type": "response.completed", "response": {"output": output}});
    assert_eq!(answer(&[done(said("final_answer"))]), Ok(1));
    assert_eq!(answer(&[completed(json!([said("final_answer")]))]), Ok(1));
    let refusal = message("final_answer", json!({"type": "refusal", "refusal": "No."}));
    assert_eq!(
        answer(&[done(refusal.clone()), completed(json!([refusal]))]),
        Err(AnswerError::Refused("No.".into()))
    );
    let named_late = [
        json!({"type": "response.output_item.added", "output_index": 0, "item": {"type": "message"}}),
        json!({"type": "response.output_text.delta", "output_index": 0, "delta": ONE}),
        done(said("commentary")),
        completed(json!([])),
    ];
    assert!(matches!(
        answer(&named_late),
        Err(AnswerError::Paused { .. })
    ));
}

#[test]
fn an_answer_needs_no_role_and_outlasts_thinking() {
    let cases = [
        (
            Dialect::OpenAiChat,
            json!({"choices": [{"message": {"content": ONE}}]}),
        ),
        (
            Dialect::Ollama,
            json!({"message": {"content": ONE}, "done": true}),
        ),
        (
            Dialect::Anthropic,
            json!({"content": [{"type": "text", "text": ONE}, {"type": "thinking", "thinking": "Hm"}]}),
        ),
    ];
    for (dialect, response) in cases {
        assert_eq!(
            ResponseFormat::<Count>::new(dialect)
                .read(&response)
                .unwrap()
                .value
                .n,
            1
        );
    }
}
