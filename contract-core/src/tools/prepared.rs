//! A call between the decoding of its arguments and its run.

use std::fmt;
use std::ops::Deref;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::handler::ErasedArgs;
use super::shown::SentArgs;
use super::{Call, Tool, Toolset};
use crate::decode::{Decoded, Options};
use crate::issue::Repair;
use crate::shape::Secrets;
use crate::tools::catalog::Definition;
use crate::tools::outcome::Outcome;

/// A call whose arguments are valid, and which has not run. It derefs to its [`Proposal`].
///
/// ```
/// use contract_core::prelude::*;
/// use serde_json::json;
///
/// /// Delete old backups.
/// #[tool(destructive, lenient)]
/// fn prune(keep: u8, #[contract(default = false)] dry_run: bool) -> u8 { keep }
///
/// let tools = Toolset::new().with(prune_tool())?;
/// let prepared = tools.prepare("prune", r#"{"keep": "3"}"#).unwrap();
/// assert_eq!(prepared.arguments(), &json!({"keep": 3, "dry_run": false}));
/// assert_eq!(prepared.repairs().len(), 1);
/// assert_eq!(pollster::block_on(prepared.run(&())).text(), "3");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[must_use = "nothing runs until `run` is awaited"]
pub struct Prepared<'t, C: ?Sized = ()> {
    pub(crate) set: &'t Toolset<C>,
    pub(crate) tool: &'t Tool<C>,
    pub(crate) proposal: Proposal<'t>,
    pub(crate) needs_approval: bool,
}

/// All that a [`Prepared`] call shows, without the means to run it: what a [`Hook`](crate::Hook) sees.
///
/// ```
/// use contract_core::Proposal;
/// use contract_core::prelude::*;
///
/// /// Log in.
/// #[tool]
/// fn log_in(user: String, #[contract(secret)] password: String) {}
///
/// fn log_line(proposal: &Proposal<'_>) -> String {
///     format!("{} {}", proposal.definition().name(), proposal.masked_arguments())
/// }
///
/// let tools: Toolset = Toolset::new().with(log_in_tool())?;
/// let prepared = tools.prepare("log_in", r#"{"user": "ada", "password": "hunter2"}"#).unwrap();
/// assert!(!log_line(&prepared).contains("hunter2"));
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
pub struct Proposal<'t> {
    pub(crate) definition: &'t Definition,
    /// The mutex makes this `Sync` for arguments that are only `Send`.
    args: Mutex<ErasedArgs>,
    /// The input of typed arguments, which `arguments` needs. It is kept only if someone can call that.
    sent: Option<Box<(SentArgs, Options)>>,
    /// The repairs and the keys that were skipped.
    report: Decoded<()>,
    shown: OnceLock<Box<Value>>,
}

impl<'t> Proposal<'t> {
    pub(crate) fn new(
        definition: &'t Definition,
        decoded: Decoded<ErasedArgs>,
        sent: Option<(SentArgs, Options)>,
    ) -> Self {
        let mut args = None;
        let report = decoded.map(|value| args = Some(value));
        Self {
            definition,
            args: Mutex::new(args.expect("`map` has called its closure")),
            sent: sent.map(Box::new),
            report,
            shown: OnceLock::new(),
        }
    }

    /// The same call, as a hook that knows the tool under another definition sees it.
    pub(crate) fn with_definition(self, definition: &Definition) -> Proposal<'_> {
        let Self {
            args,
            sent,
            report,
            shown,
            ..
        } = self;
        Proposal {
            definition,
            args,
            sent,
            report,
            shown,
        }
    }

    /// What the model must be told of the arguments that had no effect.
    pub(crate) fn note(&self) -> Option<String> {
        let is_forwarded = self.definition.for_providers.is_forwarded;
        let nulls = is_forwarded
            .then(|| self.report.unsent_nulls_note())
            .flatten();
        match (self.report.unknown_keys_note(), nulls) {
            (Some(keys), Some(nulls)) => Some(format!("{keys}\n{nulls}")),
            (keys, nulls) => keys.or(nulls),
        }
    }

    /// The secrets that the function will get, defaults included, if its input has any.
    pub(super) fn secrets(&self) -> Option<Box<Secrets>> {
        let input = self.definition.input();
        input.holds_secret().then(|| {
            let mut secrets = input.secrets_in(self.arguments());
            input.add_secret_defaults(&mut secrets);
            Box::new(secrets)
        })
    }

    pub(crate) fn into_decoded(self) -> Decoded<ErasedArgs> {
        let mut value = self
            .args
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(shown) = self.shown.into_inner() {
            value.keep_to(*shown);
        }
        self.report.map(|()| value)
    }

    /// The tool's name, hints and contract.
    pub fn definition(&self) -> &'t Definition {
        self.definition
    }

    /// What the function will get: repaired, with defaults filled in and skipped keys gone.
    /// Preparing this value gives it again, with no repairs, so an approval can be stored.
    ///
    /// A default that could not be sent, as it breaks its own constraints, is left out. An integer
    /// of more than 64 bits is shown as a string of its digits.
    pub fn arguments(&self) -> &Value {
        self.shown.get_or_init(|| {
            let args = self.args.lock().unwrap_or_else(PoisonError::into_inner);
            let encoded = (args.encode)(&*args.value);
            Box::new(match self.sent.as_deref() {
                Some((sent, options)) => sent.shown(
                    self.definition.input(),
                    options,
                    encoded,
                    &self.report.ignored,
                ),
                None => encoded.unwrap_or_default(),
            })
        })
    }

    /// The [arguments](Self::arguments) with each `secret` value masked, for a log.
    pub fn masked_arguments(&self) -> Value {
        self.definition.input().masked(self.arguments())
    }

    /// The slips in the arguments that were repaired.
    pub fn repairs(&self) -> &[Repair] {
        &self.report.repairs
    }
}

impl<C: ?Sized> Prepared<'_, C> {
    /// Whether the toolset [asks for approval](Toolset::with_approval) of this call. Until it is
    /// [approved](Self::approve), running the call denies it.
    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }

    /// Asks the rules again, since those that look at the context have so far had to say yes.
    pub(crate) fn in_context(mut self, context: &C) -> Self {
        if self.needs_approval {
            (self.proposal, self.needs_approval) =
                (self.set).apply_approval_rules(Some(context), self.tool, self.proposal);
        }
        self
    }

    /// Says that a person has approved the call. Hooks may still deny it.
    pub fn approve(self) -> Self {
        Self {
            needs_approval: false,
            ..self
        }
    }

    /// Takes the call through the toolset's hooks, runs the tool and checks its output.
    pub async fn run(self, context: &C) -> Outcome {
        let (set, name) = (self.set, self.definition.name());
        set.finish(context, name, Ok(self), None).await
    }

    /// [`run`](Self::run), with a [`Call`] to cancel it by or to reach a person through.
    pub async fn run_with(self, context: &C, call: &Call) -> Outcome {
        let (set, name) = (self.set, self.definition.name());
        set.finish(context, name, Ok(self), Some(call)).await
    }
}

impl<'t, C: ?Sized> Deref for Prepared<'t, C> {
    type Target = Proposal<'t>;

    fn deref(&self) -> &Proposal<'t> {
        &self.proposal
    }
}

impl fmt::Debug for Proposal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.definition.name(), self.masked_arguments())
    }
}

impl<C: ?Sized> fmt::Debug for Prepared<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.proposal.fmt(f)
    }
}
