//! Schemas that schemars made of Rust types, and that attributes of schemars give.

use contract_text::uri::{self, UriError};
use serde_json::Value;

use super::Source;
use crate::shape::{Assertion, JsonTypes, NodeKind, Rule, Shape};

impl Shape {
    /// Imports a schema that is part of a program, where a fault is the programmer's to mend.
    ///
    /// # Panics
    /// If the schema cannot be enforced.
    pub(crate) fn of_rust_type(schema: &Value, owner: &str) -> Self {
        Self::imported(schema, Source::Schemars).unwrap_or_else(|error| {
            panic!(
                "the schema of {owner} cannot be enforced: {error}; \
                 write `#[contract(wire = Type)]` on the field, with the type that is on the wire"
            )
        })
    }
}

/// schemars gives a `Url` the format `uri`, though it may have `[`, `|` and the like unescaped.
pub(super) fn is_url(text: &str) -> bool {
    matches!(uri::check(text), Ok(()) | Err(UriError::Character(_)))
        && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

/// `schema_with`: the function's schema, and the definitions that it has added to its generator.
///
/// # Panics
/// If the schema cannot be enforced.
#[must_use]
pub fn schema_with(mut schema: Value, definitions: Value) -> Shape {
    if let Value::Object(keywords) = &mut schema {
        keywords.insert("definitions".into(), definitions.clone());
        keywords.insert("$defs".into(), definitions);
    }
    Shape::of_rust_type(&schema, "a `schema_with` function")
}

/// `extend`: each keyword holds beside what `shape` says.
///
/// # Panics
/// If a keyword cannot be enforced.
#[must_use]
pub fn extended(mut shape: Shape, keywords: Value) -> Shape {
    let Value::Object(mut keywords) = keywords else {
        return shape;
    };
    keywords.retain(|keyword, value| {
        let narrowed = narrowed(&shape, keyword, value);
        narrowed.map(|narrowed| shape = narrowed).is_none()
    });
    let added = Shape::of_rust_type(&keywords.into(), "an `extend`");
    let untaken = shape.possible_types().without(added.possible_types());
    let is_implied = added.is_any() || (added.is_bare() && untaken == JsonTypes::NONE);
    let mut notes = shape.notes().clone();
    notes.overlay(added.notes());
    if shape.is_any() {
        shape = shape.edit(|node| {
            node.kind = added.kind().clone();
            node.also.clone_from(&added.node.also);
            node.targets.clone_from(&added.node.targets);
            node.nullable |= added.node.nullable;
        });
    } else if !is_implied {
        let assertion = added.edit(|node| node.notes = crate::shape::Notes::default());
        shape = shape.edit(|node| node.also.push(Assertion::All(assertion)));
    }
    shape.edit(|node| node.notes = notes)
}

/// `shape` with a keyword that it has a place for, which providers take better than an `allOf`.
fn narrowed(shape: &Shape, keyword: &str, value: &Value) -> Option<Shape> {
    let bound = || match value.as_i64() {
        Some(integer) => Some(integer.into()),
        None => value.as_f64().map(Into::into),
    };
    let count = || usize::try_from(value.as_u64()?).ok();
    let rule = match (keyword, shape.kind()) {
        ("minimum", _) => Rule::Min(bound()?),
        ("maximum", _) => Rule::Max(bound()?),
        ("minLength", NodeKind::String(_)) | ("minItems", NodeKind::Array(_)) => {
            Rule::MinLength(count()?)
        }
        ("maxLength", NodeKind::String(_)) | ("maxItems", NodeKind::Array(_)) => {
            Rule::MaxLength(count()?)
        }
        ("format", _) => Rule::Format(value.as_str()?),
        ("pattern", _) => return shape.clone().pattern(value.as_str()?).ok(),
        ("uniqueItems", _) if value == true => Rule::Unique,
        ("additionalProperties", NodeKind::Object(_)) if value == false => {
            return Some(shape.clone().strict());
        }
        _ => return None,
    };
    Some(shape.clone().with_rule(rule))
}
