//! The envelopes of Gemini's `generateContent` and of its Live API.

mod result;
mod rules;

use serde_json::{Value, json};

use super::{Ending, Provider};
use crate::answer::Answers;
use crate::turn::{Event, Head, Mark, Origin, Place, Sink, Stop, items, stated};

pub(super) static JSON_SCHEMA: Provider = Provider {
    name: "gemini",
    label: "Gemini",
    rules: &rules::JSON_SCHEMA,
    response,
    stream,
    has_namespaces: false,
    result: result::result,
    messages: result::messages,
    answers: Some(Answers {
        fields: |_, answer| {
            let config = json!({"responseMimeType": "application/json", "responseJsonSchema": answer.schema});
            json!({"generationConfig": config})
        },
        model_says: |text| json!({"role": "model", "parts": [{"text": text}]}),
        user_says: |text| json!({"role": "user", "parts": [{"text": text}]}),
    }),
};

pub(super) static OPEN_API: Provider = Provider {
    name: "gemini-openapi",
    label: "Gemini's `parameters`",
    rules: &rules::OPEN_API,
    ..JSON_SCHEMA
};

/// The note on a call that came in a Live message.
const LIVE: &str = "live";

/// A chunk of a stream has the form of a whole response.
fn stream(chunk: &Value, sink: Sink<'_>) {
    if response(chunk, sink).is_none() && !chunk["error"].is_null() {
        sink(Event::Stop(Stop::error(&chunk["error"])));
    }
}

fn response(response: &Value, sink: Sink<'_>) -> Option<()> {
    let is_first = |candidate: &&Value| candidate["index"].as_u64().unwrap_or(0) == 0;
    let blocked = &response["promptFeedback"]["blockReason"];
    if let Some(candidate) = items(&response["candidates"]).iter().find(is_first) {
        parts(&candidate["content"], sink);
        ending(&candidate["finishReason"], sink);
    } else if response.get("parts").is_some() {
        parts(response, sink);
    } else if blocked.is_string() {
        sink(Event::Stop(Stop::new(Ending::Blocked, blocked)));
    } else {
        return live(response, sink);
    }
    Some(())
}

fn live(message: &Value, sink: Sink<'_>) -> Option<()> {
    if let Some(calls) = message.pointer("/toolCall/functionCalls") {
        for call in items(calls) {
            function_call(
                call,
                Origin {
                    notes: LIVE.into(),
                    ..Origin::default()
                },
                sink,
            );
        }
        sink(Event::Other(Place::LATEST));
    } else if let Some(ids) = message.pointer("/toolCallCancellation/ids") {
        items(ids)
            .iter()
            .filter_map(stated)
            .for_each(|id| sink(Event::Withdraw(id)));
    } else {
        parts(&message.get("serverContent")?["modelTurn"], sink);
    }
    Some(())
}

fn parts(content: &Value, sink: Sink<'_>) {
    for part in items(&content["parts"]) {
        if part["functionCall"].is_object() {
            function_call(&part["functionCall"], Origin::default(), sink);
        } else if let Some(text) = stated(&part["text"]) {
            sink(Event::Other(Place::LATEST));
            if part["thought"] != true {
                sink(Event::Text(text));
            }
        } else if part["toolCall"].is_object() || part["executableCode"].is_object() {
            // The service runs these.
            sink(Event::Other(Place::LATEST));
            sink(Event::DropText);
        }
    }
}

/// Calls come whole, or on Vertex as values by path; a part without `willContinue` ends one.
fn function_call(call: &Value, origin: Origin, sink: Sink<'_>) {
    let (place, continues) = (Place::LATEST, call["willContinue"] == true);
    let (head, by_path) = (
        Head::new(&call["id"], &call["name"]).from(origin),
        items(&call["partialArgs"]),
    );
    let is_whole = head.name.is_some() && !continues && by_path.is_empty();
    if head.name.is_some() {
        sink(Event::Resume(head));
    }
    match &call["args"] {
        Value::Null if is_whole => sink(Event::Bare),
        Value::Object(args) if args.is_empty() && is_whole => sink(Event::Bare),
        Value::Object(args) if args.is_empty() => {}
        Value::Null => {}
        args => sink(Event::AllValue(place, args)),
    }
    by_path.iter().for_each(|part| sink(Event::ByPath(part)));
    sink(Event::Mark(
        place,
        if continues {
            Mark::Promised
        } else {
            Mark::Closed
        },
    ));
}

fn ending(reason: &Value, sink: Sink<'_>) {
    let ending = match stated(reason) {
        Some("STOP") => Ending::Done,
        Some("MAX_TOKENS" | "CONTINUATION") => Ending::OutOfTokens,
        Some(
            "MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "UNEXPECTED_TOOL_CALL"
            | "TOO_MANY_TOOL_CALLS",
        ) => Ending::MalformedCall,
        Some(
            "SAFETY"
            | "RECITATION"
            | "LANGUAGE"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "MODEL_ARMOR"
            | "ESCALATION"
            | "PUP_LIMITED_DISABLED",
        ) => Ending::Refused,
        Some(image) if image.starts_with("IMAGE_") => Ending::Refused,
        Some("MISSING_THOUGHT_SIGNATURE" | "NO_IMAGE" | "OTHER") => Ending::Interrupted,
        Some(_) => Ending::Unstated,
        None => return,
    };
    sink(Event::Stop(Stop::new(ending, reason)));
}
