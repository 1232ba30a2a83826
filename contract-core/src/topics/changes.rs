//! What changed between two versions of a contract, and whom the change breaks.
//!
//! ```
//! use contract_core::{Catalog, Diff};
//! use serde_json::json;
//!
//! let listing = |max: u32| {
//!     let input = json!({"type": "object", "properties": {"limit": {"type": "integer", "maximum": max}}});
//!     Catalog::from_listing(&json!([{"name": "search", "inputSchema": input}]))
//! };
//! let diff = Diff::of_catalogs(&listing(100)?, &listing(50)?);
//! assert!(diff.is_breaking());
//! assert_eq!(diff.changes()[0].witness(), Some(&json!({"limit": 100})));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Inputs may only widen, and outputs may only narrow. A [`Diff`] lists each [`Change`] with its
//! [`Impact`], and where it can, with a witness: a value that shows the break.
//!
//! In a test, [`Toolset::assert_compatible`](crate::Toolset::assert_compatible) compares a toolset
//! with its saved listing. The command `contract diff` compares two saved listings.

pub use crate::schema::{Change, Diff, Impact, Side};
