//! The default of a derived type's field: whether it may be used, and whether it may be published.

use std::collections::HashSet;

use serde_json::Value;

use super::derived::has_unknown;
use super::{NodeKind, Shape};

/// What generated code has found out about a default, by making it.
pub struct FieldDefault {
    /// The value as it would be sent, if that is known.
    pub encoded: Option<Value>,
    /// The `validate` functions of the field, and those inside its value, take it.
    pub is_valid: bool,
    pub written: Written,
}

/// What serde writes for a default. schemars publishes only that, and authors rely on it to keep
/// a key or a password out of the schema.
pub enum Written {
    As(Value),
    /// The field is skipped.
    Never,
    /// The type has no `Serialize`, and the default is a `#[contract]` key, which asks to publish it.
    Unasked,
}

impl Written {
    /// For a `#[serde(default)]`. `value` is `None` for a type that has no `Serialize`.
    pub fn of_serde_default(value: Option<Value>) -> Self {
        Self::As(value.unwrap_or_default())
    }

    pub fn of_contract_default(value: Option<Value>) -> Self {
        value.map_or(Self::Unasked, Self::As)
    }
}

impl FieldDefault {
    /// Whether the default keeps the rules of `shape`, as far as can be told.
    pub(super) fn keeps_rules_of(&self, shape: &Shape) -> bool {
        let rules = shape.node.converted.as_ref().unwrap_or(shape);
        let is_broken = |value| rules.resolved().refuses_default(value);
        self.is_valid && !self.encoded.as_ref().is_some_and(is_broken)
    }

    /// `shape` with this default. `again` is the same default made once more.
    pub(super) fn added_to(self, shape: Shape, again: &Self, omits_none: bool) -> Shape {
        // A default that differs from call to call, such as a fresh id, has no value to give.
        let is_fixed = |value: &Value| !has_unknown(value) && Some(value) == again.encoded.as_ref();
        let value = self.encoded.filter(is_fixed);
        match value.filter(|value| !(omits_none && value.is_null())) {
            Some(value) if !may_publish(&value, &self.written, &shape) => shape.edit(|node| {
                (node.notes.default, node.secret_default) = (None, Some(value));
            }),
            value => shape.with_default(value),
        }
    }
}

impl Shape {
    /// Whether a Rust type's default, as JSON, is known to break a rule.
    pub(crate) fn refuses_default(&self, default: &Value) -> bool {
        let broken = without_links(self).broken_rules(default);
        broken.is_some_and(|issues| !issues.is_empty())
    }
}

/// Links may be unfinished while a type is described, and would then refuse every value.
fn without_links(shape: &Shape) -> Shape {
    if !shape.has_links() {
        return shape.clone();
    }
    shape.clone().edit(|node| {
        if let NodeKind::Link(_) = node.kind {
            node.kind = NodeKind::Any;
        }
        for child in node.children_mut() {
            *child = without_links(child);
        }
    })
}

/// Whether `default` has no string or number but those that serde writes or the schema lists.
fn may_publish(default: &Value, written: &Written, shape: &Shape) -> bool {
    let mut unshown = scalars(default);
    let mut hidden_inside = HashSet::new();
    shape.for_each_node(&mut |_, inner| {
        if let NodeKind::Enum(members) = inner.kind() {
            for text in members.values.iter().flat_map(scalars) {
                unshown.remove(&text);
            }
        }
        hidden_inside.extend(inner.node.secret_default.iter().flat_map(scalars));
    });
    match written {
        Written::Never => false,
        Written::As(written) => unshown.is_subset(&scalars(written)),
        Written::Unasked => unshown.is_disjoint(&hidden_inside),
    }
}

/// The strings and numbers in `value`, as text. Serde widens an `f32`, so floats are rounded.
fn scalars(value: &Value) -> HashSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(entries) => entries.values().flat_map(scalars).collect(),
        Value::String(text) => [text.clone()].into(),
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => [format!("{float:.4e}")].into(),
            None => [number.to_string()].into(),
        },
        Value::Null | Value::Bool(_) => HashSet::new(),
    }
}
