//! A pending turn as it is saved. Every version of this format must load in every later release.
//!
//! A call's state is a list of strings, so that a store may reorder keys and respell numbers, and
//! the checksum still holds. Version 1 lacks the last two strings of a shown call: its key, and
//! who wrote its arguments.
//!
//! A script's state has lists inside it, each of which starts with its length: the approval of the
//! script itself, its runner's log, and for each of its calls the name, the arguments and the state.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::Pending;
use super::journal::{NestedCall, ScriptState};
use super::shown::ShownCall;
use super::state::CallState;
use crate::agent::turn::stored::{exact_text, exact_value, read_at, version_of};
use crate::agent::turn::{Checksum, Turn};
use crate::shape::canonical;

const VERSION: u64 = 2;

impl Serialize for Pending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = self.to_saved().map_err(serde::ser::Error::custom)?;
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pending {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_saved(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Pending {
    pub(crate) fn to_saved(&self) -> Result<Value, String> {
        let turn = self.turn.to_saved()?;
        let calls: Result<Vec<_>, _> = self.states.iter().map(save_state).collect();
        let calls = calls?;
        let checksum = checksum(&turn, &calls);
        Ok(json!({"version": VERSION, "turn": turn, "calls": calls, "checksum": checksum}))
    }

    pub(crate) fn from_saved(saved: &Value) -> Result<Self, String> {
        version_of(saved, "pending turn", VERSION)?;
        let damaged = |fault: &str| format!("the saved pending turn is damaged: {fault}");
        let turn = saved
            .get("turn")
            .ok_or_else(|| damaged("\"turn\" is missing"))?;
        let calls: Vec<Vec<String>> = read_at(saved, "calls").map_err(|fault| damaged(&fault))?;
        let is_whole = saved["checksum"] == checksum(turn, &calls);
        let turn = Turn::from_saved(turn)?;
        if !is_whole || calls.len() != turn.calls().len() {
            return Err(damaged("its calls do not match its checksum"));
        }
        let states = calls.iter().enumerate();
        let states: Option<_> = states.map(|(at, state)| load_state(at, state)).collect();
        Ok(Self {
            turn: Arc::new(turn),
            states: states.ok_or_else(|| damaged("a call's state is unknown to this release"))?,
        })
    }
}

/// The state's name, and then what it holds.
fn save_state(state: &CallState) -> Result<Vec<String>, String> {
    let with_shown = |name: &str, shown: &ShownCall| {
        Ok(vec![
            name.into(),
            shown.name.clone(),
            exact_text(&shown.arguments)?,
            exact_text(&shown.masked)?,
            shown.contract.clone(),
            shown.key.clone(),
            if shown.is_edited { "edited" } else { "sent" }.into(),
        ])
    };
    match state {
        CallState::New => Ok(vec!["new".into()]),
        CallState::AwaitsApproval(shown) => with_shown("awaits_approval", shown),
        CallState::Approved(shown) => with_shown("approved", shown),
        CallState::AwaitsTool(shown) => with_shown("awaits_tool", shown),
        CallState::Denied(reason) => Ok(vec!["denied".into(), reason.clone()]),
        CallState::Postponed {
            shown,
            is_approved: false,
        } => with_shown("postponed", shown),
        CallState::Postponed {
            shown,
            is_approved: true,
        } => with_shown("approved_and_postponed", shown),
        CallState::Started { note_of_edit } => Ok(["started".into()]
            .into_iter()
            .chain(note_of_edit.clone())
            .collect()),
        CallState::Script(script) => save_script(script),
        CallState::Finished(result) => Ok(vec!["finished".into(), exact_text(result)?]),
    }
}

fn save_script(script: &ScriptState) -> Result<Vec<String>, String> {
    let mut saved = vec!["script".to_owned()];
    let mut add_list = |list: Vec<String>| {
        saved.push(list.len().to_string());
        saved.extend(list);
    };
    let own = script.approved.clone();
    add_list(save_state(
        &own.map_or(CallState::New, CallState::Approved),
    )?);
    add_list(script.log.clone());
    for call in &script.calls {
        let asked = vec![call.name.clone(), call.arguments.clone()];
        add_list([asked, save_state(&call.state)?].concat());
    }
    Ok(saved)
}

fn load_script(position: usize, mut saved: &[String]) -> Option<ScriptState> {
    let mut lists = Vec::new();
    while let Some((length, rest)) = saved.split_first() {
        let list;
        (list, saved) = rest.split_at_checked(length.parse().ok()?)?;
        lists.push(list);
    }
    // No script is inside another, so a damaged one cannot make this recurse.
    let load_inner = |saved: &[String]| {
        Some(saved).filter(|saved| saved.first().is_some_and(|state| state != "script"))?;
        load_state(position, saved)
    };
    let load_call = |saved: &&[String]| {
        let ([name, arguments], state) = saved.split_first_chunk()?;
        Some(NestedCall {
            name: name.clone(),
            arguments: arguments.clone(),
            state: load_inner(state)?,
        })
    };
    let ([own, log], calls) = lists.split_first_chunk()?;
    Some(ScriptState {
        approved: match load_inner(own)? {
            CallState::Approved(shown) => Some(shown),
            _ => None,
        },
        log: log.to_vec(),
        calls: calls.iter().map(load_call).collect::<Option<_>>()?,
    })
}

fn load_state(position: usize, saved: &[String]) -> Option<CallState> {
    let (state, held) = saved.split_first()?;
    let shown = || load_shown(position, held);
    Some(match (state.as_str(), held) {
        ("new", []) => CallState::New,
        ("awaits_approval", _) => CallState::AwaitsApproval(shown()?),
        ("approved", _) => CallState::Approved(shown()?),
        ("awaits_tool", _) => CallState::AwaitsTool(shown()?),
        ("denied", [reason]) => CallState::Denied(reason.clone()),
        ("postponed", _) => CallState::Postponed {
            shown: shown()?,
            is_approved: false,
        },
        ("approved_and_postponed", _) => CallState::Postponed {
            shown: shown()?,
            is_approved: true,
        },
        ("started", [] | [_]) => CallState::Started {
            note_of_edit: held.first().cloned(),
        },
        ("script", _) => CallState::Script(Box::new(load_script(position, held)?)),
        ("finished", [result]) => CallState::Finished(exact_value(result)?),
        _ => return None,
    })
}

fn load_shown(position: usize, saved: &[String]) -> Option<ShownCall> {
    let [name, arguments, masked, contract, rest @ ..] = saved else {
        return None;
    };
    let arguments = exact_value(arguments)?;
    let (key, is_edited) = match rest {
        [key, writer] => (key.clone(), writer == "edited"),
        // Version 1 derived the key from the call. A person may still hold it.
        [] => {
            let sum = Checksum::EMPTY.with(contract).with(&canonical(&arguments));
            (format!("{position}-{:016x}", sum.value()), false)
        }
        _ => return None,
    };
    Some(ShownCall {
        key,
        name: name.clone(),
        arguments,
        masked: exact_value(masked)?,
        contract: contract.clone(),
        is_edited,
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
