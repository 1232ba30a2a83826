//! What a result may hold beside JSON.

mod annotations;
mod reply;

use serde_json::{Map, Value};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub use self::annotations::Audience;
pub use self::reply::Reply;
pub(crate) use self::reply::{Extras, Relayed};
use crate::issue::printable;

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
#[doc(alias = "ContentBlock", alias = "RawContent", alias = "BinaryContent")]
pub struct Content {
    pub(crate) kind: ContentKind,
    /// The keys that the MCP block has beside those of its kind, such as `annotations`.
    pub(crate) fields: Map<String, Value>,
}

/// What a piece of [`Content`] holds, to match on.
///
/// ```
/// use contract_core::{Audience, Content, ContentKind};
///
/// let log = Content::text("2 failed").with_audience(Audience::User);
/// assert!(matches!(log.kind(), ContentKind::Text(text) if text == "2 failed"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the constructors say what the fields are")]
pub enum ContentKind {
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
    /// An MCP block that is of no known kind, or is malformed. An MCP client gets it unchanged.
    Other(Value),
}

impl Content {
    pub(crate) fn of(kind: ContentKind) -> Self {
        let fields = Map::new();
        Self { kind, fields }
    }

    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::of(ContentKind::Text(text.into()))
    }

    /// An image, from its raw bytes and a media type such as `image/png`.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::of(ContentKind::Image {
            data: data.into(),
            mime_type: mime_type.to_owned(),
        })
    }

    /// A sound, from its raw bytes and a media type such as `audio/wav`.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::of(ContentKind::Audio {
            data: data.into(),
            mime_type: mime_type.to_owned(),
        })
    }

    /// The text of the resource at `uri`.
    pub fn resource(uri: &str, text: impl Into<String>, mime_type: &str) -> Self {
        Self::of(ContentKind::Resource {
            uri: uri.to_owned(),
            mime_type: mime_type.to_owned(),
            text: text.into(),
        })
    }

    /// The raw bytes of the resource at `uri`, such as a PDF.
    pub fn blob(uri: &str, data: impl Into<Vec<u8>>, mime_type: &str) -> Self {
        Self::of(ContentKind::Blob {
            uri: uri.to_owned(),
            mime_type: mime_type.to_owned(),
            data: data.into(),
        })
    }

    /// A resource that the client may fetch itself, with the name that people see.
    pub fn link(uri: &str, name: &str, mime_type: Option<&str>) -> Self {
        Self::of(ContentKind::Link {
            uri: uri.to_owned(),
            name: name.to_owned(),
            mime_type: mime_type.map(str::to_owned),
        })
    }

    /// What the content holds.
    pub fn kind(&self) -> &ContentKind {
        &self.kind
    }

    /// The content as a model that takes only text gets it: its text, or a line that names it.
    pub(crate) fn words(&self) -> String {
        self.words_or_left_out("it cannot be shown here")
    }

    /// [`words`](Self::words), with the reason to give if the content has no text.
    pub(crate) fn words_or_left_out(&self, reason: &str) -> String {
        let left_out = |what: &str, mime_type: &str, data: &[u8]| {
            let (mime_type, size) = (printable(mime_type, 100), data.len());
            format!("[Left out, as {reason}: {what} ({mime_type}, {size} bytes)]")
        };
        // A `data:` URL is named without its data.
        let named = |uri: &str| match uri.split_once(";base64,") {
            Some((start, _)) => printable(start, 2000) + ";…",
            None => printable(uri, 2000),
        };
        match &self.kind {
            ContentKind::Text(text) => text.clone(),
            ContentKind::Image { data, mime_type } => left_out("an image", mime_type, data),
            ContentKind::Audio { data, mime_type } => left_out("audio", mime_type, data),
            ContentKind::Resource { uri, text, .. } => format!("[Resource {}]\n{text}", named(uri)),
            ContentKind::Blob {
                uri,
                mime_type,
                data,
            } => left_out(&format!("the resource {}", named(uri)), mime_type, data),
            ContentKind::Link { uri, name, .. } => {
                format!("[Link to {}: {}]", printable(name, 200), named(uri))
            }
            ContentKind::Other(block) => {
                let kind = printable(block["type"].as_str().unwrap_or("unknown"), 100);
                format!("[Left out, as it cannot be read: content of the type {kind}]")
            }
        }
    }

    /// The media type and the bytes, of the kinds that have bytes.
    pub(crate) fn bytes(&self) -> Option<(&str, &[u8])> {
        match &self.kind {
            ContentKind::Image { data, mime_type }
            | ContentKind::Audio { data, mime_type }
            | ContentKind::Blob {
                data, mime_type, ..
            } => Some((mime_type, data)),
            _ => None,
        }
    }

    /// The text, of the kinds that have one.
    pub(crate) fn text_mut(&mut self) -> Option<&mut String> {
        match &mut self.kind {
            ContentKind::Text(text) | ContentKind::Resource { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn uri(&self) -> Option<&str> {
        match &self.kind {
            ContentKind::Resource { uri, .. }
            | ContentKind::Blob { uri, .. }
            | ContentKind::Link { uri, .. } => Some(uri),
            _ => None,
        }
    }
}

/// Bytes as every provider takes them in JSON.
pub(crate) fn base64(data: &[u8]) -> String {
    STANDARD.encode(data)
}
