//! Tools as a provider or an MCP client is told of them.

pub use crate::catalog::{Catalog, CatalogError, Definition, Finding, Hints, Severity};
pub use crate::listing::{Listed, Listing, Loss};
pub use crate::provider::{Dialect, McpRevision, UnknownDialect};
