//! A server, and how it is set up.

use std::sync::Arc;
use std::time::Duration;

use contract_core::{Call, Definition, ListingOptions, Toolset};
use rmcp::ServerHandler;
use rmcp::model::{Implementation, RequestStateCodec, ServerCapabilities, ServerConfig};
use serde::Serialize;

use crate::access::{Access, Caller};
use crate::call::WaitingCalls;
use crate::exchange::HandlerRoute;
use crate::live::LiveTools;
use crate::session::Session;

/// A toolset with its context, as an MCP server.
///
/// Each connection needs a clone of its own, which holds that client's log level. Clones share the
/// tools, and they share the context unless you call [`with_session_context`](Self::with_session_context).
///
/// The tools are listed on one page, with their titles, icons and `_meta` for the revisions that
/// have those. rmcp has no place for an imported tool's `execution`, or for keys that MCP does not define.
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
    /// Set if the context is a handler, whose adopted tools are called through it.
    pub(crate) handler_route: Option<HandlerRoute<C>>,
    /// Makes the context of each clone, if sessions do not share one.
    pub(crate) new_context: Option<Arc<dyn Fn() -> C + Send + Sync>>,
    /// Set if the context is the handler too, so that a new context brings a new handler.
    context_as_handler: Option<ContextAsHandler<C, H>>,
}

type ContextAsHandler<C, H> = fn(&Arc<C>) -> Arc<H>;

#[derive(Clone)]
pub(crate) struct Settings {
    pub config: ServerConfig,
    /// What the handler said of itself at first. Where `config` differs, the user has changed it.
    pub handlers_config: Option<ServerConfig>,
    pub access: Access,
    pub listing: ListingOptions,
    pub state_codec: Option<RequestStateCodec>,
    pub waiting: Arc<WaitingCalls>,
    pub handler_tools: HandlerTools,
    /// The user has said that all HTTP clients may share the context.
    #[cfg(feature = "http")]
    pub is_context_shared: bool,
    #[cfg(feature = "http")]
    pub max_sessions: usize,
}

/// What the handler has to do with tools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandlerTools {
    None,
    /// It has tools of its own, which are served unchecked after the toolset's.
    Beside,
    /// It lists and calls the adopted tools, and the toolset checks each call first.
    Adopted,
}

#[cfg(feature = "http")]
const DEFAULT_MAX_SESSIONS: usize = 2048;

/// The [handler](Server::with_handler) of a server that has none: no prompts, and no resources.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToolsOnly;

impl ServerHandler for ToolsOnly {}

