//! The envelopes of Ollama's `/api/chat`.

mod rules;

use serde_json::{Value, json};

use super::result::marked_text;
use super::{Ending, Provider, compact};
use crate::answer::Answers;
use crate::turn::{Event, Head, Mark, Place, Sink, Stop, items, stated};

pub(super) static OLLAMA: Provider = Provider {
    name: "ollama",
    label: "Ollama",
    rules: &rules::RULES,
    response,
    stream,
    has_namespaces: false,
    result: |_, call, outcome| {
        compact(
            json!({"role": "tool", "content": marked_text(outcome), "tool_name": call.name(), "tool_call_id": call.id()}),
        )
    },
    messages: |results| results,
    answers: Some(Answers::in_plain_messages(
        |_, answer| json!({"format": answer.schema}),
    )),
};

fn response(response: &Value, sink: Sink<'_>) -> Option<()> {
    let inner = response
        .get("message")
        .filter(|message| message.is_object());
    inner
        .or(response.get("role"))
        .or(response.get("tool_calls"))?;
    stream(response, sink);
    if response["done"] == false {
        sink(Event::Stop(Stop::new(Ending::Interrupted, &Value::Null)));
    }
    Some(())
}

/// A line of a stream has the form of a whole response, and each call comes whole.
fn stream(line: &Value, sink: Sink<'_>) {
    let message = line.get("message").unwrap_or(line);
    sink(Event::Text(message["content"].as_str().unwrap_or_default()));
    for call in items(&message["tool_calls"]) {
        let (function, place) = (&call["function"], Place::LATEST);
        sink(Event::Begin(
            place,
            Head::new(&call["id"], &function["name"]),
        ));
        sink(match &function["arguments"] {
            text @ Value::String(_) => Event::AllText(place, text),
            value => Event::AllValue(place, value),
        });
        sink(Event::Mark(place, Mark::Closed));
    }
    let reason = &line["done_reason"];
    sink(Event::Stop(match stated(reason) {
        _ if !line["error"].is_null() => Stop::error(&line["error"]),
        Some("stop") => Stop::new(Ending::Done, reason),
        Some("length") => Stop::new(Ending::OutOfTokens, reason),
        _ => Stop::new(Ending::Unstated, reason),
    }));
}
