//! How far one call of a pending turn has come.

use serde_json::Value;

use super::WaitsFor;
use super::shown::ShownCall;

#[derive(Clone, PartialEq)]
pub(crate) enum CallState {
    New,
    AwaitsApproval(ShownCall),
    Approved(ShownCall),
    /// The call is approved, and its tool was missing or its server away.
    AwaitsTool(ShownCall),
    /// A person refused the call, for this reason.
    Denied(String),
    /// The call asked a question, which its host could not answer yet.
    Postponed {
        shown: ShownCall,
        is_approved: bool,
    },
    /// In a turn that is not being advanced, this means that the call was interrupted.
    Started,
    /// Holds the call's result, in the turn's dialect.
    Finished(Value),
}

impl CallState {
    /// What to show, and what the call waits for, if it waits.
    pub(super) fn awaited(&self) -> Option<(&ShownCall, WaitsFor)> {
        match self {
            Self::AwaitsApproval(shown) => Some((shown, WaitsFor::Approval)),
            Self::Postponed { shown, .. } => Some((shown, WaitsFor::Reply)),
            Self::AwaitsTool(shown) => Some((shown, WaitsFor::Tool)),
            _ => None,
        }
    }
}
