use std::fmt;

use serde_json::Value;

/// A tool's error with structured data: return it as the `Err` of a tool.
///
/// The model reads the message, and then the data as JSON. Any `std` error converts into one, so
/// `?` works.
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
pub struct Failure {
    pub(super) message: String,
    pub(super) data: Option<Box<Value>>,
    /// The text for the model, where all of it would be too long.
    pub(super) capped: Option<Box<str>>,
    /// The tool lists an output schema, which this data does not follow.
    pub(crate) is_beside_schema: bool,
}

impl Failure {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: format!("{message:#}"),
            data: None,
            capped: None,
            is_beside_schema: false,
        }
    }

    /// Adds data that the model or a program can act on.
    #[must_use]
    pub fn with_data(self, data: impl Into<Value>) -> Self {
        Self {
            data: Some(Box::new(data.into())),
            ..self
        }
    }

    /// The data.
    pub fn data(&self) -> Option<&Value> {
        self.data.as_deref()
    }

    pub(super) fn text(&self) -> String {
        match (&self.capped, &self.data) {
            (Some(capped), _) => capped.to_string(),
            (None, None) if self.message.is_empty() => "The tool failed.".into(),
            (None, _) => format!("{self:#}"),
        }
    }
}

/// The message alone; `{:#}` adds the data.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Some(data) if f.alternate() => write!(f, "{}\n{data}", self.message),
            _ => f.write_str(&self.message),
        }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
