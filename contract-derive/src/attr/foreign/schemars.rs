//! One key of `#[schemars(…)]` as our rules. The verdict is that of the schema that schemars makes.

use proc_macro2::{Punct, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::Expr;

use super::values::{End, argument, check_pattern, ends, literal_pattern};
use super::{Foreign, Position, Suits, rules_at};
use crate::attr::{Entry, Rule, RuleKind};
use crate::errors::Errors;

pub(super) fn rules(entry: &Entry, position: Position, errors: &mut Errors) -> Vec<Rule> {
    match translate(entry, position, errors) {
        Ok(kinds) => rules_at(entry, kinds),
        Err(cause) => {
            let message = format!("`Contract` cannot apply this `schemars` rule: {cause}");
            errors.at(&entry.tokens, message);
            Vec::new()
        }
    }
}

fn narrows(suits: Suits, rule: TokenStream) -> RuleKind {
    RuleKind::Foreign(Foreign::Narrows {
        rules: vec![rule],
        suits,
        checker: None,
    })
}

/// The rules, or what to write instead.
fn translate(
    entry: &Entry,
    position: Position,
    errors: &mut Errors,
) -> Result<Vec<RuleKind>, String> {
    let cause = |error: syn::Error| error.to_string();
    let value = || entry.value::<Expr>("…").map_err(cause);
    let unreadable = || "write it as a key of `#[contract(…)]`".to_owned();
    let limits = |suits, rule: fn(&End) -> TokenStream| {
        let all = ends(entry).ok_or_else(unreadable)?;
        let rules = all.iter().map(rule).collect();
        Ok(vec![RuleKind::Foreign(Foreign::Narrows {
            rules,
            suits,
            checker: None,
        })])
    };
    let kind = match (entry.name().as_str(), position) {
        ("description", _) => RuleKind::Description(as_text(&value()?)),
        ("title", _) => {
            let text = as_text(&value()?);
            RuleKind::Written(quote!(Title(#text)))
        }
        ("example", _) => RuleKind::Example(value()?),
        ("extend", _) => {
            let keywords = as_json_entries(entry.list_as().ok_or_else(unreadable)?);
            let extended = quote!(__c::extended(
                __shape,
                __c::serde_json::json!({ #keywords })
            ));
            narrows(
                Suits::Anything,
                quote!(Apply(|__shape| __contract::__with_import!(#extended))),
            )
        }
        ("range", _) => return limits(Suits::Numbers, End::of_range),
        ("length", _) => return limits(Suits::Lengths, End::of_length),
        ("regex" | "pattern", _) => {
            let source = argument(entry).ok_or_else(unreadable)?;
            check_pattern(&source)?;
            let source = quote!(&{ use ::std::string::ToString as _; (#source).to_string() });
            narrows(
                Suits::Strings,
                quote!(Foreign(__c::ForeignRule::SchemaPattern(#source))),
            )
        }
        ("contains", _) => {
            let text = argument(entry).ok_or_else(unreadable)?;
            narrows(Suits::Strings, literal_pattern("", &text, "")?)
        }
        (name @ ("email" | "ipv4" | "ipv6"), _) => narrows(Suits::Strings, quote!(Format(#name))),
        ("url", _) => narrows(Suits::Strings, quote!(Format("uri"))),
        ("ip", _) => narrows(
            Suits::Strings,
            quote!(Foreign(__c::ForeignRule::Format("ip", __c::is_ip_address))),
        ),
        ("inner", _) => {
            let inner = entry.list("length(min = 1)").map_err(cause)?;
            RuleKind::Each(
                inner
                    .iter()
                    .flat_map(|it| rules(it, position, errors))
                    .collect(),
            )
        }
        ("required", Position::Field) => RuleKind::Foreign(Foreign::Required(None)),
        ("skip", Position::Field | Position::Variant) => RuleKind::Foreign(Foreign::Hidden),
        ("deny_unknown_fields", Position::Type) => RuleKind::Foreign(Foreign::Strict),
        ("rename", Position::Type) if entry.list_as::<TokenStream>().is_none() => {
            RuleKind::Foreign(Foreign::Name(entry.value("\"Name\"").map_err(cause)?))
        }
        ("with", Position::Type | Position::Field) => {
            let ty: syn::Type = entry.path_or_type("Type").map_err(cause)?;
            // `serde_as` adds this key beside its function, which is then probed like any other.
            if quote!(#ty).to_string().contains("serde_with :: Schema") {
                return Ok(Vec::new());
            }
            RuleKind::Foreign(Foreign::Wire(Box::new(ty)))
        }
        ("schema_with", Position::Type | Position::Field) => RuleKind::Foreign(
            Foreign::SchemaWith(entry.path_or_type("function").map_err(cause)?),
        ),
        ("with" | "schema_with", _) => return Err("put it on the variant's field".to_owned()),
        ("transform", _) => {
            return Err(
                "write what it changes with `extend`, or with the keys of `#[contract(…)]`"
                    .to_owned(),
            );
        }
        ("crate" | "inline" | "bound", _) => return Ok(Vec::new()),
        // The rest are serde's keys. Here they only make the schema differ from what is read.
        _ => {
            let message = format!(
                "`Contract` publishes what serde reads; write `#[serde({})]` if that is meant",
                entry.tokens
            );
            errors.warn(&entry.tokens, &message);
            return Ok(Vec::new());
        }
    };
    Ok(vec![kind])
}

/// A `&str` expression. schemars takes a `String` too.
fn as_text(value: &Expr) -> Expr {
    match value {
        Expr::Lit(_) => value.clone(),
        _ => syn::parse_quote!(&::std::string::ToString::to_string(&#value)),
    }
}

/// `"a" = 1, "b" = [2]` as `"a": 1, "b": [2]`.
fn as_json_entries(keywords: TokenStream) -> TokenStream {
    let mut is_before_value = true;
    let colon_for_equals = |token| match &token {
        TokenTree::Punct(mark) if mark.as_char() == '=' && is_before_value => {
            is_before_value = false;
            Punct::new(':', Spacing::Alone).into()
        }
        TokenTree::Punct(mark) if mark.as_char() == ',' => {
            is_before_value = true;
            token
        }
        _ => token,
    };
    keywords.into_iter().map(colon_for_equals).collect()
}
