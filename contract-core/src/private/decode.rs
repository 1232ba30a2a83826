//! Decoding a whole value on behalf of generated code.

use serde_json::Value;

use crate::{Contract, Invalid, Options};

/// Decodes `value` as a `T`, and gives the complaints of its `validate` functions: each message
/// with the keys of its path.
pub fn reread<T: Contract>(value: &Value) -> Vec<(String, Vec<String>)> {
    let options = Options::EXACT.max_bytes(usize::MAX);
    custom_issues(T::from_value_with(value, &options).err())
}

fn custom_issues(invalid: Option<Invalid>) -> Vec<(String, Vec<String>)> {
    let issues = invalid.iter().flat_map(Invalid::issues);
    let issues = issues.filter(|issue| issue.code() == crate::Code::Custom);
    issues
        .map(|issue| {
            let keys = issue
                .path()
                .segments()
                .iter()
                .map(crate::PathSegment::text)
                .collect();
            (issue.expected().to_owned(), keys)
        })
        .collect::<Vec<_>>()
}

/// The body of the `Deserialize` impl that `#[contract(deserialize)]` emits.
pub fn deserialize<'de, T: Contract, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value: Value = serde::Deserialize::deserialize(deserializer)?;
    T::from_value(&value).map_err(serde::de::Error::custom)
}
