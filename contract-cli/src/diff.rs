//! Compares two listings, and says so where it cannot.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use contract_core::{Change, Diff, Finding, Side};
use serde_json::{Value, json};

use crate::input;
use crate::output::{Printer, Status};
use crate::saved::SavedListing;

/// A tool, or only its output, that one side has in a form that cannot be read.
struct Incomparable {
    side: Option<Side>,
    message: String,
}

/// The output schema of a tool as it was written, under any dialect's key.
fn written_output<'s>(listing: &'s SavedListing, tool: &str) -> Option<&'s Value> {
    let is_output = |key: &str| key.starts_with("output") || key.starts_with("response");
    let mut members = listing.entry(tool)?.as_object()?.iter();
    members
        .find(|(key, value)| is_output(key) && value.is_object())
        .map(|(_, schema)| schema)
}

/// What is written alike on both sides is unchanged, whether or not it can be read.
fn incomparable<'s>(
    old: &'s SavedListing,
    new: &'s SavedListing,
) -> BTreeMap<&'s str, Incomparable> {
    let mut incomparable = BTreeMap::new();
    for listing in [old, new] {
        let file = &listing.file;
        let passed_over = listing
            .findings
            .iter()
            .filter(|finding| finding.path() == "#/outputSchema");
        for tool in passed_over.map(Finding::tool) {
            let is_in_both = [old, new]
                .iter()
                .all(|side| side.catalog.get(tool).is_some());
            if is_in_both && written_output(old, tool) != written_output(new, tool) {
                let message =
                    format!("cannot be compared, as its output schema in {file} cannot be read");
                incomparable.insert(
                    tool,
                    Incomparable {
                        side: Some(Side::Output),
                        message,
                    },
                );
            }
        }
        for (tool, cause) in &listing.unreadable {
            if old.entries(tool).is_empty() || old.entries(tool) != new.entries(tool) {
                let message = format!("cannot be compared: {file}: {cause}");
                incomparable.insert(
                    tool,
                    Incomparable {
                        side: None,
                        message,
                    },
                );
            }
        }
    }
    incomparable
}

pub fn run(old: &Path, new: &Path, out: &mut Printer) -> Result<Status> {
    input::distinct(old, new)?;
    let (old, new) = (SavedListing::read(old)?, SavedListing::read(new)?);
    old.report(out);
    new.report(out);
    let (diff, incomparable) = (
        Diff::of_catalogs(&old.catalog, &new.catalog),
        incomparable(&old, &new),
    );
    let is_sure = |change: &&Change| {
        let gap = change.tool().and_then(|tool| incomparable.get(tool));
        gap.is_none_or(|gap| gap.side.is_some() && gap.side != change.side())
    };
    let mut changes = Vec::from_iter(diff.changes().iter().filter(is_sure));
    let findings = incomparable.len() + usize::from(diff.is_breaking());
    if out.is_json() {
        let incomparable = incomparable.iter().map(|(tool, gap)| {
            let side = gap.side.map(|_| "output");
            json!({"tool": tool, "side": side, "path": "", "impact": "breaking", "message": gap.message})
        });
        let changes = Vec::from_iter(
            changes
                .iter()
                .map(|change| json!(change))
                .chain(incomparable),
        );
        out.json(&json!({"ok": findings == 0, "changes": changes}))?;
    } else if incomparable.is_empty() {
        out.verdicts(&diff)?;
    } else {
        for (tool, gap) in &incomparable {
            out.verdicts(format_args!(
                "breaking: {}: {}",
                tool.escape_debug(),
                gap.message
            ))?;
        }
        changes.sort_by_key(|change| change.impact());
        changes.iter().try_for_each(|change| out.verdicts(change))?;
        out.line(format_args!(
            "not compared: {}, other changes: {}",
            incomparable.len(),
            changes.len()
        ))?;
    }
    Ok(Status::of_findings(findings))
}
