//! The responses of tools that were written for rmcp, as outcomes.
//!
//! Hooks see an [`Outcome`], which cannot hold a task, an input request or a protocol error. So
//! the tool's own response waits in the request's [`RmcpExchange`], and the server sends that
//! response unless a hook has changed the outcome.

use contract_core::{__adapter, BoxFuture, Call, Failure, Outcome};
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ContentBlock, InputResponses};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::{Value, json};

use crate::Caller;

pub(crate) type RmcpResponse = Result<CallToolResponse, ErrorData>;

/// The `call_tool` of a handler of type `S`. Its adopted tools find this in their call.
pub(crate) type HandlerRoute<S> =
    fn(&S, CallToolRequestParams, RequestContext<RoleServer>) -> BoxFuture<'_, RmcpResponse>;

/// What passes between the server and an rmcp tool, beside the arguments and the outcome.
#[derive(Default)]
pub(crate) struct RmcpExchange {
    /// The client's replies to the tool's own input requests, and the tool's own state.
    pub input_responses: Option<InputResponses>,
    pub request_state: Option<String>,
    /// Nothing reads the outcome of the request's tool, so a placeholder can stand for it.
    pub is_unwatched: bool,
    /// The call was refused before it reached the tool.
    pub has_invalid_arguments: bool,
    /// The tool's response, with the outcome that was made of it.
    response: Option<(RmcpResponse, Outcome)>,
}

impl RmcpExchange {
    /// The rmcp tool's own response, if `outcome` still says the same.
    pub fn response_for(&mut self, outcome: &Outcome) -> Option<RmcpResponse> {
        let (mut response, mut original) = self.response.take()?;
        __adapter::copy_unknown_keys_note(outcome, &mut original);
        if let Some(note) = __adapter::unknown_keys_note(outcome)
            && let Ok(CallToolResponse::Complete(result)) = &mut response
        {
            result.content.push(ContentBlock::text(note));
        }
        let is_unchanged = match (original.output(), outcome.output()) {
            (Some(_), Some(_)) if self.is_unwatched => true,
            (Some(old), Some(new)) => __adapter::is_sent_alike(old, new),
            _ => original.text() == outcome.text() && has_same_data(&original, outcome),
        };
        is_unchanged.then_some(response)
    }
}

fn has_same_data(old: &Outcome, new: &Outcome) -> bool {
    match (old, new) {
        (Outcome::Failed(old), Outcome::Failed(new)) => {
            (old.data(), old.content(), old.meta()) == (new.data(), new.content(), new.meta())
        }
        _ => old == new,
    }
}

/// Lets a `#[tool]` function return whatever an rmcp tool may: a `CallToolResult`, content blocks,
/// `Json`, or a `Result` of these with `ErrorData`. An MCP client gets it exactly as from rmcp.
///
/// Such a type does not say what it holds. To list an output schema, and have the structured
/// content checked against it, add `output = T` for a contract `T`.
///
/// ```
/// use contract_core::tool;
/// use contract_rmcp::from_rmcp;
/// use rmcp::ErrorData;
/// use rmcp::model::{CallToolResult, ContentBlock};
///
/// /// Water the garden.
/// #[tool(outcome = from_rmcp)]
/// fn water(minutes: u8) -> Result<CallToolResult, ErrorData> {
///     Ok(CallToolResult::success(vec![ContentBlock::text(format!("{minutes} minutes."))]))
/// }
/// ```
///
/// To do without rmcp's types:
///
/// | Returning | With contract |
/// |---|---|
/// | `Json<T>` | `T`, which is listed and checked; `tools.pass_invalid_output()` reports a breach and sends the value anyway |
/// | `Result<T, ErrorData>`, `anyhow::Result<T>` | `Result<T, E>`, whose error the model reads; in a `Result<T, Failure>`, `?` converts either error |
/// | `ContentBlock::image(base64, mime)` | `Content::image(bytes, mime)` |
/// | a block's `audience` and `priority` | `content.with_audience(…).with_priority(…)` |
/// | a `CallToolResult` with content, `structured_content` and `meta` | `Reply::new(value).with(content).with_meta(…)` |
/// | `CallToolResult::structured_error` | `Failure::new(message).with_data(…).with_meta(…)` |
#[doc(alias("CallToolResult", "ErrorData"))]
pub fn from_rmcp(returned: impl IntoCallToolResult, call: &Call) -> Outcome {
    let response = returned.into_call_tool_result();
    let Some(caller) = call.extension::<Caller>() else {
        return outcome_of(&response);
    };
    let mut exchange = caller.exchange();
    let (outcome, original) = match &response {
        Ok(CallToolResponse::Complete(result))
            if exchange.is_unwatched && result.is_error != Some(true) =>
        {
            let value = result.structured_content.clone().unwrap_or_default();
            (Outcome::success(value), Outcome::success(Value::Null))
        }
        _ => {
            let outcome = outcome_of(&response);
            (outcome.clone(), outcome)
        }
    };
    exchange.response = Some((response, original));
    outcome
}

fn outcome_of(response: &RmcpResponse) -> Outcome {
    match response {
        Ok(CallToolResponse::Complete(result)) => Outcome::from_mcp(json!(result)),
        Ok(CallToolResponse::InputRequired(_)) => Outcome::Postponed,
        Ok(_) => Outcome::success(json!("The tool has started a task.")),
        Err(error) => Outcome::Failed(failure_of(error)),
    }
}

pub(crate) fn failure_of(error: &ErrorData) -> Failure {
    let failure = Failure::new(&error.message);
    match &error.data {
        Some(data) => failure.with_data(data.clone()),
        None => failure,
    }
}
