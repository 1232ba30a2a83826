//! The Model Context Protocol.

pub(crate) mod header;
pub(crate) mod result;
pub(super) mod rules;

use super::Dialect;

/// A revision of the Model Context Protocol.
///
/// ```
/// use contract_core::{Dialect, McpRevision};
///
/// let revision = McpRevision::at("2025-06-18");
/// assert!(revision < McpRevision::V2026_07_28);
/// let dialect = Dialect::McpAt(revision);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum McpRevision {
    /// Names, descriptions and input schemas.
    V2024_11_05,
    /// Adds hints.
    V2025_03_26,
    /// Adds titles, and output schemas that are objects.
    V2025_06_18,
    /// Invalid arguments are a result, not a protocol error.
    V2025_11_25,
    /// An output may be any value.
    V2026_07_28,
}

impl McpRevision {
    /// Each with its date, oldest first.
    pub(super) const DATED: [(Self, &'static str); 5] = [
        (Self::V2024_11_05, "2024-11-05"),
        (Self::V2025_03_26, "2025-03-26"),
        (Self::V2025_06_18, "2025-06-18"),
        (Self::V2025_11_25, "2025-11-25"),
        (Self::V2026_07_28, "2026-07-28"),
    ];

    /// The newest revision that is not after `date`, such as `2025-06-18`; or else the oldest.
    pub fn at(date: &str) -> Self {
        let reached = Self::DATED.into_iter().rfind(|(_, since)| *since <= date);
        reached.map_or(Self::V2024_11_05, |(revision, _)| revision)
    }

    pub(super) fn date(self) -> &'static str {
        Self::DATED[self as usize].1
    }
}

/// The key under which older revisions get an output that is not an object.
const WRAPPER: &str = "result";

pub(crate) fn revision(dialect: Dialect) -> McpRevision {
    match dialect {
        Dialect::McpAt(revision) => revision,
        _ => McpRevision::V2025_11_25,
    }
}
