//! The client's side of a connection whose tools are mounted.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use rmcp::model::{ClientConfig, ClientResult, ProtocolVersion, ServerNotification, ServerRequest};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RequestContext,
    RunningService, serve_client_with_lifecycle,
};
use rmcp::{ClientHandler, ErrorData, RoleClient, Service};
use tokio::sync::oneshot;

use super::listeners;
use super::transport::IntoConnection;
use crate::call::level_of;

/// An rmcp client that hands a server's progress, log messages and questions to the host of the
/// [mounted](crate::mount) call that they are about.
///
/// ```no_run
/// use contract_rmcp::MountClient;
///
/// # async fn connect(transport: tokio::io::DuplexStream) -> Result<(), Box<dyn std::error::Error>> {
/// let client = MountClient::new().serve(transport).await?;
/// let tools = contract_rmcp::mount(client.peer()).await?;
/// # Ok(()) }
/// ```
///
/// A log message does not say which call it is about, and before 2026-07-28 neither does a
/// question. While calls with different hosts run on one connection, both go to the inner handler.
#[derive(Clone, Debug, Default)]
pub struct MountClient<H = ()>(H);

impl MountClient {
    /// A client that does nothing else.
    pub fn new() -> Self {
        Self(())
    }
}

impl<H: ClientHandler> MountClient<H> {
    /// Wraps your own handler, which still gets every notification, and every request but a
    /// question for a mounted call.
    pub fn around(handler: H) -> Self {
        Self(handler)
    }

    /// Connects in the newest revision that the server speaks, over a stream of bytes, a
    /// `(reader, writer)` pair, or a client transport of rmcp.
    ///
    /// A stream of bytes is read here, exactly and within limits. One of rmcp's transports parses
    /// each message itself, so prefer [`Servers`](crate::Servers) for a program or a URL.
    ///
    /// # Errors
    /// If the server refuses every revision, or closes the connection.
    pub async fn serve<Kind>(
        self,
        transport: impl IntoConnection<Kind>,
    ) -> Result<RunningService<RoleClient, Self>, ClientInitializeError> {
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: None,
        };
        serve_client_with_lifecycle(self, transport.into_connection(), lifecycle).await
    }
}

impl<H: ClientHandler> Service<RoleClient> for MountClient<H> {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let listeners = listeners::of(&context.peer);
        if let ServerRequest::ElicitRequest(question) = &request
            && let Some(running) = listeners::sole_recipient(&listeners)
        {
            let (reply_to, reply) = oneshot::channel();
            drop(running.questions.send((question.params.clone(), reply_to)));
            let ended = |_| Err(ErrorData::internal_error("The call has ended.", None));
            return reply
                .await
                .unwrap_or_else(ended)
                .map(ClientResult::ElicitResult);
        }
        self.0.handle_request(request, context).await
    }

    async fn handle_notification(
        &self,
        notification: ServerNotification,
        context: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        let listeners = listeners::of(&context.peer);
        match &notification {
            ServerNotification::ProgressNotification(progress) => {
                let report = &progress.params;
                for listener in &listeners {
                    if let Some(running) = &listener.call
                        && running.progress_token.get() == Some(&report.progress_token)
                    {
                        running.call.progress(
                            report.progress,
                            report.total,
                            report.message.as_deref().unwrap_or_default(),
                        );
                        listener.heard.notify_one();
                    }
                }
            }
            ServerNotification::LoggingMessageNotification(log) => {
                if let Some(running) = listeners::sole_recipient(&listeners) {
                    let (level, data) = (level_of(log.params.level), log.params.data.clone());
                    match &log.params.logger {
                        Some(logger) => running.call.log_as(logger, level, data),
                        None => running.call.log(level, data),
                    };
                }
            }
            ServerNotification::ToolListChangedNotification(_) => {
                let watchers = listeners.iter().filter(|listener| listener.call.is_none());
                watchers.for_each(|listener| listener.heard.notify_one());
            }
            _ => {}
        }
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ClientConfig {
        let mut config = ClientHandler::get_info(&self.0);
        let elicitation = config.capabilities.elicitation.get_or_insert_default();
        elicitation.form.get_or_insert_default();
        config
    }
}
