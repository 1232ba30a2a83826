//! Decides which calls the model finished asking for. In doubt, a call is withheld.

use serde_json::Value;

use super::finished::{ArgumentsSeen, Completion, Evidence, completion};
use super::pieces::{JoinedArguments, are_same_json, is_blank_or_empty};
use super::{CallDraft, Delivery, Ending, KnownTools, ToolCall, Transcript, Turn};
use crate::issue::{Code, Invalid, Issue, quote};
use crate::provider::{SentArguments, Truncation};

const NO_ARGUMENTS: &str = "no argument text, in a response that does not say how it ended";

/// Why a call may not run.
enum Doubt {
    Cut,
    /// Blank arguments in a whole response: the model sent none, or they were lost.
    Unconfirmed,
    Ambiguous,
    NotOurs,
}

/// What the rest of the response says of one call.
#[derive(Clone, Copy)]
struct Surroundings {
    is_last: bool,
    /// A later call opened with `{}`, or some text found no call: this one's may be yet to come.
    may_await_text: bool,
}

impl Transcript {
    pub fn finish(mut self, names: &KnownTools<'_>) -> Turn {
        if !self.refusal.is_empty() {
            (self.stop.ending, self.stop.truncation) = (
                Ending::Refused,
                self.stop.truncation.max(Truncation::CutsLast),
            );
            self.stop.reason = Some(std::mem::take(&mut self.refusal));
        }
        self.fold_echoes();
        let is_stray = |draft: &CallDraft| {
            self.delivery == Delivery::Streamed
                && draft.id.is_none()
                && draft.name.text().is_empty()
        };
        let kept = || {
            self.drafts
                .iter()
                .enumerate()
                .filter(|(_, draft)| !draft.is_withdrawn)
        };
        let strays = kept().filter(|(_, draft)| is_stray(draft));
        let unclaimed: Vec<_> = strays.map(|(_, draft)| draft.text().to_owned()).collect();
        let opens_empty =
            |draft: &CallDraft| draft.arguments.iter().next().is_some_and(is_blank_or_empty);
        let last_to_open_empty = self.drafts.iter().rposition(opens_empty);
        let calls = kept()
            .filter(|(_, draft)| !is_stray(draft))
            .map(|(at, draft)| {
                let around = Surroundings {
                    is_last: self.writing == Some(at),
                    may_await_text: last_to_open_empty > Some(at)
                        || (at + 1 == self.drafts.len() && self.writing.is_some()),
                };
                let mut call = self.judge(draft, around, names);
                if !unclaimed.is_empty() && is_blank_or_empty(draft.text()) {
                    call.withheld
                        .get_or_insert_with(|| self.reason(&Doubt::Ambiguous, draft));
                }
                call
            });
        Turn {
            dialect: self.dialect,
            calls: calls.collect(),
            ending: self.stop.ending,
            unclaimed,
            reason: self.stop.reason,
            text: self.text,
        }
    }

    /// What looked like another call at the same index may be the call before it, said again.
    fn fold_echoes(&mut self) {
        for at in 0..self.drafts.len() {
            let Some(mut before) = self.drafts[at].after else {
                continue;
            };
            if self.drafts[before].is_withdrawn {
                before = self.drafts[before].after.unwrap_or(before);
                self.drafts[at].after = Some(before);
            }
            let (echo, call) = (&self.drafts[at], &self.drafts[before]);
            let (is_nameless, is_blank) =
                (echo.name.text().is_empty(), echo.text().trim().is_empty());
            let has_same_name = echo.name.last() == call.name.last();
            let was_only_opening =
                self.changes_ids && has_same_name && is_blank_or_empty(call.text());
            let has_same_text =
                are_same_json(echo.text(), call.text()) || echo.text() == call.arguments.last();
            if (is_nameless && has_same_text) || (has_same_name && is_blank && echo.id.is_none()) {
                self.drafts[at].is_withdrawn = true;
                self.writing = self
                    .writing
                    .map(|call| if call == at { before } else { call });
            } else if is_nameless || was_only_opening {
                self.drafts[before].is_ambiguous = true;
            } else if has_same_name
                && ((is_blank && !is_blank_or_empty(call.text()))
                    || (has_same_text && echo.id.is_none()))
            {
                self.drafts[at].is_ambiguous = true;
            }
        }
    }

    pub fn is_ours(&self, draft: &CallDraft, names: &KnownTools<'_>) -> bool {
        let ours = names
            .namespace
            .filter(|_| self.dialect.provider().has_namespaces);
        draft.origin.kind.is_none() && draft.origin.namespace.as_deref() == ours
    }

