//! Socket addresses. JSON Schema has no format for them, so a pattern says what std parses.

use std::net::{SocketAddr, SocketAddrV4, SocketAddrV6};
use std::str::FromStr;

use super::text::parsed_text;
use crate::shape::Shape;

const OCTET: &str = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
const PORT: &str = r"(6553[0-5]|655[0-2]\d|65[0-4]\d\d|6[0-4]\d{3}|[0-5]?\d{1,4})";

fn ipv4() -> String {
    format!(r"({OCTET}\.){{3}}{OCTET}")
}

/// RFC 3986's grammar, in brackets, with a numeric zone.
fn ipv6() -> String {
    let forms = "((H:){6}|::(H:){5}|(H)?::(H:){4}|((H:)?H)?::(H:){3}|((H:){0,2}H)?::(H:){2}\
        |((H:){0,3}H)?::H:|((H:){0,4}H)?::)(H:H|V4)|((H:){0,5}H)?::H|((H:){0,6}H)?::";
    let forms = forms
        .replace('H', r"[\da-fA-F]{1,4}")
        .replace("V4", &ipv4());
    format!(r"\[({forms})(%\d{{1,9}})?\]")
}

/// std also takes a port or a zone with any number of leading zeros, which the pattern does not.
fn is_address<T: FromStr>(text: &str) -> bool {
    let Some((host, port)) = text.rsplit_once(':') else {
        return false;
    };
    let (_, zone) = host
        .trim_end_matches(']')
        .split_once('%')
        .unwrap_or_default();
    port.len() <= 5 && zone.len() <= 9 && text.parse::<T>().is_ok()
}

fn with_port<T: FromStr>(address: &str, example: &str) -> Shape {
    Shape::string()
        .describe("An IP address and a port.")
        .example(example)
        .with_built_in_pattern(&format!("^{address}:{PORT}$"), is_address::<T>)
}

parsed_text!(SocketAddrV4, with_port::<Self>(&ipv4(), "192.0.2.1:8080"));
parsed_text!(
    SocketAddrV6,
    with_port::<Self>(&ipv6(), "[2001:db8::1]:8080")
);
parsed_text!(
    SocketAddr,
    with_port::<Self>(&format!("({}|{})", ipv4(), ipv6()), "192.0.2.1:8080")
        .example("[2001:db8::1]:8080")
);
