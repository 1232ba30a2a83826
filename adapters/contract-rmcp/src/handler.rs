//! `Server` as an rmcp handler. It answers requests about tools, and delegates all other requests
//! to the user's handler.

#![allow(deprecated, reason = "clients before 2026-07-28 log and subscribe")]

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;

use contract_core::McpRevision;
use futures_util::FutureExt;
#[allow(
    clippy::wildcard_imports,
    reason = "this file names every request and result"
)]
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::call::level_of;
use crate::server::HandlerTools;
use crate::{Server, internal, lock};

type Context = RequestContext<RoleServer>;

/// Turns a panic into an error response, as rmcp never answers a request whose handler panics.
///
/// Callers box a large future first, since every request's task is as large as the largest future.
fn catching_panics<T>(
    work: impl Future<Output = Result<T, ErrorData>>,
) -> impl Future<Output = Result<T, ErrorData>> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .map(|result| result.unwrap_or_else(|_| Err(internal("The server failed unexpectedly."))))
}

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    async fn subscription(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let subscribed = lock(&self.session.subscribed).clone();
        let mut changes = subscribed.unwrap_or_else(|| self.live.changes());
        let sink = context.sink().clone();
        let ours = async {
            while sink.accepted().tools_list_changed == Some(true)
                && changes.changed().await.is_ok()
                && sink.notify_tool_list_changed().await.is_ok()
            {}
            std::future::pending().await
        };
        let theirs = async {
            let accepted = self
                .handler
                .accepted_subscription_filter(context.requested());
            if accepted.is_some() {
                return self.handler.listen(context).await;
            }
            context.cancelled().await;
            Ok(())
        };
        tokio::select! {
            ended = theirs => ended,
            never = ours => never,
        }
    }
}

macro_rules! delegate_to_handler {
    (requests { $($request:ident($parameters:ty) -> $result:ty;)* }
     notifications { $($notification:ident($($name:ident: $about:ty)?);)* }) => {
        $(async fn $request(&self, parameters: $parameters, request: Context) -> Result<$result, ErrorData> {
            catching_panics(async { self.handler.$request(parameters, request).await }).await
        })*
        $(async fn $notification(&self, $($name: $about,)? context: NotificationContext<RoleServer>) {
            self.handler.$notification($($name,)? context).await;
        })*
    };
}

impl<C: Send + Sync + 'static, H: ServerHandler> ServerHandler for Server<C, H> {
    fn get_info(&self) -> ServerConfig {
        self.settings.config.clone()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.handler.supported_protocol_versions()
    }

    async fn initialize(
        &self,
        parameters: InitializeRequestParams,
        request: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let peer = request.peer.clone();
        peer.set_peer_info(parameters.clone());
        let mut result = catching_panics(Box::pin(async {
            self.handler.initialize(parameters, request).await
        }))
        .await?;
        self.session.peer.get_or_init(|| peer.clone());
        self.session.announce_changes(peer, self.live.changes());
        let (capabilities, instructions) = (&mut result.capabilities, &mut result.instructions);
        (self.settings).introduce(capabilities, instructions, &mut result.server_info);
        Ok(result)
    }

    async fn discover(&self, request: Context) -> Result<DiscoverResult, ErrorData> {
        let mut result =
            catching_panics(Box::pin(async { self.handler.discover(request).await })).await?;
        let info = result.server_info();
        let mut info = info.unwrap_or_else(|| self.settings.config.server_info.clone());
        let (capabilities, instructions) = (&mut result.capabilities, &mut result.instructions);
        (self.settings).introduce(capabilities, instructions, &mut info);
        Ok(result.with_server_info(info))
    }

    async fn ping(&self, request: Context) -> Result<(), ErrorData> {
        catching_panics(async { self.handler.ping(request).await }).await
    }

    async fn set_level(
        &self,
        parameters: SetLevelRequestParams,
        request: Context,
    ) -> Result<(), ErrorData> {
        *lock(&self.session.level) = level_of(parameters.level);
        match catching_panics(async { self.handler.set_level(parameters, request).await }).await {
            Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => Ok(()),
            result => result,
        }
    }

    /// rmcp takes a request whose parameters it cannot read for a custom request.
    async fn on_custom_request(
        &self,
        custom: CustomRequest,
        request: Context,
    ) -> Result<CustomResult, ErrorData> {
        let has_set_level = request
            .protocol_version()
            .is_none_or(|it| it.has_initialize());
        if has_set_level && custom.method == SetLevelRequestMethod::VALUE {
            let cause = "The level must be debug, info, notice, warning, error, critical, alert or emergency.";
            return Err(ErrorData::invalid_params(cause, None));
        }
        catching_panics(async { self.handler.on_custom_request(custom, request).await }).await
    }

    fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        request: Context,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        catching_panics(Box::pin(self.list(page, request)))
    }

    fn call_tool(
        &self,
        parameters: CallToolRequestParams,
        request: Context,
    ) -> impl Future<Output = Result<CallToolResponse, ErrorData>> {
        catching_panics(Box::pin(self.call(parameters, request)))
    }

    /// rmcp checks the `Mcp-Param-*` headers against this tool's schema.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        let snapshot = self.live.snapshot();
        let Some(ours) = snapshot.tools.catalog().get(name) else {
            return self
                .handler
                .get_tool(name)
                .filter(|_| self.settings.handler_tools != HandlerTools::None);
        };
        let listing = snapshot
            .listing(McpRevision::V2026_07_28, self.settings.listing)
            .ok()?;
        let is_it = |tool: &&Tool| tool.name == name || tool.name == ours.name();
        listing.entries.iter().find(is_it).cloned()
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        *lock(&self.session.subscribed) = Some(self.live.changes());
        let theirs = self.handler.accepted_subscription_filter(requested);
        let mut accepted = theirs.unwrap_or_default();
        accepted.tools_list_changed = Some(true);
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        catching_panics(Box::pin(self.subscription(context))).await
    }

    delegate_to_handler! {
        requests {
            complete(CompleteRequestParams) -> CompleteResult;
            get_prompt(GetPromptRequestParams) -> GetPromptResponse;
            list_prompts(Option<PaginatedRequestParams>) -> ListPromptsResult;
            list_resources(Option<PaginatedRequestParams>) -> ListResourcesResult;
            list_resource_templates(Option<PaginatedRequestParams>) -> ListResourceTemplatesResult;
            read_resource(ReadResourceRequestParams) -> ReadResourceResponse;
            read_resource_directory(ReadResourceDirectoryRequestParams) -> ReadResourceDirectoryResult;
            subscribe(SubscribeRequestParams) -> ();
            unsubscribe(UnsubscribeRequestParams) -> ();
            get_task(GetTaskParams) -> GetTaskResult;
            update_task(UpdateTaskParams) -> ();
            cancel_task(CancelTaskParams) -> ();
            list_skills(Option<PaginatedRequestParams>) -> ListSkillsResult;
            get_skill(GetSkillRequestParams) -> GetSkillResult;
        }
        notifications {
            on_cancelled(about: CancelledNotificationParam);
            on_progress(about: ProgressNotificationParam);
            on_initialized();
            on_roots_list_changed();
            on_custom_notification(about: CustomNotification);
        }
    }
}
