//! The string formats that are enforced.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use regex_automata::meta::Regex;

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
        check: is_uri,
    },
    Format {
        name: "uri-reference",
        example: "../a%20b",
        check: is_uri_reference,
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
    let &[a, b, c, d, b'-', m, n, b'-', x, y] = text.as_bytes() else {
        return false;
    };
    let (Some(year), Some(month), Some(day)) =
        (number(&[a, b, c, d]), number(&[m, n]), number(&[x, y]))
    else {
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

fn compile(expression: &str) -> Regex {
    Regex::new(expression).expect("the expression is a constant")
}

/// RFC 3339 wants `PT1H0M5S`, but `PT1H5S` is what ISO 8601, libraries and models write.
fn is_duration(text: &str) -> bool {
    static DURATION: LazyLock<Regex> =
        LazyLock::new(|| compile(r"(?-u)^P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)$"));
    DURATION.is_match(text) && !text.ends_with(['P', 'T'])
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

fn is_email(text: &str) -> bool {
    static LOCAL: LazyLock<Regex> = LazyLock::new(|| {
        let atom = r"[0-9A-Za-z!#$%&'*+/=?^_`{|}~-]+";
        compile(&format!(
            r#"^({atom}(\.{atom})*|"([ !#-\[\]-~]|\\[ -~])+")$"#
        ))
    });
    let Some((local, domain)) = text.rsplit_once('@') else {
        return false;
    };
    let known_domain = match domain
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(address) => match address.strip_prefix("IPv6:") {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => address.parse::<Ipv4Addr>().is_ok(),
        },
        None => is_hostname(domain),
    };
    known_domain && local.len() <= 64 && LOCAL.is_match(local)
}

fn is_uuid(text: &str) -> bool {
    let fits = |(at, b): (usize, u8)| match at {
        8 | 13 | 18 | 23 => b == b'-',
        _ => b.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once(':')?;
    let allowed = scheme
        .bytes()
        .all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b));
    (allowed && scheme.starts_with(|c: char| c.is_ascii_alphabetic())).then_some(rest)
}

/// What RFC 3986 allows after the scheme: authority, path, query and fragment.
fn is_uri_tail(text: &str) -> bool {
    static TAIL: LazyLock<Regex> = LazyLock::new(|| {
        let with = |extra: &str| format!("([0-9A-Za-z._~!$&'()*+,;={extra}-]|%[0-9A-Fa-f]{{2}})");
        let (user, host, segment) = (with(":"), with(""), with(":@"));
        let (path, query) = (with(":@/"), with(":@/?"));
        let authority = format!(r"({user}*@)?(\[{user}+\]|{host}*)(:[0-9]*)?");
        compile(&format!(
            r"^(//{authority}(/{path}*)?|/?({segment}{path}*)?)(\?{query}*)?(#{query}*)?$"
        ))
    });
    let literal = text
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'));
    TAIL.is_match(text) && literal.is_none_or(|(address, _)| address.parse::<Ipv6Addr>().is_ok())
}

fn is_uri(text: &str) -> bool {
    after_scheme(text).is_some_and(is_uri_tail)
}

fn is_uri_reference(text: &str) -> bool {
    let first_segment = text.split(['/', '?', '#']).next().unwrap_or_default();
    if first_segment.contains(':') {
        is_uri(text)
    } else {
        is_uri_tail(text)
    }
}
