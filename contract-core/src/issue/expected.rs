//! Says in a few words what a shape wants.

use std::sync::Arc;

use super::{printable, quote, quote_value};
use crate::shape::{
    ArrayRules, Assertion, Length, Members, NodeKind, NumberRules, Object, Shape, StringRules,
};

/// How many levels of an array or object are spelled out, most first. A model that left out a
/// nested value needs its keys too, or it takes another try for each level.
const DEPTHS: [usize; 4] = [6, 4, 2, 1];
const MAX_BYTES: usize = 700;

impl Shape {
    pub(crate) fn expected(&self) -> Arc<str> {
        let write = || {
            let mut texts = DEPTHS
                .iter()
                .map(|&depth| ExpectedWriter { fuel: 400 }.sentence(self, depth));
            let fitting = texts.find(|text| text.len() <= MAX_BYTES);
            fitting
                .unwrap_or_else(|| {
                    printable(&ExpectedWriter { fuel: 400 }.sentence(self, 1), MAX_BYTES)
                })
                .into()
        };
        self.node.cache.expected.get_or_init(write).clone()
    }
}

/// Items joined by `separator`, as many as fit, and a count of the rest.
fn list(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let (total, mut text) = (items.len(), String::new());
    for (index, item) in items.enumerate() {
        text += if index == 0 { "" } else { separator };
        if text.len() > MAX_BYTES - 100 {
            return format!("{text}… ({} more)", total - index);
        }
        text += &item;
    }
    text
}

pub(crate) fn key_list(object: &Object) -> String {
    let names = object
        .published()
        .map(|property| quote(&property.name))
        .collect::<Vec<_>>();
    let (count, names) = (names.len(), list(names.into_iter(), ", "));
    let patterns = list(
        object
            .patterns
            .iter()
            .map(|(pattern, _)| quote(pattern.source())),
        " or ",
    );
    match (count, object.patterns.len()) {
        (0, 0) => "no keys".to_owned(),
        (0, _) => format!("a key matching {patterns}"),
        (_, 0) => format!("only {names}"),
        _ => format!("only {names}, or a key matching {patterns}"),
    }
}

/// Such as `1 to 5 items`; `None` if any length will do.
pub(crate) fn length_text(length: Length, unit: &str) -> Option<String> {
    let units = |count| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    Some(match (length.min, length.max) {
        (0, usize::MAX) => return None,
        (min, usize::MAX) => format!("at least {}", units(min)),
        (min, max) if min == max => format!("exactly {}", units(max)),
        (0, max) => format!("at most {}", units(max)),
        (min, max) => format!("{min} to {}", units(max)),
    })
}

/// Such as ` from 1 to 50`; empty if any number will do.
pub(crate) fn bounds_text(rules: &NumberRules) -> String {
    let &NumberRules {
        min,
        max,
        step,
        integer: _,
        sure_integers: _,
        sure_floats: _,
    } = rules;
    let mut text = match (min, max) {
        (Some(min), Some(max)) if !min.exclusive && !max.exclusive => {
            format!(" from {} to {}", min.value, max.value)
        }
        (min, max) => {
            let min = min.map(|l| format!(" {} {}", if l.exclusive { ">" } else { ">=" }, l.value));
            let max = max.map(|l| format!(" {} {}", if l.exclusive { "<" } else { "<=" }, l.value));
            min.into_iter().chain(max).collect::<Vec<_>>().join(" and")
        }
    };
    text.extend(step.map(|step| format!(" that is a multiple of {step}")));
    text
}

fn string_text(rules: &StringRules) -> String {
    let StringRules {
        length,
        pattern,
        known_format,
        in_code: _,
        format: _,
    } = rules;
    let mut text = String::from("string");
    text.extend(length_text(*length, "character").map(|length| format!(" of {length}")));
    text.extend(known_format.map(|f| format!(" in {} format, like \"{}\"", f.name, f.example)));
    text.extend(
        pattern
            .as_ref()
            .map(|p| format!(" matching /{}/", printable(p.source(), 300))),
    );
    text
}

fn members_text(members: &Members, separator: &str) -> String {
    list(members.values.iter().map(quote_value), separator)
}

struct ExpectedWriter {
    /// Nodes left to visit: a recursive or very wide shape is cut short.
    fuel: usize,
}

