//! Shapes to and from other notations: JSON Schema and TypeScript; and what changed between two.

mod diff;
mod export;
mod import;
mod narrow;
mod sample;
mod typescript;

use std::fmt;

use crate::shape::Shape;

pub use diff::{Change, Diff, Impact, Side};
pub(crate) use export::*;
pub(crate) use typescript::*;

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shape({})", self.to_schema())
    }
}
