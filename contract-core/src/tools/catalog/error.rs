//! Why a tool could not be read or added.

use std::fmt;

use crate::issue::quote;
use crate::shape::ShapeError;

/// Why a tool could not be read or added. This is a mistake in a definition; a mistake in a
/// call's arguments is an [`Invalid`](crate::Invalid).
///
/// ```
/// use contract_core::{Catalog, CatalogError};
/// use serde_json::json;
///
/// let error = Catalog::from_listing(&json!([{"name": "wait"}, {"name": "wait"}])).unwrap_err();
/// assert_eq!(error, CatalogError::DuplicateName("wait".into()));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CatalogError {
    /// The JSON is no tool listing; the text says why.
    Malformed(String),
    /// Two tools have this name.
    DuplicateName(String),
    /// No tool has this name.
    UnknownName(String),
    /// This tool's input is not an object.
    InputNotObject(String),
    /// A tool's schema cannot be enforced.
    #[non_exhaustive]
    Schema {
        /// The tool's name.
        tool: String,
        /// The keyword at fault, and its place.
        cause: ShapeError,
    },
    /// An entry of a listing has no name, or parameters in a form that is not understood.
    #[non_exhaustive]
    Unreadable {
        /// The tool's name, or else its place, such as `number 2`.
        tool: String,
        /// What is wrong with the entry.
        cause: String,
    },
}

impl CatalogError {
    /// The tool at fault, unless the listing as a whole is.
    pub fn tool(&self) -> Option<&str> {
        match self {
            Self::Malformed(_) => None,
            Self::DuplicateName(tool)
            | Self::UnknownName(tool)
            | Self::InputNotObject(tool)
            | Self::Schema { tool, .. }
            | Self::Unreadable { tool, .. } => Some(tool),
        }
    }
}

impl fmt::Display for CatalogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(cause) => write!(f, "not a tool listing: {cause}"),
            Self::DuplicateName(name) => write!(f, "two tools are named {}", quote(name)),
            Self::UnknownName(name) => write!(f, "there is no tool named {}", quote(name)),
            Self::Unreadable { tool, cause } => write!(f, "tool {}: {cause}", quote(tool)),
            Self::InputNotObject(name) => {
                write!(f, "tool {}: its input must be an object", quote(name))
            }
            Self::Schema { tool, cause } => write!(f, "tool {}: {cause}", quote(tool)),
        }
    }
}

impl std::error::Error for CatalogError {}
