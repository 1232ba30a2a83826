//! One tool's entry in a listing.

use contract_text::spelling::is_portable_tool_name;
use serde_json::Value;

use super::{ListingOptions, Loss, StrictBudget, input_schema};
use crate::export::{Exporter, SchemaLoss, Subset};
use crate::issue::{pointer_step, quote};
use crate::shape::{NodeKind, Shape};
use crate::tools::catalog::{Definition, portable_name};
use crate::tools::dialect::rules::ToolToList;
use crate::tools::dialect::{Dialect, McpRevision, compact, portable};
use crate::tools::outcome::Form;

/// One tool of a [`Listing`](crate::Listing), for a client library that builds the envelope itself.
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
    /// The name in the catalog, which `name` may stand in for.
    pub(super) own_name: String,
    name: String,
    input_schema: Value,
    is_strict: bool,
    json: Value,
}

impl Listed {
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

    /// The bytes of [`json`](Self::json), written without spaces.
    pub fn size(&self) -> usize {
        self.json.to_string().len()
    }
}

/// Writes the entries of one request, which share a strict budget.
#[derive(Clone, Copy)]
pub(crate) struct EntryWriter {
    pub dialect: Dialect,
    options: ListingOptions,
    budget: StrictBudget,
}

impl EntryWriter {
    pub fn new(dialect: Dialect, options: ListingOptions, budget: StrictBudget) -> Self {
        let is_usual = dialect.rules().strict.is_some_and(|it| !it.is_opt_in);
        let budget = if options.strict.unwrap_or(is_usual) {
            budget
        } else {
            StrictBudget::Off
        };
        Self {
            dialect,
            options,
            budget,
        }
    }

    /// The name under which `tool` is listed.
    pub fn name_of(&self, tool: &Definition) -> String {
        let is_taken = (self.dialect.rules().accepts_name)(tool.name())
            && (!self.options.is_portable || is_portable_tool_name(tool.name()));
        if is_taken {
            tool.name().to_owned()
        } else {
            portable_name(tool.name())
        }
    }

    /// The entry, and what it does not say.
    pub fn write(&mut self, tool: &Definition) -> (Listed, Vec<Loss>) {
        let (dialect, rules) = (self.dialect, self.dialect.rules());
        let (name, mut losses) = (self.name_of(tool), Vec::new());
        if name != tool.name() {
            losses.push(
                SchemaLoss::of_whole("name", format!("listed as {}", quote(&name))).routine(),
            );
        }
        if let Some(entry) = self.forwarded_entry(tool) {
            let mut json = entry.clone();
            json["name"] = name.as_str().into();
            let listed = Listed {
                own_name: tool.name().to_owned(),
                name,
                input_schema: json["inputSchema"].clone(),
                is_strict: false,
                json,
            };
            return (listed, Loss::each_once(tool.name(), losses));
        }
        let subset = if self.options.is_portable {
            portable(rules.subset)
        } else {
            *rules.subset
        };
        let wants_strict =
            !tool.for_providers.is_never_strict && !matches!(self.budget, StrictBudget::Off);
        let strict = rules.strict.filter(|_| wants_strict);
        let obstacle = strict.and_then(|strict| strict_obstacle(tool, strict.subset));
        let budget = if wants_strict && obstacle.is_none() {
            &mut self.budget
        } else {
            &mut StrictBudget::Off
        };
        losses.extend(obstacle.map(|reason| {
            SchemaLoss::of_whole("strict", format!("off, because {reason}")).routine()
        }));
        let (shape, examples) = self.options.split_examples(dialect, tool.input());
        let mut input = input_schema(dialect, &subset, &shape, budget);
        losses.append(&mut input.losses);
        let mut json = compact((rules.write_entry)(ToolToList {
            dialect,
            definition: tool,
            name: &name,
            input: &input.schema,
            is_strict: input.is_strict,
            losses: &mut losses,
        }));
        if !examples.is_empty() {
            json["input_examples"] = examples.into();
        }
        if self.options.has_output_schemas || tool.for_providers.lists_output {
            self.add_output(tool, &subset, &mut json, &mut losses);
        }
        self.add_further_keys(tool, &mut json, &mut losses);
        let listed = Listed {
            own_name: tool.name().to_owned(),
            name,
            input_schema: input.schema,
            is_strict: input.is_strict,
            json,
        };
        (listed, Loss::each_once(tool.name(), losses))
    }

