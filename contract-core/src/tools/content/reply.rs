//! A tool's value, with content and metadata beside it.

use serde_json::{Map, Value};

use super::Content;
use crate::issue::{Invalid, Path};

/// A result that is checked as a `T`, with more beside it. The output schema is `T`'s.
///
/// A tool returns a `Reply`. Its caller gets an [`Output`](crate::Output), once the value has been
/// checked.
///
/// ```
/// use contract_core::{Content, Contract, Reply, tool};
///
/// #[derive(Contract, serde::Serialize)]
/// struct Sales { total: u32 }
///
/// /// Sum up the sales.
/// #[tool(read_only)]
/// fn sales() -> Reply<Sales> {
///     Reply::new(Sales { total: 7 })
///         .with_text("Seven were sold.")
///         .with(Content::link("file:///sales.csv", "All sales", Some("text/csv")))
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias = "CallToolResult", alias = "ToolReturn")]
pub struct Reply<T> {
    pub(crate) value: T,
    pub(crate) extras: Extras,
}

/// What stands beside a result's value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extras {
    pub content: Vec<Content>,
    /// What the model reads in place of the value.
    pub text: Option<String>,
    pub meta: Map<String, Value>,
    /// The unknown keys that were skipped in the arguments.
    pub ignored: Vec<Path>,
    /// The line on unknown keys, which is also the last piece of `content`.
    pub note: Option<String>,
    /// How the value breaks the tool's output contract, if it is passed on all the same.
    pub broken_contract: Option<Invalid>,
    /// Set for a result that an MCP server sent, which is passed on to a client as it came.
    pub relayed: Option<Relayed>,
}

/// What an MCP server's result had as `structuredContent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relayed {
    /// Nothing: the content is the whole result.
    ContentOnly,
    /// A value that the content repeats, so the model reads only the content.
    ValueInContent,
    /// A value that says more than the content, so the model reads both.
    ValueBesideContent,
}

impl<T> Reply<T> {
    /// The value alone.
    pub fn new(value: T) -> Self {
        Self {
            value,
            extras: Extras::default(),
        }
    }

    /// Adds content after the value.
    pub fn with(mut self, content: Content) -> Self {
        self.extras.content.push(content);
        self
    }

    /// Gives the model this text in place of the value. An MCP client still gets the value.
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.extras.text = Some(text.into());
        self
    }

    /// Adds an entry to MCP's `_meta`, which is for the client. No model is shown it.
    pub fn with_meta(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.extras.meta.insert(key.to_owned(), value.into());
        self
    }
}

impl<T> From<T> for Reply<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}
