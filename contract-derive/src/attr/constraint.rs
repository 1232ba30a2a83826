//! Everything that the macros know about each constraint. No `match` on [`Constraint`] has a
//! wildcard arm, so the compiler lists the places that a new constraint needs.

use contract_text::Format;
use contract_text::spelling::distance;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, LitStr, Result};

use super::limits::{self, Limit, Number, typed_number};
use super::{Entry, pattern};
use crate::errors::Errors;

const STEP_ABOVE_ZERO: &str = "`multiple_of` must be above zero";

pub enum Constraint {
    Range(Vec<Limit>),
    Length(Vec<Limit>),
    MultipleOf(Expr),
    Pattern(LitStr),
    /// A pattern in a constant, which the macro cannot read.
    NamedPattern(Expr),
    Format(LitStr),
    Unique,
}

impl Constraint {
    pub const KEYS: &[&str] = &[
        "range",
        "multiple_of",
        "length",
        "pattern",
        "format",
        "unique",
    ];

    /// `None` for a key that is no constraint.
    pub fn parse(entry: &Entry, errors: &mut Errors) -> Result<Option<Self>> {
        Ok(Some(match entry.name().as_str() {
            "range" => {
                let known = ["min", "max", "exclusive_min", "exclusive_max"];
                Self::Range(limits::parse(entry, &known, errors)?)
            }
            "length" => {
                let limits = limits::parse(entry, &["min", "max"], errors)?;
                Self::Length(limits.into_iter().map(Limit::into_inclusive).collect())
            }
            "multiple_of" => Self::MultipleOf(entry.value("5")?),
            "pattern" => match entry.value::<Expr>("") {
                Ok(name @ (Expr::Path(_) | Expr::Macro(_))) => Self::NamedPattern(name),
                _ => Self::Pattern(entry.value("\"^[a-z]+$\"")?),
            },
            "format" => Self::Format(entry.value("\"email\"")?),
            "unique" => entry.flag().map(|()| Self::Unique)?,
            _ => return Ok(None),
        }))
    }

    /// Reports the mistakes that show in the tokens alone.
    pub fn check(&self, errors: &mut Errors) {
        match self {
            Self::Range(limits) => limits::check(limits, errors),
            Self::Length(limits) => {
                for Limit { value, .. } in limits {
                    if Number::of(value).is_some_and(|n| n.exact.is_none_or(|n| n < 0)) {
                        errors.at(value, "a length is a whole number, zero or more");
                    }
                }
                limits::check(limits, errors);
            }
            Self::MultipleOf(step) => {
                if Number::of(step).is_some_and(|step| step.rounded <= 0.0) {
                    errors.at(step, STEP_ABOVE_ZERO);
                }
            }
            Self::Pattern(source) => {
                if let Err(cause) = pattern::check(&source.value()) {
                    errors.at(source, cause);
                }
            }
            Self::NamedPattern(name) => {
                if let Err(cause) = pattern::check_engine() {
                    errors.at(name, cause);
                }
            }
            Self::Format(name) => {
                if let Some(meant) = format_meant_by(&name.value()) {
                    let message =
                        format!("this format would not be enforced; did you mean {meant:?}?");
                    errors.at(name, message);
                }
            }
            Self::Unique => {}
        }
    }

