//! A tool's error that has more than a message.

use std::fmt;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::decode::Violation;
use crate::issue::Invalid;
use crate::tools::content::{Content, Relayed};

/// A tool's error with structured data: return it as the `Err` of a tool.
///
/// The model reads the message, and then the data as JSON. Any `std` error converts into one, as
/// do anyhow's errors and strings, so `?` works. One that was converted from a [`Violation`] is
/// reported as invalid arguments.
///
/// A `Failure` is what the tool returns, and [`Outcome::Failed`](crate::Outcome::Failed) is the
/// outcome that holds it. An error of any other type becomes
/// [`Outcome::ToolError`](crate::Outcome::ToolError), which keeps only its text.
///
/// ```
/// use contract_core::{Failure, tool};
/// use serde_json::json;
///
/// /// Book a seat.
/// #[tool]
/// fn book(seat: u8) -> Result<(), Failure> {
///     Err(Failure::new(format!("Seat {seat} is taken.")).with_data(json!({"free": [4, 9]})))
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "isError", alias = "ModelRetry", alias = "ErrorData")]
pub struct Failure {
    pub(super) message: String,
    /// Boxed, as a `Failure` is the `Err` of a `Result`, and most have a message alone.
    pub(crate) details: Option<Box<FailureDetails>>,
    /// The tool lists an output schema, which the failure's data does not follow.
    pub(crate) is_beside_schema: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FailureDetails {
    pub data: Option<Value>,
    pub content: Vec<Content>,
    pub meta: Map<String, Value>,
    /// What the model reads in place of the message and the data.
    pub text: Option<String>,
    /// The line on unknown keys, which is also the last piece of `content`.
    pub note: Option<String>,
    /// Set for an error that an MCP server sent, whose message is the text of its content.
    pub relayed: Option<Relayed>,
    /// Set for an error that was converted from a `Violation`.
    pub invalid_arguments: Option<Invalid>,
}

impl Failure {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: format!("{message:#}"),
            details: None,
            is_beside_schema: false,
        }
    }

    /// Adds data that the model or a program can act on.
    #[must_use]
    pub fn with_data(mut self, data: impl Into<Value>) -> Self {
        self.details.get_or_insert_default().data = Some(data.into());
        self
    }

    /// Adds content after the message. An MCP client gets it as it is. Other providers take only
    /// text in an error, and get its text or a line that names it.
    #[must_use]
    pub fn with(mut self, content: Content) -> Self {
        self.details.get_or_insert_default().content.push(content);
        self
    }

    /// Adds an entry to MCP's `_meta`, which is for the client. No model is shown it.
    #[must_use]
    pub fn with_meta(mut self, key: &str, value: impl Into<Value>) -> Self {
        let meta = &mut self.details.get_or_insert_default().meta;
        meta.insert(key.to_owned(), value.into());
        self
    }

    /// The data.
    pub fn data(&self) -> Option<&Value> {
        self.details.as_ref()?.data.as_ref()
    }

    /// The content that comes after the message.
    pub fn content(&self) -> &[Content] {
        self.details
            .as_ref()
            .map_or(&[], |details| &details.content)
    }

    /// MCP's `_meta`, which is for the client and not for the model.
    pub fn meta(&self) -> &Map<String, Value> {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.details.as_ref().map_or(&NONE, |details| &details.meta)
    }

    pub(crate) fn relayed(&self) -> Option<Relayed> {
        self.details.as_ref()?.relayed
    }

    /// The text that was set in place of the message and the data.
    pub(crate) fn replaced_text(&self) -> Option<&str> {
        self.details.as_ref()?.text.as_deref()
    }

    /// What the model reads before the content. `None` if the content says it all.
    pub(crate) fn lead(&self) -> Option<String> {
        if let Some(text) = self.replaced_text() {
            return Some(text.to_owned());
        }
        let lead = match self.relayed() {
            None => format!("{self:#}"),
            Some(Relayed::ValueBesideContent) => self.data()?.to_string(),
            Some(Relayed::ContentOnly | Relayed::ValueInContent) => return None,
        };
        Some(lead).filter(|lead| !lead.is_empty())
    }

    pub(super) fn text(&self) -> String {
        let text = super::output::joined_text(self.lead(), self.content());
        if text.is_empty() {
            return "The tool failed.".into();
        }
        text
    }
}

/// The message alone; `{:#}` adds the data.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.data() {
            Some(data) if f.alternate() => write!(f, "{}\n{data}", self.message),
            _ => f.write_str(&self.message),
        }
    }
}

impl<'a, E: fmt::Display + Into<Box<dyn std::error::Error + 'a>>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl From<Violation> for Failure {
    fn from(violation: Violation) -> Self {
        let mut failure = Self::new(&violation);
        failure.details.get_or_insert_default().invalid_arguments = Some(violation.to_invalid());
        failure
    }
}
