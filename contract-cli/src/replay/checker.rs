//! The verdict on one entry of a log.

use std::collections::HashMap;

use contract_core::{Invalid, Path, Repair};
use serde_json::Value;

use super::call::{self, Call};
use crate::enforce::{LiveTool, Policy};
use crate::excerpt;
use crate::guard::{Pin, Settings};
use crate::json::quoted;
use crate::saved::SavedListing;

pub struct Accepted {
    pub repairs: Vec<Repair>,
    /// The issues that `--allow` excused.
    pub allowed: Option<Invalid>,
    pub undeclared: Vec<Path>,
    /// The decoded arguments as JSON text, if the caller asked for them.
    pub value: Option<String>,
}

pub enum Verdict {
    Checked {
        tool: String,
        result: Result<Accepted, Invalid>,
    },
    /// A call to an unlisted tool, which `--allow` excused.
    Unlisted,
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
    settings: &'a Settings,
    pin: Option<Pin>,
    wanted: Wanted,
    /// The listed tools that have been called, by their names in the listing.
    tools: HashMap<&'a str, ListedTool>,
}

struct ListedTool {
    /// `None` if none of its schema can be enforced.
    live: Option<LiveTool>,
    /// Its input as JSON, to look up its parameters in.
    schema: Value,
    /// How it differs from the pin.
    change: Option<String>,
}

impl ListedTool {
    fn read(listing: &SavedListing, name: &str, pin: Option<&Pin>) -> Self {
        let (definition, entry) = (listing.catalog.get(name), listing.entry(name));
        let live = match definition {
            Some(definition) => Some(LiveTool::new(definition.clone())),
            None => entry.and_then(|entry| LiveTool::read(name, &entry.to_string()).ok()),
        };
        let mismatch = pin.and_then(|pin| pin.mismatch(name, entry, definition));
        Self {
            schema: live
                .as_ref()
                .map(|live| live.definition.input().to_schema())
                .unwrap_or_default(),
            live,
            change: mismatch
                .map(|mismatch| format!("the tool {} {}", quoted(name), mismatch.summary)),
        }
    }
}

fn unreadable(cause: &str) -> Verdict {
    let cause = excerpt::escaped(cause);
    Verdict::Unchecked {
        code: "unreadable_line",
        message: format!("unreadable: {cause:.200}"),
    }
}

impl<'a> Checker<'a> {
    pub fn new(
        listing: &'a SavedListing,
        settings: &'a Settings,
        pin: Option<Pin>,
        wanted: Wanted,
    ) -> Self {
        Self {
            listing,
            settings,
            pin,
            wanted,
            tools: HashMap::new(),
        }
    }

    pub fn verdict(&mut self, entry: Result<&str, &str>) -> Verdict {
        let call = match entry.map_err(str::to_owned).and_then(call::read) {
            Ok(call) => call,
            Err(cause) => return unreadable(&cause),
        };
        let listing = self.listing;
        let (name, fault) = match (
            listing.catalog.get(&call.name),
            listing.unreadable.get_key_value(&*call.name),
        ) {
            (Some(tool), _) => (tool.name(), None),
            (None, Some((name, fault))) => (name.as_str(), Some(fault)),
            (None, None) => return self.unlisted(&call.name),
        };
        let read = || ListedTool::read(listing, name, self.pin.as_ref());
        let tool = self.tools.entry(name).or_insert_with(read);
        if let Some(change) = &tool.change {
            return Verdict::Unchecked {
                code: "changed_tool",
                message: change.clone(),
            };
        }
        let is_parameter = |key: &&String| tool.schema["properties"].get(key).is_some();
        if let Some(key) = call.loose_keys.iter().find(is_parameter) {
            return unreadable(&format!(
                "{} is a parameter of the tool: put the arguments under \"arguments\"",
                quoted(key)
            ));
        }
        let policy = Policy {
            is_literal: call.is_literal,
            ..self.settings.policy
        };
        match (
            tool.live
                .as_ref()
                .map(|live| check(live, &call, policy, self.wanted)),
            fault,
        ) {
            // A part of a schema is enough to refuse a call, but not to call it valid.
            (Some(result @ Err(_)), _) | (Some(result), None) => Verdict::Checked {
                tool: name.to_owned(),
                result,
            },
            (_, fault) => Verdict::Unchecked {
                code: "unenforceable_tool",
                message: fault.cloned().unwrap_or_default(),
            },
        }
    }

    fn unlisted(&self, name: &str) -> Verdict {
        if self.settings.allows_unlisted {
            return Verdict::Unlisted;
        }
        let meant = self.listing.catalog.suggest(name);
        let hint = meant.map(|meant| format!("; did you mean {meant:?}?"));
        Verdict::Unchecked {
            code: "unknown_tool",
            message: format!("unknown tool {}{}", quoted(name), hint.unwrap_or_default()),
        }
    }
}

fn check(
    tool: &LiveTool,
    call: &Call<'_>,
    policy: Policy,
    wanted: Wanted,
) -> Result<Accepted, Invalid> {
    let checked = tool.check(&call.arguments, policy)?;
    let (text, repairs) = match checked.repaired {
        Some(repaired) => (repaired.value.into(), repaired.repairs),
        None => (call.arguments.clone(), Vec::new()),
    };
    let value = || match tool.input(policy).decode_with(&*text, &policy.options()) {
        Ok(decoded) => decoded.value.to_string(),
        // It is valid, with a number that no `Value` holds.
        Err(_) => text.replace(['\n', '\r'], " "),
    };
    Ok(Accepted {
        repairs,
        allowed: checked.allowed,
        undeclared: checked.undeclared,
        value: (wanted == Wanted::Values).then(value),
    })
}
