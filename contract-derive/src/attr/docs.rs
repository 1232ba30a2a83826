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
            let text = match parts
                .iter()
                .map(|part| literal(part))
                .collect::<Option<Vec<_>>>()
            {
                Some(lines) => (lines.join("\n") + "\n").to_token_stream(),
                None => quote!(::core::concat!(#(#parts, "\n"),*)),
            };
            match is_file(parts[0]) {
                true => quote!(#(__c::Doc::File(#parts)),*),
                false => quote!(__c::Doc::Comment(#text)),
            }
        });
    Some(quote!(&[#(#sections),*]))
}

fn literal(part: &Expr) -> Option<String> {
    match part {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

fn is_file(part: &Expr) -> bool {
    mentions(part.to_token_stream(), &format_ident!("include_str"))
}
