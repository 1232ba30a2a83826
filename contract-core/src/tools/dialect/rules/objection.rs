//! What a check of a schema is given, and what it reports.

use serde_json::Value;

use super::walk::SchemaPosition;
use crate::export::Subset;
use crate::tools::dialect::Dialect;
use crate::tools::finding::Severity;

/// Finds the faults of one subschema.
pub(crate) type SchemaCheck = fn(&Subschema<'_>) -> Vec<Objection>;

/// One subschema of a [`SchemaReview`].
pub(crate) struct Subschema<'a> {
    pub dialect: Dialect,
    /// The subset that the provider requires of the schema.
    pub subset: &'static Subset,
    /// Strict mode's subset, if the entry does not say whether it is strict.
    pub stricter: Option<&'static Subset>,
    pub root: &'a Value,
    pub schema: &'a Value,
    pub pointer: &'a str,
    pub position: SchemaPosition,
}

impl Subschema<'_> {
    pub fn is_root(&self) -> bool {
        self.pointer.is_empty()
    }

    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        let entries = self.schema.as_object().into_iter().flatten();
        entries.map(|(keyword, _)| keyword.as_str())
    }
}

/// What a provider would do with a part of a tool.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Objection {
    pub path: String,
    pub is_certain: bool,
    /// The message, after the providers' names.
    pub predicate: String,
}

impl Objection {
    pub fn refused(what: impl AsRef<str>) -> Self {
        Self {
            path: String::new(),
            is_certain: true,
            predicate: format!("may refuse {}", what.as_ref()),
        }
    }

    pub fn refused_if(is_refused: bool, what: &str) -> Vec<Self> {
        Vec::from_iter(is_refused.then(|| Self::refused(what)))
    }

    /// Refused only in some mode, or only according to some sources.
    pub fn doubted(what: impl AsRef<str>) -> Self {
        Self {
            is_certain: false,
            ..Self::refused(what)
        }
    }

    /// Accepted, but with another meaning.
    pub fn misread(what: impl AsRef<str>) -> Self {
        Self {
            path: String::new(),
            is_certain: false,
            predicate: format!("may misread {}", what.as_ref()),
        }
    }

    /// The same fault, under `path`.
    pub fn at(mut self, path: &str) -> Self {
        self.path.insert_str(0, path);
        self
    }

    pub fn severity(&self) -> Severity {
        if self.is_certain {
            Severity::Error
        } else {
            Severity::Warning
        }
    }
}
