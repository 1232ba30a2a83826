//! How far one call of a pending turn has come.

use serde_json::Value;

use crate::agent::turn::Checksum;
use crate::shape::{Shape, canonical};
use crate::tools::Proposal;
use crate::tools::catalog::Definition;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CallState {
    New,
    AwaitsApproval(ShownCall),
    Approved(ShownCall),
    /// A person refused the call, for this reason.
    Denied(String),
    /// The call asked a question, which its host could not answer yet.
    Postponed {
        shown: ShownCall,
        is_approved: bool,
    },
    /// Outside a running `advance`, this means that the call was interrupted.
    Started,
    /// Holds the call's result, in the turn's dialect.
    Finished(Value),
}

impl CallState {
    /// What to show, if the call waits for a person.
    pub(super) fn awaited(&self) -> Option<&ShownCall> {
        match self {
            Self::AwaitsApproval(shown) | Self::Postponed { shown, .. } => Some(shown),
            _ => None,
        }
    }
}

/// What a person is shown of a call, and so what an approval covers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShownCall {
    pub name: String,
    pub arguments: Value,
    pub masked: Value,
    /// The [`contract_checksum`] of the tool.
    pub contract: String,
}

impl ShownCall {
    pub(super) fn of(proposal: &Proposal<'_>) -> Self {
        Self {
            name: proposal.definition().name().to_owned(),
            arguments: proposal.arguments().clone(),
            masked: proposal.masked_arguments(),
            contract: contract_checksum(proposal.definition()),
        }
    }

    pub(super) fn key(&self, position: usize) -> String {
        let sum = Checksum::EMPTY
            .with(&self.contract)
            .with(&canonical(&self.arguments));
        format!("{position}-{:016x}", sum.value())
    }

    /// Whether `proposal` is the call that was shown.
    pub(super) fn matches(&self, proposal: &Proposal<'_>) -> bool {
        canonical(&self.arguments) == canonical(proposal.arguments())
            && self.has_contract_of(proposal)
    }

    pub(super) fn has_contract_of(&self, proposal: &Proposal<'_>) -> bool {
        self.contract == contract_checksum(proposal.definition())
    }
}

/// Changes with a tool's name, description, hints or schemas.
fn contract_checksum(tool: &Definition) -> String {
    let hints = tool.hints();
    let hints = [
        hints.read_only,
        hints.destructive,
        hints.idempotent,
        hints.open_world,
    ];
    let parts = serde_json::json!([
        tool.name(),
        tool.description(),
        hints,
        tool.input().to_schema(),
        tool.output().map(Shape::to_schema),
    ]);
    format!("{:016x}", Checksum::EMPTY.with(&canonical(&parts)).value())
}
