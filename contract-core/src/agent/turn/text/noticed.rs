//! The formats whose calls are noticed and never run. Only the tool's name is read.

use super::{CallFlaw, FlawedCall, FormatReading, TextCursor, hermes, json};
use crate::decode::JsonScanner;
use crate::tools::catalog::Catalog;

struct CallMarker {
    /// The text that starts a call.
    opens: &'static str,
    /// What may stand between that and the name, in order.
    before_name: &'static [&'static str],
}

const fn marker(opens: &'static str, before_name: &'static [&'static str]) -> CallMarker {
    CallMarker { opens, before_name }
}

const MARKERS: [CallMarker; 9] = [
    // Llama 3.1 and later; Llama 4; LFM2.
    marker("<|python_tag|>", &["["]),
    marker("<|python_start|>", &["["]),
    marker("<|tool_call_start|>", &["["]),
    // Mistral.
    marker("[TOOL_CALLS]", &["["]),
    // Harmony, the format of gpt-oss. Any other recipient is a built-in tool.
    marker("to=functions.", &[]),
    // DeepSeek V3 and V3.1.
    marker("<｜tool▁call▁begin｜>", &["function<｜tool▁sep｜>"]),
    // Kimi K2.
    marker("<|tool_call_begin|>", &["functions."]),
    // MiniMax M2.
    marker("<invoke name=", &["\""]),
    // Gemma 4.
    marker("<|tool_call>", &["call:"]),
];

/// Notices a call that starts with one of the [`MARKERS`].
pub(super) fn marked<'t>(cursor: &mut TextCursor<'t>) -> FormatReading<'t> {
    let marker = MARKERS.iter().find(|marker| cursor.take(marker.opens))?;
    for token in marker.before_name {
        cursor.take(token);
    }
    let name = if cursor.may_come("{") {
        json::stated_name(cursor.rest())
    } else {
        let name = cursor.name();
        // Anything else after the marker is a sentence that mentions it.
        let goes_on = ["<", "{", "[", "(", "\"", ">", ":", "json", "```"];
        if !goes_on.iter().any(|token| cursor.may_come(token)) {
            return None;
        }
        // Kimi may give a counter in place of the name, and Llama calls a method of the tool.
        let name = name.filter(|name| name.parse::<u64>().is_err());
        name.map(|name| name.trim_end_matches(".call").to_owned())
    };
    Some(Err(FlawedCall {
        name,
        flaw: CallFlaw::UnreadFormat,
    }))
}

/// Notices calls that nothing marks: bare JSON, or a Python list. Both look like ordinary data, so
/// they must be all of `text`, and name a listed tool.
pub(super) fn unmarked(text: &str, catalog: &Catalog) -> Option<FlawedCall> {
    let text = text.trim_end();
    let is_listed = |name: &String| catalog.get_for_model(name).is_some();
    let name = python_name(text)
        .filter(is_listed)
        .or_else(|| json_names(text)?.into_iter().find(is_listed))?;
    Some(CallFlaw::UnreadFormat.of(Some(&name)))
}

/// The first name in `[water(bed=3), …]`.
fn python_name(text: &str) -> Option<String> {
    let list = text.strip_prefix('[')?.strip_suffix(']')?;
    let mut cursor = TextCursor::new(list);
    let name = cursor.name()?;
    (cursor.take("(") && list.trim_end_matches([' ', '\n', ',']).ends_with(')'))
        .then(|| name.to_owned())
}

/// The names in `{"name": "water", "arguments": {…}}`, in several of those, or in a list of them.
fn json_names(text: &str) -> Option<Vec<String>> {
    let list = text
        .strip_prefix('[')
        .and_then(|list| list.strip_suffix(']'));
    let (mut rest, mut names) = (list.unwrap_or(text).trim_start(), Vec::new());
    while !rest.is_empty() {
        let (object, after) = rest.split_at(JsonScanner::value_end(rest)?);
        // A tool's definition has `parameters` too, but those are a schema.
        let is_arguments = |(key, value): &(String, &str)| {
            key == "arguments" || (key == "parameters" && !value.contains("\"properties\""))
        };
        json::entries(object)?
            .iter()
            .find(|entry| is_arguments(entry))?;
        names.push(hermes::call_in(object)?.name);
        rest = after.trim_start_matches(|c: char| c.is_whitespace() || ",;".contains(c));
    }
    Some(names)
}

/// Whether `text` starts as `water(bed=` or `water{bed:` does, for the tool `water`.
pub(super) fn starts_with_named_argument(text: &str, tool: &str) -> bool {
    let Some(after) = text
        .strip_prefix(tool)
        .and_then(|rest| rest.strip_prefix(['(', '{']))
    else {
        return false;
    };
    let mut cursor = TextCursor::new(after);
    cursor.name().is_some() && (cursor.take("=") || cursor.take(":"))
}
