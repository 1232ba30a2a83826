//! `contract export`: prints a listing for a provider, or as TypeScript.

use std::path::Path;

use anyhow::Result;
use contract_core::{Catalog, Dialect, ListingOptions};
use serde_json::{Value, json};

use crate::output::{Printer, Status};
use crate::saved::SavedListing;

/// The tools that can be read. The others are reported on standard error.
fn catalog(tools: &Path, out: &Printer) -> Result<Catalog> {
    let saved = SavedListing::read(tools)?;
    saved.ensure_some_tool()?;
    saved.report(out);
    Ok(saved.catalog)
}

pub fn definitions(
    tools: &Path,
    dialect: Dialect,
    options: ListingOptions,
    out: &mut Printer,
) -> Result<Status> {
    let listing = catalog(tools, out)?.listing_with(dialect, options);
    for loss in listing.losses() {
        out.on_stderr(format_args!("loss: {loss}"), loss);
    }
    let definitions = Value::from_iter(listing.entries().iter().map(|entry| entry.json().clone()));
    if out.is_json() {
        out.json(&definitions)?
    } else {
        out.line(format_args!("{definitions:#}"))?
    }
    Ok(Status::Fine)
}

pub fn typescript(tools: &Path, namespace: Option<&str>, out: &mut Printer) -> Result<Status> {
    let declarations = catalog(tools, out)?.to_typescript(namespace);
    if out.is_json() {
        out.json(&json!({"typescript": declarations}))?
    } else {
        out.line(declarations.trim_end())?
    }
    Ok(Status::Fine)
}
