//! `requires` and `conflicts_with`: rules between two keys of one object.
//!
//! A key counts as given unless it is absent, is a null that means absent, or has its default. A
//! tool cannot tell those three apart, and a model often repeats a default.

use std::sync::Arc;

use serde_json::Value;

use super::{NodeKind, Property, quote};

/// What a key that is given asks of another.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Requires,
    ConflictsWith,
}

#[derive(Clone)]
pub(crate) struct Dependency {
    pub key: GivenKey,
    pub relation: Relation,
    pub other: GivenKey,
}

/// A key, and the values with which it counts as given.
#[derive(Clone)]
pub(crate) struct GivenKey {
    pub name: Arc<str>,
    pub values: GivenValues,
}

#[derive(Clone, PartialEq)]
pub(crate) enum GivenValues {
    Any,
    /// The key is a flag, which is off by default.
    True,
    AnyBut(Value),
}

impl Dependency {
    pub(super) fn new(key: &Property, relation: Relation, other: &Property) -> Self {
        let mut other = GivenKey::of(other);
        // Whoever must choose a value may choose the default.
        if relation == Relation::Requires
            && matches!(&other.values, GivenValues::AnyBut(default) if !default.is_null())
        {
            other.values = GivenValues::Any;
        }
        Self {
            key: GivenKey::of(key),
            relation,
            other,
        }
    }

    /// The rule for a model to read, such as `"start" requires "end"`.
    pub fn words(&self) -> String {
        let verb = match self.relation {
            Relation::Requires => "requires",
            Relation::ConflictsWith => "cannot be sent with",
        };
        format!("{} {verb} {}", self.key.words(), self.other.words())
    }
}

impl GivenKey {
    fn of(property: &Property) -> Self {
        let shape = &property.shape;
        let values = match &shape.notes().default {
            Some(Value::Bool(false)) if matches!(shape.kind(), NodeKind::Boolean) => {
                GivenValues::True
            }
            Some(default) => GivenValues::AnyBut(default.clone()),
            // An `Option<Value>` reads null as `None`, though its schema takes null as a value.
            None if property.is_option && shape.is_any() => GivenValues::AnyBut(Value::Null),
            None => GivenValues::Any,
        };
        Self {
            name: property.name.clone(),
            values,
        }
    }

    fn words(&self) -> String {
        match self.values {
            GivenValues::True => format!("{}: true", quote(&self.name)),
            GivenValues::Any | GivenValues::AnyBut(_) => quote(&self.name),
        }
    }
}
