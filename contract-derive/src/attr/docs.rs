//! Doc comments as descriptions.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use crate::model::mentions;

/// The docs as an expression for `unwrap_doc`, if there are any.
///
/// Lines are joined at run time, because the text may come from `include_str!` or `concat!`,
/// which a macro cannot expand.
pub fn docs(attributes: &[Attribute]) -> Option<TokenStream> {
    let parts: Vec<&Expr> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .collect();
    let is_blank = |part: &&Expr| literal(part).is_some_and(|text| text.trim().is_empty());
    if parts.iter().all(is_blank) {
        return None;
    }
    let sections = parts
        .chunk_by(|a, b| is_file(a) == is_file(b))
        .map(|parts| {
            let text = if let Some(lines) = parts
                .iter()
                .map(|part| literal(part))
                .collect::<Option<Vec<_>>>()
            {
                (lines.join("\n") + "\n").to_token_stream()
            } else {
                quote!(::core::concat!(#(#parts, "\n"),*))
            };
            if is_file(parts[0]) {
                quote!(#(__c::Doc::File(#parts)),*)
            } else {
                quote!(__c::Doc::Comment(#text))
            }
        });
    Some(quote!(&[#(#sections),*]))
}

fn literal(part: &Expr) -> Option<String> {
    match part {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(without_stars(text.value())),
        _ => None,
    }
}

/// The text of a doc comment. `None` for another attribute, or for text that a macro gives.
pub fn doc_text(attribute: &Attribute) -> Option<String> {
    match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => literal(&doc.value),
        _ => None,
    }
}

/// Removes the margin of stars from a `/** … */` comment, which is one literal of several lines.
fn without_stars(text: String) -> String {
    let Some((first, rest)) = text.split_once('\n') else {
        return text;
    };
    let after_star = |line| match str::trim_start(line) {
        "" => Some(""),
        content if content.len() < line.len() => content.strip_prefix('*'),
        _ => None,
    };
    match rest.lines().map(after_star).collect::<Option<Vec<_>>>() {
        Some(lines) => format!("{first}\n{}", lines.join("\n")),
        None => text,
    }
}

fn is_file(part: &Expr) -> bool {
    mentions(part.to_token_stream(), &format_ident!("include_str"))
}
