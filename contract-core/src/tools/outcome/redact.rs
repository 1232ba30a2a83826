//! Takes data out of an outcome, in every form in which it would be sent.

use serde_json::{Map, Value};

use super::{Failure, Form, Outcome};
use crate::shape::{MASK, Secrets};
use crate::tools::content::{Content, ContentKind, Relayed};

/// Redaction, for a [`Hook`](crate::Hook).
impl Outcome {
    /// Lets `edit` change every JSON value and every text that a model or a client would get of a
    /// result, a tool's error or a denial.
    ///
    /// `edit` gets each value with its key, which is empty if there is none, and then the values
    /// inside it. A text comes as a string or, if it is a JSON object or array, as that. What `edit`
    /// takes out of the structured value is also masked in the texts beside it. The bytes of images,
    /// audio and files are not looked into. The new value is held to the tool's output contract.
    ///
    /// ```
    /// use contract_core::Outcome;
    /// use serde_json::json;
    ///
    /// let outcome = Outcome::success(json!({"name": "Ada", "phone": "555 0100"}));
    /// let outcome = outcome.redact(|key, value| {
    ///     if key == "phone" {
    ///         *value = "hidden".into();
    ///     }
    /// });
    /// assert_eq!(outcome.output().unwrap().value()["phone"], "hidden");
    /// ```
    pub fn redact(mut self, mut edit: impl FnMut(&str, &mut Value)) -> Self {
        let mut removed = Secrets::default();
        let before = self.structured().cloned();
        self.edit_parts(&mut edit);
        if let (Some(before), Some(after)) = (before, self.structured())
            && before != *after
        {
            let mut kept = Secrets::default();
            kept.add_scalars(after);
            removed.add_scalars(&before);
            removed.remove_all(&kept);
            if let Self::Success { output, .. } = &mut self {
                // Without its form, the value is checked again once the hook returns.
                output.form = Form::Unstated;
                output.extras.get_or_insert_default().broken_contract = None;
            }
        }
        self.for_each_text(&mut |text| {
            if as_json(text).is_none() {
                mask_text(text, &removed);
            }
        });
        self
    }

