//! HTTP headers: the user's own, and the ones that mirror a request from revision 2026-07-28 on.

use std::str::FromStr;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::http::{HeaderName, HeaderValue};

/// `Name: value`.
#[derive(Clone)]
pub struct Header(pub HeaderName, pub HeaderValue);

impl FromStr for Header {
    type Err = anyhow::Error;

    fn from_str(header: &str) -> Result<Self> {
        let (name, value) = header.split_once(':').context("expected \"Name: value\"")?;
        Ok(Self(name.trim().parse()?, value.trim().parse()?))
    }
}

/// MCP writes a value in Base64 if a header could not carry it unchanged.
fn mirror(name: &str, value: &str) -> Option<Header> {
    let is_plain = value.trim() == value
        && value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && !value.starts_with("=?base64?");
    let value = match is_plain {
        true => value.to_owned(),
        false => format!("=?base64?{}?=", BASE64_STANDARD.encode(value)),
    };
    Some(Header(name.parse().ok()?, value.parse().ok()?))
}

pub fn for_listing() -> Vec<Header> {
    Vec::from_iter(mirror("mcp-method", "tools/list"))
}

/// `entry` is the text of the tool in the listing.
pub fn for_call(name: &str, entry: &str, arguments: &str) -> Vec<Header> {
    let fixed = [mirror("mcp-method", "tools/call"), mirror("mcp-name", name)];
    let mut headers = Vec::from_iter(fixed.into_iter().flatten());
    let [entry, arguments]: [Value; 2] =
        [entry, arguments].map(|text| serde_json::from_str(text).unwrap_or_default());
    add_parameters(&entry["inputSchema"], &arguments, &mut headers);
    headers
}

/// Adds a header for each argument whose schema has `x-mcp-header`.
fn add_parameters(schema: &Value, value: &Value, headers: &mut Vec<Header>) {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Bool(flag) => flag.to_string(),
        // An integer may have been written as `5.0`.
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::Object(members) => {
            return members.iter().for_each(|(key, value)| {
                add_parameters(&schema["properties"][key], value, headers)
            });
        }
        Value::Null | Value::Array(_) => return,
    };
    let name = schema["x-mcp-header"].as_str();
    headers.extend(name.and_then(|name| mirror(&format!("mcp-param-{name}"), &text)));
}
