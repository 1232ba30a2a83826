//! One call, as far as it has been written.

use serde_json::Value;

use super::by_path::PathWriter;
use super::pieces::{Pieces, are_same_json, is_blank_or_empty};
use super::{CallOrigin, CallStatus, KnownTools};

/// A call that is being written.
#[derive(Default)]
pub(crate) struct CallDraft {
    pub(super) id: Option<String>,
    /// An id that came alone after this call had one.
    pub(super) next_id: Option<String>,
    pub(super) name: Pieces,
    /// The name came when the arguments were already whole, so they do not show that it is.
    pub(super) is_named_late: bool,
    pub(super) origin: CallOrigin,
    pub(super) arguments: Pieces,
    /// The arguments, where the provider gave all of them at once.
    pub(super) full_text: Option<String>,
    pub(super) full_value: Option<Value>,
    pub(super) status: CallStatus,
    pub(super) is_ambiguous: bool,
    pub(super) is_withdrawn: bool,
    /// The call that had its index before it.
    pub(super) after: Option<usize>,
    pub(super) paths: PathWriter,
}

impl CallDraft {
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The name so far.
    pub fn name(&self, names: &KnownTools<'_>) -> String {
        self.name.name(|name| names.has(name))
    }

    /// The argument text so far. It only grows, but for once, when all of it is given.
    pub fn text(&self) -> &str {
        self.full_text.as_deref().unwrap_or(self.arguments.text())
    }

    /// The text to show while it arrives, and a number that changes when it starts again.
    pub fn shown(&self) -> (&str, Option<usize>) {
        match &self.full_text {
            Some(text) => (text, None),
            None => {
                let start = self.arguments.latest_start();
                (&self.arguments.text()[start..], Some(start))
            }
        }
    }

    /// Whether its `{}` may only hold the place of arguments to come.
    pub fn may_be_placeholder(&self) -> bool {
        self.status < CallStatus::Closed && self.text() == "{}"
    }

    pub(super) fn has_full_text(&self) -> bool {
        self.full_text.is_some()
    }

    pub(super) fn restate(&mut self, text: &str) {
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

    pub(super) fn set_status(&mut self, status: CallStatus) {
        self.status = self.status.max(status);
        if status >= CallStatus::Closed {
            match self.paths.close() {
                Some(text) => self.arguments.push(&text),
                None => self.status = CallStatus::Cut,
            }
        }
    }
}
