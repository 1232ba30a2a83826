//! What a provider takes in a listing.

pub(crate) mod checks;
pub(crate) mod envelope;
pub(crate) mod keywords;
pub(crate) mod objection;
pub(crate) mod patterns;
pub(crate) mod review;
pub(crate) mod walk;

use serde_json::Value;

use self::envelope::ToolsItem;
use self::objection::SchemaCheck;
use super::Dialect;
use crate::export::{ExportedSchema, Keywords, PatternSpelling, SchemaLoss, SchemaUsage, Subset};
use crate::shape::Shape;
use crate::tools::catalog::Definition;

/// One provider's rules for schemas and names, and the form of a tool's entry.
#[derive(Clone, Copy)]
pub(crate) struct ListingRules {
    /// The schemas that the provider takes outside strict mode.
    pub subset: &'static Subset,
    /// `None` if the provider has no strict mode.
    pub strict: Option<StrictRules>,
    /// The schemas that it takes for a final answer, if they differ from `subset`.
    pub answers: Option<&'static Subset>,
    /// Writes an input's schema outside strict mode.
    pub write_input: fn(Dialect, &Subset, &Shape) -> ExportedSchema,
    pub accepts_name: fn(&str) -> bool,
    /// The property names that its documents rule out, though it is not known to refuse them.
    pub may_refuse_key: Option<fn(&str) -> bool>,
    /// The fewest and the most tools of one request.
    pub tool_count: [usize; 2],
    pub grouping: Option<Grouping>,
    pub write_entry: fn(ToolToList<'_>) -> Value,
    /// Whether an entry can have this further key, such as `cache_control`, with this value.
    pub takes_key: fn(&str, &Value) -> bool,
    /// The key of an entry's output schema, for a model API that takes one.
    pub output_key: Option<&'static str>,
    /// What an item of `tools` holds, if it is in one of this provider's own envelopes.
    pub open_envelope: fn(&Value) -> Vec<ToolsItem<'_>>,
    /// Lint's checks of an input schema, in addition to those that follow from the subsets.
    pub input_checks: &'static [SchemaCheck],
    /// The same for an output schema; `None` if lint does not check those.
    pub output_checks: Option<&'static [SchemaCheck]>,
}

#[derive(Clone, Copy)]
pub(crate) struct StrictRules {
    pub subset: &'static Subset,
    /// Whether some of the provider's models refuse strict mode, so that it must be asked for.
    pub is_opt_in: bool,
    /// Why a schema is over budget, given the sum of the strict tools so far and their number.
    pub over_budget: fn(&SchemaUsage, &SchemaUsage, usize) -> Option<String>,
    /// Whether an entry is in this provider's own form, where no `strict` means none.
    pub is_off_by_default: fn(&Value) -> bool,
}

/// Each item of `tools` holds up to `most` tools under `key`.
#[derive(Clone, Copy)]
pub(crate) struct Grouping {
    pub key: &'static str,
    pub most: usize,
}

/// What model APIs take outside strict mode: anything, but for the root.
pub(crate) const LOOSE: Subset = Subset {
    keywords: Keywords::Standard,
    spell_pattern: |pattern| PatternSpelling::if_taken(pattern, |pattern| pattern.is_portable()),
    root_combinators: false,
    needs_items: true,
    ..Subset::STANDARD
};

impl ListingRules {
    /// A provider with nothing particular but the form of its entries.
    pub const fn usual(write_entry: fn(ToolToList<'_>) -> Value) -> Self {
        Self {
            subset: &LOOSE,
            strict: None,
            answers: None,
            write_input: |_, subset, shape| ExportedSchema::within(subset, shape),
            accepts_name: |name| is_word(name, "_-", 64),
            may_refuse_key: None,
            tool_count: [0, usize::MAX],
            grouping: None,
            write_entry,
            takes_key: |_, _| false,
            output_key: None,
            open_envelope: |_| Vec::new(),
            input_checks: &[],
            output_checks: None,
        }
    }

    /// If there are too few or too many `names`: the first name over the limit, and the limit in words.
    pub fn tool_count_violation<'n>(&self, names: &[&'n str]) -> Option<(&'n str, String)> {
        let ([fewest, most], count) = (self.tool_count, names.len());
        if count < fewest {
            return Some(("", format!("needs at least {fewest} tool in a request")));
        }
        let rule = format!("takes at most {most} tools in a request, and there are {count}");
        Some((names.get(most)?, rule))
    }
}

/// One tool, ready for its envelope.
pub(crate) struct ToolToList<'a> {
    pub dialect: Dialect,
    pub definition: &'a Definition,
    pub name: &'a str,
    pub input: &'a Value,
    pub is_strict: bool,
    pub losses: &'a mut Vec<SchemaLoss>,
}

/// Whether `name` has 1 to `longest` characters, all ASCII letters, digits or among `marks`.
pub(crate) fn is_word(name: &str, marks: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

impl ToolToList<'_> {
    /// `None` for a blank description, which Bedrock refuses and no provider needs.
    pub fn description(&self) -> Option<&str> {
        Some(self.definition.description()).filter(|text| !text.trim().is_empty())
    }
}
