//! Reads a listing of any dialect: finds its entries, and makes a definition of each.

mod definition;
mod find;
mod normalize;
mod parameters;

use serde_json::Value;

pub(crate) use self::find::entries;
use self::parameters::is_placeholder;
use crate::tools::catalog::{Catalog, CatalogError};
use crate::tools::dialect::rules::envelope::{INPUT_KEYS, OUTPUT_KEYS, first_of, own_name};
use crate::tools::finding::{Finding, Severity};

/// What an import keeps of each tool.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeepFromImport {
    Definitions,
    /// Also each MCP entry as it was written, for tools that are served again.
    Entries,
}

impl Catalog {
    /// Reads a `tools/list` result, a bare array of tools, or a listing in any dialect. A mistake
    /// whose meaning is plain, such as `"type": "dict"`, is corrected, and is among the [`findings`](Self::findings).
    ///
    /// # Errors
    /// If it is no listing, or for the first tool that cannot be read or enforced.
    pub fn from_listing(listing: &Value) -> Result<Self, CatalogError> {
        let (catalog, refused) = Self::from_listing_partly(listing)?;
        refused.into_iter().next().map_or(Ok(catalog), Err)
    }

    /// Reads the tools that can be read and enforced, and says why for each of the others.
    ///
    /// # Errors
    /// If it is no listing, as when none of its entries can be read.
    pub fn from_listing_partly(listing: &Value) -> Result<(Self, Vec<CatalogError>), CatalogError> {
        Self::read_listing(listing, KeepFromImport::Definitions)
    }

    pub(crate) fn read_listing(
        listing: &Value,
        keeping: KeepFromImport,
    ) -> Result<(Self, Vec<CatalogError>), CatalogError> {
        let contents = entries(listing)?;
        let (mut catalog, mut refused) = (Self::new(), Vec::new());
        catalog.findings = contents.built_ins;
        for entry in &contents.entries {
            let added = entry.definition().and_then(|(mut definition, normalized)| {
                definition.for_providers.is_forwarded = keeping == KeepFromImport::Entries;
                if keeping == KeepFromImport::Entries && entry.fields["inputSchema"].is_object() {
                    definition.remember_entry(entry.fields);
                }
                catalog.add(definition)?;
                catalog
                    .findings
                    .extend(entry.renaming().into_iter().chain(normalized));
                Ok(())
            });
            refused.extend(added.err());
        }
        let is_unreadable = |error: &CatalogError| matches!(error, CatalogError::Unreadable { .. });
        match &refused[..] {
            [first, ..] if catalog.iter().len() == 0 && refused.iter().all(is_unreadable) => {
                Err(CatalogError::Malformed(first.to_string()))
            }
            _ => Ok((catalog, refused)),
        }
    }
}

/// One tool as it was written, out of its envelope.
pub(crate) struct WrittenTool<'j> {
    /// The tool's name, or its position if it has none, such as `number 2`.
    pub name: String,
    pub fields: &'j Value,
    namespace: Option<&'j str>,
    /// How many tools stand before it in its group.
    pub place_in_group: usize,
}

impl<'j> WrittenTool<'j> {
    pub fn description(&self) -> &str {
        self.fields["description"].as_str().unwrap_or_default()
    }

    pub fn input(&self) -> Option<&'j Value> {
        let mut inputs = INPUT_KEYS.iter().map(|key| &self.fields[key]);
        let input = inputs
            .find(|input| !input.is_null() && !is_placeholder(input))
            .or_else(|| first_of(self.fields, &INPUT_KEYS))?;
        // Bedrock's wrapper, which is met outside its envelope too.
        let is_wrapper = input.as_object().is_some_and(|keys| keys.len() == 1);
        Some(input.get("json").filter(|_| is_wrapper).unwrap_or(input))
    }

    pub fn output(&self) -> Option<&'j Value> {
        first_of(self.fields, &OUTPUT_KEYS)
    }

    pub fn finding(&self, severity: Severity, message: impl Into<String>) -> Finding {
        Finding::new(&self.name, "", severity, message)
    }

    fn renaming(&self) -> Option<Finding> {
        let message = "it is read with its namespace, as another tool has the same name";
        (own_name(self.fields)? != self.name).then(|| self.finding(Severity::Note, message))
    }
}
