//! One line from the client, as a message or as the answer that refuses it.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage,
    InputResponses, JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::batch;
use crate::call::ArgumentText;
use crate::outline::{Fields, Outline};

/// How the handler takes a tool's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arguments {
    AsText,
    AsValue,
}

pub(super) enum Received {
    Message(Box<ClientJsonRpcMessage>),
    Refused(Refusal),
    /// The messages of a batch, none of which is a batch.
    Batch(Vec<Received>),
    /// The line is unreadable and has no id, so nobody waits for an answer.
    Nothing,
}

#[derive(Serialize)]
pub(super) struct Refusal {
    jsonrpc: JsonRpcVersion2_0,
    /// The id as the client wrote it, even if MCP does not allow such an id.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Box<RawValue>>,
    error: ErrorData,
}

pub(super) fn read(line: &[u8], arguments: Arguments) -> Received {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let line = line.trim_ascii();
    if line.starts_with(b"[") {
        return match batch::split(line) {
            Ok(messages) => {
                let read = |message: &RawValue| read_message(message.get().as_bytes(), arguments);
                Received::Batch(messages.into_iter().map(read).collect())
            }
            Err(error) => Received::Refused(refusal(None, error)),
        };
    }
    read_message(line, arguments)
}

fn read_message(line: &[u8], arguments: Arguments) -> Received {
    let as_text = (arguments == Arguments::AsText).then(|| tool_call(line));
    match as_text
        .flatten()
        .map_or_else(|| serde_json::from_slice(line), Ok)
    {
        Ok(message) => Received::Message(Box::new(message)),
        Err(cause) if cause.is_data() => {
            let cause = "The message is not JSON-RPC 2.0 with a string or an integer as its id, \
                         a string as its method and an object as its params.";
            let (outline, error) = (Outline::of(line), ErrorData::invalid_request(cause, None));
            let is_message = |fields: Fields| {
                let mut keys = ["method", "id", "result", "error"].into_iter();
                keys.any(|key| fields.contains_key(key))
            };
            if is_message(outline.fields()) {
                return refuse(&outline, error);
            }
            Received::Refused(refusal(None, error))
        }
        Err(cause) => {
            let cause = format!("The message cannot be read: {cause}.");
            refuse(&Outline::of(line), ErrorData::parse_error(cause, None))
        }
    }
}

/// A `tools/call` with arguments, which are left unread for the tool's own decoder.
fn tool_call(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Request<'a> {
        #[serde(rename = "jsonrpc")]
        _version: JsonRpcVersion2_0,
        #[serde(rename = "method")]
        _method: CallToolRequestMethod,
        id: RequestId,
        #[serde(borrow)]
        params: Parameters<'a>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Parameters<'a> {
        name: String,
        #[serde(borrow)]
        arguments: &'a RawValue,
        #[serde(rename = "_meta")]
        meta: Option<RequestMetaObject>,
        input_responses: Option<InputResponses>,
        request_state: Option<String>,
    }

    let Request { id, params, .. } = serde_json::from_slice(line).ok()?;
    let text = Some(params.arguments.get()).filter(|text| text.starts_with('{'))?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(params.name));
    request.params.input_responses = params.input_responses;
    request.params.request_state = params.request_state;
    request.extensions.insert(ArgumentText(text.into()));
    params.meta.map(|meta| request.extensions.insert(meta));
    Some(ClientJsonRpcMessage::request(request.into(), id))
}

fn refusal(id: Option<Box<RawValue>>, error: ErrorData) -> Refusal {
    Refusal {
        jsonrpc: JsonRpcVersion2_0,
        id,
        error,
    }
}

/// Gives the error to whoever waits: the client if the line is a request, and the server's own
/// pending request if the line is a response.
pub(super) fn refuse(outline: &Outline, error: ErrorData) -> Received {
    let mut fields = outline.fields();
    let has = |key| fields.contains_key(key);
    let is_response = !has("method") && (has("result") || has("error"));
    match fields.remove("id") {
        Some(id) if is_response => serde_json::from_str(id.get()).map_or(Received::Nothing, |id| {
            Received::Message(Box::new(ClientJsonRpcMessage::error(error, Some(id))))
        }),
        Some(id) => Received::Refused(refusal(Some(id), error)),
        None => Received::Nothing,
    }
}
