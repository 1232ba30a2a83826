//! What the rules of schemars, garde and validator expand to.

use std::net::IpAddr;

use crate::Violation;

/// `required`.
///
/// # Errors
/// For `None`.
#[allow(clippy::ref_option, reason = "a `validate` function gets a reference")]
pub fn is_set<T>(value: &Option<T>) -> Result<(), &'static str> {
    match value {
        Some(_) => Ok(()),
        None => Err("must have a value"),
    }
}

#[must_use]
pub fn is_ip_address(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
}

#[must_use]
pub fn is_alphanumeric(text: &str) -> bool {
    text.chars().all(char::is_alphanumeric)
}

/// A pattern that matches `text` itself, between `before` and `after`.
#[must_use]
pub fn pattern_of(before: &str, text: &str, after: &str) -> String {
    let mut pattern = before.to_owned();
    for character in text.chars() {
        if "\\^$.|?*+()[]{}".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern + after
}

/// The errors of garde or validator, each a path such as `items[0].name` with a message. `keys`
/// has the wire name of each field, which is empty if the field has no key of its own.
#[must_use]
pub fn violation_of(keys: &[(&str, &str)], mut errors: Vec<(String, String)>) -> Violation {
    errors.sort();
    let violation = |(path, message): (String, String)| {
        let mut steps: Vec<_> = path.split(['.', '[', ']']).collect();
        if let Some((_, key)) = keys.iter().find(|(field, _)| *field == steps[0]) {
            steps[0] = key;
        }
        // validator files the errors of a whole struct under `__all__`.
        steps.retain(|step| !step.is_empty() && *step != "__all__");
        steps
            .into_iter()
            .fold(Violation::new(message), Violation::at)
    };
    errors.into_iter().map(violation).collect::<Vec<_>>().into()
}
