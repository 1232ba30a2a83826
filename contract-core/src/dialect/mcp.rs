use serde_json::{Value, json};

use super::{Declared, Dialect, Loss, Provider, ToolCall, compact, is_word};
use crate::catalog::{Form, Hints, Outcome};
use crate::schema::{Exporter, Subset};
use crate::shape::Shape;

/// A revision of the Model Context Protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum McpRevision {
    /// Names, descriptions and input schemas.
    V2024_11_05,
    /// Adds hints.
    V2025_03_26,
    /// Adds titles, and output schemas that are objects.
    V2025_06_18,
    /// Invalid arguments are a result, not a protocol error.
    V2025_11_25,
    /// An output may be any value.
    V2026_07_28,
}

impl McpRevision {
    /// The newest revision that is not after `date`, such as `2025-06-18`; or else the oldest.
    pub fn at(date: &str) -> Self {
        let later = [
            ("2026-07-28", Self::V2026_07_28),
            ("2025-11-25", Self::V2025_11_25),
            ("2025-06-18", Self::V2025_06_18),
            ("2025-03-26", Self::V2025_03_26),
        ];
        later
            .into_iter()
            .find(|(since, _)| *since <= date)
            .map_or(Self::V2024_11_05, |(_, revision)| revision)
    }
}

/// The key under which older revisions get an output that is not an object.
const WRAPPER: &str = "result";

/// A client compiles every schema with Ajv, and fails the whole listing over one bad pattern.
static SUBSET: Subset =
    Subset { takes_pattern: |pattern| pattern.is_portable(), ..Subset::STANDARD };

pub(super) static MCP: Provider = Provider {
    label: "MCP",
    subset: &SUBSET,
    strict: None,
    takes_name: |name| is_word(name, "_.-", 128),
    takes_key: |_| true,
    define,
    calls,
    result,
    results_in: None,
    deltas: |_| Vec::new(),
};

fn revision(dialect: Dialect) -> McpRevision {
    match dialect {
        Dialect::McpAt(revision) => revision,
        _ => McpRevision::V2025_11_25,
    }
}

fn define(tool: Declared<'_>) -> Value {
    let (revision, definition) = (revision(tool.dialect), tool.definition);
    let since = |first| revision >= first;
    let Hints { read_only, destructive, idempotent, open_world } = definition.hints();
    let annotations = compact(json!({
        "title": definition.title().filter(|_| !since(McpRevision::V2025_06_18)),
        "readOnlyHint": read_only,
        "destructiveHint": destructive,
        "idempotentHint": idempotent,
        "openWorldHint": open_world,
    }));
    let mut exporter = Exporter::new(&SUBSET);
    let output =
        definition.output().filter(|_| since(McpRevision::V2025_06_18)).and_then(|output| {
            match definition.form {
                Form::Object => Some(exporter.object_document(output)),
                Form::Other if since(McpRevision::V2026_07_28) => Some(exporter.document(output)),
                Form::Other => Some(exporter.document(&Shape::object([(
                    WRAPPER,
                    output.clone().edit(|node| node.optional = false),
                )]))),
                Form::Unstated | Form::Nothing | Form::Text => None,
            }
        });
    tool.losses.extend(exporter.gaps.into_iter().map(|mut gap| {
        gap.detail += " of the output";
        Loss::new(definition, gap)
    }));
    json!({
        "name": tool.name,
        "title": definition.title().filter(|_| since(McpRevision::V2025_06_18)),
        "description": tool.description(),
        "inputSchema": tool.input,
        "outputSchema": output,
        "annotations": (annotations != json!({}) && since(McpRevision::V2025_03_26)).then_some(annotations),
    })
}

fn calls(request: &Value) -> Option<Vec<ToolCall>> {
    let parameters = request.get("params").unwrap_or(request);
    Some(vec![ToolCall::parsed(&Value::Null, parameters.get("name")?, &parameters["arguments"])])
}

/// An error is text only: older clients hold `structuredContent` to the schema even then.
fn result(dialect: Dialect, _: &ToolCall, outcome: &Outcome) -> Value {
    let revision = revision(dialect);
    let is_latest = revision >= McpRevision::V2026_07_28;
    let structured = outcome
        .output()
        .filter(|output| output.is_structured() && revision >= McpRevision::V2025_06_18);
    let structured = structured.map(|output| match output.form {
        Form::Other if !is_latest => json!({WRAPPER: output.value}),
        _ => output.value.clone(),
    });
    let text = structured.as_ref().map_or_else(|| outcome.text(), Value::to_string);
    let mut result = compact(json!({
        "resultType": is_latest.then_some("complete"),
        "content": [{"type": "text", "text": text}],
        "isError": !outcome.is_success(),
    }));
    // Added afterwards, as null is a value here.
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    result
}