    /// Whether a literal default is sure to break this constraint.
    pub fn refuses(&self, default: &Expr) -> bool {
        let number = Number::of(default);
        let text = match default {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text.value()),
            _ => None,
        };
        match self {
            Self::Range(limits) => number.is_some_and(|number| !limits::allow(limits, number)),
            Self::Length(limits) => text.is_some_and(|text| {
                let count = text.chars().count();
                let (rounded, exact) = (count as f64, Some(count as i128));
                !limits::allow(limits, Number { rounded, exact })
            }),
            Self::MultipleOf(step) => number
                .zip(Number::of(step))
                .is_some_and(|(number, step)| !number.decimal().is_multiple_of(step.decimal())),
            Self::Pattern(source) => {
                text.is_some_and(|text| pattern::surely_refuses(&source.value(), &text))
            }
            Self::Format(name) => text
                .zip(Format::named(&name.value()))
                .is_some_and(|(text, format)| !(format.check)(&text)),
            Self::NamedPattern(_) | Self::Unique => false,
        }
    }

    /// The `const` conditions that the field's type must meet, each with its error message.
    /// `class` is an expression for the type's `Class`.
    pub fn conditions(&self, class: &TokenStream) -> Vec<(TokenStream, String)> {
        let needs = |question, message: &str| (quote!(#class.#question()), message.to_owned());
        let needs_text = |key| {
            let help = "use `each(…)` for the items of a collection";
            needs(
                quote!(is_text),
                &format!("`{key}` applies to strings; {help}"),
            )
        };
        match self {
            Self::Range(limits) => {
                let message = "`range` applies to numbers; use `length` for a string or a collection, or `each(…)` for its items";
                let mut all = vec![needs(quote!(is_number), message)];
                all.extend(limits.iter().map(|Limit { value, tokens, .. }| {
                    let value = typed_number(value);
                    (
                        quote!(#class.can_hold((#value) as __c::f64, (#value) as __c::i128)),
                        format!("`{tokens}` is outside the range of the field's number type"),
                    )
                }));
                all.extend(limits::ordered(limits));
                all
            }
            Self::Length(limits) => {
                let message =
                    "`length` applies to strings, lists, sets and maps; use `range` for a number";
                let mut all = vec![needs(quote!(has_length), message)];
                all.extend(limits::ordered(limits));
                all
            }
            Self::MultipleOf(step) => {
                let step = typed_number(step);
                vec![
                    needs(quote!(is_number), "`multiple_of` applies to numbers"),
                    (quote!(((#step) as __c::f64) > 0.0), STEP_ABOVE_ZERO.into()),
                ]
            }
            Self::Pattern(_) | Self::NamedPattern(_) => vec![needs_text("pattern")],
            Self::Format(_) => vec![needs_text("format")],
            Self::Unique => vec![needs(quote!(is_list), "`unique` applies to lists")],
        }
    }

    /// The variants of contract-core's `Rule` that this constraint expands to.
    pub fn rules(&self) -> Vec<TokenStream> {
        let bound = |value: &Expr| {
            let number = typed_number(value);
            quote_spanned!(value.span()=> __c::Into::into(#number))
        };
        match self {
            Self::Range(limits) => limits
                .iter()
                .map(|limit| {
                    let value = bound(&limit.value);
                    match (limit.is_min, limit.exclusive) {
                        (true, false) => quote!(Min(#value)),
                        (false, false) => quote!(Max(#value)),
                        (true, true) => quote!(ExclusiveMin(#value)),
                        (false, true) => quote!(ExclusiveMax(#value)),
                    }
                })
                .collect::<Vec<_>>(),
            Self::Length(limits) => limits
                .iter()
                .map(|Limit { value, is_min, .. }| {
                    if *is_min {
                        quote!(MinLength(#value))
                    } else {
                        quote!(MaxLength(#value))
                    }
                })
                .collect::<Vec<_>>(),
            Self::MultipleOf(step) => {
                let step = bound(step);
                vec![quote!(MultipleOf(#step))]
            }
            Self::Pattern(source) => vec![quote!(Pattern(#source))],
            Self::NamedPattern(name) => vec![quote!(Pattern(#name))],
            Self::Format(name) => vec![quote!(Format(#name))],
            Self::Unique => vec![quote!(Unique)],
        }
    }
}

/// The known format that `name` is a misspelling of. An unknown format is only an annotation, so
/// a typo would switch a check off unnoticed.
fn format_meant_by(name: &str) -> Option<&'static str> {
    if Format::named(name).is_some() || name.starts_with("iri") {
        return None;
    }
    let is_typo = |known: &&str| distance(name, known).is_some_and(|distance| distance <= 10);
    Format::names()
        .find(is_typo)
        .or((name == "url").then_some("uri"))
}
