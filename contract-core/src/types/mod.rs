//! Contracts for the types of std, serde_json and the optional crates.

mod collections;
mod external;
#[cfg(feature = "schemars")]
pub(crate) mod foreign;
mod scalars;
mod text;
mod wrappers;
