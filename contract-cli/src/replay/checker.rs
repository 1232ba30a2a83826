//! The verdict on one entry of a log.

use std::collections::HashMap;

use contract_core::{Definition, Invalid, Repair};
use serde_json::Value;

use super::call::{self, Call};
use crate::enforce::Policy;
use crate::excerpt;
use crate::json::quoted;
use crate::saved::SavedListing;

pub struct Accepted {
    pub repairs: Vec<Repair>,
    /// The decoded arguments as JSON text, if the caller asked for them.
    pub value: Option<String>,
}

pub enum Verdict {
    Checked {
        tool: String,
        result: Result<Accepted, Invalid>,
    },
    Unchecked {
        code: &'static str,
        message: String,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Verdicts,
    Values,
}

pub struct Checker<'a> {
    listing: &'a SavedListing,
    policy: Policy,
    wanted: Wanted,
    /// The input schemas of the tools whose parameters have been looked up.
    schemas: HashMap<&'a str, Value>,
}

fn unreadable(cause: &str) -> Verdict {
    let cause = excerpt::escaped(cause);
    Verdict::Unchecked {
        code: "unreadable_line",
        message: format!("unreadable: {cause:.200}"),
    }
}

impl<'a> Checker<'a> {
    pub fn new(listing: &'a SavedListing, policy: Policy, wanted: Wanted) -> Self {
        let schemas = HashMap::new();
        Self {
            listing,
            policy,
            wanted,
            schemas,
        }
    }

    pub fn verdict(&mut self, entry: Result<&str, &str>) -> Verdict {
        let call = match entry.map_err(str::to_owned).and_then(call::read) {
            Ok(call) => call,
            Err(cause) => return unreadable(&cause),
        };
        let Some(tool) = self.listing.catalog.get(&call.name) else {
            return self.not_in_catalog(&call.name);
        };
        if let Some(key) = call
            .loose_keys
            .iter()
            .find(|key| self.is_parameter(tool, key))
        {
            return unreadable(&format!(
                "{} is a parameter of the tool: put the arguments under \"arguments\"",
                quoted(key)
            ));
        }
        Verdict::Checked {
            tool: tool.name().to_owned(),
            result: self.check(tool, &call),
        }
    }

    fn is_parameter(&mut self, tool: &'a Definition, key: &str) -> bool {
        let schema = self
            .schemas
            .entry(tool.name())
            .or_insert_with(|| tool.input().to_schema());
        schema["properties"].get(key).is_some()
    }

    fn not_in_catalog(&self, name: &str) -> Verdict {
        if let Some(cause) = self.listing.unreadable.get(name) {
            return Verdict::Unchecked {
                code: "unenforceable_tool",
                message: cause.clone(),
            };
        }
        let hint = self
            .listing
            .catalog
            .suggest(name)
            .map(|meant| format!("; did you mean {meant:?}?"));
        Verdict::Unchecked {
            code: "unknown_tool",
            message: format!("unknown tool {}{}", quoted(name), hint.unwrap_or_default()),
        }
    }

    fn check(&self, tool: &Definition, call: &Call<'_>) -> Result<Accepted, Invalid> {
        let (shape, text) = (tool.input(), &*call.arguments);
        let exact = self.policy.exact_options();
        let exact = if call.is_literal {
            exact.literal()
        } else {
            exact
        };
        let checked = shape.check(text, &exact);
        match checked {
            Ok(()) if self.wanted == Wanted::Verdicts => {
                return Ok(Accepted {
                    repairs: Vec::new(),
                    value: None,
                });
            }
            Err(invalid) if !self.policy.is_lenient => return Err(invalid),
            _ => {}
        }
        match shape.decode_with(text, &self.policy.options()) {
            Ok(decoded) => Ok(Accepted {
                repairs: decoded.repairs,
                value: Some(decoded.value.to_string()),
            }),
            // It is valid, with a number that no `Value` holds.
            Err(_) if checked.is_ok() => Ok(Accepted {
                repairs: Vec::new(),
                value: Some(text.replace(['\n', '\r'], " ")),
            }),
            Err(invalid) => Err(invalid),
        }
    }
}
