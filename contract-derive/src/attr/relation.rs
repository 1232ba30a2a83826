//! `requires = field` and `conflicts_with = field`.

use proc_macro2::TokenStream;
use syn::{Ident, Result};

use super::Entry;

/// A rule between a field and another of the same struct or variant.
pub struct Relation {
    pub is_conflict: bool,
    /// The Rust name of the other field.
    pub other: Ident,
    /// The other field's key on the wire, which `check` fills in.
    pub other_key: String,
    pub tokens: TokenStream,
}

impl Relation {
    pub const KEYS: &[&str] = &["requires", "conflicts_with"];

    pub fn parse(entry: &Entry) -> Result<Self> {
        Ok(Self {
            is_conflict: entry.key == "conflicts_with",
            other: entry.path_or_type("field")?,
            other_key: String::new(),
            tokens: entry.tokens.clone(),
        })
    }
}
