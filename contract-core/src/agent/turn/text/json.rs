//! Looks into JSON text without turning it into a `Value`, which could change a number.

use jiter::Jiter;
use serde::de::IgnoredAny;

use crate::decode::JsonScanner;

/// Whether `text` is one JSON value.
pub(crate) fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The keys of the object that `text` is, each with the text of its value. `None` if `text` is
/// anything else.
pub(crate) fn entries(text: &str) -> Option<Vec<(String, &str)>> {
    let mut reader = Jiter::new(text.as_bytes());
    let (mut entries, mut next) = (Vec::new(), reader.next_object().ok()?.map(str::to_owned));
    while let Some(key) = next {
        let start = reader.current_index();
        reader.next_skip().ok()?;
        entries.push((key, text.get(start..reader.current_index())?.trim()));
        next = reader.next_key().ok()?.map(str::to_owned);
    }
    reader.finish().ok().map(|()| entries)
}

/// The first key of the object that `text` starts with, however the object goes on.
pub(super) fn first_key(text: &str) -> Option<String> {
    leading_string(text.strip_prefix('{')?)
}

/// The string under the first `"name"` key in `text`, which need not be valid JSON.
pub(super) fn stated_name(text: &str) -> Option<String> {
    let (_, after) = text.split_once("\"name\"")?;
    leading_string(after.trim_start().strip_prefix(':')?)
}

fn leading_string(text: &str) -> Option<String> {
    let text = Some(text.trim_start()).filter(|text| text.starts_with('"'))?;
    serde_json::from_str(&text[..JsonScanner::value_end(text)?]).ok()
}
