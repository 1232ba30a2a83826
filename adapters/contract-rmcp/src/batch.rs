//! JSON-RPC batches, which one revision of MCP requires and the later ones forbid.

use rmcp::ErrorData;
use serde_json::value::RawValue;

/// The revision that has batches.
pub(crate) const REVISION: &str = "2025-03-26";
const MAX_MESSAGES: usize = 1024;

/// The texts of a batch's messages, of which there is at least one.
pub(crate) fn split(batch: &[u8]) -> Result<Vec<&RawValue>, ErrorData> {
    let messages: Vec<&RawValue> = serde_json::from_slice(batch).map_err(|cause| {
        ErrorData::parse_error(format!("The batch cannot be read: {cause}."), None)
    })?;
    if messages.is_empty() || messages.len() > MAX_MESSAGES {
        let cause = format!("A batch must have from 1 to {MAX_MESSAGES} messages.");
        return Err(ErrorData::invalid_request(cause, None));
    }
    Ok(messages)
}

pub(crate) fn wrong_revision() -> ErrorData {
    let cause = format!("Only revision {REVISION} has batches. Send each request on its own.");
    ErrorData::invalid_request(cause, None)
}
