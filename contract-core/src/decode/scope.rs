//! The larger schema that a subschema is part of.
//!
//! `{"required": ["end"]}` under an `if` knows nothing of the properties beside it. On its own it
//! would call them stray, rename them, and have no words for what `end` is.

use crate::shape::{NodeKind, Place, Shape};

pub(super) enum ScopeStep {
    /// A shape whose assertions are being applied.
    Owner(Shape),
    Key(String),
    Index(usize),
}

/// The way from the outermost shape with assertions to the value at hand; mostly empty.
#[derive(Default)]
pub(super) struct Scope(pub Vec<ScopeStep>);

impl Scope {
    /// Whether the value at hand is read by an assertion of an object that declares `key`. This
    /// answers the usual case of [`Place::has_use_for`] without building a place.
    pub fn owner_declares(&self, key: &str) -> bool {
        let mut owners = self.0.iter().rev().map_while(|step| match step {
            ScopeStep::Owner(owner) => Some(owner.kind()),
            _ => None,
        });
        owners.any(|kind| matches!(kind, NodeKind::Object(object) if object.find(key).is_some()))
    }

    /// What the shapes around say of the value at hand.
    pub fn place(&self) -> Place {
        self.0
            .iter()
            .fold(Place::default(), |place, scope_step| match scope_step {
                ScopeStep::Owner(shape) => place.with(shape),
                ScopeStep::Key(key) => place.entry(key),
                ScopeStep::Index(index) => place.item(*index),
            })
    }
}
