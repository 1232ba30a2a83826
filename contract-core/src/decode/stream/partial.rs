//! Grows a `Value` as text arrives, reading each byte once.
//!
//! It only finds where tokens begin and end. It does not judge punctuation, and where the text
//! makes no sense it stops, leaving the verdict to the decoder.

use serde_json::{Map, Value};

use super::tracker::ShapeTracker;
use crate::decode::Options;
use crate::shape::{JsonTypes, MASK, Shape, Visibility, masked_key};

#[derive(Clone, Copy, PartialEq)]
enum ScanState {
    BetweenTokens,
    /// In a number or a word that began at this offset.
    Word(usize),
    Key,
    Text,
    /// In a string that is secret, or is inside a secret array or object.
    HiddenText,
    Malformed,
}

/// An array or object that is open.
struct OpenContainer {
    /// In an object, the key of the value being read.
    key: String,
    awaits_key: bool,
    visibility: Visibility,
    /// How many items, or how many secret keys, have come so far.
    count: usize,
}

pub(super) struct PartialValue {
    root: Value,
    open: Vec<OpenContainer>,
    state: ScanState,
    /// How far the text has been read, and how far it holds only finished tokens.
    read: usize,
    settled: usize,
    is_complete: bool,
    max_depth: usize,
    tracker: ShapeTracker,
    /// Of the value that comes next, or is being read.
    visibility: Visibility,
    /// How many arrays and objects are open in a secret, which is shown as one mask.
    hidden_depth: usize,
    hidden_text: String,
}

/// The value at the end of the open containers.
fn innermost<'v>(root: &'v mut Value, open: &[OpenContainer]) -> Option<&'v mut Value> {
    open.iter().try_fold(root, |value, open| match value {
        Value::Array(items) => items.last_mut(),
        // Where order is kept, it is the last entry and needs no hashing.
        Value::Object(map) => {
            if map.keys().next_back() == Some(&open.key) {
                map.values_mut().next_back()
            } else {
                map.get_mut(&open.key)
            }
        }
        _ => None,
    })
}

/// The escape at the start of `text` and its length; `Ok(None)` while it is unfinished.
fn unescape(text: &str) -> Result<Option<(char, usize)>, ()> {
    let length = match text.as_bytes() {
        [_, b'n', ..] => return Ok(Some(('\n', 2))),
        [_, byte @ (b'"' | b'\\'), ..] => return Ok(Some((char::from(*byte), 2))),
        [
            _,
            b'u',
            b'd' | b'D',
            b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
            ..,
        ] => 12,
        [_, b'u', ..] => 6,
        _ => 2,
    };
    if text.len() < length {
        return Ok(None);
    }
    let escape = text.get(..length).ok_or(())?;
    serde_json::from_str(&format!("\"{escape}\""))
        .map(|c| Some((c, length)))
        .map_err(drop)
}

impl PartialValue {
    pub fn new(shape: Shape, options: &Options) -> Self {
        Self {
            root: Value::Null,
            open: Vec::new(),
            state: ScanState::BetweenTokens,
            read: 0,
            settled: 0,
            is_complete: false,
            max_depth: options.max_depth,
            visibility: Visibility::of(&shape),
            hidden_depth: 0,
            hidden_text: String::new(),
            tracker: ShapeTracker::new(shape, options),
        }
    }

    pub fn value(&self) -> &Value {
        &self.root
    }

    pub fn settled(&self) -> usize {
        self.settled
    }

    pub fn take_suspicion(&mut self) -> bool {
        std::mem::take(&mut self.tracker.suspects_issue)
    }

    pub fn advance(&mut self, text: &str) {
        while self.read < text.len() && self.state != ScanState::Malformed {
            let before = self.read;
            let step = match self.state {
                ScanState::Key | ScanState::Text | ScanState::HiddenText => self.in_string(text),
                ScanState::Word(start) => self.in_word(text, start),
                _ if self.hidden_depth > 0 => {
                    self.in_secret(text.as_bytes()[self.read]);
                    Some(())
                }
                _ => self.between_tokens(text.as_bytes()[self.read]),
            };
            match step {
                None => {
                    (self.state, self.settled, self.tracker.suspects_issue) =
                        (ScanState::Malformed, text.len(), true);
                }
                Some(()) if self.read == before && self.state != ScanState::BetweenTokens => return,
                Some(()) => {}
            }
        }
    }

