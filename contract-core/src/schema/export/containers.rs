use std::sync::Arc;

use contract_text::Pattern;
use serde_json::{Value, json};

use super::{Draft, Exporter, Recursion, Schema, Spelling};
use crate::issue::{pointer_step, quote};
use crate::shape::{ArrayRules, Extra, NodeKind, Object, Property, Shape};

impl Exporter<'_> {
    pub(super) fn write_array(&mut self, draft: &mut Draft, array: &ArrayRules) {
        let ArrayRules {
            prefix,
            items,
            length,
            unique,
        } = array;
        self.set_type(draft, "array");
        let has_rest = length.max > prefix.len() || prefix.is_empty();
        if !prefix.is_empty() {
            self.put_nested(draft, "prefixItems", |this| {
                let places = prefix.iter().enumerate();
                Value::from_iter(places.map(|(at, item)| this.write_at(&at.to_string(), item)))
            });
        }
        if !prefix.is_empty() && !self.takes(draft, "prefixItems") {
            let choice = self.write_any_item(prefix.iter().chain(has_rest.then_some(items)));
            draft.set("items", choice);
        } else if has_rest || self.subset.needs_items {
            draft.set("items", self.write_at("*", items));
        }
        self.write_length(draft, *length, ["minItems", "maxItems"]);
        if *unique {
            self.put(draft, "uniqueItems", true);
        }
    }

    /// One schema for an item at any place of a tuple.
    fn write_any_item<'a>(&mut self, items: impl Iterator<Item = &'a Shape>) -> Value {
        let mut kinds: Vec<Value> = Vec::new();
        for item in items {
            let schema = self.write_at("*", item);
            kinds.extend((!kinds.contains(&schema)).then_some(schema));
        }
        if kinds.len() == 1 {
            return kinds.remove(0);
        }
        self.usage.unions += 1;
        json!({"anyOf": kinds})
    }

    pub(super) fn write_object(&mut self, draft: &mut Draft, object: &Object) {
        let Object {
            properties,
            patterns,
            extra,
            names,
            count,
            // These are for the decoder.
            secret_keys: _,
            own: _,
            parts: _,
            role: _,
            required_bits: _,
            ..
        } = object;
        self.set_type(draft, "object");
        self.depth += 1;
        self.usage.depth = self.usage.depth.max(self.depth);
        self.write_properties(draft, properties, extra);
        if !patterns.is_empty() || extra.shape().is_some_and(|value| !value.is_any()) {
            self.does_not_fit("is a map with free keys");
        }
        let has_names = properties
            .iter()
            .all(|it| (self.subset.takes_key)(&it.name));
        if self.write_pattern_keys(draft, patterns) && has_names {
            self.write_other_keys(draft, extra);
        } else {
            // A rule for the other keys would fall on the lost ones too.
            self.set_other_keys_aside(draft, extra);
        }
        if let Some(names) = names {
            self.put_nested(draft, "propertyNames", |this| this.write(names).into());
        }
        self.write_length(draft, *count, ["minProperties", "maxProperties"]);
        self.depth -= 1;
    }

    fn write_properties(&mut self, draft: &mut Draft, all: &[Property], extra: &Extra) {
        let (mut properties, mut required) = (Schema::new(), Vec::new());
        for property in all {
            if !(self.subset.takes_key)(&property.name) {
                self.set_property_aside(draft, property);
            } else if let Some((schema, is_required)) = self.write_property(draft, property) {
                required.extend(is_required.then(|| property.name.to_string()));
                properties.insert(property.name.to_string(), schema);
            }
        }
        let is_root = self.path.is_empty();
        let is_map = !matches!(extra, Extra::Refused)
            && properties.is_empty()
            && (!is_root || extra.shape().is_some());
        if is_map {
            self.does_not_fit("is a map with free keys");
        }
        if !properties.is_empty() || self.subset.closed || (is_root && !is_map && self.with_notes) {
            draft.set("properties", properties);
        }
        if !required.is_empty() || self.subset.all_required {
            draft.set("required", required);
        }
    }

    /// Gives whether the schema then has all of `patternProperties`.
    fn write_pattern_keys(
        &mut self,
        draft: &mut Draft,
        patterns: &[(Arc<Pattern>, Shape)],
    ) -> bool {
        if patterns.is_empty() {
            return true;
        }
        let write = |this: &mut Exporter<'_>| {
            let entries = patterns.iter().map(|(pattern, value)| {
                let Spelling::Exact(key) = (this.subset.spell)(pattern) else {
                    return None;
                };
                Some((key, this.write_at("*", value)))
            });
            entries.collect::<Option<Value>>()
        };
        let gaps = self.gaps.len();
        let is_taken = self.takes(draft, "patternProperties");
        if let Some(written) = is_taken.then(|| write(self)).flatten() {
            draft.set("patternProperties", written);
            return true;
        }
        self.gaps.truncate(gaps);
        let whole = write(&mut Exporter::standard()).unwrap_or_default();
        self.set_aside(draft, "patternProperties", &whole);
        false
    }

    fn write_other_keys(&mut self, draft: &mut Draft, extra: &Extra) {
        match extra {
            Extra::Entry(_) if self.subset.closed => {
                draft.set("additionalProperties", false);
                self.gap(
                    "additionalProperties",
                    "further keys are allowed, but strict mode cannot send them",
                );
            }
            Extra::Unstated if !self.subset.closed => {}
            Extra::Unstated | Extra::Refused => self.put(draft, "additionalProperties", false),
            Extra::Entry(value) if value.is_any() && self.must_be_opened(draft) => {
                self.leave_open(draft);
            }
            Extra::Entry(value) => self.put_nested(draft, "additionalProperties", |this| {
                this.write_at("*", value)
            }),
        }
    }

    fn set_other_keys_aside(&mut self, draft: &mut Draft, extra: &Extra) {
        self.leave_open(draft);
        let rule = match extra {
            Extra::Refused => false.into(),
            Extra::Entry(value) if !value.is_any() => value.to_schema(),
            Extra::Entry(_) | Extra::Unstated => return,
        };
        self.set_aside(draft, "additionalProperties", &rule);
    }

    fn must_be_opened(&self, draft: &Draft) -> bool {
        self.subset.reads_narrowly
            && matches!(draft.shape.kind(), NodeKind::Object(_))
            && self.takes(draft, "additionalProperties")
    }

    /// Lets an object have keys that its schema does not name.
    pub(super) fn leave_open(&self, draft: &mut Draft) {
        if self.must_be_opened(draft) {
            let others = draft.schema.entry("additionalProperties");
            others.or_insert(true.into());
        }
    }

    /// A property cannot be renamed behind its tool's back, so one whose name is refused is
    /// offered in words.
    fn set_property_aside(&mut self, owner: &mut Draft, property: &Property) {
        let name = quote(&property.name);
        self.does_not_fit(&format!("has a property named {name}"));
        let need = if property.required {
            "required"
        } else {
            "optional"
        };
        let (key, schema) = (Value::from(&*property.name), property.shape.to_schema());
        owner
            .asides
            .push(format!("{need} property {key}: {schema}"));
        self.gap(
            "properties",
            format!("the name {name} is refused, so the property moved into the description"),
        );
    }

    /// The property's schema and whether it is required; `None` to leave it out.
    fn write_property(&mut self, owner: &mut Draft, property: &Property) -> Option<(Value, bool)> {
        let (length, mut shape, mut required) =
            (self.path.len(), property.shape.clone(), property.required);
        if matches!(shape.kind(), NodeKind::Never) && !required && !self.subset.has("not") {
            if !self.subset.closed {
                self.set_aside(owner, "not", &json!({"required": [&*property.name]}));
            }
            return None;
        }
        self.path.extend(["/", &pointer_step(&property.name)]);
        self.usage.properties += 1;
        self.usage.characters += property.name.chars().count();
        self.usage.optional += usize::from(!required);
        if !required && self.subset.all_required {
            // Null stands for absent, unless it is a value and no default says what absent is.
            if shape.admits_null() && shape.notes().default.is_none() && !shape.is_any() {
                self.does_not_fit("tells absent from null");
            }
            (shape, required) = (shape.nullable(), true);
        }
        if required
            && self.in_definition
            && self.subset.recursion == Recursion::Optional
            && shape.has_links()
        {
            self.gap(
                "required",
                "a recursive property cannot be required, so the description says it is",
            );
            let description = format!(
                "Required. {}",
                shape.notes().description.as_deref().unwrap_or_default()
            );
            (shape, required) = (shape.describe(&description), false);
        }
        let schema = self.write(&shape);
        self.path.truncate(length);
        Some((schema.into(), required))
    }
}
