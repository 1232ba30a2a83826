//! Dialects as words, for flags and configuration.

use std::fmt;
use std::str::FromStr;

use super::{Dialect, McpRevision};
use crate::issue::quote;

/// The name that [`FromStr`] reads, such as `openai-chat`; with a revision, `mcp-2025-06-18`.
impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::McpAt(revision) => f.pad(&format!("mcp-{}", revision.date())),
            _ => f.pad(self.name()),
        }
    }
}

/// ```
/// use contract_core::Dialect;
///
/// assert_eq!("openai-chat".parse(), Ok(Dialect::OpenAiChat));
/// ```
impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        let revisions = McpRevision::DATED.map(|(revision, _)| Self::McpAt(revision));
        let mut all = Self::ALL.iter().copied().chain(revisions);
        all.find(|dialect| dialect.to_string() == name)
            .ok_or_else(|| UnknownDialect(quote(name)))
    }
}

/// A name that is no [`Dialect`]'s. Its message lists the dialects.
///
/// ```
/// let error = "claude".parse::<contract_core::Dialect>().unwrap_err();
/// assert!(error.to_string().contains("anthropic"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDialect(String);

impl fmt::Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Dialect::ALL.iter().map(Dialect::to_string).collect();
        write!(
            f,
            "there is no dialect {}; choose among {}",
            self.0,
            names.join(", ")
        )
    }
}

impl std::error::Error for UnknownDialect {}
