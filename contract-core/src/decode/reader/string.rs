//! String tokens.

use std::borrow::Cow;
use std::cell::Cell;

use super::{Reader, shortcut};
use crate::decode::{ReadResult, Rejected};

thread_local! {
    /// Space for unescaping. It is kept, so that a string allocates only itself.
    static UNESCAPE_BUFFER: Cell<String> = const { Cell::new(String::new()) };
}

const MAX_KEPT_BUFFER: usize = 1 << 20;

impl<'a> Reader<'a> {
    /// The string here, borrowed unless it has escapes.
    #[inline(always)]
    pub(in crate::decode) fn known_string(&mut self) -> Result<Cow<'a, str>, Rejected> {
        let (text, start) = (self.at.text, self.at.pos + 1);
        let end = shortcut::plain_run(text.as_bytes(), start);
        if text.as_bytes().get(end) == Some(&b'"')
            && let Some(content) = text.get(start..end)
        {
            self.at.pos = end + 1;
            return Ok(content.into());
        }
        self.other_string(end)
    }

    /// A string in a `Value`, or one that is plain only up to `plain_end`.
    #[inline(never)]
    fn other_string(&mut self, plain_end: usize) -> Result<Cow<'a, str>, Rejected> {
        if let Some(value) = self.at.value {
            let text = value.as_str().unwrap_or_default();
            self.at.pos += text.len();
            return Ok(text.into());
        }
        match self.unescape(plain_end) {
            Some(text) => Ok(text.into()),
            None => self.token(|jiter| Ok(jiter.known_str()?.to_owned().into())),
        }
    }

    fn unescape(&mut self, plain_end: usize) -> Option<String> {
        let text = self.at.text;
        // The tape is out of reach only while the thread ends.
        let mut buffer = UNESCAPE_BUFFER.try_with(Cell::take).ok()?;
        buffer.clear();
        buffer.push_str(text.get(self.at.pos + 1..plain_end)?);
        let end = shortcut::escapes(text.as_bytes(), plain_end, |character, run| {
            buffer.push(character);
            if !run.is_empty() {
                buffer.push_str(&text[run]);
            }
        });
        let content = end.map(|_| buffer.clone());
        if buffer.capacity() <= MAX_KEPT_BUFFER {
            UNESCAPE_BUFFER.set(buffer);
        }
        self.at.pos = end? + 1;
        content
    }

    #[inline(always)]
    pub(in crate::decode) fn skip_string(&mut self) -> ReadResult {
        let end = shortcut::plain_run(self.at.text.as_bytes(), self.at.pos + 1);
        if self.at.text.as_bytes().get(end) != Some(&b'"') {
            return self.skip_escapes(end);
        }
        self.at.pos = end + 1;
        Ok(())
    }

    #[inline(never)]
    fn skip_escapes(&mut self, plain_end: usize) -> ReadResult {
        match shortcut::escapes(self.at.text.as_bytes(), plain_end, |_, _| ()) {
            Some(end) => self.at.pos = end + 1,
            None => self.token(|jiter| jiter.known_bytes().map(drop))?,
        }
        Ok(())
    }
}