    fn judge(&self, draft: &CallDraft, around: Surroundings, names: &KnownTools<'_>) -> ToolCall {
        let name = draft.name(names);
        let (sent, joining) = self.arguments(draft);
        let is_ours = self.is_ours(draft, names);
        let name_may_go_on = draft.is_named_late
            && self.stop.truncation != Truncation::Clean
            && names.a_longer_one_starts_with(&name);
        let doubt = (!is_ours)
            .then_some(Doubt::NotOurs)
            .or_else(|| self.unfinished(draft, &sent, around))
            .or(name_may_go_on.then_some(Doubt::Cut))
            .or(draft.is_ambiguous.then_some(Doubt::Ambiguous))
            .or(joining);
        ToolCall {
            id: draft.id.clone(),
            name,
            sent,
            origin: draft.origin.clone(),
            is_ours,
            withheld: doubt.map(|doubt| self.reason(&doubt, draft)),
        }
    }

    fn arguments(&self, draft: &CallDraft) -> (SentArguments, Option<Doubt>) {
        if let Some(value) = &draft.full_value {
            return (SentArguments::Value(value.clone()), None);
        }
        let plain = || SentArguments::Text(draft.text().to_owned());
        if draft.has_full_text()
            || draft.origin.kind.is_some()
            || draft.text().len() > self.max_bytes
        {
            return (plain(), None);
        }
        match draft.arguments.arguments() {
            JoinedArguments::Plain => (plain(), None),
            JoinedArguments::Reassembled(text) => (SentArguments::Text(text.into_owned()), None),
            JoinedArguments::ReassembledIfFinished(text)
                if self.stop.truncation == Truncation::Clean =>
            {
                (SentArguments::Text(text), None)
            }
            JoinedArguments::ReassembledIfFinished(_) => (plain(), Some(Doubt::Cut)),
            JoinedArguments::Ambiguous => (plain(), Some(Doubt::Ambiguous)),
        }
    }

    fn unfinished(
        &self,
        draft: &CallDraft,
        sent: &SentArguments,
        around: Surroundings,
    ) -> Option<Doubt> {
        let arguments = match sent {
            SentArguments::Text(text) if text.trim().is_empty() => ArgumentsSeen::Blank,
            SentArguments::Text(text) if is_blank_or_empty(text) => ArgumentsSeen::Empty,
            SentArguments::Value(Value::Null) => ArgumentsSeen::Blank,
            SentArguments::Value(Value::Object(map)) if map.is_empty() => ArgumentsSeen::Empty,
            _ => ArgumentsSeen::Written,
        };
        match completion(&Evidence {
            delivery: self.delivery,
            truncation: self.stop.truncation,
            status: draft.status,
            arguments,
            is_last: around.is_last,
            may_await_text: around.may_await_text,
        }) {
            Completion::Finished => None,
            Completion::Cut => Some(Doubt::Cut),
            Completion::Unconfirmed => Some(Doubt::Unconfirmed),
        }
    }

    /// What the model is told.
    fn reason(&self, doubt: &Doubt, draft: &CallDraft) -> Invalid {
        const AGAIN: &str = "The tool did not run. Send the call again.";
        const LESS: &str = "The tool did not run. Send the call again with less in it: shorter \
            values, fewer calls at once, or the work split over several calls.";
        let cut = |found: &'static str, advice: &'static str| {
            Issue::new(Code::Truncated, "a finished call")
                .finding(found)
                .advising(advice)
        };
        Invalid::of(match (doubt, self.stop.ending) {
            (Doubt::Cut, Ending::OutOfTokens) => cut(
                "that your output ran out of tokens while you wrote it",
                LESS,
            ),
            (Doubt::Cut, Ending::Refused) => cut(
                "that the response was stopped while you wrote it",
                "The tool did not run.",
            ),
            (Doubt::Cut, Ending::MalformedCall) => cut(
                "one that the provider could not parse, perhaps as it was cut off",
                LESS,
            ),
            (Doubt::Cut, _) => cut(
                "that your output ran out or was cut off before its end",
                LESS,
            ),
            (Doubt::Unconfirmed, _) => Issue {
                is_unconfirmed_blank: true,
                ..cut(
                    NO_ARGUMENTS,
                    "The tool did not run. Send the call again, with {} for no arguments.",
                )
            },
            (Doubt::Ambiguous, _) => Issue::new(Code::Syntax, "one name and one set of arguments")
                .finding("pieces that can be read in more than one way")
                .advising(AGAIN),
            (Doubt::NotOurs, _) => {
                let message = match (&draft.origin.namespace, draft.origin.kind) {
                    (Some(namespace), _) => {
                        format!("no tool of {} is available here", quote(namespace))
                    }
                    (None, Some(_)) => "this kind of tool is not available here".to_owned(),
                    (None, None) => "the tools here must be called in their namespace".to_owned(),
                };
                Issue::new(Code::Custom, message)
                    .advising("Nothing ran. Call one of the listed functions.")
            }
        })
    }
}
