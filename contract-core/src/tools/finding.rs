//! What linting or reading a listing has to say about a tool.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::issue::printable;

/// How much a [`Finding`] matters. The worst sorts first.
///
/// ```
/// use contract_core::{Catalog, Severity};
///
/// let listing = serde_json::json!([{"name": "ping", "inputSchema": {"type": "object"}}]);
/// let findings = Catalog::lint(&listing, None)?;
/// assert!(findings.iter().all(|finding| finding.severity() != Severity::Error));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// A provider or client refuses the tool.
    Error,
    /// A provider drops part of the tool, or a model is likely to misuse it.
    Warning,
    /// The tool works, but could be described better.
    Note,
}

impl Severity {
    /// The severity as it is serialised: `error`, `warning` or `note`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Something to know about one tool of a listing: from [`Catalog::lint`](crate::Catalog::lint), or
/// from [reading it](crate::Catalog::findings).
///
/// A finding is about a tool's definition. An [`Issue`](crate::Issue) is about one value that was
/// sent, and a [`Loss`](crate::Loss) is what a provider's format could not express.
///
/// ```
/// use contract_core::{Catalog, Severity};
///
/// let undescribed = serde_json::json!([{"name": "ping", "inputSchema": {"type": "object"}}]);
/// let finding = &Catalog::lint(&undescribed, None)?[0];
/// assert_eq!((finding.tool(), finding.severity()), ("ping", Severity::Warning));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "diagnostic", alias = "lint")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    tool: String,
    path: String,
    severity: Severity,
    message: String,
}

impl Finding {
    pub(crate) fn new(
        tool: &str,
        path: &str,
        severity: Severity,
        message: impl Into<String>,
    ) -> Self {
        Self {
            tool: tool.to_owned(),
            path: path.to_owned(),
            severity,
            message: message.into(),
        }
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Where in the arguments, as a JSON Pointer with `*` for any item or entry.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{} {}", self.tool, self.path);
        write!(
            f,
            "{}: {}: {}",
            self.severity.as_str(),
            printable(place.trim_end(), 300),
            printable(&self.message, 800)
        )
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(4))?;
        let entries = [
            ("tool", self.tool()),
            ("path", self.path()),
            ("severity", self.severity.as_str()),
            ("message", self.message()),
        ];
        entries
            .iter()
            .try_for_each(|(key, text)| map.serialize_entry(key, text))?;
        map.end()
    }
}
