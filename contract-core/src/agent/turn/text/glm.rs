//! The format of GLM. The line breaks between its tags are optional.
//!
//! ```text
//! <tool_call>water
//! <arg_key>bed</arg_key>
//! <arg_value>3</arg_value>
//! </tool_call>
//! ```

use super::arguments::WrittenValue;
use super::{CallFlaw, FormatReading, TextCursor, WrittenArguments, WrittenCall};

pub(super) fn read<'t>(cursor: &mut TextCursor<'t>) -> FormatReading<'t> {
    if !cursor.take("<tool_call>") {
        return None;
    }
    let has_space = cursor.rest().starts_with(' ');
    let Some(name) = cursor.name() else {
        // Punctuation after the tag is a sentence that mentions it.
        let is_call = cursor.may_come("<") || cursor.may_come("```");
        return is_call.then(|| Err(cursor.flaw().of(None)));
    };
    if has_space && !["<", "{", "("].iter().any(|token| cursor.may_come(token)) {
        return None;
    }
    Some(match pairs(cursor) {
        Ok(arguments) => Ok(vec![WrittenCall {
            name: name.to_owned(),
            arguments,
        }]),
        Err(flaw) => Err(flaw.of(Some(name))),
    })
}

fn pairs<'t>(cursor: &mut TextCursor<'t>) -> Result<WrittenArguments<'t>, CallFlaw> {
    let mut pairs = Vec::new();
    while cursor.take("<arg_key>") {
        let key = cursor.key("</arg_key>")?;
        cursor.expect("<arg_value>")?;
        let value = cursor.until("</arg_value>")?;
        // The value was never closed, and has run on into the next one.
        if value.contains("<arg_key>") || value.contains("<arg_value>") {
            return Err(CallFlaw::Malformed);
        }
        pairs.push((key, WrittenValue::Untyped(value)));
    }
    cursor.expect("</tool_call>")?;
    Ok(WrittenArguments::Pairs(pairs))
}
