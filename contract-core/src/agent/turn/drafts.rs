//! The calls of one response while they are written: which call each event is about.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::fragments::{FragmentRelation, relate};
use super::pieces::is_blank_or_empty;
use super::size::{self, ITEM_BYTES};
use super::{
    BlockKey, CallDraft, CallEvent, CallHeader, CallOrigin, CallStatus, Delivery, KnownTools,
};
use crate::agent::provider::event::text_of;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    /// A call, with its position among the drafts.
    Call(usize),
    /// A block that is not for us to answer. Argument text for it is passed over.
    Other,
    Commentary,
}

/// The calls so far, in the order that they began.
pub(super) struct CallDrafts {
    pub all: Vec<CallDraft>,
    delivery: Delivery,
    /// Arguments stop growing once they are longer than any tool takes.
    max_bytes: usize,
    by_index: BTreeMap<u64, BlockKind>,
    by_item: BTreeMap<String, BlockKind>,
    by_id: HashMap<String, usize>,
    latest: Option<BlockKind>,
    /// The server has given one call several ids, so a new id does not show a new call.
    pub changes_ids: bool,
    /// The call that the model wrote last, unless the model has moved on to something else.
    pub being_written: Option<usize>,
    /// The model has written some of a call since this was last reset.
    pub has_written: bool,
    pub clean_endings: usize,
    /// The calls whose `has_changed` is set.
    changed: Vec<usize>,
    /// All calls before this position are withdrawn.
    withdrawn_up_to: usize,
}

impl CallDrafts {
    pub fn new(delivery: Delivery, max_bytes: usize) -> Self {
        Self {
            all: Vec::new(),
            delivery,
            max_bytes,
            by_index: BTreeMap::new(),
            by_item: BTreeMap::new(),
            by_id: HashMap::new(),
            latest: None,
            changes_ids: false,
            being_written: None,
            has_written: false,
            clean_endings: 0,
            changed: Vec::new(),
            withdrawn_up_to: 0,
        }
    }

    pub fn apply(&mut self, key: BlockKey<'_>, event: CallEvent<'_>, tools: &KnownTools<'_>) {
        match event {
            CallEvent::Begin(header) => self.begin(key, header),
            CallEvent::Recall(header) => {
                let known = self.recalled(key, header.id);
                self.introduce(key, header, known);
            }
            CallEvent::Conclude(header) => {
                let is_another = |call: &CallDraft| {
                    call.status >= CallStatus::Closed
                        && header.id.is_some()
                        && header.id != call.id()
                };
                let known = self
                    .recalled(key, header.id)
                    .filter(|&call| !is_another(&self.all[call]));
                self.introduce(key, header, known);
            }
            CallEvent::BeginOrContinue(header) => self.begin_or_continue(header),
            CallEvent::BareOpening => {
                self.edit(key, |call| call.is_ambiguous |= !call.has_no_arguments());
            }
            CallEvent::Fragment(header, text) => self.fragment(key, header, &text_of(text), tools),
            CallEvent::Piece(text) => self.piece(key, &text_of(text)),
            CallEvent::FullText(Value::Null) => {}
            CallEvent::FullText(text) => self.edit(key, |call| call.set_full_text(&text_of(text))),
            CallEvent::FullValue(value) => self.full_value(key, value),
            CallEvent::NoArguments => {
                if self
                    .call_at(key)
                    .is_some_and(|call| self.all[call].has_no_arguments())
                {
                    self.full_value(key, &serde_json::json!({}));
                }
            }
            CallEvent::ValueByPath(entry) => self.edit(key, |call| call.add_value_by_path(entry)),
            CallEvent::Json(json, left_out) => {
                self.edit(key, |call| call.keep_json(json, left_out));
            }
            CallEvent::Status(status) => self.edit(key, |call| call.set_status(status)),
        }
    }

    pub fn size(&self) -> usize {
        self.all.iter().map(CallDraft::size).sum::<usize>()
            + self.by_index.len() * ITEM_BYTES
            + size::of_keys(self.by_item.keys().chain(self.by_id.keys()))
    }

    /// The calls that have changed since this was last asked.
    pub fn take_changed(&mut self) -> Vec<usize> {
        self.changed
            .iter()
            .for_each(|&call| self.all[call].has_changed = false);
        std::mem::take(&mut self.changed)
    }

    pub fn withdraw(&mut self, call: usize) {
        self.change(call).is_withdrawn = true;
    }

    pub fn withdraw_all(&mut self) {
        let unseen = self.withdrawn_up_to..self.all.len();
        self.withdrawn_up_to = unseen.end;
        unseen.for_each(|call| self.withdraw(call));
    }

    pub fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Notes that a block other than a call begins, so that the model has moved on.
    pub fn move_on(&mut self, key: BlockKey<'_>, kind: BlockKind) {
        // The start of an earlier block, repeated, does not show that.
        let is_repeat = key.index.is_some() && self.block_at(key) == Some(kind);
        if !is_repeat {
            self.being_written = None;
        }
        self.occupy(key, kind);
    }

