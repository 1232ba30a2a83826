//! Constraints and notes: the keys that end up in a shape.

use proc_macro2::TokenStream;
use syn::{Expr, ExprLit, ExprUnary, Lit, LitStr, Result, UnOp};

use super::syntax::{Entry, apply};
use crate::errors::Errors;

pub const RULE_KEYS: &[&str] = &[
    "range",
    "multiple_of",
    "length",
    "pattern",
    "format",
    "unique",
    "each",
    "description",
    "example",
    "deprecated",
    "secret",
    "lenient",
    "semantic_bool",
    "semantic_number",
];

pub struct Rule {
    pub kind: RuleKind,
    /// What was written, to underline.
    pub tokens: TokenStream,
}

pub enum RuleKind {
    Range(Vec<End>),
    Length(Vec<End>),
    MultipleOf(Expr),
    Pattern(LitStr),
    Format(LitStr),
    Unique,
    Each(Vec<Rule>),
    Doc(TokenStream),
    Description(Expr),
    Example(Expr),
    Deprecated,
    Secret,
    Lenient,
    SemanticBool,
    SemanticNumber,
}

/// One end of a `range` or `length`.
pub struct End {
    pub is_min: bool,
    pub exclusive: bool,
    pub value: Expr,
    pub tokens: TokenStream,
}

/// The value of a number literal: rounded, and exactly if it is an integer.
#[derive(Clone, Copy)]
pub struct Number {
    pub rounded: f64,
    pub exact: Option<i128>,
}

impl Number {
    pub fn of(expression: &Expr) -> Option<Self> {
        match expression {
            Expr::Lit(ExprLit {
                lit: Lit::Int(int), ..
            }) => Some(Self {
                rounded: int.base10_parse().ok()?,
                exact: int.base10_parse().ok(),
            }),
            Expr::Lit(ExprLit {
                lit: Lit::Float(float),
                ..
            }) => Some(Self {
                rounded: float.base10_parse().ok()?,
                exact: None,
            }),
            Expr::Unary(ExprUnary {
                op: UnOp::Neg(_),
                expr,
                ..
            }) => Self::of(expr).map(|n| Self {
                rounded: -n.rounded,
                exact: n.exact.map(|int| -int),
            }),
            Expr::Group(group) => Self::of(&group.expr),
            _ => None,
        }
    }

    pub fn compare(self, other: Self) -> std::cmp::Ordering {
        match self.exact.zip(other.exact) {
            Some((a, b)) => a.cmp(&b),
            None => self
                .rounded
                .partial_cmp(&other.rounded)
                .unwrap_or(std::cmp::Ordering::Equal),
        }
    }
}

fn ends(entry: &Entry, known: &[&str], errors: &mut Errors) -> Result<Vec<End>> {
    let mut found = Vec::new();
    apply(&entry.list("min = 1, max = 10")?, errors, |end, _| {
        let name = end.name();
        if !known.contains(&name.as_str()) {
            let meant = contract_text::spelling::closest(&name, known.iter().copied());
            let help = meant.map_or(format!("expected `{}`", known.join("`, `")), |m| {
                format!("did you mean `{m}`?")
            });
            return Err(syn::Error::new_spanned(
                &end.key,
                format!("`{name}` is not a key of `{}`; {help}", entry.key),
            ));
        }
        let (is_min, exclusive) = (name.ends_with("min"), name.starts_with("exclusive"));
        let value = end.value("1")?;
        if matches!(&value, Expr::Lit(_)) && Number::of(&value).is_none() {
            return Err(end.error(format!("write `{name} = 1`, with a number")));
        }
        found.push(End {
            is_min,
            exclusive,
            value,
            tokens: end.tokens.clone(),
        });
        Ok(())
    });
    Ok(found)
}

impl Rule {
    /// Parses an entry whose key is among [`RULE_KEYS`].
    pub fn parse(entry: &Entry, errors: &mut Errors) -> Result<Self> {
        let flag = |kind| entry.flag().map(|()| kind);
        let kind = match entry.name().as_str() {
            "range" => RuleKind::Range(ends(
                entry,
                &["min", "max", "exclusive_min", "exclusive_max"],
                errors,
            )?),
            "length" => RuleKind::Length(ends(entry, &["min", "max"], errors)?),
            "multiple_of" => RuleKind::MultipleOf(entry.value("5")?),
            "pattern" => RuleKind::Pattern(entry.value("\"^[a-z]+$\"")?),
            "format" => RuleKind::Format(entry.value("\"email\"")?),
            "description" => RuleKind::Description(entry.value("\"…\"")?),
            "example" => RuleKind::Example(entry.value("\"…\"")?),
            "unique" => flag(RuleKind::Unique)?,
            "deprecated" => flag(RuleKind::Deprecated)?,
            "secret" => flag(RuleKind::Secret)?,
            "lenient" => flag(RuleKind::Lenient)?,
            "semantic_bool" => flag(RuleKind::SemanticBool)?,
            "semantic_number" => flag(RuleKind::SemanticNumber)?,
            "each" => {
                let mut rules = Vec::new();
                apply(&entry.list("length(min = 1)")?, errors, |inner, errors| {
                    Self::parse(inner, errors).map(|rule| rules.push(rule))
                });
                RuleKind::Each(rules)
            }
            _ => return Err(entry.unknown("of `each`", RULE_KEYS)),
        };
        Ok(Self {
            kind,
            tokens: entry.tokens.clone(),
        })
    }
}
