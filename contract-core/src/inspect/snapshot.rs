//! Compares a toolset with a listing that is saved in the user's repository.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::inspect::diff::Diff;
use crate::inspect::lint::broken_samples;
use crate::tools::catalog::Catalog;
use crate::tools::dialect::{Dialect, McpRevision};
use crate::tools::toolset::Toolset;

const UPDATE: &str = "CONTRACT_UPDATE";

impl<C: ?Sized> Toolset<C> {
    /// For a test: compares the tools with the listing saved at `path`, a plain `tools/list` result.
    ///
    /// With `CONTRACT_UPDATE=1` in the environment the file is written instead. Safe changes
    /// pass, and are printed.
    ///
    /// ```no_run
    /// # let tools = contract_core::Toolset::<()>::new();
    /// tools.assert_compatible("tools.json");
    /// ```
    ///
    /// # Panics
    /// On a breaking change, with the diff; if an example or default breaks its own contract;
    /// or if the file cannot be read.
    #[track_caller]
    pub fn assert_compatible(&self, path: impl AsRef<Path>) {
        let update =
            std::env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0");
        if let Err(report) = check_against_saved(self.catalog(), path.as_ref(), update) {
            panic!("{report}");
        }
    }
}

/// This MCP revision lists every output schema as it is, with no wrapper object.
fn listed(catalog: &Catalog) -> Value {
    json!({"tools": catalog.listing(Dialect::McpAt(McpRevision::V2026_07_28)).tools()})
}

fn check_against_saved(catalog: &Catalog, path: &Path, update: bool) -> Result<(), String> {
    let broken: Vec<_> = catalog
        .iter()
        .flat_map(broken_samples)
        .map(|finding| finding.to_string())
        .collect();
    if !broken.is_empty() {
        return Err(broken.join("\n"));
    }
    let current = listed(catalog);
    let with_path = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    if update {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .map_err(|error| with_path(&error))?;
        return fs::write(path, format!("{current:#}\n")).map_err(|error| with_path(&error));
    }
    let advice = format!("Run the test with {UPDATE}=1 to save the listing as it is now.");
    let text =
        fs::read_to_string(path).map_err(|error| format!("{}\n{advice}", with_path(&error)))?;
    let saved: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| with_path(&error))?;
    // Both sides are listed as they would be today, so that only a change in the tools counts.
    let read = |listing: &Value| Catalog::from_listing(listing).map_err(|error| with_path(&error));
    let diff = Diff::of_catalogs(&read(&listed(&read(&saved)?))?, &read(&current)?);
    let report = format!(
        "The tools differ from {}:\n{diff}\n{advice}",
        path.display()
    );
    if diff.is_breaking() {
        return Err(report);
    }
    if !diff.changes().is_empty() {
        eprintln!("{report}");
    }
    Ok(())
}
