//! What to change in a string that nearly has its `format`.

use std::borrow::Cow;

use contract_text::{Format, uri};

use super::Secrecy;
use crate::issue::quote;

/// The advice for `text`, which does not have `format`. It shows no part of a secret.
pub(super) fn format_advice(
    format: Format,
    text: &str,
    secrecy: Secrecy,
) -> Option<Cow<'static, str>> {
    let advice = match format.name {
        "uri" => uri_advice(text, uri::check(text).err()?, secrecy),
        "uri-reference" => uri_advice(text, uri::check_reference(text).err()?, secrecy),
        _ => time_advice(format, text)?,
    };
    Some(advice.into())
}

fn uri_advice(text: &str, error: uri::UriError, secrecy: Secrecy) -> String {
    let index = match error {
        uri::UriError::NoScheme => {
            return r#"Start it with its scheme, such as "https://"."#.into();
        }
        uri::UriError::Port => {
            return r#"Only a port's digits may follow the ":" after the host."#.into();
        }
        uri::UriError::Address => {
            return r#"Only an IPv6 address may stand between "[" and "]"."#.into();
        }
        uri::UriError::Character(_) if secrecy == Secrecy::Secret => {
            return "It has a character that must be percent-encoded.".into();
        }
        uri::UriError::Character(index) => index,
    };
    let (before, rest) = text.split_at(index);
    let wrong = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
    let name = if wrong == " " {
        "a space".into()
    } else {
        quote(wrong)
    };
    let is_at_an_end = before.is_empty() || rest.trim().is_empty();
    let fix = if is_at_an_end && wrong.trim().is_empty() {
        "remove it".to_owned()
    } else if before.is_empty() {
        "start with the address itself".to_owned()
    } else {
        let encoded = wrong.bytes().map(|byte| format!("%{byte:02X}"));
        format!("write it as {}", encoded.collect::<String>())
    };
    let position = before.chars().count() + 1;
    format!("Character {position}, {name}, is not allowed there: {fix}.")
}

fn time_advice(format: Format, text: &str) -> Option<String> {
    const MAX_TIME_BYTES: usize = 64;
    /// Does not suggest "Z": a model would append it to a local time, and so change the instant.
    const OFFSET: &str =
        r#"the UTC offset of the time zone that is meant, like "+02:00" or "-05:00""#;
    if text.len() > MAX_TIME_BYTES {
        return None;
    }
    let passes = |text: &str, ending| (format.check)(&[text, ending].concat());
    let with_t = text.replacen(' ', "T", 1);
    Some(match format.name {
        "date-time" | "time" if passes(text, "Z") => {
            format!("It lacks its offset: end it with {OFFSET}.")
        }
        "date-time" | "time" if passes(text, ":00Z") => format!("Add the seconds, then {OFFSET}."),
        "date-time" if passes(&with_t, "") => r#"Put "T" between the date and the time."#.into(),
        "date-time" if passes(&with_t, "Z") => {
            format!(r#"Put "T" between the date and the time, and end with {OFFSET}."#)
        }
        "date-time" if passes(text, "T00:00:00Z") => format!("Add the time, then {OFFSET}."),
        "date" if passes(text.split(['T', ' ']).next()?, "") => {
            "Send the date alone, without a time.".into()
        }
        _ => return None,
    })
}
