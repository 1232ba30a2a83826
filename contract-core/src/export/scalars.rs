//! Writes numbers, strings and enums.

use std::cmp::Ordering;

use serde_json::Value;

use super::{Exporter, NodeSchema, PatternSpelling};
use crate::shape::{
    JsonTypes, Length, Members, NodeKind, Num, NumberRules, Pattern, Shape, StringRules,
};

impl Exporter<'_> {
    pub(super) fn write_number(&mut self, out: &mut NodeSchema, rules: &NumberRules) {
        let &NumberRules {
            integer,
            min,
            max,
            step,
            sure_integers: _,
            sure_floats: _,
        } = rules;
        self.set_type(out, if integer { "integer" } else { "number" });
        let ends = [
            (min, Ordering::Greater, "minimum", "exclusiveMinimum"),
            (max, Ordering::Less, "maximum", "exclusiveMaximum"),
        ];
        for (limit, inside, inclusive, exclusive) in ends {
            let Some(limit) = limit else { continue };
            if !limit.exclusive {
                self.put(out, inclusive, limit.value.to_value());
            } else if self.subset.has(exclusive) || !self.subset.has(inclusive) {
                self.put(out, exclusive, limit.value.to_value());
            } else if integer {
                out.set(
                    inclusive,
                    Num::Int(limit.nearest_integer(inside)).to_value(),
                );
            } else {
                out.set(inclusive, limit.value.to_value());
                self.move_to_description(out, exclusive, &limit.value.to_value());
            }
        }
        if let Some(step) = step {
            self.put(out, "multipleOf", step.to_value());
        }
    }

    pub(super) fn write_length(
        &mut self,
        out: &mut NodeSchema,
        length: Length,
        [min, max]: [&str; 2],
    ) {
        if length.min > 0 {
            self.put(out, min, length.min);
        }
        if length.max < usize::MAX {
            self.put(out, max, length.max);
        }
    }

    pub(super) fn write_string(&mut self, out: &mut NodeSchema, rules: &StringRules) {
        let StringRules {
            length,
            pattern,
            format,
            known_format: _,
            in_code,
        } = rules;
        for rule in in_code.iter().filter(|rule| rule.needs_words()) {
            out.for_description.push(format!("a string {}", rule.words));
        }
        self.set_type(out, "string");
        self.write_length(out, *length, ["minLength", "maxLength"]);
        if let Some(pattern) = pattern {
            self.write_pattern(out, pattern);
        }
        match (format.as_deref(), self.subset.formats) {
            (Some(format), Some(known)) if !known.contains(&format) => {
                self.move_to_description(out, "format", &format.into());
            }
            (Some(format), _) => self.put(out, "format", format),
            (None, _) => {}
        }
    }

    fn write_pattern(&mut self, out: &mut NodeSchema, pattern: &Pattern) {
        match (self.subset.spell_pattern)(pattern) {
            PatternSpelling::Exact(text) if self.accepts(out, "pattern") => {
                return out.set("pattern", text);
            }
            PatternSpelling::Narrower(text) => out.set("pattern", text),
            _ => {}
        }
        self.move_to_description(out, "pattern", &pattern.source().into());
    }

    pub(super) fn write_enum(&mut self, out: &mut NodeSchema, members: &Members) {
        let characters = members
            .names()
            .map(|name| name.chars().count())
            .sum::<usize>();
        self.usage.members += members.values.len();
        self.usage.characters += characters;
        if members.values.len() > 250 {
            self.usage.large_enum = self.usage.large_enum.max(characters);
        }
        if members.values.is_empty() {
            return self.write_never(out);
        }
        if members.types.name().is_some() || !self.subset.needs_types() {
            return self.write_members(out, &members.values, members.types);
        }
        let mut branches = Vec::new();
        for (types, _) in JsonTypes::NAMED
            .into_iter()
            .filter(|(types, _)| members.types.has(*types))
        {
            let values: Vec<_> = members
                .values
                .iter()
                .filter(|v| JsonTypes::of(v) == types)
                .cloned()
                .collect();
            let mut branch = NodeSchema::of(&out.shape);
            self.write_members(&mut branch, &values, types);
            out.for_description.append(&mut branch.for_description);
            branches.push(branch.schema);
        }
        out.set("anyOf", branches);
    }

    fn write_members(&mut self, out: &mut NodeSchema, values: &[Value], types: JsonTypes) {
        let is_integer = values.iter().all(|value| value.is_i64() || value.is_u64());
        if let Some(name) = types.name() {
            self.set_type(out, if is_integer { "integer" } else { name });
        }
        if types.has(JsonTypes::CONTAINER) {
            self.rule_out_strict("has an array or object as a constant");
            if types == JsonTypes::ARRAY && self.subset.needs_items {
                out.set("items", self.write_at("*", &Shape::unknown()));
            }
        }
        let mut texts = values.iter().filter_map(Value::as_str);
        let is_taken = types.without(self.subset.members) == JsonTypes::NONE
            && texts.all(self.subset.accepts_member);
        // A named type, or one of several types, is an enum that happens to have one member here.
        let is_constant =
            out.shape.notes().name.is_none() && out.shape.kind().own_types().name().is_some();
        match values {
            [Value::Null] => {}
            _ if !is_taken => self.move_to_description(out, "enum", &values.into()),
            [only] if is_constant && self.subset.has("const") => out.set("const", only.clone()),
            _ => out.set("enum", values),
        }
    }
}

/// The descriptions of an enum's members, as a list.
pub(super) fn member_descriptions(shape: &Shape) -> Option<String> {
    let NodeKind::Enum(members) = shape.kind() else {
        return None;
    };
    let line = |(value, text): (Value, Option<std::sync::Arc<str>>)| {
        Some(format!("- {value}: {}", text?.replace('\n', "\n  ")))
    };
    let lines: Vec<_> = members.entries().filter_map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
