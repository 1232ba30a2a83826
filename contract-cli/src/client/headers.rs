//! HTTP headers: the user's own, and the ones that mirror a request from revision 2026-07-28 on.

use std::str::FromStr;

use anyhow::{Context, Result};
use contract_core::__adapter::mcp_headers;
use serde_json::{Value, json};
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

pub fn for_listing() -> Vec<Header> {
    mirroring(&json!({"method": "tools/list"}), &Value::Null)
}

/// `entry` is the text of the tool in the listing.
pub fn for_call(name: &str, entry: &str, arguments: &str) -> Vec<Header> {
    let [entry, arguments]: [Value; 2] =
        [entry, arguments].map(|text| serde_json::from_str(text).unwrap_or_default());
    let call = json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}});
    mirroring(&call, &entry["inputSchema"])
}

fn mirroring(message: &Value, input_schema: &Value) -> Vec<Header> {
    let headers = mcp_headers(message, input_schema).into_iter();
    headers
        .filter_map(|(name, value)| Some(Header(name.parse().ok()?, value.parse().ok()?)))
        .collect()
}
