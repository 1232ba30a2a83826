//! Who is calling, and which tools they may see.

use std::fmt;
use std::sync::Arc;

use contract_core::{Call, Definition, McpRevision};
use rmcp::model::Implementation;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Serialize;
use serde_json::Value;

use crate::internal;

/// What MCP tells of the client behind a request. Tools and hooks find it in their [`Call`].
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
#[derive(Clone)]
pub struct Caller(Arc<RequestContext<RoleServer>>);

impl Caller {
    /// The first HTTP header of this name, if it is ASCII text. There is none over stdio.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.http()?.headers.get(name)?.to_str().ok()
    }

    /// The head of the HTTP request, with the extensions that your middleware put there.
    pub fn http(&self) -> Option<&http::request::Parts> {
        self.0.extensions.get()
    }

    /// The name and version that the client gives itself, which nothing proves.
    pub fn client(&self) -> Option<Implementation> {
        self.0.client_info()
    }

    /// The revision of MCP that the client speaks.
    pub fn revision(&self) -> McpRevision {
        let version = self.0.protocol_version();
        version.map_or(McpRevision::V2025_11_25, |it| McpRevision::at(it.as_str()))
    }

    /// rmcp's own view of the request, for all else.
    pub fn request(&self) -> &RequestContext<RoleServer> {
        &self.0
    }
}

/// Without the headers, which may hold credentials.
impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller")
            .field("client", &self.client())
            .finish_non_exhaustive()
    }
}

/// One request, with its caller identified.
pub(crate) struct Visit {
    pub caller: Caller,
    pub call: Call,
    /// `None` if the server has no way to tell its callers apart.
    pub identity: Option<Value>,
}

impl Visit {
    pub fn new(request: RequestContext<RoleServer>) -> Self {
        let caller = Caller(Arc::new(request));
        let call = Call::new()
            .with_id(caller.0.id.to_string())
            .with_meta(caller.0.meta.0.0.clone())
            .with_extension(caller.clone());
        Self {
            caller,
            call,
            identity: None,
        }
    }
}

type Identify = dyn Fn(Visit) -> serde_json::Result<Visit> + Send + Sync;
type Filter = dyn Fn(&Definition, &Call) -> bool + Send + Sync;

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
        self.identify = Some(Arc::new(move |visit: Visit| {
            let who = identify(&visit.caller);
            Ok(Visit {
                identity: Some(serde_json::to_value(&who)?),
                call: who.into_iter().fold(visit.call, Call::with_extension),
                caller: visit.caller,
            })
        }));
    }

    pub fn admit(&self, request: RequestContext<RoleServer>) -> Result<Visit, ErrorData> {
        let visit = Visit::new(request);
        match &self.identify {
            Some(identify) => identify(visit).map_err(internal),
            None => Ok(visit),
        }
    }

    pub fn shows(&self, tool: &Definition, visit: &Visit) -> bool {
        self.filters.iter().all(|shows| shows(tool, &visit.call))
    }
}
