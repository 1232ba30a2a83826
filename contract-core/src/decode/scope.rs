//! The larger schema that a subschema is part of.
//!
//! `{"required": ["end"]}` under an `if` knows nothing of the properties beside it. On its own it
//! would call them stray, rename them, and have no words for what `end` is.

use std::cell::OnceCell;

use crate::shape::{NodeKind, Place, Shape};

pub(super) enum ScopeStep {
    /// A shape whose assertions are being applied.
    Owner(Shape),
    Key(String),
    Index(usize),
}

/// The way from the outermost shape with assertions to the value at hand; mostly empty. Each step
/// keeps the place that it leads to, once that has been asked for.
#[derive(Default)]
pub(super) struct Scope(Vec<(ScopeStep, OnceCell<Place>)>);

impl Scope {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, step: ScopeStep) {
        self.0.push((step, OnceCell::new()));
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// Whether the value at hand is read by an assertion of an object that declares `key`. This
    /// answers the usual case of [`Place::has_use_for`] without building a place.
    pub fn owner_declares(&self, key: &str) -> bool {
        let mut owners = self.0.iter().rev().map_while(|(step, _)| match step {
            ScopeStep::Owner(owner) => Some(owner.kind()),
            _ => None,
        });
        owners.any(|kind| matches!(kind, NodeKind::Object(object) if object.find(key).is_some()))
    }

    /// What the shapes around say of the value at hand.
    pub fn place(&self) -> Place {
        let outside = Place::default();
        let place = self.0.iter().fold(&outside, |around, (step, place)| {
            place.get_or_init(|| match step {
                ScopeStep::Owner(shape) => around.clone().with(shape),
                ScopeStep::Key(key) => around.entry(key),
                ScopeStep::Index(index) => around.item(*index),
            })
        });
        place.clone()
    }
}
