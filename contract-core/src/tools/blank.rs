//! Blank arguments in a response that does not say how it ended. The model sent none, or they
//! were lost, so the call does not run.

use crate::issue::{Code, Invalid, Issue};

/// What the model is told of such a call.
pub(crate) fn unconfirmed_blank() -> Issue {
    Issue::new(Code::Truncated, "a finished call")
        .finding("no argument text, in a response that does not say how it ended")
        .advising("The tool did not run. Send the call again, with {} for no arguments.")
}

/// Whether nothing else stands against a call that is withheld for `reason`.
pub(crate) fn is_unconfirmed_blank(reason: &Invalid) -> bool {
    reason.issues() == [unconfirmed_blank()]
}
