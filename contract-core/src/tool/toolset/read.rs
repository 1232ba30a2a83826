//! Reads a response with what a toolset knows: its names, and its namespace.

use serde_json::Value;

use super::Toolset;
use crate::provider::Dialect;
use crate::turn::{KnownTools, ResponseError, Turn};

/// How a toolset reads responses.
#[derive(Clone, Default)]
pub(super) struct ReadSettings {
    namespace: Option<String>,
}

/// Reading a model's turn.
impl<C: ?Sized> Toolset<C> {
    /// Says that you list these tools in this namespace of OpenAI's Responses API. Only calls in
    /// it are then ours; without this, only calls in none.
    #[must_use]
    pub fn with_namespace(mut self, namespace: &str) -> Self {
        self.settings.reading.namespace = Some(namespace.to_owned());
        self
    }

    pub(in crate::tool) fn names(&self) -> KnownTools<'_> {
        KnownTools {
            catalog: Some(&self.catalog),
            namespace: self.settings.reading.namespace.as_deref(),
        }
    }

    /// [`Dialect::read`], with this set's [namespace](Self::with_namespace).
    ///
    /// # Errors
    /// If `response` is not one of that provider's.
    pub fn read(&self, dialect: Dialect, response: &Value) -> Result<Turn, ResponseError> {
        dialect.read_for(response, &self.names())
    }
}
