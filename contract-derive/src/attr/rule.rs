//! Constraints and annotations: the keys of `#[contract(…)]` that change the type's `Shape`.

use proc_macro2::TokenStream;
use syn::{Expr, LitStr, Result};

use super::syntax::{Entry, for_each_entry};
use super::{Constraint, Foreign, extend};
use crate::errors::Errors;

const OTHER_KEYS: &[&str] = &[
    "each",
    "description",
    "example",
    "deprecated",
    "extend",
    "secret",
    "lenient",
    "semantic_bool",
    "semantic_number",
];

pub fn rule_keys() -> Vec<&'static str> {
    [Constraint::KEYS, OTHER_KEYS].concat()
}

pub struct Rule {
    pub kind: RuleKind,
    /// The key and its argument as the user wrote them, for an error to underline.
    pub tokens: TokenStream,
    /// The rule came from another crate's attribute.
    pub is_foreign: bool,
}

pub enum RuleKind {
    Constraint(Constraint),
    Each(Vec<Rule>),
    Doc(TokenStream),
    Description(Expr),
    Example(Expr),
    Deprecated,
    /// Keywords of the user's own, each with the tokens of a `json!` value.
    Extend(Vec<(LitStr, TokenStream)>),
    Secret,
    Lenient,
    SemanticBool,
    SemanticNumber,
    /// A variant of contract-core's `Rule`, already written out.
    Written(TokenStream),
    Foreign(Foreign),
}

impl Rule {
    /// Whether it refuses some values.
    pub fn narrows(&self) -> bool {
        match &self.kind {
            RuleKind::Constraint(_)
            | RuleKind::Foreign(
                Foreign::Narrows { .. } | Foreign::Inner(_) | Foreign::Required(_),
            ) => true,
            RuleKind::Each(inner) => inner.iter().any(Self::narrows),
            _ => false,
        }
    }

    /// Parses an entry whose key is among [`rule_keys`].
    pub fn parse(entry: &Entry, errors: &mut Errors) -> Result<Self> {
        let flag = |kind| entry.flag().map(|()| kind);
        let kind = match entry.name().as_str() {
            "description" => RuleKind::Description(entry.value("\"…\"")?),
            "example" => RuleKind::Example(entry.value("\"…\"")?),
            "deprecated" => flag(RuleKind::Deprecated)?,
            "extend" => RuleKind::Extend(extend::keywords(entry)?),
            "secret" => flag(RuleKind::Secret)?,
            "lenient" => flag(RuleKind::Lenient)?,
            "semantic_bool" => flag(RuleKind::SemanticBool)?,
            "semantic_number" => flag(RuleKind::SemanticNumber)?,
            "each" => {
                let mut rules = Vec::new();
                for_each_entry(&entry.list("length(min = 1)")?, errors, |inner, errors| {
                    Self::parse(inner, errors).map(|rule| rules.push(rule))
                });
                RuleKind::Each(rules)
            }
            _ => Constraint::parse(entry, errors)?
                .map(RuleKind::Constraint)
                .ok_or_else(|| entry.unknown("of `each`", &rule_keys()))?,
        };
        Ok(Self {
            kind,
            tokens: entry.tokens.clone(),
            is_foreign: false,
        })
    }
}
