//! A tool's schemas for MCP: as they were written where that is safe, else exported.

use serde_json::{Value, json};

use super::lint::bad_headers;
use super::results::OUTPUT_SUBSET;
use crate::export::{ExportedSchema, Exporter, SchemaLoss, Subset};
use crate::shape::Shape;
use crate::shape::Side;
use crate::tools::catalog::Definition;
use crate::tools::dialect::Dialect;
use crate::tools::dialect::mcp::header::HEADER_KEY;
use crate::tools::dialect::mcp::{McpRevision, WRAPPER, revision};
use crate::tools::dialect::rules::checks::undeclared;
use crate::tools::dialect::rules::review::SchemaReview;
use crate::tools::dialect::rules::walk::walk;
use crate::tools::outcome::Form;
use crate::tools::samples::has_broken_samples;

pub(super) fn input(dialect: Dialect, subset: &Subset, shape: &Shape) -> ExportedSchema {
    if !subset.is_portable
        && let Some(schema) = as_written(dialect, Side::Input, shape).and_then(with_properties)
    {
        return ExportedSchema {
            schema,
            is_strict: false,
            losses: Vec::new(),
        };
    }
    let mut written = ExportedSchema::within(subset, shape);
    for objection in bad_headers(&written.schema) {
        let node = written.schema.pointer_mut(&objection.pointer);
        if let Some(node) = node.and_then(Value::as_object_mut) {
            node.retain(|key, _| key != HEADER_KEY);
        }
        written.losses.push(SchemaLoss {
            path: objection.path,
            keyword: HEADER_KEY.into(),
            detail: format!("left out, as it {}", objection.cause),
            is_routine: false,
        });
    }
    written
}

/// Hosts look for the parameters under `properties`, and some model APIs refuse a root without.
fn with_properties(mut schema: Value) -> Option<Value> {
    let has = |keyword: &str| schema.get(keyword).is_some();
    if !has("properties") {
        if ["$ref", "allOf"].into_iter().any(has) {
            return None;
        }
        if ![
            "anyOf",
            "oneOf",
            "additionalProperties",
            "patternProperties",
        ]
        .into_iter()
        .any(has)
        {
            schema["properties"] = json!({});
        }
    }
    Some(schema)
}

/// The `outputSchema`, for a revision that has one.
pub(super) fn output(
    dialect: Dialect,
    tool: &Definition,
    losses: &mut Vec<SchemaLoss>,
) -> Option<Value> {
    let output = tool.output()?;
    let mut exporter = Exporter::new(&OUTPUT_SUBSET);
    // The TypeScript client holds a result to the first schema that it saw with the same `$id`.
    let source = || as_written(dialect, Side::Output, output).filter(|it| it.get("$id").is_none());
    let schema = match tool.form {
        Form::Object => source().unwrap_or_else(|| exporter.object_document(output).into()),
        Form::Other if revision(dialect) >= McpRevision::V2026_07_28 => {
            source().unwrap_or_else(|| exporter.document(output).into())
        }
        Form::Other => {
            let inner = output.clone().edit(|node| node.optional = false);
            exporter.document(&Shape::object([(WRAPPER, inner)])).into()
        }
        Form::Unstated | Form::Nothing | Form::Text => return None,
    };
    losses.extend(exporter.losses.into_iter().map(SchemaLoss::of_output));
    Some(schema)
}

/// The schema that `shape` was imported from, if clients take it and read it as we do.
fn as_written(dialect: Dialect, side: Side, shape: &Shape) -> Option<Value> {
    let schema = shape.node.cache.source.get()?;
    let document = SchemaReview::loose(dialect, side, schema);
    let mut declares_all = true;
    walk(schema, &mut |node, _| {
        declares_all &= undeclared(node).next().is_none();
    });
    let is_safe = schema.is_object()
        && declares_all
        && document.objections().is_empty()
        && !has_broken_samples(shape);
    is_safe.then(|| schema.clone())
}
