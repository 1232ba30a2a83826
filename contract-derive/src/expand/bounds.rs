//! The where clauses of a generic type's impls.
//!
//! Parameters are bounded, not field types: `Vec<Tree<T>>: Contract` on `Tree<T>` would be a cycle.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use serde_derive_internals::attr::Default as SerdeDefault;
use syn::{Generics, Ident, Type, WherePredicate, parse_quote};

use super::bridges::validate_trait;
use crate::model::{Field, Item, Side};

/// Each `T`, `T::Item` or `<T as Trait>::Item` in `tokens`, except inside `PhantomData`, which is a contract whatever it holds.
fn uses(tokens: TokenStream, parameters: &[&Ident], found: &mut Vec<TokenStream>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |at: usize, c: char| matches!(tokens.get(at), Some(TokenTree::Punct(p)) if p.as_char() == c);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let start = at;
        at += 1;
        match token {
            TokenTree::Group(group) => uses(group.stream(), parameters, found),
            // `<T as Trait>::Item`
            TokenTree::Punct(mark)
                if mark.as_char() == '<'
                    && matches!(&tokens[at..], [TokenTree::Ident(name), TokenTree::Ident(word), ..] if parameters.contains(&name) && word == "as") =>
            {
                let mut depth = 1;
                while at < tokens.len() && depth > 0 {
                    depth += i32::from(is(at, '<')) - i32::from(is(at, '>') && !is(at - 1, '-'));
                    at += 1;
                }
                while is(at, ':') && is(at + 1, ':') && at + 2 < tokens.len() {
                    at += 3;
                }
                found.push(tokens[start..at].iter().cloned().collect());
            }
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
    if !item.input.generics.params.is_empty() {
        let checkers = item.deferrals.iter().map(|it| validate_trait(it.checker));
        predicates.extend(checkers.map(|bound| -> WherePredicate { parse_quote!(Self: #bound) }));
    }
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
                found.push(ty.to_token_stream());
            }
            _ => uses(ty.to_token_stream(), &parameters, &mut found),
        }
        predicates.extend(
            found
                .into_iter()
                .map(|used| -> WherePredicate { parse_quote!(#used: #bound) }),
        );
    };
    let describe = quote::quote!(__contract::Describe);
    if let Some(source) = item.source() {
        bound_all(
            source,
            if item.attrs.wire.is_some() {
                &describe
            } else {
                bound
            },
        );
    }
    if let Some(target) = item.target() {
        bound_all(target, &describe);
    }
    for field in item.fields() {
        if field.is_read {
            bound_all(
                field.wire_type(Side::Input),
                if field.is_decoded() { bound } else { &describe },
            );
        }
        if field.is_written {
            bound_all(field.wire_type(Side::Output), &describe);
        }
    }
    if side == Side::Input && !parameters.is_empty() {
        let own: Type = parse_quote!(Self);
        let is_through_serde = |field: &&Field<'_>| field.is_read && field.bare_wire().is_some();
        let fields = item.fields().filter(is_through_serde).map(|field| field.ty);
        for ty in fields.chain(item.attrs.wire.as_ref().map(|_| &own)) {
            predicates.push(parse_quote!(#ty: __c::serde::de::DeserializeOwned));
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
