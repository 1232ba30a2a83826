//! The commands that read one listing alone.

use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Catalog, Dialect, Listing, Severity};
use serde_json::{Value, json};

use crate::input;
use crate::output::{Printer, Status};
use crate::saved::SavedListing;

/// The tools that can be read. The others are reported on standard error.
fn catalog(tools: &Path, out: &Printer) -> Result<Catalog> {
    let saved = SavedListing::read(tools)?;
    saved.ensure_some_tool()?;
    saved.report(out);
    Ok(saved.catalog)
}

pub fn export(
    tools: &Path,
    list: impl Fn(&Catalog) -> Listing,
    out: &mut Printer,
) -> Result<Status> {
    let listing = list(&catalog(tools, out)?);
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

pub fn lint(tools: &Path, dialect: Option<Dialect>, out: &mut Printer) -> Result<Status> {
    let findings =
        Catalog::lint(&input::json(tools)?, dialect).with_context(|| input::name(tools))?;
    let count = |severity| {
        findings
            .iter()
            .filter(|finding| finding.severity() == severity)
            .count()
    };
    let faults = findings.len() - count(Severity::Note);
    if out.is_json() {
        out.json(&json!({"ok": faults == 0, "findings": findings}))?;
    } else {
        findings
            .iter()
            .try_for_each(|finding| out.verdicts(finding))?;
        let [errors, warnings, notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(count);
        out.line(format_args!(
            "errors: {errors}, warnings: {warnings}, notes: {notes}"
        ))?;
    }
    Ok(Status::of_findings(faults))
}
