//! DSML, the format of DeepSeek V3.2 and later:
//!
//! ```text
//! <｜DSML｜tool_calls>
//! <｜DSML｜invoke name="water">
//! <｜DSML｜parameter name="bed" string="false">3</｜DSML｜parameter>
//! </｜DSML｜invoke>
//! </｜DSML｜tool_calls>
//! ```
//!
//! Models double the bars, write them in ASCII, put a space after them, and drop the outer block.

use super::arguments::WrittenValue;
use super::{CallFlaw, FormatReading, TextCursor, WrittenArguments, WrittenCall, json};

const BLOCK_NAMES: [&str; 3] = ["tool_calls", "function_calls", "calls"];

/// Reads one `invoke`, with the block's tags if they stand next to it.
pub(super) fn read<'t>(cursor: &mut TextCursor<'t>) -> FormatReading<'t> {
    let is_opened = take_block_tag(cursor, "<");
    if !take_tag(cursor, "<", "invoke") {
        return (is_opened && cursor.may_come("<")).then(|| Err(cursor.flaw().of(None)));
    }
    let name = match cursor.expect("name=\"").and_then(|()| cursor.key("\"")) {
        Ok(name) => name,
        Err(flaw) => return Some(Err(flaw.of(None))),
    };
    let arguments = body(cursor).map_err(|flaw| flaw.of(Some(name)));
    take_block_tag(cursor, "</");
    Some(arguments.map(|arguments| {
        vec![WrittenCall {
            name: name.to_owned(),
            arguments,
        }]
    }))
}

fn body<'t>(cursor: &mut TextCursor<'t>) -> Result<WrittenArguments<'t>, CallFlaw> {
    let mut pairs = Vec::new();
    if cursor.take("/>") {
        return Ok(WrittenArguments::Pairs(pairs));
    }
    cursor.expect(">")?;
    let arguments = if cursor.may_come("{") {
        WrittenArguments::Json(cursor.json_object()?.to_owned())
    } else {
        while take_tag(cursor, "<", "parameter") {
            pairs.push(parameter(cursor)?);
        }
        WrittenArguments::Pairs(pairs)
    };
    if !take_tag(cursor, "</", "invoke") {
        return Err(cursor.flaw());
    }
    cursor.expect(">").map(|()| arguments)
}

fn parameter<'t>(cursor: &mut TextCursor<'t>) -> Result<(&'t str, WrittenValue<'t>), CallFlaw> {
    cursor.expect("name=\"")?;
    let key = cursor.key("\"")?;
    let is_string = cursor.take("string=\"true\"");
    let is_json = !is_string && cursor.take("string=\"false\"");
    cursor.expect(">")?;
    // The value ends at the next DSML tag, which must be its closing tag.
    let rest = cursor.rest();
    let is_tag = |at: &usize| {
        starts_with_tag(&rest[*at..], "<", "") || starts_with_tag(&rest[*at..], "</", "")
    };
    let end = rest.match_indices('<').map(|(at, _)| at).find(is_tag);
    let (text, after) = rest.split_at(end.ok_or(CallFlaw::Unclosed)?);
    *cursor = TextCursor::new(after);
    if !take_tag(cursor, "</", "parameter") {
        return Err(cursor.flaw());
    }
    cursor.expect(">")?;
    let value = match text {
        _ if is_string => WrittenValue::String(text),
        _ if is_json && json::is_json(text) => WrittenValue::Json(text),
        _ => WrittenValue::Untyped(text),
    };
    Ok((key, value))
}

/// Whether `text` starts with the DSML tag `name`, after `bracket`, which is `<` or `</`.
pub(super) fn starts_with_tag(text: &str, bracket: &str, name: &str) -> bool {
    text.starts_with(bracket) && take_tag(&mut TextCursor::new(text), bracket, name)
}

/// Moves past the start of a tag, up to the end of its name.
fn take_tag(cursor: &mut TextCursor<'_>, bracket: &str, name: &str) -> bool {
    let take_bars = |cursor: &mut TextCursor<'_>| {
        (0..2)
            .filter(|_| cursor.take("｜") || cursor.take("|"))
            .count()
            > 0
    };
    let mut ahead = *cursor;
    let is_tag = ahead.take(bracket)
        && take_bars(&mut ahead)
        && ahead.take("DSML")
        && take_bars(&mut ahead)
        && ahead.take(name);
    if is_tag {
        *cursor = ahead;
    }
    is_tag
}

fn take_block_tag(cursor: &mut TextCursor<'_>, bracket: &str) -> bool {
    BLOCK_NAMES
        .iter()
        .any(|name| take_tag(cursor, bracket, name))
        && cursor.take(">")
}
