//! Counts the keys that calls have and their tools do not declare.

use std::collections::{BTreeMap, BTreeSet};

use contract_core::Path;

use crate::enforce::cause;
use crate::json::quoted;

/// A model chooses the keys, so there is no other limit to them.
const MAX_KEYS: usize = 1000;

/// How many calls had each key, by the tool's name and the words for the key.
#[derive(Default)]
pub struct UndeclaredKeys(BTreeMap<(String, String), u64>);

impl UndeclaredKeys {
    /// Counts the keys of one call, and gives a warning for each that is new.
    pub fn count(&mut self, tool: &str, keys: &[Path]) -> Vec<String> {
        let keys: BTreeSet<_> = keys
            .iter()
            .map(|key| cause("undeclared key", key))
            .collect();
        let mut warnings = Vec::new();
        for key in keys {
            let entry = (quoted(tool), key);
            if let Some(count) = self.0.get_mut(&entry) {
                *count += 1;
            } else if self.0.len() < MAX_KEYS {
                warnings.push(format!("passed a call to {} with an {}", entry.0, entry.1));
                self.0.insert(entry, 1);
            }
        }
        warnings
    }

    /// A line for each key that came more than once.
    pub fn totals(&self) -> impl Iterator<Item = String> {
        let repeated = self.0.iter().filter(|(_, count)| **count > 1);
        repeated.map(|((tool, key), count)| format!("{count} calls to {tool} had an {key}"))
    }
}
