//! Typed answers. The providers' own SDKs judge the requests, in `judges/`.

mod wrapped;

use contract_core::prelude::*;
use contract_core::{AnswerError, Ending, ResponseFormat};
use serde_json::{Value, json};

#[derive(Contract, Debug, PartialEq)]
#[contract(strict)]
struct Invoice {
    #[contract(range(min = 1))]
    total: u32,
    note: Option<String>,
}

#[derive(Contract, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Verdict {
    Fine,
    Wrong { why: String },
}

pub fn dialects() -> impl Iterator<Item = Dialect> {
    Dialect::ALL
        .iter()
        .copied()
        .filter(|dialect| *dialect != Dialect::Mcp)
}

#[derive(Clone, Copy)]
enum End {
    Clean,
    Limit,
    Filter,
}

/// A response in which the model thinks, and then says `text`.
fn response(dialect: Dialect, text: &str, end: End) -> Value {
    let reason = |all: [&'static str; 3]| all[end as usize];
    match dialect {
        Dialect::OpenAiResponses => {
            let message = |phase: &str, text: &str| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
            let details = [
                json!(null),
                json!({"reason": "max_output_tokens"}),
                json!({"reason": "content_filter"}),
            ];
            let output = [message("commentary", "Hm"), message("final_answer", text)];
            json!({"output": output, "status": reason(["completed", "incomplete", "incomplete"]), "incomplete_details": details[end as usize]})
        }
        Dialect::Anthropic => json!({
            "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": text}],
            "stop_reason": reason(["end_turn", "max_tokens", "refusal"]),
        }),
        Dialect::Gemini | Dialect::GeminiOpenApi => json!({"candidates": [{
            "content": {"parts": [{"text": "Hm", "thought": true}, {"text": text}]},
            "finishReason": reason(["STOP", "MAX_TOKENS", "SAFETY"]),
        }]}),
        Dialect::GeminiInteractions => json!({
            "steps": [
                {"type": "thought", "signature": "s", "summary": [{"type": "text", "text": "Hm"}]},
                {"type": "model_output", "content": [{"type": "text", "text": text}]},
            ],
            "status": reason(["completed", "incomplete", "incomplete"]),
        }),
        Dialect::Bedrock => json!({
            "output": {"message": {"content": [{"reasoningContent": {"reasoningText": {"text": "Hm"}}}, {"text": text}]}},
            "stopReason": reason(["end_turn", "max_tokens", "content_filtered"]),
        }),
        Dialect::Ollama => {
            json!({"message": {"role": "assistant", "thinking": "Hm", "content": text}, "done_reason": reason(["stop", "length", "length"])})
        }
        _ => json!({"choices": [{
            "message": {"role": "assistant", "reasoning_content": "Hm", "content": text},
            "finish_reason": reason(["stop", "length", "content_filter"]),
        }]}),
    }
}

/// A finished response with this text.
pub fn says(dialect: Dialect, text: &str) -> Value {
    response(dialect, text, End::Clean)
}

/// The same as events, a character at a time, without its ending.
fn events(dialect: Dialect, text: &str) -> Vec<Value> {
    let added = |at: u8, phase: &str| json!({"type": "response.output_item.added", "output_index": at, "item": {"type": "message", "phase": phase}});
    let said = |at: u8, text: &str| json!({"type": "response.output_text.delta", "output_index": at, "delta": text});
    let opening = match dialect {
        Dialect::OpenAiResponses => vec![
            added(0, "commentary"),
            said(0, "Hm"),
            added(1, "final_answer"),
        ],
        Dialect::Anthropic => vec![
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Hm"}}),
        ],
        _ => Vec::new(),
    };
    let pieces = text.chars().map(|text| match dialect {
        Dialect::OpenAiResponses => said(1, &text.to_string()),
        Dialect::Anthropic => json!({"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": text}}),
        Dialect::Gemini | Dialect::GeminiOpenApi => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
        Dialect::GeminiInteractions => json!({"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": text}}),
        Dialect::Bedrock => json!({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": text}}}),
        Dialect::Ollama => json!({"message": {"content": text}, "done": false}),
        _ => json!({"choices": [{"delta": {"content": text}}]}),
    });
    opening.into_iter().chain(pieces).collect()
}

