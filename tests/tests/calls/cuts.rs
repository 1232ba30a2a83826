//! A valid stream that is cut, repeated or replayed never runs more than the whole one does.

use contract_core::Dialect;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::turns::{recorders, runs_of, streamed};

const NAMES: [&str; 3] = ["prune", "prune_preview", "list"];

#[derive(Clone, Debug)]
struct Asked {
    name: &'static str,
    arguments: Value,
    piece: usize,
}

/// How an OpenAI-compatible server sends a call.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    Plain,
    Interleaved,
    OneIndex,
    NameInPieces,
    Cumulative,
    Placeholder,
    Resent,
}

fn asked() -> impl Strategy<Value = Asked> {
    let leaf = prop_oneof![
        any::<u8>().prop_map(Value::from),
        "[a{}\"\\\\é ]{0,6}".prop_map(Value::from)
    ];
    let object = |inner| btree_map("[ab]", inner, 1..3).prop_map(Value::from_iter);
    let value = leaf.prop_recursive(2, 6, 2, move |inner| {
        prop_oneof![
            vec(inner.clone(), 1..3).prop_map(Value::from),
            object(inner)
        ]
    });
    let arguments = btree_map("[ab]", value, 0..3).prop_map(Value::from_iter);
    (0..NAMES.len(), arguments, 1..9usize).prop_map(|(name, arguments, piece)| Asked {
        name: NAMES[name],
        arguments,
        piece,
    })
}

impl Asked {
    /// A call without arguments has no text at all, for every other size of piece.
    fn pieces(&self) -> Vec<String> {
        let is_blank = self.arguments == json!({}) && self.piece % 2 == 1;
        let text = Vec::from_iter(self.arguments.to_string().chars().filter(|_| !is_blank));
        text.chunks(self.piece).map(String::from_iter).collect()
    }
}

fn chat(calls: &[Asked], habit: Habit) -> Vec<Value> {
    let mut lanes = Vec::from_iter(calls.iter().enumerate().map(|(at, call)| {
        let (index, id) = (
            if habit == Habit::OneIndex { 0 } else { at },
            format!("id{at}"),
        );
        let (first, rest) = call.name.split_at(if habit == Habit::NameInPieces {
            call.name.len().min(5)
        } else {
            call.name.len()
        });
        let mut pieces = call.pieces();
        match habit {
            Habit::Cumulative => {
                pieces = (1..=pieces.len())
                    .map(|end| pieces[..end].concat())
                    .collect()
            }
            Habit::Placeholder => pieces.insert(0, "{}".into()),
            Habit::Resent => pieces.push(pieces.concat()),
            Habit::OneIndex if pieces.is_empty() => pieces.push("{}".into()),
            _ => {}
        }
        let opening = [
            json!({"index": index, "id": id, "function": {"name": first}}),
            json!({"index": index, "function": {"name": rest}}),
        ];
        let pieces = pieces
            .into_iter()
            .map(|text| json!({"index": index, "function": {"arguments": text}}));
        Vec::from_iter(opening.into_iter().chain(pieces))
    }));
    if habit == Habit::Interleaved {
        let longest = lanes.iter().map(Vec::len).max().unwrap();
        lanes = (0..longest)
            .map(|step| {
                lanes
                    .iter()
                    .filter_map(|lane| lane.get(step).cloned())
                    .collect()
            })
            .collect();
    }
    lanes
        .concat()
        .into_iter()
        .map(|call| json!({"choices": [{"delta": {"tool_calls": [call]}}]}))
        .collect()
}

fn leaves(path: String, value: &Value, found: &mut Vec<Value>) {
    match value {
        Value::Object(entries) => entries
            .iter()
            .for_each(|(key, value)| leaves(format!("{path}.{key}"), value, found)),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, item)| leaves(format!("{path}[{at}]"), item, found)),
        Value::String(text) => {
            found.extend(
                text.chars()
                    .map(|c| json!({"jsonPath": path, "stringValue": c, "willContinue": true})),
            );
            found.push(json!({"jsonPath": path, "stringValue": ""}));
        }
        number => found.push(json!({"jsonPath": path, "numberValue": number})),
    }
}

