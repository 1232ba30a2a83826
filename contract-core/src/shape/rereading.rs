//! How the `validate` functions of a derived type can be run on an output's JSON, where a
//! hand-written wrapper hides the value itself.

use serde_json::Value;

use super::{Node, Shape};

/// Reads a value as a Rust type, and gives each message of a rule in code with the keys to it.
type Validate = fn(&Value) -> Vec<(String, Vec<String>)>;

#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub enum Rereading {
    /// The type has no `validate` function to run.
    #[default]
    Needless,
    By(Validate),
    /// What the type writes does not read back as the same value, so a function would judge another.
    Lossy,
}

impl Shape {
    pub(super) fn reread(self, how: Rereading) -> Self {
        match (self.node.rereading, how) {
            (Rereading::Lossy, _) | (_, Rereading::Needless) => self,
            _ => self.edit(|node| node.rereading = how),
        }
    }

    pub(crate) fn holds_validator(&self) -> bool {
        let validates = |node: &Node| matches!(node.rereading, Rereading::By(_));
        let holds = &self.node.cache.holds_validator;
        *holds.get_or_init(|| self.has_node(validates))
    }

    pub(crate) fn holds_lossy_type(&self) -> bool {
        let is_lossy = |node: &Node| matches!(node.rereading, Rereading::Lossy);
        let holds = &self.node.cache.holds_lossy_type;
        *holds.get_or_init(|| self.has_node(is_lossy))
    }
}
