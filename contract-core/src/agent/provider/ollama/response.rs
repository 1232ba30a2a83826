//! Reads a response or a stream of Ollama's `/api/chat` as events.

use serde_json::Value;

use super::history::{HISTORY, merge_message};
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, CallStatus, Event, EventSink, RestartClue, field, items,
    string,
};
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::usage::UsageKeys;
use crate::agent::provider::{Ending, StopReason};

pub(super) static READER: TurnReader = TurnReader {
    response,
    stream,
    restart_clue: |_| RestartClue::None,
    always_closes: true,
    has_namespaces: false,
    history: &HISTORY,
};

const USAGE: UsageKeys = UsageKeys {
    input: &["prompt_eval_count"],
    cached: &["prompt_eval_cached_count"],
    output: &["eval_count"],
    thinking: &[],
};

/// The one block that holds all of the message but its calls.
const MESSAGE: BlockKey<'_> = BlockKey {
    index: Some(0),
    item: None,
};

/// The message of a response or of a line, which may also be the message alone.
fn message_in(line: &Value) -> Option<&Value> {
    // Anthropic's responses and events have a role or a message too, but also a type.
    let is_bare =
        || line.get("role").or(line.get("tool_calls")).is_some() && !line["content"].is_array();
    match field(line, "message") {
        _ if !field(line, "type").is_null() => None,
        message @ Value::Object(_) => Some(message),
        _ => is_bare().then_some(line),
    }
}

fn response(response: &Value, sink: EventSink<'_>) -> Option<()> {
    message_in(response)?;
    stream(response, sink);
    if response["done"] == false {
        sink(Event::Stop(StopReason::new(
            Ending::Interrupted,
            &Value::Null,
        )));
    }
    Some(())
}

/// A line of a stream has the form of a whole response, and each call comes whole.
fn stream(line: &Value, sink: EventSink<'_>) -> Option<()> {
    let reason = field(line, "done_reason");
    let is_last = *field(line, "done") == true || reason.is_string();
    let message = message_in(line).or(is_last.then_some(&Value::Null))?;
    sink(Event::ExtendBlock(MESSAGE, message, merge_message));
    sink(Event::Thinking(string(field(message, "thinking"))));
    sink(Event::Text(string(field(message, "content"))));
    for call in items(field(message, "tool_calls")) {
        let (function, mut say) = (&call["function"], |event| {
            sink(Event::Call(BlockKey::LATEST, event));
        });
        say(CallEvent::Begin(CallHeader::new(
            &call["id"],
            &function["name"],
        )));
        say(CallEvent::Json(call, &["arguments", "role"]));
        say(match &function["arguments"] {
            text @ Value::String(_) => CallEvent::FullText(text),
            value => CallEvent::FullValue(value),
        });
        say(CallEvent::Status(CallStatus::Closed));
    }
    if !field(line, "error").is_null() {
        sink(Event::Stop(StopReason::error(&line["error"])));
    } else if is_last {
        USAGE
            .read(line)
            .into_iter()
            .for_each(|usage| sink(Event::Usage(usage)));
        let ending = match string(reason) {
            "stop" => Ending::Done,
            "length" => Ending::OutOfTokens,
            _ => Ending::Unstated,
        };
        sink(Event::Stop(StopReason::new(ending, reason)));
        sink(Event::End);
    }
    Some(())
}