impl Settings {
    /// Lays what the user has set over what the handler tells one client.
    pub fn introduce(
        &self,
        capabilities: &mut ServerCapabilities,
        instructions: &mut Option<String>,
        info: &mut Implementation,
    ) {
        let (ours, first) = (&self.config, self.handlers_config.as_ref());
        *capabilities = with_tools_and_logging(std::mem::take(capabilities));
        if first.is_none_or(|first| first.instructions != ours.instructions) {
            instructions.clone_from(&ours.instructions);
        }
        if first.is_none_or(|first| first.server_info != ours.server_info) {
            info.clone_from(&ours.server_info);
        }
    }
}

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
                handlers_config: None,
                access: Access::default(),
                listing: ListingOptions::new(),
                state_codec: None,
                waiting: WaitingCalls::of_process(),
                handler_tools: HandlerTools::None,
                #[cfg(feature = "http")]
                is_context_shared: false,
                #[cfg(feature = "http")]
                max_sessions: DEFAULT_MAX_SESSIONS,
            }),
            session: Session::new(),
            handler_route: None,
            new_context: None,
            context_as_handler: None,
        }
    }

    /// Hands all that is not about the toolset to an rmcp handler: prompts, resources, completion.
    /// All clients share the handler.
    ///
    /// The server takes on the handler's capabilities. It also takes the handler's instructions,
    /// title, description, icons and website, where it has none of its own.
    ///
    /// If the handler has tools, they are listed after the toolset's. Their calls are not checked
    /// and pass no hook, but [filters](Self::with_filter) cover them, and see all but their schemas.
    /// A handler's tool is never served under a name that the toolset has, had or has left out.
    ///
    /// ```
    /// use contract_core::Toolset;
    /// use contract_rmcp::Server;
    /// use contract_rmcp::rmcp::model::*;
    /// use contract_rmcp::rmcp::service::RequestContext;
    /// use contract_rmcp::rmcp::{RoleServer, ServerHandler};
    ///
    /// struct Notes;
    ///
    /// impl ServerHandler for Notes {
    ///     fn get_info(&self) -> ServerConfig {
    ///         ServerConfig::new(ServerCapabilities::builder().enable_resources().build())
    ///     }
    ///
    ///     async fn list_resources(
    ///         &self,
    ///         _: Option<PaginatedRequestParams>,
    ///         _: RequestContext<RoleServer>,
    ///     ) -> Result<ListResourcesResult, ErrorData> {
    ///         let today = Resource::new("notes:today", "Today's notes");
    ///         Ok(ListResourcesResult::with_all_items(vec![today]))
    ///     }
    /// }
    ///
    /// let server = Server::new("notes", "1.0.0", Toolset::new(), ()).with_handler(Notes);
    /// ```
    pub fn with_handler<H: ServerHandler>(self, handler: H) -> Server<C, H> {
        self.with_shared_handler(Arc::new(handler))
    }

    fn with_shared_handler<H: ServerHandler>(mut self, handler: Arc<H>) -> Server<C, H> {
        let (settings, theirs) = (Arc::make_mut(&mut self.settings), handler.get_info());
        settings.handlers_config = Some(theirs.clone());
        settings.handler_tools = match theirs.capabilities.tools {
            Some(_) => HandlerTools::Beside,
            None => HandlerTools::None,
        };
        let config = &mut settings.config;
        config.capabilities = with_tools_and_logging(theirs.capabilities);
        config.protocol_version = theirs.protocol_version;
        config.meta = theirs.meta;
        config.instructions = config.instructions.take().or(theirs.instructions);
        let (info, theirs) = (&mut config.server_info, theirs.server_info);
        info.title = info.title.take().or(theirs.title);
        info.description = info.description.take().or(theirs.description);
        info.icons = info.icons.take().or(theirs.icons);
        info.website_url = info.website_url.take().or(theirs.website_url);
        Server {
            live: self.live,
            context: self.context,
            handler,
            settings: self.settings,
            session: self.session,
            handler_route: self.handler_route,
            new_context: self.new_context,
            context_as_handler: None,
        }
    }
}

#[cfg(feature = "adopt")]
#[allow(
    clippy::mismatching_type_param_order,
    reason = "the handler is the context too"
)]
impl<H: ServerHandler> Server<H, H> {
    /// An existing rmcp server, whose calls are checked by `tools` before it gets them.
    ///
    /// The handler stays in charge. The listing is that of its `list_tools`, with its pages and
    /// cache hints, and an [adopted](crate::adopt) tool is called through its `call_tool`. It gives
    /// the server's name, version and instructions, and answers all that is not about tools.
    ///
    /// If it lists a tool with another schema than the router's, a call is held to the listed one.
    /// `list_tools` then runs for each such call, and also before a first call that no listing
    /// has preceded. A schema that only the handler has, and that cannot be enforced, refuses nothing.
    ///
    /// Any other tool in `tools` is listed first, and has the handler as its context. A tool that
    /// only the handler lists is checked too, under the hooks and filters of `tools`. To keep one
    /// of the handler's tools from being served, use [`Toolset::without`] or [`Toolset::filter`].
    ///
    /// Serving it over HTTP needs [`with_session_context`](Self::with_session_context), or else
    /// `with_shared_context`.
    pub fn from_handler(handler: H, tools: Toolset<H>) -> Self {
        let info = handler.get_info().server_info;
        let server = Server::new(&info.name, &info.version, tools, handler);
        let handler = server.context.clone();
        let mut server = server.with_shared_handler(handler);
        server.context_as_handler = Some(Arc::clone);
        server.handler_route =
            Some(|handler, parameters, request| Box::pin(handler.call_tool(parameters, request)));
        server.set(|settings| settings.handler_tools = HandlerTools::Adopted)
    }
}

