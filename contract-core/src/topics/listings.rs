//! Tools as a provider or an MCP client is told of them.
//!
//! ```
//! use contract_core::prelude::*;
//!
//! /// Wait a while.
//! #[tool]
//! fn wait(#[contract(range(max = 60))] seconds: u8) {}
//!
//! let tools: Toolset = Toolset::new().with(wait_tool())?;
//! let listing = tools.listing(Dialect::Anthropic);
//! assert_eq!(listing.tools()[0]["strict"], true);
//!
//! // Anthropic's strict mode has no bounds. They move into the description, and are still enforced.
//! assert!(listing.losses().iter().any(|loss| loss.keyword() == "maximum"));
//! # Ok::<(), contract_core::CatalogError>(())
//! ```
//!
//! A [`Catalog`] holds [`Definition`]s. It is written for a [`Dialect`] as a [`Listing`], which names
//! each [`Loss`]. [`Catalog::from_listing`] reads any dialect's listing, and [`Catalog::lint`] gives
//! [`Finding`]s on one.

pub use crate::catalog::{Catalog, CatalogError, Definition, Finding, Hints, Severity};
pub use crate::listing::{Listed, Listing, ListingOptions, Loss};
pub use crate::provider::{Dialect, McpRevision, UnknownDialect};
