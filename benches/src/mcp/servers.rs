//! Starts each server as a child process, and is that process.

use std::process::{Child, Command, Stdio};

use axum::serve::ListenerExt;
use contract_rmcp::{Server, adopt};
use rmcp::ServerHandler;
use rmcp::transport::stdio_pipes;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::{limits, ours, theirs};

/// Set for a child process, to the name of its stack.
const STACK: &str = "CONTRACT_BENCH_STACK";
/// Set for a child process that is to serve HTTP. It prints its address first.
const HTTP: &str = "CONTRACT_BENCH_HTTP";

#[derive(Clone, Copy)]
pub enum Stack {
    Contract,
    Adopted,
    Rmcp,
    RmcpOnThreads,
    Bulky,
}

impl Stack {
    const ALL: [Self; 5] = [
        Self::Contract,
        Self::Adopted,
        Self::Rmcp,
        Self::RmcpOnThreads,
        Self::Bulky,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Contract => "`#[tools]`",
            Self::Adopted => "`adopt`",
            Self::Bulky => "`#[tools]` with large messages",
            Self::Rmcp => "rmcp",
            Self::RmcpOnThreads => "rmcp with `spawn_blocking`",
        }
    }

    pub fn start(self, over_http: bool) -> Child {
        Command::new(std::env::current_exe().unwrap())
            .arg("mcp")
            .env(STACK, self.name())
            .envs(over_http.then_some((HTTP, "1")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    }
}

pub fn peak_kib(server: &Child) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id()));
    let read = |status: String| {
        status
            .split_once("VmHWM:")?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    status.ok().and_then(read).unwrap_or(f64::NAN)
}

/// Whether this process was started as a server, and has served.
pub fn serve_if_asked() -> bool {
    let asked = std::env::var(STACK).unwrap_or_default();
    Stack::ALL
        .into_iter()
        .find(|stack| stack.name() == asked)
        .map(serve)
        .is_some()
}

#[tokio::main]
async fn serve(stack: Stack) {
    let mut listener = None;
    if std::env::var_os(HTTP).is_some() {
        let bound = listener.insert(TcpListener::bind("127.0.0.1:0").await.unwrap());
        println!("{}", bound.local_addr().unwrap());
    }
    match stack {
        Stack::Contract => serve_ours(ours::server(), listener).await,
        Stack::Adopted => {
            let tools = adopt(theirs::Tools::tool_router()).unwrap();
            let server = Server::from_handler(theirs::Tools::new(), tools);
            serve_ours(server.with_session_context(theirs::Tools::new), listener).await;
        }
        Stack::Bulky => serve_ours(limits::server(), listener).await,
        Stack::Rmcp => serve_theirs(theirs::Tools::new, listener).await,
        Stack::RmcpOnThreads => serve_theirs(theirs::OnThreads::new, listener).await,
    }
}

async fn serve_ours<C: Send + Sync + 'static>(
    server: Server<C, impl ServerHandler>,
    listener: Option<TcpListener>,
) {
    match listener {
        Some(listener) => server.serve_http(listener).await.unwrap(),
        None => server.serve_stdio().await.unwrap(),
    }
}

async fn serve_theirs<H: ServerHandler>(new_handler: fn() -> H, listener: Option<TcpListener>) {
    let Some(listener) = listener else {
        let running = rmcp::serve_server(new_handler(), stdio_pipes()).await;
        return drop(running.unwrap().waiting().await.unwrap());
    };
    let config = StreamableHttpServerConfig::default().enforce_origin_validation();
    let service = StreamableHttpService::<H, LocalSessionManager>::new(
        move || Ok(new_handler()),
        Default::default(),
        config,
    );
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service))
        .await
        .unwrap();
}
