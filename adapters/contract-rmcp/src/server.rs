//! A server, and how it is set up.

use std::sync::Arc;

use contract_core::{Call, Definition, Toolset};
use rmcp::ServerHandler;
use rmcp::model::{Implementation, RequestStateCodec, ServerCapabilities, ServerConfig};
use serde::Serialize;

use crate::access::{Access, Caller};
use crate::live::LiveTools;
use crate::session::Session;

/// A toolset with its context, as an MCP server.
///
/// Clones share the tools and the context. Each connection needs a clone of its own, which holds
/// that client's log level.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_rmcp::Server;
///
/// /// Greet someone.
/// #[tool(read_only)]
/// fn greet(name: String) -> String { format!("Hello, {name}!") }
///
/// let server = Server::new("greeter", "1.0.0", Toolset::new().with(greet_tool())?, ())
///     .with_instructions("Greet each person once.");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(alias = "tool_handler", alias = "ServerHandler", alias = "FastMCP")]
pub struct Server<C = (), H = ToolsOnly> {
    pub(crate) live: LiveTools<C>,
    pub(crate) context: Arc<C>,
    pub(crate) handler: Arc<H>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) session: Session<C>,
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub config: ServerConfig,
    pub access: Access,
    pub state_codec: Option<RequestStateCodec>,
    pub handler_has_tools: bool,
}

/// The [handler](Server::with_handler) of a server that has none: no prompts, and no resources.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToolsOnly;

impl ServerHandler for ToolsOnly {}

fn with_tools_and_logging(mut capabilities: ServerCapabilities) -> ServerCapabilities {
    capabilities.tools.get_or_insert_default().list_changed = Some(true);
    capabilities.logging.get_or_insert_default();
    capabilities
}

impl<C: Send + Sync + 'static> Server<C> {
    /// A server that tells clients this name and version, and calls `tools` with `context`.
    pub fn new(name: &str, version: &str, tools: Toolset<C>, context: C) -> Self {
        let config = ServerConfig::new(with_tools_and_logging(ServerCapabilities::default()));
        Self {
            live: LiveTools::new(tools),
            context: Arc::new(context),
            handler: Arc::new(ToolsOnly),
            settings: Arc::new(Settings {
                config: config.with_server_info(Implementation::new(name, version)),
                access: Access::default(),
                state_codec: None,
                handler_has_tools: false,
            }),
            session: Session::new(),
        }
    }

    /// Hands all that is not about our tools to an rmcp handler: prompts, resources, completion.
    ///
    /// The server takes on its capabilities, and its instructions if it has none itself. If the
    /// handler has tools, they are listed after ours, and it gets the calls of names that we do
    /// not show. Hooks and filters do not apply to those.
    pub fn with_handler<H: ServerHandler>(mut self, handler: H) -> Server<C, H> {
        let (settings, theirs) = (Arc::make_mut(&mut self.settings), handler.get_info());
        settings.handler_has_tools = theirs.capabilities.tools.is_some();
        let config = &mut settings.config;
        config.capabilities = with_tools_and_logging(theirs.capabilities);
        config.protocol_version = theirs.protocol_version;
        config.instructions = config.instructions.take().or(theirs.instructions);
        Server {
            live: self.live,
            context: self.context,
            handler: Arc::new(handler),
            settings: self.settings,
            session: self.session,
        }
    }
}

impl<C: Send + Sync + 'static, H> Server<C, H> {
    /// Sets what clients may tell the model about the server as a whole.
    #[must_use]
    pub fn with_instructions(self, instructions: &str) -> Self {
        self.set(|settings| settings.config.instructions = Some(instructions.to_owned()))
    }

    /// Says who is behind each request. Tools, hooks and filters get that value as
    /// `call.extension::<T>()`, and a person's replies count only for the caller that was asked.
    ///
    /// This refuses nobody: do that in HTTP middleware, a [filter](Self::with_filter) or a hook.
    #[must_use]
    pub fn with_identity<T: Serialize + Send + Sync + 'static>(
        self,
        identify: impl Fn(&Caller) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        self.set(|settings| settings.access.identify_by(identify))
    }

    /// Shows each caller only the tools for which `shows` holds, beside any earlier filter.
    /// A call to another is answered as if there were no such tool.
    ///
    /// ```
    /// # use contract_core::Toolset;
    /// # use contract_rmcp::Server;
    /// #[derive(serde::Serialize)]
    /// struct Admin;
    ///
    /// # let is_admin = |token: &str| token.is_empty();
    /// let server = Server::new("files", "1.0.0", Toolset::new(), ())
    ///     .with_identity(move |caller| is_admin(caller.header("authorization")?).then_some(Admin))
    ///     .with_filter(|tool, call| {
    ///         tool.hints().read_only == Some(true) || call.extension::<Admin>().is_some()
    ///     });
    /// ```
    #[must_use]
    pub fn with_filter(
        self,
        shows: impl Fn(&Definition, &Call) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.set(|settings| settings.access.filters.push(Arc::new(shows)))
    }

    /// Sets the secret that signs a person's earlier replies, which on 2026-07-28 travel through
    /// the client. Replicas behind one address need the same; by default each process draws its own.
    #[must_use]
    pub fn with_state_key(self, key: [u8; 32]) -> Self {
        self.set(|settings| settings.state_codec = Some(RequestStateCodec::new_unchecked(key)))
    }

    /// The handle by which to change the tools while they are served.
    pub fn tools(&self) -> LiveTools<C> {
        self.live.clone()
    }

    fn set(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.settings));
        self
    }
}

impl<C, H> Clone for Server<C, H> {
    fn clone(&self) -> Self {
        Self {
            live: self.live.clone(),
            context: self.context.clone(),
            handler: self.handler.clone(),
            settings: self.settings.clone(),
            session: Session::new(),
        }
    }
}
