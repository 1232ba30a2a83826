//! How far one call of a pending turn has come.

use serde_json::Value;

use super::WaitsFor;
use super::journal::ScriptState;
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
    Started {
        note_of_edit: Option<String>,
    },
    /// The call runs a script, which is replayed up to where it was.
    Script(Box<ScriptState>),
    /// Holds the call's result, in the turn's dialect.
    Finished(Value),
}

impl CallState {
    /// The states that a person may decide on: this one, or those of a script's calls.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Script(script) => script.calls.iter().map(|call| &call.state).collect(),
            other => vec![other],
        }
    }

    pub(super) fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Script(script) => script
                .calls
                .iter_mut()
                .map(|call| &mut call.state)
                .collect(),
            other => vec![other],
        }
    }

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
