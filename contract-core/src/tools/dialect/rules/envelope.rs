//! Recognises the envelopes that tools are listed in, and the keys that hold their schemas.

use serde_json::Value;

use crate::export::is_extension;

pub(crate) const INPUT_KEYS: [&str; 5] = [
    "inputSchema",
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
];
pub(crate) const OUTPUT_KEYS: [&str; 5] = [
    "outputSchema",
    "output_schema",
    "response",
    "responseJsonSchema",
    "response_json_schema",
];

/// A key that contains one of these words probably holds parameters.
const PARAMETER_WORDS: [&str; 9] = [
    "arg",
    "param",
    "input",
    "schema",
    "propert",
    "props",
    "field",
    "option",
    "signature",
];
/// A key that contains one of these words does not hold parameters.
const OTHER_WORDS: [&str; 6] = ["output", "respon", "return", "result", "example", "target"];
/// MCP's keys that hold objects of another kind.
const ABOUT_THE_TOOL: [&str; 4] = ["annotations", "icons", "_meta", "execution"];

/// What an item of `tools` holds.
pub(crate) enum ToolsItem<'j> {
    Tool(&'j Value),
    Group {
        namespace: Option<&'j str>,
        tools: &'j [Value],
    },
    /// A tool of the provider's own, or one that takes free text.
    BuiltIn(&'j str),
    /// No tool at all, such as a cache point.
    Marker,
}

pub(crate) fn first_of<'j>(value: &'j Value, keys: &[&str]) -> Option<&'j Value> {
    keys.iter()
        .filter_map(|key| value.get(key))
        .find(|found| !found.is_null())
}

pub(crate) fn own_name(fields: &Value) -> Option<&str> {
    fields["name"].as_str().filter(|name| !name.is_empty())
}

/// A built-in tool as OpenAI and Anthropic list one: with a `type` of its own, and no schema.
pub(crate) fn built_in_by_type(item: &Value) -> Option<ToolsItem<'_>> {
    let kind = item["type"]
        .as_str()
        .filter(|kind| !["function", "object"].contains(kind))?;
    let has_schema = first_of(item, &INPUT_KEYS).is_some();
    let is_described = item.get("description").is_some() && kind != "custom";
    match own_name(item) {
        Some(_) if has_schema || is_described => None,
        None if has_schema && kind == "custom" => None,
        name => Some(ToolsItem::BuiltIn(
            name.or(own_name(&item[kind])).unwrap_or(kind),
        )),
    }
}

/// Whether a key of an entry, by its name or its value, may be where the parameters are.
pub(crate) fn may_hold_parameters(key: &str, value: &Value) -> bool {
    let lower = key.to_ascii_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    if ABOUT_THE_TOOL.contains(&key)
        || OUTPUT_KEYS.contains(&key)
        || is_extension(key)
        || has_any(&OTHER_WORDS)
    {
        return false;
    }
    has_any(&PARAMETER_WORDS)
        || match value {
            Value::Array(items) => items
                .iter()
                .any(|item| item.get("name").is_some() && is_schema(item)),
            Value::Object(entries) => {
                INPUT_KEYS
                    .iter()
                    .chain(&["properties"])
                    .any(|key| entries.contains_key(*key))
                    || entries.values().any(is_schema)
            }
            _ => false,
        }
}

/// Whether `value` reads as the schema of one parameter.
pub(crate) fn is_schema(value: &Value) -> bool {
    let keywords = [
        "type",
        "description",
        "enum",
        "const",
        "$ref",
        "anyOf",
        "oneOf",
        "allOf",
    ];
    let mut present = keywords.iter().filter_map(|keyword| value.get(keyword));
    present.any(|inner| !inner.is_object())
}
