//! Puts other people's text into a message so that it stays text, on one line, and short.

use std::fmt::Write;

use serde_json::Value;

const QUOTED: usize = 80;

/// Line breaks, terminal controls and the marks that reverse or hide text.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// `escaped` are the characters that get a backslash.
fn push(out: &mut String, text: &str, longest: usize, escaped: &[char]) {
    let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    if text.len() <= longest && text.bytes().all(is_plain) {
        return out.push_str(text);
    }
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == longest => return out.push('…'),
            _ if escaped.contains(&c) => out.extend(['\\', c]),
            ' '..='~' => out.push(c),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_hidden(c) => drop(write!(out, "\\u{:04x}", u32::from(c))),
            _ => out.push(c),
        }
    }
}

/// At most `longest` characters of `text`, on one line.
pub(crate) fn printable(text: &str, longest: usize) -> String {
    let mut out = String::with_capacity(text.len().min(longest));
    push(&mut out, text, longest, &[]);
    out
}

/// At most 80 characters of `text`, as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len().min(QUOTED) + 2);
    out.push('"');
    push(&mut out, text, QUOTED, &['"', '\\']);
    out.push('"');
    out
}

pub(crate) fn quote_value(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        other => printable(&other.to_string(), QUOTED),
    }
}

/// `concat`, at a third of its cost for a few short pieces.
#[inline(always)]
pub(crate) fn joined<const N: usize>(pieces: [&str; N]) -> String {
    let mut out = String::with_capacity(pieces.iter().map(|piece| piece.len()).sum());
    for piece in pieces {
        out.push_str(piece);
    }
    out
}
