use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Path, printable};

/// One harmless slip that was mended. It serialises as `{"path": …, "kind": …}`.
///
/// ```
/// use contract_core::{Contract, Options};
///
/// let decoded = Vec::<bool>::from_json_with(r#"[true, "false"]"#, &Options::lenient())?;
/// assert_eq!(decoded.repairs[0].path().to_string(), "/1");
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub(crate) path: Path,
    pub(crate) kind: RepairKind,
}

impl Repair {
    /// Where the repaired value is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was done.
    pub fn kind(&self) -> RepairKind {
        self.kind
    }
}

/// What a [`Repair`] did.
///
/// ```
/// use contract_core::{Contract, Options, RepairKind};
///
/// let decoded = u8::from_json_with(r#""42""#, &Options::lenient())?;
/// assert_eq!(decoded.repairs[0].kind(), RepairKind::NumberFromText);
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RepairKind {
    /// `"true"` became `true`.
    BooleanFromText,
    /// `"42"` became `42`.
    NumberFromText,
    /// `42` became `"42"`.
    TextFromInteger,
    /// `"[1, 2]"` became `[1, 2]`.
    JsonFromText,
    /// `"red"` became `["red"]`.
    WrappedInArray,
    /// `"On Hold"` became the member `"on_hold"`.
    EnumSpelling,
    /// The key `sheet_name` became `sheetName`.
    KeySpelling,
    /// A Markdown code fence around the arguments was removed.
    CodeFence,
    /// `{"input": {"a": 1}}` became `{"a": 1}`.
    Unwrapped,
    /// A stop token or closing tag after the arguments, such as `</tool_call>`, was removed.
    StopToken,
    /// `{"limit": null}` became `{}`. Only [`Shape::repair_text`](crate::Shape::repair_text) reports
    /// this: decoding always takes such a null for absent, and lists it in
    /// [`Decoded::nulls_left_out`](crate::Decoded::nulls_left_out).
    NullLeftOut,
    /// Thinking around a typed answer, such as a `<think>` block, was removed.
    ThinkingRemoved,
    /// Prose or other values around a typed answer were removed.
    ProseRemoved,
    /// A typed answer was read from the reasoning field, as the content was empty.
    AnswerInThinking,
    /// `["a"]` was taken for the typed answer `{"value": ["a"]}`.
    BareAnswer,
}

impl RepairKind {
    /// The kind as it is serialised, such as `boolean_from_text`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::BooleanFromText => "boolean_from_text",
            Self::NumberFromText => "number_from_text",
            Self::TextFromInteger => "text_from_integer",
            Self::JsonFromText => "json_from_text",
            Self::WrappedInArray => "wrapped_in_array",
            Self::EnumSpelling => "enum_spelling",
            Self::KeySpelling => "key_spelling",
            Self::CodeFence => "code_fence",
            Self::Unwrapped => "unwrapped",
            Self::StopToken => "stop_token",
            Self::NullLeftOut => "null_left_out",
            Self::ThinkingRemoved => "thinking_removed",
            Self::ProseRemoved => "prose_removed",
            Self::AnswerInThinking => "answer_in_thinking",
            Self::BareAnswer => "bare_answer",
        }
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path.is_root() {
            "(root)".into()
        } else {
            printable(&self.path.to_string(), 200)
        };
        write!(f, "{place}: {}", self.kind.as_str())
    }
}

impl Serialize for Repair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("path", &self.path)?;
        map.serialize_entry("kind", self.kind.as_str())?;
        map.end()
    }
}
