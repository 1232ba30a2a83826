//! The schemas and names that Anthropic takes, and a tool's entry in its listing.

use contract_text::Pattern;
use serde_json::json;

use crate::dialect::openai::takes::LOOSE;
use crate::dialect::takes::{Strict, Takes, is_word};
use crate::schema::{Recursion, Subset, Usage};

/// What strict mode lacks. Bedrock's takes the first two, the string lengths.
pub(crate) const LACKS: &[&str] = &[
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

pub(crate) const STRICT: Subset = Subset {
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
    let is_large = counts
        .filter_map(|count| count.parse::<u64>().ok())
        .any(|count| count >= 100);
    pattern.is_portable()
        && !pattern.looks_ahead()
        && !is_large
        && !source.contains(r"\b")
        && !source.contains(r"\B")
}

/// The budgets are for all strict tools of a request together.
pub(crate) fn over_budget(usage: &Usage, spent: &Usage, tools: usize) -> Option<String> {
    let budgets = [
        (tools + 1, 20, "strict tools"),
        (
            spent.optional + usage.optional,
            24,
            "optional parameters in strict tools",
        ),
        (
            spent.unions + usage.unions,
            16,
            "union parameters in strict tools",
        ),
    ];
    let (_, most, what) = budgets.into_iter().find(|(used, most, _)| used > most)?;
    Some(format!("a request may have only {most} {what}"))
}

pub(super) static TAKES: Takes = Takes {
    subset: &LOOSE,
    strict: Some(Strict {
        subset: &STRICT,
        over_budget,
    }),
    takes_name: |name| is_word(name, "_-", 128),
    takes_key: |key| is_word(key, "_.-", 64),
    define: |tool| json!({"name": tool.name, "description": tool.description(), "input_schema": tool.input, "strict": tool.is_strict.then_some(true)}),
};
