//! Rules about text that `contract-core` applies at run time and `contract-derive` at compile
//! time. They live here so that the two cannot disagree. Nothing in this crate is a stable API.

pub mod decimal;
pub mod format;
#[cfg(feature = "pattern")]
mod pattern;
pub mod spelling;
pub mod uri;

pub use format::Format;
#[cfg(feature = "pattern")]
pub use pattern::*;
