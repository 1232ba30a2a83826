//! What a tool returned, once it has been checked.

use std::fmt;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::shape::MASK;
use crate::tools::content::{Content, Extras, Relayed};

/// How an output is sent. This follows from the tool's output shape, and not from the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The tool has no output shape.
    Unstated,
    /// The tool returns `()`, or content alone.
    Nothing,
    /// A string, which is sent as plain text.
    Text,
    /// Structured, and always an object.
    Object,
    /// Structured, but not always an object.
    Other,
}

/// A tool's checked result, as [`Outcome::Success`](crate::Outcome::Success) holds it.
///
/// ```
/// use contract_core::{Content, Outcome, Reply};
/// use serde_json::json;
///
/// let outcome = Outcome::success(Reply::new(json!({"sold": 7})).with(Content::text("A good day.")));
/// let output = outcome.output().unwrap();
/// assert_eq!(output.value()["sold"], 7);
/// assert_eq!(output.text(), "{\"sold\":7}\nA good day.");
/// ```
#[derive(Clone, PartialEq)]
#[doc(alias = "structuredContent")]
pub struct Output {
    pub(crate) value: Value,
    pub(crate) form: Form,
    /// Whether the tool's output has a `secret` part, which `Debug` must not show.
    pub(crate) holds_secret: bool,
    /// Boxed, as most results have none, and an outcome is moved several times.
    pub(crate) extras: Option<Box<Extras>>,
}

impl Output {
    pub(crate) fn new(value: Value, extras: Extras) -> Self {
        let extras = (extras != Extras::default()).then(|| Box::new(extras));
        Self {
            value,
            form: Form::Unstated,
            holds_secret: false,
            extras,
        }
    }

    pub(crate) fn plain(value: Value) -> Self {
        Self {
            value,
            form: Form::Unstated,
            holds_secret: false,
            extras: None,
        }
    }

    /// The result as JSON: a string for plain text, and `null` for `()` or content alone.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The content that comes after the value.
    pub fn content(&self) -> &[Content] {
        self.extras.as_ref().map_or(&[], |extras| &extras.content)
    }

    /// MCP's `_meta`, which is for the client and not for the model.
    pub fn meta(&self) -> &Map<String, Value> {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.extras.as_ref().map_or(&NONE, |extras| &extras.meta)
    }

    /// What a model that takes only text reads: the value, then the content that is meant for it.
    pub fn text(&self) -> String {
        joined_text(self.lead(), self.content())
    }

    /// What the model reads before the content: plain text as it is, anything else as JSON, and
    /// `Done.` for `()`; or the text that was given in their place. `None` for content alone.
    pub(crate) fn lead(&self) -> Option<String> {
        if let Some(text) = self.replaced_text() {
            return Some(text.to_owned());
        }
        let has_content = self.content().iter().any(Content::is_for_model);
        Some(match (self.relayed(), self.form, &self.value) {
            (Some(Relayed::ContentOnly | Relayed::ValueInContent), ..)
            | (None, Form::Nothing | Form::Unstated, Value::Null)
                if has_content =>
            {
                return None;
            }
            (Some(Relayed::ContentOnly), ..) | (None, Form::Nothing, _) => "Done.".into(),
            (None, Form::Text | Form::Unstated, Value::String(text)) => text.clone(),
            (.., value) => serde_json::to_string(value).unwrap_or_default(),
        })
    }

    /// Whether the value is structured content: the tool has an output schema that the value
    /// satisfies, or an MCP server sent the value as `structuredContent`.
    pub(crate) fn is_structured(&self) -> bool {
        match self.relayed() {
            Some(relayed) => relayed != Relayed::ContentOnly,
            None => matches!(self.form, Form::Object | Form::Other),
        }
    }

    /// Whether the model may be given the value itself: no other text stands for it, and it was
    /// not cut.
    pub(crate) fn speaks_for_itself(&self) -> bool {
        self.replaced_text().is_none()
            && matches!(self.relayed(), None | Some(Relayed::ValueBesideContent))
    }

    pub(crate) fn relayed(&self) -> Option<Relayed> {
        self.extras.as_ref()?.relayed
    }

    /// Whether a hook has put a text in the place of the whole result, so that there is no value.
    pub(crate) fn is_replaced(&self) -> bool {
        self.relayed() == Some(Relayed::ContentOnly) && self.replaced_text().is_some()
    }

    /// The text that was set in place of the value.
    pub(crate) fn replaced_text(&self) -> Option<&str> {
        self.extras.as_ref()?.text.as_deref()
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Output");
        if self.holds_secret {
            return output.field("value", &MASK).finish_non_exhaustive();
        }
        output.field("value", &self.value).field("form", &self.form);
        output.field("extras", &self.extras).finish()
    }
}

/// Joins `lead` and the text of each piece of content meant for the model, with line breaks.
pub(super) fn joined_text(lead: Option<String>, content: &[Content]) -> String {
    if content.is_empty() {
        return lead.unwrap_or_default();
    }
    let shown = content.iter().filter(|content| content.is_for_model());
    lead.into_iter()
        .chain(shown.map(Content::words))
        .collect::<Vec<_>>()
        .join("\n")
}
