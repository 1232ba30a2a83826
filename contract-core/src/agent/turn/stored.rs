//! What the saved forms of a turn, a pending turn and a conversation have in common.
//!
//! A store may reorder keys and respell numbers, as a `jsonb` column does. So JSON that must come
//! back exactly is saved as its text, and a count may come back as `1.0`.

use serde::Deserialize;
use serde_json::Value;

use crate::decode::Options;
use crate::shape::Shape;

/// Twice the default limit on arguments, which a message wraps in a few levels more.
const MAX_DEPTH: usize = 256;

/// The text to save for `value`. It fails here, and not on loading, if the value nests too deeply.
pub(crate) fn exact_text(value: &Value) -> Result<String, String> {
    if nests_within(value, MAX_DEPTH) {
        Ok(value.to_string())
    } else {
        Err(format!(
            "cannot save JSON that nests more than {MAX_DEPTH} levels deep"
        ))
    }
}

fn nests_within(value: &Value, depth: usize) -> bool {
    let fits = |item| nests_within(item, depth - 1);
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(fits),
        Value::Object(entries) => depth > 0 && entries.values().all(fits),
        _ => true,
    }
}

/// Our decoder reads every double exactly, which `serde_json` does only with a feature. The value is
/// put in a list, since the decoder takes a bare `null` for no arguments.
pub(crate) fn exact_value(text: &str) -> Option<Value> {
    let options = Options::EXACT
        .max_bytes(usize::MAX)
        .max_depth(MAX_DEPTH + 1);
    let decoded = Shape::unknown().decode_with(&format!("[{text}]"), &options);
    match decoded.map(|decoded| decoded.value) {
        Ok(Value::Array(mut list)) if list.len() == 1 => list.pop(),
        _ => serde_json::from_str(text).ok(),
    }
}

pub(crate) fn exact_texts<'v>(
    values: impl IntoIterator<Item = &'v Value>,
) -> Result<Vec<String>, String> {
    values.into_iter().map(exact_text).collect()
}

/// The format version of `saved`, which is `what`, if this release reads that version.
pub(crate) fn version_of(saved: &Value, what: &str, newest: u64) -> Result<u64, String> {
    match count_at(saved, "version") {
        Ok(version) if version > newest => Err(format!(
            "the {what} was saved in format version {version}, and this release reads up to {newest}"
        )),
        Ok(version) if version > 0 => Ok(version),
        _ => Err(format!("not a saved {what}: it has no format version")),
    }
}

pub(crate) fn read_at<'v, T: Deserialize<'v>>(object: &'v Value, key: &str) -> Result<T, String> {
    let value = object
        .get(key)
        .ok_or_else(|| format!("{key:?} is missing"))?;
    T::deserialize(value).map_err(|_| format!("{key:?} has the wrong type"))
}

/// A whole number, however it is spelt.
pub(crate) fn count_at(object: &Value, key: &str) -> Result<u64, String> {
    read_at(object, key).or_else(|fault| {
        // A double is displayed without an exponent, and without a fraction if it has none.
        let digits = object[key].as_f64().map(|number| number.to_string());
        digits.and_then(|digits| digits.parse().ok()).ok_or(fault)
    })
}

/// The values that [`exact_texts`] wrote.
pub(crate) fn values_at(object: &Value, key: &str) -> Result<Vec<Value>, String> {
    let texts: Vec<&str> = read_at(object, key)?;
    let values: Option<_> = texts.into_iter().map(exact_value).collect();
    values.ok_or_else(|| format!("an item of {key:?} is not JSON"))
}
