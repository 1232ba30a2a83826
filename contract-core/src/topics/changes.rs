//! What changed between two versions of a contract, and whom the change breaks.

pub use crate::schema::{Change, Diff, Impact, Side};
