//! Reads a response or a stream of Gemini's `generateContent`, or a message of its Live API, as
//! events.

use serde_json::Value;

use super::LIVE;
use super::history::{HISTORY, merge_part};
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue, field, items,
    non_empty, string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{CallOrigin, Ending, StopReason, Truncation};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |chunk| {
        non_empty(field(chunk, "responseId")).map_or(RestartClue::None, RestartClue::ResponseId)
    },
    always_closes: true,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &["promptTokenCount", "toolUsePromptTokenCount"],
    cached: &["cachedContentTokenCount"],
    // The Live API has `responseTokenCount`.
    output: &[
        "candidatesTokenCount",
        "responseTokenCount",
        "thoughtsTokenCount",
    ],
    thinking: &["thoughtsTokenCount"],
};

/// A chunk of a stream has the form of a whole response, or has only the token counts.
fn stream(chunk: &Value, sink: EventSink<'_>) -> Option<()> {
    response(chunk, sink).or_else(|| {
        chunk
            .get("usageMetadata")
            .filter(|_| chunk["error"].is_null())
            .map(drop)
    })
}

fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    USAGE
        .read(field(response, "usageMetadata"))
        .into_iter()
        .for_each(|usage| sink(Event::Usage(usage)));
    let is_first = |candidate: &&Value| field(candidate, "index").as_u64().unwrap_or(0) == 0;
    if let Some(candidate) = items(field(response, "candidates")).iter().find(is_first) {
        parts(field(candidate, "content"), sink);
        ending(candidate, sink);
    } else if response.get("parts").is_some() {
        parts(response, sink);
    } else if let blocked @ Value::String(_) = &response["promptFeedback"]["blockReason"] {
        sink(Event::Stop(StopReason::new(Ending::Blocked, blocked)));
    } else {
        live_message(response, sink)?;
        sink(Event::ProviderKeepsHistory);
    }
    Some(())
}

fn live_message(message: &Value, sink: EventSink<'_>) -> Option<()> {
    if let Some(calls) = message.pointer("/toolCall/functionCalls") {
        for call in items(calls) {
            let origin = CallOrigin {
                notes: LIVE.into(),
                ..CallOrigin::default()
            };
            function_call(call, origin, sink);
        }
        sink(Event::Other(BlockKey::LATEST));
    } else if let Some(ids) = message.pointer("/toolCallCancellation/ids") {
        items(ids)
            .iter()
            .filter_map(non_empty)
            .for_each(|id| sink(Event::Withdraw(id)));
    } else {
        let content = message.get("serverContent")?;
        parts(&content["modelTurn"], sink);
        if content["interrupted"] == true {
            // The person spoke over the model, and the service has discarded the turn's calls.
            let stop = StopReason::new(Ending::Interrupted, &"interrupted".into());
            sink(Event::Stop(stop.with_truncation(Truncation::CutsAll)));
        } else if content["turnComplete"] == true {
            sink(Event::Stop(StopReason::new(Ending::Done, &Value::Null)));
        }
    }
    Some(())
}

fn parts(content: &Value, sink: EventSink<'_>) {
    for part in items(field(content, "parts")) {
        if let call @ Value::Object(_) = field(part, "functionCall") {
            function_call(call, CallOrigin::default(), sink);
            let json = CallEvent::Json(part, &["args", "partialArgs", "willContinue"]);
            sink(Event::Call(BlockKey::LATEST, json));
            continue;
        }
        sink(Event::ExtendBlock(BlockKey::LATEST, part, merge_part));
        if let Some(text) = non_empty(field(part, "text")) {
            sink(Event::Other(BlockKey::LATEST));
            sink(if *field(part, "thought") == true {
                Event::Thinking(text)
            } else {
                Event::Text(text)
            });
        } else if part["toolCall"].is_object() || part["executableCode"].is_object() {
            // The service runs these calls, and text before them is a remark on the way.
            sink(Event::Other(BlockKey::LATEST));
            sink(Event::DropText);
        }
    }
}

/// A call comes whole, or on Vertex as values by path. A part without `willContinue` ends it.
fn function_call(call: &Value, origin: CallOrigin, sink: EventSink<'_>) {
    let mut say = |event| sink(Event::Call(BlockKey::LATEST, event));
    let header = CallHeader::new(field(call, "id"), field(call, "name")).with_origin(origin);
    let (by_path, continues) = (
        items(field(call, "partialArgs")),
        *field(call, "willContinue") == true,
    );
    let is_whole = header.name.is_some() && !continues && by_path.is_empty();
    if header.name.is_some() {
        say(CallEvent::BeginOrContinue(header));
        if continues && by_path.is_empty() {
            say(CallEvent::BareOpening);
        }
    }
    let args = field(call, "args");
    if !args.is_null() && args.as_object().is_none_or(|args| !args.is_empty()) {
        say(CallEvent::FullValue(args));
    } else if is_whole {
        say(CallEvent::NoArguments);
    }
    for entry in by_path {
        say(CallEvent::ValueByPath(entry));
    }
    say(CallEvent::Status(if continues {
        CallStatus::Promised
    } else {
        CallStatus::Closed
    }));
}

fn ending(candidate: &Value, sink: EventSink<'_>) {
    let reason = field(candidate, "finishReason");
    let ending = match string(reason) {
        "" => return,
        "STOP" => Ending::Done,
        "MAX_TOKENS" | "CONTINUATION" => Ending::OutOfTokens,
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS" => Ending::MalformedCall,
        "SAFETY"
        | "RECITATION"
        | "LANGUAGE"
        | "BLOCKLIST"
        | "PROHIBITED_CONTENT"
        | "SPII"
        | "MODEL_ARMOR"
        | "ESCALATION"
        | "PUP_LIMITED_DISABLED" => Ending::Refused,
        image if image.starts_with("IMAGE_") => Ending::Refused,
        "MISSING_THOUGHT_SIGNATURE" | "NO_IMAGE" | "OTHER" => Ending::Interrupted,
        _ => Ending::Unstated,
    };
    let mut stop = StopReason::new(ending, reason);
    if let Some(message) = non_empty(&candidate["finishMessage"]).filter(|_| ending != Ending::Done)
    {
        stop.reason = Some(format!("{}: {message}", string(reason)));
    }
    sink(Event::Stop(stop));
}
