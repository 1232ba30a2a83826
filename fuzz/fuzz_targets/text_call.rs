//! Calls written as text. The input is what the model said.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use contract_core::{CallStream, Dialect, Ending, Input, Toolset, Turn, tool};
use contract_fuzz::Call;
use serde_json::json;

contract_fuzz::target!(check);

/// Run a command.
#[tool]
fn run(#[args] _call: Call) {}

static PLAIN: LazyLock<Toolset> = LazyLock::new(|| Toolset::new().with(run_tool()).unwrap());
static READING: LazyLock<Toolset> =
    LazyLock::new(|| Toolset::new().with(run_tool()).unwrap().with_text_calls());

fn read(tools: &Toolset, text: &str, finish: &str) -> Turn {
    let choice = json!({"message": {"content": text}, "finish_reason": finish});
    tools
        .read(Dialect::OpenAiChat, &json!({"choices": [choice]}))
        .unwrap()
}

/// The name and argument text of each call that may run.
fn runnable(turn: &Turn) -> Vec<(String, String)> {
    let calls = turn
        .calls()
        .iter()
        .filter_map(|call| match call.arguments() {
            Input::Text(text) => Some((call.name().to_owned(), text.to_owned())),
            _ => None,
        });
    calls.collect()
}

fn check(text: &str) {
    let (plain, calls) = (
        read(&PLAIN, text, "stop"),
        runnable(&read(&READING, text, "stop")),
    );
    assert_eq!(plain.calls(), []);
    if calls.iter().any(|(name, _)| name == "run") {
        assert_eq!(plain.ending(), Ending::MalformedCall);
    }

    let middle = (0..=text.len() / 2).rfind(|at| text.is_char_boundary(*at));
    let (start, end) = text.split_at(middle.unwrap());
    let mut stream = CallStream::new(Dialect::OpenAiChat, &*READING);
    for (piece, finish) in [(start, None), (end, Some("stop"))] {
        stream.push(&json!({"choices": [{"delta": {"content": piece}, "finish_reason": finish}]}));
    }
    assert_eq!(runnable(&stream.into_turn()), calls);

    // Later text may void a call, but a cut must never make a different one.
    let before_cut = runnable(&read(&READING, start, "length"));
    let may_be_voided = end.contains(['<', '[', '◁', '`']) || start.ends_with(|c| c != '>');
    assert!(calls.starts_with(&before_cut) || may_be_voided);

    let fence = "`".repeat(text.len() + 3);
    let mut quotations = vec![
        format!("{fence}\n{text}\n{fence}"),
        format!("> {}", text.replace('\n', "\n> ")),
    ];
    if !text.contains("</think>") {
        quotations.push(format!("<think>{text}</think>No."));
    }
    for quoted in quotations {
        let turn = read(&READING, &quoted, "stop");
        assert_eq!((turn.ending(), turn.calls()), (Ending::Done, &[][..]));
    }
}
