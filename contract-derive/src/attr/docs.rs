//! Doc comments as descriptions.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// The doc comment as an expression of type `&str`, if there is one.
///
/// The text is passed on whole, as it may come from `include_str!` or `concat!`, which cannot be
/// read here. contract-core joins the wrapped lines.
pub fn docs(attributes: &[Attribute]) -> Option<TokenStream> {
    let parts: Vec<&Expr> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .collect();
    let literal = |part: &&Expr| match part {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    };
    match parts.iter().map(literal).collect::<Option<Vec<_>>>() {
        Some(lines) => {
            let text = lines.join("\n");
            (!text.trim().is_empty()).then(|| quote!(#text))
        }
        None => Some(quote!(::core::concat!(#(#parts, "\n"),*))),
    }
}
