//! The commands that read listings alone.

use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Catalog, Dialect, Diff, Severity};
use serde_json::{Value, json};

use crate::input;
use crate::output::{Printer, remark};

pub fn export(tools: &Path, dialect: Dialect, strict: bool, out: &mut Printer) -> Result<bool> {
    let catalog = input::catalog(tools)?;
    let listing = if strict {
        catalog.listing(dialect)
    } else {
        catalog.listing_without_strict(dialect)
    };
    for loss in listing.losses() {
        remark(if out.is_json {
            json!(loss).to_string()
        } else {
            format!("loss: {loss}")
        });
    }
    let definitions = Value::from_iter(listing.entries().iter().map(|entry| entry.json().clone()));
    if out.is_json {
        out.json(&definitions)?
    } else {
        out.line(format_args!("{definitions:#}"))?
    }
    Ok(true)
}

pub fn typescript(tools: &Path, namespace: Option<&str>, out: &mut Printer) -> Result<bool> {
    let declarations = input::catalog(tools)?.to_typescript(namespace);
    if out.is_json {
        out.json(&json!({"typescript": declarations}))?
    } else {
        out.line(declarations.trim_end())?
    }
    Ok(true)
}

pub fn lint(tools: &Path, dialect: Option<Dialect>, out: &mut Printer) -> Result<bool> {
    let findings =
        Catalog::lint(&input::json(tools)?, dialect).with_context(|| input::name(tools))?;
    let count = |severity| {
        findings
            .iter()
            .filter(|finding| finding.severity() == severity)
            .count()
    };
    let is_fine = count(Severity::Note) == findings.len();
    if out.is_json {
        out.json(&json!({"ok": is_fine, "findings": findings}))?;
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
    Ok(is_fine)
}

pub fn diff(old: &Path, new: &Path, out: &mut Printer) -> Result<bool> {
    input::distinct(old, new)?;
    let diff = Diff::of_catalogs(&input::catalog(old)?, &input::catalog(new)?);
    if out.is_json {
        out.json(&json!({"ok": !diff.is_breaking(), "changes": diff.changes()}))?
    } else {
        out.verdicts(&diff)?
    }
    Ok(!diff.is_breaking())
}
