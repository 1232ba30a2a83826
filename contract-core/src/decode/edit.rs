//! What a repair does to the text that was sent. `rewrite.rs` makes these edits.

use std::ops::Range;

use contract_text::decimal::Decimal;

use super::reader::is_number;
use crate::shape::{NodeKind, Place, Shape};

/// How one repair changes the text of the value at its path.
pub(super) enum TextEdit {
    /// The value becomes this JSON text.
    Replace(String),
    /// Only these bytes of the text that was sent are the value.
    Keep(Range<usize>),
    /// Whatever follows the value goes.
    DropSuffix,
    /// The value goes inside `[` and `]`.
    Wrap,
    /// The value was sent under this key, and gets the last key of its path instead.
    Rename(String),
    /// The entry goes, with its key.
    LeaveOut,
}

impl TextEdit {
    /// The edit for a value of `shape` that was coerced to the JSON text `json`.
    pub fn coerced(shape: &Shape, json: &str) -> Self {
        // JSON Schema calls `5.0` an integer, but many parsers of integers refuse it.
        let is_float =
            |shape: &Shape| matches!(shape.kind(), NodeKind::Number(rules) if !rules.integer);
        if is_number(json)
            && !Place::of(shape).shapes().any(is_float)
            && let Some(magnitude) = Decimal::parse(json).to_integer()
        {
            let sign = if json.starts_with('-') && magnitude > 0 {
                "-"
            } else {
                ""
            };
            return Self::Replace(format!("{sign}{magnitude}"));
        }
        // A raw line break can only be white space here, and would end a message on stdio.
        Self::Replace(json.replace(['\n', '\r'], " "))
    }
}