    fn between_tokens(&mut self, byte: u8) -> Option<()> {
        self.read += 1;
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' | b',' => return Some(()),
            // A key is settled only with its colon, which the decoder reads with it.
            b':' => {}
            b'{' | b'[' if self.open.len() < self.max_depth => {
                let (value, types) = match byte {
                    b'{' => (Value::Object(Map::new()), JsonTypes::OBJECT),
                    _ => (Value::Array(Vec::new()), JsonTypes::ARRAY),
                };
                self.begin_container(value, types)?;
            }
            b'{' | b'[' => return None,
            b'}' | b']' => {
                self.open.pop()?;
                self.tracker.close(innermost(&mut self.root, &self.open)?);
                self.end_value();
            }
            b'"' => {
                if let Some(open) = self.open.last_mut().filter(|open| open.awaits_key) {
                    open.key.clear();
                    self.state = ScanState::Key;
                } else {
                    let shown;
                    (self.state, shown) = if self.visibility.hides(JsonTypes::STRING) {
                        (ScanState::HiddenText, MASK)
                    } else {
                        (ScanState::Text, "")
                    };
                    self.place(shown.into())?;
                    self.tracker.begin(JsonTypes::STRING);
                }
            }
            _ => {
                self.state = ScanState::Word(self.read - 1);
                return Some(());
            }
        }
        self.settled = self.read;
        Some(())
    }

    fn begin_container(&mut self, empty: Value, types: JsonTypes) -> Option<()> {
        if self.visibility.hides(types) {
            self.hidden_depth = 1;
            self.tracker.begin(types);
            return self.place(MASK.into());
        }
        self.place(empty)?;
        self.tracker.open(types);
        let first = self.visibility.item(0);
        self.open.push(OpenContainer {
            key: String::new(),
            awaits_key: types == JsonTypes::OBJECT,
            visibility: std::mem::replace(&mut self.visibility, first),
            count: 0,
        });
        Some(())
    }

    /// Passes over a byte of a secret array or object, outside its strings.
    fn in_secret(&mut self, byte: u8) {
        self.read += 1;
        match byte {
            b'"' => self.state = ScanState::HiddenText,
            b'{' | b'[' => self.hidden_depth += 1,
            b'}' | b']' => self.hidden_depth -= 1,
            _ => {}
        }
        if self.hidden_depth == 0 {
            self.end_value();
            self.settled = self.read;
        }
    }

    fn in_word(&mut self, text: &str, start: usize) -> Option<()> {
        let rest = &text.as_bytes()[self.read..];
        let length = rest
            .iter()
            .position(|byte| b" \n\r\t,:{}[]\"".contains(byte));
        self.read += length.unwrap_or(rest.len());
        if length.is_none() {
            return Some(());
        }
        let word = &text[start..self.read];
        // A code fence may be repaired, and shows nothing.
        if !(self.open.is_empty() && word.starts_with("```")) {
            let value = serde_json::from_str(word).ok()?;
            self.tracker.scalar(&value);
            let is_hidden = self.visibility.hides(JsonTypes::of(&value));
            self.place(if is_hidden { MASK.into() } else { value })?;
            self.end_value();
        }
        (self.state, self.settled) = (ScanState::BetweenTokens, self.read);
        Some(())
    }

    fn in_string(&mut self, text: &str) -> Option<()> {
        let target = match (self.state, innermost(&mut self.root, &self.open)) {
            (ScanState::Text, Some(Value::String(target))) => target,
            (ScanState::Text, _) => return None,
            (ScanState::HiddenText, _) => &mut self.hidden_text,
            _ => &mut self.open.last_mut()?.key,
        };
        loop {
            let rest = &text[self.read..];
            let plain = rest
                .bytes()
                .position(|byte| byte == b'"' || byte == b'\\')
                .unwrap_or(rest.len());
            target.push_str(&rest[..plain]);
            self.read += plain;
            match rest.as_bytes().get(plain) {
                None => return Some(()),
                Some(b'"') => break,
                Some(_) => {
                    let Some((c, length)) = unescape(&rest[plain..]).ok()? else {
                        return Some(());
                    };
                    target.push(c);
                    self.read += length;
                }
            }
        }
        self.read += 1;
        if self.state == ScanState::Key {
            let open = self.open.last_mut()?;
            open.awaits_key = false;
            self.tracker.key(&open.key);
            self.visibility = open.visibility.entry(&open.key);
            if open.visibility.hides_key(&open.key) {
                open.key = masked_key(open.count);
                open.count += 1;
            }
        } else if self.hidden_depth > 0 {
            self.hidden_text.clear();
        } else {
            let hidden = Value::from(std::mem::take(&mut self.hidden_text));
            self.tracker.scalar(match self.state {
                ScanState::HiddenText => &hidden,
                _ => innermost(&mut self.root, &self.open)?,
            });
            self.end_value();
            self.settled = self.read;
        }
        self.state = ScanState::BetweenTokens;
        Some(())
    }

    /// Adds a value to the innermost container.
    fn place(&mut self, value: Value) -> Option<()> {
        let Some((last, outer)) = self.open.split_last() else {
            return (!self.is_complete).then(|| self.root = value);
        };
        match innermost(&mut self.root, outer)? {
            Value::Array(items) => items.push(value),
            Value::Object(map) if !last.awaits_key => {
                self.tracker.suspects_issue |= map.insert(last.key.clone(), value).is_some();
            }
            _ => return None,
        }
        Some(())
    }

    fn end_value(&mut self) {
        self.is_complete = self.open.is_empty();
        if let Some(open) = self.open.last_mut() {
            open.awaits_key = self.tracker.next_value();
            if !open.awaits_key {
                open.count += 1;
                self.visibility = open.visibility.item(open.count);
            }
        }
    }
}
