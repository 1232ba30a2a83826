//! Turns a server's JSON into a `Value` without changing a number or using much memory.

use std::borrow::Cow;

use contract_core::__adapter::JsonScanner;
use serde_json::Value;

/// A map allocates a node for eleven entries, however few it has.
const OBJECT_BYTES: usize = 640;
/// A `Vec` starts with room for four items.
const ARRAY_BYTES: usize = 4 * size_of::<Value>();
const ENTRY_BYTES: usize = 48;
/// The allocator's smallest block.
const STRING_BYTES: usize = 32;
/// The length of an escape such as `\ud83d`.
const ESCAPE_LENGTH: usize = 6;

/// About how much memory the JSON takes once it is parsed, which can be 80 times its length.
pub(in crate::mount) fn parsed_size(text: &[u8]) -> usize {
    let (mut size, mut scanner) = (text.len(), JsonScanner::default());
    for &byte in text {
        if !scanner.in_string() {
            size = size.saturating_add(match byte {
                b'{' => OBJECT_BYTES,
                b'[' => ARRAY_BYTES,
                b',' => size_of::<Value>(),
                b':' => ENTRY_BYTES,
                b'"' => STRING_BYTES,
                _ => 0,
            });
        }
        scanner.push(byte);
    }
    size
}

/// What becomes of a number that a `Value` cannot hold, such as `1e999` or an integer of 30 digits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HugeNumbers {
    /// A string of its digits. This is for a tool's result, where it may be an id.
    AsStrings,
    /// The nearest double. This is for a listing, where it is a bound that must stay a number.
    Rounded,
}

/// Rewrites the valid JSON that `serde_json` would refuse or round. Half of a surrogate pair, which
/// JavaScript leaves when it cuts a text inside an emoji, becomes U+FFFD.
pub(super) fn representable(text: &str, numbers: HugeNumbers) -> Cow<'_, str> {
    let (mut rewritten, mut copied) = (String::new(), 0);
    let (mut at, mut in_string) = (0, false);
    while let Some(byte) = text.as_bytes().get(at) {
        let (length, replacement) = match byte {
            b'"' => {
                in_string = !in_string;
                (1, None)
            }
            b'\\' => escape(&text[at..]),
            b'-' | b'0'..=b'9' if !in_string => number(&text[at..], numbers),
            _ => (1, None),
        };
        if let Some(replacement) = replacement {
            rewritten.push_str(&text[copied..at]);
            rewritten.push_str(&replacement);
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(rewritten + &text[copied..])
}

/// The length of the escape that `text` starts with, and what must take its place.
fn escape(text: &str) -> (usize, Option<String>) {
    let unit_at = |at: usize| {
        let digits = text.get(at..at + ESCAPE_LENGTH)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    match unit_at(0) {
        Some(0xD800..=0xDBFF) if matches!(unit_at(ESCAPE_LENGTH), Some(0xDC00..=0xDFFF)) => {
            (2 * ESCAPE_LENGTH, None)
        }
        Some(0xD800..=0xDFFF) => (ESCAPE_LENGTH, Some(char::REPLACEMENT_CHARACTER.into())),
        _ => (2, None),
    }
}

/// The length of the number that `text` starts with, and what must take its place.
fn number(text: &str, numbers: HugeNumbers) -> (usize, Option<String>) {
    let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
    let written = &text[..text.bytes().take_while(is_part).count()];
    let is_integer = written.parse::<i64>().is_ok() || written.parse::<u64>().is_ok();
    let replacement = match (written.parse::<f64>(), numbers) {
        (Ok(double), HugeNumbers::AsStrings) if !is_integer && !is_held(written, double) => {
            Some(format!("\"{written}\""))
        }
        (Ok(double), HugeNumbers::Rounded) if double.is_infinite() => {
            Some(format!("{:e}", f64::MAX.copysign(double)))
        }
        _ => None,
    };
    (written.len(), replacement)
}

/// Whether `double` is the number that was written. A fraction stands for its nearest double, and
/// an integer must come out with the same digits.
fn is_held(written: &str, double: f64) -> bool {
    if !written.contains(['.', 'e', 'E']) {
        return double.to_string() == written;
    }
    let mut digits = written.bytes().take_while(|byte| !b"eE".contains(byte));
    double.is_finite() && (double != 0.0 || !digits.any(|digit| matches!(digit, b'1'..=b'9')))
}
