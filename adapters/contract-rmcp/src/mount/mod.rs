//! Another MCP server's tools, as a toolset.

mod call;
mod changes;
mod client;
mod connection;
mod error;
mod listeners;
mod listing;
mod servers;
mod transport;

use std::borrow::Borrow;
use std::collections::HashMap;
use std::time::Duration;

use contract_core::Toolset;
use rmcp::{Peer, RoleClient};
use serde_json::{Map, Value};
use tokio::runtime::Handle;

use self::call::{RemoteTool, Upstream};
pub use self::changes::ToolChanges;
pub use self::client::MountClient;
pub use self::error::MountError;
pub use self::servers::Servers;

/// How long a server may be silent: for its whole listing, and in a call that has no timeout.
const PATIENCE: Duration = Duration::from_secs(60);

/// The tools of the server at `peer`, to [`merge`](Toolset::merge) under a prefix or to serve again.
///
/// Each call is checked against the server's schema before it leaves, and takes the toolset's
/// hooks, approvals and timeouts. A tool that cannot be read is [left out](Toolset::left_out), and
/// the server's hints count only once you [trust](Toolset::trust_hints) them. To start a program or
/// reach a URL, use [`Servers`] instead.
///
/// A cancellation reaches the server. Connect with a [`MountClient`], and its progress, logs and
/// questions reach the call's host. A call without a timeout ends after 60 seconds of silence.
///
/// ```no_run
/// use contract_core::Toolset;
/// use contract_rmcp::{MountClient, mount};
///
/// # async fn connect(own: Toolset, transport: tokio::io::DuplexStream) -> Result<(), Box<dyn std::error::Error>> {
/// // Dropping `client` closes the connection.
/// let client = MountClient::new().serve(transport).await?;
/// let tools = own.merge("files", mount(client.peer()).await?)?;
/// # Ok(()) }
/// ```
///
/// For a toolset that has a context, merge `mounted.within(|_| &())`.
///
/// # Errors
/// If the server fails to give its whole listing within 60 seconds and 32 MiB of memory.
#[doc(alias("MCPServer", "MCPToolset", "proxy"))]
pub async fn mount(peer: impl Borrow<Peer<RoleClient>>) -> Result<Toolset, MountError> {
    let peer = peer.borrow().clone();
    let entries = listing::fetch(&peer).await?;
    toolset(
        entries,
        &peer,
        Upstream::fixed(peer.clone(), Handle::current()),
    )
}

/// The tools that the server at `peer` has listed, whose calls go to `upstream`.
fn toolset(
    entries: Vec<Value>,
    peer: &Peer<RoleClient>,
    upstream: Upstream,
) -> Result<Toolset, MountError> {
    let mut remote = HashMap::new();
    for entry in &entries {
        let name = entry["name"].as_str().unwrap_or_default().to_owned();
        remote.entry(name).or_insert_with(|| RemoteTool::of(entry));
    }
    let listing = Map::from_iter([("tools".to_owned(), entries.into())]);
    let tools = Toolset::forwarding(&listing.into(), move |(), name, arguments, call| {
        let (upstream, tool) = (
            upstream.clone(),
            remote.get(name).cloned().unwrap_or_default(),
        );
        Box::pin(async move { upstream.call(name, &tool, arguments, call).await })
    });
    let instructions = peer.peer_info().and_then(|info| info.instructions.clone());
    let tools = tools.map_err(MountError::listing)?;
    Ok(tools.with_instructions(&instructions.unwrap_or_default()))
}
