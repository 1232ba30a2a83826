//! Typed answers among thinking, fences and prose.

use contract_core::prelude::*;
use contract_core::{AnswerError, RepairKind, ResponseFormat};
use serde_json::{Value, json};

#[derive(Contract, Debug, PartialEq)]
/// What is on the shelf.
struct Tally {
    fruit: Option<String>,
    description: Option<String>,
}

const FIG: &str = r#"{"fruit": "fig"}"#;
const SLOE: &str = r#"{"fruit": "sloe"}"#;

fn saying(text: &str) -> Value {
    json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]})
}

fn lenient<T: Contract>() -> ResponseFormat<T> {
    ResponseFormat::new(Dialect::OpenAiChat).with_options(Options::lenient())
}

/// `text` with the answer at `@` and a draft at `%`.
fn filled(text: &str) -> String {
    text.replace('@', FIG).replace('%', SLOE)
}

#[test]
fn the_cases_hold() {
    for line in include_str!("../../../cases/answers.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let dialect = case["dialect"].as_str().unwrap().parse().unwrap();
        let options = if case["mode"] == "lenient" {
            Options::lenient()
        } else {
            Options::default()
        };
        let shape = Shape::from_schema(&case["schema"]).unwrap();
        let format = ResponseFormat::from_shape(dialect, &shape).with_options(options);
        let got = match format.read(&case["response"]) {
            Ok(answer) => json!({"value": answer.value}),
            Err(AnswerError::Invalid { .. }) => json!({"error": "invalid"}),
            Err(AnswerError::CutOff { .. }) => json!({"error": "cut_off"}),
            Err(AnswerError::Refused(_)) => json!({"error": "refused"}),
            Err(other) => panic!("{}: {other}", case["id"]),
        };
        assert_eq!(got, case["expect"], "{}", case["id"]);
    }
}

/// A text, the repair that lenient reading reports, and what exact reading names as the cause.
const WRAPPED: [(&str, RepairKind, &str); 11] = [
    (
        "<think>%</think>\n@",
        RepairKind::ThinkingRemoved,
        "thinking",
    ),
    (
        "Maybe % ``` { [\n</think>\n@",
        RepairKind::ThinkingRemoved,
        "thinking",
    ),
    (
        "[THINK]%[/THINK]```json\n@\n```",
        RepairKind::CodeFence,
        "thinking",
    ),
    (
        "<|channel|>analysis<|message|>%<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>@<|return|>",
        RepairKind::ThinkingRemoved,
        "thinking",
    ),
    (
        "`````JSON5\r\n@\r\n`````",
        RepairKind::CodeFence,
        "code fence",
    ),
    ("~~~\n@\n~~~", RepairKind::CodeFence, "code fence"),
    (
        "See [1], and use {} for none: @.",
        RepairKind::ProseRemoved,
        "other text",
    ),
    (
        "@\nI hope that helps.",
        RepairKind::ProseRemoved,
        "other text",
    ),
    (
        "@ {\"fruit\":\"fig\"}",
        RepairKind::ProseRemoved,
        "more than one",
    ),
    (
        "Not {\"fruit\": []} but @",
        RepairKind::ProseRemoved,
        "other text",
    ),
    ("{\"Tally\": @}", RepairKind::Unwrapped, "its content alone"),
];

#[test]
fn lenient_reading_reports_what_it_removed_and_exact_reading_names_it() {
    let exact = ResponseFormat::<Tally>::new(Dialect::OpenAiChat);
    for (text, repair, cause) in WRAPPED {
        let response = saying(&filled(text));
        let answer = lenient::<Tally>().read(&response).expect(text);
        assert_eq!(answer.value.fruit.as_deref(), Some("fig"), "{text}");
        assert!(
            answer.repairs.iter().any(|it| it.kind() == repair),
            "{text}"
        );
        let error = exact.read(&response).unwrap_err();
        let told = error.retry()[1].to_string();
        assert!(
            told.contains(cause) && !told.contains("trailing commas"),
            "{told}"
        );
    }
}

