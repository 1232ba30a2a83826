//! The schemas and names that MCP clients take, and a tool's entry in a listing.

mod lint;
mod results;
mod schema;

use serde_json::{Map, Value, json};

use super::{McpRevision, revision};
use crate::export::{PatternSpelling, Subset};
use crate::tools::catalog::{Definition, Hints};
use crate::tools::dialect::compact;
use crate::tools::dialect::rules::{ListingRules, ToolToList, is_word};

/// A client compiles every schema with Ajv, and fails the whole listing over one bad pattern.
const SUBSET: Subset = Subset {
    spell_pattern: |pattern| PatternSpelling::if_taken(pattern, |pattern| pattern.is_portable()),
    ..Subset::STANDARD
};

pub(in crate::tools::dialect) static RULES: ListingRules = ListingRules {
    subset: &SUBSET,
    write_input: schema::input,
    accepts_name: |name| is_word(name, "_.-", 128),
    input_checks: lint::INPUT,
    output_checks: Some(lint::OUTPUT),
    ..ListingRules::usual(write_entry)
};

fn write_entry(tool: ToolToList<'_>) -> Value {
    let (revision, definition) = (revision(tool.dialect), tool.definition);
    let has_outputs = revision >= McpRevision::V2025_06_18;
    let output = has_outputs.then(|| schema::output(tool.dialect, definition, tool.losses));
    let mut entry = json!({
        "name": tool.name,
        "title": definition.title().filter(|_| has_outputs),
        "description": tool.description(),
        "inputSchema": tool.input,
        "outputSchema": output,
        "annotations": annotations(revision, definition),
    });
    for (key, value) in definition.carried() {
        if is_carried(revision, &key, &value) {
            entry[key] = value;
        }
    }
    entry
}

fn annotations(revision: McpRevision, tool: &Definition) -> Option<Map<String, Value>> {
    let Hints {
        read_only,
        destructive,
        idempotent,
        open_world,
    } = tool.stated_hints();
    let known = compact(json!({
        "title": tool.title().filter(|_| revision < McpRevision::V2025_06_18),
        "readOnlyHint": read_only,
        "destructiveHint": destructive,
        "idempotentHint": idempotent,
        "openWorldHint": open_world,
    }));
    let mut all = known.as_object()?.clone();
    all.extend(tool.other_annotations.clone());
    (!all.is_empty() && revision >= McpRevision::V2025_03_26).then_some(all)
}

/// Whether the revision has the key. A client fails the whole listing over a malformed value.
fn is_carried(revision: McpRevision, key: &str, value: &Value) -> bool {
    match key {
        "_meta" => revision >= McpRevision::V2025_06_18 && value.is_object(),
        "icons" => {
            let are_icons = value.as_array().is_some_and(|all| all.iter().all(is_icon));
            revision >= McpRevision::V2025_11_25 && are_icons
        }
        "execution" => {
            let support = value
                .get("taskSupport")
                .map_or(Some("forbidden"), Value::as_str);
            let is_known = matches!(support, Some("forbidden" | "optional" | "required"));
            revision == McpRevision::V2025_11_25 && value.is_object() && is_known
        }
        _ => true,
    }
}

fn is_icon(icon: &Value) -> bool {
    let are_texts = |all: &Vec<Value>| all.iter().all(Value::is_string);
    icon["src"].is_string()
        && icon.get("mimeType").is_none_or(Value::is_string)
        && (icon.get("sizes")).is_none_or(|sizes| sizes.as_array().is_some_and(are_texts))
        && (icon.get("theme")).is_none_or(|theme| theme == "light" || theme == "dark")
}
