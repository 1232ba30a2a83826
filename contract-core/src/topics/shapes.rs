//! Contracts that are built, or imported from JSON Schema, at run time.

pub use crate::shape::{Bound, Class, Context, Shape, ShapeError};
