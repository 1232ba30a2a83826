//! Tools, and the set that calls them.

mod handler;
mod snapshot;
mod toolset;
#[doc(hidden)]
pub(crate) mod typed;

pub use handler::Tool;
pub use toolset::Toolset;
