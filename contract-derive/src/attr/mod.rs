//! `#[contract(…)]` on a type, a variant and a field.

mod constraint;
mod docs;
mod extend;
mod foreign;
mod limits;
mod pattern;
mod relation;
mod rule;
mod serde_hints;
mod syntax;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, LitStr, Path, Token, Type, WherePredicate};

pub use constraint::Constraint;
pub use docs::{doc_text, docs};
use foreign::Position;
pub use foreign::{CRATES as FOREIGN_ATTRIBUTES, Checker, Foreign, Suits};
pub use limits::Number;
pub use relation::Relation;
use rule::rule_keys;
pub use rule::{Rule, RuleKind};
pub use serde_hints::with_hints;
pub use syntax::{Entry, entries, entries_of, for_each_entry};

use crate::errors::Errors;

/// What to write for a key that belongs elsewhere, or that another library has.
fn advice_for(key: &str) -> Option<&'static str> {
    Some(match key {
        "min" | "max" | "minimum" | "maximum" => {
            "write `range(min = …, max = …)` or `length(min = …, max = …)`"
        }
        "min_length" | "max_length" | "min_items" | "max_items" => {
            "write `length(min = …, max = …)`"
        }
        "regex" => "write `pattern = \"…\"`",
        "email" => "write `format = \"email\"`",
        "url" => "write `format = \"uri\"`",
        "inner" | "items" => "write `each(…)`",
        "custom" => "write `validate = function`",
        "optional" => "use an `Option`, or `default`",
        "rename" | "rename_all" | "alias" | "flatten" | "skip" | "tag" | "untagged" => {
            "it goes in `#[serde(…)]`"
        }
        "strict" => "put it on the type",
        "requires" | "conflicts_with" => "put it on a named field",
        "requires_all" | "conflicts_with_all" => {
            "write `requires = field` or `conflicts_with = field` once for each field"
        }
        _ if Constraint::KEYS.contains(&key) || matches!(key, "each" | "secret") => {
            "put it on a field, even a newtype's only one"
        }
        _ => return None,
    })
}

/// The doc comment, `#[deprecated]` and other crates' attributes, as rules.
fn implied_rules(attributes: &[Attribute], position: Position, errors: &mut Errors) -> Vec<Rule> {
    let doc = docs(attributes).map(RuleKind::Doc);
    let deprecated = attributes
        .iter()
        .any(|a| a.path().is_ident("deprecated"))
        .then_some(RuleKind::Deprecated);
    doc.into_iter()
        .chain(deprecated)
        .map(|kind| Rule {
            kind,
            tokens: TokenStream::new(),
            is_foreign: false,
        })
        .chain(foreign::rules(attributes, position, errors))
        .collect()
}

#[derive(Default)]
pub struct TypeAttrs {
    pub rules: Vec<Rule>,
    pub name: Option<LitStr>,
    pub validate: Vec<Path>,
    pub wire: Option<Type>,
    pub bound: Option<Vec<WherePredicate>>,
    pub krate: Option<Path>,
    pub strict: Option<TokenStream>,
    pub output: bool,
    pub deserialize: Option<TokenStream>,
    pub json_schema: bool,
}

impl TypeAttrs {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        const KEYS: &[&str] = &[
            "strict",
            "lenient",
            "name",
            "description",
            "example",
            "deprecated",
            "extend",
            "validate",
            "wire",
            "output",
            "deserialize",
            "json_schema",
            "bound",
            "crate",
        ];
        let mut found = Self {
            rules: implied_rules(attributes, Position::Type, errors),
            ..Self::default()
        };
        for_each_entry(
            &entries_of(attributes, "contract", errors),
            errors,
            |entry, errors| {
                let marked = || entry.flag().map(|()| Some(entry.key.to_token_stream()));
                match entry.name().as_str() {
                    "lenient" | "description" | "example" | "deprecated" | "extend" => {
                        found.rules.push(Rule::parse(entry, errors)?);
                    }
                    "strict" => found.strict = marked()?,
                    "deserialize" => found.deserialize = marked()?,
                    "output" => found.output = marked()?.is_some(),
                    "json_schema" => found.json_schema = marked()?.is_some(),
                    "name" => found.name = Some(entry.value("\"Name\"")?),
                    "validate" => found.validate.push(entry.path_or_type("function")?),
                    "wire" => found.wire = Some(entry.path_or_type("Type")?),
                    "crate" => found.krate = Some(entry.path_or_type("path")?),
                    "bound" => {
                        let text: LitStr = entry.value("\"T: Contract\"")?;
                        let predicates =
                            text.parse_with(Punctuated::<_, Token![,]>::parse_terminated)?;
                        found.bound = Some(predicates.into_iter().collect());
                    }
                    _ => return Err(entry.unknown("for a type", KEYS)),
                }
                Ok(())
            },
        );
        found
    }
}

pub fn variant_rules(attributes: &[Attribute], errors: &mut Errors) -> Vec<Rule> {
    const KEYS: &[&str] = &["description", "example", "deprecated", "lenient"];
    let mut rules = implied_rules(attributes, Position::Variant, errors);
    for_each_entry(
        &entries_of(attributes, "contract", errors),
        errors,
        |entry, errors| {
            if !KEYS.contains(&entry.name().as_str()) {
                return Err(entry.unknown("for a variant", KEYS));
            }
            Rule::parse(entry, errors).map(|rule| rules.push(rule))
        },
    );
    rules
}

#[derive(Default)]
pub struct FieldAttrs {
    pub rules: Vec<Rule>,
    /// The `default` entry's tokens, and its expression if it has one.
    pub default: Option<(TokenStream, Option<Expr>)>,
    pub nullable: Option<TokenStream>,
    pub relations: Vec<Relation>,
    pub validate: Vec<Path>,
    pub wire: Option<Type>,
}

impl FieldAttrs {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut found = Self {
            rules: implied_rules(attributes, Position::Field, errors),
            ..Self::default()
        };
        for_each_entry(
            &entries_of(attributes, "contract", errors),
            errors,
            |entry, errors| {
                match entry.name().as_str() {
                    "default" => {
                        let value = entry
                            .has_argument()
                            .then(|| entry.value("expression"))
                            .transpose()?;
                        found.default = Some((entry.tokens.clone(), value));
                    }
                    "nullable" => {
                        found.nullable = Some(entry.flag().map(|()| entry.tokens.clone())?);
                    }
                    "validate" => found.validate.push(entry.path_or_type("function")?),
                    "wire" => found.wire = Some(entry.path_or_type("Type")?),
                    key if Relation::KEYS.contains(&key) => {
                        found.relations.push(Relation::parse(entry)?);
                    }
                    key if rule_keys().contains(&key) => {
                        found.rules.push(Rule::parse(entry, errors)?);
                    }
                    _ => {
                        let known = [
                            &["default", "nullable", "validate", "wire"],
                            Relation::KEYS,
                            &rule_keys(),
                        ]
                        .concat();
                        return Err(entry.unknown("for a field", &known));
                    }
                }
                Ok(())
            },
        );
        found
    }
}