impl ExpectedWriter {
    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// With an article, and the constraints of the outermost node in words.
    fn sentence(&mut self, shape: &Shape, depth: usize) -> String {
        if !self.spend() {
            return "…".into();
        }
        let shape = shape.resolved();
        let of = |length, unit| {
            length_text(length, unit)
                .map(|text| format!(" of {text}"))
                .unwrap_or_default()
        };
        let mut text = match shape.kind() {
            NodeKind::Any | NodeKind::Link(_) => "any value".into(),
            NodeKind::Never => "no value here".into(),
            NodeKind::Void | NodeKind::Null => "null".into(),
            NodeKind::Boolean => "a boolean".into(),
            NodeKind::Number(rules) if rules.integer => format!("an integer{}", bounds_text(rules)),
            NodeKind::Number(rules) => format!("a number{}", bounds_text(rules)),
            NodeKind::String(rules) => format!("a {}", string_text(rules)),
            NodeKind::Enum(members) => match members.values.len() {
                0 => "no value here".into(),
                1 => members_text(members, ""),
                _ => format!("one of {}", members_text(members, ", ")),
            },
            NodeKind::Array(ArrayRules {
                length,
                unique,
                prefix: _,
                items: _,
            }) => {
                let unique = if *unique { " without repeats" } else { "" };
                format!(
                    "an array{}{unique} like {}",
                    of(*length, "item"),
                    self.type_notation(&shape, depth)
                )
            }
            NodeKind::Object(object) if object.only_requires() => {
                let names = object
                    .properties
                    .iter()
                    .map(|property| quote(&property.name));
                format!("an object with {}", list(names, " and "))
            }
            NodeKind::Object(object) => match self.type_notation(&shape, depth) {
                form if form == "object" => format!("an object{}", of(object.count, "key")),
                form => format!("an object{} like {form}", of(object.count, "key")),
            },
            NodeKind::Union(union) if union.branches.is_empty() => "no value here".into(),
            NodeKind::Union(union) => list(
                union.branches.iter().map(|b| self.sentence(b, depth)),
                " or ",
            )
            .replace("} or an object like {", "} or {"),
        };
        for assertion in &shape.node.also {
            match assertion {
                Assertion::Not(excluded) => {
                    text += &format!(", but not {}", self.sentence(excluded, 1));
                }
                Assertion::All(more) => {
                    text += &format!(" that is also {}", self.sentence(more, depth));
                }
                // An issue that comes of one of these explains the rule itself.
                Assertion::If { .. } | Assertion::Contains { .. } => {}
            }
        }
        if shape.node.nullable {
            text += " or null";
        }
        text
    }

    /// Like a TypeScript type: `[{"start": integer, "end"?: integer | null}, …]`.
    fn nullable_type(&mut self, shape: &Shape, depth: usize) -> String {
        let shape = shape.resolved();
        self.type_notation(&shape, depth) + if shape.node.nullable { " | null" } else { "" }
    }

    fn type_notation(&mut self, shape: &Shape, depth: usize) -> String {
        if !self.spend() {
            return "…".into();
        }
        match shape.kind() {
            NodeKind::Any | NodeKind::Link(_) => "any".into(),
            NodeKind::Never => "never".into(),
            NodeKind::Void | NodeKind::Null => "null".into(),
            NodeKind::Boolean => "boolean".into(),
            NodeKind::Number(rules) => {
                // The range of a wide Rust integer is noise in a sketch.
                let wide = rules.max.is_some_and(|max| max.value.to_f64() >= 65535.0);
                let name = if rules.integer { "integer" } else { "number" };
                format!(
                    "{name}{}",
                    if wide {
                        String::new()
                    } else {
                        bounds_text(rules)
                    }
                )
            }
            NodeKind::String(rules) => string_text(rules),
            NodeKind::Enum(members) => members_text(members, " | "),
            NodeKind::Union(union) => {
                let mut branches: Vec<_> = union
                    .branches
                    .iter()
                    .map(|b| self.nullable_type(b, depth))
                    .collect();
                branches.dedup();
                list(branches.into_iter(), " | ")
            }
            NodeKind::Array(_) if depth == 0 => "array".into(),
            NodeKind::Array(array) => {
                let mut items: Vec<_> = array
                    .prefix
                    .iter()
                    .map(|i| self.nullable_type(i, depth - 1))
                    .collect();
                if array.length.max > array.prefix.len() {
                    items.push(format!(
                        "{}, …",
                        self.nullable_type(&array.items, depth - 1)
                    ));
                }
                format!("[{}]", list(items.into_iter(), ", "))
            }
            NodeKind::Object(_) if depth == 0 => "object".into(),
            NodeKind::Object(object) => {
                let mut entries = Vec::new();
                for property in object
                    .published()
                    .filter(|p| !matches!(p.shape.kind(), NodeKind::Never))
                {
                    let mark = if property.required { "" } else { "?" };
                    let value = self.nullable_type(&property.shape, depth - 1);
                    entries.push(format!("{}{mark}: {value}", quote(&property.name)));
                }
                if let Some(value) = object.extra.shape().filter(|value| !value.is_any()) {
                    entries.push(format!("<key>: {}", self.nullable_type(value, depth - 1)));
                }
                if entries.is_empty() && !object.is_closed() {
                    return "object".into();
                }
                format!("{{{}}}", list(entries.into_iter(), ", "))
            }
        }
    }
}