    /// Notes that the model wrote text, which shows that a call with whole arguments is over.
    pub fn saw_text(&mut self) {
        let is_over = |call: &CallDraft| {
            call.status == CallStatus::Closed
                || (call.arguments.is_whole() && !is_blank_or_empty(call.text()))
        };
        self.being_written = self.being_written.filter(|&call| !is_over(&self.all[call]));
    }

    pub fn block_at(&self, key: BlockKey<'_>) -> Option<BlockKind> {
        match (key.item.and_then(|item| self.by_item.get(item)), key.index) {
            (Some(kind), _) => Some(*kind),
            (None, Some(index)) => self.by_index.get(&index).copied(),
            (None, None) => self
                .latest
                .filter(|_| key.item.is_none() || self.by_item.is_empty()),
        }
    }

    pub fn call_at(&self, key: BlockKey<'_>) -> Option<usize> {
        match self.block_at(key)? {
            BlockKind::Call(call) => Some(call),
            BlockKind::Other | BlockKind::Commentary => None,
        }
    }

    fn occupy(&mut self, key: BlockKey<'_>, kind: BlockKind) {
        self.by_index.extend(key.index.map(|index| (index, kind)));
        self.by_item
            .extend(key.item.map(|item| (item.to_owned(), kind)));
        self.latest = Some(kind);
    }

    fn change(&mut self, call: usize) -> &mut CallDraft {
        if !std::mem::replace(&mut self.all[call].has_changed, true) {
            self.changed.push(call);
        }
        &mut self.all[call]
    }

    fn edit(&mut self, key: BlockKey<'_>, edit: impl FnOnce(&mut CallDraft)) {
        if let Some(call) = self.call_at(key) {
            edit(self.change(call));
        }
    }

    fn write_at(&mut self, call: usize) {
        (self.being_written, self.has_written) = (Some(call), true);
    }

    fn open(&mut self, key: BlockKey<'_>) -> usize {
        let call = self.all.len();
        self.all.push(CallDraft {
            interrupted: self.being_written,
            endings_before: self.clean_endings,
            ..CallDraft::default()
        });
        self.occupy(key, BlockKind::Call(call));
        self.write_at(call);
        self.change(call);
        call
    }

    fn identify(&mut self, call: usize, id: Option<&str>) {
        if let Some(id) = id.filter(|_| self.all[call].id.is_none()) {
            self.all[call].id = Some(id.to_owned());
            self.by_id.insert(id.to_owned(), call);
        }
    }

    fn begin(&mut self, key: BlockKey<'_>, header: CallHeader<'_>) {
        let mut known = None;
        if let Some(at) = self.call_at(key).filter(|_| !key.is_latest()) {
            let call = &mut self.all[at];
            let is_repeat = call.status < CallStatus::Closed
                && !call.is_withdrawn
                && header.id == call.id()
                && header.name == Some(call.name.text());
            // Pieces may come before the start of their call.
            if is_repeat || (call.name.text().is_empty() && key.index.is_some()) {
                call.arguments.expect_replay();
                known = Some(at);
            } else if call.has_no_arguments() {
                // Nothing more can reach a call whose place is taken. Unless it was closed, it
                // was only announced.
                call.set_status(CallStatus::Open);
            }
        }
        self.introduce(key, header, known);
    }

    fn begin_or_continue(&mut self, header: CallHeader<'_>) {
        let promised = self
            .call_at(BlockKey::LATEST)
            .filter(|&call| self.all[call].status == CallStatus::Promised);
        let is_the_same = |call: &CallDraft| {
            header.name == Some(call.name.text())
                && header.id.zip(call.id()).is_none_or(|(new, own)| new == own)
        };
        let known = promised.filter(|&call| is_the_same(&self.all[call]));
        self.introduce(BlockKey::LATEST, header, known);
        // The parts that follow have no name, so they may be the rest of either call.
        if promised.is_some() && known.is_none() {
            self.edit(BlockKey::LATEST, |call| call.is_ambiguous = true);
        }
    }

    /// The call that a summary is about. Servers reuse ids and change them, number every item 0,
    /// and renumber items at the end, so each clue alone can mislead.
    fn recalled(&self, key: BlockKey<'_>, id: Option<&str>) -> Option<usize> {
        let by_id = id
            .and_then(|id| self.with_id(id))
            .filter(|_| self.delivery == Delivery::Streamed);
        let is_known_item = key.item.is_some_and(|item| self.by_item.contains_key(item));
        match self.call_at(key) {
            Some(call) if is_known_item || self.all[call].id() == id => Some(call),
            Some(call) => by_id.or(Some(call)),
            None => by_id,
        }
    }

