//! One key of schemars, garde or validator as our rules.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, Lit, LitStr, UnOp};

use super::advice::advice;
use super::{ForeignKey, Position, written};
use crate::attr::limits::{Limit, Number};
use crate::attr::{Constraint, Entry, RuleKind};
use crate::errors::Errors;

/// The rules, or what to write instead.
type Translation = Result<Vec<RuleKind>, String>;

pub(super) fn translate(key: &ForeignKey<'_>, errors: &mut Errors) -> Translation {
    let (entry, is_schemars) = (key.entry, key.source == "schemars");
    let value = || entry.value::<Expr>("…").map_err(|error| error.to_string());
    let format = |name| checked(Constraint::Format(LitStr::new(name, Span::call_site())));
    match (entry.name().as_str(), key.position) {
        ("description", _) if is_schemars => Ok(vec![RuleKind::Description(as_text(&value()?))]),
        ("title", _) if is_schemars => {
            let text = as_text(&value()?);
            Ok(vec![written(quote!(Title(#text)))])
        }
        ("example", _) if is_schemars => Ok(vec![RuleKind::Example(value()?)]),
        ("skip", Position::Field) if is_schemars => Ok(vec![written(quote!(Hidden))]),
        ("range", Position::Field) => limits(entry, LimitOf::Number),
        ("length", Position::Field) => limits(entry, LimitOf::Length),
        ("regex" | "pattern", Position::Field) => pattern(key),
        ("contains", Position::Field) => match argument(entry) {
            Some(Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            })) => checked(Constraint::Pattern(LitStr::new(
                &escaped(&text.value()),
                text.span(),
            ))),
            _ => Err("write `#[contract(pattern = \"…\")]`".into()),
        },
        ("email", Position::Field) => format("email"),
        ("url", Position::Field) => format("uri"),
        (name @ ("ipv4" | "ipv6"), Position::Field) => format(name),
        ("inner", Position::Field) => {
            let inner = entry
                .list("length(min = 1)")
                .map_err(|error| error.to_string())?;
            let rules = inner
                .iter()
                .flat_map(|entry| ForeignKey { entry, ..*key }.rules(errors));
            Ok(vec![RuleKind::Each(rules.collect())])
        }
        // Ignored: these keys either put no constraint on values, or ask for what we already do.
        ("crate" | "inline" | "bound", _) if is_schemars => Ok(Vec::new()),
        (
            "skip" | "dive" | "nested" | "allow_unvalidated" | "transparent" | "context" | "rename",
            _,
        ) if !is_schemars => Ok(Vec::new()),
        _ => Err(advice(key)),
    }
}

/// A `&str` expression. schemars takes a `String` too.
fn as_text(value: &Expr) -> Expr {
    match value {
        Expr::Lit(_) => value.clone(),
        _ => syn::parse_quote!(&::std::string::ToString::to_string(&#value)),
    }
}

/// The constraint, unless it has a mistake that would be an error in `#[contract(…)]`.
fn checked(constraint: Constraint) -> Translation {
    let mut mistakes = Errors::default();
    constraint.check(&mut mistakes);
    match mistakes.first_message() {
        Some(message) => Err(format!(
            "{message}; write `#[contract(validate = function)]`"
        )),
        None => Ok(vec![RuleKind::Constraint(constraint)]),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LimitOf {
    Number,
    Length,
}

fn limits(entry: &Entry, of: LimitOf) -> Translation {
    let unreadable = || {
        format!(
            "write `#[contract({}(min = …, max = …))]` with numbers or constants",
            entry.key
        )
    };
    let (mut literals, mut rules) = (Vec::new(), Vec::new());
    for limit in entry.list("min = 1").map_err(|_| unreadable())? {
        let sides: &[bool] = match limit.name().as_str() {
            "min" | "exclusive_min" => &[true],
            "max" | "exclusive_max" => &[false],
            "equal" => &[true, false],
            // validator's `message` and `code`, and garde's ways to count.
            _ => continue,
        };
        let value: Expr = limit.path_or_type("1").map_err(|_| unreadable())?;
        let exclusive = limit.name().starts_with("exclusive");
        for &is_min in sides {
            let limit = Limit {
                is_min,
                exclusive,
                value: value.clone(),
                tokens: limit.tokens.clone(),
            };
            match Number::of(&value) {
                Some(_) => literals.push(limit),
                None if is_constant(&value) => rules.push(constant_limit(&limit, of)),
                None => return Err(unreadable()),
            }
        }
    }
    rules.extend(checked(match of {
        LimitOf::Number => Constraint::Range(literals),
        LimitOf::Length => Constraint::Length(literals),
    })?);
    Ok(rules)
}

/// Whether `value` is made of constants. A name in lower case may be a field or garde's context.
fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase)),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Group(inner) => is_constant(&inner.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        _ => false,
    }
}

/// `max = LONGEST` becomes `IfUsable((&Constant(&LONGEST)).length().map(Rule::MaxLength).as_ref())`.
fn constant_limit(
    Limit {
        is_min,
        exclusive,
        value,
        ..
    }: &Limit,
    of: LimitOf,
) -> RuleKind {
    let side = if *is_min { "Min" } else { "Max" };
    let (method, variant) = match (of, exclusive) {
        (LimitOf::Length, _) => (quote!(length), format_ident!("{side}Length")),
        (LimitOf::Number, true) => (quote!(bound), format_ident!("Exclusive{side}")),
        (LimitOf::Number, false) => (quote!(bound), format_ident!("{side}")),
    };
    written(quote!(IfUsable({
        use __c::{NumberConstant as _, OtherConstant as _};
        (&__c::Constant(&(#value))).#method().map(__c::Rule::#variant)
    }.as_ref())))
}

/// The value in `key = value`, `key(value)`, `key(pattern = value)` or `key(path = value)`.
fn argument(entry: &Entry) -> Option<Expr> {
    let named = || {
        let inner = entry.list("").ok()?;
        let found = inner
            .iter()
            .find(|it| it.key == "pattern" || it.key == "path")?;
        if found.key == "path" {
            found.path_or_type("").ok()
        } else {
            found.value("").ok()
        }
    };
    named()
        .or_else(|| entry.value("").ok())
        .or_else(|| entry.list_as())
}

fn pattern(key: &ForeignKey<'_>) -> Translation {
    let shows_its_source = |value: &Expr| {
        key.source == "schemars"
            || matches!(value, Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)))
    };
    match argument(key.entry) {
        Some(Expr::Lit(ExprLit {
            lit: Lit::Str(source),
            ..
        })) if key.source != "validate" => checked(Constraint::Pattern(source)),
        Some(value) if shows_its_source(&value) => Ok(vec![written(
            quote!(IfUsable(__c::Some(&__c::Rule::Pattern(&{ use ::std::string::ToString as _; (#value).to_string() })))),
        )]),
        _ => Err("write `#[contract(pattern = \"…\")]` with the expression itself".into()),
    }
}

fn escaped(text: &str) -> String {
    let pieces = text.chars().map(|c| match "\\^$.|?*+()[]{}".contains(c) {
        true => format!("\\{c}"),
        false => c.to_string(),
    });
    pieces.collect()
}
