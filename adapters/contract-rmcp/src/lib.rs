//! Serves a [`Toolset`] over the Model Context Protocol, with [`rmcp`].
//!
//! ```no_run
//! use contract_core::prelude::*;
//! use contract_rmcp::Server;
//!
//! /// Greet someone.
//! #[tool(read_only)]
//! fn greet(name: String) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! # #[cfg(not(feature = "stdio"))] fn main() {}
//! # #[cfg(feature = "stdio")]
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let tools = Toolset::new().with(greet_tool())?;
//!     Ok(Server::new("greeter", "1.0.0", tools, ()).serve_stdio().await?)
//! }
//! ```
//!
//! Invalid arguments, tool errors and panics come back as `isError` text, which the model reads.
//! An unknown tool is the protocol error -32602. An output that is not an object is listed and
//! sent as `{"result": …}` to clients before revision 2026-07-28.
//!
//! The features `stdio` and `http`, both on by default, add the two transports.

#[cfg(any(feature = "stdio", feature = "http"))]
mod transport;

use std::sync::Arc;

use contract_core::{CatalogError, Dialect, McpRevision, Outcome, ToolCall, Toolset};
pub use rmcp;
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

/// A toolset with its context, as an MCP server. Clones share both.
pub struct Server<C = ()> {
    shared: Arc<(Toolset<C>, C)>,
    config: ServerConfig,
}

impl<C: Send + Sync + 'static> Server<C> {
    /// A server that tells clients this name and version, and calls `tools` with `context`.
    pub fn new(name: &str, version: &str, tools: Toolset<C>, context: C) -> Self {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        Self {
            shared: Arc::new((tools, context)),
            config: config.with_server_info(Implementation::new(name, version)),
        }
    }

    /// Sets what clients may tell the model about the server as a whole.
    #[must_use]
    pub fn with_instructions(self, instructions: &str) -> Self {
        Self {
            config: self.config.with_instructions(instructions),
            ..self
        }
    }
}

/// Adds the tools to an existing rmcp router, beside its own.
///
/// A router has one listing for all clients, so these tools use the form that every revision
/// takes: an output that is not an object is always `{"result": …}`.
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
    let listed = listing(&tools, Dialect::Mcp)
        .map_err(|error| CatalogError::Malformed(error.to_string()))?;
    if let Some(taken) = listed
        .iter()
        .find(|tool| router.has_route(&tool.name) || router.is_disabled(&tool.name))
    {
        return Err(CatalogError::DuplicateName(taken.name.to_string()));
    }
    let shared = Arc::new((tools, context));
    for tool in listed {
        let shared = shared.clone();
        router.add_route(ToolRoute::new_dyn(
            tool,
            move |request: ToolCallContext<'_, S>| {
                let shared = shared.clone();
                Box::pin(async move {
                    call(&shared, Dialect::Mcp, &request.name, request.arguments).await
                })
            },
        ));
    }
    Ok(())
}

fn listing<C>(tools: &Toolset<C>, dialect: Dialect) -> serde_json::Result<Vec<Tool>> {
    serde_json::from_value(tools.listing(dialect).tools().clone())
}

fn internal(error: serde_json::Error) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

async fn call<C>(
    (tools, context): &(Toolset<C>, C),
    dialect: Dialect,
    name: &str,
    arguments: Option<JsonObject>,
) -> Result<CallToolResponse, ErrorData> {
    let outcome = tools
        .call(context, name, &Value::Object(arguments.unwrap_or_default()))
        .await;
    if let Outcome::UnknownTool { .. } = outcome {
        return Err(ErrorData::invalid_params(outcome.text(), None));
    }
    let result = dialect.result(&ToolCall::new(None, name, ""), &outcome);
    serde_json::from_value::<CallToolResult>(result)
        .map(Into::into)
        .map_err(internal)
}

fn revision(request: &RequestContext<RoleServer>) -> McpRevision {
    request
        .protocol_version()
        .map_or(McpRevision::V2025_11_25, |version| {
            McpRevision::at(version.as_str())
        })
}

impl<C: Send + Sync + 'static> ServerHandler for Server<C> {
    fn get_info(&self) -> ServerConfig {
        self.config.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let revision = revision(&request);
        let mut result = ListToolsResult::with_all_items(
            listing(&self.shared.0, Dialect::McpAt(revision)).map_err(internal)?,
        );
        if revision >= McpRevision::V2026_07_28 {
            // Required there. The same address may serve other tools after a restart.
            (result.ttl_ms, result.cache_scope) = (Some(0), Some(CacheScope::Private));
        }
        Ok(result)
    }

    async fn call_tool(
        &self,
        parameters: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        call(
            &self.shared,
            Dialect::McpAt(revision(&request)),
            &parameters.name,
            parameters.arguments,
        )
        .await
    }
}

impl<C> Clone for Server<C> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            config: self.config.clone(),
        }
    }
}
