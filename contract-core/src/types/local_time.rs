//! Times without an offset. JSON Schema's `time` and `date-time` need one, so these get a pattern.

use crate::shape::Shape;

const DATE: &str = r"\d{4}-\d{2}-\d{2}T";
const TIME: &str = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?";

pub(super) fn local_time() -> Shape {
    Shape::string()
        .with_built_in_pattern(&format!("^{TIME}$"), is_time)
        .example("09:30:00")
}

pub(super) fn local_date_time() -> Shape {
    Shape::string()
        .with_built_in_pattern(&format!("^{DATE}{TIME}$"), is_date_time)
        .example("2025-01-31T09:30:00")
}

fn is_time(text: &str) -> bool {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_fraction =
        (1..=9).contains(&fraction.len()) && fraction.bytes().all(|byte| byte.is_ascii_digit());
    is_fraction && fits(clock, "29:59:59") && clock < "24"
}

fn is_date_time(text: &str) -> bool {
    text.split_once('T')
        .is_some_and(|(date, time)| fits(date, "9999-99-99") && is_time(time))
}

/// Whether `text` has the punctuation of `largest`, and elsewhere digits that are no larger.
fn fits(text: &str, largest: &str) -> bool {
    let fits_one = |(byte, most): (u8, u8)| {
        byte == most || (most.is_ascii_digit() && (b'0'..most).contains(&byte))
    };
    text.len() == largest.len() && text.bytes().zip(largest.bytes()).all(fits_one)
}
