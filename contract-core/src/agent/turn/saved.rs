//! A turn as it is saved. Every version of this format must load in every later release.
//!
//! A checksum covers all that decides what runs, and what goes back. It is made of strings alone,
//! which no store respells.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::checksum::Checksum;
use super::random::TurnId;
use super::stored::{
    count_at, exact_text, exact_texts, exact_value, read_at, values_at, version_of,
};
use super::{CallOrigin, Ending, TokenUsage, ToolCall, Turn};
use crate::agent::provider::{Doubt, SentArguments};
use crate::issue::quote;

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
        let saved = self.to_saved().map_err(serde::ser::Error::custom)?;
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Turn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_saved(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Turn {
    pub(crate) fn to_saved(&self) -> Result<Value, String> {
        let calls: Result<Value, _> = self.calls.iter().map(save_call).collect();
        let mut saved = json!({
            "version": VERSION,
            "id": self.id.0,
            "dialect": self.dialect.to_string(),
            "ending": self.ending.as_str(),
            "reason": self.reason,
            "calls": calls?,
            "text": self.text,
            "thinking": self.thinking,
            "messages": exact_texts(&self.messages)?,
            "correction": self.correction,
            "usage": self.usage.map(save_usage),
            "container": self.container,
            "unclaimed": self.unclaimed,
        });
        if !self.continuation.is_empty() {
            saved["continuation"] = self.continuation.clone().into();
        }
        saved["checksum"] = checksum(&saved).into();
        Ok(saved)
    }

    pub(crate) fn from_saved(saved: &Value) -> Result<Self, String> {
        version_of(saved, "turn", VERSION)?;
        load(saved).map_err(|fault| format!("the saved turn is damaged: {fault}"))
    }
}

pub(crate) fn save_usage(usage: TokenUsage) -> Value {
    json!({"input": usage.input, "cached": usage.cached, "output": usage.output, "thinking": usage.thinking})
}

pub(crate) fn load_usage(saved: &Value) -> Result<TokenUsage, String> {
    Ok(TokenUsage {
        input: count_at(saved, "input")?,
        cached: count_at(saved, "cached")?,
        output: count_at(saved, "output")?,
        thinking: count_at(saved, "thinking")?,
    })
}

fn save_call(call: &ToolCall) -> Result<Value, String> {
    // A value is saved as its text too, since a JSON parser may round its numbers.
    let (text, value) = match &call.sent {
        SentArguments::Text(text) => (Some(text), None),
        SentArguments::Value(value) => (None, Some(exact_text(value)?)),
    };
    let doubt = call
        .withheld
        .as_ref()
        .and_then(|(doubt, _)| DOUBTS.iter().find(|(it, _)| it == doubt));
    Ok(json!({
        "id": call.id,
        "name": call.name,
        "text": text,
        "value": value,
        "kind": call.origin.kind,
        "namespace": call.origin.namespace,
        "notes": call.origin.notes,
        "via": call.origin.via,
        "withheld": doubt.map(|(_, word)| word),
    }))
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
        &read_at::<String>(saved, "ending")?,
    )?;
    let calls = read_at::<Vec<Value>>(saved, "calls")?;
    // The id is optional in this format.
    let id = saved["id"].as_str().map(|id| TurnId(id.to_owned()));
    let turn = Turn {
        id: id.unwrap_or_default(),
        dialect: read_at::<String>(saved, "dialect")?
            .parse()
            .map_err(|error| format!("{error}"))?,
        calls: calls
            .iter()
            .map(|call| load_call(call, ending))
            .collect::<Result<_, _>>()?,
        ending,
        reason: read_at(saved, "reason")?,
        text: read_at(saved, "text")?,
        thinking: read_at(saved, "thinking")?,
        messages: values_at(saved, "messages")?,
        correction: read_at(saved, "correction")?,
        usage: read_at::<Option<Value>>(saved, "usage")?
            .as_ref()
            .map(load_usage)
            .transpose()?,
        container: read_at(saved, "container")?,
        continuation: saved["continuation"]
            .as_object()
            .cloned()
            .unwrap_or_default(),
        unclaimed: read_at(saved, "unclaimed")?,
    };
    if read_at::<String>(saved, "checksum")? == checksum(saved) {
        Ok(turn)
    } else {
        Err("its calls do not match its checksum".to_owned())
    }
}

fn load_call(saved: &Value, ending: Ending) -> Result<ToolCall, String> {
    let word = |key| read_at::<Option<String>>(saved, key);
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
        name: read_at(saved, "name")?,
        sent,
        origin: CallOrigin {
            kind: kind.transpose()?,
            namespace: word("namespace")?,
            notes: read_at(saved, "notes")?,
            // Optional in this format.
            via: saved["via"].as_str().map(str::to_owned),
        },
        is_ours: doubt != Some(Doubt::NotOurs),
        withheld: None,
    };
    if let Some(doubt) = doubt {
        call.withhold(doubt, ending);
    }
    Ok(call)
}
