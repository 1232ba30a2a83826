//! Why a call may not run, and what the model is told about it.

use super::{Ending, ToolCall};
use crate::issue::{Code, Invalid, Issue, quote};
use crate::tools::blank::unconfirmed_blank;

/// Why a call's arguments are withheld.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// The call was or may have been cut off, or the turn's ending voids it.
    Cut,
    /// Blank arguments in a whole response: the model sent none, or they were lost.
    Unconfirmed,
    /// The call's pieces can be joined in more than one way.
    Ambiguous,
    /// The call is to a tool in another namespace, or of a kind that we do not run.
    NotOurs,
    /// The tool is only for an MCP App to call.
    NotForModel,
    /// The call was written as text, and breaks its format.
    BrokenText,
    /// The call has no arguments, and the turn's text has what look like them.
    ArgumentsInText,
}

const SEND_AGAIN: &str = "The tool did not run. Send the call again.";
const SEND_LESS: &str = "The tool did not run. Send the call again with less in it: shorter \
    values, fewer calls at once, or the work split over several calls.";

impl ToolCall {
    /// Makes every way of calling a tool refuse this call, unless an earlier doubt already does.
    pub(crate) fn withhold(&mut self, doubt: Doubt, ending: Ending) {
        if self.withheld.is_none() {
            self.withheld = Some((doubt, Invalid::of(self.issue_for(doubt, ending))));
        }
    }

    fn issue_for(&self, doubt: Doubt, ending: Ending) -> Issue {
        let cut = |found: &'static str, advice: &'static str| {
            Issue::new(Code::Truncated, "a finished call")
                .finding(found)
                .advising(advice)
        };
        match (doubt, ending) {
            (Doubt::Cut, Ending::OutOfTokens) => cut(
                "that your output ran out of tokens while you wrote it",
                SEND_LESS,
            ),
            (Doubt::Cut, Ending::Refused) => cut(
                "that the response was stopped while you wrote it",
                "The tool did not run.",
            ),
            (Doubt::Cut, Ending::MalformedCall) => cut(
                "one that the provider could not parse, perhaps as it was cut off",
                SEND_LESS,
            ),
            (Doubt::Cut, _) => cut(
                "that your output ran out or was cut off before its end",
                SEND_LESS,
            ),
            (Doubt::Unconfirmed, _) => unconfirmed_blank(),
            (Doubt::Ambiguous, _) => Issue::new(Code::Syntax, "one name and one set of arguments")
                .finding("pieces that can be read in more than one way")
                .advising(SEND_AGAIN),
            (Doubt::NotForModel, _) => Issue::new(Code::Custom, "this tool is not available here")
                .advising("Nothing ran. Call one of the listed functions."),
            (Doubt::BrokenText, _) => Issue::new(Code::Syntax, "a whole tool call")
                .finding("a call with a tag or bracket missing, or text left over")
                .advising("Neither this call nor any after it ran. Send them again."),
            (Doubt::ArgumentsInText, _) => {
                Issue::new(Code::Syntax, "the arguments inside the call")
                    .finding("none there, and what look like arguments in the text of your message")
                    .advising(SEND_AGAIN)
            }
            (Doubt::NotOurs, _) => {
                let message = match (&self.origin.namespace, self.origin.kind) {
                    (Some(namespace), _) => {
                        format!("no tool of {} is available here", quote(namespace))
                    }
                    (None, Some(_)) => "this kind of tool is not available here".to_owned(),
                    (None, None) => "the tools here must be called in their namespace".to_owned(),
                };
                Issue::new(Code::Custom, message)
                    .advising("Nothing ran. Call one of the listed functions.")
            }
        }
    }
}
