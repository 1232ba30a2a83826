//! The provider's own JSON for each block of a turn, gathered to be sent back.

use std::collections::BTreeMap;

use serde_json::Value;

use super::BlockKey;
use super::size::{self, ITEM_BYTES};
use crate::agent::provider::event::MergeDelta;

enum BlockContent {
    /// The place of a call, whose JSON is in its draft. Holds the draft's position.
    Call(usize),
    /// Null, until the provider has sent JSON that can go back.
    Json(Value),
}

/// A turn's blocks, in order.
#[derive(Default)]
pub(super) struct TurnBlocks {
    all: Vec<BlockContent>,
    by_index: BTreeMap<u64, usize>,
    by_item: BTreeMap<String, usize>,
}

impl TurnBlocks {
    fn add(&mut self, key: BlockKey<'_>, block: BlockContent) {
        let at = self.all.len();
        self.by_index.extend(key.index.map(|index| (index, at)));
        self.by_item
            .extend(key.item.map(|item| (item.to_owned(), at)));
        self.all.push(block);
    }

    fn json_at(&mut self, at: Option<usize>) -> Option<&mut Value> {
        match self.all.get_mut(at?)? {
            BlockContent::Json(json) => Some(json),
            BlockContent::Call(_) => None,
        }
    }

    fn at_index(&self, key: BlockKey<'_>) -> Option<usize> {
        self.by_index.get(&key.index?).copied()
    }

    fn at_item(&self, key: BlockKey<'_>) -> Option<usize> {
        self.by_item.get(key.item?).copied()
    }

    pub fn size(&self) -> usize {
        let of_block = |block: &BlockContent| match block {
            BlockContent::Call(_) => ITEM_BYTES,
            BlockContent::Json(json) => ITEM_BYTES + size::of_value(json),
        };
        self.all.iter().map(of_block).sum::<usize>()
            + self.by_index.len() * ITEM_BYTES
            + size::of_keys(self.by_item.keys())
    }

    pub fn add_call(&mut self, key: BlockKey<'_>, call: usize) {
        self.add(key, BlockContent::Call(call));
    }

    /// Starts a block. The start of a block that is already there is a repeat, and changes nothing.
    pub fn open(&mut self, key: BlockKey<'_>, json: &Value) {
        let is_like = |known: &mut Value| {
            ["type", "id", "tool_use_id", "data"]
                .iter()
                .all(|key| known[key] == json[key])
        };
        let is_repeat = self.at_item(key).is_some()
            || (key.item.is_none() && self.json_at(self.at_index(key)).is_some_and(is_like));
        if !is_repeat {
            self.add(key, BlockContent::Json(json.clone()));
        }
    }

    pub fn extend(&mut self, key: BlockKey<'_>, delta: &Value, merge: MergeDelta) {
        let at = if key.is_latest() {
            self.all.len().checked_sub(1)
        } else {
            self.at_index(key)
        };
        let is_used = match self.json_at(at) {
            Some(json) => merge(json, delta),
            // A call's pieces go to its draft.
            None => at.is_some() && !key.is_latest(),
        };
        if !is_used {
            let mut json = Value::Null;
            merge(&mut json, delta);
            self.add(key, BlockContent::Json(json));
        }
    }

    pub fn replace(&mut self, key: BlockKey<'_>, json: &Value) {
        // Some servers give every item the same index, and some give an item a new id in each event.
        let at_index = self.at_index(key);
        let is_free =
            key.item.is_none() || self.json_at(at_index).is_some_and(|known| known.is_null());
        let at = self.at_item(key).or(at_index.filter(|_| is_free));
        self.by_item.extend(key.item.map(str::to_owned).zip(at));
        match self.json_at(at) {
            Some(known) => *known = json.clone(),
            None => self.add(key, BlockContent::Json(json.clone())),
        }
    }

    /// Takes the JSON of a block out of the turn, and frees the block's index.
    pub fn discard(&mut self, key: BlockKey<'_>) -> Option<Value> {
        let at = self.by_index.remove(&key.index?);
        self.json_at(at).map(Value::take)
    }

    /// The blocks' JSON, with `calls` in the places of the drafts that are kept. Calls that have no
    /// place come last. So the calls stay in their own order, as their results are.
    pub fn into_json(self, calls: Vec<Value>, is_kept: impl Fn(usize) -> bool) -> Vec<Value> {
        let mut calls = calls.into_iter();
        let json = |block| match block {
            BlockContent::Call(call) if is_kept(call) => calls.next(),
            BlockContent::Json(json) if json.is_object() => Some(json),
            _ => None,
        };
        let mut blocks = self.all.into_iter().filter_map(json).collect::<Vec<_>>();
        blocks.extend(calls);
        blocks
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{BlockKey, TurnBlocks};

    fn key(index: u64, item: Option<&str>) -> BlockKey<'_> {
        BlockKey {
            index: Some(index),
            item,
        }
    }

    fn finished(blocks: TurnBlocks, calls: &[&str]) -> Value {
        blocks
            .into_json(calls.iter().map(|call| json!(call)).collect(), |call| {
                call != 0
            })
            .into()
    }

    #[test]
    fn a_repeated_start_keeps_what_the_block_has_gathered() {
        let mut blocks = TurnBlocks::default();
        blocks.open(key(0, None), &json!({"type": "text"}));
        blocks.extend(key(0, None), &json!("Hi"), |block, delta| {
            block["text"] = delta.clone();
            true
        });
        blocks.open(key(0, None), &json!({"type": "text"}));
        assert_eq!(
            finished(blocks, &[]),
            json!([{"type": "text", "text": "Hi"}])
        );
    }

    #[test]
    fn items_that_share_an_index_stay_apart_and_one_that_is_never_done_is_left_out() {
        let mut blocks = TurnBlocks::default();
        blocks.open(key(0, Some("renamed")), &Value::Null);
        for id in ["a", "b", "b"] {
            blocks.replace(key(0, Some(id)), &json!({"id": id}));
        }
        blocks.open(key(1, Some("c")), &Value::Null);
        assert_eq!(finished(blocks, &[]), json!([{"id": "a"}, {"id": "b"}]));
    }

    #[test]
    fn calls_fill_the_places_of_the_kept_drafts_in_order() {
        let mut blocks = TurnBlocks::default();
        blocks.add_call(BlockKey::LATEST, 0);
        blocks.open(BlockKey::LATEST, &json!({"n": 1}));
        blocks.add_call(BlockKey::LATEST, 1);
        blocks.open(BlockKey::LATEST, &json!({"n": 2}));
        assert_eq!(
            finished(blocks, &["a", "b"]),
            json!([{"n": 1}, "a", {"n": 2}, "b"])
        );
    }
}
