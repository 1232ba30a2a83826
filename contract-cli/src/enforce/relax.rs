//! Takes `format` or `pattern` out of a schema, for `--allow`.
//!
//! Filtering the issues would not do: a union reports only its closest branch, and a long list of
//! issues is cut short. A second check against the relaxed schema sees everything else.

use contract_core::Shape;
use serde_json::{Map, Value, json};

/// The keywords whose value is a schema, or an array of schemas. `not` and `if` are left alone,
/// since a wider schema there makes the whole narrower.
pub const SUBSCHEMAS: [&str; 10] = [
    "items",
    "prefixItems",
    "contains",
    "additionalProperties",
    "propertyNames",
    "allOf",
    "anyOf",
    "oneOf",
    "then",
    "else",
];
/// The keywords whose value maps names to schemas.
pub const NAMED_SUBSCHEMAS: [&str; 5] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "$defs",
    "definitions",
];

/// `None` if `shape` has none of the keywords.
pub fn without_keywords(shape: &Shape, keywords: &[&str]) -> Option<Shape> {
    let mut schema = shape.to_schema();
    remove(&mut schema, keywords).then(|| Shape::from_schema(&schema).ok())?
}

/// Returns whether anything was removed.
fn remove(schema: &mut Value, keywords: &[&str]) -> bool {
    let members = match schema {
        Value::Object(members) => members,
        Value::Array(schemas) => return remove_from_each(schemas.iter_mut(), keywords),
        _ => return false,
    };
    let count = members.len();
    members.retain(|keyword, _| !keywords.contains(&keyword.as_str()));
    let (mut has_removed, mut may_overlap) = (members.len() < count, false);
    for (keyword, value) in members.iter_mut() {
        let is_wider = match value {
            Value::Object(named) if NAMED_SUBSCHEMAS.contains(&keyword.as_str()) => {
                remove_from_each(named.values_mut(), keywords)
            }
            _ => SUBSCHEMAS.contains(&keyword.as_str()) && remove(value, keywords),
        };
        has_removed |= is_wider;
        may_overlap |= is_wider && keyword == "oneOf";
    }
    // Branches that differed only in a removed keyword would now both fit, which `oneOf` refuses.
    if may_overlap {
        one_of_to_any_of(members);
    }
    has_removed
}

/// The schema may have an `anyOf` already, so the new one goes into its `allOf`.
pub fn one_of_to_any_of(schema: &mut Map<String, Value>) {
    if let Some(branches) = schema.remove("oneOf")
        && let Value::Array(parts) = schema.entry("allOf").or_insert(json!([]))
    {
        parts.push(json!({"anyOf": branches}));
    }
}

fn remove_from_each<'v>(schemas: impl Iterator<Item = &'v mut Value>, keywords: &[&str]) -> bool {
    schemas
        .map(|schema| remove(schema, keywords))
        .filter(|has_removed| *has_removed)
        .count()
        > 0
}
