//! Another MCP server's tools, as a toolset.

mod call;
mod changes;
mod client;
mod listeners;

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use contract_core::Toolset;
use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use rmcp::{Peer, RoleClient};
use serde_json::{Value, json};
use tokio::runtime::Handle;

use self::call::Upstream;
pub use self::changes::ToolChanges;
pub use self::client::MountClient;

/// How long a server may be silent: for its whole listing, and in a call that has no timeout.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 10_000;

/// The tools of the server at `peer`, to [`merge`](Toolset::merge) under a prefix or to serve again.
///
/// Each call is checked against the server's schema before it leaves, and takes the toolset's
/// hooks, approvals and timeouts. A key that looks like a declared one is refused, unless you call
/// [`allow_lookalikes`](Toolset::allow_lookalikes). A tool that cannot be read is
/// [left out](Toolset::left_out).
///
/// A cancellation reaches the server. Connect with a [`MountClient`], and its progress, logs and
/// questions reach the call's host. A call without a timeout ends after 60 seconds of silence.
///
/// ```no_run
/// use contract_core::Toolset;
/// use contract_rmcp::rmcp::ServiceExt;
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
/// If the server fails to give its whole listing within 60 seconds.
#[doc(alias("MCPServer", "MCPToolset", "proxy"))]
pub async fn mount(peer: impl Borrow<Peer<RoleClient>>) -> Result<Toolset, MountError> {
    let peer = peer.borrow().clone();
    let entries = tokio::time::timeout(PATIENCE, every_entry(&peer)).await;
    let entries =
        entries.map_err(|_| MountError::new(format_args!("no answer within {PATIENCE:?}")))??;
    let upstream = Upstream {
        peer,
        runtime: Handle::current(),
    };
    let tools = Toolset::forwarding(
        &json!({"tools": entries}),
        move |(), name, arguments, call| {
            let upstream = upstream.clone();
            Box::pin(async move { upstream.call(name, arguments, call).await })
        },
    );
    Ok(tools.map_err(MountError::new)?.refuse_lookalikes())
}

/// The pages are read as JSON, since one malformed tool fails rmcp's reading of its whole page.
async fn every_entry(peer: &Peer<RoleClient>) -> Result<Vec<Value>, MountError> {
    let (mut entries, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
    while cursors.len() < MAX_PAGES {
        let request =
            ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let page = peer
            .send_request(ClientRequest::ListToolsRequest(request))
            .await;
        let mut page = json!(page.map_err(MountError::new)?);
        match page.get_mut("tools").map(Value::take) {
            Some(Value::Array(tools)) => entries.extend(tools),
            _ => return Err(MountError::new("its answer has no list of tools")),
        }
        cursor = match page["nextCursor"].as_str() {
            None => return Ok(entries),
            Some(next) if cursors.insert(next.to_owned()) => Some(next.to_owned()),
            Some(_) => return Err(MountError::new("its pages go in a circle")),
        };
    }
    Err(MountError::new(format_args!(
        "it has more than {MAX_PAGES} pages"
    )))
}

/// Why a server's tools could not be listed.
///
/// ```no_run
/// # async fn report(peer: contract_rmcp::rmcp::Peer<contract_rmcp::rmcp::RoleClient>) {
/// if let Err(error) = contract_rmcp::mount(peer).await {
///     eprintln!("{error}"); // cannot list the server's tools: …
/// }
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MountError(String);

impl MountError {
    fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for MountError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot list the server's tools: {}", self.0)
    }
}

impl std::error::Error for MountError {}
