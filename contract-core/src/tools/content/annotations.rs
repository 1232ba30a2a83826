//! What an MCP client is told about a piece of content: whom it is for, and how much it matters.

use serde_json::{Value, json};

use super::Content;

/// Whom a piece of [`Content`] is meant for.
///
/// ```
/// use contract_core::{Audience, Content, tool};
///
/// /// Run the tests.
/// #[tool]
/// fn test() -> Vec<Content> {
///     vec![
///         Content::text("2 failed").with_audience(Audience::Model),
///         Content::text("The whole log: …").with_audience(Audience::User).with_priority(0.0),
///     ]
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "Role", alias = "Annotations")]
pub enum Audience {
    /// The person and the model.
    #[default]
    Both,
    /// The person alone. An MCP client gets such content, and no model's provider does.
    User,
    /// The model alone, which MCP calls the assistant.
    Model,
}

/// Annotations, for an MCP client.
impl Content {
    /// Says whom the content is meant for.
    #[must_use]
    pub fn with_audience(self, audience: Audience) -> Self {
        let roles = match audience {
            Audience::Both => json!(["user", "assistant"]),
            Audience::User => json!(["user"]),
            Audience::Model => json!(["assistant"]),
        };
        self.with_field("annotations", "audience", roles)
    }

    /// Says how much the content matters, from 0 (optional) to 1 (required). Clients refuse any
    /// other number, so a priority outside that range is clamped to it, and NaN is ignored.
    #[must_use]
    pub fn with_priority(self, priority: f64) -> Self {
        if priority.is_nan() {
            return self;
        }
        self.with_field("annotations", "priority", priority.clamp(0.0, 1.0).into())
    }

    /// Adds an entry to the block's own `_meta`. No model is shown it.
    #[must_use]
    pub fn with_meta(self, key: &str, value: impl Into<Value>) -> Self {
        self.with_field("_meta", key, value.into())
    }

    /// Whom the content is meant for.
    pub fn audience(&self) -> Audience {
        let annotations = self.fields.get("annotations");
        let roles = annotations.and_then(|all| all["audience"].as_array());
        let has = |role: &str| roles.is_some_and(|roles| roles.iter().any(|it| it == role));
        match (has("user"), has("assistant")) {
            (true, false) => Audience::User,
            (false, true) => Audience::Model,
            _ => Audience::Both,
        }
    }

    pub(crate) fn is_for_model(&self) -> bool {
        self.audience() != Audience::User
    }

    /// Sets `key` in the object that the MCP block has under `group`.
    fn with_field(mut self, group: &str, key: &str, value: Value) -> Self {
        match self.fields.get_mut(group) {
            Some(Value::Object(entries)) => entries.insert(key.to_owned(), value),
            _ => self.fields.insert(group.to_owned(), json!({key: value})),
        };
        self
    }
}
