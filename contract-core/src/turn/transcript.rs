//! Gathers the events of one response.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::fragments::{Relation, relate};
use super::pieces::says_nothing;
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

    pub(super) fn one_starts_with(&self, start: &str) -> bool {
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
    Aside,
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
            Event::Begin(place, head) => {
                let nameless = |call: &usize| self.drafts[*call].name.text().is_empty();
                let early_pieces = place.index.and(self.call_at(place)).filter(nameless);
                self.begin(place, head, early_pieces);
            }
            Event::Recall(place, head) => {
                let known = self.recalled(place, head.id);
                self.begin(place, head, known);
            }
            Event::Conclude(place, head) => {
                let is_another = |call: &CallDraft| {
                    call.mark >= CallStatus::Closed && head.id.is_some() && head.id != call.id()
                };
                let known = self.recalled(place, head.id);
                let known = known.filter(|&call| !is_another(&self.drafts[call]));
                self.begin(place, head, known);
            }
            Event::Resume(head) => {
                let goes_on = |call: &CallDraft| {
                    call.mark == CallStatus::Promised
                        && head.name == Some(call.name.text())
                        && head
                            .id
                            .is_none_or(|id| call.id().is_none_or(|own| own == id))
                };
                let known = self.call_at(BlockKey::LATEST);
                let known = known.filter(|&call| goes_on(&self.drafts[call]));
                self.begin(BlockKey::LATEST, head, known);
            }
            Event::Fragment(place, head, text) => self.fragment(place, head, &text_of(text), names),
            Event::Piece(place, text) => self.piece(place, &text_of(text)),
            Event::AllText(place, text) => self.edit(place, |call| match text {
                Value::String(text) => call.restate(text),
                Value::Null => {}
                value => call.restate(&value.to_string()),
            }),
            Event::AllValue(place, value) => match self.delivery {
                Delivery::Whole => self.edit(place, |call| {
                    let earlier = call.all_value.replace(value.clone());
                    call.is_ambiguous |=
                        earlier.is_some_and(|earlier| earlier != *value) || !call.text().is_empty();
                }),
                Delivery::Streamed => self.piece(place, &value.to_string()),
            },
            Event::Bare => {
                let has_none =
                    |call: &CallDraft| call.all_value.is_none() && call.text().is_empty();
                if self
                    .call_at(BlockKey::LATEST)
                    .is_some_and(|call| has_none(&self.drafts[call]))
                {
                    self.apply(Event::AllValue(BlockKey::LATEST, &json!({})), names);
                }
            }
            Event::ByPath(part) => {
                self.edit(BlockKey::LATEST, |call| match call.paths.write(part) {
                    Some(text) if call.all_value.is_none() => call.arguments.push(&text),
                    _ => call.is_ambiguous = true,
                })
            }
            Event::Mark(place, mark) => self.edit(place, |call| call.mark(mark)),
            Event::Other(place) => self.move_on(place, BlockKind::Other),
            Event::Aside(place) => self.move_on(place, BlockKind::Aside),
            Event::WasAside(place) => {
                if matches!(self.slot(place), Some(BlockKind::Other)) {
                    self.apply(Event::DropText, names);
                }
                self.move_on(place, BlockKind::Aside);
            }
            Event::Abandon => {
                self.writing
                    .take()
                    .into_iter()
                    .for_each(|call| self.drafts[call].mark = CallStatus::Cut);
            }
            Event::Withdraw(id) => {
                self.by_id
                    .get(id)
                    .into_iter()
                    .for_each(|&call| self.drafts[call].is_withdrawn = true);
            }
            Event::TextAt(place, _) if matches!(self.slot(place), Some(BlockKind::Aside)) => {}
            Event::Text(text) | Event::TextAt(_, text) => self.say(text),
            Event::AllSaid(text) if text == self.text => {}
            Event::AllSaid(text) => (self.text, self.restarts) = (text.into(), self.restarts + 1),
            Event::DropText if self.text.is_empty() => {}
            Event::DropText => (self.text, self.restarts) = (String::new(), self.restarts + 1),
            Event::Refusal(text) => self.refusal.push_str(text),
            Event::AllRefusal(text) if self.refusal.is_empty() => self.refusal.push_str(text),
            Event::AllRefusal(_) => {}
            Event::Stop(stop) => self.stop.follow_with(stop),
        }
    }

    fn say(&mut self, text: &str) {
        let is_over = |call: &CallDraft| {
            call.mark == CallStatus::Closed
                || (call.arguments.is_whole() && !says_nothing(call.text()))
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
        self.stop.go_on();
    }

    fn slot(&self, place: BlockKey<'_>) -> Option<BlockKind> {
        let by_item = place.item.and_then(|item| self.by_item.get(item));
        match (by_item, place.index) {
            (Some(slot), _) => Some(*slot),
            (None, Some(index)) => self.by_index.get(&index).copied(),
            (None, None) => self
                .latest
                .filter(|_| place.item.is_none() || self.by_item.is_empty()),
        }
    }

    fn call_at(&self, place: BlockKey<'_>) -> Option<usize> {
        match self.slot(place)? {
            BlockKind::Call(call) => Some(call),
            BlockKind::Other | BlockKind::Aside => None,
        }
    }

    fn occupy(&mut self, place: BlockKey<'_>, slot: BlockKind) {
        self.by_index.extend(place.index.map(|index| (index, slot)));
        self.by_item
            .extend(place.item.map(|item| (item.to_owned(), slot)));
        self.latest = Some(slot);
    }

    fn move_on(&mut self, place: BlockKey<'_>, slot: BlockKind) {
        self.occupy(place, slot);
        self.writing = None;
    }

    fn open(&mut self, place: BlockKey<'_>) -> usize {
        let call = self.drafts.len();
        self.drafts.push(CallDraft::default());
        self.occupy(place, BlockKind::Call(call));
        self.write_at(call);
        self.touched.push(call);
        call
    }

    fn edit(&mut self, place: BlockKey<'_>, change: impl FnOnce(&mut CallDraft)) {
        if let Some(call) = self.call_at(place) {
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
    fn recalled(&self, place: BlockKey<'_>, id: Option<&str>) -> Option<usize> {
        let by_id = id
            .and_then(|id| self.by_id.get(id))
            .filter(|_| self.delivery == Delivery::Streamed);
        let is_known_item = place
            .item
            .is_some_and(|item| self.by_item.contains_key(item));
        match self.call_at(place) {
            Some(call) if is_known_item || self.drafts[call].id() == id => Some(call),
            Some(call) => by_id.copied().or(Some(call)),
            None => by_id.copied(),
        }
    }

    fn begin(&mut self, place: BlockKey<'_>, head: CallHeader<'_>, known: Option<usize>) {
        let is_same = |call: &usize| {
            let known = self.drafts[*call].name.text();
            known.is_empty() || head.name.is_none_or(|name| name == known)
        };
        let call = match known {
            Some(call) if is_same(&call) => call,
            Some(other) => {
                self.drafts[other].is_ambiguous = true;
                let call = self.open(place);
                self.drafts[call].is_ambiguous = true;
                call
            }
            None => self.open(place),
        };
        self.occupy(place, BlockKind::Call(call));
        self.identify(call, head.id);
        let draft = &mut self.drafts[call];
        if draft.name.text().is_empty() {
            draft.name.push(head.name.unwrap_or_default());
        }
        // Once a call is known not to be a plain one, silence does not take that back.
        if draft.origin == CallOrigin::default() || head.origin.namespace.is_some() {
            draft.origin = head.origin;
        }
    }

    fn piece(&mut self, place: BlockKey<'_>, text: &str) {
        match self.slot(place) {
            _ if text.is_empty() => {}
            Some(BlockKind::Other | BlockKind::Aside) => {}
            Some(BlockKind::Call(call)) => self.append(call, text),
            // Its name may still come.
            None => {
                let call = self.open(place);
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
        place: BlockKey<'_>,
        head: CallHeader<'_>,
        text: &str,
        names: &KnownTools<'_>,
    ) {
        let by_id = head.id.and_then(|id| self.by_id.get(id)).copied();
        let known = match self.call_at(place) {
            // An id tells apart the calls that share an index, but calls may share an id too.
            Some(call) if self.drafts[call].id() == head.id => Some(call),
            Some(call) => by_id.or(Some(call)),
            None => by_id.filter(|_| head.name.is_none()),
        };
        let has_other_id =
            |call: &CallDraft| head.id.zip(call.id()).is_some_and(|(new, own)| new != own);
        let call = match known.map(|call| (call, relate(&self.drafts[call], &head, text, names))) {
            None if head.id.or(head.name).is_none() && text.is_empty() => return,
            None => self.open(place),
            Some((call, Relation::Continues)) => {
                self.changes_ids |= has_other_id(&self.drafts[call]);
                call
            }
            Some((call, Relation::MayAnnounce)) => {
                self.drafts[call].next_id = head.id.map(str::to_owned);
                return;
            }
            Some((before, relation)) => {
                let call = self.open(place);
                let may_continue = matches!(relation, Relation::FollowsOrContinues);
                self.drafts[before].is_ambiguous |= may_continue;
                self.changes_ids |= may_continue;
                self.drafts[call].after = Some(before);
                let announced = self.drafts[before].next_id.take();
                self.identify(call, head.id.or(announced.as_deref()));
                call
            }
        };
        self.occupy(place, BlockKind::Call(call));
        self.identify(call, head.id);
        let draft = &mut self.drafts[call];
        draft.next_id = None;
        let is_news = |name: &&str| draft.text().is_empty() || draft.name.last() != *name;
        if let Some(name) = head.name.filter(is_news) {
            draft.is_named_late = draft.arguments.is_whole();
            draft.name.push(name);
        }
        if head.origin != CallOrigin::default() {
            draft.origin = head.origin;
        }
        self.append(call, text);
    }
}
