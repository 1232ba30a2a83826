use std::cmp::Ordering;

use contract_text::Pattern;
use serde_json::Value;

use super::{Draft, Exporter, Spelling};
use crate::shape::{JsonTypes, Length, Members, NodeKind, Num, NumberRules, Shape, StringRules};

impl Exporter<'_> {
    pub(super) fn write_number(&mut self, draft: &mut Draft, rules: &NumberRules) {
        let &NumberRules {
            integer,
            min,
            max,
            step,
            sure_integers: _,
            sure_floats: _,
        } = rules;
        self.set_type(draft, if integer { "integer" } else { "number" });
        let ends = [
            (min, Ordering::Greater, "minimum", "exclusiveMinimum"),
            (max, Ordering::Less, "maximum", "exclusiveMaximum"),
        ];
        for (limit, inside, inclusive, exclusive) in ends {
            let Some(limit) = limit else { continue };
            if !limit.exclusive {
                self.put(draft, inclusive, limit.value.to_value());
            } else if self.subset.has(exclusive) || !self.subset.has(inclusive) {
                self.put(draft, exclusive, limit.value.to_value());
            } else if integer {
                draft.set(
                    inclusive,
                    Num::Int(limit.nearest_integer(inside)).to_value(),
                );
            } else {
                draft.set(inclusive, limit.value.to_value());
                self.set_aside(draft, exclusive, &limit.value.to_value());
            }
        }
        if let Some(step) = step {
            self.put(draft, "multipleOf", step.to_value());
        }
    }

    pub(super) fn write_length(
        &mut self,
        draft: &mut Draft,
        length: Length,
        [min, max]: [&str; 2],
    ) {
        if length.min > 0 {
            self.put(draft, min, length.min);
        }
        if length.max < usize::MAX {
            self.put(draft, max, length.max);
        }
    }

    pub(super) fn write_string(&mut self, draft: &mut Draft, rules: &StringRules) {
        let StringRules {
            length,
            pattern,
            format,
            known_format: _,
        } = rules;
        self.set_type(draft, "string");
        self.write_length(draft, *length, ["minLength", "maxLength"]);
        if let Some(pattern) = pattern {
            self.write_pattern(draft, pattern);
        }
        match (format.as_deref(), self.subset.formats) {
            (Some(format), Some(known)) if !known.contains(&format) => {
                self.set_aside(draft, "format", &format.into());
            }
            (Some(format), _) => self.put(draft, "format", format),
            (None, _) => {}
        }
    }

    fn write_pattern(&mut self, draft: &mut Draft, pattern: &Pattern) {
        match (self.subset.spell)(pattern) {
            Spelling::Exact(text) if self.takes(draft, "pattern") => {
                return draft.set("pattern", text);
            }
            Spelling::Narrower(text) => draft.set("pattern", text),
            _ => {}
        }
        self.set_aside(draft, "pattern", &pattern.source().into());
    }

    pub(super) fn write_enum(&mut self, draft: &mut Draft, members: &Members) {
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
            return self.write_never(draft);
        }
        if members.types.name().is_some() || !self.subset.needs_types() {
            return self.write_members(draft, &members.values, members.types);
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
            let mut branch = Draft::of(&draft.shape);
            self.write_members(&mut branch, &values, types);
            draft.asides.append(&mut branch.asides);
            branches.push(branch.schema);
        }
        draft.set("anyOf", branches);
    }

    fn write_members(&mut self, draft: &mut Draft, values: &[Value], types: JsonTypes) {
        let is_integer = values.iter().all(|value| value.is_i64() || value.is_u64());
        if let Some(name) = types.name() {
            self.set_type(draft, if is_integer { "integer" } else { name });
        }
        if types.has(JsonTypes::CONTAINER) {
            self.does_not_fit("has an array or object as a constant");
            if types == JsonTypes::ARRAY && self.subset.needs_items {
                draft.set("items", self.write_at("*", &Shape::unknown()));
            }
        }
        let mut texts = values.iter().filter_map(Value::as_str);
        let is_taken = types.without(self.subset.members) == JsonTypes::NONE
            && texts.all(self.subset.takes_member);
        // A named type, or one of several types, is an enum that happens to have one member here.
        let is_constant =
            draft.shape.notes().name.is_none() && draft.shape.kind().own_types().name().is_some();
        match values {
            [Value::Null] => {}
            _ if !is_taken => self.set_aside(draft, "enum", &values.into()),
            [only] if is_constant && self.subset.has("const") => draft.set("const", only.clone()),
            _ => draft.set("enum", values),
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
