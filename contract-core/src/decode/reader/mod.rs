//! Tokens from text or from a `Value`.
//!
//! jiter owns the grammar: it is started afresh at the cursor for each token, which makes going
//! back free. The shortcuts only recognise the commonest tokens, and leave anything
//! else, and every error, to it.

pub(super) mod describe;
pub(super) mod shortcut;
mod string;
mod syntax;

use std::borrow::Cow;
use std::mem;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde_json::Value;

use self::shortcut::after_space;
use super::{REJECTED, ReadResult, Rejected, Secrecy};
use crate::issue::{Code, Issue};
use crate::shape::{JsonLiteral, JsonTypes};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// Empty for a `Value`, so that shortcuts on text miss without a test of their own.
    pub(super) text: &'a str,
    /// For a `Value`, an odometer for the work budget.
    pub(super) pos: usize,
    pub(super) value: Option<&'a Value>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn text(text: &'a str) -> Self {
        Self {
            text,
            pos: 0,
            value: None,
        }
    }

    pub(crate) fn value(value: &'a Value) -> Self {
        Self {
            text: "",
            pos: 0,
            value: Some(value),
        }
    }

    /// Tells one place in the input from another.
    pub(super) fn place(&self) -> usize {
        self.value
            .map_or(self.pos, |value| std::ptr::from_ref(value).addr())
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.pos..).unwrap_or_default()
    }
}

/// Progress through an array or object: `values` for a `Value`, `first` for text.
pub(super) struct Iteration<I> {
    first: bool,
    values: Option<I>,
}

impl<I> Iteration<I> {
    #[inline]
    fn new(values: Option<I>) -> Self {
        Self {
            first: true,
            values,
        }
    }
}

pub(super) type Items<'a> = Iteration<std::slice::Iter<'a, Value>>;
pub(super) type Entries<'a> = Iteration<serde_json::map::Iter<'a>>;

/// The place in the input, and whether reading can go on.
pub(crate) struct Reader<'a> {
    pub(super) at: Cursor<'a>,
    /// How many arrays and objects are open.
    pub(super) depth: usize,
    max_depth: usize,
    stop: Option<Box<Stop>>,
}

/// Why all reading ended. Its issue stands alone.
enum Stop {
    /// The text is not JSON, from this index on.
    Malformed(usize, JsonErrorType),
    Other(Issue),
}

