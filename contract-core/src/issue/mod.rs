//! What went wrong with a value, as data first and as text for a model last.

mod expected;
mod path;
mod render;
mod repair;

use std::borrow::Cow;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};

pub(crate) use crate::shape::{pointer_step, printable, quote, quote_value};
pub(crate) use expected::{bounds_text, key_list, length_text};
pub(crate) use path::Segment;
pub use path::{Path, PathSegment};
pub use repair::{Repair, RepairKind};

/// Everything that is wrong with one value.
///
/// `Display` gives the text to send back to the model, always under 8 KB, with a line for each
/// slip: a misspelt key has one, though it is both unknown and missing. It serialises as
/// `{"issues": […], "omitted": 0}`.
///
/// ```
/// use contract_core::Contract;
///
/// let invalid = Vec::<u8>::from_json(r#"[1, "two", 300]"#).unwrap_err();
/// assert_eq!(invalid.issues().len(), 2);
/// assert!(invalid.to_string().starts_with("Invalid arguments. Fix these 2 issues and call again:"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    pub(crate) issues: Vec<Issue>,
    pub(crate) omitted: usize,
    /// The value came from the tool, not from the model.
    pub(crate) is_output: bool,
}

impl Invalid {
    pub(crate) fn of(issue: Issue) -> Self {
        Self {
            issues: vec![issue],
            omitted: 0,
            is_output: false,
        }
    }

    /// The issues that were kept: at least one, and at most [`max_issues`](crate::Options::max_issues).
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// How many further issues were only counted.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl std::error::Error for Invalid {}

/// One thing that is wrong, in one place. `Display` gives its line of the message.
///
/// ```
/// use contract_core::Shape;
///
/// let invalid = Shape::enumeration(["red", "green"]).decode(r#""gren""#).unwrap_err();
/// assert_eq!(invalid.issues()[0].suggestion(), Some("green"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Issue {
    pub(crate) path: Path,
    pub(crate) code: Code,
    pub(crate) expected: Arc<str>,
    pub(crate) found: Option<Cow<'static, str>>,
    pub(crate) suggestion: Option<Arc<str>>,
    /// What to do about it, when there is more to say than the code implies.
    pub(crate) advice: Option<Cow<'static, str>>,
    /// What the property is for.
    pub(crate) description: Option<Arc<str>>,
    /// Whether another issue reports the same mistake. If so, the message leaves this one out.
    pub(crate) repeats_another: bool,
    /// Whether the rule is a `requires` or a `conflicts_with`, and not the layout of the value.
    pub(crate) breaks_dependency: bool,
}

impl Issue {
    pub(crate) fn new(code: Code, expected: impl Into<Arc<str>>) -> Self {
        Self {
            path: Path::default(),
            code,
            expected: expected.into(),
            found: None,
            suggestion: None,
            advice: None,
            description: None,
            repeats_another: false,
            breaks_dependency: false,
        }
    }

    pub(crate) fn finding(mut self, found: impl Into<Cow<'static, str>>) -> Self {
        self.found = Some(found.into());
        self
    }

    pub(crate) fn advising(mut self, advice: impl Into<Cow<'static, str>>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    /// Says more after the advice that it has.
    pub(crate) fn add_advice(&mut self, more: &str) {
        let advice = format!("{} {more}", render::advice(self));
        self.advice = Some(advice.trim_start().to_owned().into());
    }

    /// Where the issue is, in wire names.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The kind of issue.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What was wanted, in words. For [`Code::Custom`], the message of the rule.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// What came, in words and at most 80 quoted characters; `None` if nothing did.
    pub fn found(&self) -> Option<&str> {
        self.found.as_deref()
    }

    /// The key or enum member that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// The issue's line of the message, without its path.
    pub fn message(&self) -> String {
        render::message(self, render::Detail::Full)
    }
}

/// The kind of an [`Issue`].
///
/// ```
/// use contract_core::{Code, Contract};
///
/// let invalid = u8::from_json("300").unwrap_err();
/// assert_eq!(invalid.issues()[0].code(), Code::TooLarge);
/// assert_eq!(Code::TooLarge.as_str(), "too_large");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Code {
    /// The text is not JSON.
    Syntax,
    /// The text ends before the JSON does.
    Truncated,
    /// A value of another JSON type is wanted.
    WrongType,
    /// A required property is absent.
    Missing,
    /// A strict object has no such property, or the key is nearly one that an open object has.
    UnknownKey,
    /// An object has the key twice.
    DuplicateKey,
    /// The value is none of the allowed ones.
    NotInEnum,
    /// A number, length or count is too small.
    TooSmall,
    /// A number, length or count is too large.
    TooLarge,
    /// A number is not a multiple of its step.
    NotMultiple,
    /// A string does not match its pattern.
    Pattern,
    /// A string does not have its format.
    Format,
    /// An array has equal items.
    NotUnique,
    /// No alternative fits, or one that is ruled out does.
    NoMatch,
    /// A `validate` function or a conversion refused the value.
    Custom,
    /// A limit of [`Options`](crate::Options) was passed.
    Limit,
}

impl Code {
    /// The code as it is serialised, such as `wrong_type`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Truncated => "truncated",
            Self::WrongType => "wrong_type",
            Self::Missing => "missing",
            Self::UnknownKey => "unknown_key",
            Self::DuplicateKey => "duplicate_key",
            Self::NotInEnum => "not_in_enum",
            Self::TooSmall => "too_small",
            Self::TooLarge => "too_large",
            Self::NotMultiple => "not_multiple",
            Self::Pattern => "pattern",
            Self::Format => "format",
            Self::NotUnique => "not_unique",
            Self::NoMatch => "no_match",
            Self::Custom => "custom",
            Self::Limit => "limit",
        }
    }
}

impl Serialize for Invalid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("issues", &self.issues)?;
        map.serialize_entry("omitted", &self.omitted)?;
        map.end()
    }
}

impl Serialize for Issue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("path", &self.path)?;
        map.serialize_entry("code", self.code.as_str())?;
        map.serialize_entry("message", &self.message())?;
        map.serialize_entry("expected", self.expected())?;
        for (key, text) in [("found", self.found()), ("suggestion", self.suggestion())] {
            if let Some(text) = text {
                map.serialize_entry(key, text)?;
            }
        }
        map.end()
    }
}
