//! Serving on standard input and output.
//!
//! rmcp's own transport drops a line that it cannot parse, and the client then waits for ever. It
//! also keeps every answer that the client has not read. This transport has neither fault.
//!
//! | File | Job |
//! |---|---|
//! | `pipes` | the two threads that read and write lines |
//! | `message`, `outline` | a line as a message, or as the error that refuses it |
//! | `queue` | the requests that wait to start |
//! | `window` | how many requests may run at once |
//! | `answers` | where an answer goes, alone or in its batch |
//! | `connection` | starts, cancels and answers requests |

mod answers;
mod connection;
mod message;
mod pipes;
mod queue;
mod window;

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientRequest, GetExtensions, GetMeta, ServerJsonRpcMessage};
use rmcp::service::RequestContext;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServerHandler, Service};

use self::connection::{Connection, Responder, ToolRunner};
use self::queue::Request;
use crate::Server;

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// Serves one client on standard input and output, until it leaves. Log to standard error.
    ///
    /// When the input ends, running calls have five seconds to answer. They are then cancelled,
    /// and have two more seconds to clean up.
    ///
    /// # Errors
    /// If the client does not speak MCP, or the pipes fail.
    pub async fn serve_stdio(self) -> io::Result<()> {
        // The calls that wait for this client end with its input, and no others do.
        let server = Arc::new(self.set(|settings| settings.waiting = settings.waiting.another()));
        let connection = Connection::open(Some(Box::new(server.clone())));
        let output = connection.output();
        let running = rmcp::serve_server(server, connection).await;
        if running.is_err() {
            // rmcp closes only a transport that it has begun to serve.
            output.flush().await;
        }
        let ended = running.map_err(io::Error::other)?.waiting().await;
        ended.map(drop).map_err(io::Error::other)
    }
}

/// Standard input and output for any rmcp handler, in place of `rmcp::transport::stdio()`.
///
/// A request that cannot be read, such as one that holds `1e999`, is answered with an error where
/// rmcp's transport says nothing. A client that stops reading costs a bounded amount of memory.
/// [`Server::serve_stdio`] does the same.
///
/// ```no_run
/// use contract_rmcp::rmcp::{ServerHandler, ServiceExt};
///
/// async fn serve(handler: impl ServerHandler) -> Result<(), Box<dyn std::error::Error>> {
///     handler.serve(contract_rmcp::stdio()).await?.waiting().await?;
///     Ok(())
/// }
/// ```
pub fn stdio() -> impl Transport<RoleServer, Error = io::Error> + 'static {
    Connection::open(None)
}

impl<C: Send + Sync + 'static, H: ServerHandler> ToolRunner for Arc<Server<C, H>> {
    fn takes(&self, request: &ClientRequest) -> bool {
        use ClientRequest::{CallToolRequest, ListToolsRequest};
        let is_about_tools = matches!(request, CallToolRequest(_) | ListToolsRequest(_));
        is_about_tools && self.session.peer.get().is_some()
    }

    fn cancel_waiting_calls(&self) {
        self.settings.waiting.cancel_all();
    }

    fn spawn(&self, mut request: Box<Request>, responder: Responder) {
        let server = self.clone();
        let Some(peer) = server.session.peer.get() else {
            return;
        };
        let mut context = RequestContext::new(request.id.clone(), peer.clone());
        context.ct = responder.token().clone();
        context.meta = std::mem::take(request.request.get_meta_mut());
        context.extensions = std::mem::take(request.request.extensions_mut());
        // Boxed, as spawning would copy the large future several times.
        tokio::spawn(Box::pin(async move {
            let Request { id, request, .. } = *request;
            // rmcp still checks the request's `_meta`, and fits the result to the client's revision.
            responder.send(&match server.handle_request(request, context).await {
                Ok(result) => ServerJsonRpcMessage::response(result, id),
                Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
            });
        }));
    }
}
