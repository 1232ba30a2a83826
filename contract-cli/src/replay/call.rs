//! The call in one entry of a log, in whichever form it was written down.

use std::borrow::Cow;

use crate::json::{self, Members, quoted};

/// The keys under which providers nest a call.
const ENVELOPES: [&str; 5] = [
    "function",
    "functionCall",
    "function_call",
    "toolUse",
    "tool_use",
];
/// The keys that may hold the tool's name, in order of preference.
const NAMES: [&str; 5] = ["name", "tool_name", "toolName", "tool", "function"];
const ARGUMENTS: [&str; 8] = [
    "arguments",
    "input",
    "args",
    "kwargs",
    "parameters",
    "params",
    "tool_input",
    "toolInput",
];
/// Keys that protocols and logs put beside a call, and that hold something else.
const UNRELATED_KEYS: [&str; 14] = [
    "_meta",
    "meta",
    "metadata",
    "caller",
    "cache_control",
    "task",
    "inputResponses",
    "result",
    "output",
    "response",
    "error",
    "usage",
    "issues",
    "repairs",
];
/// What a provider's own form of a call has, whatever the tool's parameters are named.
const FRAMING: [&str; 7] = [
    "id",
    "type",
    "call_id",
    "toolUseId",
    "index",
    "jsonrpc",
    "status",
];

pub struct Call<'a> {
    pub name: Cow<'a, str>,
    /// As text, so that a repeated key or a long number reaches the decoder as it was sent.
    pub arguments: Cow<'a, str>,
    /// The guard wrote the entry, and held the call to the letter of its schema.
    pub is_literal: bool,
    /// If no arguments were found, the keys that might be arguments themselves.
    pub loose_keys: Vec<String>,
}

type Member<'m, 'a> = (&'m str, &'a str);

/// The call in `entry`, or why the entry cannot be read as a call with certainty.
pub fn read(entry: &str) -> Result<Call<'_>, String> {
    if !entry.trim_ascii_start().starts_with('{') {
        return Err("expected an object with \"name\" and \"arguments\"".into());
    }
    let outer =
        Members::parse(entry.trim_ascii_end()).map_err(|error| json::error_in_line(&error))?;
    let envelope = envelope(&outer)?;
    let inner = Members::of(envelope.and_then(|key| outer.get(key)));
    let named = if envelope.is_some() { &inner } else { &outer };
    let (name_key, name) = name(named)?;
    let is_used =
        |key: &str| key == name_key || envelope.is_some_and(|e| key == e || key == "method");
    let rest = inner.iter().chain(outer.iter());
    let rest = Vec::from_iter(rest.filter(|(key, value)| !is_used(key) && *value != "null"));
    let (arguments, loose_keys) = match arguments(&rest)? {
        Some(text) if text.starts_with('"') => {
            let content = json::string(text).ok_or("the arguments hold half a surrogate pair")?;
            (content, Vec::new())
        }
        Some(text) => (text.into(), Vec::new()),
        None if is_result(&outer) => return Err("it is a call's result, not a call".into()),
        None => {
            let keys = rest.iter().map(|(key, _)| *key);
            let loose = keys.filter(|key| !FRAMING.contains(key));
            ("".into(), loose.map(str::to_owned).collect())
        }
    };
    let status = outer.string("status").unwrap_or_default();
    if arguments.trim().is_empty() && ["in_progress", "incomplete"].contains(&&*status) {
        return Err(format!(
            "the call is {status}, and its arguments never came"
        ));
    }
    Ok(Call {
        name,
        arguments,
        is_literal: outer.get("literal") == Some("true"),
        loose_keys,
    })
}

/// Results can name their tool too.
fn is_result(entry: &Members<'_>) -> bool {
    let [role, kind] = ["role", "type"].map(|key| entry.string(key).unwrap_or_default());
    ["tool", "function"].contains(&&*role)
        || ["result", "output"].iter().any(|end| kind.ends_with(end))
}

/// The key of the object that holds the call, if the entry is not the call itself.
fn envelope<'m>(outer: &'m Members<'_>) -> Result<Option<&'m str>, String> {
    let has_name = outer.get("name").is_some();
    if let Some(method) = outer
        .string("method")
        .filter(|method| method != "tools/call")
        && !has_name
    {
        return Err(format!(
            "its method is {}, not \"tools/call\"",
            quoted(&method)
        ));
    }
    if has_name && outer.get("arguments").is_some_and(|value| value != "null") {
        return Ok(None);
    }
    let is_request = !has_name && outer.get("method").is_some();
    let mut envelopes = outer.iter().filter(|(key, value)| {
        (ENVELOPES.contains(key) || (is_request && *key == "params")) && value.starts_with('{')
    });
    match (envelopes.next(), envelopes.next()) {
        (Some((first, _)), Some((second, _))) => Err(two("the call", first, second)),
        (only, _) => Ok(only.map(|(key, _)| key)),
    }
}

fn name<'a>(call: &Members<'a>) -> Result<(&'static str, Cow<'a, str>), String> {
    let key = NAMES.into_iter().find(|key| call.get(key).is_some());
    let key = key.ok_or("missing field `name`: an entry is one call")?;
    if call.iter().filter(|(found, _)| *found == key).count() > 1 {
        return Err(two("the name", key, key));
    }
    let name = call
        .string(key)
        .ok_or_else(|| format!("{key:?} is not a string"))?;
    Ok((key, name))
}

/// `None` only if nothing in the entry can be the arguments.
fn arguments<'a>(rest: &[Member<'_, 'a>]) -> Result<Option<&'a str>, String> {
    let mut known = Vec::from_iter(rest.iter().filter(|(key, _)| ARGUMENTS.contains(key)));
    // Beside the arguments, "input" is often the user's words.
    known.retain(|(key, value)| {
        *key != "input" || is_structured(value) || !rest.iter().any(|m| m.0 == "arguments")
    });
    match known[..] {
        [(_, only)] => Ok(Some(only)),
        [(first, _), (second, _), ..] => Err(two("the arguments", first, second)),
        [] => match rest.iter().find(|member| may_be_arguments(member)) {
            Some((key, _)) => Err(format!(
                "{} may hold the arguments: rename it to \"arguments\", or add \"arguments\": {{}}",
                quoted(key)
            )),
            None => Ok(None),
        },
    }
}

fn may_be_arguments((key, value): &Member<'_, '_>) -> bool {
    let key_in_lowercase = key.to_lowercase();
    let has_telling_name = ["args", "argument", "param", "input", "payload"]
        .iter()
        .any(|word| key_in_lowercase.contains(word));
    !UNRELATED_KEYS.contains(key)
        && (is_structured(value) || (has_telling_name && value.starts_with('"')))
}

/// An object or an array, or a string that opens like one.
fn is_structured(value: &str) -> bool {
    let content = json::string(value).unwrap_or(value.into());
    content.trim_start().starts_with(['{', '[', '`'])
}

fn two(what: &str, first: &str, second: &str) -> String {
    if first == second {
        format!("the key {first:?} comes twice")
    } else {
        format!("both {first:?} and {second:?} may hold {what}: keep one")
    }
}
