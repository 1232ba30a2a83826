//! Reads a `tools/call` request as the events of a turn with one call.

use serde_json::Value;

use crate::provider::event::{BlockKey, CallHeader, Event, EventSink};
use crate::provider::{Ending, StopReason};

/// `prompts/get` has a name and arguments too, so the method counts.
pub(super) fn request(request: &Value, sink: EventSink<'_>) -> Option<()> {
    if request
        .get("method")
        .is_some_and(|method| method != "tools/call")
    {
        return None;
    }
    let parameters = request.get("params").unwrap_or(request);
    sink(Event::Begin(
        BlockKey::LATEST,
        CallHeader::new(&Value::Null, parameters.get("name")?),
    ));
    sink(Event::FullValue(BlockKey::LATEST, &parameters["arguments"]));
    sink(Event::Stop(StopReason::new(Ending::Done, &Value::Null)));
    Some(())
}