    /// Replaces a result, a tool's error or a denial with a text, such as a summary. The value, an
    /// error's data, all other text and `_meta` go. Images, audio and files stay.
    ///
    /// An MCP client refuses a success that lacks the value which the tool's output schema promises.
    /// So for a tool that lists one, it gets the text marked as an error, with a line saying that
    /// the tool ran. [`redact`](Self::redact) keeps a value.
    ///
    /// ```
    /// use contract_core::Outcome;
    /// use serde_json::json;
    ///
    /// let outcome = Outcome::success(json!({"rows": [1, 2, 3]})).with_text("Three rows.");
    /// assert_eq!(outcome.text(), "Three rows.");
    /// assert!(outcome.output().unwrap().value().is_null());
    /// ```
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        let has_bytes = |content: &Content| content.bytes().is_some();
        match &mut self {
            Self::Success { output, .. } => {
                output.value = Value::Null;
                let extras = output.extras.get_or_insert_default();
                extras.content.retain(has_bytes);
                extras.meta.clear();
                extras.broken_contract = None;
                (extras.text, extras.relayed) = (Some(text.into()), Some(Relayed::ContentOnly));
            }
            Self::Failed(failure) => {
                let media = failure.content().iter().filter(|it| has_bytes(it)).cloned();
                *failure = media.fold(Failure::new(text.into()), Failure::with);
            }
            Self::ToolError(message) | Self::Denied(message) => *message = text.into(),
            _ => {}
        }
        self
    }

    /// Masks `secrets` in whatever a tool or a hook wrote about a call that did not succeed.
    pub(crate) fn mask_in_error(&mut self, secrets: &Secrets) {
        match self {
            Self::Success { .. } => {}
            Self::Panic(message) => mask_text(message, secrets),
            Self::InvalidArguments(invalid) => {
                for issue in &mut invalid.issues {
                    if let Some(masked) = secrets.masked(&issue.expected) {
                        issue.expected = masked.into();
                    }
                    issue.path = issue.path.masked(secrets);
                }
            }
            _ => {
                // A secret may itself be JSON, so texts are searched whole before they are parsed.
                self.for_each_text(&mut |text| {
                    if as_json(text).is_some() {
                        mask_text(text, secrets);
                    }
                });
                self.edit_parts(&mut |_, value| mask_value(value, secrets));
            }
        }
    }

    /// The value of a success, or the data of an error.
    fn structured(&self) -> Option<&Value> {
        match self {
            Self::Success { output, .. } => Some(output.value()),
            Self::Failed(failure) => failure.data(),
            _ => None,
        }
    }

    fn edit_parts(&mut self, edit: Edit<'_>) {
        self.for_each_text(&mut |text| edit_text(text, edit));
        let (content, meta) = match self {
            Self::Success { output, .. } => {
                match &mut output.value {
                    Value::Null => {}
                    Value::String(text) => edit_text(text, edit),
                    value => edit_value("", value, edit),
                }
                let Some(extras) = &mut output.extras else {
                    return;
                };
                (&mut extras.content, &mut extras.meta)
            }
            Self::Failed(Failure {
                details: Some(details),
                ..
            }) => {
                if let Some(data) = &mut details.data {
                    edit_value("", data, edit);
                }
                (&mut details.content, &mut details.meta)
            }
            _ => return,
        };
        edit_entries(meta, edit);
        for content in content {
            edit_entries(&mut content.fields, edit);
            if let ContentKind::Other(block) = &mut content.kind {
                edit_value("", block, edit);
            }
        }
    }

    /// Visits each text beside the structured value.
    fn for_each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let (text, content) = match self {
            Self::Success { output, .. } => match &mut output.extras {
                Some(extras) => (&mut extras.text, &mut extras.content),
                None => return,
            },
            Self::Failed(failure) => {
                visit(&mut failure.message);
                match &mut failure.details {
                    Some(details) => (&mut details.text, &mut details.content),
                    None => return,
                }
            }
            Self::ToolError(message) | Self::Denied(message) => return visit(message),
            _ => return,
        };
        text.iter_mut().for_each(&mut *visit);
        for content in content {
            match &mut content.kind {
                ContentKind::Text(text) | ContentKind::Blob { uri: text, .. } => visit(text),
                ContentKind::Resource { uri, text, .. }
                | ContentKind::Link {
                    uri, name: text, ..
                } => {
                    visit(uri);
                    visit(text);
                }
                ContentKind::Image { .. } | ContentKind::Audio { .. } | ContentKind::Other(_) => {}
            }
        }
    }
}

type Edit<'e> = &'e mut dyn FnMut(&str, &mut Value);

fn edit_value(key: &str, value: &mut Value, edit: Edit<'_>) {
    edit(key, value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| edit_value("", it, edit)),
        Value::Object(entries) => edit_entries(entries, edit),
        _ => {}
    }
}

fn edit_entries(entries: &mut Map<String, Value>, edit: Edit<'_>) {
    for (key, value) in entries {
        edit_value(key, value, edit);
    }
}

/// A text that `edit` leaves alone keeps its layout.
fn edit_text(text: &mut String, edit: Edit<'_>) {
    let before = as_json(text).unwrap_or_else(|| text.as_str().into());
    let mut after = before.clone();
    edit_value("", &mut after, edit);
    match after {
        _ if after == before => {}
        Value::String(edited) => *text = edited,
        json => *text = json.to_string(),
    }
}

/// The object or array that a text spells.
fn as_json(text: &str) -> Option<Value> {
    let may_be_json = text.trim_start().starts_with(['{', '[']);
    may_be_json.then(|| serde_json::from_str(text).ok())?
}

fn mask_text(text: &mut String, secrets: &Secrets) {
    if let Some(masked) = secrets.masked(text) {
        *text = masked;
    }
}

fn mask_value(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => mask_text(text, secrets),
        Value::Number(number) if secrets.contains(&number.to_string()) => *value = MASK.into(),
        Value::Object(entries) => entries.retain(|key, _| !secrets.contains(key)),
        _ => {}
    }
}
