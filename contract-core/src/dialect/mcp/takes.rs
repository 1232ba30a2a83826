//! The schemas and names that MCP clients take, and a tool's entry in a listing.

use serde_json::{Value, json};

use super::{McpRevision, WRAPPER, revision};
use crate::catalog::{Form, Hints};
use crate::dialect::takes::{Declared, Takes, is_word};
use crate::dialect::{Loss, compact};
use crate::schema::{Exporter, Subset};
use crate::shape::Shape;

/// A client compiles every schema with Ajv, and fails the whole listing over one bad pattern.
static SUBSET: Subset = Subset {
    takes_pattern: |pattern| pattern.is_portable(),
    ..Subset::STANDARD
};

pub(super) static TAKES: Takes = Takes {
    subset: &SUBSET,
    strict: None,
    takes_name: |name| is_word(name, "_.-", 128),
    takes_key: |_| true,
    define,
};

fn define(tool: Declared<'_>) -> Value {
    let (revision, definition) = (revision(tool.dialect), tool.definition);
    let since = |first| revision >= first;
    let Hints {
        read_only,
        destructive,
        idempotent,
        open_world,
    } = definition.hints();
    let annotations = compact(json!({
        "title": definition.title().filter(|_| !since(McpRevision::V2025_06_18)),
        "readOnlyHint": read_only,
        "destructiveHint": destructive,
        "idempotentHint": idempotent,
        "openWorldHint": open_world,
    }));
    let mut exporter = Exporter::new(&SUBSET);
    let output = definition
        .output()
        .filter(|_| since(McpRevision::V2025_06_18))
        .and_then(|output| match definition.form {
            Form::Object => Some(exporter.object_document(output)),
            Form::Other if since(McpRevision::V2026_07_28) => Some(exporter.document(output)),
            Form::Other => Some(exporter.document(&Shape::object([(
                WRAPPER,
                output.clone().edit(|node| node.optional = false),
            )]))),
            Form::Unstated | Form::Nothing | Form::Text => None,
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
