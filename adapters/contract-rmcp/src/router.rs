//! Our tools in a router of rmcp's.

use std::sync::Arc;

use contract_core::{CatalogError, ListingOptions, McpRevision, Toolset};
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::CallToolRequestParams;

use crate::access::Incoming;
use crate::call::{CallTarget, WaitingCalls};
use crate::live::Snapshot;

/// The newest revision whose listings and results every client takes.
const ROUTER_REVISION: McpRevision = McpRevision::V2025_11_25;

/// Adds the tools to an existing rmcp router, beside its own.
///
/// A router has one listing for all clients, so these tools use the form that every revision
/// takes: an output that is not an object is always `{"result": …}`. It does not see
/// `logging/setLevel` either, so only a request that names its own level gets log messages.
/// [`Server::with_handler`](crate::Server::with_handler) has neither limit.
///
/// It also puts adopted tools back behind their handler, which can then be served
/// on any transport.
///
/// ```
/// # #[cfg(feature = "adopt")] {
/// use contract_rmcp::{add_to_router, adopt};
/// use rmcp::handler::server::router::tool::ToolRouter;
///
/// #[derive(Clone)]
/// struct Garden {
///     tool_router: ToolRouter<Self>,
/// }
///
/// fn checked(garden: Garden) -> Result<Garden, Box<dyn std::error::Error>> {
///     let mut tool_router = ToolRouter::new();
///     add_to_router(&mut tool_router, adopt(garden.tool_router.clone())?, garden)?;
///     Ok(Garden { tool_router })
/// }
/// # }
/// ```
///
/// # Errors
/// If the router has a tool of the same name. It is then left as it was.
pub fn add_to_router<S, C>(
    router: &mut ToolRouter<S>,
    tools: Toolset<C>,
    context: C,
) -> Result<(), CatalogError>
where
    S: Send + Sync + 'static,
    C: Send + Sync + 'static,
{
    let (snapshot, context) = (Snapshot::new(tools), Arc::new(context));
    let listed = snapshot
        .listing(ROUTER_REVISION, ListingOptions::new())
        .map_err(|error| CatalogError::Malformed(error.message.into()))?;
    if let Some(taken) = listed
        .entries
        .iter()
        .find(|tool| router.has_route(&tool.name) || router.is_disabled(&tool.name))
    {
        return Err(CatalogError::DuplicateName(taken.name.to_string()));
    }
    for tool in listed.entries.iter().cloned() {
        let (tools, context) = (snapshot.tools.clone(), context.clone());
        router.add_route(ToolRoute::new_dyn(
            tool,
            move |request: ToolCallContext<'_, S>| {
                let (tools, context) = (tools.clone(), context.clone());
                let mut parameters = CallToolRequestParams::new(request.name);
                parameters.arguments = request.arguments;
                parameters.input_responses = request.input_responses;
                parameters.request_state = request.request_state;
                let incoming = Incoming::new(request.request_context);
                Box::pin(async move {
                    let target = CallTarget {
                        tools,
                        context: &context,
                        listed_revision: ROUTER_REVISION,
                        state_codec: None,
                        waiting: &WaitingCalls::of_process(),
                        session_level: None,
                    };
                    target
                        .call(parameters, &incoming, incoming.call.clone())
                        .await
                })
            },
        ));
    }
    Ok(())
}