#[test]
fn refused_cut_off_and_invalid_answers_are_told_apart() {
    for dialect in dialects() {
        let format = ResponseFormat::<Invoice>::new(dialect);
        let read = |text, end| {
            format
                .read(&response(dialect, text, end))
                .map(|decoded| decoded.value)
        };
        let whole = r#"{"total": 3, "note": null}"#;
        assert_eq!(
            read(whole, End::Clean),
            Ok(Invoice {
                total: 3,
                note: None
            }),
            "{dialect}"
        );
        assert!(matches!(
            read(whole, End::Limit),
            Err(AnswerError::CutOff {
                ending: Ending::OutOfTokens,
                ..
            })
        ));
        assert!(
            matches!(read("", End::Filter), Err(AnswerError::Refused(_)))
                || matches!(dialect, Dialect::Ollama | Dialect::GeminiInteractions)
        );
        let invalid = read(r#"{"total": 0}"#, End::Clean).unwrap_err();
        let [.., said, told] = invalid.retry() else {
            panic!("{invalid}")
        };
        assert!(
            said.to_string().contains("total")
                && (told["role"] == "user" || told["type"] == "user_input")
                && told.to_string().contains("/total: expected")
        );
        assert_eq!(read(" ", End::Clean).unwrap_err().retry().len(), 1);
        assert!(matches!(
            format.read(&json!({"error": {"message": "Bad key."}})),
            Err(AnswerError::Response(_))
        ));
    }
    let calls = json!({"content": [{"type": "tool_use", "id": "1", "name": "a", "input": {}}]});
    assert_eq!(
        ResponseFormat::<Invoice>::new(Dialect::Anthropic).read(&calls),
        Err(AnswerError::Calls)
    );
}

fn fields<T>(dialect: Dialect, format: &ResponseFormat<T>) -> Value {
    let tools = contract_core::Toolset::<()>::new();
    let request = tools.request(dialect).answer(format).build().unwrap();
    request.fields().clone()
}

#[test]
fn the_request_is_strict_where_it_fits_and_lists_its_losses() {
    let format = ResponseFormat::<Invoice>::new(Dialect::OpenAiChat);
    let stated = &fields(Dialect::OpenAiChat, &format)["response_format"]["json_schema"];
    assert_eq!(
        (&stated["name"], &stated["strict"], &stated["schema"]),
        (&json!("Invoice"), &json!(true), format.schema())
    );
    assert!(
        ResponseFormat::<Invoice>::new(Dialect::Anthropic)
            .losses()
            .iter()
            .any(|loss| loss.keyword() == "minimum")
    );
    let map = ResponseFormat::from_shape(Dialect::OpenAiResponses, &Shape::map(Shape::integer()));
    assert!(
        fields(Dialect::OpenAiResponses, &map)["text"]["format"]["strict"] == false
            && map.losses()[0].keyword() == "strict"
    );
}

#[test]
fn a_root_that_is_no_object_is_wrapped_out_of_sight() {
    let dialect = Dialect::OpenAiChat;
    let format = ResponseFormat::<Verdict>::new(dialect);
    assert!(
        fields(dialect, &format)["response_format"]["json_schema"]["strict"] == true
            && format.schema()["required"] == json!(["value"])
    );
    let read = |text| format.read(&response(dialect, text, End::Clean));
    assert_eq!(
        read(r#"{"value": {"kind": "Wrong", "why": ":}"}}"#)
            .unwrap()
            .value,
        Verdict::Wrong { why: ":}".into() }
    );
    let Err(AnswerError::Invalid { invalid, .. }) = read(r#"{"value": {"kind": "Wrong"}}"#) else {
        panic!("it lacks a key")
    };
    assert_eq!(invalid.issues()[0].path().to_string(), "/why");
    for text in [
        r#"{"kind": "Fine"}"#,
        r#"{"value": {"kind": "Fine"}, "more": 1}"#,
        r#"{"value": null}"#,
    ] {
        assert_eq!(read(text).unwrap_err().retry().len(), 2, "{text}");
    }
    let numbers = ResponseFormat::<Option<u128>>::new(dialect).with_options(Options::lenient());
    let read = |text| {
        numbers
            .read(&response(dialect, text, End::Clean))
            .unwrap()
            .value
    };
    assert_eq!(
        read("```json\n{\"value\": 340282366920938463463374607431768211455}\n```"),
        Some(u128::MAX)
    );
    assert_eq!(read(r#"{"value": null}"#), None);
}

#[test]
fn a_stream_shows_partial_values_and_early_issues_and_no_cut_of_it_is_an_answer() {
    let text = r#"{"value": [{"total": 3, "note": "a } b"}, {"total": 4}] }"#;
    for dialect in dialects() {
        let format = ResponseFormat::<Vec<Invoice>>::new(dialect);
        let after = |events: &[Value]| {
            let mut stream = format.stream();
            for event in events {
                stream.push(event);
            }
            stream
        };
        let whole = events(dialect, text);
        for end in 0..whole.len() {
            let mut stream = after(&whole[..end]);
            assert_eq!(stream.issues(), [], "{dialect} at {end}");
            assert!(
                matches!(stream.finish(), Err(AnswerError::CutOff { .. })),
                "{dialect} at {end}"
            );
        }
        let mut stream = after(&whole);
        assert_eq!(
            stream.partial(),
            &json!([{"total": 3, "note": "a } b"}, {"total": 4}])
        );
        assert_eq!(stream.issues(), []);
        assert_eq!(
            stream.finish(),
            format.read(&response(dialect, text, End::Clean))
        );
        let mut early = after(&events(dialect, r#"{"value": [{"total": 0, "note": "He"#));
        assert_eq!(early.partial()[0]["note"], "He");
        assert_eq!(early.issues()[0].path().to_string(), "/0/total");
    }
}
