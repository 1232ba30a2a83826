use std::io;

#[cfg(feature = "http")]
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};

use crate::Server;

impl<C: Send + Sync + 'static> Server<C> {
    /// Serves one client on standard input and output, until it leaves. Log to standard error.
    ///
    /// # Errors
    /// If the client does not speak MCP, or the pipes fail.
    #[cfg(feature = "stdio")]
    pub async fn serve_stdio(self) -> io::Result<()> {
        let running = rmcp::serve_server(self, rmcp::transport::stdio())
            .await
            .map_err(io::Error::other)?;
        running.waiting().await.map(drop).map_err(io::Error::other)
    }

    /// Serves streamable HTTP at `/mcp`, without authentication.
    ///
    /// Requests must name a loopback host and come from no web page. For anything else, mount
    /// [`http_service`](Self::http_service) in a server of your own.
    ///
    /// # Errors
    /// If the listener fails.
    #[cfg(feature = "http")]
    pub async fn serve_http(self, listener: tokio::net::TcpListener) -> io::Result<()> {
        let service =
            self.http_service(StreamableHttpServerConfig::default().enforce_origin_validation());
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
    }

    /// The streamable HTTP endpoint as a tower service.
    #[cfg(feature = "http")]
    pub fn http_service(
        self,
        config: StreamableHttpServerConfig,
    ) -> StreamableHttpService<Self, LocalSessionManager> {
        StreamableHttpService::new(move || Ok(self.clone()), Default::default(), config)
    }
}
