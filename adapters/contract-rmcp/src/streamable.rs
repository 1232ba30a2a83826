//! Serving over streamable HTTP.

use std::io;

use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};

use crate::Server;

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// Serves streamable HTTP at `/mcp`, without authentication.
    ///
    /// Requests must name a loopback host and come from no web page. For anything else, mount
    /// [`http_service`](Self::http_service) in a server of your own.
    ///
    /// # Errors
    /// If the listener fails.
    pub async fn serve_http(self, listener: tokio::net::TcpListener) -> io::Result<()> {
        let service =
            self.http_service(StreamableHttpServerConfig::default().enforce_origin_validation());
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
    }

    /// The streamable HTTP endpoint as a tower service.
    pub fn http_service(
        self,
        config: StreamableHttpServerConfig,
    ) -> StreamableHttpService<Self, LocalSessionManager> {
        StreamableHttpService::new(move || Ok(self.clone()), Default::default(), config)
    }
}
