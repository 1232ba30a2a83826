//! One key of garde or validator as our rules. What has no exact translation is deferred to the
//! type's `Validate` impl.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use super::values::{End, argument, check_pattern, ends, is_constant, literal_pattern, text_of};
use super::{Checker, Foreign, Position, Suits, rules_at};
use crate::attr::{Entry, Rule, RuleKind};
use crate::errors::Errors;
use crate::manifest::depends_on;

pub(super) fn rules(
    entry: &Entry,
    checker: Checker,
    position: Position,
    errors: &mut Errors,
) -> Vec<Rule> {
    let only = |foreign| vec![foreign];
    let found = match (entry.name().as_str(), position) {
        // These put no constraint on values.
        ("allow_unvalidated" | "transparent" | "context" | "mutable" | "crate", _)
        | ("rename" | "code", Position::Field) => Vec::new(),
        ("dive" | "nested" | "nest_all_fields", _) => only(Foreign::Nested(checker)),
        ("required", Position::Field) => only(Foreign::Required(Some(checker))),
        ("inner", Position::Field) => only(inner(entry, errors)),
        (_, Position::Field) => match translate(entry, checker) {
            Ok(Some((suits, rules))) => only(Foreign::Narrows {
                rules,
                suits,
                checker: Some(checker),
            }),
            Ok(None) => only(Foreign::Deferred(checker)),
            Err(cause) => {
                errors.at(&entry.tokens, cause);
                Vec::new()
            }
        },
        _ => only(Foreign::Deferred(checker)),
    };
    rules_at(entry, found.into_iter().map(RuleKind::Foreign).collect())
}

fn inner(entry: &Entry, errors: &mut Errors) -> Foreign {
    let keys = entry.list("").unwrap_or_default();
    let translated = |key| rules(key, Checker::Garde, Position::Field, errors);
    let inner: Vec<_> = keys.iter().flat_map(translated).collect();
    let fits_a_shape = |rule: &Rule| {
        matches!(
            rule.kind,
            RuleKind::Foreign(Foreign::Narrows { .. } | Foreign::Inner(_))
        )
    };
    if !keys.is_empty() && inner.iter().all(fits_a_shape) {
        Foreign::Inner(inner)
    } else {
        Foreign::Deferred(Checker::Garde)
    }
}

/// Variants of contract-core's `Rule`, and the values that they are about.
type Translation = (Suits, Vec<TokenStream>);

/// `None` if only the other crate can judge the rule.
fn translate(entry: &Entry, checker: Checker) -> Result<Option<Translation>, String> {
    let name = entry.name();
    let constant = argument(entry).filter(is_constant);
    let rule = match (name.as_str(), constant) {
        ("range", _) => return Ok(limits(entry, End::of_range).map(|it| (Suits::Numbers, it))),
        ("length", _) => return Ok(length(entry, checker).map(|it| (Suits::Lengths, it))),
        ("pattern" | "regex", Some(regex)) => pattern(&regex, checker)?,
        ("contains", Some(text)) => literal_pattern("", &text, "")?,
        ("prefix", Some(text)) => literal_pattern("^", &text, "")?,
        ("suffix", Some(text)) => literal_pattern("", &text, "$")?,
        ("does_not_contain", Some(text)) => {
            let words = format!("without {:?}", text_of(&text).unwrap_or_default());
            quote!(Foreign(__c::ForeignRule::Passes(#words, |__text| !__text.contains(#text))))
        }
        ("ascii", _) => quote!(Foreign(__c::ForeignRule::Passes(
            "in ASCII",
            __c::str::is_ascii
        ))),
        ("alphanumeric", _) => {
            quote!(Foreign(__c::ForeignRule::Passes(
                "of letters and digits",
                __c::is_alphanumeric
            )))
        }
        ("email", _) => format_of("email", checker),
        ("url", _) => format_of("uri", checker),
        ("ipv4" | "ipv6", _) => quote!(Format(#name)),
        ("ip", _) => ip_address(entry),
        _ => return Ok(None),
    };
    Ok(Some((Suits::Strings, vec![rule])))
}

fn limits(entry: &Entry, rule: impl Fn(&End) -> TokenStream) -> Option<Vec<TokenStream>> {
    let constant = |end: &End| is_constant(&end.value).then(|| rule(end));
    ends(entry)?.iter().map(constant).collect()
}

/// validator counts code points. garde counts bytes, unless it is told otherwise.
fn length(entry: &Entry, checker: Checker) -> Option<Vec<TokenStream>> {
    let keys = entry.list("").ok()?;
    let unit = keys.iter().find(|key| !key.has_argument()).map(Entry::name);
    match (checker, unit.as_deref()) {
        (Checker::Validator, _) | (_, Some("chars")) => limits(entry, End::of_length),
        (_, None | Some("simple" | "bytes")) => limits(entry, |end| end.of_units(&quote!(Bytes))),
        (_, Some("utf16")) => limits(entry, |end| end.of_units(&quote!(Utf16))),
        _ => None,
    }
}

fn pattern(value: &Expr, checker: Checker) -> Result<TokenStream, String> {
    let regex: Expr = match (text_of(value), checker) {
        (Some(_), Checker::Garde) => {
            check_pattern(value)?;
            return Ok(regex_rule(&quote!(#value), &quote!(__c::None)));
        }
        // validator's `regex = "PATH"`.
        (Some(path), Checker::Validator) => syn::parse_str(&path).map_err(|it| it.to_string())?,
        (None, _) => value.clone(),
    };
    check_pattern(&regex)?;
    let matches = quote!(__c::Some(|__text| (#regex).is_match(__text)));
    Ok(regex_rule(&quote!((#regex).as_str()), &matches))
}

fn regex_rule(source: &TokenStream, matches: &TokenStream) -> TokenStream {
    quote!(Foreign(__c::ForeignRule::Regex { source: #source, matches: #matches, is_output: __context.is_output() }))
}

/// The crate's own check for an `email` or a `uri`; or ours, where only its attribute is left.
fn format_of(name: &str, checker: Checker) -> TokenStream {
    let accepts = match (checker, name) {
        _ if !depends_on(checker.crate_name()) => return quote!(Format(#name)),
        (Checker::Garde, "email") => quote!(::garde::rules::email::apply(&__text, ()).is_ok()),
        (Checker::Garde, _) => quote!(::garde::rules::url::apply(&__text, ()).is_ok()),
        (Checker::Validator, "email") => {
            quote!(::validator::ValidateEmail::validate_email(&__text))
        }
        (Checker::Validator, _) => quote!(::validator::ValidateUrl::validate_url(&__text)),
    };
    quote!(Foreign(__c::ForeignRule::Format(#name, |__text| #accepts)))
}

/// validator's `ip(v4)` and `ip(v6)` name one version.
fn ip_address(entry: &Entry) -> TokenStream {
    let keys = entry.list("").unwrap_or_default();
    let asks_for = |name| {
        keys.iter()
            .any(|it| it.key == name && it.switch().unwrap_or(false))
    };
    match (asks_for("v4"), asks_for("v6")) {
        (true, false) => quote!(Format("ipv4")),
        (false, true) => quote!(Format("ipv6")),
        _ => quote!(Foreign(__c::ForeignRule::Format("ip", __c::is_ip_address))),
    }
}
