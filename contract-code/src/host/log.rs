//! What is saved of a script beside its calls, so that it can be replayed. Every version of this
//! format must load in every later release.
//!
//! The log is a list of JSON texts: a [`Header`], and an [`Entry`] for each event so far.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use contract_core::__adapter::RunnerScope;
use serde::{Deserialize, Serialize};

use crate::protocol::{Cause, Clock};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    #[serde(default)]
    seed: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub cause: Cause,
    pub clock: Clock,
    /// How many calls the script had made, once it had answered this event.
    pub calls: usize,
}

pub(super) struct Log {
    pub seed: u64,
    pub entries: Vec<Entry>,
}

impl Log {
    /// The log that was saved, or else a new one.
    pub fn open(scope: &dyn RunnerScope) -> Result<Self, String> {
        let saved = scope.log();
        let Some((header, entries)) = saved.split_first() else {
            let seed = RandomState::new().hash_one(SystemTime::now());
            let version = VERSION;
            record(scope, &Header { version, seed });
            let entries = Vec::new();
            return Ok(Self { seed, entries });
        };
        let damaged = |cause| format!("The saved script is damaged: {cause}.");
        let Header { version, seed } = serde_json::from_str(header).map_err(damaged)?;
        if version > VERSION {
            return Err(format!(
                "The script was saved in format version {version}, and this release reads up to {VERSION}."
            ));
        }
        let entries = entries.iter().map(|entry| serde_json::from_str(entry));
        let entries = entries.collect::<Result<_, _>>().map_err(damaged)?;
        Ok(Self { seed, entries })
    }
}

pub(super) fn record(scope: &dyn RunnerScope, entry: &impl Serialize) {
    scope.record(serde_json::to_string(entry).unwrap_or_default());
}
