//! The context of one call: who is calling, cancellation, and the way back to the person.

mod ask;
mod cancel;
mod form;
mod host;

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

pub use self::ask::{AskError, Question};
use self::cancel::{Cancellation, GraceRequest};
use self::host::DynHost;
pub use self::host::{Host, Level, Reported};
use crate::issue::Path;

type AnyValue = Arc<dyn Any + Send + Sync>;

/// The context of one running call: who is calling, cancellation, progress, the log, and a way to ask.
///
/// A tool gets it through a `#[call]` parameter, which is no part of the schema. Clones are cheap
/// and stand for the same call. Without a [`Host`], progress and log messages go nowhere.
///
/// ```
/// use contract_core::Call;
/// use contract_core::prelude::*;
///
/// /// Count to a number.
/// #[tool]
/// async fn count(to: u8, #[call] call: &Call) -> u8 {
///     for done in 1..=to {
///         call.progress(done.into(), Some(to.into()), "counting").await;
///     }
///     to
/// }
///
/// # pollster::block_on(async {
/// let (tools, call) = (Toolset::new().with(count_tool())?, Call::new());
/// assert_eq!(tools.call_with(&(), "count", r#"{"to": 3}"#, &call).await.text(), "3");
/// call.cancel();
/// assert_eq!(tools.call_with(&(), "count", r#"{"to": 3}"#, &call).await.as_str(), "cancelled");
/// # Ok::<(), contract_core::CatalogError>(()) }).unwrap();
/// ```
#[doc(alias("RequestContext", "RunContext", "ToolContext", "CancellationToken"))]
#[derive(Clone, Default)]
pub struct Call {
    info: Arc<CallInfo>,
    state: Arc<RunState>,
    /// Set on the handle that a tool with a timeout gets.
    deadline: Option<Instant>,
    /// Set on the handle that an async tool gets.
    grace: Option<Arc<GraceRequest>>,
    /// Set on the handle that a tool gets, if its arguments had nulls that were taken for absent.
    nulls_left_out: Option<Arc<[Path]>>,
}

/// What the caller sets before the call starts.
#[derive(Clone, Default)]
struct CallInfo {
    id: Option<String>,
    idempotency_key: Option<String>,
    meta: Map<String, Value>,
    extensions: Vec<AnyValue>,
    host: Option<Arc<dyn DynHost>>,
    parent: Option<Call>,
}

/// What changes while the call runs.
#[derive(Default)]
struct RunState {
    /// Shared by the calls of one turn.
    cancellation: Arc<Cancellation>,
    is_postponed: AtomicBool,
    error: Mutex<Option<AnyValue>>,
    /// Time that does not count towards the tool's timeout. `None` if it has none.
    time_lost: Mutex<Option<Duration>>,
    /// Whether the tool's function was called, which an outcome from a hook does not tell.
    has_started: AtomicBool,
    /// Where a script keeps what it has done, if it is saved with its turn.
    journal: OnceLock<AnyValue>,
}

/// Stands in when no tool, hook or caller can see the `Call`, which saves allocating one.
static PLACEHOLDER: LazyLock<Call> = LazyLock::new(Call::new);

