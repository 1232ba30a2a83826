//! Serving over streamable HTTP.
//!
//! | File | Job |
//! |---|---|
//! | `endpoint` | reads each body before rmcp does |
//! | `sessions` | the sessions of clients before 2026-07-28, and how many there may be |
//! | `session`, `requests` | one session's streams, and its running requests |
//! | `replay` | the answers that are kept for a stream to be resumed |

mod endpoint;
mod replay;
mod requests;
mod session;
mod sessions;

use std::io;

use axum::serve::ListenerExt;
use contract_core::__adapter;
use rmcp::ServerHandler;
use rmcp::transport::StreamableHttpServerConfig;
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
    /// [`with_session_context`](Self::with_session_context). An adopted server must call that, or
    /// else [`with_shared_context`](Self::with_shared_context).
    ///
    /// # Errors
    /// If the listener fails, or an adopted server has called neither.
    pub async fn serve_http(self, listener: TcpListener) -> io::Result<()> {
        self.serve_http_with(listener, StreamableHttpServerConfig::default())
            .await
    }

    /// [`serve_http`](Self::serve_http) with rmcp's settings, such as the limit on a request's body.
    /// A request from a web page is refused unless `with_allowed_origins` names the page's origin.
    ///
    /// ```no_run
    /// use contract_rmcp::rmcp::transport::StreamableHttpServerConfig;
    ///
    /// # async fn serve(server: contract_rmcp::Server, listener: tokio::net::TcpListener) -> std::io::Result<()> {
    /// let config = StreamableHttpServerConfig::default()
    ///     .with_allowed_origins(["https://app.example.com:443"])
    ///     .with_max_request_body_bytes(32 << 20);
    /// server.serve_http_with(listener, config).await
    /// # }
    /// ```
    ///
    /// # Errors
    /// As `serve_http`.
    pub async fn serve_http_with(
        self,
        listener: TcpListener,
        config: StreamableHttpServerConfig,
    ) -> io::Result<()> {
        if let Some(cause) = self.refusal_to_share() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let routes = axum::Router::new().nest_service("/mcp", self.http_endpoint(config));
        // An event stream is several small writes. Nagle's algorithm would delay the last by 40 ms.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, routes).await
    }

    /// The streamable HTTP endpoint as a tower service, to mount behind your own middleware.
    /// It keeps the rules of [`serve_http_with`](Self::serve_http_with). Where that would refuse
    /// to start, this answers every request with status 500 and the reason.
    /// Set `TCP_NODELAY` on your server's connections, or each call waits some 40 ms.
    pub fn http_endpoint(self, config: StreamableHttpServerConfig) -> HttpEndpoint<C, H> {
        HttpEndpoint::new(self, config)
    }

    /// Says that all HTTP clients may share an adopted handler, as it keeps nothing that belongs to
    /// one of them, such as a login.
    #[must_use]
    pub fn with_shared_context(self) -> Self {
        self.set(|settings| settings.is_context_shared = true)
    }

    /// rmcp makes a handler for each session, so one that was written for it may rely on that.
    fn refusal_to_share(&self) -> Option<&'static str> {
        let tools = &self.live.snapshot().tools;
        let mut all = tools.catalog().iter().filter_map(|it| tools.get(it.name()));
        let is_adopted = self.handler_route.is_some() || all.any(__adapter::is_adopted);
        (is_adopted && self.new_context.is_none() && !self.settings.is_context_shared).then_some(
            "HTTP clients would share the adopted handler and its state. Give each session its own with `with_session_context`, or call `with_shared_context`.",
        )
    }

    /// Sets how many HTTP sessions there may be at once. The default is 2,048. A session counts
    /// once more for each 16 KiB of its `initialize` request, which it keeps.
    ///
    /// At the limit, a new session takes the place of one that has been idle for 30 seconds. If
    /// there is none, its `initialize` gets an error. Any session ends after five idle minutes.
    #[must_use]
    pub fn with_max_sessions(self, max_sessions: usize) -> Self {
        self.set(|settings| settings.max_sessions = max_sessions)
    }
}
