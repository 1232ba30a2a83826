//! The tools that the official MCP conformance suite calls. `.ci/conformance` runs it on them.

mod asking;
mod listing;
mod reporting;
mod results;

use std::net::Ipv4Addr;

use clap::Parser;
use contract_core::Toolset;
use contract_rmcp::Server;
use contract_rmcp::rmcp::transport::StreamableHttpServerConfig;
use tokio::net::TcpListener;

/// Serve the conformance suite's tools at /mcp, on loopback.
#[derive(Parser)]
struct Cli {
    /// The port; 0 picks a free one.
    #[arg(long, default_value_t = 0)]
    port: u16,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let tools = Toolset::new()
        .merge("", results::tools()?)?
        .merge("", reporting::tools()?)?
        .merge("", asking::tools()?)?
        .merge("", listing::tools()?)?;
    let server = Server::new("conformance", env!("CARGO_PKG_VERSION"), tools, ());

    // `serve_http` takes no request from a web page, and the suite wants local pages served.
    let pages = ["http://localhost:*", "http://127.0.0.1:*"];
    let config = StreamableHttpServerConfig::default().with_allowed_origins(pages);
    let routes = axum::Router::new().nest_service("/mcp", server.http_endpoint(config));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, cli.port)).await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, routes).await?)
}
