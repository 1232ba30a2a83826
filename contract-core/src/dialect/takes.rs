//! What a provider takes in a listing.

use serde_json::Value;

use super::{Dialect, Loss};
use crate::catalog::Definition;
use crate::schema::{Subset, Usage};

/// One provider's rules for schemas and names, and the form of a tool's entry.
pub(crate) struct Takes {
    /// The schemas that it takes, and those that it takes in strict mode.
    pub subset: &'static Subset,
    pub strict: Option<Strict>,
    pub takes_name: fn(&str) -> bool,
    pub takes_key: fn(&str) -> bool,
    pub define: fn(Declared<'_>) -> Value,
}

pub(crate) struct Strict {
    pub subset: &'static Subset,
    /// Why a schema is over budget, given the sum of the strict tools so far and their number.
    pub over_budget: fn(&Usage, &Usage, usize) -> Option<String>,
}

/// One tool, ready for its envelope.
pub(crate) struct Declared<'a> {
    pub dialect: Dialect,
    pub definition: &'a Definition,
    pub name: String,
    pub input: Value,
    pub is_strict: bool,
    pub losses: &'a mut Vec<Loss>,
}

/// Whether `name` has 1 to `longest` characters, all ASCII letters, digits or among `marks`.
pub(crate) fn is_word(name: &str, marks: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

impl Declared<'_> {
    /// Bedrock refuses an empty one, and the others have no use for it.
    pub fn description(&self) -> Option<&str> {
        Some(self.definition.description()).filter(|text| !text.trim().is_empty())
    }
}
