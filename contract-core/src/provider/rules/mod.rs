//! What a provider takes in a listing.

pub(crate) mod checks;
pub(crate) mod envelope;
pub(crate) mod keywords;
pub(crate) mod objection;
pub(crate) mod patterns;
pub(crate) mod review;
pub(crate) mod walk;

use serde_json::Value;

use self::envelope::Found;
use self::objection::Rule;
use super::Dialect;
use crate::catalog::Definition;
use crate::schema::{Gap, Keywords, Spelling, Subset, Usage, Written};
use crate::shape::Shape;

/// One provider's rules for schemas and names, and the form of a tool's entry.
#[derive(Clone, Copy)]
pub(crate) struct ListingRules {
    /// The schemas that it takes, and those that it takes in strict mode.
    pub subset: &'static Subset,
    pub strict: Option<Strict>,
    /// The schemas that it takes for a final answer, if those are others.
    pub answers: Option<&'static Subset>,
    /// Writes an input's schema outside strict mode.
    pub write_input: fn(Dialect, &Shape) -> Written,
    pub takes_name: fn(&str) -> bool,
    /// The property names that its documents rule out, though it is not known to refuse them.
    pub doubts_key: Option<fn(&str) -> bool>,
    /// The fewest and the most tools of one request.
    pub tools: [usize; 2],
    pub grouping: Option<Grouping>,
    pub define: fn(Declared<'_>) -> Value,
    /// What an item of `tools` holds, if it is in one of this provider's own envelopes.
    pub open: fn(&Value) -> Vec<Found<'_>>,
    /// What lint looks for beside what the subsets say: in an input's schema, and in an output's,
    /// if outputs are listed.
    pub input_rules: &'static [Rule],
    pub output_rules: Option<&'static [Rule]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Strict {
    pub subset: &'static Subset,
    /// Why a schema is over budget, given the sum of the strict tools so far and their number.
    pub over_budget: fn(&Usage, &Usage, usize) -> Option<String>,
    /// Whether an entry is in this provider's own form, where no `strict` means none.
    pub is_off_unless_stated: fn(&Value) -> bool,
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
    spell: |pattern| Spelling::if_taken(pattern, |pattern| pattern.is_portable()),
    root_combinators: false,
    needs_items: true,
    ..Subset::STANDARD
};

impl ListingRules {
    /// A provider with nothing particular but the form of its entries.
    pub const fn usual(define: fn(Declared<'_>) -> Value) -> Self {
        Self {
            subset: &LOOSE,
            strict: None,
            answers: None,
            write_input: |dialect, shape| Written::within(dialect.provider().rules.subset, shape),
            takes_name: |name| is_word(name, "_-", 64),
            doubts_key: None,
            tools: [0, usize::MAX],
            grouping: None,
            define,
            open: |_| Vec::new(),
            input_rules: &[],
            output_rules: None,
        }
    }

    /// The rule on the number of tools that these break, and the first that is one too many.
    pub fn miscount<'n>(&self, names: &[&'n str]) -> Option<(&'n str, String)> {
        let ([fewest, most], count) = (self.tools, names.len());
        if count < fewest {
            return Some(("", format!("needs at least {fewest} tool in a request")));
        }
        let rule = format!("takes at most {most} tools in a request, and there are {count}");
        Some((names.get(most)?, rule))
    }
}

/// One tool, ready for its envelope.
pub(crate) struct Declared<'a> {
    pub dialect: Dialect,
    pub definition: &'a Definition,
    pub name: &'a str,
    pub input: &'a Value,
    pub is_strict: bool,
    pub gaps: &'a mut Vec<Gap>,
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
