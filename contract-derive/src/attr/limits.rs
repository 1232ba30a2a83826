//! The `min` and `max` of a `range` or a `length`, and the number literals in them.

use contract_text::decimal::Decimal;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprLit, ExprRange, ExprUnary, Lit, RangeLimits, Result, UnOp, parse_quote};

use super::syntax::{Entry, for_each_entry};
use crate::errors::Errors;

/// One `min` or `max` of a `range` or `length`.
pub struct Limit {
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

    pub fn decimal(self) -> Decimal {
        self.exact.map_or(Decimal::of_float(self.rounded), |int| {
            Decimal::of_integer(int.unsigned_abs())
        })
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

pub fn parse(entry: &Entry, known: &[&str], errors: &mut Errors) -> Result<Vec<Limit>> {
    if let Some(range) = entry.list_as::<ExprRange>() {
        return of_range(entry, range);
    }
    let mut found = Vec::new();
    for_each_entry(&entry.list("min = 1, max = 10")?, errors, |limit, _| {
        let name = limit.name();
        if !known.contains(&name.as_str()) {
            let meant = contract_text::spelling::closest(&name, known.iter().copied());
            let help = meant.map_or(format!("expected `{}`", known.join("`, `")), |m| {
                format!("did you mean `{m}`?")
            });
            return Err(syn::Error::new_spanned(
                &limit.key,
                format!("`{name}` is not a key of `{}`; {help}", entry.key),
            ));
        }
        let (is_min, exclusive) = (name.ends_with("min"), name.starts_with("exclusive"));
        let value = limit.value("1")?;
        if matches!(&value, Expr::Lit(_)) && Number::of(&value).is_none() {
            return Err(limit.error(format!("write `{name} = 1`, with a number")));
        }
        found.push(Limit {
            is_min,
            exclusive,
            value,
            tokens: limit.tokens.clone(),
        });
        Ok(())
    });
    Ok(found)
}

/// The ends of `range(1..=5)`, `length(..80)` and the like.
fn of_range(entry: &Entry, range: ExprRange) -> Result<Vec<Limit>> {
    let is_half_open = matches!(range.limits, RangeLimits::HalfOpen(_));
    let mut found = Vec::new();
    for (end, is_min) in [(range.start, true), (range.end, false)] {
        let Some(value) = end else { continue };
        if matches!(*value, Expr::Lit(_)) && Number::of(&value).is_none() {
            return Err(syn::Error::new_spanned(value, "write a number here"));
        }
        found.push(Limit {
            is_min,
            exclusive: is_half_open && !is_min,
            tokens: value.to_token_stream(),
            value: *value,
        });
    }
    if found.is_empty() {
        return Err(entry.error(format!("write `{}(1..=10)`, with an end", entry.key)));
    }
    Ok(found)
}

impl Limit {
    /// For a length, which has no exclusive maximum: `..80` is `..=79`.
    pub fn into_inclusive(mut self) -> Self {
        if std::mem::take(&mut self.exclusive) {
            let end = &self.value;
            self.value = match Number::of(end).and_then(|number| number.exact) {
                Some(count) => {
                    let mut last = Literal::i128_unsuffixed(count - 1);
                    last.set_span(syn::spanned::Spanned::span(end));
                    parse_quote!(#last)
                }
                None => parse_quote!((#end) - 1),
            };
        }
        self
    }
}

/// Each minimum with each maximum.
fn pairs(limits: &[Limit]) -> impl Iterator<Item = (&Limit, &Limit)> {
    let mins = limits.iter().filter(|limit| limit.is_min);
    mins.flat_map(|min| {
        limits
            .iter()
            .filter(|limit| !limit.is_min)
            .map(move |max| (min, max))
    })
}

/// Reports literals that leave no value between them.
pub fn check(limits: &[Limit], errors: &mut Errors) {
    for (min, max) in pairs(limits) {
        let Some((low, high)) = Number::of(&min.value).zip(Number::of(&max.value)) else {
            continue;
        };
        if low.compare(high).is_gt()
            || (low.compare(high).is_eq() && (min.exclusive || max.exclusive))
        {
            errors.at(
                &min.tokens,
                format!("no value satisfies both this and `{}`", max.tokens),
            );
        }
    }
}

/// `const` conditions that no minimum is above a maximum, for limits that are constants, whose
/// values the macro cannot see.
pub fn ordered(limits: &[Limit]) -> impl Iterator<Item = (TokenStream, String)> {
    let with_constant = pairs(limits)
        .filter(|(min, max)| Number::of(&min.value).and(Number::of(&max.value)).is_none());
    with_constant.map(|(min, max)| {
        let (low, high) = (typed_number(&min.value), typed_number(&max.value));
        let message = format!(
            "no value satisfies both `{}` and `{}`",
            min.tokens, max.tokens
        );
        (
            quote!(((#low) as __c::f64) <= ((#high) as __c::f64)),
            message,
        )
    })
}

/// Whether `value` satisfies every limit that is a literal.
pub fn allow(limits: &[Limit], value: Number) -> bool {
    limits.iter().all(|limit| {
        Number::of(&limit.value).is_none_or(|stated| {
            let order = if limit.is_min {
                value.compare(stated)
            } else {
                stated.compare(value)
            };
            order.is_gt() || (order.is_eq() && !limit.exclusive)
        })
    })
}

/// Gives a literal an `i128` or `f64` suffix, because a bare integer would be an `i32`.
pub fn typed_number(value: &Expr) -> TokenStream {
    match Number::of(value) {
        Some(Number {
            exact: Some(int), ..
        }) => Literal::i128_suffixed(int).to_token_stream(),
        Some(Number { rounded, .. }) if rounded.is_finite() => {
            Literal::f64_suffixed(rounded).to_token_stream()
        }
        _ => value.to_token_stream(),
    }
}
