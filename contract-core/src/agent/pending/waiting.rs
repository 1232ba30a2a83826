//! A call that waits, as the person who decides on it sees it.

use std::fmt;

use serde_json::Value;

use super::shown::ShownCall;
use crate::agent::provider::ToolCall;
use crate::issue::{Invalid, printable, quote};

/// A call that waits: what to show a person, and the key to answer under.
///
/// ```
/// # use contract_core::Pending;
/// fn show(pending: &Pending) {
///     for waiting in pending.waiting() {
///         println!("{}: {waiting}", waiting.key());
///     }
/// }
/// ```
#[derive(Clone, PartialEq)]
pub struct Waiting {
    pub(super) call: ToolCall,
    pub(super) shown: ShownCall,
    pub(super) waits_for: WaitsFor,
}

/// Why a call waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitsFor {
    /// A person must approve or deny the call.
    Approval,
    /// Its tool or a hook [asked](crate::Call::ask) a question, and the host postponed it. When the
    /// turn is next advanced, the call runs again from its start.
    Reply,
    /// The call is approved, but its tool is not in the toolset, or its server is away. It is tried
    /// again whenever the turn is advanced. Deny it to give up.
    Tool,
}

impl Waiting {
    /// What `approve` and `deny` take. It stands for this one call of this one turn, with these
    /// arguments and this contract, so it can be sent to a person and back.
    #[must_use]
    pub fn key(&self) -> &str {
        &self.shown.key
    }

    /// The call as the model made it. For a call that a script makes, this is the script's.
    #[must_use]
    pub fn call(&self) -> &ToolCall {
        &self.call
    }

    /// The tool's own name, which a listing may have replaced for the model.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.shown.name
    }

    /// What the tool will get, less the defaults that are secret. An
    /// [edit](crate::Pending::approve_edited) starts from this.
    #[must_use]
    pub fn arguments(&self) -> &Value {
        &self.shown.arguments
    }

    /// What the tool will get, with each `secret` value masked.
    #[must_use]
    pub fn masked_arguments(&self) -> &Value {
        &self.shown.masked
    }

    /// Why the call waits.
    #[must_use]
    pub fn waits_for(&self) -> WaitsFor {
        self.waits_for
    }
}

/// The tool's name and the [masked arguments](Self::masked_arguments), whole, to show a person.
/// Characters that could steer a terminal or hide text are escaped.
impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |text: &str| printable(text, usize::MAX);
        let json = format!("{:#}", self.masked_arguments());
        let lines: Vec<_> = json.split('\n').map(escaped).collect();
        write!(f, "{} with {}", escaped(self.name()), lines.join("\n"))
    }
}

impl fmt::Debug for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, arguments) = (self.name(), self.masked_arguments());
        write!(f, "{name}({arguments}) waits for {:?}", self.waits_for)
    }
}

/// Why a person's decision was not taken. The call is as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ApprovalError {
    /// No call waits under this key: it was decided, its tool has changed, or it is another turn's.
    NotWaiting(String),
    /// The tool of this name is not in the toolset, or its server is away.
    ToolIsAway(String),
    /// The edited arguments break the tool's contract.
    Invalid(Invalid),
    /// The edit was made from the masked arguments, so the tool would get the mask for a secret.
    Masked,
}

impl fmt::Display for ApprovalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotWaiting(key) => write!(
                f,
                "no call waits under the key {}: it was decided, or its tool has changed",
                quote(key)
            ),
            Self::ToolIsAway(name) => write!(
                f,
                "the tool {} is away: go on when it is back, or deny the call",
                quote(name)
            ),
            Self::Invalid(invalid) => invalid.fmt(f),
            Self::Masked => f.write_str(
                "the edited arguments have a mask in place of a secret: edit the unmasked ones",
            ),
        }
    }
}

impl std::error::Error for ApprovalError {}