/// The events of one call, in a dialect that marks where a call starts.
fn events_of(dialect: Dialect, at: usize, call: &Asked) -> Vec<Value> {
    let (id, name, pieces) = (format!("id{at}"), call.name, call.pieces().into_iter());
    let around =
        |start: Value, pieces: Vec<Value>, end: Value| [vec![start], pieces, vec![end]].concat();
    let gemini = |call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    match dialect {
        Dialect::OpenAiResponses => {
            let item = |event: &str, status: &str, text: String| {
                let item = json!({"type": "function_call", "call_id": id, "name": name, "arguments": text, "status": status});
                json!({"type": format!("response.output_item.{event}"), "output_index": at, "item": item})
            };
            around(
                item("added", "in_progress", String::new()),
                pieces.map(|text| json!({"type": "response.function_call_arguments.delta", "output_index": at, "delta": text})).collect(),
                item("done", "completed", call.pieces().concat()),
            )
        }
        Dialect::Anthropic => around(
            json!({"type": "content_block_start", "index": at, "content_block": {"type": "tool_use", "id": id, "name": name, "input": {}}}),
            pieces.map(|text| json!({"type": "content_block_delta", "index": at, "delta": {"type": "input_json_delta", "partial_json": text}})).collect(),
            json!({"type": "content_block_stop", "index": at}),
        ),
        Dialect::Bedrock => around(
            json!({"contentBlockStart": {"contentBlockIndex": at, "start": {"toolUse": {"toolUseId": id, "name": name}}}}),
            pieces.map(|text| json!({"contentBlockDelta": {"contentBlockIndex": at, "delta": {"toolUse": {"input": text}}}})).collect(),
            json!({"contentBlockStop": {"contentBlockIndex": at}}),
        ),
        Dialect::GeminiInteractions => around(
            json!({"event_type": "step.start", "index": at, "step": {"type": "function_call", "id": id, "name": name, "arguments": {}}}),
            pieces.map(|text| json!({"event_type": "step.delta", "index": at, "delta": {"type": "arguments_delta", "arguments": text}})).collect(),
            json!({"event_type": "step.stop", "index": at}),
        ),
        Dialect::Ollama => vec![json!({"message": {"tool_calls": [{"function": {"name": name, "arguments": call.arguments}}]}, "done": false})],
        _ if call.piece % 2 == 1 => vec![gemini(json!({"name": name, "args": call.arguments}))],
        _ => {
            let mut parts = Vec::new();
            leaves("$".into(), &call.arguments, &mut parts);
            let parts = parts.into_iter().map(|part| gemini(json!({"partialArgs": [part], "willContinue": true})));
            around(gemini(json!({"name": name, "willContinue": true})), parts.collect(), gemini(json!({})))
        }
    }
}

/// The events that end a stream cleanly, and at the token limit.
fn endings(dialect: Dialect) -> [Value; 2] {
    match dialect {
        Dialect::OpenAiChat | Dialect::LlamaCpp => ["tool_calls", "length"]
            .map(|reason| json!({"choices": [{"delta": {}, "finish_reason": reason}]})),
        Dialect::OpenAiResponses => ["completed", "incomplete"].map(
            |status| json!({"type": format!("response.{status}"), "response": {"status": status}}),
        ),
        Dialect::Anthropic => ["tool_use", "max_tokens"]
            .map(|reason| json!({"type": "message_delta", "delta": {"stop_reason": reason}})),
        Dialect::Bedrock => {
            ["tool_use", "max_tokens"].map(|reason| json!({"messageStop": {"stopReason": reason}}))
        }
        Dialect::Ollama => {
            ["stop", "length"].map(|reason| json!({"done": true, "done_reason": reason}))
        }
        Dialect::GeminiInteractions => ["requires_action", "incomplete"]
            .map(|status| json!({"event_type": "interaction.completed", "interaction": {"status": status}})),
        _ => ["STOP", "MAX_TOKENS"].map(|reason| json!({"candidates": [{"finishReason": reason}]})),
    }
}

/// A whole stream in which every call has an id, for a dialect that may leave ids out.
fn stream_with_ids(dialect: Dialect, calls: &[Asked]) -> Vec<Value> {
    let each = calls.iter().enumerate().flat_map(|(at, call)| {
        let mut events = events_of(dialect, at, call);
        for pointer in [
            "/message/tool_calls/0",
            "/candidates/0/content/parts/0/functionCall",
        ] {
            if let Some(call) = events[0].pointer_mut(pointer) {
                call["id"] = format!("id{at}").into();
            }
        }
        events
    });
    let mut events = match dialect {
        Dialect::OpenAiChat | Dialect::LlamaCpp => chat(calls, Habit::Plain),
        _ => each.collect(),
    };
    let [clean, _] = endings(dialect);
    events.push(clean);
    events
}

