//! The string formats that are enforced.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::uri;

/// A value of JSON Schema's `format` that has a check.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The name in a schema.
    pub name: &'static str,
    /// A text that passes, for messages and samples.
    pub example: &'static str,
    /// Whether a text has the format.
    pub check: fn(&str) -> bool,
}

const FORMATS: &[Format] = &[
    Format {
        name: "date-time",
        example: "2025-01-31T09:30:00Z",
        check: is_date_time,
    },
    Format {
        name: "date",
        example: "2025-01-31",
        check: is_date,
    },
    Format {
        name: "time",
        example: "09:30:00Z",
        check: is_time,
    },
    Format {
        name: "duration",
        example: "PT1H30M",
        check: is_duration,
    },
    Format {
        name: "email",
        example: "name@example.com",
        check: is_email,
    },
    Format {
        name: "hostname",
        example: "example.com",
        check: is_hostname,
    },
    Format {
        name: "ipv4",
        example: "192.0.2.1",
        check: |text| text.parse::<Ipv4Addr>().is_ok(),
    },
    Format {
        name: "ipv6",
        example: "2001:db8::1",
        check: |text| text.parse::<Ipv6Addr>().is_ok(),
    },
    Format {
        name: "uuid",
        example: "123e4567-e89b-42d3-a456-426614174000",
        check: is_uuid,
    },
    Format {
        name: "uri",
        example: "https://example.com/a%20b",
        check: |text| uri::check(text).is_ok(),
    },
    Format {
        name: "uri-reference",
        example: "../a%20b",
        check: |text| uri::check_reference(text).is_ok(),
    },
];

impl Format {
    /// The format of that name, if it is one that is enforced.
    pub fn named(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name).copied()
    }

    /// The names of all enforced formats.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.name)
    }
}

fn number(digits: &[u8]) -> Option<i32> {
    digits.iter().try_fold(0, |n, d| {
        d.is_ascii_digit().then(|| n * 10 + i32::from(d - b'0'))
    })
}

fn is_date(text: &str) -> bool {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.as_bytes() else {
        return false;
    };
    let (Some(year), Some(month), Some(day)) = (
        number(&[y1, y2, y3, y4]),
        number(&[m1, m2]),
        number(&[d1, d2]),
    ) else {
        return false;
    };
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

/// `hh:mm` as minutes.
fn minutes(text: &[u8]) -> Option<i32> {
    let &[a, b, b':', c, d] = text else {
        return None;
    };
    Some(number(&[a, b]).filter(|h| *h < 24)? * 60 + number(&[c, d]).filter(|m| *m < 60)?)
}

fn is_time(text: &str) -> bool {
    let check = || {
        let (clock, mut rest) = text.split_at_checked(8)?;
        let (local, seconds) = clock.as_bytes().split_at(5);
        if let Some(fraction) = rest.strip_prefix('.') {
            number(fraction.as_bytes().get(..1)?)?;
            rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        let offset = match rest.as_bytes() {
            [b'Z' | b'z'] => 0,
            [b'+', offset @ ..] => minutes(offset)?,
            [b'-', offset @ ..] => -minutes(offset)?,
            _ => return None,
        };
        // A leap second ends the day in UTC.
        let last = if (minutes(local)? - offset).rem_euclid(1440) == 1439 {
            60
        } else {
            59
        };
        Some(number(seconds.strip_prefix(b":")?)? <= last)
    };
    check().unwrap_or(false)
}

fn is_date_time(text: &str) -> bool {
    text.split_once(['T', 't'])
        .is_some_and(|(date, time)| is_date(date) && is_time(time))
}

/// RFC 3339 wants `PT1H0M5S`, but `PT1H5S` is what ISO 8601, libraries and models write.
fn is_duration(text: &str) -> bool {
    /// Whether `text` is one or more counts, each with one of `units`, in their order.
    fn has_counts(mut text: &str, units: &str) -> bool {
        let is_empty = text.is_empty();
        for unit in units.chars() {
            let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
            if after_digits.len() < text.len() {
                text = after_digits.strip_prefix(unit).unwrap_or(text);
            }
        }
        text.is_empty() && !is_empty
    }
    text.strip_prefix('P')
        .is_some_and(|rest| match rest.split_once('T') {
            Some((date, time)) => {
                (date.is_empty() || has_counts(date, "YMD")) && has_counts(time, "HMS")
            }
            None => has_counts(rest, "YMD") || has_counts(rest, "W"),
        })
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &[u8]| {
        (1..=63).contains(&label.len())
            && label
                .iter()
                .all(|b| b.is_ascii_alphanumeric() || *b == b'-')
            && !label.starts_with(b"-")
            && !label.ends_with(b"-")
    };
    text.len() <= 253 && text.as_bytes().split(|b| *b == b'.').all(is_label)
}

/// What may stand before the `@`: words joined by dots, or printable ASCII in quotes.
fn is_local_part(text: &[u8]) -> bool {
    let [b'"', quoted @ .., b'"'] = text else {
        let is_word_byte = |b: &u8| b.is_ascii_alphanumeric() || b"!#$%&'*+/=?^_`{|}~-".contains(b);
        return text
            .split(|b| *b == b'.')
            .all(|word| !word.is_empty() && word.iter().all(is_word_byte));
    };
    let mut rest = quoted;
    loop {
        rest = match rest {
            [] => return !quoted.is_empty(),
            [b'\\', b' '..=b'~', rest @ ..] => rest,
            [byte @ b' '..=b'~', rest @ ..] if !b"\"\\".contains(byte) => rest,
            _ => return false,
        };
    }
}

fn is_email(text: &str) -> bool {
    let Some(at) = text.bytes().rposition(|b| b == b'@') else {
        return false;
    };
    let (local, domain) = (&text.as_bytes()[..at], &text[at + 1..]);
    let is_domain = match domain
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(address) => match address.strip_prefix("IPv6:") {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => address.parse::<Ipv4Addr>().is_ok(),
        },
        None => is_hostname(domain),
    };
    is_domain && local.len() <= 64 && is_local_part(local)
}

fn is_uuid(text: &str) -> bool {
    let fits = |(at, b): (usize, u8)| match at {
        8 | 13 | 18 | 23 => b == b'-',
        _ => b.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}
