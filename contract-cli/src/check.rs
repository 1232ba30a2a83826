//! `contract check`: decodes one argument text against a schema.

use std::path::Path;

use anyhow::{Context, Result, bail};
use contract_core::{Catalog, Decoded, Invalid, Options, Shape};
use serde_json::{Value, json};

use crate::input;
use crate::json::quoted;
use crate::output::{Printer, Status};
use crate::saved::SavedListing;

/// A document with one of these keys is a schema, whatever else it has.
const SCHEMA_KEYWORDS: [&str; 9] = [
    "contentSchema",
    "properties",
    "required",
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "enum",
    "const",
];
const SCHEMA_TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

/// `document` as a listing, if it is a listing or one tool. JSON Schema ignores unknown keys, so
/// either would otherwise be read as a schema that accepts everything.
fn as_listing(document: &Value) -> Option<Value> {
    let has_type =
        document["type"].is_array() || SCHEMA_TYPES.iter().any(|name| document["type"] == *name);
    if has_type
        || SCHEMA_KEYWORDS
            .iter()
            .any(|keyword| document.get(keyword).is_some())
    {
        return None;
    }
    let has_tools = document.is_array()
        || ["tools", "functions"]
            .iter()
            .any(|key| document.get(key).is_some());
    if has_tools || Catalog::from_listing_partly(document).is_ok() {
        return Some(document.clone());
    }
    let alone = json!([document]);
    let has_schema = |(key, value): (&String, &Value)| {
        value.is_object() && (key.ends_with("chema") || key == "parameters")
    };
    let is_tool = document.as_object()?.iter().any(has_schema)
        || Catalog::from_listing_partly(&alone)
            .is_ok_and(|(tools, refused)| tools.iter().len() + refused.len() > 0);
    is_tool.then_some(alone)
}

fn read_shape(path: &Path, tool: Option<&str>, out: &Printer) -> Result<Shape> {
    let (file, document) = (input::name(path), input::json(path)?);
    let (listing, name) = match (as_listing(&document), tool) {
        (None, None) => return Shape::from_schema(&document).context(file),
        (None, Some(_)) => bail!("{file}: not a listing or a tool; for a schema, leave out --tool"),
        (Some(_), None) => {
            bail!("{file}: a listing or a tool, not a schema; choose the tool with --tool NAME")
        }
        (Some(listing), Some(name)) => (SavedListing::new(file.clone(), listing)?, name),
    };
    if let Some(cause) = listing.unreadable.get(name) {
        bail!("{file}: {cause}");
    }
    let Some(definition) = listing.catalog.get(name) else {
        let hint = listing
            .catalog
            .suggest(name)
            .map(|meant| format!("; did you mean {}?", quoted(meant)));
        bail!(
            "{file}: no tool is named {}{}",
            quoted(name),
            hint.unwrap_or_default()
        );
    };
    for finding in listing
        .findings
        .iter()
        .filter(|finding| finding.tool() == definition.name())
    {
        out.on_stderr(format_args!("{file}: {finding}"), finding);
    }
    Ok(definition.input().clone())
}

pub fn run(
    schema: &Path,
    tool: Option<&str>,
    arguments: &Path,
    options: &Options,
    out: &mut Printer,
) -> Result<Status> {
    input::distinct(schema, arguments)?;
    let shape = read_shape(schema, tool, out)?;
    print(&shape.decode_with(&input::text(arguments)?, options), out)
}

pub fn print(result: &Result<Decoded<Value>, Invalid>, out: &mut Printer) -> Result<Status> {
    match result {
        _ if out.is_json() => out.json(&report(result))?,
        Ok(decoded) => {
            out.verdicts(format_args!("valid: {}", decoded.value))?;
            decoded
                .repairs
                .iter()
                .try_for_each(|repair| out.verdicts(format_args!("repaired: {repair}")))?;
        }
        Err(invalid) => out.line(invalid)?,
    }
    Ok(result.as_ref().map_or(Status::Findings, |_| Status::Fine))
}

/// The object that `--json` prints.
pub fn report(result: &Result<Decoded<Value>, Invalid>) -> Value {
    match result {
        Ok(decoded) => json!({"ok": true, "value": decoded.value, "repairs": decoded.repairs}),
        Err(invalid) => {
            json!({"ok": false, "issues": issues(invalid), "omitted": invalid.omitted()})
        }
    }
}

pub fn issues(invalid: &Invalid) -> Value {
    let issues = invalid.issues().iter();
    Value::from_iter(issues.map(|issue| json!({"path": issue.path(), "code": issue.code().as_str(), "message": issue.message()})))
}
