//! Writes annotations: descriptions, defaults and examples.

use serde_json::Value;

use super::{Exporter, NodeSchema, scalars};
use crate::shape::{Notes, Shape};

impl Exporter<'_> {
    /// Puts the description after `type`, and the other notes last.
    pub(super) fn write_notes(&mut self, out: &mut NodeSchema, shape: &Shape) {
        let mut tail = NodeSchema::of(shape);
        tail.for_description = std::mem::take(&mut out.for_description);
        self.write_annotations(&mut tail, shape);
        // A union of one branch was written as that branch, with the branch's description.
        let inner = out.schema.get("description").and_then(Value::as_str);
        let description = description(shape, inner, &tail.for_description);
        let has_notes = !description.is_empty() || !tail.schema.is_empty();
        if has_notes && !self.subset.ref_siblings && out.schema.contains_key("$ref") {
            let reference = std::mem::take(&mut out.schema);
            out.set("anyOf", vec![reference]);
        }
        let body = std::mem::take(&mut out.schema);
        if let Some(name) = body.get("type") {
            out.set("type", name.clone());
        }
        if !description.is_empty() {
            out.set("description", description);
        }
        let rest = body
            .into_iter()
            .filter(|(keyword, _)| keyword != "description");
        out.schema.extend(rest.chain(tail.schema));
    }

    fn write_annotations(&mut self, tail: &mut NodeSchema, shape: &Shape) {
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
        // No model needs this, so it does not move into the description.
        if shape.node.secret && self.subset.has("writeOnly") {
            tail.set("writeOnly", true);
        }
        if let Some(encoding) = encoding
            .as_deref()
            .filter(|_| self.subset.has("contentEncoding"))
        {
            tail.set("contentEncoding", encoding);
        }
        // Vendor keys are for programs, so they do not move into the description.
        for (key, value) in extensions {
            if self.subset.has(key) {
                tail.set(key, value.clone());
            } else {
                self.lose(key, "left out");
            }
        }
    }
}

fn description(shape: &Shape, inner: Option<&str>, for_description: &[String]) -> String {
    let (own, members) = (
        &shape.notes().description,
        scalars::member_descriptions(shape),
    );
    let paragraphs = [own.as_deref(), inner, members.as_deref()];
    let text = paragraphs
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n");
    if for_description.is_empty() {
        return text;
    }
    let gap = match text.as_str() {
        "" => "",
        _ if text.contains('\n') => "\n\n",
        _ => " ",
    };
    format!("{text}{gap}({})", for_description.join("; "))
}
