//! The schemas and names that Gemini takes, and a tool's entry in its listing.

use serde_json::{Value, json};

use crate::dialect::takes::{Declared, Takes, is_word};
use crate::schema::{Recursion, Subset};
use crate::shape::JsonTypes;

/// Gemini lets other keywords through but does not support them, so they are better said in words.
static JSON_SUBSET: Subset = Subset {
    lacks: &[
        "oneOf",
        "allOf",
        "not",
        "if",
        "contains",
        "const",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "pattern",
        "uniqueItems",
        "patternProperties",
        "propertyNames",
        "minProperties",
        "maxProperties",
        "default",
        "examples",
        "deprecated",
    ],
    members: JsonTypes::STRING.or(JsonTypes::NUMBER),
    recursion: Recursion::Optional,
    ref_siblings: false,
    root_combinators: false,
    ..Subset::STANDARD
};

static OPEN_API_SUBSET: Subset = Subset {
    lacks: &[
        "$ref",
        "oneOf",
        "allOf",
        "not",
        "if",
        "contains",
        "const",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "prefixItems",
        "uniqueItems",
        "additionalProperties",
        "patternProperties",
        "propertyNames",
        "examples",
        "deprecated",
    ],
    takes_pattern: |pattern| pattern.is_portable() && !pattern.looks_ahead(),
    members: JsonTypes::STRING,
    recursion: Recursion::None,
    root_combinators: false,
    needs_items: true,
    open_api: true,
    ..Subset::STANDARD
};

fn starts_like_a_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// The description is required.
fn declaration(tool: &Declared<'_>, field: &str, schema: Option<&Value>) -> Value {
    json!({"name": tool.name, "description": tool.description().unwrap_or(&tool.name), field: schema})
}

pub(super) static JSON_SCHEMA: Takes = Takes {
    subset: &JSON_SUBSET,
    strict: None,
    takes_name: |name| is_word(name, "_.:-", 64) && starts_like_a_name(name),
    takes_key: |_| true,
    define: |tool| declaration(&tool, "parametersJsonSchema", Some(&tool.input)),
};

pub(super) static OPEN_API: Takes = Takes {
    subset: &OPEN_API_SUBSET,
    strict: None,
    takes_key: |key| is_word(key, "_", 64) && starts_like_a_name(key),
    // A function without arguments has no `parameters`: an object with no properties is refused.
    define: |tool| {
        declaration(
            &tool,
            "parameters",
            Some(&tool.input).filter(|input| input["properties"] != json!({})),
        )
    },
    ..JSON_SCHEMA
};