    /// The entry that another server wrote for the tool, if this listing's clients can take it.
    fn forwarded_entry<'t>(&self, tool: &'t Definition) -> Option<&'t Value> {
        let fits_revision = match self.dialect {
            Dialect::McpAt(revision) if revision >= McpRevision::V2026_07_28 => true,
            Dialect::McpAt(revision) if revision < McpRevision::V2025_06_18 => false,
            // Before 2026-07-28, an output that is not an object travels in a wrapper.
            dialect => dialect.is_mcp() && tool.form != Form::Other,
        };
        let entry = tool
            .unedited_entry()
            .filter(|entry| entry["inputSchema"]["type"] == "object");
        entry.filter(|_| fits_revision && !self.options.is_portable)
    }

    fn add_output(
        &self,
        tool: &Definition,
        subset: &Subset,
        json: &mut Value,
        losses: &mut Vec<SchemaLoss>,
    ) {
        let is_structured = matches!(tool.form, Form::Object | Form::Other);
        let Some(output) = tool
            .output()
            .filter(|_| is_structured && !self.dialect.is_mcp())
        else {
            return;
        };
        let Some(key) = self.dialect.rules().output_key else {
            return losses.push(SchemaLoss::of_whole("outputSchema", "left out"));
        };
        let mut exporter = Exporter::new(subset);
        json[key] = exporter.document(output).into();
        losses.extend(exporter.losses.into_iter().map(SchemaLoss::of_output));
    }

    /// Adds the keys that the provider takes, and names the others as losses.
    fn add_further_keys(&self, tool: &Definition, json: &mut Value, losses: &mut Vec<SchemaLoss>) {
        let takes_key = self.dialect.rules().takes_key;
        for (key, value) in tool.carried().iter().chain(&tool.for_providers.keys) {
            if key == "cache_control" && tool.is_deferred() && takes_key(key, value) {
                losses.push(SchemaLoss::of_whole(
                    key,
                    "left out, as a deferred tool cannot have it",
                ));
            } else if takes_key(key, value) {
                json[key] = value.clone();
            } else if json.get(key).is_none() {
                losses.push(SchemaLoss {
                    is_routine: key != "allowed_callers"
                        && (key != "defer_loading" || *value == false),
                    ..SchemaLoss::of_whole(key, "left out")
                });
            }
        }
        let annotations = tool.other_annotations.keys();
        let left_out = annotations.filter(|key| json["annotations"].get(key).is_none());
        losses.extend(
            left_out.map(|key| SchemaLoss::of_whole(key, "left out of the annotations").routine()),
        );
    }
}

/// Why a tool cannot be strict, even if its schema fits.
fn strict_obstacle(tool: &Definition, strict: &Subset) -> Option<String> {
    if tool.may_be_called_by_code() {
        return Some("code may call the tool".to_owned());
    }
    if !(strict.all_required && tool.for_providers.is_forwarded) {
        return None;
    }
    // The model would send null for "no change". Whatever default its schema states, the server
    // that gets the null may read it as "clear this".
    let mut reason = None;
    tool.input().for_each_node(&mut |path, shape| {
        if let NodeKind::Object(object) = shape.kind()
            && let Some(property) = object
                .properties
                .iter()
                .find(|it| !it.required && it.shape.admits_null())
        {
            let step = pointer_step(&property.name);
            reason.get_or_insert_with(|| format!("{path}/{step} tells absent from null"));
        }
    });
    reason
}

impl ListingOptions {
    /// The input without the examples that are listed beside it, and those examples. Anthropic
    /// refuses a request whose example breaks the schema, so only valid examples move.
    fn split_examples(self, dialect: Dialect, input: &Shape) -> (Shape, Vec<Value>) {
        let takes_examples = (dialect.rules().takes_key)("input_examples", &Value::Null);
        if !self.has_input_examples || !takes_examples {
            return (input.clone(), Vec::new());
        }
        let root = input.resolved();
        let mut examples = root.notes().examples.clone();
        examples.retain(|example| input.check_output(example).is_ok());
        (root.edit(|node| node.notes.examples.clear()), examples)
    }
}
