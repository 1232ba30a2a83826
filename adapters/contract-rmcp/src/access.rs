//! Who is calling, and which tools they may see.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use contract_core::{Call, Definition, McpRevision};
use rmcp::model::Implementation;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Serialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::call::ArgumentText;
use crate::exchange::RmcpExchange;
use crate::{internal, lock};

/// The client behind an MCP request: its name, revision and HTTP headers.
///
/// A [`Call`] is one run of a tool, in any host. A `Caller` is the part that only MCP has, and
/// tools and hooks find it among the extensions of their `Call`.
///
/// ```
/// use contract_core::{Call, tool};
/// use contract_rmcp::Caller;
///
/// /// Say which language the user reads.
/// #[tool(read_only)]
/// fn language(#[call] call: &Call) -> Option<String> {
///     Some(call.extension::<Caller>()?.header("accept-language")?.to_owned())
/// }
/// ```
///
/// What takes the place of rmcp's `RequestContext`, where `call` is a `#[call]` parameter:
///
/// | During a call | With contract |
/// |---|---|
/// | `context.id`, `context.meta` | `call.id()`, `call.meta()` |
/// | `Extension(parts): Extension<Parts>` | `caller.header(name)`, `caller.http()` |
/// | `get_progress_token`, then `peer.notify_progress` | `call.progress(done, total, message)` |
/// | `set_level`, a check of it, then `peer.notify_logging_message` | `call.log(level, data)`, or `log_as` with a logger's name |
/// | `select!` on `context.ct` | `select!` on `call.cancelled()`, which gives the tool time to clean up |
/// | `tokio::time::timeout` | `#[tool(timeout = …)]`, `tools.with_timeout(…)` |
/// | `spawn_blocking` | a plain `fn` |
/// | `peer.elicit::<T>`, and `InputRequiredResult` with a `RequestStateCodec` | `call.ask::<T>(key, message)`, for both |
/// | anything else of `RequestContext` | `caller.request()` |
/// | `disable_route`, then `notify_tool_list_changed` | `server.tools().update(\|tools\| tools.without(name))` |
#[derive(Clone)]
#[doc(alias = "RequestContext", alias = "Peer", alias = "Parts")]
pub struct Caller(Arc<CallerParts>);

struct CallerParts {
    first: CallRequest,
    exchange: Mutex<RmcpExchange>,
}

/// One request of a call. On 2026-07-28 each reply to a question brings another.
struct CallRequest {
    /// Its token is that of the whole call.
    context: RequestContext<RoleServer>,
    next: OnceLock<Box<CallRequest>>,
}

impl CallRequest {
    fn new(context: RequestContext<RoleServer>) -> Self {
        let next = OnceLock::new();
        Self { context, next }
    }

    fn and_later(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |request| request.next.get().map(|next| &**next))
    }
}

impl Caller {
    /// The first HTTP header of this name, if it is ASCII text. There is none over stdio.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.http()?.headers.get(name)?.to_str().ok()
    }

    /// The head of the HTTP request, with the extensions that your middleware put there.
    pub fn http(&self) -> Option<&http::request::Parts> {
        self.request().extensions.get()
    }

    /// The name and version that the client gives itself, which nothing proves.
    pub fn client(&self) -> Option<Implementation> {
        self.request().client_info()
    }

    /// The revision of MCP that the client speaks.
    pub fn revision(&self) -> McpRevision {
        let version = self.request().protocol_version();
        version.map_or(McpRevision::V2025_11_25, |it| McpRevision::at(it.as_str()))
    }

    pub(crate) fn argument_text(&self) -> Option<&ArgumentText> {
        let over_stdio = self.request().extensions.get();
        over_stdio.or_else(|| self.http()?.extensions.get())
    }

    pub(crate) fn exchange(&self) -> MutexGuard<'_, RmcpExchange> {
        lock(&self.0.exchange)
    }

    /// rmcp's context of the call's latest request, with its peer and the call's cancellation token.
    pub fn request(&self) -> &RequestContext<RoleServer> {
        &self.latest().context
    }

    fn latest(&self) -> &CallRequest {
        self.0.first.and_later().last().unwrap_or(&self.0.first)
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &RequestContext<RoleServer>> {
        self.0.first.and_later().map(|request| &request.context)
    }

    /// Makes the request of `next` the latest of this call.
    pub(crate) fn continue_with(&self, next: &Self) {
        let (latest, mut context) = (self.latest(), next.request().clone());
        context.ct = latest.context.ct.clone();
        latest
            .next
            .get_or_init(|| Box::new(CallRequest::new(context)));
    }
}

/// Leaves out the headers, which may hold credentials.
impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller")
            .field("client", &self.client())
            .finish_non_exhaustive()
    }
}

/// One request, with its caller identified.
pub(crate) struct Incoming {
    pub caller: Caller,
    pub call: Call,
    /// The result of `with_identity`, as JSON. `None` if the server was given no such function.
    pub identity: Option<Value>,
    /// Cancelled when this request ends, which a call that waits for a reply outlasts.
    pub request_token: CancellationToken,
}

impl Incoming {
    pub fn new(mut request: RequestContext<RoleServer>) -> Self {
        let request_token = std::mem::take(&mut request.ct);
        let caller = Caller(Arc::new(CallerParts {
            first: CallRequest::new(request),
            exchange: Mutex::default(),
        }));
        let call = Call::new()
            .with_id(caller.request().id.to_string())
            .with_meta(caller.request().meta.0.0.clone())
            .with_extension(caller.clone());
        Self {
            caller,
            call,
            identity: None,
            request_token,
        }
    }

    /// The request as rmcp gave it, for the handler.
    pub fn request(&self) -> RequestContext<RoleServer> {
        let mut request = self.caller.request().clone();
        request.ct = self.request_token.clone();
        request
    }
}

type Identify = dyn Fn(Incoming) -> serde_json::Result<Incoming> + Send + Sync;
type Filter = dyn Fn(&Definition, &Call) -> bool + Send + Sync;

/// The functions given to `with_identity` and `with_filter`.
#[derive(Clone, Default)]
pub(crate) struct Access {
    identify: Option<Arc<Identify>>,
    pub filters: Vec<Arc<Filter>>,
}

impl Access {
    pub fn identify_by<T: Serialize + Send + Sync + 'static>(
        &mut self,
        identify: impl Fn(&Caller) -> Option<T> + Send + Sync + 'static,
    ) {
        self.identify = Some(Arc::new(move |mut incoming: Incoming| {
            let who = identify(&incoming.caller);
            incoming.identity = Some(serde_json::to_value(&who)?);
            if let Some(who) = who {
                incoming.call = incoming.call.with_extension(who);
            }
            Ok(incoming)
        }));
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn identify(&self, request: RequestContext<RoleServer>) -> Result<Incoming, ErrorData> {
        let incoming = Incoming::new(request);
        match &self.identify {
            Some(identify) => identify(incoming).map_err(internal),
            None => Ok(incoming),
        }
    }

    pub fn shows(&self, tool: &Definition, incoming: &Incoming) -> bool {
        self.filters.iter().all(|shows| shows(tool, &incoming.call))
    }
}
