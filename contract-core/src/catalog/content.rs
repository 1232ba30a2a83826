//! What a result may hold beside JSON.

use serde_json::{Map, Value};

use crate::issue::{Path, printable};

/// One piece of a result. A tool may return one, a `Vec` of them, or a [`Reply`] with some.
///
/// Bytes are raw: each dialect encodes them itself. Where it has no place for a kind, the model
/// is told what was left out.
///
/// ```
/// use contract_core::{Content, tool};
///
/// /// Draw the chart.
/// #[tool(read_only)]
/// fn chart() -> Content {
///     Content::image(b"\x89PNG".as_slice(), "image/png")
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the constructors say what the fields are")]
pub enum Content {
    /// See [`Content::text`].
    Text(String),
    /// See [`Content::image`].
    #[non_exhaustive]
    Image { data: Vec<u8>, mime_type: String },
    /// See [`Content::audio`].
    #[non_exhaustive]
    Audio { data: Vec<u8>, mime_type: String },
    /// See [`Content::resource`].
    #[non_exhaustive]
    Resource {
        uri: String,
        mime_type: String,
        text: String,
    },
    /// See [`Content::blob`].
    #[non_exhaustive]
    Blob {
        uri: String,
        mime_type: String,
        data: Vec<u8>,
    },
    /// See [`Content::link`].
    #[non_exhaustive]
    Link {
        uri: String,
        name: String,
        mime_type: Option<String>,
    },
}

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// An image, from its raw bytes and a media type such as `image/png`.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::Image {
            data: data.into(),
            mime_type: mime_type.to_owned(),
        }
    }

    /// A sound, from its raw bytes and a media type such as `audio/wav`.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::Audio {
            data: data.into(),
            mime_type: mime_type.to_owned(),
        }
    }

    /// The text of the resource at `uri`.
    pub fn resource(uri: &str, text: impl Into<String>, mime_type: &str) -> Self {
        Self::Resource {
            uri: uri.to_owned(),
            mime_type: mime_type.to_owned(),
            text: text.into(),
        }
    }

    /// The raw bytes of the resource at `uri`, such as a PDF.
    pub fn blob(uri: &str, data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::Blob {
            uri: uri.to_owned(),
            mime_type: mime_type.to_owned(),
            data: data.into(),
        }
    }

    /// A resource that the client may fetch itself, with the name that people see.
    pub fn link(uri: &str, name: &str, mime_type: Option<&str>) -> Self {
        Self::Link {
            uri: uri.to_owned(),
            name: name.to_owned(),
            mime_type: mime_type.map(str::to_owned),
        }
    }

    /// What a model that takes only text gets for this: its text, or a line that names it.
    pub fn words(&self) -> String {
        let left_out = |what: &str, mime_type: &str, data: &[u8]| {
            let (mime_type, size) = (printable(mime_type, 100), data.len());
            format!("[Left out, as it cannot be shown here: {what} ({mime_type}, {size} bytes)]")
        };
        let named = |uri: &str| match uri.split_once(";base64,") {
            Some((start, _)) => printable(start, 2000) + ";…",
            None => printable(uri, 2000),
        };
        match self {
            Self::Text(text) => text.clone(),
            Self::Image { data, mime_type } => left_out("an image", mime_type, data),
            Self::Audio { data, mime_type } => left_out("audio", mime_type, data),
            Self::Resource { uri, text, .. } => format!("[Resource {}]\n{text}", named(uri)),
            Self::Blob {
                uri,
                mime_type,
                data,
            } => left_out(&format!("the resource {}", named(uri)), mime_type, data),
            Self::Link { uri, name, .. } => {
                format!("[Link to {}: {}]", printable(name, 200), named(uri))
            }
        }
    }

    /// The media type and the bytes, of the kinds that have bytes.
    pub(crate) fn bytes(&self) -> Option<(&str, &[u8])> {
        match self {
            Self::Image { data, mime_type }
            | Self::Audio { data, mime_type }
            | Self::Blob {
                data, mime_type, ..
            } => Some((mime_type, data)),
            _ => None,
        }
    }

    pub(crate) fn uri(&self) -> Option<&str> {
        match self {
            Self::Resource { uri, .. } | Self::Blob { uri, .. } | Self::Link { uri, .. } => {
                Some(uri)
            }
            _ => None,
        }
    }
}

/// A result that is checked as a `T`, with more beside it. The output schema is `T`'s.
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
pub struct Reply<T> {
    pub(crate) value: T,
    pub(crate) extras: Extras,
}

/// What stands beside a result's value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Extras {
    pub content: Vec<Content>,
    pub text: Option<String>,
    pub meta: Map<String, Value>,
    /// The unknown keys that were skipped in the arguments.
    pub ignored: Vec<Path>,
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

    /// The value.
    pub fn value(&self) -> &T {
        &self.value
    }
}

impl<T> From<T> for Reply<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}
