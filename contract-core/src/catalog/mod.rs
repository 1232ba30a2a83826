//! What is told of tools and what comes of calling them: data, and nothing that runs.

mod content;
mod definition;
mod error;
mod finding;
mod outcome;
mod typescript;

use std::collections::HashMap;

use contract_text::spelling::closest;
use serde_json::Value;

pub use self::content::*;
pub use self::definition::{Definition, Hints};
pub use self::error::CatalogError;
pub use self::finding::{Finding, Severity};
pub use self::outcome::*;
use crate::dialect::{Dialect, Listing, entries, lint, portable_name};

/// Tool definitions in order, with unique names and nothing to run: another server's tools, or a
/// saved listing.
///
/// ```
/// use contract_core::Catalog;
/// use serde_json::json;
///
/// let catalog = Catalog::from_listing(&json!({"tools": [{
///     "name": "wait",
///     "description": "Pause.",
///     "inputSchema": {"type": "object", "properties": {"ms": {"type": "integer"}}},
/// }]}))?;
/// let wait = catalog.get("wait").unwrap();
/// assert!(wait.input().decode(r#"{"ms": "soon"}"#).is_err());
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    definitions: Vec<Definition>,
    /// By name, and by the name that stands in for it where a provider refuses that.
    index: HashMap<String, usize>,
    pub(crate) findings: Vec<Finding>,
}

impl Catalog {
    /// An empty catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a `tools/list` result, a bare array of tools, or a listing in any dialect.
    ///
    /// # Errors
    /// If it is no listing, or for the first tool that cannot be enforced.
    pub fn from_listing(listing: &Value) -> Result<Self, CatalogError> {
        let (catalog, refused) = Self::from_listing_partly(listing)?;
        refused.into_iter().next().map_or(Ok(catalog), Err)
    }

    /// Reads the tools that can be enforced, and says why for each of the others.
    ///
    /// # Errors
    /// If it is no listing.
    pub fn from_listing_partly(listing: &Value) -> Result<(Self, Vec<CatalogError>), CatalogError> {
        let (mut catalog, mut refused) = (Self::new(), Vec::new());
        for entry in entries(listing)? {
            refused.extend(
                entry
                    .definition()
                    .and_then(|definition| catalog.add(definition))
                    .err(),
            );
        }
        Ok((catalog, refused))
    }

    /// What `dialect`, or else any provider, would reject in a listing as it stands, and what a
    /// model will trip on.
    ///
    /// # Errors
    /// If it is no listing.
    pub fn lint(listing: &Value, dialect: Option<Dialect>) -> Result<Vec<Finding>, CatalogError> {
        Ok(lint(&entries(listing)?, dialect))
    }

    /// Adds a definition at the end.
    ///
    /// # Errors
    /// If the name is taken, or the input is not an object.
    pub fn add(&mut self, definition: Definition) -> Result<(), CatalogError> {
        let names = [definition.name.clone(), portable_name(&definition.name)];
        if names.iter().any(|name| self.index.contains_key(name)) {
            return Err(CatalogError::DuplicateName(definition.name));
        }
        if !definition.input().may_be_object() {
            return Err(CatalogError::InputNotObject(definition.name));
        }
        self.index
            .extend(names.map(|name| (name, self.definitions.len())));
        self.definitions.push(definition);
        Ok(())
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    /// The tool of that name, or of the name that a listing gave it instead.
    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.position(name).map(|index| &self.definitions[index])
    }

    /// The name that an unknown one was probably meant to be.
    pub fn suggest(&self, name: &str) -> Option<&str> {
        closest(name, self.iter().map(Definition::name))
    }

    /// The definitions, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Definition> + Clone {
        self.definitions.iter()
    }

    /// What reading the listing mended or passed over, such as a type named `dict` or a provider's
    /// built-in tool.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The tools as a provider takes them, with strict mode on for each that fits.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        Listing::new(self, dialect, true)
    }

    /// The tools as a provider takes them, with strict mode off.
    pub fn listing_without_strict(&self, dialect: Dialect) -> Listing {
        Listing::new(self, dialect, false)
    }
}
