//! The schemas that Ollama takes. It reads a tool into a struct, and what has no field there never
//! reaches the model.

use serde_json::{Value, json};

use crate::export::{Keywords, Recursion, Subset};
use crate::tools::dialect::llama_cpp::GRAMMAR;
use crate::tools::dialect::openai::chat_entry;
use crate::tools::dialect::rules::objection::{Objection, Subschema};
use crate::tools::dialect::rules::walk::SchemaPosition;
use crate::tools::dialect::rules::{ListingRules, ToolToList};

pub(super) static RULES: ListingRules = ListingRules {
    subset: &Subset {
        keywords: Keywords::Only(&[]),
        recursion: Recursion::None,
        root_combinators: false,
        ..Subset::STANDARD
    },
    answers: Some(&GRAMMAR),
    input_checks: &[property],
    ..ListingRules::usual(write_entry)
};

/// The root has no field for a description, so the tool's own takes it.
fn write_entry(tool: ToolToList<'_>) -> Value {
    let mut parameters = tool.input.clone();
    let of_input = tool.input["description"]
        .as_str()
        .filter(|text| Some(*text) != tool.description());
    let paragraphs = tool
        .description()
        .into_iter()
        .chain(of_input)
        .collect::<Vec<_>>();
    if let Some(root) = parameters.as_object_mut() {
        root.retain(|keyword, _| keyword != "description");
    }
    chat_entry(json!({
        "name": tool.name,
        "description": (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n")),
        "parameters": parameters,
    }))
}

fn property(subschema: &Subschema<'_>) -> Vec<Objection> {
    match (subschema.position, subschema.schema) {
        (SchemaPosition::Properties(1..), Value::Bool(_)) => {
            vec![Objection::refused("a boolean schema")]
        }
        (SchemaPosition::Properties(_), schema) if schema.get("$ref").is_some() => {
            vec![Objection::misread("a `$ref`, which it drops")]
        }
        _ => Vec::new(),
    }
}
