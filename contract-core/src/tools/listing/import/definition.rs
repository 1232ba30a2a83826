//! An entry as a [`Definition`].

use serde_json::{Map, Value, json};

use super::{WrittenTool, normalize};
use crate::decode::{Options, measure};
use crate::issue::{quote, quote_value};
use crate::shape::{Shape, ShapeError};
use crate::tools::catalog::{CatalogError, Definition, Hints, PROVIDER_KEYS};
use crate::tools::dialect::rules::envelope::{INPUT_KEYS, OUTPUT_KEYS, own_name};
use crate::tools::finding::{Finding, Severity};

/// Deeper than any schema that import takes, and shallow enough to copy.
const DEEPEST: usize = 4 * Options::EXACT.max_depth;

/// The keys that are read elsewhere, or that a listing decides anew.
const KNOWN: &[&str] = &[
    "name",
    "title",
    "description",
    "annotations",
    "type",
    "strict",
];

impl WrittenTool<'_> {
    /// The definition, and what had to be corrected or skipped in the entry.
    pub fn definition(&self) -> Result<(Definition, Vec<Finding>), CatalogError> {
        let unreadable = |cause: String| CatalogError::Unreadable {
            tool: self.name.clone(),
            cause,
        };
        if own_name(self.fields).is_none() {
            return Err(unreadable("it has no \"name\"".into()));
        }
        if measure(self.fields, DEEPEST).is_none() {
            return Err(unreadable(format!(
                "it nests deeper than the limit of {DEEPEST} levels"
            )));
        }
        let mut corrections = Vec::new();
        let input = match self.parameters(&mut corrections).map_err(unreadable)? {
            Some(schema) => {
                import(&schema, &mut corrections).map_err(|cause| CatalogError::Schema {
                    tool: self.name.clone(),
                    cause,
                })?
            }
            None => Shape::object::<&str>([]),
        };
        let definition = Definition::new(&self.name, self.description(), input);
        let mut definition =
            self.with_other_fields(self.with_annotations(definition, &mut corrections));
        let mut findings = Vec::new();
        match self.output().map(|schema| import(schema, &mut corrections)) {
            Some(Ok(output)) => {
                definition = definition.with_structured_output(output);
                // MCP's output schemas are for the client, and cost tokens at a provider.
                definition.for_providers.lists_output = self.fields["outputSchema"].is_null();
            }
            Some(Err(cause)) => {
                let message = format!("the output schema is passed over: {cause}");
                findings.push(Finding::new(
                    &self.name,
                    "#/outputSchema",
                    Severity::Warning,
                    message,
                ));
            }
            None => {}
        }
        findings.extend(
            corrections
                .into_iter()
                .map(|correction| self.finding(Severity::Warning, correction)),
        );
        Ok((definition, findings))
    }

    fn with_annotations(
        &self,
        definition: Definition,
        corrections: &mut Vec<String>,
    ) -> Definition {
        let mut rest = self.fields["annotations"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        rest.retain(|_, value| !value.is_null());
        let mut hint = |key: &str| {
            let value = take(&mut rest, key)?;
            let flag = value.as_bool().or_else(|| value.as_str()?.parse().ok());
            if !value.is_boolean() {
                let reading = flag.map_or("unstated".into(), |flag| flag.to_string());
                corrections.push(format!(
                    "{} as {} is read as {reading}",
                    quote_value(&value),
                    quote(key)
                ));
            }
            flag
        };
        let mut definition = definition.with_hints(Hints {
            read_only: hint("readOnlyHint"),
            destructive: hint("destructiveHint"),
            idempotent: hint("idempotentHint"),
            open_world: hint("openWorldHint"),
        });
        let inner = take(&mut rest, "title");
        let inner = inner.as_ref().and_then(Value::as_str);
        if let Some(title) = self.fields["title"].as_str().or(inner) {
            definition = definition.with_title(title);
            rest.extend(
                inner
                    .filter(|it| *it != title)
                    .map(|it| ("title".into(), json!(it))),
            );
        }
        definition.other_annotations = rest;
        definition
    }

    fn with_other_fields(&self, mut definition: Definition) -> Definition {
        let stray = self.stray_parameters().next().map(|(key, _)| key);
        for (key, value) in self.fields.as_object().into_iter().flatten() {
            let is_read = [KNOWN, &INPUT_KEYS, &OUTPUT_KEYS, stray.as_slice()];
            match (key.as_str(), value) {
                (_, Value::Null) => {}
                (key, _) if is_read.iter().any(|keys| keys.contains(&key)) => {}
                (key, _) if PROVIDER_KEYS.contains(&key) => {
                    definition
                        .for_providers
                        .keys
                        .insert(key.to_owned(), value.clone());
                }
                ("icons", _) => definition = definition.with_icons(value.clone()),
                ("_meta", Value::Object(meta)) => {
                    let add = |tool: Definition, (key, value): (&String, &Value)| {
                        tool.with_meta(key, value.clone())
                    };
                    definition = meta.iter().fold(definition, add);
                }
                _ => drop(definition.other_fields.insert(key.clone(), value.clone())),
            }
        }
        definition
    }
}

/// Removes a key and keeps the order of the others, with or without `preserve_order`.
fn take(map: &mut Map<String, Value>, key: &str) -> Option<Value> {
    let value = map.get_mut(key)?.take();
    map.retain(|other, _| other != key);
    Some(value)
}

/// Imports a schema as it is, or else normalized, with the changes added to `corrections`.
fn import(schema: &Value, corrections: &mut Vec<String>) -> Result<Shape, ShapeError> {
    Shape::from_schema(schema).or_else(|error| {
        let mut normalized = schema.clone();
        let found = normalize::normalize(&mut normalized);
        if found.is_empty() {
            return Err(error);
        }
        let shape = Shape::from_schema(&normalized)?;
        corrections.extend(found);
        Ok(shape)
    })
}
