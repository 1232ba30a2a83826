//! Gathers the events of one response, each into the part of the turn that it is about.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::blocks::TurnBlocks;
use super::drafts::{BlockKind, CallDrafts};
use super::restarts::{RestartWatch, StreamStep};
use super::size::{self, CALL_BYTES, SizeMeter};
use super::words::TurnWords;
use super::{BlockKey, CallDraft, CallEvent, Delivery, Event, KnownTools, StopReason};
use crate::agent::provider::error::any_error;
use crate::agent::provider::event::AnswerProgress;
use crate::agent::provider::event::string;
use crate::agent::provider::{TokenUsage, Truncation};
use crate::tools::dialect::Dialect;

/// All that a response has said so far.
pub(crate) struct Transcript {
    pub(super) dialect: Dialect,
    pub(super) delivery: Delivery,
    /// No tool takes longer arguments.
    pub(super) max_bytes: usize,
    pub(super) calls: CallDrafts,
    /// The kinds of the calls that we cannot read, by id.
    pub(super) unreadable_calls: BTreeMap<Option<String>, String>,
    pub(super) words: TurnWords,
    pub(super) blocks: TurnBlocks,
    pub(super) provider_keeps_history: bool,
    pub(super) stop: StopReason,
    /// The stream's closing event has come, and no call has begun since.
    pub(super) is_closed: bool,
    pub(super) usage: Option<TokenUsage>,
    pub(super) container: Option<String>,
    pub(super) continuation: Map<String, Value>,
    pub(super) progress: AnswerProgress,
    pub(super) recognition: Recognition,
    restart_watch: RestartWatch,
    attempt: usize,
    meter: SizeMeter,
}

/// Whether a stream is of the dialect that it is read in.
pub(super) enum Recognition {
    NoEvents,
    /// No event so far was of the dialect. Holds the first event.
    OnlyForeign(Value),
    Recognized,
}

impl Transcript {
    pub fn new(dialect: Dialect, delivery: Delivery, max_bytes: usize) -> Self {
        Self {
            dialect,
            delivery,
            max_bytes,
            calls: CallDrafts::new(delivery, max_bytes),
            unreadable_calls: BTreeMap::new(),
            words: TurnWords::new(max_bytes, 0),
            blocks: TurnBlocks::default(),
            provider_keeps_history: false,
            stop: StopReason::unstated(),
            is_closed: false,
            usage: None,
            container: None,
            continuation: Map::new(),
            progress: AnswerProgress::default(),
            recognition: Recognition::NoEvents,
            restart_watch: RestartWatch::default(),
            attempt: 0,
            meter: SizeMeter::new(max_bytes),
        }
    }

    /// Takes one event or chunk of a stream, in the provider's form.
    pub fn push(&mut self, event: &Value, tools: &KnownTools<'_>) {
        if self.is_over_limit() {
            return;
        }
        self.meter.count(event);
        if !self.is_over_limit() {
            self.follow(event, tools);
        }
        if self.is_over_limit() || self.meter.is_due() {
            self.enforce_limit();
        }
    }

    /// Takes a whole response, and says whether it is one of the provider's.
    pub fn read_whole(&mut self, response: &Value, tools: &KnownTools<'_>) -> bool {
        let read = self.dialect.provider().reader.response;
        read(response, &mut |event| self.apply(event, tools)).is_some()
    }

    /// Whether the stream was too large. All of it is then dropped, and later events are not read.
    pub fn is_over_limit(&self) -> bool {
        self.meter.is_over_limit()
    }

    pub(super) fn enforce_limit(&mut self) {
        if self.delivery == Delivery::Whole {
            return;
        }
        if !self.is_over_limit() {
            self.meter.record(self.size());
        }
        if self.is_over_limit() {
            self.restart_watch = RestartWatch::default();
            self.restart();
            self.meter.record(usize::MAX);
            let limit = self.meter.limit;
            let reason = format!("the response is over the limit of {limit} bytes for one turn");
            self.stop = StopReason::error(&reason.into());
        }
    }

    fn size(&self) -> usize {
        let unreadable = self.unreadable_calls.iter();
        let unreadable = unreadable.flat_map(|(id, kind)| id.iter().chain([kind]));
        size::of_keys(unreadable)
            + self.calls.size()
            + self.blocks.size()
            + self.words.size()
            + self.restart_watch.size()
    }

    fn follow(&mut self, event: &Value, tools: &KnownTools<'_>) {
        let clue = (self.dialect.provider().reader.restart_clue)(event);
        match self.restart_watch.observe(event, clue) {
            StreamStep::Read => {}
            StreamStep::Skip => return,
            StreamStep::Restart => self.restart(),
            StreamStep::RestartFrom(opening) => {
                self.restart();
                self.read(&opening, tools);
            }
        }
        self.read(event, tools);
    }

    fn restart(&mut self) {
        *self = Self {
            words: TurnWords::new(self.max_bytes, self.words.restarts + 1),
            restart_watch: std::mem::take(&mut self.restart_watch),
            attempt: self.attempt + 1,
            ..Self::new(self.dialect, self.delivery, self.max_bytes)
        };
    }

    fn read(&mut self, event: &Value, tools: &KnownTools<'_>) {
        let stream = self.dialect.provider().reader.stream;
        if stream(event, &mut |event| self.apply(event, tools)).is_some() {
            self.recognition = Recognition::Recognized;
        } else if let Some(error) = any_error(event) {
            self.stop.follow_with(StopReason::error(error));
        } else if let Recognition::NoEvents = self.recognition {
            self.recognition = Recognition::OnlyForeign(event.clone());
        }
    }

