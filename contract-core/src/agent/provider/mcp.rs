//! Reads a `tools/call` request as the events of a turn with one call.

use serde_json::Value;

use super::Provider;
use crate::agent::provider::event::{
    BlockKey, CallEvent, CallHeader, Event, EventSink, RestartClue,
};
use crate::agent::provider::history::HistoryWriter;
use crate::agent::provider::reader::TurnReader;
use crate::agent::provider::{Ending, StopReason};
use crate::tools::dialect::mcp::revision;

pub(super) static MCP: Provider = Provider {
    reader: &READER,
    result: |dialect, _, outcome| outcome.to_mcp(revision(dialect)),
    messages: |results| results,
    request: None,
};

static READER: TurnReader = TurnReader {
    response: request,
    stream: |_, _| None,
    restart_clue: |_| RestartClue::None,
    always_closes: false,
    has_namespaces: false,
    // An MCP server has no conversation to send anything back to.
    history: &HistoryWriter {
        needs_ids: false,
        call: |_, _| {},
        replace_text: |_, _| {},
        messages: |_, _| Vec::new(),
    },
};

fn request(request: &Value, sink: EventSink<'_>) -> Option<()> {
    // `prompts/get` has a name and arguments too, so the method counts.
    if request
        .get("method")
        .is_some_and(|method| method != "tools/call")
    {
        return None;
    }
    let parameters = request.get("params").unwrap_or(request);
    let header = CallHeader::new(&Value::Null, parameters.get("name")?);
    sink(Event::Call(BlockKey::LATEST, CallEvent::Begin(header)));
    sink(Event::Call(
        BlockKey::LATEST,
        CallEvent::FullValue(&parameters["arguments"]),
    ));
    sink(Event::Stop(StopReason::new(Ending::Done, &Value::Null)));
    Some(())
}