/// Opens arrays and objects, for a reader and for what holds one.
pub(super) trait OpensContainers<'a> {
    fn reader(&mut self) -> &mut Reader<'a>;

    /// Runs `read` over the items of the array here.
    #[inline(always)]
    fn in_array<T>(
        &mut self,
        read: impl FnOnce(&mut Self, &mut Items<'a>) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        let items = self.reader().at.value.and_then(Value::as_array);
        let mut items = Iteration::new(items.map(|items| items.iter()));
        let result = self
            .reader()
            .descend()
            .and_then(|()| read(self, &mut items));
        self.reader().depth -= 1;
        result
    }

    /// Runs `read` over the entries of the object here.
    #[inline(always)]
    fn in_object<T>(
        &mut self,
        read: impl FnOnce(&mut Self, &mut Entries<'a>) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        let entries = self.reader().at.value.and_then(Value::as_object);
        let mut entries = Iteration::new(entries.map(|entries| entries.iter()));
        let result = self
            .reader()
            .descend()
            .and_then(|()| read(self, &mut entries));
        self.reader().depth -= 1;
        result
    }
}

impl<'a> OpensContainers<'a> for Reader<'a> {
    #[inline(always)]
    fn reader(&mut self) -> &mut Self {
        self
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn new(at: Cursor<'a>, max_depth: usize) -> Self {
        Self {
            at,
            depth: 0,
            max_depth,
            stop: None,
        }
    }

    /// Another reader at this depth, to look at something without moving or stopping this one.
    pub(super) fn fork<'b>(&self, at: Cursor<'b>) -> Reader<'b> {
        Reader {
            depth: self.depth,
            ..Reader::new(at, self.max_depth)
        }
    }

    /// Ends all reading with this one issue.
    #[cold]
    pub(super) fn stop(&mut self, issue: impl Into<Issue>) -> Rejected {
        self.stop
            .get_or_insert_with(|| Box::new(Stop::Other(issue.into())));
        REJECTED
    }

    #[inline]
    pub(super) fn has_stopped(&self) -> bool {
        self.stop.is_some()
    }

    /// The issue that ended reading, which quotes no text under `Secrecy::Secret`.
    pub(super) fn take_stop(&mut self, secrecy: Secrecy) -> Option<Issue> {
        Some(match *self.stop.take()? {
            Stop::Malformed(index, cause) => syntax::issue(self.at.text, index, &cause, secrecy),
            Stop::Other(issue) => issue,
        })
    }

    /// Goes on after other input that was broken, but not after a limit.
    pub(super) fn forgive_syntax(&mut self) -> bool {
        let is_syntax = |stop: &mut Box<Stop>| matches!(&**stop, Stop::Other(issue) if issue.code != Code::Limit);
        self.stop.take_if(is_syntax).is_some()
    }

    /// The first byte of the next token; 0 at the end, and always for a `Value`.
    #[inline]
    pub(super) fn byte(&mut self) -> u8 {
        let byte;
        (byte, self.at.pos) = after_space(self.at.text.as_bytes(), self.at.pos);
        byte
    }

    #[inline]
    fn token<T>(
        &mut self,
        read: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>,
    ) -> Result<T, Rejected> {
        let mut jiter = Jiter::new(self.at.rest());
        match read(&mut jiter) {
            Ok(token) => {
                self.at.pos += jiter.current_index();
                Ok(token)
            }
            Err(error) => Err(self.malformed(&error)),
        }
    }

    #[cold]
    fn malformed(&mut self, error: &JiterError) -> Rejected {
        let cause = match &error.error_type {
            JiterErrorType::JsonError(cause) => cause.clone(),
            JiterErrorType::WrongType { .. } => JsonErrorType::ExpectedSomeValue,
        };
        let stop = Stop::Malformed(self.at.pos + error.index, cause);
        self.stop.get_or_insert_with(|| Box::new(stop));
        REJECTED
    }

    /// The type of the next value.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Result<JsonTypes, Rejected> {
        Ok(match self.byte() {
            b'"' => JsonTypes::STRING,
            b'{' => JsonTypes::OBJECT,
            b'[' => JsonTypes::ARRAY,
            b'0'..=b'9' | b'-' => JsonTypes::NUMBER,
            b't' | b'f' => JsonTypes::BOOLEAN,
            b'n' => JsonTypes::NULL,
            _ => match self.at.value {
                Some(value) => JsonTypes::of(value),
                None => return Err(self.no_value()),
            },
        })
    }

    #[cold]
    fn no_value(&mut self) -> Rejected {
        let ended = self.at.rest().is_empty();
        let cause = if ended {
            JsonErrorType::EofWhileParsingValue
        } else {
            JsonErrorType::ExpectedSomeValue
        };
        self.malformed(&JiterError {
            error_type: JiterErrorType::JsonError(cause),
            index: 0,
        })
    }

    #[inline]
    pub(crate) fn at_null(&mut self) -> bool {
        self.byte() == b'n' || matches!(self.at.value, Some(Value::Null))
    }

    #[inline]
    pub(super) fn known_boolean(&mut self) -> Result<bool, Rejected> {
        for (word, value) in [(&b"true"[..], true), (b"false", false)] {
            if self.at.rest().starts_with(word) {
                self.at.pos += word.len();
                return Ok(value);
            }
        }
        match self.at.value {
            Some(value) => Ok(value.as_bool() == Some(true)),
            None => self.token(Jiter::next_bool),
        }
    }

    /// The number here, as it was written.
    pub(super) fn known_number(&mut self) -> Result<Cow<'a, str>, Rejected> {
        if let Some(value) = self.at.value {
            return Ok(value.to_string().into());
        }
        let start = self.at.pos;
        let plain = shortcut::plain_integer(self.at.rest()).map(|(_, length)| length);
        match plain.or_else(|| Some(shortcut::plain_float(self.at.rest())?.length)) {
            Some(length) => self.at.pos += length,
            None => self.token(|jiter| jiter.next_number_bytes().map(drop))?,
        }
        Ok(self.at.text[start..self.at.pos].into())
    }

    /// The number here, rounded.
    #[inline]
    pub(super) fn known_float(&mut self) -> Result<f64, Rejected> {
        if let Some(value) = self.at.value {
            Ok(value.as_f64().unwrap_or(f64::INFINITY))
        } else {
            if let Some(plain) = shortcut::plain_float(self.at.rest()) {
                self.at.pos += plain.length;
                return Ok(plain.value);
            }
            let first = Peek::new(self.byte());
            self.token(|jiter| jiter.known_float(first))
        }
    }

    #[inline]
    fn descend(&mut self) -> ReadResult {
        self.depth += 1;
        if self.depth > self.max_depth {
            let issue = too_deep(self.max_depth);
            return Err(self.stop(issue));
        }
        Ok(())
    }

    /// Moves to the next item, if there is one.
    #[inline(always)]
    pub(super) fn next_item(&mut self, items: &mut Items<'a>) -> Result<bool, Rejected> {
        let here = self.byte();
        if here == b']' {
            self.at.pos += 1;
            return Ok(false);
        }
        if here == b',' || items.first {
            let (next, pos) = after_space(self.at.text.as_bytes(), self.at.pos + 1);
            if next != b']' && next != 0 {
                (self.at.pos, items.first) = (pos, false);
                return Ok(true);
            }
        }
        self.tokenize_item(items)
    }

    #[inline(never)]
    fn tokenize_item(&mut self, items: &mut Items<'a>) -> Result<bool, Rejected> {
        if let Some(values) = &mut items.values {
            self.at.pos += 4;
            return Ok(values
                .next()
                .map(|value| self.at.value = Some(value))
                .is_some());
        }
        let first = mem::take(&mut items.first);
        self.token(|jiter| {
            Ok(if first {
                jiter.known_array()?
            } else {
                jiter.array_step()?
            }
            .is_some())
        })
    }

    /// Moves past the next key if it is written exactly as `literal`, colon included.
    #[inline(always)]
    pub(super) fn next_key_is(&mut self, entries: &mut Entries<'a>, literal: &JsonLiteral) -> bool {
        if !entries.first && self.byte() != b',' {
            return false;
        }
        let bytes = self.at.text.as_bytes();
        let (_, pos) = after_space(bytes, self.at.pos + 1);
        let found = bytes.get(pos..).is_some_and(|rest| literal.starts(rest));
        if found {
            (self.at.pos, entries.first) = (pos + literal.len(), false);
        }
        found
    }

    /// Moves past the first of `choices` that is written here, and gives its index.
    #[inline(always)]
    pub(super) fn one_of(&mut self, choices: &[JsonLiteral]) -> Option<usize> {
        self.byte();
        let rest = self.at.rest();
        let index = choices.iter().position(|literal| literal.starts(rest))?;
        self.at.pos += choices[index].len();
        Some(index)
    }

    /// As [`one_of`](Self::one_of), among short choices alone. It calls nothing, so its
    /// caller needs no stack frame.
    #[inline(always)]
    pub(super) fn one_of_short(&mut self, choices: &[JsonLiteral]) -> Option<usize> {
        self.byte();
        let chunk = self.at.rest().first_chunk()?;
        let index = choices
            .iter()
            .position(|literal| literal.is_short_and_starts(chunk))?;
        self.at.pos += choices[index].len();
        Some(index)
    }

    /// Reads the next key and moves to its value, if there is one.
    #[inline(always)]
    pub(super) fn next_key(
        &mut self,
        entries: &mut Entries<'a>,
    ) -> Result<Option<Cow<'a, str>>, Rejected> {
        if !entries.first && self.byte() == b'}' {
            self.at.pos += 1;
            return Ok(None);
        }
        self.tokenize_key(entries)
    }

    fn tokenize_key(
        &mut self,
        entries: &mut Entries<'a>,
    ) -> Result<Option<Cow<'a, str>>, Rejected> {
        if let Some(values) = &mut entries.values {
            return Ok(values.next().map(|(key, value)| {
                (self.at.value, self.at.pos) = (Some(value), self.at.pos + key.len() + 4);
                key.into()
            }));
        }
        let (first, text) = (mem::take(&mut entries.first), self.at.text);
        let span = self.token(|jiter| {
            let key = if first {
                jiter.next_object_bytes()?
            } else {
                jiter.next_key_bytes()?
            };
            Ok(key.map(|key| (key.as_ptr().addr() - text.as_ptr().addr(), key.len())))
        })?;
        let Some((start, length)) = span else {
            return Ok(None);
        };
        let key = &text[start..start + length];
        if !key.contains('\\') {
            return Ok(Some(key.into()));
        }
        let after = mem::replace(&mut self.at.pos, start - 1);
        let key = self.known_string()?;
        self.at.pos = after;
        Ok(Some(key))
    }

    /// Reads a string's content or a number's digits; anything else is left unread.
    pub(super) fn scalar_text(
        &mut self,
        found: JsonTypes,
    ) -> Result<Option<Cow<'a, str>>, Rejected> {
        match found {
            JsonTypes::STRING => self.known_string().map(Some),
            JsonTypes::NUMBER => self.known_number().map(Some),
            _ => Ok(None),
        }
    }

    /// Passes over one value. jiter could, but it has a depth limit of its own.
    pub(crate) fn skip(&mut self) -> ReadResult {
        if self.at.value.is_some() {
            return Ok(());
        }
        match self.peek()? {
            JsonTypes::ARRAY => self.in_array(|this, items| {
                while this.next_item(items)? {
                    this.skip()?;
                }
                Ok(())
            }),
            JsonTypes::OBJECT => self.in_object(|this, entries| {
                while this.next_key(entries)?.is_some() {
                    this.skip()?;
                }
                Ok(())
            }),
            JsonTypes::STRING => self.skip_string(),
            JsonTypes::NUMBER => self.known_number().map(drop),
            JsonTypes::BOOLEAN => self.known_boolean().map(drop),
            _ => self.token(Jiter::known_null),
        }
    }

    /// Fails if anything but white space follows.
    #[inline]
    pub(super) fn finish(&mut self) -> ReadResult {
        if self.at.pos >= self.at.text.len() {
            Ok(())
        } else {
            self.token(Jiter::finish)
        }
    }
}

#[cold]
pub(super) fn too_deep(max_depth: usize) -> Issue {
    Issue::new(
        Code::Limit,
        format!("at most {max_depth} levels of nesting"),
    )
    .finding("more")
}

/// Whether `text` is one JSON number and nothing else.
pub(super) fn is_number(text: &str) -> bool {
    let mut jiter = Jiter::new(text.as_bytes());
    text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        && jiter
            .next_number_bytes()
            .is_ok_and(|number| number.len() == text.len())
}
