//! What goes back as the model's turn, and saved turns. The cases are model-labelled, and the
//! providers' SDKs judge the same messages in `judges/`.

use contract_core::prelude::*;
use contract_core::{AnswerError, Call, CallStream, Ending, ResponseFormat, Turn};
use pollster::block_on;
use serde_json::{Value, json};

use crate::turns::{Runs, cases, recorders, streamed};

fn every_case() -> impl Iterator<Item = (Value, Toolset<Runs>, Turn)> {
    let files = [
        include_str!("../../cases/responses.jsonl"),
        include_str!("../../cases/streams.jsonl"),
        include_str!("../../cases/more-responses.jsonl"),
        include_str!("../../cases/more-streams.jsonl"),
    ];
    files
        .into_iter()
        .flat_map(cases)
        .filter_map(|(case, dialect, tools)| {
            let turn = match case["events"].as_array() {
                Some(events) => Ok(streamed(&tools, dialect, events)),
                None => tools.read(dialect, &case["response"]),
            };
            assert!(turn.is_ok() || case["not_done"] == true, "{}", case["id"]);
            Some((case, tools, turn.ok()?))
        })
}

/// What runs, and the results.
pub fn answered(tools: &Toolset<Runs>, turn: &Turn) -> (Value, Vec<Value>) {
    let runs = Runs::default();
    let results = block_on(tools.answer_turn(&runs, turn, &Call::new()));
    (runs.into_inner().unwrap().into(), results)
}

