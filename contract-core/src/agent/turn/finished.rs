//! Did the model finish writing this call? A table of rules decides.
//!
//! Argument text that stops short needs no rule, as the decoder calls it truncated. The rules are
//! for what the decoder would accept: arguments that are missing, or that a server closed after
//! the model was cut off.

#![allow(
    clippy::trivially_copy_pass_by_ref,
    reason = "the evidence is a record that may grow"
)]

use super::{CallStatus, Delivery};
use crate::agent::provider::Truncation;

/// All that a response says about the end of one call.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub delivery: Delivery,
    /// What the response's ending says.
    pub truncation: Truncation,
    /// What the provider said of this call.
    pub status: CallStatus,
    pub arguments: ArgumentsSeen,
    /// The model was writing this call when the response ended.
    pub is_last: bool,
    /// This call's `{}` may be a placeholder whose arguments had yet to come.
    pub may_await_text: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArgumentsSeen {
    /// No text at all.
    Blank,
    /// `{}` or `null`, which a server may have written by itself.
    Empty,
    /// Something that only the model can have written.
    Written,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Completion {
    Finished,
    Cut,
    /// The arguments are blank: the model sent none, or they were lost.
    Unconfirmed,
}

use ArgumentsSeen::{Blank, Written};
use Completion::{Cut, Finished, Unconfirmed};

/// The first rule that gives a verdict decides. A call that no rule speaks for counts as cut.
const RULES: [fn(&Evidence) -> Option<Completion>; 10] = [
    the_ending_voids_every_call,
    the_provider_says_that_the_call_is_unfinished,
    a_clean_ending_finishes_every_call,
    a_call_that_is_still_open_is_cut,
    a_cut_falls_on_the_last_call,
    the_provider_says_that_the_call_is_finished,
    written_arguments_speak_for_themselves,
    a_whole_response_has_all_that_was_sent,
    a_closed_call_is_over,
    empty_arguments_count_once_the_model_has_moved_on,
];

pub(super) fn completion(call: &Evidence) -> Completion {
    RULES.iter().find_map(|rule| rule(call)).unwrap_or(Cut)
}

fn finished_if(condition: bool) -> Completion {
    if condition { Finished } else { Cut }
}

fn the_ending_voids_every_call(call: &Evidence) -> Option<Completion> {
    (call.truncation == Truncation::CutsAll).then_some(Cut)
}

fn the_provider_says_that_the_call_is_unfinished(call: &Evidence) -> Option<Completion> {
    matches!(call.status, CallStatus::Cut | CallStatus::Promised).then_some(Cut)
}

/// But a call that was only announced, and never got arguments or an end, is not finished.
fn a_clean_ending_finishes_every_call(call: &Evidence) -> Option<Completion> {
    let was_only_announced = call.status == CallStatus::Open && call.arguments != Written;
    (call.truncation == Truncation::Clean).then(|| finished_if(!was_only_announced))
}

fn a_call_that_is_still_open_is_cut(call: &Evidence) -> Option<Completion> {
    (call.status == CallStatus::Open).then_some(Cut)
}

/// Some servers call an item completed whatever came of it, so that word needs arguments beside it.
fn a_cut_falls_on_the_last_call(call: &Evidence) -> Option<Completion> {
    let is_vouched_for = call.status == CallStatus::Finished && call.arguments == Written;
    (call.truncation == Truncation::CutsLast && call.is_last).then(|| finished_if(is_vouched_for))
}

fn the_provider_says_that_the_call_is_finished(call: &Evidence) -> Option<Completion> {
    (call.status == CallStatus::Finished).then_some(Finished)
}

fn written_arguments_speak_for_themselves(call: &Evidence) -> Option<Completion> {
    (call.arguments == Written).then_some(Finished)
}

/// But blank arguments prove nothing if the response does not say how it ended.
fn a_whole_response_has_all_that_was_sent(call: &Evidence) -> Option<Completion> {
    let is_unconfirmed = call.truncation == Truncation::Unknown && call.arguments == Blank;
    let verdict = if is_unconfirmed {
        Unconfirmed
    } else {
        Finished
    };
    (call.delivery == Delivery::Whole).then_some(verdict)
}

/// A provider also closes a call that was cut off, so a last call needs more than blank arguments.
fn a_closed_call_is_over(call: &Evidence) -> Option<Completion> {
    let may_be_cut = call.is_last && call.arguments == Blank;
    (call.status == CallStatus::Closed).then(|| finished_if(!may_be_cut))
}

/// Calls may be interleaved, so a later call does not show that blank arguments will stay blank.
fn empty_arguments_count_once_the_model_has_moved_on(call: &Evidence) -> Option<Completion> {
    (call.arguments != Blank && !call.is_last && !call.may_await_text).then_some(Finished)
}

#[cfg(test)]
mod tests {
    use super::ArgumentsSeen::Empty;
    use super::*;
    use crate::agent::provider::Truncation::{Clean, CutsAll, CutsLast, Unknown};

    /// The last call of a stream.
    fn last(truncation: Truncation, status: CallStatus, arguments: ArgumentsSeen) -> Evidence {
        Evidence {
            delivery: Delivery::Streamed,
            truncation,
            status,
            arguments,
            is_last: true,
            may_await_text: false,
        }
    }

    fn earlier(truncation: Truncation, status: CallStatus, arguments: ArgumentsSeen) -> Evidence {
        Evidence {
            is_last: false,
            ..last(truncation, status, arguments)
        }
    }

    #[test]
    fn each_rule_decides_some_call() {
        let whole = Evidence {
            delivery: Delivery::Whole,
            ..last(Unknown, CallStatus::Unstated, Blank)
        };
        // One call for each rule, in the order of the table.
        let calls: [_; RULES.len()] = [
            (earlier(CutsAll, CallStatus::Finished, Written), Cut),
            (last(Clean, CallStatus::Promised, Written), Cut),
            (last(Clean, CallStatus::Unstated, Blank), Finished),
            (earlier(Unknown, CallStatus::Open, Written), Cut),
            (last(CutsLast, CallStatus::Closed, Written), Cut),
            (last(Unknown, CallStatus::Finished, Blank), Finished),
            (earlier(CutsLast, CallStatus::Unstated, Written), Finished),
            (whole, Unconfirmed),
            (earlier(CutsLast, CallStatus::Closed, Blank), Finished),
            (earlier(Unknown, CallStatus::Unstated, Empty), Finished),
        ];
        for (row, (call, verdict)) in calls.iter().enumerate() {
            assert_eq!(
                RULES.iter().position(|rule| rule(call).is_some()),
                Some(row)
            );
            assert_eq!(completion(call), *verdict, "row {row}");
        }
    }

    #[test]
    fn arguments_that_may_yet_have_come_are_cut() {
        let placeholder = Evidence {
            may_await_text: true,
            ..earlier(Unknown, CallStatus::Unstated, Empty)
        };
        for call in [
            placeholder,
            last(Clean, CallStatus::Open, Empty),
            last(CutsLast, CallStatus::Finished, Empty),
            last(Unknown, CallStatus::Closed, Blank),
            earlier(Unknown, CallStatus::Unstated, Blank),
        ] {
            assert_eq!(completion(&call), Cut);
        }
    }
}
