//! `tools/call`: whether a call goes to the toolset or to the handler, and which tools it may see.

use std::collections::HashSet;
use std::sync::Arc;

use contract_core::{__adapter, Definition, Toolset};
use rmcp::model::{CallToolRequestParams, ErrorCode};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::Server;
use crate::access::Incoming;
use crate::call::CallTarget;
use crate::exchange::RmcpResponse;
use crate::live::Snapshot;
use crate::server::HandlerTools;

/// What rmcp's router answers, as an invalid parameter, for a name that it lacks.
const NOT_FOUND: &str = "tool not found";

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    pub(crate) async fn call(
        &self,
        parameters: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> RmcpResponse {
        let (snapshot, settings) = (self.live.snapshot(), &self.settings);
        self.session.peer.get_or_init(|| request.peer.clone());
        let incoming = settings.access.identify(request)?;
        let tool = snapshot.tools.get(&parameters.name);
        if tool.is_none() && settings.handler_tools != HandlerTools::None {
            let call = Box::pin(self.call_handlers_tool(&snapshot, &parameters, &incoming));
            if let Some(response) = call.await {
                return response;
            }
        }
        let tools = self
            .shown_tools(&snapshot, &parameters.name, &incoming)
            .await;
        #[cfg(feature = "adopt")]
        let tools = match self.may_be_patched(&snapshot, &parameters.name) {
            Some(handlers_name) => {
                let names = (&*parameters.name, handlers_name);
                Box::pin(self.as_listed(&snapshot, tools, names, &incoming)).await
            }
            None => tools,
        };
        let response = self.call_toolset(tools, parameters, &incoming).await;
        if settings.handler_tools == HandlerTools::Adopted
            && let Some(name) = tool.and_then(Snapshot::handlers_name)
        {
            self.keep_hidden(name, &incoming).await?;
        }
        response
    }

    /// Fails if our refusal of the arguments would describe a tool that the handler keeps from
    /// this caller.
    async fn keep_hidden(&self, name: &str, incoming: &Incoming) -> Result<(), ErrorData> {
        if !incoming.caller.exchange().has_invalid_arguments {
            return Ok(());
        }
        let listed = Box::pin(self.handlers_tools(incoming)).await;
        if listed.iter().all(|entry| entry.name != name) {
            return Err(ErrorData::invalid_params(NOT_FOUND, None));
        }
        Ok(())
    }

    /// The set to call `name` on. A hidden tool is called on a set that lacks it. Hooks then see
    /// the refusal, and the refusal suggests no hidden name. A script too runs on a set without
    /// the hidden tools, since it calls them there.
    async fn shown_tools(
        &self,
        snapshot: &Snapshot<C>,
        name: &str,
        incoming: &Incoming,
    ) -> Arc<Toolset<Arc<C>>> {
        let (all, access) = (&snapshot.tools, &self.settings.access);
        let named = all.catalog().get(name);
        let is_adopted = self.settings.handler_tools == HandlerTools::Adopted;
        let has_scripts = __adapter::has_scripts(&**all);
        if (!has_scripts && named.is_some_and(|tool| access.shows(tool, incoming)))
            || !(is_adopted || access.has_filters())
        {
            return all.clone();
        }
        let mut listed = HashSet::new();
        if is_adopted {
            let entries = Box::pin(self.handlers_tools(incoming)).await;
            listed.extend(entries.into_iter().map(|entry| entry.name));
        }
        let is_shown = |tool: &Definition| {
            let handlers_name = all.get(tool.name()).and_then(Snapshot::handlers_name);
            (has_scripts || named.is_none_or(|named| named.name() != tool.name()))
                && handlers_name.is_none_or(|name| !is_adopted || listed.contains(name))
                && access.shows(tool, incoming)
        };
        Arc::new(__adapter::retained(Toolset::clone(all), is_shown))
    }

    async fn call_toolset(
        &self,
        tools: Arc<Toolset<Arc<C>>>,
        parameters: CallToolRequestParams,
        incoming: &Incoming,
    ) -> RmcpResponse {
        let mut call = incoming.call.clone().with_extension(self.live.clone());
        if let Some(route) = self.handler_route {
            call = call.with_extension(route);
        }
        let target = CallTarget {
            tools,
            context: &self.context,
            listed_revision: incoming.caller.revision(),
            state_codec: self.settings.state_codec.as_ref(),
            waiting: &self.settings.waiting,
            session_level: Some(&self.session.level),
        };
        target.call(parameters, incoming, call).await
    }

    /// Calls a tool that the toolset lacks. `None` if the caller is to be told that there is none.
    async fn call_handlers_tool(
        &self,
        snapshot: &Snapshot<C>,
        parameters: &CallToolRequestParams,
        incoming: &Incoming,
    ) -> Option<RmcpResponse> {
        let name = &parameters.name;
        if snapshot.has_used(name) {
            return None;
        }
        let is_adopted = self.settings.handler_tools == HandlerTools::Adopted;
        if !is_adopted && !self.may_hide_tools(snapshot) {
            return Some(self.call_unchecked(parameters.clone(), incoming).await);
        }
        let mut entry = self.handler.get_tool(name);
        if entry.is_none() {
            let listed = self.handlers_tools(incoming).await;
            entry = listed.into_iter().find(|entry| entry.name == *name);
        }
        let Some(entry) = entry else {
            // A handler may take a name that it does not list, but no policy could judge that call.
            if self.may_hide_tools(snapshot) || __adapter::has_hooks(&*snapshot.tools) {
                return None;
            }
            let response = self.call_unchecked(parameters.clone(), incoming).await;
            let is_unknown = response.as_ref().is_err_and(|error| {
                error.code == ErrorCode::METHOD_NOT_FOUND || error.message == NOT_FOUND
            });
            return (!is_unknown).then_some(response);
        };
        if !self.serves_beside(snapshot, &entry, incoming) {
            return None;
        }
        #[cfg(feature = "adopt")]
        if is_adopted {
            return Some(
                match crate::adopt::under_policy_of(&snapshot.original, &entry) {
                    Ok(tools) => {
                        let tools = Snapshot::new(tools).tools;
                        let response = self.call_toolset(tools, parameters.clone(), incoming).await;
                        self.keep_hidden(name, incoming).await.and(response)
                    }
                    Err(cause) => Err(crate::internal(cause)),
                },
            );
        }
        Some(self.call_unchecked(parameters.clone(), incoming).await)
    }

    async fn call_unchecked(
        &self,
        mut parameters: CallToolRequestParams,
        incoming: &Incoming,
    ) -> RmcpResponse {
        if let Some(text) = incoming.caller.argument_text() {
            parameters.arguments = Some(text.parse()?);
        }
        self.handler.call_tool(parameters, incoming.request()).await
    }
}
