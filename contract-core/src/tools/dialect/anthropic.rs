//! The schemas and names that Anthropic takes, and a tool's entry in its listing.

use serde_json::json;

use crate::export::{Keywords, Recursion, SchemaUsage, Subset};
use crate::shape::NodeKind;
use crate::tools::dialect::items;
use crate::tools::dialect::rules::checks::root_combinators;
use crate::tools::dialect::rules::envelope::built_in_by_type;
use crate::tools::dialect::rules::patterns::{counts_to, suits_grammars, with_escaped_brackets};
use crate::tools::dialect::rules::{LOOSE, ListingRules, StrictRules, is_word};

/// What strict mode takes beside references.
pub(crate) const KEYWORDS: &[&str] = &[
    "additionalProperties",
    "const",
    "default",
    "format",
    "minItems",
    "pattern",
    "title",
];

fn accepts_key(key: &str) -> bool {
    is_word(key, "_.-", 64)
}

pub(crate) const STRICT: Subset = Subset {
    keywords: Keywords::Only(&[Keywords::REFERENCES, KEYWORDS]),
    honours: |keyword, kind| match (keyword, kind) {
        ("minItems", NodeKind::Array(array)) => array.length.min <= 1,
        _ => true,
    },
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
    // How large a repetition is too large is not documented.
    spell_pattern: |pattern| {
        with_escaped_brackets(pattern, |it| suits_grammars(it) && !counts_to(it, 100))
    },
    accepts_key,
    recursion: Recursion::None,
    closed: true,
    ..LOOSE
};

/// The budgets are for all strict tools of a request together.
pub(crate) fn over_budget(
    usage: &SchemaUsage,
    spent: &SchemaUsage,
    tools: usize,
) -> Option<String> {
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

pub(super) static RULES: ListingRules = ListingRules {
    subset: &Subset {
        accepts_key,
        ..LOOSE
    },
    strict: Some(StrictRules {
        subset: &STRICT,
        is_opt_in: false,
        over_budget,
        is_off_by_default: |entry| entry.get("input_schema").is_some(),
    }),
    accepts_name: |name| is_word(name, "_-", 128),
    takes_key: |key, value| match key {
        "allowed_callers" => !items(value).iter().any(|caller| caller == "programmatic"),
        "cache_control" | "defer_loading" | "eager_input_streaming" | "input_examples" => true,
        _ => false,
    },
    open_envelope: |item| Vec::from_iter(built_in_by_type(item)),
    input_checks: &[root_combinators],
    ..ListingRules::usual(|tool| {
        json!({
            "name": tool.name,
            "description": tool.description(),
            "input_schema": tool.input,
            "strict": tool.is_strict.then_some(true),
        })
    })
};
