use serde_json::{Value, json};

use super::{Declared, Delta, Dialect, Provider, ToolCall, compact, is_word};
use crate::catalog::Outcome;
use crate::schema::{Recursion, Subset};
use crate::shape::Types;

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
    members: Types::STRING.or(Types::NUMBER),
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
    members: Types::STRING,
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

pub(super) static JSON_SCHEMA: Provider = Provider {
    label: "Gemini",
    subset: &JSON_SUBSET,
    strict: None,
    takes_name: |name| is_word(name, "_.:-", 64) && starts_like_a_name(name),
    takes_key: |_| true,
    define: |tool| declaration(&tool, "parametersJsonSchema", Some(&tool.input)),
    calls,
    result,
    results_in: Some("parts"),
    deltas,
};

pub(super) static OPEN_API: Provider = Provider {
    label: "Gemini's `parameters`",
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

fn function_calls(response: &Value) -> Option<impl Iterator<Item = &Value>> {
    let (parts, live) = (
        response.pointer("/candidates/0/content").unwrap_or(response),
        response.pointer("/toolCall/functionCalls"),
    );
    parts.get("parts").or(response.pointer("/candidates/0")).or(live)?;
    let calls =
        parts["parts"].as_array().into_iter().flatten().filter_map(|part| part.get("functionCall"));
    Some(calls.chain(live.and_then(Value::as_array).into_iter().flatten()))
}

fn calls(response: &Value) -> Option<Vec<ToolCall>> {
    Some(
        function_calls(response)?
            .map(|call| ToolCall::parsed(&call["id"], &call["name"], &call["args"]))
            .collect(),
    )
}

fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let response = match outcome.output() {
        Some(output) if output.is_structured() || !output.value().is_null() => {
            json!({"output": output.value()})
        }
        Some(output) => json!({"output": output.text()}),
        None => json!({"error": outcome.text()}),
    };
    json!({"functionResponse": compact(json!({"id": call.id(), "name": call.name(), "response": response}))})
}

/// Calls come whole, or on Vertex as values by path; a part with a name starts a new call.
fn deltas(chunk: &Value) -> Vec<Delta<'_>> {
    let mut found = Vec::new();
    for call in function_calls(chunk).into_iter().flatten() {
        let continues = call["willContinue"] == true;
        let whole = if continues || call.get("partialArgs").is_some() {
            &Value::Null
        } else {
            &call["args"]
        };
        found.push(Delta::piece(&Value::Null, whole).of(&call["id"], &call["name"]));
        found.extend(call["partialArgs"].as_array().into_iter().flatten().map(Delta::by_path));
        found.extend((!continues).then(Delta::end));
    }
    found
}
