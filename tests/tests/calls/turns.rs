//! Only what the model finished asking for runs. The cases in `tests/cases` are model-labelled.

use std::sync::Mutex;

use contract_core::prelude::*;
use contract_core::{Call, CallStream, Code, Definition, Ending, Tool, Turn};
use pollster::block_on;
use serde_json::{Value, json};

pub type Runs = Mutex<Vec<Value>>;

/// Tools that take any object, and note that they ran.
pub fn recorders(names: &[&str]) -> Toolset<Runs> {
    names.iter().fold(Toolset::new(), |tools, name| {
        let (input, own) = (Shape::map(Shape::unknown()), name.to_string());
        let tool = Tool::new(
            Definition::new(name, "Note it.", input),
            move |runs: &Runs, arguments| {
                runs.lock()
                    .unwrap()
                    .push(json!({"name": own, "arguments": arguments}));
                async { Ok::<_, String>(json!("ok")) }
            },
        );
        tools.with(tool).unwrap()
    })
}

pub fn streamed(tools: &Toolset<Runs>, dialect: Dialect, events: &[Value]) -> Turn {
    let mut stream = CallStream::new(dialect, tools);
    events.iter().for_each(|event| stream.push(event));
    stream.into_turn()
}

/// What runs by the documented path.
pub fn runs_of(tools: &Toolset<Runs>, turn: &Turn) -> Vec<Value> {
    let runs = Runs::default();
    for call in turn.calls() {
        let outcome = block_on(tools.call(&runs, call.name(), call.arguments()));
        assert!(call.is_runnable() || !outcome.is_success());
    }
    runs.into_inner().unwrap()
}

pub fn cases(text: &str) -> impl Iterator<Item = (Value, Dialect, Toolset<Runs>)> {
    text.lines().map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let names = case["tools"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str);
        let tools = recorders(&Vec::from_iter(names));
        let dialect = case["dialect"].as_str().unwrap().parse().unwrap();
        (case, dialect, tools)
    })
}

#[test]
fn every_stream_case_runs_its_calls_and_no_cut_of_it_runs_others() {
    for (case, dialect, tools) in cases(include_str!("../../cases/streams.jsonl")) {
        let events = case["events"].as_array().unwrap();
        let turn = streamed(&tools, dialect, events);
        let runs = runs_of(&tools, &turn);
        assert_eq!(json!(runs), case["runs"], "{}", case["id"]);
        if case["ids"].is_array() {
            let ids = Value::from_iter(turn.calls().iter().map(|call| call.id()));
            assert_eq!(ids, case["ids"], "{}", case["id"]);
        }
        for end in (0..events.len()).filter(|_| !runs.is_empty()) {
            let early = runs_of(&tools, &streamed(&tools, dialect, &events[..end]));
            assert!(
                early.iter().all(|run| runs.contains(run)),
                "{} cut at {end}",
                case["id"]
            );
        }
    }
}

#[test]
fn every_response_case_runs_its_calls() {
    for (case, dialect, tools) in cases(include_str!("../../cases/responses.jsonl")) {
        let runs = Runs::default();
        crate::answer(&tools, &runs, dialect, &case["response"]).unwrap();
        assert_eq!(
            json!(runs.into_inner().unwrap()),
            case["runs"],
            "{}",
            case["id"]
        );
    }
}

fn chat(message: Value, reason: &str) -> Value {
    json!({"choices": [{"message": message, "finish_reason": reason}]})
}

#[test]
fn a_cut_off_call_is_answered_with_how_to_send_less() {
    let call =
        json!({"id": "a", "type": "function", "function": {"name": "drain", "arguments": ""}});
    let turn = crate::read(
        Dialect::OpenAiChat,
        &chat(json!({"tool_calls": [call]}), "length"),
    )
    .unwrap();
    let (call, runs) = (&turn.calls()[0], Runs::default());
    let Outcome::InvalidArguments(invalid) =
        block_on(recorders(&["drain"]).call(&runs, call.name(), call.arguments()))
    else {
        panic!("it is refused")
    };
    assert_eq!(invalid.issues()[0].code(), Code::Truncated);
    let text = invalid.to_string();
    assert!(
        text.contains("ran out of tokens") && text.contains("shorter values"),
        "{text}"
    );
    assert!(Shape::unknown().decode(call.arguments()).is_err());
}

