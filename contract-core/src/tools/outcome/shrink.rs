//! Makes a text or a JSON value smaller, and says in place what is missing.
//!
//! The end of a text often matters most (the cause in a build log), and so do the small values
//! beside a large one (a cursor after a page of rows). So a text keeps both ends, and the largest
//! value shrinks first.

use std::io;

use serde_json::{Map, Value, json};

/// The fewest bytes that are worth keeping of each of many large values.
pub(super) const SMALLEST_SHARE: usize = 256;
/// Room for a note that says how much is missing, with the marks around it.
const NOTE: usize = 64;
/// Room for the object that holds a shrunken value beside its note.
const WRAPPER: usize = 80;

/// The largest size to which each of `sizes` may be held so that together they fit in `budget`.
pub(super) fn share(sizes: &[usize], budget: usize) -> usize {
    let mut sizes = sizes.to_vec();
    sizes.sort_unstable();
    let mut left = budget;
    for (done, size) in sizes.iter().enumerate() {
        let even_share = left / (sizes.len() - done);
        if *size > even_share {
            return even_share;
        }
        left -= size;
    }
    budget
}

/// The start and the end of `text`, around a note, in `max_bytes` if that leaves room for the note.
pub(crate) fn text_within(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    without_middle(text, max_bytes.saturating_sub(NOTE), char::len_utf8)
}

/// Keeps characters at both ends that together cost at most `budget`.
fn without_middle(text: &str, budget: usize, cost: fn(char) -> usize) -> String {
    let bytes_within = |chars: &mut dyn Iterator<Item = char>| {
        let mut spent = 0;
        let kept = chars.take_while(|c| {
            spent += cost(*c);
            spent <= budget / 2
        });
        kept.map(char::len_utf8).sum::<usize>()
    };
    let (start, rest) = text.split_at(bytes_within(&mut text.chars()));
    let (middle, end) = rest.split_at(rest.len() - bytes_within(&mut rest.chars().rev()));
    let (missing, size) = (middle.len(), text.len());
    format!("{start}\n[Cut: {missing} of {size} bytes are missing.]\n{end}")
}

/// The value as JSON text. If that is too long, valid JSON with a smaller value beside a note.
pub(super) fn json_within(value: &Value, max_bytes: usize) -> String {
    let size = json_size(value);
    if size <= max_bytes {
        return value.to_string();
    }
    let kept = shrink(value, size, max_bytes.saturating_sub(WRAPPER));
    let missing = size - kept.as_ref().map_or(0, json_size);
    let note = format!("About {missing} of {size} bytes are missing.");
    json!({"cut": note, "start": kept}).to_string()
}

/// `value`, which takes `size` bytes as JSON, in at most `budget`. `None` if nothing of it fits.
fn shrink(value: &Value, size: usize, budget: usize) -> Option<Value> {
    if size <= budget {
        return Some(value.clone());
    }
    let room = budget.checked_sub(NOTE)?;
    match value {
        Value::String(text) => Some(without_middle(text, room, escaped_size).into()),
        Value::Array(items) => Some(shrink_array(items, room)),
        Value::Object(entries) => Some(shrink_object(entries, room)),
        Value::Null | Value::Bool(_) | Value::Number(_) => None,
    }
}

/// A few large items each shrink. Of many items, the first stay and a note counts the others.
fn shrink_array(items: &[Value], mut room: usize) -> Value {
    // Each item pays for a comma.
    let costs = items
        .iter()
        .map(|item| json_size(item) + 1)
        .collect::<Vec<_>>();
    let most = share(&costs, room);
    let mut kept = Vec::new();
    for (item, cost) in items.iter().zip(costs) {
        let allowed = match cost {
            _ if most >= SMALLEST_SHARE => cost.min(most),
            _ if cost <= room => cost,
            // An item is shown in part only if it is large, or if nothing else would be shown.
            _ if room >= SMALLEST_SHARE || kept.is_empty() => room,
            _ => break,
        };
        let Some(item) = shrink(item, cost - 1, allowed.saturating_sub(1)) else {
            break;
        };
        kept.push(item);
        room -= allowed;
    }
    let missing = items.len() - kept.len();
    if missing > 0 {
        kept.push(format!("[Cut: {missing} more items are missing.]").into());
    }
    kept.into()
}

/// The largest entries shrink. If there are too many entries for that, those in the middle go.
fn shrink_object(entries: &Map<String, Value>, mut room: usize) -> Value {
    // Each key pays for its quotes, a colon and a comma.
    let key_cost = |key: &str| key.chars().map(escaped_size).sum::<usize>() + 4;
    let entries = entries
        .iter()
        .map(|(key, item)| (key, item, json_size(item)))
        .collect::<Vec<_>>();
    let costs = entries
        .iter()
        .map(|(key, _, size)| key_cost(key) + size)
        .collect::<Vec<_>>();
    let most = share(&costs, room).max(2 * NOTE);
    let mut kept = vec![None; entries.len()];
    let from_both_ends = (0..entries.len()).map(|step| match step % 2 {
        0 => step / 2,
        _ => entries.len() - 1 - step / 2,
    });
    for at in from_both_ends {
        let ((key, item, size), allowed) = (entries[at], costs[at].min(most).min(room));
        let item_room = allowed.checked_sub(key_cost(key));
        if let Some(item) = item_room.and_then(|item_room| shrink(item, size, item_room)) {
            kept[at] = Some((key.clone(), item));
            room -= allowed;
        }
    }
    let mut kept = kept.into_iter().flatten().collect::<Map<_, _>>();
    let missing = entries.len() - kept.len();
    if missing > 0 {
        let note = format!("[Cut: {missing} more keys are missing.]");
        kept.entry("…").or_insert(note.into());
    }
    kept.into()
}

/// The bytes that a character takes inside a JSON string.
fn escaped_size(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..' ' => 6,
        _ => c.len_utf8(),
    }
}

fn json_size(value: &Value) -> usize {
    struct ByteCount(usize);
    impl io::Write for ByteCount {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut count = ByteCount(0);
    serde_json::to_writer(&mut count, value).map_or(0, |()| count.0)
}
