//! The schemas and names that Gemini takes, and a tool's entry in its listing.

use serde_json::{Value, json};

use crate::export::{Keywords, PatternSpelling, Recursion, Subset};
use crate::shape::JsonTypes;
use crate::tools::dialect::rules::checks::{array_without_items, root_combinators};
use crate::tools::dialect::rules::envelope::{ToolsItem, may_hold_parameters};
use crate::tools::dialect::rules::objection::{Objection, Subschema};
use crate::tools::dialect::rules::{Grouping, ListingRules, ToolToList, is_word};

/// Gemini lets other keywords through but does not support them, so they are better said in words.
const JSON_SUBSET: Subset = Subset {
    keywords: Keywords::Only(&[
        Keywords::REFERENCES,
        Keywords::ITEM_COUNTS,
        Keywords::INCLUSIVE_BOUNDS,
        &["additionalProperties", "format", "prefixItems", "title"],
    ]),
    members: JsonTypes::STRING.or(JsonTypes::NUMBER),
    accepts_member: |text| !text.is_empty(),
    recursion: Recursion::Optional,
    ref_siblings: false,
    root_combinators: false,
    ..Subset::STANDARD
};

static OPEN_API_SUBSET: Subset = Subset {
    keywords: Keywords::Only(&[
        Keywords::STRING_LENGTHS,
        Keywords::ITEM_COUNTS,
        Keywords::INCLUSIVE_BOUNDS,
        &[
            "default",
            "format",
            "minProperties",
            "maxProperties",
            "pattern",
            "title",
        ],
    ]),
    spell_pattern: |pattern| {
        PatternSpelling::if_taken(pattern, |it| it.is_portable() && it.is_regular())
    },
    members: JsonTypes::STRING,
    recursion: Recursion::None,
    ref_siblings: true,
    needs_items: true,
    open_api: true,
    ..JSON_SUBSET
};

const GROUPING: Grouping = Grouping {
    key: "functionDeclarations",
    most: 512,
};

fn starts_like_a_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// The description is required.
fn declaration(tool: &ToolToList<'_>, field: &str, schema: Option<&Value>) -> Value {
    json!({"name": tool.name, "description": tool.description().unwrap_or(tool.name), field: schema})
}

/// A `Tool` has declarations, and a key for each built-in tool, with its settings.
fn open_envelope(item: &Value) -> Vec<ToolsItem<'_>> {
    let is_named = |value: &Value| value.get("name").or(value.get("type")).is_some();
    let entries = item.as_object().filter(|_| !is_named(item));
    let found = entries
        .into_iter()
        .flatten()
        .filter_map(|(key, inner)| match inner {
            Value::Array(tools) if key == GROUPING.key || key == "function_declarations" => {
                Some(ToolsItem::Group {
                    namespace: None,
                    tools,
                })
            }
            Value::Array(_) if key == "mcpServers" || key == "mcp_servers" => {
                Some(ToolsItem::BuiltIn(key))
            }
            Value::Object(_) if !is_named(inner) && !may_hold_parameters(key, inner) => {
                Some(ToolsItem::BuiltIn(key))
            }
            _ => None,
        });
    found.collect()
}

/// `parameters` is a protobuf message, with no room for other keys or for two types.
fn outside_protobuf_schema(subschema: &Subschema<'_>) -> Vec<Objection> {
    let foreign = subschema
        .keywords()
        .filter(|key| key.starts_with('$') || key.starts_with("x-"));
    let mut objections = foreign
        .map(|key| Objection::refused(format!("`{key}`")))
        .collect::<Vec<_>>();
    if subschema.schema["type"].is_array() {
        objections.push(Objection::refused("a list of types"));
    }
    let members = subschema.schema["enum"].as_array();
    if members.is_some_and(|all| !all.iter().all(Value::is_string)) {
        objections.push(Objection::refused("an enum of other than strings"));
    }
    objections
}

pub(super) const JSON_SCHEMA: ListingRules = ListingRules {
    subset: &JSON_SUBSET,
    answers: Some(&JSON_SUBSET),
    accepts_name: |name| is_word(name, "_.:-", 128) && starts_like_a_name(name),
    grouping: Some(GROUPING),
    takes_key: |key, _| key == "behavior",
    output_key: Some("responseJsonSchema"),
    open_envelope,
    ..ListingRules::usual(|tool| declaration(&tool, "parametersJsonSchema", Some(tool.input)))
};

pub(super) const OPEN_API: ListingRules = ListingRules {
    subset: &OPEN_API_SUBSET,
    output_key: Some("response"),
    // The documents leave out the hyphen too, which is taken.
    may_refuse_key: Some(|key| !is_word(key, "_-", 64) || !starts_like_a_name(key)),
    // A function without arguments has no `parameters`: an object with no properties is refused.
    write_entry: |tool| {
        let input = Some(tool.input).filter(|input| input["properties"] != json!({}));
        declaration(&tool, "parameters", input)
    },
    input_checks: &[
        root_combinators,
        array_without_items,
        outside_protobuf_schema,
    ],
    ..JSON_SCHEMA
};

pub(super) const INTERACTIONS: ListingRules = ListingRules {
    grouping: None,
    takes_key: |key, _| key == "defer_loading",
    output_key: None,
    write_entry: |tool| json!({"type": "function", "name": tool.name, "description": tool.description(), "parameters": tool.input}),
    ..JSON_SCHEMA
};
