//! The where clauses of a generic type's impls.
//!
//! Parameters are bounded, not field types: `Vec<Tree<T>>: Contract` on `Tree<T>` would be a cycle.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use serde_derive_internals::attr::Default as SerdeDefault;
use syn::{Generics, Ident, Type, parse_quote};

use crate::model::{Field, Item, Side};

/// Each `T` or `T::Item` in `tokens`, except inside `PhantomData`, which is a contract whatever it holds.
fn uses(tokens: TokenStream, parameters: &[&Ident], found: &mut Vec<TokenStream>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |at: usize, c: char| matches!(tokens.get(at), Some(TokenTree::Punct(p)) if p.as_char() == c);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let start = at;
        at += 1;
        match token {
            TokenTree::Group(group) => uses(group.stream(), parameters, found),
            TokenTree::Ident(name) if name == "PhantomData" => {
                let mut depth = 0;
                while at < tokens.len() && (at == start + 1 || depth > 0) {
                    depth += i32::from(is(at, '<')) - i32::from(is(at, '>') && !is(at - 1, '-'));
                    at += 1;
                }
            }
            TokenTree::Ident(name)
                if parameters.contains(&name) && !(start > 0 && is(start - 1, ':')) =>
            {
                while is(at, ':') && is(at + 1, ':') && at + 2 < tokens.len() {
                    at += 3;
                }
                found.push(tokens[start..at].iter().cloned().collect());
            }
            _ => {}
        }
    }
}

pub fn generics(item: &Item<'_>, bound: &TokenStream, side: Side) -> Generics {
    let mut generics = item.input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    if let Some(stated) = &item.attrs.bound {
        predicates.extend(stated.iter().cloned());
        return generics;
    }
    let parameters: Vec<_> = item
        .input
        .generics
        .type_params()
        .map(|parameter| &parameter.ident)
        .collect();
    let mut bound_all = |ty: &Type, bound: &TokenStream| {
        let mut found = Vec::new();
        match ty {
            Type::Path(path) if path.qself.is_some() && item.is_generic(ty) => {
                found.push(ty.to_token_stream())
            }
            _ => uses(ty.to_token_stream(), &parameters, &mut found),
        }
        predicates.extend(
            found
                .into_iter()
                .map(|used| -> syn::WherePredicate { parse_quote!(#used: #bound) }),
        );
    };
    let describe = quote::quote!(__contract::Describe);
    item.source()
        .into_iter()
        .for_each(|ty| bound_all(ty, bound));
    item.serde
        .type_into()
        .into_iter()
        .for_each(|ty| bound_all(ty, &describe));
    for field in item.fields() {
        if field.is_read {
            bound_all(
                field.wire_type(Side::Input),
                if field.serde.deserialize_with().is_some() {
                    &describe
                } else {
                    bound
                },
            );
        }
        if field.is_written {
            bound_all(field.wire_type(Side::Output), &describe);
        }
    }
    let wants_default = |field: &&Field<'_>| {
        let is_default = match &field.attrs.default {
            Some((_, value)) => value.is_none(),
            None => matches!(field.serde.default(), SerdeDefault::Default),
        };
        is_default
            && item.is_generic(field.ty)
            && (field.is_read || side == Side::Input)
            && !item.attrs.output
    };
    for ty in item.fields().filter(wants_default).map(|field| field.ty) {
        predicates.push(parse_quote!(#ty: __c::Default));
    }
    if matches!(item.serde.default(), SerdeDefault::Default) && !parameters.is_empty() {
        predicates.push(parse_quote!(Self: __c::Default));
    }
    generics
}