#[test]
fn endings_are_told_apart() {
    use Ending::*;
    let said = json!({"role": "assistant", "content": "Hm"});
    let responses = |status: &str, reason: Value| json!({"status": status, "output": [], "incomplete_details": {"reason": reason}});
    let gemini = |reason: &str| json!({"candidates": [{"finishReason": reason}]});
    let anthropic = |reason: &str| json!({"content": [], "stop_reason": reason});
    let bedrock =
        |reason: &str| json!({"output": {"message": {"content": []}}, "stopReason": reason});
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    let cases = [
        (Dialect::OpenAiChat, chat(said.clone(), "stop"), Done),
        (
            Dialect::OpenAiChat,
            chat(said.clone(), "length"),
            OutOfTokens,
        ),
        (
            Dialect::OpenAiChat,
            chat(said.clone(), "content_filter"),
            Refused,
        ),
        (
            Dialect::OpenAiChat,
            chat(json!({"role": "assistant", "refusal": "No."}), "stop"),
            Refused,
        ),
        (Dialect::OpenAiChat, said.clone(), Unstated),
        (
            Dialect::OpenAiResponses,
            responses("completed", Value::Null),
            Done,
        ),
        (
            Dialect::OpenAiResponses,
            responses("incomplete", json!("max_output_tokens")),
            OutOfTokens,
        ),
        (
            Dialect::OpenAiResponses,
            responses("incomplete", json!("steered")),
            Interrupted,
        ),
        (
            Dialect::OpenAiResponses,
            json!({"status": "completed", "output": [refusal]}),
            Refused,
        ),
        (Dialect::Anthropic, anthropic("end_turn"), Done),
        (Dialect::Anthropic, anthropic("pause_turn"), Paused),
        (Dialect::Anthropic, anthropic("refusal"), Refused),
        (
            Dialect::Anthropic,
            anthropic("schema_enforcement_failed"),
            MalformedCall,
        ),
        (
            Dialect::Gemini,
            gemini("MALFORMED_FUNCTION_CALL"),
            MalformedCall,
        ),
        (Dialect::Gemini, gemini("IMAGE_SAFETY"), Refused),
        (
            Dialect::Gemini,
            json!({"promptFeedback": {"blockReason": "SAFETY"}}),
            Blocked,
        ),
        (Dialect::Bedrock, bedrock("guardrail_intervened"), Refused),
        (
            Dialect::Bedrock,
            bedrock("malformed_tool_use"),
            MalformedCall,
        ),
        (
            Dialect::Ollama,
            json!({"message": said, "done": true, "done_reason": "length"}),
            OutOfTokens,
        ),
    ];
    for (dialect, response, ending) in cases {
        assert_eq!(
            crate::read(dialect, &response).unwrap().ending(),
            ending,
            "{response}"
        );
    }
    let failed = streamed(
        &recorders(&[]),
        Dialect::Ollama,
        &[json!({"error": "It stopped."})],
    );
    assert_eq!(
        (failed.ending(), failed.reason()),
        (Interrupted, Some("It stopped."))
    );
}

#[test]
fn anthropic_voids_all_calls_or_those_before_a_fallback() {
    let tools = recorders(&["a"]);
    let call =
        |n: u8| json!({"type": "tool_use", "id": n.to_string(), "name": "a", "input": {"n": n}});
    let runs = |content: Value, reason: &str| {
        let turn = crate::read(
            Dialect::Anthropic,
            &json!({"content": content, "stop_reason": reason}),
        )
        .unwrap();
        Value::from_iter(
            runs_of(&tools, &turn)
                .iter()
                .map(|run| run["arguments"]["n"].clone()),
        )
    };
    assert_eq!(
        runs(json!([call(1), call(2)]), "schema_enforcement_failed"),
        json!([])
    );
    assert_eq!(
        runs(
            json!([call(1), call(2), {"type": "fallback"}, call(3)]),
            "tool_use"
        ),
        json!([3])
    );
}

