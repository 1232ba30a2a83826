//! Arguments that arrive in fragments.
//!
//! Verdicts never come from here: early issues are the ordinary decoder's on the text so far,
//! and the result is its result on the whole. This module shows progress, and decides when the
//! text is worth decoding again.

mod partial;
mod tracker;

use serde_json::Value;

use self::partial::PartialValue;
use super::root::too_long;
use super::{Decoded, Input, Options, Purpose};
use crate::issue::{Invalid, Issue};
use crate::shape::Shape;

type DecodeFn<T> = fn(&Shape, Input<'_>, &Options, Purpose) -> Result<Decoded<T>, Invalid>;

/// Routine looks for issues may decode this much, plus twice the text, which keeps them linear.
const FREE_CHECK_BYTES: usize = 32 << 10;
/// Looks that a suspect value prompted in vain, after which suspicion is no longer followed.
const MAX_FALSE_ALARMS: usize = 4;

/// Decodes argument text that arrives in fragments, showing progress on the way.
///
/// ```
/// use contract_core::{Contract, Options, Stream};
///
/// #[derive(Contract)]
/// struct Write { path: String, text: String }
///
/// let mut stream = Stream::<Write>::new(&Options::default());
/// stream.push(r#"{"path": "a.txt", "text": "Hel"#);
/// assert_eq!(stream.partial()["text"], "Hel");
/// assert!(stream.issues().is_empty());
/// stream.push(r#"lo"}"#);
/// assert_eq!(stream.finish()?.value.text, "Hello");
/// # Ok::<(), contract_core::Invalid>(())
/// ```
pub struct Stream<T> {
    shape: Shape,
    options: Options,
    decode: DecodeFn<T>,
    text: String,
    overflowed: bool,
    partial: PartialValue,
    issues: Vec<Issue>,
    /// How much text the last look covered, and all routine looks together.
    checked_len: usize,
    routine_check_bytes: usize,
    false_alarms: usize,
}

impl Shape {
    /// An empty stream for arguments of this shape.
    pub fn stream(&self, options: &Options) -> Stream<Value> {
        Stream::over(self.clone(), options, Self::interpret)
    }
}

impl<T> Stream<T> {
    pub(crate) fn over(shape: Shape, options: &Options, decode: DecodeFn<T>) -> Self {
        Self {
            partial: PartialValue::new(shape.clone(), options),
            shape,
            options: options.clone(),
            decode,
            text: String::new(),
            overflowed: false,
            issues: Vec::new(),
            checked_len: 0,
            routine_check_bytes: 0,
            false_alarms: 0,
        }
    }

    /// Adds the next fragment, which may end anywhere, even inside an escape.
    pub fn push(&mut self, fragment: &str) {
        if self.overflowed || self.text.len() + fragment.len() > self.options.max_bytes {
            self.overflowed = true;
            self.issues = vec![too_long(self.options.max_bytes)];
            return;
        }
        self.text.push_str(fragment);
        self.partial.advance(&self.text);
    }

    /// What has arrived, for display: it is unchecked, and so is never a `T`.
    ///
    /// An unfinished string is there as far as it goes. An unfinished number, word or key is
    /// not, as it could still become another. Before anything has arrived this is `null`. A
    /// `secret` value is `"(secret)"`.
    pub fn partial(&self) -> &Value {
        self.partial.value()
    }

    /// The text so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Issues that no later text can mend. If there is one, [`finish`](Self::finish) will fail.
    ///
    /// A wrong value or key shows as soon as it is complete. Past the first KB or so, one that
    /// takes a union, a `validate` function or punctuation to tell may show only once the text
    /// has grown by half.
    pub fn issues(&mut self) -> &[Issue] {
        let settled = self.partial.settled();
        if settled > self.checked_len
            && !self.overflowed
            && self.issues.len() < self.options.max_issues
        {
            let is_suspect = self.partial.take_suspicion() && self.false_alarms < MAX_FALSE_ALARMS;
            if is_suspect || self.routine_check_bytes + settled <= FREE_CHECK_BYTES + 2 * settled {
                let known = self.issues.len();
                let result = (self.decode)(
                    &self.shape,
                    self.text[..settled].into(),
                    &self.options,
                    Purpose::Prefix,
                );
                self.issues = result
                    .err()
                    .map(|invalid| invalid.issues)
                    .unwrap_or_default();
                self.false_alarms += usize::from(is_suspect && self.issues.len() <= known);
                self.routine_check_bytes += if is_suspect { 0 } else { settled };
                self.checked_len = settled;
            }
        }
        &self.issues
    }

    /// Exactly what decoding the whole text at once gives.
    ///
    /// # Errors
    /// Every issue of the text.
    pub fn finish(self) -> Result<Decoded<T>, Invalid> {
        if self.overflowed {
            return Err(Invalid::of(too_long(self.options.max_bytes)));
        }
        (self.decode)(
            &self.shape,
            (&self.text).into(),
            &self.options,
            Purpose::Account,
        )
    }
}
