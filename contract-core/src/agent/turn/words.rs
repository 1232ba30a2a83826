//! What the model has said and thought so far.

/// A turn's text, thinking and refusal. Each stops growing once it is longer than `max_bytes`.
#[derive(Default)]
pub(crate) struct TurnWords {
    pub text: String,
    /// How often the text was dropped, so that a reader can tell that it must start again.
    pub restarts: usize,
    pub thinking: String,
    pub(super) refusal: String,
    /// A blank line is due before the next thinking.
    is_new_paragraph: bool,
    max_bytes: usize,
}

impl TurnWords {
    pub(super) fn new(max_bytes: usize, restarts: usize) -> Self {
        Self {
            restarts,
            max_bytes,
            ..Self::default()
        }
    }

    pub(super) fn size(&self) -> usize {
        self.text.len() + self.thinking.len() + self.refusal.len()
    }

    pub(super) fn say(&mut self, text: &str) {
        if self.text.len() <= self.max_bytes {
            self.text.push_str(text);
        }
    }

    pub(super) fn replace_text(&mut self, text: &str) {
        if !text.starts_with(&self.text) {
            self.text.clear();
            self.restarts += 1;
        }
        self.text.push_str(&text[self.text.len()..]);
    }

    pub(super) fn think(&mut self, text: &str) {
        if text.is_empty() || self.thinking.len() > self.max_bytes {
            return;
        }
        if std::mem::take(&mut self.is_new_paragraph) && !self.thinking.is_empty() {
            self.thinking.push_str("\n\n");
        }
        self.thinking.push_str(text);
    }

    pub(super) fn break_thinking(&mut self) {
        self.is_new_paragraph = true;
    }

    /// Adds what the full thinking has beyond the pieces that came.
    pub(super) fn complete_thinking(&mut self, full: &str) {
        if let Some(rest) = full.strip_prefix(&self.thinking) {
            self.thinking.push_str(rest);
        }
    }
}