impl<C: Send + Sync + 'static, H> Server<C, H> {
    /// Sets what clients may tell the model about the server as a whole.
    #[must_use]
    pub fn with_instructions(self, instructions: &str) -> Self {
        self.set(|settings| settings.config.instructions = Some(instructions.to_owned()))
    }

    /// Changes how the server presents itself to people: its title, description, icons and website.
    ///
    /// ```
    /// # use contract_core::Toolset;
    /// # use contract_rmcp::Server;
    /// let server = Server::new("files", "1.0.0", Toolset::new(), ())
    ///     .with_info(|info| info.with_title("Files").with_website_url("https://example.com"));
    /// ```
    #[must_use]
    pub fn with_info(self, change: impl FnOnce(Implementation) -> Implementation) -> Self {
        self.set(|Settings { config, .. }| config.server_info = change(config.server_info.clone()))
    }

    /// Lists the tools in the [portable](ListingOptions::portable) form, which the strictest common
    /// clients take. Calls are checked as before. `contract export --to mcp --portable` prints the
    /// losses, as does `Catalog::listing_with`.
    #[must_use]
    pub fn with_portable_listing(self) -> Self {
        self.set(|settings| settings.listing = settings.listing.portable())
    }

    /// Gives each HTTP session a context of its own, as the factory of rmcp's
    /// `StreamableHttpService` does. Without this, all clients share the one context.
    ///
    /// Use it if the context holds anything that belongs to one client, such as a connection that
    /// a tool opens. Revision 2026-07-28 has no sessions, so there each request gets a new context.
    /// `new_context` is called for every clone of the server, and should be cheap.
    ///
    /// ```
    /// # use contract_core::Toolset;
    /// # use contract_rmcp::Server;
    /// #[derive(Default)]
    /// struct Cart(std::sync::Mutex<Vec<String>>);
    ///
    /// let server = Server::new("shop", "1.0.0", Toolset::new(), Cart::default())
    ///     .with_session_context(Cart::default);
    /// ```
    #[must_use]
    #[doc(alias = "service_factory")]
    pub fn with_session_context(
        mut self,
        new_context: impl Fn() -> C + Send + Sync + 'static,
    ) -> Self {
        self.new_context = Some(Arc::new(new_context));
        self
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
    /// rmcp checks `Mcp-Param-*` headers before the caller is known, so a mismatch can show that a
    /// hidden tool with an `x-mcp-header` exists.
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

    /// Sets how many calls may wait for a person's reply on 2026-07-28, and for how long. The
    /// defaults are 256 in a process, and an hour. Together they may keep 64 MiB of requests.
    ///
    /// A call whose time is up is cancelled. At the limit, so is the oldest call if it has waited
    /// for a minute; otherwise the new [`ask`](Call::ask) fails.
    #[must_use]
    pub fn with_waiting_limits(self, max_calls: usize, max_time: Duration) -> Self {
        self.set(|settings| settings.waiting = WaitingCalls::new(max_calls, max_time))
    }

    /// Makes this server one of several replicas that share `key`, any of which may get the reply
    /// to a question on 2026-07-28.
    ///
    /// No call waits then. It ends at its question and starts again with each reply, so hooks and
    /// tool repeat whatever they did before asking. A reply counts only for the message and form
    /// that were shown. Earlier replies travel through the client, signed with `key` but not
    /// encrypted, and can be sent more than once for an hour.
    #[must_use]
    pub fn with_state_key(self, key: [u8; 32]) -> Self {
        self.set(|settings| settings.state_codec = Some(RequestStateCodec::new_unchecked(key)))
    }

    /// The handle by which to change the tools while they are served.
    pub fn tools(&self) -> LiveTools<C> {
        self.live.clone()
    }

    pub(crate) fn set(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.settings));
        self
    }
}

/// The server for one more connection.
impl<C, H> Clone for Server<C, H> {
    fn clone(&self) -> Self {
        let context = match &self.new_context {
            Some(new_context) => Arc::new(new_context()),
            None => self.context.clone(),
        };
        let handler = match self.context_as_handler {
            Some(as_handler) => as_handler(&context),
            None => self.handler.clone(),
        };
        Self {
            live: self.live.clone(),
            context,
            handler,
            settings: self.settings.clone(),
            session: Session::new(),
            handler_route: self.handler_route,
            new_context: self.new_context.clone(),
            context_as_handler: self.context_as_handler,
        }
    }
}
