//! Writes arrays and objects.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Exporter, NodeSchema, PatternSpelling, Recursion, Schema};
use crate::issue::{pointer_step, quote};
use crate::shape::{ArrayRules, Extra, NodeKind, Object, Pattern, Property, Shape};

impl Exporter<'_> {
    pub(super) fn write_array(&mut self, out: &mut NodeSchema, array: &ArrayRules) {
        let ArrayRules {
            prefix,
            items,
            length,
            unique,
        } = array;
        self.set_type(out, "array");
        let mut length = *length;
        if self.subset.items_span_tuples
            && !prefix.is_empty()
            && matches!(items.kind(), NodeKind::Never)
        {
            length.max = length.max.min(prefix.len());
        }
        let has_rest = length.max > prefix.len() || prefix.is_empty();
        if !prefix.is_empty() {
            self.put_nested(out, "prefixItems", |this| {
                let places = prefix.iter().enumerate();
                places
                    .map(|(at, item)| this.write_at(&at.to_string(), item))
                    .collect::<Value>()
            });
        }
        if !prefix.is_empty() && !self.accepts(out, "prefixItems") {
            let choice = self.write_any_item(prefix.iter().chain(has_rest.then_some(items)));
            out.set("items", choice);
        } else if !prefix.is_empty() && has_rest && self.subset.items_span_tuples {
            if !items.is_any() {
                self.move_to_description(out, "items", &items.to_schema());
            }
        } else if has_rest || self.subset.needs_items {
            out.set("items", self.write_at("*", items));
        }
        self.write_length(out, length, ["minItems", "maxItems"]);
        if *unique {
            self.put(out, "uniqueItems", true);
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

    pub(super) fn write_object(&mut self, out: &mut NodeSchema, object: &Object) {
        let Object {
            properties,
            patterns,
            extra,
            names,
            count,
            dependencies,
            // Only the decoder reads the remaining fields.
            secret_keys: _,
            own: _,
            parts: _,
            role: _,
            required_bits: _,
            ..
        } = object;
        self.set_type(out, "object");
        self.depth += 1;
        self.usage.depth = self.usage.depth.max(self.depth);
        self.write_properties(out, properties, extra);
        if !patterns.is_empty() || extra.shape().is_some_and(|value| !value.is_any()) {
            self.rule_out_strict("is a map with free keys");
        }
        let has_names = properties
            .iter()
            .all(|it| (self.subset.accepts_key)(&it.name));
        if self.write_pattern_keys(out, patterns) && has_names {
            self.write_other_keys(out, extra);
        } else {
            // `additionalProperties` would also apply to the keys that moved into the description.
            self.move_other_keys_to_description(out, extra);
        }
        if let Some(names) = names {
            self.put_nested(out, "propertyNames", |this| this.write(names).into());
        }
        self.write_length(out, *count, ["minProperties", "maxProperties"]);
        self.write_dependencies(out, dependencies);
        self.depth -= 1;
    }

    fn write_properties(&mut self, out: &mut NodeSchema, all: &[Property], extra: &Extra) {
        let (mut properties, mut required) = (Schema::new(), Vec::new());
        for property in all.iter().filter(|it| !it.hidden) {
            if !(self.subset.accepts_key)(&property.name) {
                self.move_property_to_description(out, property);
            } else if let Some((schema, is_required)) = self.write_property(out, property) {
                required.extend(is_required.then(|| property.name.to_string()));
                properties.insert(property.name.to_string(), schema);
            }
        }
        let is_root = self.path.is_empty();
        let is_map = !matches!(extra, Extra::Refused)
            && properties.is_empty()
            && (!is_root || extra.shape().is_some());
        if is_map {
            self.rule_out_strict("is a map with free keys");
        }
        if !properties.is_empty() || self.subset.closed || (is_root && !is_map && self.with_notes) {
            out.set("properties", properties);
        }
        if !required.is_empty() || self.subset.all_required {
            out.set("required", required);
        }
    }

    /// Gives whether the schema then has all of `patternProperties`.
    fn write_pattern_keys(
        &mut self,
        out: &mut NodeSchema,
        patterns: &[(Arc<Pattern>, Shape)],
    ) -> bool {
        if patterns.is_empty() {
            return true;
        }
        let write = |this: &mut Exporter<'_>| {
            let entries = patterns.iter().map(|(pattern, value)| {
                let PatternSpelling::Exact(key) = (this.subset.spell_pattern)(pattern) else {
                    return None;
                };
                Some((key, this.write_at("*", value)))
            });
            entries.collect::<Option<Value>>()
        };
        let losses = self.losses.len();
        let is_taken = self.accepts(out, "patternProperties");
        if let Some(written) = is_taken.then(|| write(self)).flatten() {
            out.set("patternProperties", written);
            return true;
        }
        self.losses.truncate(losses);
        let whole = write(&mut Exporter::standard()).unwrap_or_default();
        self.move_to_description(out, "patternProperties", &whole);
        false
    }

    fn write_other_keys(&mut self, out: &mut NodeSchema, extra: &Extra) {
        match extra {
            Extra::Entry(_) if self.subset.closed => {
                out.set("additionalProperties", false);
                self.lose_values(
                    "additionalProperties",
                    "further keys are allowed, but strict mode cannot send them",
                );
            }
            Extra::Unstated if !self.subset.closed => {}
            Extra::Unstated | Extra::Refused => self.put(out, "additionalProperties", false),
            Extra::Entry(value) if value.is_any() && self.must_be_opened(out) => {
                self.leave_open(out);
            }
            Extra::Entry(value) => self.put_nested(out, "additionalProperties", |this| {
                this.write_at("*", value)
            }),
        }
    }

    fn move_other_keys_to_description(&mut self, out: &mut NodeSchema, extra: &Extra) {
        self.leave_open(out);
        let rule = match extra {
            Extra::Refused => false.into(),
            Extra::Entry(value) if !value.is_any() => value.to_schema(),
            Extra::Entry(_) | Extra::Unstated => return,
        };
        self.move_to_description(out, "additionalProperties", &rule);
    }

    fn must_be_opened(&self, out: &NodeSchema) -> bool {
        self.subset.reads_narrowly
            && matches!(out.shape.kind(), NodeKind::Object(_))
            && self.accepts(out, "additionalProperties")
    }

    /// Lets an object have keys that its schema does not name.
    pub(super) fn leave_open(&self, out: &mut NodeSchema) {
        if self.must_be_opened(out) {
            let others = out.schema.entry("additionalProperties");
            others.or_insert(true.into());
        }
    }

    /// A property cannot be renamed behind its tool's back, so one whose name is refused is
    /// offered in words.
    fn move_property_to_description(&mut self, owner: &mut NodeSchema, property: &Property) {
        let name = quote(&property.name);
        self.rule_out_strict(&format!("has a property named {name}"));
        let need = if property.required {
            "required"
        } else {
            "optional"
        };
        let (key, schema) = (Value::from(&*property.name), property.shape.to_schema());
        owner
            .for_description
            .push(format!("{need} property {key}: {schema}"));
        self.lose_values(
            "properties",
            format!("the name {name} is refused, so the property moved into the description"),
        );
    }

    /// The property's schema and whether it is required; `None` to leave it out.
    fn write_property(
        &mut self,
        owner: &mut NodeSchema,
        property: &Property,
    ) -> Option<(Value, bool)> {
        let (length, mut shape, mut required) =
            (self.path.len(), property.shape.clone(), property.required);
        if matches!(shape.kind(), NodeKind::Never) && !required && !self.subset.has("not") {
            if !self.subset.closed {
                self.move_to_description(owner, "not", &json!({"required": [&*property.name]}));
            }
            return None;
        }
        self.path.extend(["/", &pointer_step(&property.name)]);
        self.usage.properties += 1;
        self.usage.characters += property.name.chars().count();
        self.usage.optional += usize::from(!required);
        if !required && self.subset.all_required {
            // Null is sent for an absent property. That is ambiguous if null is a value of
            // the property, and no default says what absence means.
            if shape.admits_null() && shape.notes().default.is_none() && !shape.is_any() {
                self.rule_out_strict("tells absent from null");
            }
            (shape, required) = (shape.nullable(), true);
        }
        if required
            && self.in_definition
            && self.subset.recursion == Recursion::Optional
            && shape.has_links()
        {
            self.lose(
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
