//! The schemas and names that OpenAI takes, and a tool's entry in its listings.

use serde_json::{Value, json};

use crate::dialect::compact;
use crate::dialect::takes::{Declared, Strict, Takes, is_word};
use crate::schema::{Subset, Usage};

pub(crate) const FORMATS: &[&str] = &[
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

/// Outside strict mode anything goes, but for the root.
pub(crate) static LOOSE: Subset = Subset {
    takes_pattern: |pattern| pattern.is_portable(),
    root_combinators: false,
    needs_items: true,
    ..Subset::STANDARD
};

static STRICT: Subset = Subset {
    lacks: &[
        "oneOf",
        "allOf",
        "not",
        "if",
        "contains",
        "prefixItems",
        "uniqueItems",
        "patternProperties",
        "propertyNames",
        "minProperties",
        "maxProperties",
        "default",
        "examples",
        "deprecated",
    ],
    formats: Some(FORMATS),
    takes_pattern: |pattern| pattern.is_portable() && !pattern.looks_ahead(),
    ref_siblings: false,
    closed: true,
    all_required: true,
    ..LOOSE
};

fn over_budget(usage: &Usage, _: &Usage, _: usize) -> Option<String> {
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

fn function(tool: &Declared<'_>) -> Value {
    compact(
        json!({"name": tool.name, "description": tool.description(), "parameters": tool.input, "strict": tool.is_strict}),
    )
}

pub(super) static CHAT: Takes = Takes {
    subset: &LOOSE,
    strict: Some(Strict {
        subset: &STRICT,
        over_budget,
    }),
    takes_name: |name| is_word(name, "_-", 64),
    takes_key: |_| true,
    define: |tool| json!({"type": "function", "function": function(&tool)}),
};

pub(super) static RESPONSES: Takes = Takes {
    define: |tool| {
        let mut entry = json!({"type": "function"});
        entry.as_object_mut().into_iter().for_each(|entry| {
            entry.extend(function(&tool).as_object().cloned().unwrap_or_default())
        });
        entry
    },
    strict: Some(Strict {
        subset: &STRICT,
        over_budget,
    }),
    ..CHAT
};
