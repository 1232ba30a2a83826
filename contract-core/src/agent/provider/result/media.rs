//! The images, documents and audio that each provider takes in a tool's result.

use crate::tools::content::Content;
use crate::tools::dialect::Dialect;

/// Bytes that a model can be shown, whichever kind of [`Content`] holds them.
pub(in crate::agent::provider) enum Media<'c> {
    /// With its format: `png`, `jpeg`, `gif` or `webp`.
    Image(&'static str, &'c [u8]),
    Pdf(&'c [u8]),
    /// With its media type.
    Audio(String, &'c [u8]),
}

impl<'c> Media<'c> {
    fn of(content: &'c Content) -> Option<Self> {
        let (mime_type, data) = content.bytes()?;
        // Providers compare a media type without its parameters.
        let essence = mime_type.split(';').next().unwrap_or_default();
        Some(match essence.trim().to_ascii_lowercase().as_str() {
            "image/png" => Self::Image("png", data),
            "image/jpeg" | "image/jpg" => Self::Image("jpeg", data),
            "image/gif" => Self::Image("gif", data),
            "image/webp" => Self::Image("webp", data),
            "application/pdf" => Self::Pdf(data),
            // Raw samples have no header to give their rate, and a request without it is refused.
            "audio/pcm" | "audio/pcm16" | "audio/pcma" | "audio/pcmu" | "audio/l8"
            | "audio/l16" | "audio/l24" | "audio/raw" | "audio/x-raw" => return None,
            audio if audio.starts_with("audio/") => Self::Audio(audio.to_owned(), data),
            _ => return None,
        })
    }

    pub fn mime_type(&self) -> String {
        match self {
            Self::Image(format, _) => format!("image/{format}"),
            Self::Pdf(_) => "application/pdf".to_owned(),
            Self::Audio(mime_type, _) => mime_type.clone(),
        }
    }

    pub fn data(&self) -> &'c [u8] {
        match self {
            Self::Image(_, data) | Self::Pdf(data) | Self::Audio(_, data) => data,
        }
    }
}

/// What one provider takes in a result. Each size is the most raw bytes of one piece, and `None`
/// means that the provider has no place for the kind.
pub(super) struct ResultLimits {
    image_bytes: Option<usize>,
    takes_gif: bool,
    pdf_bytes: Option<usize>,
    audio_bytes: Option<usize>,
    /// It reads a `$ref` key at any depth as the name of an attachment, and refuses the request if
    /// there is no such attachment.
    pub reads_references: bool,
}

/// No limit is known for one piece, apart from the size of the whole request.
const ANY_SIZE: Option<usize> = Some(usize::MAX);

const TEXT_ONLY: ResultLimits = ResultLimits {
    image_bytes: None,
    takes_gif: false,
    pdf_bytes: None,
    audio_bytes: None,
    reads_references: false,
};

pub(super) fn limits(dialect: Dialect) -> ResultLimits {
    match dialect {
        Dialect::OpenAiResponses => ResultLimits {
            image_bytes: ANY_SIZE,
            takes_gif: true,
            pdf_bytes: ANY_SIZE,
            audio_bytes: ANY_SIZE,
            ..TEXT_ONLY
        },
        Dialect::Anthropic => ResultLimits {
            // 5 MiB, once in base64.
            image_bytes: Some((5 << 20) / 4 * 3),
            takes_gif: true,
            pdf_bytes: ANY_SIZE,
            ..TEXT_ONLY
        },
        Dialect::Gemini | Dialect::GeminiOpenApi => ResultLimits {
            image_bytes: ANY_SIZE,
            pdf_bytes: ANY_SIZE,
            reads_references: true,
            ..TEXT_ONLY
        },
        Dialect::GeminiInteractions => ResultLimits {
            image_bytes: ANY_SIZE,
            reads_references: true,
            ..TEXT_ONLY
        },
        Dialect::Bedrock => ResultLimits {
            image_bytes: Some(3_750_000),
            takes_gif: true,
            pdf_bytes: Some(4_500_000),
            ..TEXT_ONLY
        },
        // Ollama's messages take `images`, but only for a model that can see, and a result does
        // not know the model. MCP has blocks of its own for every kind.
        Dialect::OpenAiChat
        | Dialect::LlamaCpp
        | Dialect::Ollama
        | Dialect::Mcp
        | Dialect::McpAt(_) => TEXT_ONLY,
    }
}

/// The content as media that the provider takes. The error is the text that stands for the
/// content: its own text, or a line that says what was left out and why.
pub(super) fn admit(dialect: Dialect, content: &Content) -> Result<Media<'_>, String> {
    let limits = limits(dialect);
    let media = Media::of(content).ok_or_else(|| content.words())?;
    let most_bytes = match media {
        Media::Image("gif", _) if !limits.takes_gif => None,
        Media::Image(..) => limits.image_bytes,
        Media::Pdf(_) => limits.pdf_bytes,
        Media::Audio(..) => limits.audio_bytes,
    };
    match (most_bytes, media.data().len()) {
        (None, _) => Err(content.words()),
        (Some(_), 0) => Err(content.words_or_left_out("it is empty")),
        (Some(most), size) if size > most => {
            Err(content.words_or_left_out(&format!("it is over the limit of {most} bytes")))
        }
        _ => Ok(media),
    }
}
