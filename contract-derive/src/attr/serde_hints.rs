//! Adds a suggestion to serde's "unknown attribute" errors.

use contract_text::spelling::closest;
use syn::Error;

use super::rule_keys;

const SERDE_KEYS: &str = "alias borrow bound content crate default deny_unknown_fields \
    deserialize_with expecting flatten from into other rename rename_all rename_all_fields \
    serialize_with skip skip_deserializing skip_serializing skip_serializing_if tag transparent \
    try_from untagged with";

fn hint(message: &str) -> Option<String> {
    let key = message.strip_prefix("unknown serde ")?.split('`').nth(1)?;
    if rule_keys().contains(&key)
        || [
            "strict",
            "nullable",
            "validate",
            "requires",
            "conflicts_with",
        ]
        .contains(&key)
    {
        return Some("it goes in `#[contract(…)]`".to_owned());
    }
    let meant = closest(key, SERDE_KEYS.split_whitespace()).filter(|meant| *meant != key)?;
    Some(format!("did you mean `{meant}`?"))
}

/// Errors without a hint stay as they are, so that rustc shows them once beside a serde derive.
pub fn with_hints(errors: Error) -> impl Iterator<Item = Error> {
    errors
        .into_iter()
        .map(|error| match hint(&error.to_string()) {
            Some(hint) => Error::new(error.span(), format!("{error}; {hint}")),
            None => error,
        })
}
