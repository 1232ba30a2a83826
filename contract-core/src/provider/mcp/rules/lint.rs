//! What MCP clients refuse in a schema.

use std::collections::HashSet;

use serde_json::Value;

use crate::catalog::{HEADER_KEY, header_fault};
use crate::issue::{quote, quote_value};
use crate::provider::mcp::{McpRevision, revision};
use crate::provider::rules::keywords::{Holds, holds};
use crate::provider::rules::objection::{Fault, Rule, Spot};
use crate::provider::rules::walk::{Place, Reach, walk};
use crate::shape::JsonTypes;

pub(super) const INPUT: &[Rule] = &[boolean_property, notation, malformed_keywords, headers];
pub(super) const OUTPUT: &[Rule] = &[
    boolean_property,
    notation,
    malformed_keywords,
    other_than_object,
];

/// The drafts that both official clients compile. In the first two, `items` may be a tuple.
const DRAFTS: [&str; 3] = ["draft-07/schema", "2019-09/schema", "2020-12/schema"];

fn is_old(spot: &Spot<'_>) -> bool {
    revision(spot.dialect) < McpRevision::V2026_07_28
}

fn boolean_property(spot: &Spot<'_>) -> Vec<Fault> {
    let is_refused = is_old(spot) && spot.reach == Reach::Properties(1) && spot.schema.is_boolean();
    Fault::refused_if(is_refused, "a boolean schema here; write {}")
}

fn other_than_object(spot: &Spot<'_>) -> Vec<Fault> {
    let is_refused = is_old(spot) && spot.is_root() && spot.schema["type"] != "object";
    Fault::refused_if(is_refused, "an output schema that is not an object")
}

/// What is OpenAPI's, or of another draft than the one that clients assume.
fn notation(spot: &Spot<'_>) -> Vec<Fault> {
    let (schema, mut faults) = (spot.schema, Vec::new());
    let draft = spot.root["$schema"].as_str().unwrap_or(DRAFTS[2]);
    let position = DRAFTS
        .iter()
        .position(|known| draft.trim_end_matches('#').ends_with(known));
    if spot.is_root() && position.is_none() {
        faults.push(Fault::refused(format!("the draft {}", quote(draft))));
    }
    if schema["items"].is_array() && position == Some(2) {
        faults.push(Fault::refused("an array as `items`; write `prefixItems`"));
    }
    if schema.get("id").is_some() {
        faults.push(Fault::refused("`id`; write `$id`"));
    }
    if schema["nullable"] == true {
        faults.push(Fault::misread("`nullable`; add \"null\" to the types"));
    } else if schema.get("nullable").is_some() && schema.get("type").is_none() {
        faults.push(Fault::refused("`nullable` without `type`"));
    }
    faults
}

fn malformed_keywords(spot: &Spot<'_>) -> Vec<Fault> {
    let entries = spot.schema.as_object().into_iter().flatten();
    let malformed = entries.filter(|(keyword, value)| !is_well_formed(keyword, value));
    let fault = |(keyword, value)| Fault::refused(format!("{} as `{keyword}`", quote_value(value)));
    malformed.map(fault).collect()
}

fn is_well_formed(keyword: &str, value: &Value) -> bool {
    let is_type =
        |name: &str| name == "integer" || JsonTypes::NAMED.iter().any(|(_, it)| *it == name);
    let are_distinct = |all: &[Value], is_taken: &dyn Fn(&str) -> bool| {
        let mut seen = HashSet::new();
        let mut names = all.iter().map(Value::as_str);
        names.all(|name| name.is_some_and(|name| is_taken(name) && seen.insert(name)))
    };
    match (keyword, value, holds(keyword)) {
        ("type", Value::Array(all), _) => !all.is_empty() && are_distinct(all, &is_type),
        ("type", _, _) => value.as_str().is_some_and(is_type),
        ("required", Value::Array(all), _) => are_distinct(all, &|_| true),
        ("examples", Value::Array(_), _) | (_, _, None | Some(Holds::Value)) => true,
        (_, Value::Array(all), Some(Holds::Parts | Holds::Contents | Holds::List)) => {
            !all.is_empty()
        }
        (_, _, Some(Holds::Parts | Holds::Contents)) => value.is_object() || value.is_boolean(),
        (_, _, Some(Holds::Named)) => value.is_object(),
        (_, _, Some(Holds::Count | Holds::Number)) => value.is_number(),
        (_, _, Some(Holds::Text)) => value.is_string(),
        (_, _, Some(Holds::Flag)) => value.is_boolean(),
        (_, _, Some(Holds::List)) => false,
    }
}

/// An `x-mcp-header` over which clients drop the tool.
pub(super) struct HeaderFault {
    pub path: String,
    pub pointer: String,
    pub cause: &'static str,
}

pub(super) fn header_faults(root: &Value) -> Vec<HeaderFault> {
    let (mut faults, mut taken) = (Vec::new(), HashSet::new());
    walk(root, &mut |schema, place: &Place| {
        let Some(header) = schema.get(HEADER_KEY) else {
            return;
        };
        let mut is_new = || taken.insert(header.to_string().to_ascii_lowercase());
        let cause = match place.reach {
            Reach::Properties(1..) => header_fault(schema)
                .or_else(|| (!is_new()).then_some("is the header of another property")),
            _ => Some("is only for what is reached through `properties` alone"),
        };
        faults.extend(cause.map(|cause| HeaderFault {
            path: place.path.clone(),
            pointer: place.pointer.clone(),
            cause,
        }));
    });
    faults
}

fn headers(spot: &Spot<'_>) -> Vec<Fault> {
    if !spot.is_root() {
        return Vec::new();
    }
    let fault = |it: HeaderFault| {
        Fault::refused(format!("`{HEADER_KEY}`, which {}", it.cause)).at(&it.path)
    };
    header_faults(spot.schema).into_iter().map(fault).collect()
}
