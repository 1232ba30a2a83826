//! The format of Qwen3-Coder. It looks like XML, but nothing in a value is escaped.
//!
//! ```text
//! <tool_call>
//! <function=water>
//! <parameter=bed>
//! 3
//! </parameter>
//! </function>
//! </tool_call>
//! ```

use super::arguments::WrittenValue;
use super::{CallFlaw, FlawedCall, FormatReading, TextCursor, WrittenArguments, WrittenCall};

pub(super) fn read<'t>(cursor: &mut TextCursor<'t>) -> FormatReading<'t> {
    // Models often drop the opening `<tool_call>`.
    let is_opened = cursor.take("<tool_call>");
    if !cursor.take("<function=") {
        return None;
    }
    let mut after_name = *cursor;
    after_name.name();
    after_name.take(">");
    let is_only_mentioned = !is_opened && !after_name.may_come("<") && !after_name.may_come("{");
    (!is_only_mentioned).then(|| functions(cursor))
}

/// Reads from the first function's name to the end of the `<tool_call>`.
fn functions<'t>(cursor: &mut TextCursor<'t>) -> Result<Vec<WrittenCall<'t>>, FlawedCall> {
    let mut calls = Vec::new();
    loop {
        let name = cursor.name().ok_or_else(|| cursor.flaw().of(None))?;
        let arguments = parameters(cursor).map_err(|flaw| flaw.of(Some(name)))?;
        calls.push(WrittenCall {
            name: name.to_owned(),
            arguments,
        });
        if !cursor.take("<function=") {
            cursor
                .expect("</tool_call>")
                .map_err(|flaw| flaw.of(Some(name)))?;
            return Ok(calls);
        }
    }
}

fn parameters<'t>(cursor: &mut TextCursor<'t>) -> Result<WrittenArguments<'t>, CallFlaw> {
    cursor.expect(">")?;
    // Llama opens a call in the same way, and goes on in JSON.
    if cursor.take("{") {
        return Err(CallFlaw::UnreadFormat);
    }
    let mut pairs = Vec::new();
    while cursor.take("<parameter=") {
        let (key, value) = (cursor.key(">")?, cursor.until("</parameter>")?);
        // The value was never closed, and has run on into the next one.
        if value.contains("<parameter=") {
            return Err(CallFlaw::Malformed);
        }
        // One line break on each side is layout. Any other white space is data.
        let line_break = if value.starts_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let value = value.strip_prefix(line_break).unwrap_or(value);
        let value = value.strip_suffix(line_break).unwrap_or(value);
        pairs.push((key, WrittenValue::Untyped(value)));
    }
    cursor.expect("</function>")?;
    Ok(WrittenArguments::Pairs(pairs))
}
