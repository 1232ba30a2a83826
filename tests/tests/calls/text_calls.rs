//! Calls that a model wrote in its text. The cases are model-labelled.

use contract_core::prelude::*;
use contract_core::{Catalog, Ending, Tool, Turn};
use serde_json::{Value, json};

use crate::history::answered;
use crate::turns::{Runs, streamed};

fn recorders_of(listing: &Value) -> Toolset<Runs> {
    let catalog = Catalog::from_listing(listing).unwrap();
    let tools = catalog.iter().map(|definition| {
        let name = definition.name().to_owned();
        Tool::new(definition.clone(), move |runs: &Runs, arguments| {
            runs.lock()
                .unwrap()
                .push(json!({"name": name, "arguments": arguments}));
            async { Ok::<_, String>(json!("ok")) }
        })
    });
    Toolset::from_tools(tools).unwrap()
}

fn cases() -> impl Iterator<Item = (Value, Toolset<Runs>)> {
    include_str!("../../cases/text-calls.jsonl")
        .lines()
        .map(|line| {
            let case: Value = serde_json::from_str(line).unwrap();
            let tools = recorders_of(&case["tools"]);
            (case, tools)
        })
}

fn said(tools: &Toolset<Runs>, text: &str, finish: &Value) -> Turn {
    let response = json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}]});
    tools.read(Dialect::OpenAiChat, &response).unwrap()
}

#[test]
fn by_default_nothing_runs_and_a_marked_call_is_no_answer() {
    for (case, tools) in cases() {
        let (id, turn) = (
            &case["id"],
            said(&tools, case["text"].as_str().unwrap(), &case["finish"]),
        );
        assert!(turn.calls().is_empty(), "{id}");
        if case["only_quotes"] == true {
            assert!(turn.ending() == Ending::Done && turn.is_final(), "{id}");
        } else if case["finish"] == "length" {
            assert_eq!(turn.ending(), Ending::OutOfTokens, "{id}");
        } else if case["runs"] != json!([]) || case["may_run"].is_array() {
            assert!(
                turn.ending() == Ending::MalformedCall && turn.correction().is_some(),
                "{id}"
            );
        }
    }
}

#[test]
fn with_the_option_the_calls_run_whole_or_streamed_and_go_back_structured() {
    for (case, tools) in cases() {
        let (id, text, tools) = (
            &case["id"],
            case["text"].as_str().unwrap(),
            tools.with_text_calls(),
        );
        let turn = said(&tools, text, &case["finish"]);
        let runs = answered(&tools, &turn).0;
        assert!(
            runs == case["runs"] || runs == case["may_run"],
            "{id}: {runs}"
        );

        let mut events = Vec::from_iter(
            text.chars()
                .map(|piece| json!({"choices": [{"delta": {"content": piece}}]})),
        );
        events.push(json!({"choices": [{"delta": {}, "finish_reason": case["finish"]}]}));
        let from_stream = streamed(&tools, Dialect::OpenAiChat, &events);
        assert_eq!(
            (from_stream.calls(), from_stream.messages()),
            (turn.calls(), turn.messages()),
            "{id}"
        );

        if runs != json!([]) {
            let again = tools.read(Dialect::OpenAiChat, &json!({"choices": [{"message": turn.messages()[0], "finish_reason": "tool_calls"}]})).unwrap();
            assert_eq!(
                (again.calls().len(), again.text()),
                (turn.calls().len(), turn.text()),
                "{id}"
            );
        }
    }
}

#[test]
fn a_text_that_is_cut_after_any_character_runs_nothing_unfinished() {
    for (case, tools) in cases() {
        let (text, tools) = (case["text"].as_str().unwrap(), tools.with_text_calls());
        let allowed = Vec::from_iter(
            ["runs", "may_run"]
                .iter()
                .filter_map(|key| case[key].as_array())
                .flatten(),
        );
        for (end, _) in text.char_indices() {
            for finish in [json!("length"), json!("stop")] {
                let runs = answered(&tools, &said(&tools, &text[..end], &finish)).0;
                // A model that stops by itself after a whole call has made that call.
                let has_stopped_at_a_tag = finish == "stop" && text[..end].contains("call>");
                let is_allowed = runs
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|run| allowed.contains(&run));
                assert!(
                    is_allowed || (has_stopped_at_a_tag && allowed.is_empty()),
                    "{} at {end}: {runs}",
                    case["id"]
                );
            }
        }
    }
}

#[test]
fn every_dialect_takes_a_text_call_back_as_a_call() {
    let (_, tools) = cases().next().unwrap();
    let tools = tools.with_text_calls();
    let text =
        "Now.\n<tool_call>{\"name\": \"water_bed\", \"arguments\": {\"bed\": 3}}</tool_call>";
    for dialect in crate::answers::dialects() {
        let turn = tools
            .read(dialect, &crate::answers::says(dialect, text))
            .unwrap();
        let back = json!(turn.messages()).to_string();
        assert!(
            back.contains("water_bed") && back.contains("Now.") && !back.contains("<tool_call>"),
            "{dialect}: {back}"
        );
        assert_eq!(
            answered(&tools, &turn).0[0]["arguments"]["bed"],
            3,
            "{dialect}"
        );
    }
}

#[test]
fn a_call_whose_arguments_were_left_in_the_text_does_not_run() {
    let tools = recorders_of(
        &json!([{"name": "prune", "inputSchema": {"type": "object", "properties": {"keep": {"type": "integer"}}}}]),
    );
    let runs = |content: &str| {
        let call = json!({"id": "a", "function": {"name": "prune", "arguments": "{}"}});
        let response = json!({"choices": [{"message": {"content": content, "tool_calls": [call]}, "finish_reason": "tool_calls"}]});
        answered(&tools, &tools.read(Dialect::OpenAiChat, &response).unwrap())
            .0
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(runs("<parameter=keep>\n3\n</parameter>"), 0);
    assert_eq!(runs("{\"keep\": 3}"), 0);
    assert_eq!(
        runs("I will prune with the defaults, not `{\"keep\": 3}`."),
        1
    );
}
