//! Finds the tools in a listing of any dialect.

use serde_json::Value;

use crate::catalog::{CatalogError, Definition, Hints};
use crate::shape::Shape;

const INPUT_KEYS: [&str; 5] = [
    "inputSchema",
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
];
const OUTPUT_KEYS: [&str; 5] = [
    "outputSchema",
    "output_schema",
    "response",
    "responseJsonSchema",
    "response_json_schema",
];

/// One tool as it was written, out of its envelope.
pub(crate) struct Entry<'j> {
    pub name: &'j str,
    pub fields: &'j Value,
    pub input: Option<&'j Value>,
    pub output: Option<&'j Value>,
}

fn first_of<'j>(value: &'j Value, keys: &[&str]) -> Option<&'j Value> {
    keys.iter()
        .filter_map(|key| value.get(key))
        .find(|found| !found.is_null())
}

fn declarations(value: &Value) -> Option<&Vec<Value>> {
    first_of(value, &["functionDeclarations", "function_declarations"])?.as_array()
}

pub(crate) fn entries(listing: &Value) -> Result<Vec<Entry<'_>>, CatalogError> {
    let inner = first_of(listing, &["result", "toolConfig"])
        .filter(|_| listing.get("tools").is_none())
        .unwrap_or(listing);
    let tools = inner
        .get("tools")
        .unwrap_or(inner)
        .as_array()
        .or(declarations(inner));
    let tools = tools.ok_or_else(|| {
        CatalogError::Malformed(
            "expected an array of tools, or an object with one under \"tools\"".into(),
        )
    })?;
    let tools = tools
        .iter()
        .flat_map(|tool| declarations(tool).map_or(std::slice::from_ref(tool), Vec::as_slice));
    // Bedrock marks cache points among its tools.
    let tools = tools
        .filter(|tool| tool.get("cachePoint").is_none())
        .enumerate();
    Result::from_iter(tools.map(|(index, tool)| {
        let fields = first_of(tool, &["function", "toolSpec"]).unwrap_or(tool);
        let name = fields["name"].as_str().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| {
            CatalogError::Malformed(format!("tool number {} has no \"name\"", index + 1))
        })?;
        let input = first_of(fields, &INPUT_KEYS).map(|schema| {
            if tool.get("toolSpec").is_some() {
                &schema["json"]
            } else {
                schema
            }
        });
        // A schema under another key would otherwise pass for a tool that takes anything.
        let is_schema = |(key, value): &(&String, &Value)| {
            value.get("properties").is_some() && !OUTPUT_KEYS.contains(&key.as_str())
        };
        if let Some((key, _)) = fields
            .as_object()
            .into_iter()
            .flatten()
            .find(is_schema)
            .filter(|_| input.is_none())
        {
            let [name, key] = [name, key].map(crate::issue::quote);
            return Err(CatalogError::Malformed(format!(
                "tool {name} has a schema under {key}; rename that to \"inputSchema\""
            )));
        }
        Ok(Entry {
            name,
            fields,
            input,
            output: first_of(fields, &OUTPUT_KEYS),
        })
    }))
}

impl Entry<'_> {
    pub fn description(&self) -> &str {
        self.fields["description"].as_str().unwrap_or_default()
    }

    pub fn definition(&self) -> Result<Definition, CatalogError> {
        let import = |schema| {
            Shape::from_schema(schema).map_err(|cause| CatalogError::Schema {
                tool: self.name.to_owned(),
                cause,
            })
        };
        let input = self.input.map_or(Ok(Shape::object::<&str>([])), import)?;
        let annotations = &self.fields["annotations"];
        let hint = |key: &str| annotations[key].as_bool();
        let mut definition =
            Definition::new(self.name, self.description(), input).with_hints(Hints {
                read_only: hint("readOnlyHint"),
                destructive: hint("destructiveHint"),
                idempotent: hint("idempotentHint"),
                open_world: hint("openWorldHint"),
            });
        if let Some(title) = self.fields["title"]
            .as_str()
            .or(annotations["title"].as_str())
        {
            definition = definition.with_title(title);
        }
        if let Some(output) = self.output {
            definition = definition.with_structured_output(import(output)?);
        }
        Ok(definition)
    }
}
