//! The file tools as an MCP server.

use std::net::Ipv4Addr;

use clap::Parser;
use contract_rmcp::Server;
use file_tools::{Folders, toolset};
use tokio::net::TcpListener;

/// Serve edit_file, glob, list_resources and read over MCP, on standard input and output.
#[derive(Parser)]
// A client starts its servers in a folder of its own choice, which may be `/` or the home folder.
#[command(mut_arg("root", |root| root.required(true).default_value(None)))]
struct Cli {
    #[command(flatten)]
    folders: Folders,
    /// Serve streamable HTTP on this loopback port instead; 0 picks a free one.
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let server = Server::new(
        "file-tools",
        env!("CARGO_PKG_VERSION"),
        toolset()?.lenient(),
        cli.folders.open()?,
    );
    let Some(port) = cli.http else {
        return Ok(server.serve_stdio().await?);
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    Ok(server.serve_http(listener).await?)
}
