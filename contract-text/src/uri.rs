//! RFC 3986's grammar of a URI, as a check that says what is wrong.

use std::net::Ipv6Addr;

/// Why a text is no URI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UriError {
    /// It does not start with a scheme and a colon.
    NoScheme,
    /// The character at this byte index is not allowed there, unless it is percent-encoded.
    Character(usize),
    /// Something other than digits follows the colon after the host.
    Port,
    /// The host is in brackets, and is no IPv6 address.
    Address,
}

/// For each byte, whether it may stand for itself in one part of a URI.
type Allowed = [bool; 256];

const fn allowed(extra: &[u8]) -> Allowed {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'!' | b'$' | b'&'..=b'.' | b';' | b'=' | b'_' | b'~');
        byte += 1;
    }
    let mut at = 0;
    while at < extra.len() {
        table[extra[at] as usize] = true;
        at += 1;
    }
    table
}

static HOST: Allowed = allowed(b"");
static USER: Allowed = allowed(b":");
static PATH_AND_QUERY: Allowed = allowed(b":@/?");

/// Checks a URI, which has a scheme.
pub fn check(text: &str) -> Result<(), UriError> {
    let bytes = text.as_bytes();
    let is_scheme_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let length = bytes.iter().take_while(is_scheme_byte).count();
    match (bytes.first(), bytes.get(length)) {
        (Some(first), Some(b':')) if first.is_ascii_alphabetic() => {
            check_after_scheme(text, length + 1)
        }
        // A space or a bracket before the address.
        (Some(_), _) if length == 0 && text.contains("://") => Err(UriError::Character(0)),
        _ => Err(UriError::NoScheme),
    }
}

/// Checks a URI or a relative reference.
pub fn check_reference(text: &str) -> Result<(), UriError> {
    let first_segment = text.split(['/', '?', '#']).next().unwrap_or_default();
    if first_segment.contains(':') {
        check(text)
    } else {
        check_after_scheme(text, 0)
    }
}

/// Checks the authority, path, query and fragment, which start at `at`.
fn check_after_scheme(text: &str, mut at: usize) -> Result<(), UriError> {
    let bytes = text.as_bytes();
    if bytes[at..].starts_with(b"//") {
        at = authority_end(text, at + 2)?;
    }
    at = run_end(bytes, at, &PATH_AND_QUERY);
    if bytes.get(at) == Some(&b'#') {
        at = run_end(bytes, at + 1, &PATH_AND_QUERY);
    }
    if at == bytes.len() {
        Ok(())
    } else {
        Err(UriError::Character(at))
    }
}

/// Where `user@host:port` ends, which starts at `start`.
fn authority_end(text: &str, start: usize) -> Result<usize, UriError> {
    let bytes = text.as_bytes();
    let mut at = run_end(bytes, start, &HOST);
    let user_end = run_end(bytes, at, &USER);
    let mut host_start = start;
    if bytes.get(user_end) == Some(&b'@') {
        host_start = user_end + 1;
        at = run_end(bytes, host_start, &HOST);
    }
    if at == host_start && bytes.get(at) == Some(&b'[') {
        let (address, _) = text[at + 1..].split_once(']').ok_or(UriError::Address)?;
        address.parse::<Ipv6Addr>().map_err(|_| UriError::Address)?;
        at += address.len() + 2;
    }
    let has_port = bytes.get(at) == Some(&b':');
    if has_port {
        at += 1 + bytes[at + 1..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
    }
    match bytes.get(at) {
        None | Some(b'/' | b'?' | b'#') => Ok(at),
        Some(byte) if has_port && USER[usize::from(*byte)] => Err(UriError::Port),
        Some(_) => Err(UriError::Character(at)),
    }
}

/// Where the allowed and the percent-encoded bytes from `at` on end.
fn run_end(bytes: &[u8], mut at: usize, allowed: &Allowed) -> usize {
    loop {
        at += bytes[at..]
            .iter()
            .take_while(|byte| allowed[usize::from(**byte)])
            .count();
        match bytes[at..] {
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => at += 3,
            _ => return at,
        }
    }
}
