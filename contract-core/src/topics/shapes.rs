//! Contracts that are built, or imported from JSON Schema, at run time.
//!
//! ```
//! use contract_core::Shape;
//!
//! let built = Shape::object([("guests", Shape::integer().minimum(1).default(2))]);
//! assert_eq!(built.decode("{}")?["guests"], 2);
//!
//! let imported = Shape::from_schema(&built.to_schema())?;
//! assert!(imported.decode(r#"{"guests": 0}"#).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Shape`] decodes to a `serde_json::Value`, with the same issues as a derived type would give.

pub use crate::shape::{Bound, Class, Context, Shape, ShapeError};
