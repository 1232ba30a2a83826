//! What is only there to be read: descriptions, defaults and examples.

use serde_json::Value;

use super::{Draft, Exporter, scalars};
use crate::shape::{Notes, Shape};

impl Exporter<'_> {
    /// Puts the description after `type`, and the other notes last.
    pub(super) fn write_notes(&mut self, draft: &mut Draft, shape: &Shape) {
        let mut tail = Draft::of(shape);
        tail.asides = std::mem::take(&mut draft.asides);
        self.write_annotations(&mut tail, shape);
        // A union of one branch has been replaced by it, description and all.
        let inner = draft.schema.get("description").and_then(Value::as_str);
        let description = description(shape, inner, &tail.asides);
        let has_notes = !description.is_empty() || !tail.schema.is_empty();
        if has_notes && !self.subset.ref_siblings && draft.schema.contains_key("$ref") {
            let reference = std::mem::take(&mut draft.schema);
            draft.set("anyOf", vec![reference]);
        }
        let body = std::mem::take(&mut draft.schema);
        if let Some(name) = body.get("type") {
            draft.set("type", name.clone());
        }
        if !description.is_empty() {
            draft.set("description", description);
        }
        let rest = body
            .into_iter()
            .filter(|(keyword, _)| keyword != "description");
        draft.schema.extend(rest.chain(tail.schema));
    }

    fn write_annotations(&mut self, tail: &mut Draft, shape: &Shape) {
        let Notes {
            examples,
            deprecated,
            encoding,
            extensions,
            name: _,
            type_description: _,
            description: _,
            default: _,
        } = shape.notes();
        let default = shape.valid_default();
        if let Some(default) = default.filter(|it| !it.is_null() || self.subset.has("default")) {
            self.put(tail, "default", default.clone());
        }
        if !examples.is_empty() {
            self.put(tail, "examples", examples.clone());
        }
        if *deprecated {
            self.put(tail, "deprecated", true);
        }
        if let Some(encoding) = encoding
            .as_deref()
            .filter(|_| self.subset.has("contentEncoding"))
        {
            tail.set("contentEncoding", encoding);
        }
        // These are for programs, so a description is no place for them.
        for (key, value) in extensions {
            if self.subset.has(key) {
                tail.set(key, value.clone());
            } else {
                self.gap(key, "left out");
            }
        }
    }
}

fn description(shape: &Shape, inner: Option<&str>, asides: &[String]) -> String {
    let (own, members) = (
        &shape.notes().description,
        scalars::member_descriptions(shape),
    );
    let paragraphs = [own.as_deref(), inner, members.as_deref()];
    let text = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
    if asides.is_empty() {
        return text;
    }
    let gap = match text.as_str() {
        "" => "",
        _ if text.contains('\n') => "\n\n",
        _ => " ",
    };
    format!("{text}{gap}({})", asides.join("; "))
}
