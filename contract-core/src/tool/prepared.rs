//! A call between the decoding of its arguments and its run.

use std::fmt;
use std::ops::Deref;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::handler::{ArgKind, ErasedArgs};
use super::shown::SentArgs;
use super::{Call, Tool, Toolset};
use crate::catalog::{Definition, Outcome};
use crate::decode::{Decoded, Options};
use crate::issue::{Path, Repair};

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
    pub(super) set: &'t Toolset<C>,
    pub(super) tool: &'t Tool<C>,
    pub(super) proposal: Proposal<'t>,
}

/// All that a [`Prepared`] call shows, without the means to run it: what a [`Hook`](crate::Hook) sees.
pub struct Proposal<'t> {
    pub(super) definition: &'t Definition,
    /// The mutex makes this `Sync` for arguments that are only `Send`.
    args: Mutex<ErasedArgs>,
    /// What typed arguments are shown by. It is kept only if someone could ask.
    sent: Option<Box<(SentArgs, Options)>>,
    repairs: Vec<Repair>,
    ignored: Vec<Path>,
    shown: OnceLock<Box<Value>>,
}

impl<'t> Proposal<'t> {
    pub(super) fn new(
        definition: &'t Definition,
        decoded: Decoded<ErasedArgs>,
        sent: Option<(SentArgs, Options)>,
    ) -> Self {
        Self {
            definition,
            args: Mutex::new(decoded.value),
            sent: sent.map(Box::new),
            repairs: decoded.repairs,
            ignored: decoded.ignored,
            shown: OnceLock::new(),
        }
    }

    pub(super) fn into_decoded(self) -> Decoded<ErasedArgs> {
        let mut value = self
            .args
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(shown) = self.shown.into_inner() {
            value.keep_to(*shown);
        }
        Decoded {
            value,
            repairs: self.repairs,
            ignored: self.ignored,
            nulls_left_out: Vec::new(),
        }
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
                Some((sent, options)) => {
                    sent.shown(self.definition.input(), options, encoded, &self.ignored)
                }
                None => encoded.unwrap_or_default(),
            })
        })
    }

    /// The [arguments](Self::arguments) with each `secret` value masked, for a log.
    pub fn masked_arguments(&self) -> Value {
        self.definition.input().masked(self.arguments())
    }

    /// The slips in the arguments that were mended.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }

    /// The unknown keys that were skipped.
    pub fn ignored(&self) -> &[Path] {
        &self.ignored
    }
}

impl<C: ?Sized> Prepared<'_, C> {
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

impl<C: ?Sized> Tool<C> {
    pub(super) fn needs_sent_to_show(&self) -> bool {
        self.config.arguments == ArgKind::Typed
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
