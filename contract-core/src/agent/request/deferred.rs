//! Deferred tools, for a provider that cannot defer them: each is listed once a search has found it.

use std::collections::HashSet;

use serde_json::Value;

use crate::agent::search::found_in;
use crate::tools::catalog::Catalog;
use crate::tools::listing::EntryWriter;

#[derive(Clone)]
pub(super) struct Unlisted {
    pub tools: Catalog,
    /// The writer as the listed tools left it, with the rest of the strict budget.
    pub writer: EntryWriter,
}

impl Unlisted {
    /// The entries of the tools that the searches in `history` found, in the order of finding. A
    /// longer history only adds entries at the end, which keeps a provider's cached prefix valid.
    pub fn found_in(&self, history: &[Value]) -> Vec<Value> {
        let (mut writer, mut seen, mut entries) = (self.writer, HashSet::new(), Vec::new());
        let mut pending = Vec::from_iter(history.iter().rev());
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(fields) => pending.extend(fields.values().rev()),
                Value::String(text) => {
                    let tools = found_in(text)
                        .into_iter()
                        .filter_map(|name| self.tools.get(&name));
                    for tool in tools.filter(|tool| seen.insert(tool.name())) {
                        entries.push(writer.write(tool).0.json().clone());
                    }
                }
                _ => {}
            }
        }
        entries
    }
}
