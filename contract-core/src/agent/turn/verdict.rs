//! Makes a [`Turn`] of a finished transcript, and decides which of its calls may run. In doubt, a
//! call is withheld.

use serde_json::{Value, json};

use super::checksum::Checksum;
use super::finished::{ArgumentsSeen, Completion, Evidence, completion};
use super::ids::make_ids_unique;
use super::pieces::{JoinedArguments, is_blank_or_empty};
use super::random::TurnId;
use super::transcript::Recognition;
use super::{
    CallDraft, Delivery, Ending, KnownTools, ResponseError, StopReason, ToolCall, Transcript, Turn,
};
use crate::agent::provider::event::AnswerProgress;
use crate::agent::provider::{Doubt, SentArguments, Truncation};
use crate::issue::quote;

/// What the rest of the response says of one call.
#[derive(Clone, Copy)]
struct CallSurroundings {
    is_last: bool,
    /// A later call opened with `{}`, or some text found no call: this call's may be yet to come.
    may_await_text: bool,
}

/// The [reason](Turn::reason) of a stream that lacks its closing event.
pub(crate) const UNCLOSED: &str = "the stream stopped before its closing event";

const ASK_AGAIN: &str = "Your tool call could not be read, so nothing ran. Make the call again, \
    through the tool-calling interface.";

impl Transcript {
    pub fn finish(mut self, tools: &KnownTools<'_>) -> Turn {
        self.enforce_limit();
        self.settle_ending();
        self.calls.withdraw_repeats(tools);
        let (mut calls, unclaimed) = self.judge_calls(tools);
        let reading = self.read_text(&mut calls, tools);
        self.withhold_if_unclosed(&mut calls);
        let ask_again = self.notice_missing_calls(&calls);
        self.notice_pause(&calls);
        let correction = ask_again.map(|general| reading.correction.unwrap_or(general));
        let needs_ids = self.dialect.provider().reader.history.needs_ids;
        // The count of input tokens grows with every turn of a conversation.
        let salt = Checksum::EMPTY.with(&self.usage.unwrap_or_default().input.to_string());
        make_ids_unique(&mut calls, needs_ids, salt);
        let messages = self.take_messages(&calls, reading.has_replaced_text);
        if let Some(catalog) = tools.catalog {
            for call in &mut calls {
                catalog.unwrap_call(call, self.stop.ending);
            }
        }
        Turn {
            id: TurnId::default(),
            dialect: self.dialect,
            messages,
            calls,
            correction,
            ending: self.stop.ending,
            reason: self.stop.reason,
            text: self.words.text,
            thinking: self.words.thinking,
            usage: self.usage,
            container: self.container,
            continuation: self.continuation,
            unclaimed,
        }
    }

    fn settle_ending(&mut self) {
        if self.stop.ending != Ending::Paused
            || !self.continuation.contains_key("continuation_token")
        {
            self.continuation.clear();
        }
        if !self.words.refusal.is_empty() {
            self.stop = StopReason::new(
                Ending::Refused,
                &std::mem::take(&mut self.words.refusal).into(),
            );
        } else if let Recognition::OnlyForeign(event) = &self.recognition
            && !self.stop.is_error
        {
            self.stop = StopReason::error(
                &ResponseError::foreign(self.dialect, "a stream", event)
                    .to_string()
                    .into(),
            );
        }
    }

    /// A refusal that voids every call may have been the next event. And a client that has lost its
    /// stream may ask again, and get the same calls a second time.
    fn withhold_if_unclosed(&mut self, calls: &mut [ToolCall]) {
        // Gemini's Live API waits for the results of its calls in the middle of its stream.
        let must_close =
            self.dialect.provider().reader.always_closes && !self.provider_keeps_history;
        if self.delivery == Delivery::Whole || self.is_closed || !must_close {
            return;
        }
        for call in calls {
            call.withhold(Doubt::Cut, self.stop.ending);
        }
        self.stop.reason.get_or_insert_with(|| UNCLOSED.to_owned());
    }

    /// Argument text of a stream that came for no call that the stream named.
    fn is_unclaimed(&self, draft: &CallDraft) -> bool {
        self.delivery == Delivery::Streamed && draft.id.is_none() && draft.name.text().is_empty()
    }

    fn is_a_call(&self, draft: &CallDraft) -> bool {
        !draft.is_withdrawn && !self.is_unclaimed(draft)
    }

    /// The turn's calls, and the argument text that belongs to none of them.
    fn judge_calls(&self, tools: &KnownTools<'_>) -> (Vec<ToolCall>, Vec<String>) {
        let (drafts, being_written) = (&self.calls.all, self.calls.being_written);
        let strays = drafts
            .iter()
            .filter(|draft| !draft.is_withdrawn && self.is_unclaimed(draft));
        let unclaimed = strays
            .map(|draft| draft.text().to_owned())
            .collect::<Vec<_>>();
        let opens_empty =
            |draft: &CallDraft| draft.arguments.iter().next().is_some_and(is_blank_or_empty);
        let last_to_open_empty = drafts.iter().rposition(opens_empty);
        let mut calls = Vec::new();
        for (at, draft) in drafts
            .iter()
            .enumerate()
            .filter(|(_, draft)| self.is_a_call(draft))
        {
            let surroundings = CallSurroundings {
                is_last: being_written == Some(at),
                may_await_text: last_to_open_empty > Some(at)
                    || (at + 1 == drafts.len() && being_written.is_some()),
            };
            let mut call = self.judge(draft, surroundings, tools);
            // The unclaimed text may be this call's arguments.
            if !unclaimed.is_empty() && is_blank_or_empty(draft.text()) {
                call.withhold(Doubt::Ambiguous, self.stop.ending);
            }
            calls.push(call);
        }
        (calls, unclaimed)
    }