impl Call {
    /// A call with no id, no metadata and no host.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the id.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.info).id = Some(id.into());
        self
    }

    /// Sets the metadata.
    #[must_use]
    pub fn with_meta(mut self, meta: Map<String, Value>) -> Self {
        Arc::make_mut(&mut self.info).meta = meta;
        self
    }

    /// Adds a value that tools and hooks find by its type, such as who is calling.
    #[must_use]
    pub fn with_extension<T: Any + Send + Sync>(mut self, value: T) -> Self {
        Arc::make_mut(&mut self.info)
            .extensions
            .push(Arc::new(value));
        self
    }

    /// Sets where progress, log messages and questions go.
    #[must_use]
    pub fn with_host(mut self, host: impl Host) -> Self {
        Arc::make_mut(&mut self.info).host = Some(Arc::new(host));
        self
    }

    /// The id of the MCP request, or the one that the provider gave the call. Where the provider
    /// gives none, as Gemini may, it is the [idempotency key](Self::idempotency_key).
    pub fn id(&self) -> Option<&str> {
        self.info.id.as_deref().or(self.idempotency_key())
    }

    /// A name for this call of a model's turn that no other call has, and that stays the same when
    /// the turn is saved and resumed. Send it to a service that must act only once. A provider's
    /// [id](Self::id) will not do for that: some servers count from `call_0` in every turn.
    ///
    /// `None` if the call is no part of a turn.
    pub fn idempotency_key(&self) -> Option<&str> {
        self.info.idempotency_key.as_deref()
    }

    /// The call of the script that made this call, in code mode.
    #[must_use]
    pub fn parent(&self) -> Option<&Self> {
        self.info.parent.as_ref()
    }

    /// What the client sent beside the arguments: MCP's `_meta`.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.info.meta
    }

    /// The value of this type that was added last.
    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.info
            .extensions
            .iter()
            .rev()
            .find_map(|value| value.downcast_ref())
    }

    /// The error that the tool returned, as its own type: for a log or a status code.
    ///
    /// The error is kept if it is `Send` and `Sync` and its type names no lifetime or type parameter.
    ///
    /// ```
    /// use contract_core::Call;
    /// use contract_core::prelude::*;
    /// use std::io::{Error, ErrorKind};
    ///
    /// /// Read the notes.
    /// #[tool]
    /// fn notes() -> Result<String, Error> {
    ///     Err(ErrorKind::NotFound.into())
    /// }
    ///
    /// # pollster::block_on(async {
    /// let (tools, call) = (Toolset::new().with(notes_tool())?, Call::new());
    /// assert_eq!(tools.call_with(&(), "notes", "{}", &call).await.as_str(), "tool_error");
    /// assert_eq!(call.error::<Error>().unwrap().kind(), ErrorKind::NotFound);
    /// # Ok::<(), contract_core::CatalogError>(()) }).unwrap();
    /// ```
    pub fn error<E: Any + Send + Sync>(&self) -> Option<Arc<E>> {
        let error = self
            .state
            .error
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        error.clone()?.downcast().ok()
    }

    /// The properties that were sent as `null` and taken for absent, as their schema allows no
    /// null. A tool for which null means "clear this field" reads them here.
    ///
    /// ```
    /// use contract_core::{Call, Definition, Shape, Tool, Toolset};
    /// use serde_json::{Value, json};
    ///
    /// async fn update(_: &(), _: Value, call: &Call) -> Result<Value, String> {
    ///     Ok(call.nulls_left_out().iter().map(|path| format!("cleared {path}")).collect())
    /// }
    ///
    /// let input = Shape::from_schema(&json!({"type": "object", "properties": {"note": {"type": "string"}}}))?;
    /// let tools = Toolset::new().with(Tool::from_json_fn(Definition::new("update", "Update.", input), update))?;
    /// let outcome = pollster::block_on(tools.call(&(), "update", r#"{"note": null}"#));
    /// assert_eq!(outcome.text(), r#"["cleared /note"]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn nulls_left_out(&self) -> &[Path] {
        self.nulls_left_out.as_deref().unwrap_or_default()
    }

    /// The handle to give a tool that has `timeout` from now, or `None` if this handle will do.
    pub(super) fn for_tool(&self, timeout: Option<Duration>, nulls: Vec<Path>) -> Option<Self> {
        let differs = timeout.is_some() || !nulls.is_empty() || self.nulls_left_out.is_some();
        (differs && !self.is_placeholder()).then(|| {
            if timeout.is_some() {
                self.time_lost().get_or_insert_default();
            }
            let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
            Self {
                deadline: deadline.into_iter().chain(self.deadline).min(),
                nulls_left_out: (!nulls.is_empty()).then(|| nulls.into()),
                ..self.clone()
            }
        })
    }

    /// The handle for one run of a tool that may ask for a grace time.
    pub(super) fn with_own_grace(mut self) -> Self {
        self.grace = Some(GraceRequest::inside(self.grace.take()));
        self
    }

    pub(super) fn placeholder() -> &'static Self {
        &PLACEHOLDER
    }

    pub(super) fn is_placeholder(&self) -> bool {
        std::ptr::eq(self, Self::placeholder())
    }

    pub(super) fn store_error(&self, error: Option<AnyValue>) {
        if !self.is_placeholder() {
            *self
                .state
                .error
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = error;
        }
    }

    /// Clears what an earlier run with this `Call` has stored.
    pub(super) fn reset(&self) {
        self.store_error(None);
        self.state.is_postponed.store(false, Ordering::Relaxed);
    }

    pub(super) fn host_address(&self) -> Option<*const ()> {
        let host = self.info.host.as_ref()?;
        Some(Arc::as_ptr(host).cast())
    }

    pub(crate) fn has_host(&self) -> bool {
        self.info.host.is_some()
    }

    pub(super) fn is_postponed(&self) -> bool {
        self.state.is_postponed.load(Ordering::Relaxed)
    }

    /// A `Call` for one tool call of a turn. It has its own id and error, and shares the rest.
    pub(crate) fn for_call_in_turn(&self, id: Option<&str>, idempotency_key: String) -> Self {
        self.with_own_state(CallInfo {
            id: id.map(str::to_owned),
            idempotency_key: Some(idempotency_key),
            parent: None,
            ..CallInfo::clone(&self.info)
        })
    }

    /// A `Call` for one call of the script that this call runs. A replay gives it the same names.
    pub(crate) fn for_call_in_script(&self, number: usize) -> Self {
        let numbered = |name: &str| format!("{name}.{number}");
        self.with_own_state(CallInfo {
            id: self.id().map(numbered),
            idempotency_key: self.idempotency_key().map(numbered),
            parent: Some(self.clone()),
            ..CallInfo::clone(&self.info)
        })
    }

    pub(super) fn mark_started(&self) {
        if self.info.parent.is_some() {
            self.state.has_started.store(true, Ordering::Relaxed);
        }
    }

    /// Whether the tool of a script's call has started.
    pub(crate) fn has_started(&self) -> bool {
        self.state.has_started.load(Ordering::Relaxed)
    }

    pub(crate) fn set_journal(&self, journal: AnyValue) {
        self.state.journal.get_or_init(|| journal);
    }

    pub(crate) fn journal<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.state.journal.get()?.clone().downcast().ok()
    }

    fn with_own_state(&self, info: CallInfo) -> Self {
        let state = RunState {
            cancellation: self.state.cancellation.clone(),
            ..RunState::default()
        };
        Self {
            info: Arc::new(info),
            state: Arc::new(state),
            deadline: self.deadline(),
            ..self.clone()
        }
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}
