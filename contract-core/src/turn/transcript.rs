//! Gathers the events of one response.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::fragments::{FragmentRelation, relate};
use super::pieces::is_blank_or_empty;
use super::{BlockKey, CallDraft, CallHeader, CallOrigin, CallStatus, Ending, Event, StopReason};
use crate::catalog::Catalog;
use crate::provider::Dialect;
use crate::provider::event::text_of;

/// The tools that the calls are meant for, as far as they are known.
#[derive(Default)]
pub(crate) struct KnownTools<'t> {
    pub catalog: Option<&'t Catalog>,
    pub namespace: Option<&'t str>,
}

impl KnownTools<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.catalog
            .is_some_and(|catalog| catalog.get(name).is_some())
    }

    pub(super) fn any_starts_with(&self, start: &str) -> bool {
        self.has(start) || self.a_longer_one_starts_with(start)
    }

    pub(super) fn a_longer_one_starts_with(&self, start: &str) -> bool {
        let mut names = self
            .catalog
            .into_iter()
            .flat_map(Catalog::iter)
            .map(|tool| tool.name());
        names.any(|name| name.len() > start.len() && name.starts_with(start))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Whole,
    Streamed,
}

#[derive(Clone, Copy)]
enum BlockKind {
    Call(usize),
    /// Something that is not for us to answer, whose pieces are passed over.
    Other,
    Commentary,
}

/// All that a response has said so far.
pub(crate) struct Transcript {
    pub(super) dialect: Dialect,
    pub(super) delivery: Delivery,
    /// Arguments stop growing once they are longer than any tool takes.
    pub(super) max_bytes: usize,
    pub(super) drafts: Vec<CallDraft>,
    by_index: HashMap<u64, BlockKind>,
    by_item: HashMap<String, BlockKind>,
    by_id: HashMap<String, usize>,
    /// The server has given one call several ids, so another id does not show another call.
    pub(super) changes_ids: bool,
    latest: Option<BlockKind>,
    /// The call that the model wrote at last, unless it has moved on to something else.
    pub(super) writing: Option<usize>,
    pub(super) text: String,
    /// How often the text was dropped, so that a reader can tell that it must start again.
    restarts: usize,
    pub(super) refusal: String,
    pub(super) stop: StopReason,
    touched: Vec<usize>,
}

impl Transcript {
    pub fn new(dialect: Dialect, delivery: Delivery, max_bytes: usize) -> Self {
        Self {
            dialect,
            delivery,
            max_bytes,
            drafts: Vec::new(),
            by_index: HashMap::new(),
            by_item: HashMap::new(),
            by_id: HashMap::new(),
            changes_ids: false,
            latest: None,
            writing: None,
            text: String::new(),
            restarts: 0,
            refusal: String::new(),
            stop: StopReason::new(Ending::Unstated, &Value::Null),
            touched: Vec::new(),
        }
    }

    /// Takes one event or chunk of a stream, and gives the calls that it said something of.
    pub fn push(&mut self, event: &Value, names: &KnownTools<'_>) -> Vec<usize> {
        (self.dialect.provider().stream)(event, &mut |event| self.apply(event, names));
        std::mem::take(&mut self.touched)
    }

    pub fn draft(&self, call: usize) -> &CallDraft {
        &self.drafts[call]
    }

    /// The model's text so far, and how often it has started again.
    pub fn text(&self) -> (&str, usize) {
        (&self.text, self.restarts)
    }

