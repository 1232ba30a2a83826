//! An object's type: its properties, those that come with a condition, and its other keys.

use std::collections::HashSet;
use std::fmt::Write;

use super::jsdoc::doc_lines;
use super::{TypeWriter, comment, identifier, literal};
use crate::shape::combine::intersect_all;
use crate::shape::{Assertion, Extra, NodeKind, Object, Pattern, Shape};

/// Patterns that are written to take every key, once their anchors and groups are gone.
const CATCH_ALL: [&str; 6] = [".*", ".+", ".{1,}", r"[\s\S]*", r"[\s\S]+", "[^]*"];
/// A longer condition is not spelt out.
const MAX_CONDITION_BYTES: usize = 200;

/// A property that only an `if`, a `then` or an `else` names. Without it in the type, tsc would
/// refuse a literal that has it.
pub(super) struct Conditional {
    name: String,
    /// What each branch that names it takes.
    shapes: Vec<Shape>,
    /// A line of the comment for each such branch.
    tags: Vec<String>,
}

pub(super) fn conditional_properties(shape: &Shape) -> Vec<Conditional> {
    let mut found = Vec::new();
    add_conditions(shape, &mut found);
    found
}

fn add_conditions(shape: &Shape, found: &mut Vec<Conditional>) {
    for assertion in &shape.node.also {
        match assertion {
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                let condition = Some(when).filter(|when| !when.has_links());
                let condition = condition.map(|when| literal(&when.assertions()));
                let condition = condition.filter(|text| text.len() <= MAX_CONDITION_BYTES);
                let tag = |word| Some(format!("{word} {}", condition.as_ref()?));
                add_branch(then, tag("If").as_deref(), false, found);
                add_branch(otherwise, tag("Unless").as_deref(), false, found);
                add_branch(when, None, true, found);
            }
            // Any other part has a type of its own, which shows its conditions.
            Assertion::All(part) if matches!(part.kind(), NodeKind::Any) => {
                add_conditions(part, found);
            }
            _ => {}
        }
    }
}

/// A test names properties too, but a value that fails it is still valid.
fn add_branch(branch: &Shape, tag: Option<&str>, is_test: bool, found: &mut Vec<Conditional>) {
    let place = crate::shape::Place::of(branch);
    for property in place.objects().flat_map(Object::published) {
        let known = found.iter().position(|it| it.name == *property.name);
        let index = known.unwrap_or_else(|| {
            found.push(Conditional {
                name: property.name.to_string(),
                shapes: Vec::new(),
                tags: Vec::new(),
            });
            found.len() - 1
        });
        let entry = &mut found[index];
        let is_typed =
            !property.shape.is_any() && !matches!(property.shape.kind(), NodeKind::Never);
        if is_typed && !is_test {
            entry.shapes.push(property.shape.clone());
        }
        let is_own = matches!(branch.kind(), NodeKind::Object(own) if own.property(&property.name).is_some_and(|it| it.required));
        entry
            .tags
            .extend(tag.filter(|_| is_own).map(|tag| format!("@required{tag}")));
    }
}

fn takes_every_key(pattern: &Pattern) -> bool {
    let source = pattern.source();
    let core = source
        .trim_start_matches(['^', '('])
        .trim_end_matches([')', '$']);
    matches!(source, "" | "." | "^") || CATCH_ALL.contains(&core)
}

/// What a key takes that is no property. `None` if it is refused.
fn entry_shape(object: &Object, key: &str) -> Option<Shape> {
    let matching: Vec<_> = object.matching(key).cloned().collect();
    match &object.extra {
        _ if !matching.is_empty() => Some(intersect_all(&matching)),
        Extra::Entry(shape) => Some(shape.clone()),
        Extra::Unstated => Some(Shape::unknown()),
        Extra::Refused => None,
    }
}

