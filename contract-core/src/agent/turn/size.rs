//! The limit on what a streamed turn keeps in memory.
//!
//! The limit is not on the bytes of the events, since most of an event is an envelope that is
//! dropped. Measuring the turn walks all of it, so that is done only once enough events have come
//! to have used up a good part of the room that was left.

use serde_json::Value;

use crate::decode::Options;

/// Finishing and showing a turn copies it several times, which must stay within 300 MiB.
const DEFAULT_LIMIT: usize = 32 << 20;

/// What is counted beside text: for a call, for an array or object, and for each item or key.
pub(super) const CALL_BYTES: usize = 1024;
const CONTAINER_BYTES: usize = 128;
pub(super) const ITEM_BYTES: usize = 32;

/// The bytes that a value is counted as.
pub(super) fn of_value(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => {
            let sizes = items.iter().map(|item| ITEM_BYTES + of_value(item));
            CONTAINER_BYTES + sizes.sum::<usize>()
        }
        Value::Object(entries) => {
            let size = |(key, item): (&String, _)| key.len() + 2 * ITEM_BYTES + of_value(item);
            CONTAINER_BYTES + entries.iter().map(size).sum::<usize>()
        }
        _ => 0,
    }
}

/// About [`of_value`], for the value that this text will be parsed into.
pub(super) fn of_json_text(text: &str) -> usize {
    let size = |byte| match byte {
        b'{' | b'[' => CONTAINER_BYTES,
        b',' | b':' => ITEM_BYTES,
        _ => 1,
    };
    text.bytes().map(size).sum()
}

/// The bytes that the keys of a map are counted as.
pub(super) fn of_keys<'k>(keys: impl IntoIterator<Item = &'k String>) -> usize {
    keys.into_iter().map(|key| key.len() + ITEM_BYTES).sum()
}

/// Says when a turn must be measured, and whether it has passed its limit.
pub(super) struct SizeMeter {
    pub limit: usize,
    /// The turn's size when it was last measured.
    measured: usize,
    /// The size of the events since then.
    unmeasured: usize,
}

impl SizeMeter {
    /// A reader whose `max_bytes` was raised expects that much, and gets it as its limit.
    pub fn new(max_bytes: usize) -> Self {
        let was_raised = max_bytes > Options::EXACT.max_bytes;
        Self {
            limit: if was_raised { max_bytes } else { DEFAULT_LIMIT },
            measured: 0,
            unmeasured: 0,
        }
    }

    /// Counts an event before it is read. One that is too large by itself passes the limit.
    pub fn count(&mut self, event: &Value) {
        let size = of_value(event);
        self.unmeasured = self.unmeasured.saturating_add(size);
        if size > self.limit {
            self.measured = size;
        }
    }

    pub fn is_due(&self) -> bool {
        let room = self.limit.saturating_sub(self.measured);
        self.unmeasured > (room / 4).max(self.limit / 16)
    }

    pub fn record(&mut self, size: usize) {
        (self.measured, self.unmeasured) = (size, 0);
    }

    pub fn is_over_limit(&self) -> bool {
        self.measured > self.limit
    }
}
