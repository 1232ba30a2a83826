//! The envelopes of Chat Completions, as OpenAI and the servers that copy it write them.

use serde_json::{Value, json};

use super::rules;
use crate::answer::Answers;
use crate::provider::result::marked_text;
use crate::provider::{Ending, Provider};
use crate::turn::{Event, Head, Origin, Place, Sink, Stop, items, stated};

pub(in crate::provider) static CHAT: Provider = Provider {
    name: "openai-chat",
    label: "OpenAI Chat",
    rules: &rules::CHAT,
    response,
    stream,
    has_namespaces: false,
    result: |_, call, outcome| json!({"role": "tool", "tool_call_id": call.id(), "content": marked_text(outcome)}),
    messages: |results| results,
    answers: Some(Answers::in_plain_messages(|name, answer| {
        let format = json!({"name": name, "schema": answer.schema, "strict": answer.is_strict});
        json!({"response_format": {"type": "json_schema", "json_schema": format}})
    })),
};

fn response(response: &Value, sink: Sink<'_>) -> Option<()> {
    let choice = response.pointer("/choices/0").unwrap_or(response);
    let inner = choice.get("message").filter(|message| message.is_object());
    let message = inner.or(choice
        .get("role")
        .or(choice.get("tool_calls"))
        .and(Some(choice)))?;
    words(message, sink);
    for call in items(&message["tool_calls"]) {
        let (head, arguments) = parts_of(call);
        sink(Event::Begin(Place::LATEST, head));
        sink(match arguments {
            Value::String(_) => Event::AllText(Place::LATEST, arguments),
            _ => Event::AllValue(Place::LATEST, arguments),
        });
    }
    error(response, sink);
    ending(choice, sink);
    Some(())
}

fn stream(chunk: &Value, sink: Sink<'_>) {
    // First, so that a clean reason in the same chunk does not count as one that came before it.
    error(chunk, sink);
    let is_first = |choice: &&Value| choice["index"].as_u64().unwrap_or(0) == 0;
    for choice in items(&chunk["choices"]).iter().filter(is_first) {
        words(&choice["delta"], sink);
        for call in items(&choice["delta"]["tool_calls"]) {
            let (head, arguments) = parts_of(call);
            sink(Event::Fragment(Place::at(&call["index"]), head, arguments));
        }
        ending(choice, sink);
    }
}

fn parts_of(call: &Value) -> (Head<'_>, &Value) {
    let (custom, function) = (&call["custom"], &call["function"]);
    if call["type"] != "custom" && !custom.is_object() {
        return (
            Head::new(&call["id"], &function["name"]),
            &function["arguments"],
        );
    }
    let origin = Origin {
        kind: Some("custom"),
        ..Origin::default()
    };
    (
        Head::new(&call["id"], &custom["name"]).from(origin),
        &custom["input"],
    )
}

fn words(message: &Value, sink: Sink<'_>) {
    let parts = items(&message["content"]);
    let texts = parts
        .iter()
        .filter(|part| part["type"] == "text")
        .map(|part| &part["text"]);
    for text in texts.chain([&message["content"]]).filter_map(stated) {
        sink(Event::Text(text));
    }
    for text in parts
        .iter()
        .chain([message])
        .filter_map(|part| stated(&part["refusal"]))
    {
        sink(Event::Refusal(text));
    }
}

fn ending(choice: &Value, sink: Sink<'_>) {
    let reason = &choice["finish_reason"];
    let ending = match stated(reason) {
        Some("stop" | "tool_calls" | "function_call") => Ending::Done,
        Some("length" | "model_length" | "max_tokens") => Ending::OutOfTokens,
        Some("content_filter") => Ending::Refused,
        Some("error" | "abort" | "insufficient_system_resource") => Ending::Interrupted,
        Some(_) => Ending::Unstated,
        None => return error(choice, sink),
    };
    error(choice, sink);
    sink(Event::Stop(Stop::new(ending, reason)));
}

fn error(holder: &Value, sink: Sink<'_>) {
    if !holder["error"].is_null() {
        sink(Event::Stop(Stop::error(&holder["error"])));
    }
}
