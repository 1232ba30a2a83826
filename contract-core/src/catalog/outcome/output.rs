use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::catalog::{Content, Extras};

/// How an output is sent, which follows from its shape and not from the value at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Unstated,
    Nothing,
    Text,
    Object,
    /// Structured, but not always an object.
    Other,
}

/// A tool's checked result.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub(crate) value: Value,
    pub(crate) form: Form,
    /// Boxed, as most results have none, and an outcome is moved several times.
    pub(crate) extras: Option<Box<Extras>>,
}

impl Output {
    pub(crate) fn new(value: Value, extras: Extras) -> Self {
        let extras = (extras != Extras::default()).then(|| Box::new(extras));
        Self {
            value,
            form: Form::Unstated,
            extras,
        }
    }

    pub(crate) fn plain(value: Value) -> Self {
        Self {
            value,
            form: Form::Unstated,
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

    /// What is for the client and not for the model.
    pub fn meta(&self) -> &Map<String, Value> {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.extras.as_ref().map_or(&NONE, |extras| &extras.meta)
    }

    /// All of it as text: the [lead](Self::lead), then the [words](Content::words) of its content.
    pub fn text(&self) -> String {
        match (self.lead(), self.content()) {
            (Some(lead), []) => lead,
            (lead, content) => {
                Vec::from_iter(lead.into_iter().chain(content.iter().map(Content::words)))
                    .join("\n")
            }
        }
    }

    /// What the model reads before the content: plain text as it is, anything else as JSON, and
    /// `Done.` for `()`; or the text that was given in their place. `None` for content alone.
    pub fn lead(&self) -> Option<String> {
        if let Some(text) = self.extras.as_ref().and_then(|extras| extras.text.as_ref()) {
            return Some(text.clone());
        }
        Some(match (self.form, &self.value) {
            (Form::Nothing | Form::Unstated, Value::Null) if !self.content().is_empty() => {
                return None;
            }
            (Form::Nothing, _) => "Done.".into(),
            (Form::Text | Form::Unstated, Value::String(text)) => text.clone(),
            (_, value) => serde_json::to_string(value).unwrap_or_default(),
        })
    }

    /// Whether the tool's definition has an output schema that this satisfies.
    pub fn is_structured(&self) -> bool {
        matches!(self.form, Form::Object | Form::Other)
    }

    /// Whether the model may be given the value itself: no other text stands for it, and it was
    /// not cut.
    pub fn speaks_for_itself(&self) -> bool {
        self.extras
            .as_ref()
            .is_none_or(|extras| extras.text.is_none())
    }
}
