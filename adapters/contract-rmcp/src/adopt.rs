//! Tools that were written for rmcp, on the one path of a toolset.
//!
//! Hooks see an [`Outcome`], which cannot hold a task, an input request or a protocol error. So
//! the tool's own response waits in the request's [`RmcpExchange`], and the server sends that
//! response unless a hook has changed the outcome.

use std::pin::pin;
use std::sync::Arc;

use contract_core::{__adapter, Call, CatalogError, Failure, Outcome, Toolset};
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::{IntoCallToolResult, ToolCallContext};
use rmcp::model::{CallToolRequestParams, CallToolResponse, InputResponses, RequestId};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{ErrorData, RoleServer};
use serde_json::{Value, json};

use crate::{Caller, ToolsOnly};

pub(crate) type RmcpResponse = Result<CallToolResponse, ErrorData>;

/// What passes between the server and an rmcp tool, beside the arguments and the outcome.
#[derive(Default)]
pub(crate) struct RmcpExchange {
    /// The client's replies to the tool's own input requests, and the tool's own state.
    pub input_responses: Option<InputResponses>,
    pub request_state: Option<String>,
    /// Nothing reads the outcome of the request's tool, so a placeholder can stand for it.
    pub is_unwatched: bool,
    /// The tool's response, with the outcome that was made of it.
    response: Option<(RmcpResponse, Outcome)>,
}

impl RmcpExchange {
    /// The rmcp tool's own response, if `outcome` still says the same.
    pub fn response_for(&mut self, outcome: &Outcome) -> Option<RmcpResponse> {
        let (response, original) = self.response.take()?;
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

/// The tools of an rmcp router as a toolset, with their bodies and types untouched.
///
/// The constraints in their schemas are now enforced, a wrong call gets our message, and the
/// toolset can have hooks, repairs, timeouts and `assert_compatible`. Whatever a tool returns
/// reaches the client as before, tasks, input requests and protocol errors included.
///
/// ```
/// use contract_rmcp::{Server, adopt};
/// use rmcp::handler::server::wrapper::Parameters;
/// use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Water {
///     #[schemars(range(max = 60))]
///     minutes: u8,
/// }
///
/// struct Garden;
///
/// #[tool_router]
/// impl Garden {
///     #[tool(description = "Water the garden.")]
///     fn water(&self, Parameters(water): Parameters<Water>) -> String {
///         format!("Watering for {} minutes.", water.minutes)
///     }
/// }
///
/// #[tool_handler]
/// impl ServerHandler for Garden {}
///
/// let server = Server::from_handler(Garden, adopt(Garden::tool_router())?);
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
///
/// When a call is cancelled or times out, the tool's `ct` is cancelled, and the tool has the
/// toolset's [grace time](Toolset::with_grace) to return.
///
/// # Errors
/// If a tool's schema cannot be enforced, such as one with a reference that leads nowhere.
#[doc(alias("tool_router", "ToolRouter"))]
pub fn adopt<S: Send + Sync + 'static>(router: ToolRouter<S>) -> Result<Toolset<S>, CatalogError> {
    let (listing, router) = (json!({"tools": router.list_all()}), Arc::new(router));
    let tools = Toolset::forwarding(&listing, move |service, name, arguments, call| {
        let router = router.clone();
        Box::pin(async move { run(&router, service, name, arguments, call).await })
    })?;
    match tools.left_out().first() {
        Some(error) => Err(error.clone()),
        None => Ok(tools),
    }
}

async fn run<S: Send + Sync + 'static>(
    router: &ToolRouter<S>,
    service: &S,
    name: &str,
    arguments: Value,
    call: &Call,
) -> Outcome {
    let mut parameters = CallToolRequestParams::new(name.to_owned());
    if let Value::Object(arguments) = arguments {
        parameters.arguments = Some(arguments);
    }
    let mut request = match call.extension::<Caller>() {
        Some(caller) => {
            let mut exchange = caller.exchange();
            parameters.input_responses = exchange.input_responses.take();
            parameters.request_state = exchange.request_state.take();
            caller.request().clone()
        }
        None if tokio::runtime::Handle::try_current().is_ok() => request_without_client(),
        None => return Outcome::ToolError("This tool can only run on a tokio runtime.".into()),
    };
    // A timeout must reach the tool without cancelling the request, whose answer is still due.
    request.ct = request.ct.child_token();
    let token = request.ct.clone();
    let mut running = pin!(router.call(ToolCallContext::new(service, parameters, request)));
    let response = tokio::select! {
        biased;
        response = &mut running => response,
        () = call.cancelled() => {
            token.cancel();
            running.await
        }
    };
    from_rmcp(response, call)
}

/// For a call that no MCP client made, as in a test or an agent. Its peer has already left.
fn request_without_client() -> RequestContext<RoleServer> {
    let service = serve_directly(ToolsOnly, (tokio::io::empty(), tokio::io::sink()), None);
    RequestContext::new(RequestId::Number(0), service.peer().clone())
}

/// Lets a `#[tool]` function return whatever an rmcp tool may: a `CallToolResult`, content blocks,
/// `Json`, or a `Result` of these with `ErrorData`. An MCP client gets it exactly as from rmcp.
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
    error.data.iter().cloned().fold(failure, Failure::with_data)
}
