//! Where a tool came from: the toolset that it was merged from, and that set's instructions.
//!
//! Each definition holds its own source, so a server's instructions go wherever its tools go, and
//! are gone with the last of them.

use std::sync::Arc;

use super::Definition;

#[derive(Clone, Debug, Default)]
pub(crate) struct ToolSource {
    /// What merging has put before the tool's name, without the last `_`.
    prefix: String,
    /// Each text, with the prefix of all tools that it is about.
    pub instructions: Vec<(String, Arc<str>)>,
}

impl ToolSource {
    pub fn prefix(&self) -> &str {
        &self.prefix
    }
}

impl Definition {
    /// The tool as it is after a merge under `prefix`.
    pub(crate) fn with_prefix(mut self, prefix: &str) -> Self {
        let prepend = |name: &mut String| {
            *name = if name.is_empty() {
                prefix.to_owned()
            } else {
                format!("{prefix}_{name}")
            };
        };
        self.name = format!("{prefix}_{}", self.name);
        prepend(&mut self.source.prefix);
        for (prefix, _) in &mut self.source.instructions {
            prepend(prefix);
        }
        self
    }
}
