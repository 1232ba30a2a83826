//! A catalog in a provider's form.

pub(crate) mod import;
pub(crate) mod lint;
mod loss;
mod schema;

use serde_json::{Value, json};

pub use self::loss::Loss;
pub(crate) use self::schema::{AnswerSchema, StrictBudget, answer_schema, input_schema};
use crate::catalog::{Catalog, Definition, portable_name};
use crate::issue::quote;
use crate::provider::rules::ToolToList;
use crate::provider::{Dialect, compact};
use crate::schema::SchemaLoss;

impl Catalog {
    /// The tools as a provider takes them, with strict mode on for each that fits.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        Listing::new(self, dialect, StrictBudget::where_it_fits())
    }

    /// The tools as a provider takes them, with strict mode off.
    pub fn listing_without_strict(&self, dialect: Dialect) -> Listing {
        Listing::new(self, dialect, StrictBudget::Off)
    }
}

/// Tools in a provider's form, with what that form could not express. No tool is left out.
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

/// One tool of a [`Listing`], for a client library that builds the envelope itself.
///
/// ```
/// use contract_core::{Catalog, Dialect};
/// use serde_json::json;
///
/// let catalog = Catalog::from_listing(&json!([{"name": "clock.now", "description": "The time."}]))?;
/// let listing = catalog.listing(Dialect::Gemini);
/// let clock = &listing.entries()[0];
/// assert_eq!((clock.name(), clock.is_strict()), ("clock.now", false));
/// assert_eq!(clock.input_schema()["type"], "object");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Listed {
    name: String,
    input_schema: Value,
    is_strict: bool,
    json: Value,
}

impl Listed {
    /// The entry, and what it does not say.
    fn new(
        dialect: Dialect,
        tool: &Definition,
        budget: &mut StrictBudget,
    ) -> (Self, Vec<SchemaLoss>) {
        let rules = dialect.provider().rules;
        let (mut name, mut losses) = (tool.name().to_owned(), Vec::new());
        if !(rules.accepts_name)(&name) {
            name = portable_name(&name);
            losses.push(SchemaLoss::of_whole(
                "name",
                format!("listed as {}", quote(&name)),
            ));
        }
        let mut input = input_schema(dialect, tool.input(), budget);
        losses.append(&mut input.losses);
        let json = compact((rules.write_entry)(ToolToList {
            dialect,
            definition: tool,
            name: &name,
            input: &input.schema,
            is_strict: input.is_strict,
            losses: &mut losses,
        }));
        let left_out = tool
            .carried()
            .into_iter()
            .filter(|(key, _)| json.get(key).is_none());
        losses.extend(left_out.map(|(key, _)| SchemaLoss::of_whole(&key, "left out")));
        let annotations = tool.other_annotations.keys();
        let left_out = annotations.filter(|key| json["annotations"].get(key).is_none());
        losses.extend(left_out.map(|key| SchemaLoss::of_whole(key, "left out of the annotations")));
        let listed = Self {
            name,
            input_schema: input.schema,
            is_strict: input.is_strict,
            json,
        };
        (listed, losses)
    }

    /// The tool's name, or one that stands in for it if the provider refuses that.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The schema of the arguments, in the provider's subset.
    pub fn input_schema(&self) -> &Value {
        &self.input_schema
    }

    /// Whether strict mode is on.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// The whole definition; for Gemini, the function declaration.
    pub fn json(&self) -> &Value {
        &self.json
    }
}

impl Listing {
    fn new(catalog: &Catalog, dialect: Dialect, mut budget: StrictBudget) -> Self {
        let provider = dialect.provider();
        let (mut entries, mut losses) = (Vec::new(), Vec::new());
        for definition in catalog.iter() {
            let (entry, of_tool) = Listed::new(dialect, definition, &mut budget);
            entries.push(entry);
            losses.extend(Loss::each_once(definition.name(), of_tool));
        }
        let names = Vec::from_iter(catalog.iter().map(Definition::name));
        if let Some((tool, rule)) = provider.rules.tool_count_violation(&names) {
            let detail = format!("{} {rule}", provider.label);
            losses.push(Loss::new(tool, SchemaLoss::of_whole("tools", detail)));
        }
        let definitions = Vec::from_iter(entries.iter().map(|entry| entry.json.clone()));
        let tools = match provider.rules.grouping {
            Some(group) => {
                let chunks = definitions.chunks(group.most);
                chunks.map(|chunk| json!({group.key: chunk})).collect()
            }
            None => definitions.into(),
        };
        Self {
            entries,
            tools,
            losses,
        }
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
