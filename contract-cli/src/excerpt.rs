//! Shows the old and the new version of a server's text to a person.

use serde_json::Value;

/// How many unchanged characters are kept on each side of a change in a long text.
const CONTEXT: usize = 60;
/// Up to this many characters, a text is shown whole.
const SHORT: usize = 300;
const LONGEST: usize = 2000;

/// Two indented lines, each after a line break. Control characters are escaped.
pub fn old_and_new(old: &Value, new: &Value) -> String {
    let [old, new] = [old, new].map(|value| match value {
        Value::Null => Vec::from_iter("(none)".chars()),
        Value::String(text) if text.is_empty() => Vec::from_iter("(none)".chars()),
        Value::String(text) => Vec::from_iter(text.chars()),
        other => Vec::from_iter(other.to_string().chars()),
    });
    let (mut start, mut end) = (0, 0);
    if old.len().max(new.len()) > SHORT {
        let is_equal = |(a, b): &(&char, &char)| a == b;
        start = old.iter().zip(&new).take_while(is_equal).count();
        let tails = old[start..].iter().rev().zip(new[start..].iter().rev());
        end = tails.take_while(is_equal).count().saturating_sub(CONTEXT);
        start = start.saturating_sub(CONTEXT);
    }
    let [old, new] = [old, new].map(|text| {
        let stop = (text.len() - end).min(start + LONGEST);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        let shown = escaped(&String::from_iter(&text[start..stop]));
        format!("{}{shown}{}", mark(start > 0), mark(stop < text.len()))
    });
    format!("\n    old: {old}\n    new: {new}")
}

/// `text` on one line, with control characters and invisible characters escaped.
pub fn escaped(text: &str) -> String {
    let pieces = text.split_inclusive(['"', '\'', '\\']).map(|piece| {
        let inner = piece.strip_suffix(['"', '\'', '\\']).unwrap_or(piece);
        format!("{}{}", inner.escape_debug(), &piece[inner.len()..])
    });
    pieces.collect()
}
