//! Visits the subschemas of a schema as it was written.

use serde_json::Value;

use super::keywords::{Holds, holds};
use crate::issue::pointer_step;

/// Import refuses a schema that is deeper.
const DEPTH: usize = crate::decode::Options::EXACT.max_depth;

/// How a subschema is reached from the root.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Through `properties` alone, this many times.
    Properties(usize),
    /// Through something else as well.
    Otherwise,
}

/// Where a subschema is.
pub(crate) struct Place {
    /// In a value, with `*` for any item or entry; under a definition, from that.
    pub path: String,
    /// In the schema.
    pub pointer: String,
    pub reach: Reach,
}

pub(crate) fn walk(root: &Value, visit: &mut dyn FnMut(&Value, &Place)) {
    let place = Place {
        path: String::new(),
        pointer: String::new(),
        reach: Reach::Properties(0),
    };
    descend(root, &place, 0, visit);
}

fn descend(schema: &Value, place: &Place, depth: usize, visit: &mut dyn FnMut(&Value, &Place)) {
    visit(schema, place);
    let keywords = schema.as_object().filter(|_| depth < DEPTH);
    for (keyword, value) in keywords.into_iter().flatten() {
        for (step, inner) in subschemas(keyword, value) {
            descend(inner, &place.below(keyword, &step), depth + 1, visit);
        }
    }
}

/// Each with its step from the keyword, such as `/0`; a lone one has none.
fn subschemas<'j>(keyword: &str, value: &'j Value) -> Vec<(String, &'j Value)> {
    match (holds(keyword), value) {
        (Some(Holds::Named), Value::Object(all)) => {
            let step = |(name, inner): (&String, _)| (format!("/{}", pointer_step(name)), inner);
            all.iter().map(step).collect()
        }
        (Some(Holds::Parts | Holds::Contents), Value::Array(all)) => {
            let step = |(index, inner)| (format!("/{index}"), inner);
            all.iter().enumerate().map(step).collect()
        }
        (Some(Holds::Parts | Holds::Contents), _) => vec![(String::new(), value)],
        _ => Vec::new(),
    }
}

impl Place {
    fn below(&self, keyword: &str, step: &str) -> Self {
        let path = match (keyword, holds(keyword)) {
            ("properties", _) => format!("{}{step}", self.path),
            ("$defs" | "definitions", _) => format!("#/{keyword}{step}"),
            ("patternProperties", _) | (_, Some(Holds::Contents)) => format!("{}/*", self.path),
            _ => self.path.clone(),
        };
        let reach = match self.reach {
            Reach::Properties(levels) if keyword == "properties" => Reach::Properties(levels + 1),
            _ => Reach::Otherwise,
        };
        Self {
            path,
            pointer: format!("{}/{keyword}{step}", self.pointer),
            reach,
        }
    }
}
