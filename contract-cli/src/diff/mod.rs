//! `contract diff`: compares two listings, and says so where it cannot.

mod groups;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use contract_core::{Change, Diff, Finding, Impact, Side};
use serde_json::{Value, json};

use self::groups::Group;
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

/// A tool that is written alike on both sides is unchanged, whether or not it can be read.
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

/// `fail_on` is the mildest impact that counts as a finding.
pub fn run(old: &Path, new: &Path, fail_on: Impact, out: &mut Printer) -> Result<Status> {
    input::distinct(old, new)?;
    let (old, new) = (SavedListing::read(old)?, SavedListing::read(new)?);
    old.report(out);
    new.report(out);
    let (diff, incomparable) = (
        Diff::of_catalogs(&old.catalog, &new.catalog),
        incomparable(&old, &new),
    );
    let is_comparable = |change: &&Change| {
        let gap = change.tool().and_then(|tool| incomparable.get(tool));
        gap.is_none_or(|gap| gap.side.is_some() && gap.side != change.side())
    };
    let groups = groups::of(diff.changes().iter().filter(is_comparable));
    let failing = groups
        .iter()
        .filter(|group| group.first().impact() <= fail_on);
    let findings = incomparable.len() + failing.count();
    if out.is_json() {
        let changes = groups
            .iter()
            .flat_map(Group::changes)
            .map(|change| json!(change));
        let unread = incomparable.iter().map(|(tool, gap)| {
            let side = gap.side.map(|_| "output");
            json!({"tool": tool, "side": side, "path": "", "impact": "breaking", "message": gap.message, "undecided": true})
        });
        let changes = Vec::from_iter(changes.chain(unread));
        let groups = Vec::from_iter(groups.iter().map(Group::to_json));
        out.json(&json!({"ok": findings == 0, "changes": changes, "groups": groups}))?;
    } else {
        for (tool, gap) in &incomparable {
            out.verdicts(format_args!(
                "breaking: {}: {}",
                tool.escape_debug(),
                gap.message
            ))?;
        }
        groups.iter().try_for_each(|group| out.verdicts(group))?;
        out.line(match incomparable.len() {
            0 => groups::totals(&groups),
            count => {
                let others = groups.iter().flat_map(Group::changes).count();
                format!("not compared: {count}, other changes: {others}")
            }
        })?;
    }
    Ok(Status::of_findings(findings))
}
