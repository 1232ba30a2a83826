//! The choices that a listing is written with.

/// How to write a listing. The default is what [`Catalog::listing`](crate::Catalog::listing) does.
///
/// ```
/// use contract_core::{Catalog, Dialect, ListingOptions};
/// use serde_json::json;
///
/// let input = json!({"type": "object", "properties": {"note": {"type": ["string", "null"]}}});
/// let catalog = Catalog::from_listing(&json!([{"name": "save", "inputSchema": input}]))?;
/// let listing = catalog.listing_with(Dialect::Mcp, ListingOptions::new().portable());
/// assert_eq!(listing.tools()[0]["inputSchema"]["properties"]["note"]["type"], "string");
/// assert_eq!(listing.losses()[0].to_string(), "save /note: `type`: null moved into the description");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct ListingOptions {
    /// `None` leaves it to the dialect.
    pub(super) strict: Option<bool>,
    pub(crate) is_portable: bool,
    pub(super) has_input_examples: bool,
    pub(super) has_output_schemas: bool,
}

impl ListingOptions {
    /// What every model of the provider takes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns strict mode on for Bedrock, where only some models take it. For OpenAI and Anthropic
    /// it is on already, for each tool that fits. A [portable](Self::portable) listing has none.
    pub fn with_strict(self) -> Self {
        Self {
            strict: Some(!self.is_portable),
            ..self
        }
    }

    /// Turns strict mode off. [`Definition::without_strict`](crate::Definition::without_strict)
    /// does so for one tool.
    pub fn without_strict(self) -> Self {
        Self {
            strict: Some(false),
            ..self
        }
    }

    /// Writes names and input schemas that the strictest common MCP clients and OpenAI-compatible
    /// servers take. Strict mode is off, each change is a named loss, and calls are checked as before.
    ///
    /// A choice at the root is merged into one object, references are written out in place, null
    /// moves into the description, and every schema has either `type` or `anyOf`.
    #[doc(alias = "sanitize")]
    pub fn portable(self) -> Self {
        Self {
            is_portable: true,
            ..self.without_strict()
        }
    }

    /// Gives Anthropic the valid examples of each input type as `input_examples`.
    pub fn with_input_examples(self) -> Self {
        Self {
            has_input_examples: true,
            ..self
        }
    }

    /// Gives OpenAI's Responses API and Gemini each tool's output schema. MCP always gets it.
    pub fn with_output_schemas(self) -> Self {
        Self {
            has_output_schemas: true,
            ..self
        }
    }
}
