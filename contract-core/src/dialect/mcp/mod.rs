mod takes;

use serde_json::{Value, json};

use super::{Dialect, Provider, ToolCall, compact};
use crate::catalog::{Form, Outcome};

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
    /// Each with its date, oldest first.
    pub(super) const DATED: [(Self, &'static str); 5] = [
        (Self::V2024_11_05, "2024-11-05"),
        (Self::V2025_03_26, "2025-03-26"),
        (Self::V2025_06_18, "2025-06-18"),
        (Self::V2025_11_25, "2025-11-25"),
        (Self::V2026_07_28, "2026-07-28"),
    ];

    /// The newest revision that is not after `date`, such as `2025-06-18`; or else the oldest.
    pub fn at(date: &str) -> Self {
        let reached = Self::DATED.into_iter().rfind(|(_, since)| *since <= date);
        reached.map_or(Self::V2024_11_05, |(revision, _)| revision)
    }

    pub(super) fn date(self) -> &'static str {
        Self::DATED[self as usize].1
    }
}

/// The key under which older revisions get an output that is not an object.
const WRAPPER: &str = "result";

pub(super) static MCP: Provider = Provider {
    name: "mcp",
    label: "MCP",
    takes: &takes::TAKES,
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

fn calls(request: &Value) -> Option<Vec<ToolCall>> {
    let parameters = request.get("params").unwrap_or(request);
    Some(vec![ToolCall::parsed(
        &Value::Null,
        parameters.get("name")?,
        &parameters["arguments"],
    )])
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
    let text = structured
        .as_ref()
        .map_or_else(|| outcome.text(), Value::to_string);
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
