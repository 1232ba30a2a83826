//! The larger schema that a subschema is part of.
//!
//! `{"required": ["end"]}` under an `if` knows nothing of the properties beside it. On its own it
//! would call them stray, rename them, and have no words for what `end` is.

use super::Decoder;
use crate::shape::{Place, Shape};

pub(super) enum Stride {
    /// A shape whose assertions are being applied.
    Owner(Shape),
    Key(String),
    Index(usize),
}

/// The way from the outermost shape with assertions to the value at hand; mostly empty.
#[derive(Default)]
pub(super) struct Scope(Vec<Stride>);

impl Scope {
    /// What the shapes around say of the value at hand.
    pub fn place(&self) -> Place {
        self.0
            .iter()
            .fold(Place::default(), |place, stride| match stride {
                Stride::Owner(shape) => place.with(shape),
                Stride::Key(key) => place.entry(key),
                Stride::Index(index) => place.item(*index),
            })
    }
}

impl Decoder<'_> {
    /// Runs `read` with all the parts of `owner` in view.
    pub(super) fn owned_by<T>(&mut self, owner: &Shape, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.0.push(Stride::Owner(owner.clone()));
        let result = read(self);
        self.scope.0.pop();
        result
    }

    /// Runs `read` on a child of the value at hand.
    #[inline(always)]
    pub(super) fn in_child<T>(
        &mut self,
        stride: impl FnOnce() -> Stride,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_tracked = !self.scope.0.is_empty();
        if is_tracked {
            self.scope.0.push(stride());
        }
        let result = read(self);
        if is_tracked {
            self.scope.0.pop();
        }
        result
    }
}
