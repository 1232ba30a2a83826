//! A catalog in a provider's form.

mod entry;
#[cfg(feature = "import")]
pub(crate) mod import;
mod loss;
mod options;
pub(crate) mod schema;

use serde_json::{Value, json};

pub(crate) use self::entry::EntryWriter;
pub use self::entry::Listed;
pub use self::loss::Loss;
pub use self::options::ListingOptions;
pub(crate) use self::schema::{AnswerSchema, StrictBudget, answer_schema, input_schema};
use crate::export::SchemaLoss;
use crate::tools::catalog::{Catalog, Definition};
use crate::tools::dialect::Dialect;
use crate::tools::nested::Reach;

impl Catalog {
    /// The tools as every model of a provider takes them. A catalog runs nothing, so it lists
    /// deferred tools too, where a [toolset's listing](crate::Toolset::listing) has a search for them.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        self.listing_with(dialect, ListingOptions::new())
    }

    /// The tools as a provider takes them, written as `options` say.
    pub fn listing_with(&self, dialect: Dialect, options: ListingOptions) -> Listing {
        let mut writer = EntryWriter::new(dialect, options, StrictBudget::where_it_fits());
        Listing::new(self.iter(), &mut writer)
    }
}

/// Tools in a provider's form, with what that form could not express.
///
/// No tool is left out, except that a model API gets none that is [not for a model](Definition::is_for_model).
///
/// ```
/// use contract_core::{Catalog, Dialect};
/// use serde_json::json;
///
/// let catalog = Catalog::from_listing(&json!([{"name": "clock.now", "description": "The time."}]))?;
/// let listing = catalog.listing(Dialect::OpenAiChat);
/// assert_eq!(listing.tools()[0]["function"]["description"], "The time.");
/// assert_eq!(listing.losses()[0].keyword(), "name"); // OpenAI refuses the dot.
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(alias("tools/list", "export"))]
#[derive(Clone, Debug)]
pub struct Listing {
    entries: Vec<Listed>,
    tools: Value,
    losses: Vec<Loss>,
}

impl Listing {
    pub(crate) fn new<'d>(
        tools: impl Iterator<Item = &'d Definition>,
        writer: &mut EntryWriter,
    ) -> Self {
        let dialect = writer.dialect;
        let (mut entries, mut losses) = (Vec::new(), Vec::new());
        for tool in tools.filter(|tool| tool.reach != Reach::Scripts) {
            if dialect.is_mcp() || tool.is_for_model() {
                let (entry, of_tool) = writer.write(tool);
                entries.push(entry);
                losses.extend(of_tool);
            } else {
                let detail = "the tool is left out, as its `ui.visibility` leaves out the model";
                losses.push(Loss::new(
                    tool.name(),
                    SchemaLoss::of_whole("_meta", detail).routine(),
                ));
            }
        }
        let names = entries
            .iter()
            .map(|entry| entry.own_name.as_str())
            .collect::<Vec<_>>();
        if let Some((tool, rule)) = dialect.rules().tool_count_violation(&names) {
            let detail = format!("{} {rule}", dialect.label());
            losses.push(Loss::new(tool, SchemaLoss::of_whole("tools", detail)));
        }
        let tools = grouped(
            dialect,
            entries.iter().map(|entry| entry.json().clone()).collect(),
        );
        Self {
            entries,
            tools,
            losses,
        }
    }

    /// Adds one of the provider's own tools, which has no entry.
    pub(crate) fn push_built_in(&mut self, tool: Value) {
        if let Value::Array(tools) = &mut self.tools {
            tools.push(tool);
        }
    }

    /// The bytes of [`tools`](Self::tools), written without spaces. Every request pays for them.
    pub fn size(&self) -> usize {
        self.tools.to_string().len()
    }

    /// The value of `tools` in a request, in a `tools/list` result, or in Bedrock's `toolConfig`.
    pub fn tools(&self) -> &Value {
        &self.tools
    }

    /// The tools one by one, in order.
    pub fn entries(&self) -> &[Listed] {
        &self.entries
    }

    /// What could not be expressed, and why strict mode is off where it is.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }
}

/// Entries as the value of `tools`.
pub(crate) fn grouped(dialect: Dialect, entries: Vec<Value>) -> Value {
    match dialect.rules().grouping {
        Some(group) => entries
            .chunks(group.most)
            .map(|chunk| json!({group.key: chunk}))
            .collect(),
        None => entries.into(),
    }
}
