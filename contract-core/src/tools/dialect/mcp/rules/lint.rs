//! What MCP clients refuse in a schema.

use std::collections::HashSet;

use serde_json::Value;

use crate::issue::{quote, quote_value};
use crate::shape::JsonTypes;
use crate::tools::dialect::mcp::header::{HEADER_KEY, header_fault};
use crate::tools::dialect::mcp::{McpRevision, revision};
use crate::tools::dialect::rules::keywords::{KeywordValue, keyword_value};
use crate::tools::dialect::rules::objection::{Objection, SchemaCheck, Subschema};
use crate::tools::dialect::rules::walk::{SchemaLocation, SchemaPosition, walk};

pub(super) const INPUT: &[SchemaCheck] = &[boolean_property, notation, malformed_keywords, headers];
pub(super) const OUTPUT: &[SchemaCheck] = &[
    boolean_property,
    notation,
    malformed_keywords,
    other_than_object,
    super::results::misjudged_rules,
];

/// The drafts that both official clients compile. In the first two, `items` may be a tuple.
const DRAFTS: [&str; 3] = ["draft-07/schema", "2019-09/schema", "2020-12/schema"];

fn is_old(subschema: &Subschema<'_>) -> bool {
    revision(subschema.dialect) < McpRevision::V2026_07_28
}

fn boolean_property(subschema: &Subschema<'_>) -> Vec<Objection> {
    let is_refused = is_old(subschema)
        && subschema.position == SchemaPosition::Properties(1)
        && subschema.schema.is_boolean();
    Objection::refused_if(is_refused, "a boolean schema here; write {}")
}

fn other_than_object(subschema: &Subschema<'_>) -> Vec<Objection> {
    let is_refused =
        is_old(subschema) && subschema.is_root() && subschema.schema["type"] != "object";
    Objection::refused_if(is_refused, "an output schema that is not an object")
}

/// What is OpenAPI's, or of another draft than the one that clients assume.
fn notation(subschema: &Subschema<'_>) -> Vec<Objection> {
    let (schema, mut objections) = (subschema.schema, Vec::new());
    let draft = subschema.root["$schema"].as_str().unwrap_or(DRAFTS[2]);
    let position = DRAFTS
        .iter()
        .position(|known| draft.trim_end_matches('#').ends_with(known));
    if subschema.is_root() && position.is_none() {
        objections.push(Objection::refused(format!("the draft {}", quote(draft))));
    }
    if schema["items"].is_array() && position == Some(2) {
        objections.push(Objection::refused(
            "an array as `items`; write `prefixItems`",
        ));
    }
    if schema.get("id").is_some() {
        objections.push(Objection::refused("`id`; write `$id`"));
    }
    if schema["nullable"] == true {
        objections.push(Objection::misread("`nullable`; add \"null\" to the types"));
    } else if schema.get("nullable").is_some() && schema.get("type").is_none() {
        objections.push(Objection::refused("`nullable` without `type`"));
    }
    objections
}

fn malformed_keywords(subschema: &Subschema<'_>) -> Vec<Objection> {
    let entries = subschema.schema.as_object().into_iter().flatten();
    let malformed = entries.filter(|(keyword, value)| !is_well_formed(keyword, value));
    let objection =
        |(keyword, value)| Objection::refused(format!("{} as `{keyword}`", quote_value(value)));
    malformed.map(objection).collect()
}

fn is_well_formed(keyword: &str, value: &Value) -> bool {
    let is_type =
        |name: &str| name == "integer" || JsonTypes::NAMED.iter().any(|(_, it)| *it == name);
    let are_distinct = |all: &[Value], is_taken: &dyn Fn(&str) -> bool| {
        let mut seen = HashSet::new();
        let mut names = all.iter().map(Value::as_str);
        names.all(|name| name.is_some_and(|name| is_taken(name) && seen.insert(name)))
    };
    match (keyword, value, keyword_value(keyword)) {
        ("type", Value::Array(all), _) => !all.is_empty() && are_distinct(all, &is_type),
        ("type", _, _) => value.as_str().is_some_and(is_type),
        ("required", Value::Array(all), _) => are_distinct(all, &|_| true),
        ("examples", Value::Array(_), _) | (_, _, None | Some(KeywordValue::Value)) => true,
        (
            _,
            Value::Array(all),
            Some(KeywordValue::Parts | KeywordValue::Contents | KeywordValue::List),
        ) => !all.is_empty(),
        (_, _, Some(KeywordValue::Parts | KeywordValue::Contents)) => {
            value.is_object() || value.is_boolean()
        }
        (_, _, Some(KeywordValue::Named)) => value.is_object(),
        (_, _, Some(KeywordValue::Count | KeywordValue::Number)) => value.is_number(),
        (_, _, Some(KeywordValue::Text)) => value.is_string(),
        (_, _, Some(KeywordValue::Flag)) => value.is_boolean(),
        (_, _, Some(KeywordValue::List)) => false,
    }
}

/// An `x-mcp-header` over which clients drop the tool.
pub(super) struct BadHeader {
    pub path: String,
    pub pointer: String,
    pub cause: &'static str,
}

pub(super) fn bad_headers(root: &Value) -> Vec<BadHeader> {
    let (mut objections, mut taken) = (Vec::new(), HashSet::new());
    walk(root, &mut |schema, place: &SchemaLocation| {
        let Some(header) = schema.get(HEADER_KEY) else {
            return;
        };
        let mut is_new = || taken.insert(header.to_string().to_ascii_lowercase());
        let cause = match place.position {
            SchemaPosition::Properties(1..) => header_fault(schema)
                .or_else(|| (!is_new()).then_some("is the header of another property")),
            _ => Some("is only for what is reached through `properties` alone"),
        };
        objections.extend(cause.map(|cause| BadHeader {
            path: place.path.clone(),
            pointer: place.pointer.clone(),
            cause,
        }));
    });
    objections
}

fn headers(subschema: &Subschema<'_>) -> Vec<Objection> {
    if !subschema.is_root() {
        return Vec::new();
    }
    let objection = |it: BadHeader| {
        Objection::refused(format!("`{HEADER_KEY}`, which {}", it.cause)).at(&it.path)
    };
    bad_headers(subschema.schema)
        .into_iter()
        .map(objection)
        .collect()
}
