//! A turn as it is saved. Every version of this format must load in every later release.
//!
//! A checksum covers all that decides what runs, and what goes back. It is made of strings alone, so that a store may
//! reorder keys and respell numbers, as a `jsonb` column does.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::checksum::Checksum;
use super::{CallOrigin, Ending, TokenUsage, ToolCall, Turn};
use crate::agent::provider::{Doubt, SentArguments};
use crate::issue::quote;
use crate::shape::Shape;

const VERSION: u64 = 1;

const DOUBTS: [(Doubt, &str); 7] = [
    (Doubt::Cut, "cut"),
    (Doubt::Unconfirmed, "unconfirmed"),
    (Doubt::Ambiguous, "ambiguous"),
    (Doubt::NotOurs, "not_ours"),
    (Doubt::NotForModel, "not_for_model"),
    (Doubt::BrokenText, "broken_text"),
    (Doubt::ArgumentsInText, "arguments_in_text"),
];

/// The keys of a saved call that the checksum covers.
const CHECKED: [&str; 7] = [
    "id",
    "name",
    "text",
    "value",
    "kind",
    "namespace",
    "withheld",
];

impl Serialize for Turn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let usage = self.usage.map(|it| json!({"input": it.input, "cached": it.cached, "output": it.output, "thinking": it.thinking}));
        let mut saved = json!({
            "version": VERSION,
            "dialect": self.dialect.to_string(),
            "ending": self.ending.as_str(),
            "reason": self.reason,
            "calls": Value::from_iter(self.calls.iter().map(save_call)),
            "text": self.text,
            "thinking": self.thinking,
            "messages": Value::from_iter(self.messages.iter().map(Value::to_string)),
            "correction": self.correction,
            "usage": usage,
            "container": self.container,
            "unclaimed": self.unclaimed,
        });
        if !self.continuation.is_empty() {
            saved["continuation"] = self.continuation.clone().into();
        }
        saved["checksum"] = checksum(&saved).into();
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Turn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Value::deserialize(deserializer)?;
        let turn = match saved["version"].as_u64() {
            Some(VERSION) => {
                load(&saved).map_err(|fault| format!("the saved turn is damaged: {fault}"))
            }
            Some(version) if version > VERSION => Err(format!(
                "the turn was saved in format version {version}, and this release reads up to {VERSION}"
            )),
            _ => Err("not a saved turn: it has no format version".to_owned()),
        };
        turn.map_err(serde::de::Error::custom)
    }
}

fn save_call(call: &ToolCall) -> Value {
    // A value is saved as its text too, since a JSON parser may round its numbers.
    let (text, value) = match &call.sent {
        SentArguments::Text(text) => (Some(text), None),
        SentArguments::Value(value) => (None, Some(value.to_string())),
    };
    let doubt = call
        .withheld
        .as_ref()
        .and_then(|(doubt, _)| DOUBTS.iter().find(|(it, _)| it == doubt));
    json!({
        "id": call.id,
        "name": call.name,
        "text": text,
        "value": value,
        "kind": call.origin.kind,
        "namespace": call.origin.namespace,
        "notes": call.origin.notes,
        "withheld": doubt.map(|(_, word)| word),
    })
}

fn checksum(saved: &Value) -> String {
    let calls = saved["calls"].as_array().into_iter().flatten();
    let messages = saved["messages"].as_array().into_iter().flatten();
    let checked = calls
        .flat_map(|call| CHECKED.map(|key| &call[key]))
        .chain([&saved["dialect"], &saved["ending"]])
        .chain(messages);
    let sum = checked.fold(Checksum::EMPTY, |sum, value| sum.with(&value.to_string()));
    format!("{:016x}", sum.value())
}

fn get<T: for<'de> Deserialize<'de>>(object: &Value, key: &str) -> Result<T, String> {
    let value = object
        .get(key)
        .ok_or_else(|| format!("{key:?} is missing"))?;
    T::deserialize(value).map_err(|_| format!("{key:?} has the wrong type"))
}

fn find<T: Copy>(
    words: impl IntoIterator<Item = (T, &'static str)>,
    word: &str,
) -> Result<T, String> {
    let found = words.into_iter().find(|(_, known)| *known == word);
    found
        .map(|(it, _)| it)
        .ok_or_else(|| format!("{} is unknown to this release", quote(word)))
}

fn load(saved: &Value) -> Result<Turn, String> {
    let ending = find(
        Ending::ALL.map(|it| (it, it.as_str())),
        &get::<String>(saved, "ending")?,
    )?;
    let calls = get::<Vec<Value>>(saved, "calls")?;
    let usage = |usage: Value| {
        Ok::<_, String>(TokenUsage {
            input: get(&usage, "input")?,
            cached: get(&usage, "cached")?,
            output: get(&usage, "output")?,
            thinking: get(&usage, "thinking")?,
        })
    };
    let turn = Turn {
        dialect: get::<String>(saved, "dialect")?
            .parse()
            .map_err(|error| format!("{error}"))?,
        calls: calls
            .iter()
            .map(|call| load_call(call, ending))
            .collect::<Result<_, _>>()?,
        ending,
        reason: get(saved, "reason")?,
        text: get(saved, "text")?,
        thinking: get(saved, "thinking")?,
        messages: get::<Vec<String>>(saved, "messages")?
            .iter()
            .map(|text| exact_value(text))
            .collect::<Option<_>>()
            .ok_or("a message is not JSON")?,
        correction: get(saved, "correction")?,
        usage: get::<Option<Value>>(saved, "usage")?
            .map(usage)
            .transpose()?,
        container: get(saved, "container")?,
        continuation: saved["continuation"]
            .as_object()
            .cloned()
            .unwrap_or_default(),
        unclaimed: get(saved, "unclaimed")?,
    };
    match get::<String>(saved, "checksum")? == checksum(saved) {
        true => Ok(turn),
        false => Err("its calls do not match its checksum".to_owned()),
    }
}

fn load_call(saved: &Value, ending: Ending) -> Result<ToolCall, String> {
    let word = |key| get::<Option<String>>(saved, key);
    let sent = match (word("text")?, word("value")?) {
        (Some(text), None) => SentArguments::Text(text),
        (None, Some(text)) => {
            SentArguments::Value(exact_value(&text).ok_or("a call's \"value\" is not JSON")?)
        }
        _ => return Err("a call must have either \"text\" or \"value\"".to_owned()),
    };
    let doubt = word("withheld")?
        .map(|word| find(DOUBTS, &word))
        .transpose()?;
    let kind = word("kind")?.map(|word| find(CallOrigin::KINDS.map(|it| (it, it)), &word));
    let mut call = ToolCall {
        id: word("id")?,
        name: get(saved, "name")?,
        sent,
        origin: CallOrigin {
            kind: kind.transpose()?,
            namespace: word("namespace")?,
            notes: get(saved, "notes")?,
        },
        is_ours: doubt != Some(Doubt::NotOurs),
        withheld: None,
    };
    doubt
        .into_iter()
        .for_each(|doubt| call.withhold(doubt, ending));
    Ok(call)
}

/// Our decoder reads every double exactly, which serde_json does only with a feature. The value is
/// put in a list, since the decoder takes a bare `null` for no arguments.
pub(crate) fn exact_value(text: &str) -> Option<Value> {
    match Shape::unknown().decode(&format!("[{text}]")) {
        Ok(mut list) if list.as_array().is_some_and(|list| list.len() == 1) => Some(list[0].take()),
        _ => serde_json::from_str(text).ok(),
    }
}