#[test]
fn a_draft_a_piece_or_a_choice_is_never_the_answer() {
    let format = lenient::<Tally>();
    let schema = format.schema().to_string();
    for text in [
        "<think>%</think>",
        "% No.</think>I cannot say.",
        "@ <think>Or %",
        "{\"all\": [@], oops}",
        "{\"first\": @, \"second\": ",
        "\"inner\": @",
        "{\"note\": \"say \"}\" now\", \"inner\": @}",
        "% Or rather {\"fruit\": \"fi",
        "% or @",
        "Use {} if there is none.",
        "{\"colour\": \"red\"}",
        "{\"Tally\": {\"colour\": \"red\"}}",
        &schema,
        &format!("```json\n{schema}\n```"),
        &json!(schema).to_string(),
    ] {
        let read = format.read(&saying(&filled(text)));
        assert!(
            matches!(read, Err(AnswerError::Invalid { .. })),
            "{text}: {read:?}"
        );
    }
    assert_eq!(format.read(&saying("{}")).unwrap().value.fruit, None);
}

#[test]
fn a_value_may_come_without_its_wrapper() {
    let numbers = |text| {
        lenient::<Vec<u128>>()
            .read(&saying(text))
            .ok()
            .map(|it| it.value)
    };
    for text in [
        "[2]",
        "Here:\n[2]",
        "```\n[2]\n```",
        r#"{"answer": [2]}"#,
        r#"{"Value": [2]}"#,
        r#"{"any": {"value": [2]}}"#,
    ] {
        assert_eq!(numbers(text), Some(vec![2]), "{text}");
    }
    let two_long_numbers =
        "{\"value\": [100000000000000000000001]} {\"value\": [100000000000000000000002]}";
    for text in [
        "I cannot say, see [2] for why.",
        r#"{"error": [2]}"#,
        "2",
        two_long_numbers,
    ] {
        assert_eq!(numbers(text), None, "{text}");
    }
    let word = lenient::<String>().read(&saying("<think>Hm</think> \"a [b]\""));
    assert_eq!(word.unwrap().value, "a [b]");
}

#[test]
fn a_stream_shows_no_draft_and_ends_as_the_whole_text() {
    let piece = |text: char| json!({"choices": [{"delta": {"content": text}}]});
    let stop = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    for format in [lenient::<Tally>(), ResponseFormat::new(Dialect::OpenAiChat)] {
        for text in WRAPPED.map(|(text, ..)| filled(text)) {
            let after = |count: usize| {
                let mut stream = format.stream();
                text.chars()
                    .take(count)
                    .for_each(|c| stream.push(&piece(c)));
                stream
            };
            let whole = format.read(&saying(&text));
            for count in 0..=text.len() {
                let mut stream = after(count);
                assert!(!stream.partial().to_string().contains(":\"s"), "{text}");
                assert!(stream.issues().is_empty() || whole.is_err(), "{text}");
                if let Ok(answer) = stream.finish() {
                    assert_eq!(
                        answer.value.fruit.as_deref(),
                        Some("fig"),
                        "{text} at {count}"
                    );
                }
            }
            let mut stream = after(usize::MAX);
            stream.push(&stop);
            assert_eq!(stream.finish().map(|it| it.value), whole.map(|it| it.value));
        }
    }
}

#[test]
fn the_retry_sends_the_turn_back_with_its_thinking() {
    let thinking = json!({"type": "thinking", "thinking": "Hm", "signature": "c2ln"});
    let content = json!([thinking, {"type": "text", "text": "Gladly!"}]);
    let response = json!({"content": content, "stop_reason": "end_turn"});
    let error = ResponseFormat::<Tally>::new(Dialect::Anthropic).read(&response);
    assert_eq!(error.unwrap_err().retry()[0]["content"], content);
}

#[test]
fn a_paused_turn_is_not_cut_off() {
    let response = json!({"content": [{"type": "text", "text": FIG}], "stop_reason": "pause_turn"});
    let error = ResponseFormat::<Tally>::new(Dialect::Anthropic)
        .read(&response)
        .unwrap_err();
    assert!(matches!(error, AnswerError::Paused { .. }) && error.retry().len() == 1);
}
