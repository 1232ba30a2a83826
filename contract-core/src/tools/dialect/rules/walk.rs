//! Visits the subschemas of a schema as it was written.

use serde_json::Value;

use super::keywords::{KeywordValue, keyword_value};
use crate::issue::pointer_step;

/// Import refuses a schema that is deeper.
const DEPTH: usize = crate::decode::Options::EXACT.max_depth;

/// How a subschema is reached from the root.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SchemaPosition {
    /// Through `properties` alone, this many times.
    Properties(usize),
    /// Through something else as well.
    Otherwise,
}

/// Where a subschema is.
pub(crate) struct SchemaLocation {
    /// The path in a value, with `*` for any item or entry. In a definition it starts with `#/$defs/`.
    pub path: String,
    /// The JSON Pointer into the schema.
    pub pointer: String,
    pub position: SchemaPosition,
}

pub(crate) fn walk(root: &Value, visit: &mut dyn FnMut(&Value, &SchemaLocation)) {
    let place = SchemaLocation {
        path: String::new(),
        pointer: String::new(),
        position: SchemaPosition::Properties(0),
    };
    descend(root, &place, 0, visit);
}

fn descend(
    schema: &Value,
    place: &SchemaLocation,
    depth: usize,
    visit: &mut dyn FnMut(&Value, &SchemaLocation),
) {
    visit(schema, place);
    let keywords = schema.as_object().filter(|_| depth < DEPTH);
    for (keyword, value) in keywords.into_iter().flatten() {
        for (step, inner) in subschemas(keyword, value) {
            descend(inner, &place.below(keyword, &step), depth + 1, visit);
        }
    }
}

/// The subschemas in a keyword's value, each with its pointer from the keyword, such as `/0`.
fn subschemas<'j>(keyword: &str, value: &'j Value) -> Vec<(String, &'j Value)> {
    match (keyword_value(keyword), value) {
        (Some(KeywordValue::Named), Value::Object(all)) => {
            let step = |(name, inner): (&String, _)| (format!("/{}", pointer_step(name)), inner);
            all.iter().map(step).collect()
        }
        (Some(KeywordValue::Parts | KeywordValue::Contents), Value::Array(all)) => {
            let step = |(index, inner)| (format!("/{index}"), inner);
            all.iter().enumerate().map(step).collect()
        }
        (Some(KeywordValue::Parts | KeywordValue::Contents), _) => vec![(String::new(), value)],
        _ => Vec::new(),
    }
}

impl SchemaLocation {
    fn below(&self, keyword: &str, step: &str) -> Self {
        let path = match (keyword, keyword_value(keyword)) {
            ("properties", _) => format!("{}{step}", self.path),
            ("$defs" | "definitions", _) => format!("#/{keyword}{step}"),
            ("patternProperties", _) | (_, Some(KeywordValue::Contents)) => {
                format!("{}/*", self.path)
            }
            _ => self.path.clone(),
        };
        let position = match self.position {
            SchemaPosition::Properties(levels) if keyword == "properties" => {
                SchemaPosition::Properties(levels + 1)
            }
            _ => SchemaPosition::Otherwise,
        };
        Self {
            path,
            pointer: format!("{}/{keyword}{step}", self.pointer),
            position,
        }
    }
}
