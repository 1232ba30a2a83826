//! Shapes to and from other notations: JSON Schema and TypeScript; and what changed between two.

mod diff;
mod export;
mod import;
mod narrow;
mod sample;
mod typescript;

pub use diff::{Change, Diff, Impact, Side};
pub(crate) use export::*;
pub(crate) use typescript::*;
