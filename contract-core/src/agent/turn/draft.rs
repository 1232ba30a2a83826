//! One call, as far as it has been written.

use serde_json::Value;

use super::by_path::PathWriter;
use super::pieces::{Pieces, are_same_json, is_blank_or_empty};
use super::size::{self, CALL_BYTES};
use super::{CallOrigin, CallStatus, KnownTools};
use crate::agent::provider::history::entry;

/// A call that is being written.
#[derive(Default)]
pub(crate) struct CallDraft {
    pub(super) id: Option<String>,
    /// An id that came alone after this call had one, and may be the next call's.
    pub(super) next_id: Option<String>,
    pub(super) name: Pieces,
    /// The name came after the arguments, so whole arguments do not show that the name is whole.
    pub(super) is_named_late: bool,
    pub(super) origin: CallOrigin,
    pub(super) arguments: Pieces,
    /// The arguments, where the provider gave all of them at once: as text, or as a value.
    pub(super) full_text: Option<String>,
    pub(super) full_value: Option<Value>,
    pub(super) paths: PathWriter,
    /// The provider's JSON for the call, without its arguments.
    pub(super) json: Value,
    pub(super) status: CallStatus,
    pub(super) is_ambiguous: bool,
    /// The call is no part of the turn: it neither runs nor gets an answer.
    pub(super) is_withdrawn: bool,
    /// The call that had this call's index before.
    pub(super) predecessor: Option<usize>,
    /// The call that was being written when this call began.
    pub(super) interrupted: Option<usize>,
    /// How many clean endings the stream had stated when this call began.
    pub(super) endings_before: usize,
    /// The call has changed since it was last shown.
    pub(super) has_changed: bool,
}

impl CallDraft {
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The name so far.
    pub fn name(&self, tools: &KnownTools<'_>) -> String {
        self.name.name(|name| tools.has(name))
    }

    pub fn origin(&self) -> &CallOrigin {
        &self.origin
    }

    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn
    }

    /// The argument text so far. It only grows, except when the full text replaces the pieces.
    pub fn text(&self) -> &str {
        self.full_text.as_deref().unwrap_or(self.arguments.text())
    }

    /// The argument text to show while it arrives, and a number that changes whenever that text
    /// starts again.
    pub fn shown(&self) -> (&str, Option<usize>) {
        if let Some(text) = &self.full_text {
            (text, None)
        } else {
            let start = self.arguments.latest_start();
            (&self.arguments.text()[start..], Some(start))
        }
    }

    /// Whether the call's `{}` may only hold the place of arguments to come.
    pub fn may_be_placeholder(&self) -> bool {
        self.status < CallStatus::Closed && self.text() == "{}"
    }

    pub(super) fn size(&self) -> usize {
        let values = [&self.json, &self.origin.notes].into_iter();
        let names = [&self.id, &self.next_id, &self.origin.namespace];
        // The full text repeats the pieces, and only one of the two is ever parsed.
        let arguments = match &self.full_text {
            Some(text) => size::of_json_text(text).max(self.arguments.size()),
            None => self.arguments.size(),
        };
        CALL_BYTES
            + arguments
            + self.name.size()
            + values
                .chain(&self.full_value)
                .map(size::of_value)
                .sum::<usize>()
            + size::of_keys(names.into_iter().flatten())
    }

    pub(super) fn has_no_arguments(&self) -> bool {
        self.full_value.is_none() && self.text().is_empty()
    }

    pub(super) fn set_full_text(&mut self, text: &str) {
        // A blank or `{}` does not undo arguments that have come.
        if is_blank_or_empty(text) && !is_blank_or_empty(self.text()) {
            return;
        }
        let earlier = self
            .full_text
            .as_deref()
            .filter(|earlier| !is_blank_or_empty(earlier));
        self.is_ambiguous |= earlier.is_some_and(|earlier| !are_same_json(earlier, text));
        if !text.trim().is_empty() {
            self.full_text = Some(text.to_owned());
        }
    }

    pub(super) fn set_full_value(&mut self, value: &Value) {
        let earlier = self.full_value.replace(value.clone());
        self.is_ambiguous |=
            earlier.is_some_and(|earlier| earlier != *value) || !self.text().is_empty();
    }

    pub(super) fn add_value_by_path(&mut self, entry: &Value) {
        match self.paths.write(entry) {
            Some(text) if self.full_value.is_none() => self.arguments.push(&text),
            _ => self.is_ambiguous = true,
        }
    }

    pub(super) fn set_status(&mut self, status: CallStatus) {
        self.status = self.status.max(status);
        if status >= CallStatus::Closed {
            match self.paths.close() {
                Some(text) => self.arguments.push(&text),
                None => self.status = CallStatus::Cut,
            }
        }
    }

    /// Keeps the entries of `json`, but for the keys in `left_out`. Those are also left out of
    /// the objects one level down, where most providers have a call's arguments.
    pub(super) fn keep_json(&mut self, json: &Value, left_out: &[&str]) {
        copy_entries(&mut self.json, json, left_out, 1);
    }
}

fn copy_entries(target: &mut Value, source: &Value, left_out: &[&str], levels_below: usize) {
    if !target.is_object() {
        *target = Value::Object(serde_json::Map::new());
    }
    for (key, value) in source.as_object().into_iter().flatten() {
        match value {
            _ if left_out.contains(&key.as_str()) => {}
            // A later fragment repeats keys with null, which takes nothing back.
            Value::Null => {}
            Value::Object(_) if levels_below > 0 => {
                copy_entries(entry(target, key), value, left_out, levels_below - 1);
            }
            _ => *entry(target, key) = value.clone(),
        }
    }
}