fn model_dialects() -> impl Iterator<Item = Dialect> {
    Dialect::ALL
        .iter()
        .copied()
        .filter(|dialect| *dialect != Dialect::Mcp)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: contract_tests::rounds(40) as u32,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_cut_stream_runs_nothing_that_the_whole_one_does_not(calls in vec(asked(), 1..4), habit in 0..7usize) {
        use Habit::*;
        let habit = [Plain, Interleaved, OneIndex, NameInPieces, Cumulative, Placeholder, Resent][habit];
        let tools = recorders(&NAMES);
        let wanted = Vec::from_iter(calls.iter().map(|call| json!({"name": call.name, "arguments": call.arguments})));
        for &dialect in Dialect::ALL.iter().filter(|dialect| **dialect != Dialect::Mcp) {
            let events = match dialect {
                Dialect::OpenAiChat => chat(&calls, habit),
                Dialect::LlamaCpp => chat(&calls, Plain),
                _ => calls.iter().enumerate().flat_map(|(at, call)| events_of(dialect, at, call)).collect(),
            };
            let [clean, limit] = endings(dialect);
            let runs = |end: usize, last: &[Value]| runs_of(&tools, &streamed(&tools, dialect, &[&events[..end], last].concat()));
            prop_assert_eq!(&runs(events.len(), &[clean]), &wanted, "{} {:?}", dialect, habit);
            for end in 0..=events.len() {
                for last in [&[][..], std::slice::from_ref(&limit)] {
                    let mut rest = wanted.iter();
                    let early = runs(end, last);
                    prop_assert!(early.iter().all(|run| rest.any(|whole| whole == run)), "{} {:?} cut at {}: {:?}", dialect, habit, end, early);
                }
            }
        }
    }

    #[test]
    fn without_its_closing_event_only_a_chat_stream_runs_calls(calls in vec(asked(), 1..4)) {
        let tools = recorders(&NAMES);
        let written = calls.iter().filter(|call| call.arguments != json!({})).count();
        for dialect in model_dialects() {
            let mut events = stream_with_ids(dialect, &calls);
            events.pop();
            let stopped = runs_of(&tools, &streamed(&tools, dialect, &events));
            events.push(json!({"error": {"message": "Overloaded."}}));
            let failed = runs_of(&tools, &streamed(&tools, dialect, &events));
            if matches!(dialect, Dialect::OpenAiChat | Dialect::LlamaCpp) {
                prop_assert!(stopped.len() >= written);
            } else {
                prop_assert_eq!([stopped, failed].concat(), Vec::<Value>::new(), "{}", dialect);
            }
        }
    }

    #[test]
    fn repeating_any_event_never_makes_more_run(calls in vec(asked(), 1..4), distance in 0..4usize) {
        let tools = recorders(&NAMES);
        for dialect in model_dialects() {
            let events = stream_with_ids(dialect, &calls);
            for at in 0..events.len() {
                let mut repeated = events.clone();
                repeated.insert((at + 1 + distance).min(events.len()), events[at].clone());
                let runs = runs_of(&tools, &streamed(&tools, dialect, &repeated));
                // A repeated piece may change a value, which no reader can tell. It adds no call and empties none.
                let mut asked = calls.iter();
                let was_asked = |run: &Value| asked.any(|call| run["name"] == call.name && (run["arguments"] != json!({}) || call.arguments == json!({})));
                prop_assert!(runs.iter().all(was_asked), "{} event {} again: {:?} of {}", dialect, at, runs, json!(repeated));
            }
        }
    }

    #[test]
    fn a_stream_that_is_replayed_or_starts_again_runs_each_call_at_most_once(calls in vec(asked(), 1..4)) {
        let tools = recorders(&NAMES);
        let wanted = Vec::from_iter(calls.iter().map(|call| json!({"name": call.name, "arguments": call.arguments})));
        for dialect in model_dialects() {
            let events = stream_with_ids(dialect, &calls);
            for end in 1..=events.len() {
                let again = [&events[..end], &events].concat();
                let runs = runs_of(&tools, &streamed(&tools, dialect, &again));
                let mut rest = wanted.iter();
                prop_assert!(runs.iter().all(|run| rest.any(|whole| whole == run)), "{} again after {}: {:?} of {}", dialect, end, runs, json!(again));
                prop_assert!(end < events.len() || runs == wanted, "{} twice: {:?} of {}", dialect, runs, json!(again));
            }
        }
    }
}
