//! Tools' definitions: data, and nothing that runs.

mod definition;
mod error;
mod hints;
mod name;
mod settings;
mod source;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use contract_text::spelling::closest;

pub use self::definition::Definition;
pub use self::error::CatalogError;
pub use self::hints::Hints;
pub(crate) use self::name::portable_name;
pub(crate) use self::settings::PROVIDER_KEYS;
use super::finding::Finding;
#[cfg(feature = "agent")]
use crate::agent::search::{SearchIndex, SearchTools};

/// Tool definitions in order, with unique names and nothing to run: another server's tools, or a
/// saved listing. A [`Toolset`](crate::Toolset) is a catalog with the functions to run, and a
/// [`Listing`](crate::Listing) is a catalog written as JSON for one provider.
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
#[doc(alias("ListToolsResult", "registry"))]
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub(crate) definitions: Vec<Definition>,
    /// By name, and by the name that stands in for it where a provider refuses that.
    index: HashMap<String, usize>,
    pub(crate) findings: Vec<Finding>,
    /// Made on first use, and forgotten when a tool is added.
    #[cfg(feature = "agent")]
    pub(crate) search_index: OnceLock<Arc<SearchIndex>>,
    #[cfg(feature = "agent")]
    pub(crate) search_tools: OnceLock<Option<Box<SearchTools>>>,
}

impl Catalog {
    /// An empty catalog.
    pub fn new() -> Self {
        Self::default()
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
        #[cfg(feature = "agent")]
        {
            (self.search_index, self.search_tools) = Default::default();
        }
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
        let visible = self.iter().filter(|tool| tool.is_for_model());
        closest(name, visible.map(Definition::name))
    }

    /// The definitions, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Definition> + Clone {
        self.definitions.iter()
    }

    /// What reading the listing corrected or skipped, such as a type named `dict` or a provider's
    /// built-in tool.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
