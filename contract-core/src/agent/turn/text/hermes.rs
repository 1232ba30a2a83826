//! The format of Hermes, Qwen 2.5 and Qwen 3:
//!
//! ```text
//! <tool_call>
//! {"name": "water", "arguments": {"bed": 3}}
//! </tool_call>
//! ```

use super::{CallFlaw, FormatReading, TextCursor, WrittenArguments, WrittenCall, json};

pub(super) fn read<'t>(cursor: &mut TextCursor<'t>) -> FormatReading<'t> {
    if !cursor.take("<tool_call>") || !(cursor.may_come("{") || cursor.may_come("[")) {
        return None;
    }
    let body = cursor.rest();
    let call = cursor.json_object().and_then(|object| {
        cursor.expect("</tool_call>")?;
        call_in(object).ok_or(CallFlaw::Malformed)
    });
    Some(match call {
        Ok(call) => Ok(vec![call]),
        // In broken JSON, the first `name` may be an argument's, if the arguments come first.
        Err(flaw) if json::first_key(body.trim_start()).is_some_and(|key| key != "name") => {
            Err(flaw.of(None))
        }
        Err(flaw) => Err(flaw.of(json::stated_name(body).as_deref())),
    })
}

/// The call that a JSON object is. `None` if the object has a key twice, or a key that is no part
/// of a call, such as an argument beside the name.
pub(super) fn call_in(object: &str) -> Option<WrittenCall<'static>> {
    let (mut name, mut arguments) = (None, None);
    for (key, value) in json::entries(object)? {
        let earlier = match key.as_str() {
            "name" => name.replace(value),
            "arguments" | "parameters" => arguments.replace(value),
            "type" if value == "\"function\"" => None,
            // Without arguments, an `id` is more likely an argument than the call's own.
            "id" if object.contains("\"arguments\"") => None,
            _ => return None,
        };
        if earlier.is_some() {
            return None;
        }
    }
    // Some models write the arguments as a string of JSON, as Chat Completions does.
    let arguments = arguments.unwrap_or("{}");
    let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| arguments.to_owned());
    Some(WrittenCall {
        name: serde_json::from_str(name?).ok()?,
        arguments: WrittenArguments::Json(arguments),
    })
}