    fn judge(
        &self,
        draft: &CallDraft,
        surroundings: CallSurroundings,
        tools: &KnownTools<'_>,
    ) -> ToolCall {
        let name = draft.name(tools);
        let (sent, doubt_of_joining) = self.arguments(draft);
        let is_ours = tools.is_ours(self.dialect, &name, &draft.origin);
        let name_may_go_on = draft.is_named_late
            && self.stop.truncation != Truncation::Clean
            && tools.a_longer_name_starts_with(&name);
        let doubt = (!is_ours)
            .then_some(Doubt::NotOurs)
            .or((tools.hides(&name) && !self.dialect.is_mcp()).then_some(Doubt::NotForModel))
            .or_else(|| self.doubt_of_completion(draft, &sent, surroundings))
            .or(name_may_go_on.then_some(Doubt::Cut))
            .or(draft.is_ambiguous.then_some(Doubt::Ambiguous))
            .or(doubt_of_joining);
        let mut call = ToolCall {
            id: draft.id.clone(),
            name,
            sent,
            origin: draft.origin.clone(),
            is_ours,
            withheld: None,
        };
        if let Some(doubt) = doubt {
            call.withhold(doubt, self.stop.ending);
        }
        call
    }

    fn arguments(&self, draft: &CallDraft) -> (SentArguments, Option<Doubt>) {
        if let Some(value) = &draft.full_value {
            return (SentArguments::Value(value.clone()), None);
        }
        let plain = || SentArguments::Text(draft.text().to_owned());
        if draft.full_text.is_some()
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

    fn doubt_of_completion(
        &self,
        draft: &CallDraft,
        sent: &SentArguments,
        surroundings: CallSurroundings,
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
            is_last: surroundings.is_last,
            may_await_text: surroundings.may_await_text,
        }) {
            Completion::Finished => None,
            Completion::Cut => Some(Doubt::Cut),
            Completion::Unconfirmed => Some(Doubt::Unconfirmed),
        }
    }

    /// A turn in which the model made a call that we did not get is no finished answer. Changes
    /// its ending, and gives the text that asks the model for the call again, if asking can help.
    fn notice_missing_calls(&mut self, calls: &[ToolCall]) -> Option<String> {
        let seems_finished = matches!(self.stop.ending, Ending::Done | Ending::Unstated);
        if let Some(kind) = self
            .unreadable_calls
            .values()
            .next()
            .filter(|_| seems_finished)
        {
            self.stop.ending = Ending::MalformedCall;
            self.stop.reason = Some(format!(
                "the model waits for the result of a {}, which this library cannot answer",
                quote(kind)
            ));
            return None;
        }
        if calls.is_empty() && seems_finished && self.stop.expects_calls {
            self.stop.ending = Ending::MalformedCall;
        }
        (calls.is_empty() && self.stop.ending == Ending::MalformedCall)
            .then(|| ASK_AGAIN.to_owned())
    }

    /// A turn that only says what the model is about to do is no answer: it is to be asked again.
    fn notice_pause(&mut self, calls: &[ToolCall]) {
        let goes_on = match self.progress {
            AnswerProgress::Working => self.words.text.is_empty(),
            AnswerProgress::GoesOn => true,
            AnswerProgress::Unstated | AnswerProgress::Answered => false,
        };
        if goes_on && calls.is_empty() && self.stop.ending == Ending::Done {
            self.stop.ending = Ending::Paused;
        }
    }

    fn take_messages(&mut self, calls: &[ToolCall], has_replaced_text: bool) -> Vec<Value> {
        if self.provider_keeps_history {
            return Vec::new();
        }
        let history = self.dialect.provider().reader.history;
        let is_kept = self
            .calls
            .all
            .iter()
            .map(|draft| self.is_a_call(draft))
            .collect::<Vec<_>>();
        let kept = self
            .calls
            .all
            .iter_mut()
            .zip(&is_kept)
            .filter(|(_, is_kept)| **is_kept);
        let mut sent_json = kept.map(|(draft, _)| draft.json.take());
        let written = calls.iter().map(|call| {
            let mut json = sent_json
                .next()
                .filter(Value::is_object)
                .unwrap_or_else(|| json!({}));
            (history.call)(&mut json, call);
            json
        });
        let (mut written, blocks) = (
            written.collect::<Vec<_>>(),
            std::mem::take(&mut self.blocks),
        );
        // Calls that were taken out of the text follow what is left of it.
        let mut from_text = written.split_off(if has_replaced_text { 0 } else { written.len() });
        let mut blocks = blocks.into_json(written, |draft| is_kept[draft]);
        if has_replaced_text {
            (history.replace_text)(&mut blocks, &self.words.text);
            blocks.append(&mut from_text);
        }
        (history.messages)(blocks, self.stop.ending)
    }
}
