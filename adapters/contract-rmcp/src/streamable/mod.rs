//! Serving over streamable HTTP.

mod endpoint;

use std::io;

use axum::serve::ListenerExt;
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use tokio::net::TcpListener;

pub use self::endpoint::HttpEndpoint;
use crate::Server;

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// Serves streamable HTTP at `/mcp`, without authentication.
    ///
    /// Requests must name a loopback host, come from no web page and have at most 4 MiB.
    /// [`serve_http_with`](Self::serve_http_with) changes those rules. To add middleware, mount
    /// [`http_endpoint`](Self::http_endpoint) in a server of your own.
    ///
    /// All clients share one context, unless you call
    /// [`with_session_context`](Self::with_session_context).
    ///
    /// # Errors
    /// If the listener fails.
    pub async fn serve_http(self, listener: TcpListener) -> io::Result<()> {
        let config = StreamableHttpServerConfig::default().enforce_origin_validation();
        self.serve_http_with(listener, config).await
    }

    /// [`serve_http`](Self::serve_http) with rmcp's settings, such as the limit on a request's body.
    ///
    /// ```no_run
    /// use contract_rmcp::rmcp::transport::StreamableHttpServerConfig;
    ///
    /// # async fn serve(server: contract_rmcp::Server, listener: tokio::net::TcpListener) -> std::io::Result<()> {
    /// let config = StreamableHttpServerConfig::default()
    ///     .enforce_origin_validation()
    ///     .with_max_request_body_bytes(32 << 20);
    /// server.serve_http_with(listener, config).await
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the listener fails.
    pub async fn serve_http_with(
        self,
        listener: TcpListener,
        config: StreamableHttpServerConfig,
    ) -> io::Result<()> {
        let routes = axum::Router::new().nest_service("/mcp", self.http_endpoint(config));
        // An event stream is several small writes. Nagle's algorithm would delay the last by 40 ms.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, routes).await
    }

    /// The streamable HTTP endpoint as a tower service, to mount behind your own middleware.
    /// Set `TCP_NODELAY` on your server's connections, or each call waits some 40 ms.
    pub fn http_endpoint(self, config: StreamableHttpServerConfig) -> HttpEndpoint<C, H> {
        HttpEndpoint::new(self.tools(), self.http_service(config))
    }

    /// The endpoint as rmcp's own service type. Prefer [`http_endpoint`](Self::http_endpoint).
    ///
    /// Here rmcp parses the arguments before the tool's decoder sees them. So a repeated key goes
    /// unnoticed, an integer of more than 64 bits is refused, and a float's last digit may change.
    pub fn http_service(
        self,
        config: StreamableHttpServerConfig,
    ) -> StreamableHttpService<Self, LocalSessionManager> {
        StreamableHttpService::new(move || Ok(self.clone()), Default::default(), config)
    }
}
