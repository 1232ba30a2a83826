//! A conversation as it is saved. Every version of this format must load in every later release.
//!
//! Each message is saved as its JSON text, so that a store cannot reorder what a provider has signed.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Conversation, Record, Stage};
use crate::agent::pending::Pending;
use crate::agent::turn::stored::{count_at, exact_texts, read_at, values_at, version_of};
use crate::agent::turn::{Checksum, Turn, load_usage, save_usage};
use crate::tools::dialect::Dialect;

const VERSION: u64 = 1;

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = save(self).map_err(serde::ser::Error::custom)?;
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Conversation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        load(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

fn save(Conversation { record, stage, .. }: &Conversation) -> Result<Value, String> {
    let mut saved = json!({
        "version": VERSION,
        "dialect": record.dialect.to_string(),
        "history": exact_texts(record.history.iter())?,
        "usage": save_usage(record.usage),
        "turns": record.turns,
        "invalid_answers": record.invalid_answers,
        "max_turns": record.max_turns,
        "max_tokens": record.max_tokens,
        "carried": record.carried,
        "paused_text": record.paused_text,
        "prefix": record.prefix,
    });
    match stage {
        Stage::Asking => {}
        Stage::Answering(pending) => saved["pending"] = pending.to_saved()?,
        Stage::Ended(turn) => saved["last_turn"] = turn.to_saved()?,
    }
    saved["checksum"] = checksum(&saved).into();
    Ok(saved)
}

fn load(saved: &Value) -> Result<Conversation, String> {
    version_of(saved, "conversation", VERSION)?;
    let record = load_record(saved)
        .map_err(|fault| format!("the saved conversation is damaged: {fault}"))?;
    let stage = match (&saved["pending"], &saved["last_turn"]) {
        (Value::Null, Value::Null) => Stage::Asking,
        (Value::Null, turn) => Stage::Ended(Turn::from_saved(turn)?),
        (pending, _) => Stage::Answering(Pending::from_saved(pending)?),
    };
    Ok(Conversation::at(record, stage))
}

fn load_record(saved: &Value) -> Result<Record, String> {
    let dialect = read_at::<&str>(saved, "dialect")?.parse::<Dialect>();
    let has_max_tokens = !saved["max_tokens"].is_null();
    let record = Record {
        dialect: dialect.map_err(|error| error.to_string())?,
        history: Arc::new(values_at(saved, "history")?),
        usage: load_usage(&saved["usage"])?,
        turns: count_at(saved, "turns")?,
        invalid_answers: count_at(saved, "invalid_answers")?,
        max_turns: limit_at(saved, "max_turns")?,
        max_tokens: has_max_tokens
            .then(|| limit_at(saved, "max_tokens"))
            .transpose()?,
        carried: read_at(saved, "carried")?,
        paused_text: read_at(saved, "paused_text")?,
        prefix: saved["prefix"].as_str().map(str::to_owned),
    };
    if saved["checksum"] == checksum(saved) {
        Ok(record)
    } else {
        Err("its messages do not match its checksum".to_owned())
    }
}

/// A store that keeps doubles rounds `u64::MAX`, which stands for no limit, up and out of range.
fn limit_at(saved: &Value, key: &str) -> Result<u64, String> {
    let is_huge = saved[key].as_f64().is_some_and(|limit| limit > 1e19);
    count_at(saved, key).or_else(|fault| is_huge.then_some(u64::MAX).ok_or(fault))
}

/// Covers the checksum of the stage, so that a turn cannot be dropped, or put after another history.
fn checksum(saved: &Value) -> String {
    let history = saved["history"].as_array().into_iter().flatten();
    let stage = [
        &saved["pending"]["checksum"],
        &saved["last_turn"]["checksum"],
    ];
    let texts = history.chain(stage).chain([&saved["dialect"]]);
    let sum = texts.fold(Checksum::EMPTY, |sum, text| {
        sum.with(text.as_str().unwrap_or_default())
    });
    format!("{:016x}", sum.value())
}
