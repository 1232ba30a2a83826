//! Estimates of the memory that a message takes, for the limits in bytes.

use serde_json::Value;

/// Counts each value's own place too: `[0,0,0]` takes many times the bytes of its text.
pub(crate) fn of_value(value: &Value) -> usize {
    let held = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(of_value).sum(),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| size_of::<String>() + key.len() + of_value(value))
            .sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    };
    size_of::<Value>() + held
}

/// The length of a value's JSON text.
#[cfg(feature = "http")]
pub(crate) fn as_json(value: &impl serde::Serialize) -> usize {
    struct Counter(usize);

    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    // A value that cannot be written is never sent either.
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

/// Tools' results and listings are most of the traffic, so they are not written out to be measured.
#[cfg(feature = "http")]
pub(crate) fn of_answer(answer: &rmcp::model::ServerJsonRpcMessage) -> usize {
    use rmcp::model::{ContentBlock, JsonRpcMessage, ServerResult, Tool};

    let JsonRpcMessage::Response(response) = answer else {
        return as_json(answer);
    };
    let of_block = |block: &ContentBlock| match block {
        ContentBlock::Text(block) => block.text.len(),
        other => as_json(other),
    };
    // The schemas are shared between all listings.
    let of_tool = |tool: &Tool| size_of::<Tool>() + tool.description.as_deref().map_or(0, str::len);
    match &response.result {
        ServerResult::CallToolResult(result) => {
            let structured = result.structured_content.as_ref().map_or(0, of_value);
            result.content.iter().map(of_block).sum::<usize>() + structured + as_json(&result.meta)
        }
        ServerResult::ListToolsResult(result) => result.tools.iter().map(of_tool).sum(),
        other => as_json(other),
    }
}