    pub(super) fn apply(&mut self, event: Event<'_>, names: &KnownTools<'_>) {
        match event {
            Event::Begin(key, header) => {
                let nameless = |call: &usize| self.drafts[*call].name.text().is_empty();
                let early_pieces = key.index.and(self.call_at(key)).filter(nameless);
                self.begin(key, header, early_pieces);
            }
            Event::BeginOrRepeat(key, header) => {
                let known = self.recalled(key, header.id);
                self.begin(key, header, known);
            }
            Event::RepeatUnlessClosed(key, header) => {
                let is_another = |call: &CallDraft| {
                    call.status >= CallStatus::Closed
                        && header.id.is_some()
                        && header.id != call.id()
                };
                let known = self.recalled(key, header.id);
                let known = known.filter(|&call| !is_another(&self.drafts[call]));
                self.begin(key, header, known);
            }
            Event::BeginOrContinue(header) => {
                let goes_on = |call: &CallDraft| {
                    call.status == CallStatus::Promised
                        && header.name == Some(call.name.text())
                        && header
                            .id
                            .is_none_or(|id| call.id().is_none_or(|own| own == id))
                };
                let known = self.call_at(BlockKey::LATEST);
                let known = known.filter(|&call| goes_on(&self.drafts[call]));
                self.begin(BlockKey::LATEST, header, known);
            }
            Event::Fragment(key, header, text) => self.fragment(key, header, &text_of(text), names),
            Event::ArgumentPiece(key, text) => self.piece(key, &text_of(text)),
            Event::FullText(key, text) => self.edit(key, |call| match text {
                Value::String(text) => call.restate(text),
                Value::Null => {}
                value => call.restate(&value.to_string()),
            }),
            Event::FullValue(key, value) => match self.delivery {
                Delivery::Whole => self.edit(key, |call| {
                    let earlier = call.full_value.replace(value.clone());
                    call.is_ambiguous |=
                        earlier.is_some_and(|earlier| earlier != *value) || !call.text().is_empty();
                }),
                Delivery::Streamed => self.piece(key, &value.to_string()),
            },
            Event::NoArguments => {
                let has_none =
                    |call: &CallDraft| call.full_value.is_none() && call.text().is_empty();
                if self
                    .call_at(BlockKey::LATEST)
                    .is_some_and(|call| has_none(&self.drafts[call]))
                {
                    self.apply(Event::FullValue(BlockKey::LATEST, &json!({})), names);
                }
            }
            Event::ValueByPath(part) => {
                self.edit(BlockKey::LATEST, |call| match call.paths.write(part) {
                    Some(text) if call.full_value.is_none() => call.arguments.push(&text),
                    _ => call.is_ambiguous = true,
                })
            }
            Event::Status(key, status) => self.edit(key, |call| call.set_status(status)),
            Event::Other(key) => self.move_on(key, BlockKind::Other),
            Event::Commentary(key) => self.move_on(key, BlockKind::Commentary),
            Event::WasCommentary(key) => {
                if matches!(self.block(key), Some(BlockKind::Other)) {
                    self.apply(Event::DropText, names);
                }
                self.move_on(key, BlockKind::Commentary);
            }
            Event::Abandon => {
                self.writing
                    .take()
                    .into_iter()
                    .for_each(|call| self.drafts[call].status = CallStatus::Cut);
            }
            Event::Withdraw(id) => {
                self.by_id
                    .get(id)
                    .into_iter()
                    .for_each(|&call| self.drafts[call].is_withdrawn = true);
            }
            Event::TextAt(key, _) if matches!(self.block(key), Some(BlockKind::Commentary)) => {}
            Event::Text(text) | Event::TextAt(_, text) => self.say(text),
            Event::FullAnswer(text) if text == self.text => {}
            Event::FullAnswer(text) => {
                (self.text, self.restarts) = (text.into(), self.restarts + 1)
            }
            Event::DropText if self.text.is_empty() => {}
            Event::DropText => (self.text, self.restarts) = (String::new(), self.restarts + 1),
            Event::Refusal(text) => self.refusal.push_str(text),
            Event::FullRefusal(text) if self.refusal.is_empty() => self.refusal.push_str(text),
            Event::FullRefusal(_) => {}
            Event::Stop(stop) => self.stop.follow_with(stop),
        }
    }

    fn say(&mut self, text: &str) {
        let is_over = |call: &CallDraft| {
            call.status == CallStatus::Closed
                || (call.arguments.is_whole() && !is_blank_or_empty(call.text()))
        };
        if !text.trim().is_empty() {
            self.writing = self.writing.filter(|&call| !is_over(&self.drafts[call]));
        }
        if self.text.len() <= self.max_bytes {
            self.text.push_str(text);
        }
    }

    fn write_at(&mut self, call: usize) {
        self.writing = Some(call);
        self.stop.reopen();
    }

    fn block(&self, key: BlockKey<'_>) -> Option<BlockKind> {
        let by_item = key.item.and_then(|item| self.by_item.get(item));
        match (by_item, key.index) {
            (Some(block), _) => Some(*block),
            (None, Some(index)) => self.by_index.get(&index).copied(),
            (None, None) => self
                .latest
                .filter(|_| key.item.is_none() || self.by_item.is_empty()),
        }
    }

    fn call_at(&self, key: BlockKey<'_>) -> Option<usize> {
        match self.block(key)? {
            BlockKind::Call(call) => Some(call),
            BlockKind::Other | BlockKind::Commentary => None,
        }
    }

    fn occupy(&mut self, key: BlockKey<'_>, block: BlockKind) {
        self.by_index.extend(key.index.map(|index| (index, block)));
        self.by_item
            .extend(key.item.map(|item| (item.to_owned(), block)));
        self.latest = Some(block);
    }

    fn move_on(&mut self, key: BlockKey<'_>, block: BlockKind) {
        self.occupy(key, block);
        self.writing = None;
    }

    fn open(&mut self, key: BlockKey<'_>) -> usize {
        let call = self.drafts.len();
        self.drafts.push(CallDraft::default());
        self.occupy(key, BlockKind::Call(call));
        self.write_at(call);
        self.touched.push(call);
        call
    }

