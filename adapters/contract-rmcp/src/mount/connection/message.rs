//! One message, between its text and rmcp's type for it, and the limits on its size.

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, ErrorCode, GetExtensions, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::json::{HugeNumbers, parsed_size, representable};
use crate::outline::Outline;

/// The longest message. rmcp's transports have the same limit.
pub(in crate::mount) const MAX_TEXT_BYTES: usize = 16 << 20;
/// The most memory that one of a mounted tool's results may take once it is parsed.
const MAX_RESULT_BYTES: usize = 96 << 20;
/// The same for all pages of a listing. That is some 5,000 tools.
pub(in crate::mount) const MAX_LISTING_BYTES: usize = 32 << 20;
/// The same for any other message. rmcp makes several copies while it finds the message's type.
const MAX_TYPED_BYTES: usize = 32 << 20;

/// The codes of the errors that we put in the place of an answer, far from any that a server uses.
/// This one says that the request never reached the server.
pub(in crate::mount) const NOT_SENT: ErrorCode = ErrorCode(i32::MIN);
/// The server may have run the request, but no answer can be had.
pub(in crate::mount) const NO_ANSWER: ErrorCode = ErrorCode(i32::MIN + 1);

/// An extension of a request, whose result is then a [`CustomResult`] with the server's own JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mount) enum ReadAs {
    Listing,
    ToolResult,
}

/// A result as JSON. It is one of rmcp's types only if rmcp's own transport has read it.
pub(in crate::mount) fn json_of(result: ServerResult) -> Value {
    match result {
        ServerResult::CustomResult(CustomResult(json)) => json,
        typed => serde_json::json!(typed),
    }
}

pub(super) fn extension<T: Send + Sync + 'static>(message: &ClientJsonRpcMessage) -> Option<&T> {
    match message {
        ClientJsonRpcMessage::Request(request) => request.request.extensions().get(),
        _ => None,
    }
}

fn members(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(members) => members,
        _ => Map::new(),
    }
}

/// What a message is, as far as its outermost keys say.
pub(super) enum Kind {
    Answer(RequestId),
    Request(RequestId),
    Notification,
    /// It is no message, but perhaps a line of the server's log.
    Noise,
}

impl Kind {
    pub fn of(outline: &Outline) -> Self {
        let fields = outline.fields();
        let has = |key| fields.contains_key(key);
        let id = fields.get("id");
        match id.and_then(|id| serde_json::from_str(id.get()).ok()) {
            Some(id) if has("method") => Self::Request(id),
            Some(id) if has("result") || has("error") => Self::Answer(as_we_wrote_it(id)),
            None if has("method") => Self::Notification,
            _ => Self::Noise,
        }
    }
}

/// Our ids are numbers, and some servers send them back as strings.
pub(super) fn as_we_wrote_it(id: RequestId) -> RequestId {
    match &id {
        RequestId::String(text) => text.parse().map_or(id, RequestId::Number),
        RequestId::Number(_) => id,
    }
}

/// Reads the answer to the request `id`. One that cannot be read becomes an error for that request.
pub(super) fn read_answer(
    text: &[u8],
    id: RequestId,
    read_as: Option<ReadAs>,
) -> ServerJsonRpcMessage {
    let answer = match read_as {
        None => read(text),
        Some(read_as) => read_as_json(text, &id, read_as),
    };
    answer.unwrap_or_else(|cause| {
        let cause = format!("its answer cannot be read: {cause}");
        ServerJsonRpcMessage::error(ErrorData::new(NO_ANSWER, cause, None), Some(id))
    })
}

pub(super) fn read(text: &[u8]) -> Result<ServerJsonRpcMessage, String> {
    parse(text, MAX_TYPED_BYTES, HugeNumbers::Rounded)
}

fn read_as_json(
    text: &[u8],
    id: &RequestId,
    read_as: ReadAs,
) -> Result<ServerJsonRpcMessage, String> {
    let mut answer = members(match read_as {
        ReadAs::Listing => parse(text, MAX_LISTING_BYTES, HugeNumbers::Rounded)?,
        ReadAs::ToolResult => parse(text, MAX_RESULT_BYTES, HugeNumbers::AsStrings)?,
    });
    if let Some(error) = answer.remove("error").filter(|error| !error.is_null()) {
        let error = serde_json::from_value(error).map_err(|cause| cause.to_string())?;
        return Ok(ServerJsonRpcMessage::error(error, Some(id.clone())));
    }
    let result = CustomResult(answer.remove("result").unwrap_or_default());
    let result = ServerResult::CustomResult(result);
    Ok(ServerJsonRpcMessage::response(result, id.clone()))
}

fn parse<T: serde::de::DeserializeOwned>(
    text: &[u8],
    limit: usize,
    numbers: HugeNumbers,
) -> Result<T, String> {
    if parsed_size(text) > limit {
        let limit = limit >> 20;
        return Err(format!(
            "it has so many values that it would take more than {limit} MiB of memory"
        ));
    }
    let text = str::from_utf8(text).map_err(|cause| cause.to_string())?;
    serde_json::from_str(&representable(text, numbers)).map_err(|cause| cause.to_string())
}

/// The messages of a batch. `None` if the text is no array, or too large.
pub(super) fn batch(text: &[u8]) -> Option<Vec<&RawValue>> {
    let is_readable = text.starts_with(b"[") && parsed_size(text) <= MAX_RESULT_BYTES;
    is_readable.then(|| serde_json::from_slice(text).ok())?
}

pub(super) fn too_long() -> String {
    format!("its answer is longer than {} MiB", MAX_TEXT_BYTES >> 20)
}