/// All keys that the object may have, if `propertyNames` lists them.
fn listed_keys(object: &Object) -> Option<Vec<String>> {
    let names = object.names.as_ref()?;
    let resolved = names.resolved();
    let NodeKind::Enum(members) = resolved.kind() else {
        return None;
    };
    let keys = members.names().filter(|key| names.accepts(&(*key).into()));
    Some(keys.map(str::to_owned).collect())
}

impl TypeWriter {
    pub(super) fn object(
        &mut self,
        object: &Object,
        conditional: &[Conditional],
        indent: &str,
    ) -> String {
        let (inner, mut body) = (format!("{indent}  "), String::new());
        let mut written: HashSet<&str> = object.properties.iter().map(|it| &*it.name).collect();
        for property in object.published() {
            let condition = conditional.iter().find(|it| it.name == *property.name);
            let mut lines = doc_lines(&property.shape);
            lines.extend(condition.into_iter().flat_map(|it| it.tags.clone()));
            let mark = if property.required { "" } else { "?" };
            body += &self.property(&property.name, mark, &property.shape, &lines, &inner);
        }
        let listed = listed_keys(object);
        for key in listed.iter().flatten() {
            if let Some(shape) = entry_shape(object, key).filter(|_| written.insert(key)) {
                body += &self.property(key, "?", &shape, &doc_lines(&shape), &inner);
            }
        }
        for Conditional { name, shapes, tags } in conditional {
            let is_new = listed.is_none() && !written.contains(name.as_str());
            let Some(entry) = entry_shape(object, name).filter(|_| is_new) else {
                continue;
            };
            let shape = match &shapes[..] {
                [] => entry,
                [only] => only.clone(),
                _ => Shape::any_of(shapes.clone()),
            };
            let lines = [doc_lines(&shape), tags.clone()].concat();
            body += &self.property(name, "?", &shape, &lines, &inner);
        }
        let others = match listed {
            Some(_) => body.is_empty().then(|| "never".to_owned()),
            None => self.other_values(object, !body.is_empty(), &inner),
        };
        if let Some(value) = others {
            if body.is_empty() && !value.contains('\n') {
                return format!("{{ [key: string]: {value} }}");
            }
            let _ = writeln!(body, "{inner}[key: string]: {value};");
        }
        format!("{{\n{body}{indent}}}")
    }

    fn property(
        &mut self,
        name: &str,
        mark: &str,
        shape: &Shape,
        doc: &[String],
        indent: &str,
    ) -> String {
        let is_word = identifier(name).trim_end_matches('_') == name.trim_end_matches('_')
            && name.is_ascii()
            && name.ends_with(|c: char| c.is_ascii_alphanumeric());
        let key = if is_word {
            name.to_owned()
        } else {
            literal(&name.into())
        };
        let (doc, value) = (comment(doc, indent), self.type_of(shape, indent));
        format!("{doc}{indent}{key}{mark}: {value};\n")
    }

    /// The type of the index signature, if the object needs one.
    fn other_values(
        &mut self,
        object: &Object,
        has_properties: bool,
        indent: &str,
    ) -> Option<String> {
        let mut members = Vec::new();
        let mut are_keys_left = true;
        for (pattern, shape) in &object.patterns {
            let value = self.annotated(shape, indent);
            if takes_every_key(pattern) {
                are_keys_left = false;
                members.push(value);
            } else {
                let tag = format!("@keyPattern {}", literal(&pattern.source().into()));
                members.push(comment(&[tag], "").replace('\n', " ") + &value);
            }
        }
        match &object.extra {
            _ if !are_keys_left => {}
            Extra::Entry(shape) => members.push(self.annotated(shape, indent)),
            Extra::Unstated if !has_properties => members.push("unknown".into()),
            Extra::Unstated | Extra::Refused => {}
        }
        if members.is_empty() {
            return (!has_properties).then(|| "never".into());
        }
        // An index signature binds the properties too. Beside them, tsc checks no other key, but a
        // model still reads what belongs there.
        if has_properties && members.last().is_some_and(|last| last != "unknown") {
            members.push("unknown".into());
        }
        Some(members.join(" | "))
    }
}