    /// Gives the header to the `known` call, or to a new one.
    fn introduce(&mut self, key: BlockKey<'_>, header: CallHeader<'_>, known: Option<usize>) {
        let has_this_name = |call: &CallDraft| {
            call.name.text().is_empty() || header.name.is_none_or(|name| name == call.name.text())
        };
        let call = match known {
            Some(call) if has_this_name(&self.all[call]) => call,
            Some(other) => {
                self.all[other].is_ambiguous = true;
                let call = self.open(key);
                self.all[call].is_ambiguous = true;
                call
            }
            None => self.open(key),
        };
        self.occupy(key, BlockKind::Call(call));
        self.identify(call, header.id);
        let draft = self.change(call);
        if draft.name.text().is_empty() {
            draft.name.push(header.name.unwrap_or_default());
        }
        // Once a call is known to have a namespace or another kind, silence does not take that back.
        if draft.origin == CallOrigin::default() || header.origin.namespace.is_some() {
            draft.origin = header.origin;
        }
    }

    fn full_value(&mut self, key: BlockKey<'_>, value: &Value) {
        match (self.delivery, self.block_at(key)) {
            (_, Some(BlockKind::Other | BlockKind::Commentary)) => {}
            (Delivery::Whole, _) => self.edit(key, |call| call.set_full_value(value)),
            (Delivery::Streamed, _) => self.piece(key, &value.to_string()),
        }
    }

    fn piece(&mut self, key: BlockKey<'_>, text: &str) {
        let call = match self.block_at(key) {
            _ if text.is_empty() => return,
            Some(BlockKind::Other | BlockKind::Commentary) => return,
            Some(BlockKind::Call(call)) => call,
            // The call's start may still come.
            None => self.open(key),
        };
        self.append(call, text);
    }

    fn append(&mut self, call: usize, text: &str) {
        let max_bytes = self.max_bytes;
        let draft = self.change(call);
        if draft.arguments.text().len() <= max_bytes {
            draft.arguments.push(text);
        }
        // A piece that is repeated after its call was closed does not show what the model writes.
        if !text.is_empty() && draft.status < CallStatus::Closed {
            self.write_at(call);
        }
    }

    fn fragment(
        &mut self,
        key: BlockKey<'_>,
        header: CallHeader<'_>,
        text: &str,
        tools: &KnownTools<'_>,
    ) {
        let Some(call) = self.call_of_fragment(key, &header, text, tools) else {
            return;
        };
        self.occupy(key, BlockKind::Call(call));
        self.identify(call, header.id);
        let draft = &mut self.all[call];
        draft.next_id = None;
        let is_like_an_opening = text.is_empty() || draft.arguments.iter().next() == Some(text);
        if header.name.is_some() && header.id == draft.id() && is_like_an_opening {
            draft.arguments.expect_replay();
        }
        let is_new = |name: &&str| draft.text().is_empty() || draft.name.last() != *name;
        if let Some(name) = header.name.filter(is_new) {
            draft.is_named_late = draft.arguments.is_whole();
            draft.name.push(name);
        }
        if header.origin != CallOrigin::default() {
            draft.origin = header.origin;
        }
        self.append(call, text);
    }

    /// The call that a fragment adds to, which may be a new one. `None` if it adds nothing yet.
    fn call_of_fragment(
        &mut self,
        key: BlockKey<'_>,
        header: &CallHeader<'_>,
        text: &str,
        tools: &KnownTools<'_>,
    ) -> Option<usize> {
        let by_id = || header.id.and_then(|id| self.with_id(id));
        let known = match self.call_at(key) {
            // An id tells apart the calls that share an index, but calls may share an id too.
            Some(call) if self.all[call].id() == header.id => Some(call),
            Some(call) => by_id().or(Some(call)),
            None => by_id().filter(|_| header.name.is_none()),
        };
        let Some(known) = known else {
            let says_anything = header.id.or(header.name).is_some() || !text.is_empty();
            return says_anything.then(|| self.open(key));
        };
        match relate(&self.all[known], header, text, tools) {
            FragmentRelation::SameCall => {
                self.changes_ids |= header
                    .id
                    .zip(self.all[known].id())
                    .is_some_and(|(new, own)| new != own);
                Some(known)
            }
            FragmentRelation::OnlyAnId => {
                self.all[known].next_id = header.id.map(str::to_owned);
                None
            }
            relation @ (FragmentRelation::NextCall | FragmentRelation::NextOrSameCall) => {
                let may_be_the_same = relation == FragmentRelation::NextOrSameCall;
                self.all[known].is_ambiguous |= may_be_the_same;
                self.changes_ids |= may_be_the_same;
                let (call, announced) = (self.open(key), self.all[known].next_id.take());
                self.all[call].predecessor = Some(known);
                self.identify(call, header.id.or(announced.as_deref()));
                Some(call)
            }
        }
    }
}
