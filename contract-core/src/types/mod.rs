//! Contracts for the types of std, `serde_json` and the optional crates.

mod bytes;
mod collections;
mod duration;
mod external;
#[cfg(feature = "schemars")]
pub(crate) mod foreign;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod local_time;
mod ranges;
mod result;
mod scalars;
mod socket;
mod text;
#[cfg(feature = "time")]
mod time_crate;
mod wrappers;

pub use bytes::Base64;
