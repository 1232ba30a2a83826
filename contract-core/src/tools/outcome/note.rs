//! The lines that tell a model which parts of its arguments had no effect.
//!
//! They are the last piece of content, so every provider's result carries them, and a structured
//! value stays as the tool's schema describes it.

use super::Outcome;

use crate::decode::Decoded;
use crate::issue::{Path, printable};
use crate::tools::content::Content;

/// How many keys the line names, and how many characters of each.
const MAX_KEYS: usize = 5;
const MAX_KEY_CHARS: usize = 80;

impl<T> Decoded<T> {
    /// The line for these arguments, if they had unknown keys.
    pub(crate) fn unknown_keys_note(&self) -> Option<String> {
        let effect = match (&self.ignored[..], &self.undeclared[..]) {
            ([], []) => return None,
            (_, []) => "Ignored",
            // The key was passed on, and the code behind the schema may know it after all.
            _ => "Probably ignored",
        };
        let count = self.ignored.len() + self.undeclared.len();
        let noun = if count == 1 { "key" } else { "keys" };
        let keys = listed(self.ignored.iter().chain(&self.undeclared), count);
        Some(format!(
            "[{effect}, as the tool has no such {noun}: {keys}]"
        ))
    }

    /// The line for a call that runs elsewhere. Our own tools can ask their `Call` for these nulls,
    /// but another server never learns of them, and the model may have meant "clear this".
    pub(crate) fn unsent_nulls_note(&self) -> Option<String> {
        let nulls = &self.nulls_left_out;
        (!nulls.is_empty()).then(|| {
            let keys = listed(nulls.iter(), nulls.len());
            format!("[Not sent, as the tool takes no null there: {keys}]")
        })
    }
}

/// The first few of `count` paths.
fn listed<'p>(paths: impl Iterator<Item = &'p Path>, count: usize) -> String {
    let shown = |path: &Path| printable(&path.to_string(), MAX_KEY_CHARS);
    let mut keys: Vec<String> = paths.take(MAX_KEYS).map(shown).collect();
    if count > MAX_KEYS {
        keys.push(format!("and {} more", count - MAX_KEYS));
    }
    keys.join(", ")
}

impl Outcome {
    /// Adds `note` after what the tool returned. Any other outcome stays as it is.
    pub(crate) fn add_note(&mut self, note: &str) {
        match self {
            Self::Success { output, .. } => {
                // `Done.` stands only for a result without content, so it must become content.
                let done = output.value.is_null().then(|| output.lead()).flatten();
                let extras = output.extras.get_or_insert_default();
                let end = extras.content.len();
                extras.content.push(Content::text(note));
                extras.note = Some(note.to_owned());
                if let Some(done) = done.filter(|_| output.lead().is_none()) {
                    let content = &mut output.extras.get_or_insert_default().content;
                    content.insert(end, Content::text(done));
                }
            }
            Self::Failed(failure) => {
                let details = failure.details.get_or_insert_default();
                details.content.push(Content::text(note));
                details.note = Some(note.to_owned());
            }
            Self::ToolError(_) => *self = Self::ToolError(format!("{}\n{note}", self.text())),
            _ => {}
        }
    }
}

/// The line on unknown keys in a success or a [`Failure`](crate::Failure). It is also the last
/// piece of the content.
pub fn unknown_keys_note(outcome: &Outcome) -> Option<&str> {
    match outcome {
        Outcome::Success { output, .. } => output.extras.as_ref()?.note.as_deref(),
        Outcome::Failed(failure) => failure.details.as_ref()?.note.as_deref(),
        _ => None,
    }
}

/// Gives `to` the line on unknown keys that `from` has, so that the two can be compared.
pub fn copy_unknown_keys_note(from: &Outcome, to: &mut Outcome) {
    if let Some(note) = unknown_keys_note(from) {
        to.add_note(note);
    }
}