    fn edit(&mut self, key: BlockKey<'_>, change: impl FnOnce(&mut CallDraft)) {
        if let Some(call) = self.call_at(key) {
            change(&mut self.drafts[call]);
            self.touched.push(call);
        }
    }

    fn identify(&mut self, call: usize, id: Option<&str>) {
        if let Some(id) = id.filter(|_| self.drafts[call].id.is_none()) {
            self.drafts[call].id = Some(id.to_owned());
            self.by_id.insert(id.to_owned(), call);
        }
    }

    /// Servers reuse ids and change them, number every item 0 and renumber items at the end, so
    /// each sign alone can mislead.
    fn recalled(&self, key: BlockKey<'_>, id: Option<&str>) -> Option<usize> {
        let by_id = id
            .and_then(|id| self.by_id.get(id))
            .filter(|_| self.delivery == Delivery::Streamed);
        let is_known_item = key.item.is_some_and(|item| self.by_item.contains_key(item));
        match self.call_at(key) {
            Some(call) if is_known_item || self.drafts[call].id() == id => Some(call),
            Some(call) => by_id.copied().or(Some(call)),
            None => by_id.copied(),
        }
    }

    fn begin(&mut self, key: BlockKey<'_>, header: CallHeader<'_>, known: Option<usize>) {
        let is_same = |call: &usize| {
            let known = self.drafts[*call].name.text();
            known.is_empty() || header.name.is_none_or(|name| name == known)
        };
        let call = match known {
            Some(call) if is_same(&call) => call,
            Some(other) => {
                self.drafts[other].is_ambiguous = true;
                let call = self.open(key);
                self.drafts[call].is_ambiguous = true;
                call
            }
            None => self.open(key),
        };
        self.occupy(key, BlockKind::Call(call));
        self.identify(call, header.id);
        let draft = &mut self.drafts[call];
        if draft.name.text().is_empty() {
            draft.name.push(header.name.unwrap_or_default());
        }
        // Once a call is known not to be a plain one, silence does not take that back.
        if draft.origin == CallOrigin::default() || header.origin.namespace.is_some() {
            draft.origin = header.origin;
        }
    }

    fn piece(&mut self, key: BlockKey<'_>, text: &str) {
        match self.block(key) {
            _ if text.is_empty() => {}
            Some(BlockKind::Other | BlockKind::Commentary) => {}
            Some(BlockKind::Call(call)) => self.append(call, text),
            // Its name may still come.
            None => {
                let call = self.open(key);
                self.append(call, text);
            }
        }
    }

    fn append(&mut self, call: usize, text: &str) {
        let arguments = &mut self.drafts[call].arguments;
        if arguments.text().len() <= self.max_bytes {
            arguments.push(text);
        }
        if !text.is_empty() {
            self.write_at(call);
        }
        self.touched.push(call);
    }

    fn fragment(
        &mut self,
        key: BlockKey<'_>,
        header: CallHeader<'_>,
        text: &str,
        names: &KnownTools<'_>,
    ) {
        let by_id = header.id.and_then(|id| self.by_id.get(id)).copied();
        let known = match self.call_at(key) {
            // An id tells apart the calls that share an index, but calls may share an id too.
            Some(call) if self.drafts[call].id() == header.id => Some(call),
            Some(call) => by_id.or(Some(call)),
            None => by_id.filter(|_| header.name.is_none()),
        };
        let has_other_id = |call: &CallDraft| {
            header
                .id
                .zip(call.id())
                .is_some_and(|(new, own)| new != own)
        };
        let call = match known.map(|call| (call, relate(&self.drafts[call], &header, text, names)))
        {
            None if header.id.or(header.name).is_none() && text.is_empty() => return,
            None => self.open(key),
            Some((call, FragmentRelation::SameCall)) => {
                self.changes_ids |= has_other_id(&self.drafts[call]);
                call
            }
            Some((call, FragmentRelation::OnlyAnId)) => {
                self.drafts[call].next_id = header.id.map(str::to_owned);
                return;
            }
            Some((before, relation)) => {
                let call = self.open(key);
                let may_continue = matches!(relation, FragmentRelation::NextOrSameCall);
                self.drafts[before].is_ambiguous |= may_continue;
                self.changes_ids |= may_continue;
                self.drafts[call].after = Some(before);
                let announced = self.drafts[before].next_id.take();
                self.identify(call, header.id.or(announced.as_deref()));
                call
            }
        };
        self.occupy(key, BlockKind::Call(call));
        self.identify(call, header.id);
        let draft = &mut self.drafts[call];
        draft.next_id = None;
        let is_news = |name: &&str| draft.text().is_empty() || draft.name.last() != *name;
        if let Some(name) = header.name.filter(is_news) {
            draft.is_named_late = draft.arguments.is_whole();
            draft.name.push(name);
        }
        if header.origin != CallOrigin::default() {
            draft.origin = header.origin;
        }
        self.append(call, text);
    }
}
