//! `contract lint`: what a provider would refuse in a listing, and how large the listing is.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Catalog, Dialect, Finding, Severity};
use serde_json::json;

use crate::excerpt::escaped;
use crate::input;
use crate::output::{Printer, Status};

/// How many of the largest tools are named.
const LARGEST_SHOWN: usize = 5;

/// The flags of `contract lint`.
pub struct Settings {
    pub dialect: Option<Dialect>,
    pub shows_errors_only: bool,
    pub max_bytes: Option<usize>,
}

pub fn run(tools: &Path, settings: &Settings, out: &mut Printer) -> Result<Status> {
    let document = input::json(tools)?;
    let mut findings =
        Catalog::lint(&document, settings.dialect).with_context(|| input::name(tools))?;
    findings.retain(|finding| !settings.shows_errors_only || finding.severity() == Severity::Error);

    // A tool that cannot be read is among the findings, and has no size.
    let (catalog, _) = Catalog::from_listing_partly(&document).unwrap_or_default();
    let dialect = settings.dialect.unwrap_or(Dialect::Mcp);
    let listing = catalog.listing(dialect);
    let (bytes, mut sizes) = (
        listing.size(),
        Vec::from_iter(
            listing
                .entries()
                .iter()
                .map(|entry| (entry.name(), entry.size())),
        ),
    );
    sizes.sort_by_key(|(_, bytes)| Reverse(*bytes));
    sizes.truncate(LARGEST_SHOWN);
    let excess = settings.max_bytes.filter(|limit| bytes > *limit);
    let excess =
        excess.map(|limit| format!("the listing has {bytes} bytes, and --max-bytes is {limit}"));

    let of = |severity| {
        findings
            .iter()
            .filter(move |finding| finding.severity() == severity)
    };
    let errors = of(Severity::Error).count() + excess.iter().len();
    let [warnings, notes] =
        [Severity::Warning, Severity::Note].map(|severity| of(severity).count());
    if out.is_json() {
        let excess = excess.map(
            |message| json!({"tool": "", "path": "", "severity": "error", "message": message}),
        );
        let findings = Vec::from_iter(findings.iter().map(|finding| json!(finding)).chain(excess));
        let largest = Vec::from_iter(
            sizes
                .iter()
                .map(|(tool, bytes)| json!({"tool": tool, "bytes": bytes})),
        );
        out.json(&json!({"ok": errors + warnings == 0, "findings": findings, "bytes": bytes, "largest": largest}))?;
    } else {
        // The worst comes last, since the end of a long output is what stays on the screen.
        let mild = of(Severity::Note).chain(of(Severity::Warning));
        mild.into_iter()
            .try_for_each(|finding: &Finding| out.verdicts(finding))?;
        if !settings.shows_errors_only || excess.is_some() {
            out.line(format_args!(
                "size: {bytes} bytes for {dialect}; the largest tools:"
            ))?;
            for (tool, bytes) in &sizes {
                out.line(format_args!("{bytes:>9}  {:.200}", escaped(tool)))?;
            }
        }
        of(Severity::Error).try_for_each(|finding| out.verdicts(finding))?;
        excess
            .iter()
            .try_for_each(|message| out.verdicts(format_args!("error: {message}")))?;
        if settings.shows_errors_only {
            out.line(format_args!("errors: {errors}"))?;
        } else {
            out.line(format_args!(
                "errors: {errors}, warnings: {warnings}, notes: {notes}"
            ))?;
        }
    }
    Ok(Status::of_findings(errors + warnings))
}