    /// A number that changes whenever the stream starts again, and all of its calls are forgotten.
    pub fn attempt(&self) -> usize {
        self.attempt
    }

    /// The positions of the calls that have changed since this was last asked.
    pub fn take_changed_calls(&mut self) -> Vec<usize> {
        self.calls.take_changed()
    }

    pub fn draft(&self, call: usize) -> &CallDraft {
        &self.calls.all[call]
    }

    /// The model's text so far, and a number that changes whenever that text starts again.
    pub fn text(&self) -> (&str, usize) {
        (&self.words.text, self.words.restarts)
    }

    pub fn thinking(&self) -> &str {
        &self.words.thinking
    }

    pub(super) fn apply(&mut self, event: Event<'_>, tools: &KnownTools<'_>) {
        match event {
            // One event may hold any number of calls, and the turn is measured only after it.
            Event::Call(..) if self.calls.all.len() > self.meter.limit / CALL_BYTES => {}
            Event::Call(key, event) => self.apply_to_call(key, event, tools),
            Event::Withdraw(id) => self
                .calls
                .with_id(id)
                .into_iter()
                .for_each(|call| self.calls.withdraw(call)),
            Event::WithdrawAll => self.calls.withdraw_all(),
            Event::UnreadableCall { kind, id } => drop(
                self.unreadable_calls
                    .insert(id.map(str::to_owned), kind.to_owned()),
            ),
            Event::AnsweredByProvider(id) => {
                drop(self.unreadable_calls.remove(&Some(id.to_owned())));
            }

            Event::Other(key) => self.calls.move_on(key, BlockKind::Other),
            Event::Commentary(key) => self.calls.move_on(key, BlockKind::Commentary),
            Event::WasCommentary(key) => {
                if self.calls.block_at(key) == Some(BlockKind::Other) {
                    self.words.replace_text("");
                }
                self.calls.move_on(key, BlockKind::Commentary);
            }

            Event::TextAt(key, _) if self.calls.block_at(key) == Some(BlockKind::Commentary) => {}
            Event::Text(text) | Event::TextAt(_, text) => {
                if self.calls.being_written.is_some() && !text.trim().is_empty() {
                    self.calls.saw_text();
                }
                self.words.say(text);
            }
            Event::DropText => self.words.replace_text(""),
            Event::FullAnswer(text) => self.words.replace_text(text),
            Event::Thinking(text) => self.words.think(text),
            Event::ThinkingBreak => self.words.break_thinking(),
            Event::FullThinking(text) => self.words.complete_thinking(text),
            Event::FullRefusal(_) if !self.words.refusal.is_empty() => {}
            Event::Refusal(text) | Event::FullRefusal(text) => self.words.refusal.push_str(text),

            Event::OpenBlock(key, json) => self.blocks.open(key, json),
            Event::ExtendBlock(_, Value::Null, _) => {}
            Event::ExtendBlock(key, delta, merge) => self.blocks.extend(key, delta, merge),
            Event::FullBlock(key, json) => self.blocks.replace(key, json),
            Event::DiscardBlock(key) => self.discard(key),
            Event::ForgetBlocks => self.blocks = TurnBlocks::default(),
            Event::ProviderKeepsHistory => self.provider_keeps_history = true,

            // A stream's counts only grow, and each event may have only some of them.
            Event::Usage(usage) => {
                self.usage = Some(usage.combine(self.usage.unwrap_or_default(), u64::max));
            }
            Event::Container(id) => self.container = Some(id.to_owned()),
            Event::Progress(progress) => self.progress = self.progress.max(progress),
            Event::Continuation(key, text) => {
                self.continuation.insert(key.to_owned(), text.into());
            }
            Event::Stop(stop) => {
                self.calls.clean_endings += usize::from(stop.truncation == Truncation::Clean);
                self.is_closed |= stop.is_stated();
                self.stop.follow_with(stop);
            }
            Event::End => self.is_closed = true,
        }
    }

    fn apply_to_call(&mut self, key: BlockKey<'_>, event: CallEvent<'_>, tools: &KnownTools<'_>) {
        let (known, is_summary) = (self.calls.all.len(), matches!(event, CallEvent::Recall(_)));
        // A fragment's index counts only the calls, and is no block's index.
        let block_key = if matches!(event, CallEvent::Fragment(..)) {
            BlockKey::LATEST
        } else {
            key
        };
        self.calls.apply(key, event, tools);
        self.is_closed &= self.calls.all.len() == known;
        // A summary lists the blocks again, so its calls need their places again.
        if self.calls.all.len() > known || is_summary {
            self.calls
                .call_at(key)
                .into_iter()
                .for_each(|call| self.blocks.add_call(block_key, call));
        }
        if std::mem::take(&mut self.calls.has_written) {
            self.stop.reopen();
        }
    }

    fn discard(&mut self, key: BlockKey<'_>) {
        self.calls
            .call_at(key)
            .into_iter()
            .for_each(|call| self.calls.withdraw(call));
        if let Some(block) = self.blocks.discard(key) {
            let text = self.words.text.strip_suffix(string(&block["text"]));
            text.map(str::to_owned)
                .into_iter()
                .for_each(|text| self.words.replace_text(&text));
        }
    }
}
