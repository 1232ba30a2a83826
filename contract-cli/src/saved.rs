//! A listing in a file. A tool that cannot be read is left out, and the other tools are kept.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use contract_core::{Catalog, CatalogError, Finding};
use serde_json::{Value, json};

use crate::input;
use crate::output::Printer;

pub struct SavedListing {
    pub file: String,
    pub catalog: Catalog,
    /// Why each tool that has a name is not in the catalog.
    pub unreadable: BTreeMap<String, String>,
    /// Every entry that was left out, including entries without a name.
    refused: Vec<CatalogError>,
    /// What was normalized or skipped while the tools were read.
    pub findings: Vec<Finding>,
    /// Each tool as it was written; several, if they share the name.
    entries: HashMap<String, Vec<Value>>,
}

impl SavedListing {
    pub fn read(path: &Path) -> Result<Self> {
        Self::new(input::name(path), input::json(path)?)
    }

    /// `file` names the listing in messages.
    pub fn new(file: String, listing: Value) -> Result<Self> {
        let (mut catalog, refused) =
            Catalog::from_listing_partly(&listing).context(file.clone())?;
        let findings = catalog.findings().to_vec();
        let named = refused
            .iter()
            .filter_map(|error| Some((error.tool()?.to_owned(), error.to_string())));
        let unreadable = BTreeMap::from_iter(named);
        // If two tools share a name, neither can be assumed to be the one that is meant.
        if catalog
            .iter()
            .any(|tool| unreadable.contains_key(tool.name()))
        {
            let all = std::mem::take(&mut catalog);
            let mut kept = all
                .iter()
                .filter(|tool| !unreadable.contains_key(tool.name()));
            kept.try_for_each(|tool| catalog.add(tool.clone()))?;
        }
        let mut entries = HashMap::new();
        gather(listing, &mut entries);
        Ok(Self {
            file,
            catalog,
            unreadable,
            refused,
            findings,
            entries,
        })
    }

    /// Fails if every tool was refused.
    pub fn ensure_some_tool(&self) -> Result<()> {
        if self.catalog.iter().len() == 0 && !self.refused.is_empty() {
            let causes = Vec::from_iter(self.refused.iter().map(ToString::to_string));
            bail!("{}: {}", self.file, causes.join("\n  "));
        }
        Ok(())
    }

    /// Says on standard error what was left out, normalized or skipped.
    pub fn report(&self, out: &Printer) {
        let file = &self.file;
        for error in &self.refused {
            let json = json!({"file": file, "tool": error.tool(), "path": "", "severity": "error", "message": error.to_string()});
            out.on_stderr(format_args!("{file}: left out: {error}"), &json);
        }
        for finding in &self.findings {
            let mut json = json!(finding);
            json["file"] = file.as_str().into();
            out.on_stderr(format_args!("{file}: {finding}"), &json);
        }
    }

    /// The tool as it was written, if there is just one of that name.
    pub fn entry(&self, name: &str) -> Option<&Value> {
        match self.entries(name) {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn entries(&self, name: &str) -> &[Value] {
        self.entries.get(name).map_or(&[], Vec::as_slice)
    }
}

/// In every dialect, a tool is the outermost object that has a name and no tools of its own.
fn gather(value: Value, entries: &mut HashMap<String, Vec<Value>>) {
    let name = value["name"]
        .as_str()
        .filter(|_| !value["tools"].is_array());
    match (name.map(str::to_owned), value) {
        (Some(name), entry) => entries.entry(name).or_default().push(entry),
        (None, Value::Array(items)) => items.into_iter().for_each(|item| gather(item, entries)),
        (None, Value::Object(members)) => members
            .into_iter()
            .for_each(|(_, value)| gather(value, entries)),
        (None, _) => {}
    }
}
