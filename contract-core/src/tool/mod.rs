//! Tools: their definitions, the set that calls them, and what comes of a call.

mod catalog;
mod definition;
mod handler;
mod outcome;
mod snapshot;
mod toolset;
#[doc(hidden)]
pub(crate) mod typed;

pub use catalog::{Catalog, CatalogError};
pub use definition::{Definition, Hints};
pub use handler::Tool;
pub(crate) use outcome::Form;
pub use outcome::{Outcome, Output};
pub use toolset::Toolset;
