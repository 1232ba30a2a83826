//! The schemas and names that OpenAI takes, and a tool's entry in its listings.

use serde_json::{Value, json};

use crate::export::{Keywords, SchemaUsage, Subset};
use crate::shape::Pattern;
use crate::tools::dialect::compact;
use crate::tools::dialect::items;
use crate::tools::dialect::rules;
use crate::tools::dialect::rules::checks::{array_without_items, root_combinators};
use crate::tools::dialect::rules::envelope::{ToolsItem, built_in_by_type};
use crate::tools::dialect::rules::patterns::{
    has_escape, is_common, suits_grammars, with_escaped_brackets,
};
use crate::tools::dialect::rules::{ListingRules, StrictRules, ToolToList};

const FORMATS: &[&str] = &[
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];

fn has_unicode_property(pattern: &Pattern) -> bool {
    has_escape(pattern.source(), "pP")
}

/// The JSON Schema that OpenAI accepts outside strict mode. It validates patterns even there.
pub(crate) const LOOSE: Subset = Subset {
    spell_pattern: |pattern| {
        with_escaped_brackets(pattern, |it| is_common(it) && !has_unicode_property(it))
    },
    ..rules::LOOSE
};

/// Whether strict mode accepts `text` as an enum value or a property name.
fn fits_strict_mode(text: &str) -> bool {
    !text.contains(|c: char| c == '"' || c.is_ascii_control())
}

static STRICT: Subset = Subset {
    keywords: Keywords::Only(&[
        Keywords::REFERENCES,
        Keywords::STRING_LENGTHS,
        Keywords::ITEM_COUNTS,
        Keywords::INCLUSIVE_BOUNDS,
        Keywords::EXCLUSIVE_BOUNDS,
        &[
            "additionalProperties",
            "const",
            "format",
            "multipleOf",
            "pattern",
            "title",
        ],
    ]),
    formats: Some(FORMATS),
    spell_pattern: |pattern| {
        with_escaped_brackets(pattern, |it| {
            suits_grammars(it) && !has_unicode_property(it)
        })
    },
    accepts_member: fits_strict_mode,
    accepts_key: fits_strict_mode,
    ref_siblings: false,
    closed: true,
    all_required: true,
    ..LOOSE
};

/// Names the first of strict mode's size limits that a schema exceeds. The limits are per schema,
/// so the totals of earlier tools (the unused parameters) do not matter.
fn over_budget(usage: &SchemaUsage, _: &SchemaUsage, _: usize) -> Option<String> {
    let budgets = [
        (usage.properties, 5000, "properties"),
        (usage.depth, 10, "levels"),
        (usage.members, 1000, "enum values"),
        (usage.characters, 120_000, "characters of names and values"),
        (usage.large_enum, 15_000, "characters in one large enum"),
    ];
    let (used, most, what) = budgets.into_iter().find(|(used, most, _)| used > most)?;
    Some(format!(
        "the schema has {used} {what}, and {most} are allowed"
    ))
}

fn function(tool: &ToolToList<'_>) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description(),
        "parameters": tool.input,
        "strict": tool.is_strict,
    })
}

/// Wraps a function definition as an item of `tools`, for Chat Completions and compatible servers.
pub(crate) fn chat_entry(function: Value) -> Value {
    json!({"type": "function", "function": compact(function)})
}

/// Unwraps an item of `tools`: a `function` wrapper, a namespace of tools, or a built-in tool.
fn open_envelope(item: &Value) -> Vec<ToolsItem<'_>> {
    if let Some(function) = item.get("function").filter(|inner| !inner.is_null()) {
        return vec![ToolsItem::Tool(function)];
    }
    match (item["type"].as_str(), item["tools"].as_array()) {
        (Some("namespace"), Some(tools)) => vec![ToolsItem::Group {
            namespace: item["name"].as_str(),
            tools,
        }],
        _ => Vec::from_iter(built_in_by_type(item)),
    }
}

pub(crate) const CHAT: ListingRules = ListingRules {
    subset: &LOOSE,
    strict: Some(StrictRules {
        subset: &STRICT,
        is_opt_in: false,
        over_budget,
        is_off_by_default: |_| false,
    }),
    tool_count: [0, 128],
    open_envelope,
    input_checks: &[root_combinators, array_without_items],
    ..ListingRules::usual(|tool| chat_entry(function(&tool)))
};

pub(super) const RESPONSES: ListingRules = ListingRules {
    tool_count: [0, usize::MAX],
    takes_key: |key, value| match key {
        "allowed_callers" => items(value)
            .iter()
            .all(|caller| caller == "direct" || caller == "programmatic"),
        "defer_loading" | "async" => true,
        _ => false,
    },
    output_key: Some("output_schema"),
    write_entry: |tool| {
        let fields = function(&tool).as_object().cloned().unwrap_or_default();
        let kind = ("type".to_owned(), "function".into());
        Value::Object([kind].into_iter().chain(fields).collect())
    },
    ..CHAT
};