#[test]
fn calls_that_are_not_ours_get_the_answer_of_their_type() {
    let output = json!([
        {"type": "custom_tool_call", "call_id": "1", "name": "a", "input": "{}"},
        {"type": "function_call", "call_id": "2", "name": "a", "arguments": "{}", "namespace": "theirs"},
        {"type": "shell_call", "call_id": "3", "action": {"commands": ["ls"]}},
        {"type": "shell_call", "call_id": "-", "environment": {"type": "container_reference"}},
        {"type": "mcp_approval_request", "id": "4", "name": "a", "arguments": "{}"},
        {"type": "mcp_call", "id": "-", "name": "a", "arguments": "{}"},
        {"type": "tool_search_call", "call_id": "-", "execution": "server"},
        {"type": "function_call", "call_id": "5", "name": "a", "arguments": "{}", "caller": {"type": "program", "caller_id": "p"}},
    ]);
    let response = json!({"status": "completed", "output": output});
    let answer = |tools: Toolset<Runs>| {
        let runs = Runs::default();
        let answers = crate::answer(&tools, &runs, Dialect::OpenAiResponses, &response).unwrap();
        assert_eq!(runs.into_inner().unwrap().len(), 1);
        answers
    };
    let answers = answer(recorders(&["a"]));
    assert_eq!(
        Value::from_iter(answers.iter().map(|answer| answer["type"].clone())),
        json!([
            "custom_tool_call_output",
            "function_call_output",
            "shell_call_output",
            "mcp_approval_response",
            "function_call_output"
        ])
    );
    assert_eq!(
        (&answers[1]["namespace"], &answers[3]["approve"]),
        (&json!("theirs"), &json!(false))
    );
    assert_eq!(
        (&answers[4]["output"], &answers[4]["caller"]["caller_id"]),
        (&json!("ok"), &json!("p"))
    );
    let answers = answer(recorders(&["a"]).with_namespace("theirs"));
    assert!(answers[1]["output"] == "ok" && answers[4]["output"] != "ok");

    let built_in = json!({"content": [{"type": "tool_use", "id": "1", "name": "a", "input": {}, "toolset_name": "browser"}]});
    let answers = crate::answer(
        &recorders(&["a"]),
        &Runs::default(),
        Dialect::Anthropic,
        &built_in,
    )
    .unwrap();
    assert!(
        answers[0]["content"][0]["toolset_name"] == "browser"
            && answers[0]["content"][0]["is_error"] == true
    );
}

#[test]
fn mcp_takes_only_a_tool_call() {
    let request = |method: &str| json!({"method": method, "params": {"name": "a"}});
    assert!(crate::read(Dialect::Mcp, &request("prompts/get")).is_err());
    assert!(
        crate::read(Dialect::Mcp, &request("tools/call"))
            .unwrap()
            .calls()[0]
            .is_runnable()
    );
}

#[test]
fn a_live_message_is_answered_in_its_own_form_unless_withdrawn() {
    let tools = recorders(&["a"]);
    let asked = json!({"toolCall": {"functionCalls": [{"id": "1", "name": "a"}, {"id": "2", "name": "a", "args": {"n": 2}}]}});
    let answer = |id: &str| json!({"id": id, "name": "a", "response": {"output": "ok"}});
    assert_eq!(
        crate::answer(&tools, &Runs::default(), Dialect::GeminiOpenApi, &asked).unwrap(),
        [json!({"toolResponse": {"functionResponses": [answer("1"), answer("2")]}})]
    );
    let turn = streamed(
        &tools,
        Dialect::Gemini,
        &[asked, json!({"toolCallCancellation": {"ids": ["1"]}})],
    );
    assert_eq!(
        block_on(tools.answer_turn(&Runs::default(), &turn, &Call::new())),
        [json!({"toolResponse": {"functionResponses": [answer("2")]}})]
    );
}

