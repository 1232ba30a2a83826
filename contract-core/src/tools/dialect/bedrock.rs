//! The schemas and names that Bedrock takes, and a tool's entry in its listing.

use serde_json::{Value, json};

use crate::export::{Keywords, Subset};
use crate::tools::dialect::anthropic;
use crate::tools::dialect::compact;
use crate::tools::dialect::rules::checks::root_combinators;
use crate::tools::dialect::rules::envelope::ToolsItem;
use crate::tools::dialect::rules::{ListingRules, StrictRules, ToolToList};

static STRICT: Subset = Subset {
    keywords: Keywords::Only(&[
        Keywords::REFERENCES,
        Keywords::STRING_LENGTHS,
        anthropic::KEYWORDS,
    ]),
    accepts_key: |_| true,
    ..anthropic::STRICT
};

fn write_entry(tool: ToolToList<'_>) -> Value {
    let specification = compact(json!({
        "name": tool.name,
        "description": tool.description(),
        "inputSchema": {"json": tool.input},
        "strict": tool.is_strict.then_some(true),
    }));
    json!({"toolSpec": specification})
}

fn open_envelope(item: &Value) -> Vec<ToolsItem<'_>> {
    let entries = item.as_object().into_iter().flatten();
    let found = entries.filter_map(|(key, inner)| match key.as_str() {
        _ if inner.is_null() => None,
        "toolSpec" => Some(ToolsItem::Tool(inner)),
        "systemTool" => Some(ToolsItem::BuiltIn(inner["name"].as_str().unwrap_or(key))),
        "cachePoint" => Some(ToolsItem::Marker),
        _ => None,
    });
    found.collect()
}

pub(super) static RULES: ListingRules = ListingRules {
    // Bedrock states no budgets, but serves the models that have Anthropic's.
    strict: Some(StrictRules {
        subset: &STRICT,
        is_opt_in: true,
        over_budget: anthropic::over_budget,
        is_off_by_default: |entry| entry["inputSchema"].get("json").is_some(),
    }),
    tool_count: [1, usize::MAX],
    open_envelope,
    input_checks: &[root_combinators],
    ..ListingRules::usual(write_entry)
};