/// The strings under any of `keys`, at any depth, in order.
fn strings_under(keys: &[&str], value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items
            .iter()
            .flat_map(|item| strings_under(keys, item))
            .collect(),
        Value::Object(entries) => entries
            .iter()
            .flat_map(|(key, value)| match value.as_str() {
                Some(text) if keys.contains(&key.as_str()) => vec![text.to_owned()],
                _ => strings_under(keys, value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_case_runs_its_calls_and_sends_back_what_it_must() {
    for (case, tools, turn) in every_case() {
        let (id, (runs, results)) = (&case["id"], answered(&tools, &turn));
        assert!(
            runs == case["runs"] || runs == case["may_run"],
            "{id}: {runs}"
        );
        assert!(
            case["not_done"] != true || turn.ending() != Ending::Done,
            "{id}"
        );
        assert!(
            case["text"].is_null() || case["text"] == turn.text(),
            "{id}"
        );
        let [back, results] =
            [turn.messages(), results].map(|messages| json!(messages).to_string());
        let texts = |key: &str| {
            Vec::from_iter(
                case[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str),
            )
        };
        for kept in texts("keeps") {
            assert!(back.contains(kept), "{id}: {kept} is not in {back}");
        }
        for dropped in texts("drops") {
            assert!(
                !back.contains(dropped) && !results.contains(dropped),
                "{id}: {dropped} is in {back} {results}"
            );
        }
    }
}

#[test]
fn calls_and_results_match_one_to_one_and_read_back_as_the_same_calls() {
    const ID_KEYS: [&str; 6] = [
        "id",
        "call_id",
        "tool_call_id",
        "tool_use_id",
        "toolUseId",
        "approval_request_id",
    ];
    for (case, tools, turn) in every_case().filter(|(.., turn)| !turn.messages().is_empty()) {
        let ids = Vec::from_iter(turn.calls().iter().filter_map(|call| call.id()));
        assert_eq!(
            std::collections::BTreeSet::from_iter(&ids).len(),
            ids.len(),
            "{}",
            case["id"]
        );
        let mut back = strings_under(&ID_KEYS, &json!(turn.messages()));
        back.retain(|id| ids.contains(&id.as_str()));
        assert_eq!(back, ids, "{}", case["id"]);
        assert_eq!(
            strings_under(&ID_KEYS, &json!(answered(&tools, &turn).1)),
            ids,
            "{}",
            case["id"]
        );
        for text in strings_under(&["arguments"], &json!(turn.messages())) {
            assert!(
                serde_json::from_str::<Value>(&text).is_ok_and(|value| value.is_object()),
                "{}: {text}",
                case["id"]
            );
        }
    }
}

#[test]
fn a_loaded_turn_is_the_saved_one() {
    for (case, tools, turn) in every_case() {
        let loaded: Turn = serde_json::from_str(&serde_json::to_string(&turn).unwrap()).unwrap();
        assert_eq!(loaded, turn, "{}", case["id"]);
        assert_eq!(
            answered(&tools, &loaded),
            answered(&tools, &turn),
            "{}",
            case["id"]
        );
    }
}

#[test]
fn an_error_in_any_form_is_an_error_and_not_an_empty_turn() {
    let errors = [
        json!({"error": "Out of memory."}),
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Out of memory."}}),
        json!([{"error": {"code": 500, "message": "Out of memory."}}]),
        json!({"object": "error", "message": "Out of memory."}),
        json!({"message": "Out of memory."}),
        json!({"detail": "Out of memory."}),
        json!({"throttlingException": {"message": "Out of memory."}}),
    ];
    for &dialect in Dialect::ALL
        .iter()
        .filter(|dialect| **dialect != Dialect::Mcp)
    {
        for error in &errors {
            let whole = crate::read(dialect, error).unwrap_err().to_string();
            assert!(whole.contains("Out of memory."), "{dialect}: {whole}");
            let turn = streamed(&recorders(&[]), dialect, std::slice::from_ref(error));
            assert_eq!(
                (turn.ending(), turn.reason()),
                (Ending::Interrupted, Some("Out of memory.")),
                "{dialect} {error}"
            );
        }
    }
}

#[test]
fn a_stream_in_another_dialect_is_interrupted() {
    let family = |dialect: Dialect| match dialect {
        Dialect::LlamaCpp => Dialect::OpenAiChat,
        Dialect::GeminiOpenApi => Dialect::Gemini,
        other => other,
    };
    for (case, own, tools) in cases(include_str!("../../cases/more-streams.jsonl")) {
        for &other in Dialect::ALL
            .iter()
            .filter(|other| family(**other) != family(own))
        {
            let turn = streamed(&tools, other, case["events"].as_array().unwrap());
            assert_eq!(
                (turn.ending(), turn.calls().len()),
                (Ending::Interrupted, 0),
                "{} as {other}",
                case["id"]
            );
        }
    }
}

#[test]
fn a_paused_turn_goes_on_and_a_malformed_call_is_asked_for_again() {
    let paused = crate::read(
        Dialect::Anthropic,
        &json!({"content": [{"type": "text", "text": "So"}], "stop_reason": "pause_turn"}),
    )
    .unwrap();
    let error = ResponseFormat::<u8>::new(Dialect::Anthropic)
        .read_turn(&paused)
        .unwrap_err();
    assert!(!paused.is_final() && matches!(error, AnswerError::Paused { .. }));
    assert_eq!(error.retry(), paused.messages());

    let candidate =
        json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "Bad call: water(("});
    let malformed = crate::read(Dialect::Gemini, &json!({"candidates": [candidate]})).unwrap();
    assert!(malformed.reason().unwrap().contains("water(("));
    assert!(!malformed.is_final() && malformed.correction().unwrap()["role"] == "user");

    let live = streamed(
        &recorders(&[]),
        Dialect::Gemini,
        &[json!({"serverContent": {"interrupted": true}})],
    );
    assert_eq!(live.ending(), Ending::Interrupted);
}

#[test]
fn one_reader_gives_thinking_text_the_partial_answer_and_the_usage() {
    let (tools, format) = (
        recorders(&[]),
        ResponseFormat::<Vec<u8>>::new(Dialect::OpenAiChat),
    );
    let mut stream = CallStream::new(Dialect::OpenAiChat, &tools).with_answer(&format);
    let delta = |delta| json!({"choices": [{"delta": delta}]});
    stream.push(&delta(json!({"reasoning_content": "Two beds."})));
    stream.push(&delta(json!({"content": "{\"value\": [1,"})));
    assert_eq!(stream.new_thinking(), "Two beds.");
    assert_eq!(stream.partial_answer(), &json!([1]));
    stream.push(&json!({"choices": [{"delta": {"content": " 2]}"}, "finish_reason": "stop"}]}));
    stream.push(&json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}}));
    let turn = stream.into_turn();
    assert_eq!(format.read_turn(&turn).unwrap().value, [1, 2]);
    assert_eq!(
        turn.usage().map(|usage| (usage.input, usage.output)),
        Some((9, 4))
    );
    assert_eq!(turn.messages()[0]["reasoning_content"], "Two beds.");
}
