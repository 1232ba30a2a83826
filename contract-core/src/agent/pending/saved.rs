//! A pending turn as it is saved. Every version of this format must load in every later release.
//!
//! A call's state is a list of strings, so that a store may reorder keys and respell numbers, and
//! the checksum still holds.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::Pending;
use super::state::{CallState, ShownCall};
use crate::agent::turn::{Checksum, Turn, exact_value};

const VERSION: u64 = 1;

impl Serialize for Pending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let turn = json!(*self.turn);
        let calls = Vec::from_iter(self.states.iter().map(save_state));
        let checksum = checksum(&turn, &calls);
        json!({"version": VERSION, "turn": turn, "calls": calls, "checksum": checksum})
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pending {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Value::deserialize(deserializer)?;
        let pending = match saved["version"].as_u64() {
            Some(VERSION) => load(&saved),
            Some(version) if version > VERSION => Err(format!(
                "the pending turn was saved in format version {version}, and this release reads up to {VERSION}"
            )),
            _ => Err("not a saved pending turn: it has no format version".to_owned()),
        };
        pending.map_err(serde::de::Error::custom)
    }
}

/// The state's name, and then what it holds.
fn save_state(state: &CallState) -> Vec<String> {
    let with_shown = |name: &str, shown: &ShownCall| {
        let (arguments, masked) = (shown.arguments.to_string(), shown.masked.to_string());
        vec![
            name.into(),
            shown.name.clone(),
            arguments,
            masked,
            shown.contract.clone(),
        ]
    };
    match state {
        CallState::New => vec!["new".into()],
        CallState::AwaitsApproval(shown) => with_shown("awaits_approval", shown),
        CallState::Approved(shown) => with_shown("approved", shown),
        CallState::Denied(reason) => vec!["denied".into(), reason.clone()],
        CallState::Postponed {
            shown,
            is_approved: false,
        } => with_shown("postponed", shown),
        CallState::Postponed {
            shown,
            is_approved: true,
        } => with_shown("approved_and_postponed", shown),
        CallState::Started => vec!["started".into()],
        CallState::Finished(result) => vec!["finished".into(), result.to_string()],
    }
}

fn load_state(saved: &[String]) -> Option<CallState> {
    let (state, held) = saved.split_first()?;
    let shown = || match held {
        [name, arguments, masked, contract] => Some(ShownCall {
            name: name.clone(),
            arguments: exact_value(arguments)?,
            masked: exact_value(masked)?,
            contract: contract.clone(),
        }),
        _ => None,
    };
    Some(match (state.as_str(), held) {
        ("new", []) => CallState::New,
        ("awaits_approval", _) => CallState::AwaitsApproval(shown()?),
        ("approved", _) => CallState::Approved(shown()?),
        ("denied", [reason]) => CallState::Denied(reason.clone()),
        ("postponed", _) => CallState::Postponed {
            shown: shown()?,
            is_approved: false,
        },
        ("approved_and_postponed", _) => CallState::Postponed {
            shown: shown()?,
            is_approved: true,
        },
        ("started", []) => CallState::Started,
        ("finished", [result]) => CallState::Finished(exact_value(result)?),
        _ => return None,
    })
}

/// Covers the turn's own checksum, so that states cannot be put beside another turn's calls.
fn checksum(turn: &Value, calls: &[Vec<String>]) -> String {
    let start = Checksum::EMPTY.with(turn["checksum"].as_str().unwrap_or_default());
    let sum = calls
        .iter()
        .flatten()
        .fold(start, |sum, text| sum.with(text));
    format!("{:016x}", sum.value())
}

fn load(saved: &Value) -> Result<Pending, String> {
    let damaged = |fault: &str| format!("the saved pending turn is damaged: {fault}");
    let turn = saved
        .get("turn")
        .ok_or_else(|| damaged("\"turn\" is missing"))?;
    let turn = Turn::deserialize(turn).map_err(|error| error.to_string())?;
    let calls = Vec::<Vec<String>>::deserialize(&saved["calls"])
        .map_err(|_| damaged("\"calls\" has the wrong type"))?;
    if saved["checksum"] != checksum(&saved["turn"], &calls) || calls.len() != turn.calls().len() {
        return Err(damaged("its calls do not match its checksum"));
    }
    let states = calls
        .iter()
        .map(|state| load_state(state))
        .collect::<Option<_>>();
    let states = states.ok_or_else(|| damaged("a call's state is unknown to this release"))?;
    Ok(Pending {
        turn: Arc::new(turn),
        states,
    })
}
