//! What is only there to be read: descriptions, defaults and examples.

use serde_json::Value;

use super::{Draft, Exporter, scalars};
use crate::shape::Shape;

impl Exporter<'_> {
    pub(super) fn write_notes(&mut self, draft: &mut Draft, shape: &Shape) {
        let notes = shape.notes();
        let mut tail = Draft::of(shape);
        tail.asides = std::mem::take(&mut draft.asides);
        if let Some(default) = shape
            .valid_default()
            .filter(|value| !value.is_null() || self.subset.has("default"))
        {
            self.put(&mut tail, "default", default.clone());
        }
        if !notes.examples.is_empty() {
            self.put(&mut tail, "examples", notes.examples.clone());
        }
        if notes.deprecated {
            self.put(&mut tail, "deprecated", true);
        }
        if let Some(encoding) = notes
            .encoding
            .as_deref()
            .filter(|_| self.subset.has("contentEncoding"))
        {
            tail.set("contentEncoding", encoding);
        }
        // These are for programs, so a description is no place for them.
        for (key, value) in &notes.extensions {
            if self.subset.has(key) {
                tail.set(key, value.clone());
            } else {
                self.gap(key, "left out");
            }
        }
        // A union of one branch has been replaced by it, description and all.
        let inner = draft.schema.get("description").and_then(Value::as_str);
        let mut paragraphs: Vec<_> = notes
            .description
            .as_deref()
            .into_iter()
            .chain(inner)
            .map(str::to_owned)
            .collect();
        paragraphs.extend(scalars::member_descriptions(shape));
        let mut description = paragraphs.join("\n\n");
        if !tail.asides.is_empty() {
            let gap = if description.is_empty() {
                ""
            } else if description.contains('\n') {
                "\n\n"
            } else {
                " "
            };
            description += &format!("{gap}({})", tail.asides.join("; "));
        }
        let has_notes = !description.is_empty() || !tail.schema.is_empty();
        if has_notes && !self.subset.ref_siblings && draft.schema.contains_key("$ref") {
            let reference = std::mem::take(&mut draft.schema);
            draft.set("anyOf", vec![reference]);
        }
        let body = std::mem::take(&mut draft.schema);
        draft.schema.extend(
            body.get("type")
                .map(|name| ("type".to_owned(), name.clone())),
        );
        draft.schema.extend(
            (!description.is_empty()).then(|| ("description".to_owned(), description.into())),
        );
        draft.schema.extend(
            body.into_iter()
                .filter(|(keyword, _)| keyword != "description")
                .chain(tail.schema),
        );
    }
}
