//! Tools that were written for rmcp, on the one path of a toolset.

pub(crate) mod detached;
pub(crate) mod patched;

use std::pin::pin;
use std::sync::Arc;

use contract_core::{__adapter, Call, CatalogError, Outcome, Toolset};
use rmcp::RoleServer;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolRequestParams, RequestId, Tool};
use rmcp::service::{RequestContext, serve_directly};
use serde_json::{Map, Value, json};
use tokio::task::JoinSet;

use crate::exchange::HandlerRoute;
use crate::{Caller, ToolsOnly, from_rmcp};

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
/// When a call is cancelled or times out, the tool's `ct` is cancelled. A server lets the tool
/// finish, as rmcp does, and holds back its answer for no longer than the toolset's
/// [grace time](Toolset::with_grace). Tools run on the threads of sync tools, so one that blocks
/// holds up no other call.
///
/// A schema does not list serde's aliases. If the value of an undeclared key would break the rules
/// of an absent property, the tool does not get it: the call is refused if the key looks like that
/// property's name. Any other key is skipped and named in the result, unless serde checks those
/// rules itself.
/// [`Toolset::pass_invalid_arguments`] lets a tool have whatever was sent.
///
/// # Errors
/// If a tool's schema cannot be enforced, such as one with a reference that leads nowhere.
#[doc(alias("tool_router", "ToolRouter"))]
pub fn adopt<S: Send + Sync + 'static>(router: ToolRouter<S>) -> Result<Toolset<S>, CatalogError> {
    adopt_entries(&router.list_all(), router)
}

/// A tool that only the handler lists, under the hooks, approval rules and settings of `tools`.
pub(crate) fn under_policy_of<S: Send + Sync + 'static>(
    tools: &Toolset<S>,
    entry: &Tool,
) -> Result<Toolset<S>, CatalogError> {
    let adopt_one = |entry| adopt_entries(&[entry], ToolRouter::new());
    // The handler took calls to this tool before, so a schema that cannot be enforced refuses none.
    let tool = adopt_one(entry.clone()).or_else(|_| {
        let mut open = entry.clone();
        open.input_schema = Arc::new(Map::from_iter([("type".into(), "object".into())]));
        open.output_schema = None;
        adopt_one(open)
    })?;
    Ok(tools.clone().with_tools(tool))
}

fn adopt_entries<S: Send + Sync + 'static>(
    entries: &[Tool],
    router: ToolRouter<S>,
) -> Result<Toolset<S>, CatalogError> {
    let (listing, router) = (json!({"tools": entries}), Arc::new(router));
    let tools = Toolset::forwarding(&listing, move |service, name, arguments, call| {
        let router = router.clone();
        Box::pin(async move { run(&router, service, name, arguments, call).await })
    })?;
    match tools.left_out().first() {
        Some(error) => Err(error.clone()),
        // The hints are the user's own.
        None => Ok(__adapter::adopted(tools).trust_hints()),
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
    let cancelled = call.cancelled();
    // A tool that blocks keeps the `select!` below from seeing its timeout.
    let mut watcher = JoinSet::new();
    if call.deadline().is_some() {
        let (call, token) = (call.clone(), token.clone());
        watcher.spawn(async move {
            call.cancelled().await;
            token.cancel();
        });
    }
    let mut running = pin!(async {
        match call.extension::<HandlerRoute<S>>() {
            Some(call_tool) => call_tool(service, parameters, request).await,
            None => {
                router
                    .call(ToolCallContext::new(service, parameters, request))
                    .await
            }
        }
    });
    let response = tokio::select! {
        biased;
        response = &mut running => response,
        () = cancelled => {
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