/// Fragments as `[index, id, name, text]`, and then a clean ending.
fn joined(fragments: Value) -> (Value, Turn) {
    let chunk = |part: &Value| {
        let call = json!({"index": part[0], "id": part[1], "function": {"name": part[2], "arguments": part[3]}});
        json!({"choices": [{"delta": {"tool_calls": [call]}}]})
    };
    let mut events = Vec::from_iter(fragments.as_array().unwrap().iter().map(chunk));
    events.push(json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}));
    let tools = recorders(&["prune", "prune_preview", "list"]);
    let turn = streamed(&tools, Dialect::OpenAiChat, &events);
    let runs = runs_of(&tools, &turn)
        .into_iter()
        .map(|run| format!("{}{}", run["name"].as_str().unwrap(), run["arguments"]));
    (Value::from_iter(runs), turn)
}

#[test]
fn odd_streams_are_joined_or_refused() {
    let (one, two) = (r#"{"n":1}"#, r#"{"n":2}"#);
    let (prune_one, preview_one) = (r#"prune{"n":1}"#, r#"prune_preview{"n":1}"#);
    let cases = [
        // The id changes while the name comes in pieces, or comes again.
        (
            json!([
                [0, "a", "prune", ""],
                [0, "b", "_preview", ""],
                [0, "c", null, one]
            ]),
            json!([preview_one]),
        ),
        (
            json!([
                [0, "a", "prune", ""],
                [0, "b", "prune", "{\"n\""],
                [0, "c", "prune", ":1}"]
            ]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", ""], [0, "b", "_later", one]]),
            json!([]),
        ),
        (
            json!([
                [0, "a", "prune", ""],
                [0, null, "prune_preview", ""],
                [0, null, null, one]
            ]),
            json!([preview_one]),
        ),
        (
            json!([
                [0, "a", null, one],
                [0, null, "prune", ""],
                [0, null, "_preview", ""]
            ]),
            json!([preview_one]),
        ),
        // The name or the arguments come once more.
        (
            json!([[0, "a", "prune", one], [0, null, "prune", ""]]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", one], [0, "b", "prune", ""]]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", one], [0, "b", null, one]]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", one], [0, null, "prune", one]]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", one], [0, null, null, "{ \"n\": 1 }"]]),
            json!([prune_one]),
        ),
        (
            json!([
                [0, "a", "prune", "{}"],
                [0, null, null, "{\"n\""],
                [0, null, null, one]
            ]),
            json!([prune_one]),
        ),
        (
            json!([[0, "a", "prune", "{\"n\":"], [0, null, null, one]]),
            json!([prune_one]),
        ),
        // Two readings.
        (
            json!([[0, "a", "prune", one], [0, null, null, two]]),
            json!([]),
        ),
        (
            json!([[0, "a", "prune", one], [0, null, null, "{}"]]),
            json!([]),
        ),
        (
            json!([[0, "a", "prune", ""], [1, null, null, one]]),
            json!([]),
        ),
        // Several calls on one index, or on none.
        (
            json!([[0, "a", "list", ""], [0, "b", "prune", one]]),
            json!(["list{}", prune_one]),
        ),
        (
            json!([
                [0, "a", "prune", one],
                [0, "b", null, ""],
                [0, null, "prune", two]
            ]),
            json!([prune_one, r#"prune{"n":2}"#]),
        ),
        (
            json!([
                [null, "a", "prune", "{\"n\""],
                [null, "b", "list", "{}"],
                [null, "a", null, ":1}"]
            ]),
            json!([prune_one, "list{}"]),
        ),
        (
            json!([[0, "a", "prune", one], [1, "a", "list", "{}"]]),
            json!([prune_one, "list{}"]),
        ),
    ];
    for (fragments, expected) in cases {
        assert_eq!(joined(fragments.clone()).0, expected, "{fragments}");
    }
    assert_eq!(
        joined(json!([[0, "a", "list", one], [1, null, null, "?"]]))
            .1
            .unclaimed(),
        ["?"]
    );
}

#[test]
fn values_by_path_that_skip_an_item_are_refused() {
    let chunk = |call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}, "finishReason": "STOP"}]});
    let part = json!({"jsonPath": "$.ids[2]", "numberValue": 7});
    let tools = recorders(&["a"]);
    let turn = streamed(
        &tools,
        Dialect::Gemini,
        &[chunk(json!({"name": "a", "partialArgs": [part]}))],
    );
    assert_eq!((turn.calls().len(), runs_of(&tools, &turn)), (1, vec![]));
}
