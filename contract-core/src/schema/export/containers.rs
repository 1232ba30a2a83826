use serde_json::Value;

use super::{Draft, Exporter, Recursion, Schema};
use crate::issue::pointer_step;
use crate::shape::{
    ArrayRules, Assertion, Extra, Length, NodeKind, NumberRules, Object, Property, Shape,
};

impl Shape {
    /// Whether this is a JSON type and nothing more.
    pub(crate) fn is_bare(&self) -> bool {
        self.node.also.is_empty()
            && match self.kind() {
                NodeKind::Null | NodeKind::Boolean => true,
                NodeKind::Number(rules) => *rules == NumberRules::new(false),
                NodeKind::String(rules) => {
                    rules.length == Length::ANY && rules.pattern.is_none() && rules.format.is_none()
                }
                NodeKind::Array(a) => {
                    a.prefix.is_empty() && a.items.is_any() && a.length == Length::ANY && !a.unique
                }
                NodeKind::Object(o) => {
                    o.properties.is_empty()
                        && o.patterns.is_empty()
                        && o.names.is_none()
                        && o.count == Length::ANY
                        && matches!(o.extra, Extra::Unstated)
                }
                _ => false,
            }
    }

    pub(crate) fn has_links(&self) -> bool {
        matches!(self.kind(), NodeKind::Link(_)) || self.children().into_iter().any(Self::has_links)
    }

    /// Whether `assertion` speaks of keys that closing this shape's object would shut out.
    pub(super) fn may_need_other_keys(&self, assertion: &Assertion) -> bool {
        let mut pending = match assertion {
            Assertion::All(part) => vec![part],
            Assertion::If {
                then, otherwise, ..
            } => vec![then, otherwise],
            Assertion::Not(_) | Assertion::Contains { .. } => return false,
        };
        while let Some(part) = pending.pop() {
            let is_known = |property: &Property| matches!(self.kind(), NodeKind::Object(own) if own.find(&property.name).is_some());
            match part.kind() {
                NodeKind::Link(_) => return true,
                NodeKind::Object(object) if !object.properties.iter().all(is_known) => return true,
                _ => pending.extend(part.beside()),
            }
        }
        false
    }
}

impl Exporter<'_> {
    pub(super) fn write_array(&mut self, draft: &mut Draft, array: &ArrayRules) {
        self.set_type(draft, "array");
        let has_rest = array.length.max > array.prefix.len() || array.prefix.is_empty();
        let prefix = |this: &mut Exporter<'_>| {
            Value::from_iter(
                array
                    .prefix
                    .iter()
                    .enumerate()
                    .map(|(at, item)| this.write_at(&at.to_string(), item)),
            )
        };
        if !array.prefix.is_empty() {
            self.put_nested(draft, "prefixItems", prefix);
        }
        if array.prefix.is_empty() || self.subset.has("prefixItems") {
            if has_rest || self.subset.needs_items {
                draft.set("items", self.write_at("*", &array.items));
            }
        } else {
            let mut kinds: Vec<Value> = Vec::new();
            for item in array.prefix.iter().chain(has_rest.then_some(&array.items)) {
                let schema = self.write_at("*", item);
                kinds.extend((!kinds.contains(&schema)).then_some(schema));
            }
            self.usage.unions += usize::from(kinds.len() > 1);
            draft.set(
                "items",
                if kinds.len() == 1 {
                    kinds.remove(0)
                } else {
                    serde_json::json!({"anyOf": kinds})
                },
            );
        }
        self.write_length(draft, array.length, ["minItems", "maxItems"]);
        if array.unique {
            self.put(draft, "uniqueItems", true);
        }
    }

    pub(super) fn write_object(&mut self, draft: &mut Draft, object: &Object) {
        self.set_type(draft, "object");
        let is_root = self.path.is_empty();
        self.depth += 1;
        self.usage.depth = self.usage.depth.max(self.depth);
        let (mut properties, mut required) = (Schema::new(), Vec::new());
        for property in &object.properties {
            if let Some((schema, is_required)) = self.write_property(draft, property) {
                required.extend(is_required.then(|| property.name.to_string()));
                properties.insert(property.name.to_string(), schema);
            }
        }
        let is_map = !matches!(object.extra, Extra::Refused)
            && properties.is_empty()
            && (!is_root || object.extra.shape().is_some());
        if !properties.is_empty() || self.subset.closed || (is_root && !is_map && self.with_notes) {
            draft.set("properties", properties);
        }
        if !required.is_empty() || self.subset.all_required {
            draft.set("required", required);
        }
        if is_map
            || !object.patterns.is_empty()
            || object.extra.shape().is_some_and(|value| !value.is_any())
        {
            self.does_not_fit("is a map with free keys");
        }
        self.write_other_keys(draft, object);
        self.write_length(draft, object.count, ["minProperties", "maxProperties"]);
        self.depth -= 1;
    }

    fn write_other_keys(&mut self, draft: &mut Draft, object: &Object) {
        let mut patterns_lost = false;
        if !object.patterns.is_empty() {
            let write = |this: &mut Exporter<'_>| {
                Value::from_iter(
                    object
                        .patterns
                        .iter()
                        .map(|(pattern, value)| (pattern.source(), this.write_at("*", value))),
                )
            };
            if object
                .patterns
                .iter()
                .all(|(pattern, _)| (self.subset.takes_pattern)(pattern))
            {
                self.put_nested(draft, "patternProperties", write);
            } else {
                self.set_aside(
                    draft,
                    "patternProperties",
                    &write(&mut Exporter::standard()),
                );
            }
            patterns_lost = !draft.schema.contains_key("patternProperties");
        }
        match &object.extra {
            // Without the patterns, a rule for the other keys would fall on theirs too.
            _ if patterns_lost => {}
            Extra::Entry(_) if self.subset.closed => {
                draft.set("additionalProperties", false);
                self.gap(
                    "additionalProperties",
                    "further keys are allowed, but strict mode cannot send them",
                );
            }
            Extra::Unstated if !self.subset.closed => {}
            Extra::Unstated | Extra::Refused => self.put(draft, "additionalProperties", false),
            Extra::Entry(value) => self.put_nested(draft, "additionalProperties", |this| {
                this.write_at("*", value)
            }),
        }
        if let Some(names) = &object.names {
            self.put_nested(draft, "propertyNames", |this| this.write(names).into());
        }
    }

    /// The property's schema and whether it is required; `None` to leave it out.
    fn write_property(&mut self, owner: &mut Draft, property: &Property) -> Option<(Value, bool)> {
        let (length, mut shape, mut required) =
            (self.path.len(), property.shape.clone(), property.required);
        if matches!(shape.kind(), NodeKind::Never) && !required && !self.subset.has("not") {
            if !self.subset.closed {
                self.set_aside(
                    owner,
                    "not",
                    &serde_json::json!({"required": [&*property.name]}),
                );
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
