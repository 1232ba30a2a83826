use contract_text::Pattern;
use serde_json::{Value, json};

use super::openai::LOOSE;
use super::{Delta, Provider, Strict, ToolCall, compact, is_word};
use crate::schema::{Recursion, Subset, Usage};

/// What strict mode lacks. Bedrock's takes the first two, the string lengths.
pub(super) const LACKS: &[&str] = &[
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "maxItems",
    "uniqueItems",
    "prefixItems",
    "oneOf",
    "allOf",
    "not",
    "if",
    "contains",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "examples",
    "deprecated",
];

pub(super) const STRICT: Subset = Subset {
    lacks: LACKS,
    formats: Some(&[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
    ]),
    takes_pattern,
    largest_min_items: 1,
    recursion: Recursion::None,
    root_combinators: false,
    needs_items: true,
    closed: true,
    ..Subset::STANDARD
};

/// No lookaround, word boundary or large repetition; how large is not documented.
fn takes_pattern(pattern: &Pattern) -> bool {
    let source = pattern.source();
    let counts = source
        .split('{')
        .skip(1)
        .flat_map(|rest| rest.split('}').next().unwrap_or_default().split(','));
    let is_large = counts.filter_map(|count| count.parse::<u64>().ok()).any(|count| count >= 100);
    pattern.is_portable()
        && !pattern.looks_ahead()
        && !is_large
        && !source.contains(r"\b")
        && !source.contains(r"\B")
}

/// The budgets are for all strict tools of a request together.
pub(super) fn over_budget(usage: &Usage, spent: &Usage, tools: usize) -> Option<String> {
    let budgets = [
        (tools + 1, 20, "strict tools"),
        (spent.optional + usage.optional, 24, "optional parameters in strict tools"),
        (spent.unions + usage.unions, 16, "union parameters in strict tools"),
    ];
    let (_, most, what) = budgets.into_iter().find(|(used, most, _)| used > most)?;
    Some(format!("a request may have only {most} {what}"))
}

pub(super) static ANTHROPIC: Provider = Provider {
    label: "Anthropic",
    subset: &LOOSE,
    strict: Some(Strict { subset: &STRICT, over_budget }),
    takes_name: |name| is_word(name, "_-", 128),
    takes_key: |key| is_word(key, "_.-", 64),
    define: |tool| json!({"name": tool.name, "description": tool.description(), "input_schema": tool.input, "strict": tool.is_strict.then_some(true)}),
    calls,
    result: |_, call, outcome| {
        let is_error = (!outcome.is_success()).then_some(true);
        compact(
            json!({"type": "tool_result", "tool_use_id": call.id(), "content": outcome.text(), "is_error": is_error}),
        )
    },
    results_in: Some("content"),
    deltas,
};

fn calls(message: &Value) -> Option<Vec<ToolCall>> {
    let blocks = message
        .get("content")?
        .as_array()
        .into_iter()
        .flatten()
        .filter(|block| block["type"] == "tool_use");
    Some(
        blocks
            .map(|block| ToolCall::parsed(&block["id"], &block["name"], &block["input"]))
            .collect(),
    )
}

fn deltas(event: &Value) -> Vec<Delta<'_>> {
    let (index, block) = (&event["index"], &event["content_block"]);
    Vec::from_iter(match event["type"].as_str() {
        Some("content_block_start") if block["type"] == "tool_use" => {
            // The input here is `{}` whenever deltas follow.
            let whole = block["input"].as_object().is_some_and(|input| !input.is_empty());
            Some(
                Delta::piece(index, if whole { &block["input"] } else { &Value::Null })
                    .of(&block["id"], &block["name"]),
            )
        }
        Some("content_block_delta") if event["delta"]["type"] == "input_json_delta" => {
            Some(Delta::piece(index, &event["delta"]["partial_json"]))
        }
        _ => None,
    })
}
