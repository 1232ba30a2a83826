//! Parameters that borrow. The arguments own the value, and the function is lent it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_derive_internals::ungroup;
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type, parse_quote_spanned};

/// The type that owns a `&str` or a `&[T]`, alone or in an `Option`, and the expression that lends
/// `field` as that. `None` for any other type.
pub fn owner(ty: &Type, field: &TokenStream) -> Option<(Type, TokenStream)> {
    let span = ty.span();
    if let [inner] = type_arguments(ty, "Option")[..] {
        let owned = owned(inner)?;
        let optional = parse_quote_spanned!(span=> ::core::option::Option<#owned>);
        return Some((optional, quote!(#field.as_deref())));
    }
    Some((owned(ty)?, quote_spanned!(span=> &#field)))
}

fn owned(ty: &Type) -> Option<Type> {
    let Type::Reference(reference) = ungroup(ty) else {
        return None;
    };
    let lifetime = reference.lifetime.as_ref();
    if reference.mutability.is_some() || lifetime.is_some_and(|it| it.ident == "static") {
        return None;
    }
    match ungroup(&reference.elem) {
        Type::Path(path) if path.path.segments.last()?.ident == "str" => {
            Some(parse_quote_spanned!(ty.span()=> ::std::string::String))
        }
        Type::Slice(slice) if !matches!(ungroup(&slice.elem), Type::Reference(_)) => {
            let item = &slice.elem;
            Some(parse_quote_spanned!(ty.span()=> ::std::vec::Vec<#item>))
        }
        _ => None,
    }
}

/// The `A` and `B` of a type that is written `name<A, B>`, and none for any other type.
pub fn type_arguments<'t>(ty: &'t Type, name: &str) -> Vec<&'t Type> {
    let Type::Path(path) = ungroup(ty) else {
        return Vec::new();
    };
    let last = path.path.segments.last().filter(|last| last.ident == name);
    let Some(PathArguments::AngleBracketed(generics)) = last.map(|last| &last.arguments) else {
        return Vec::new();
    };
    let types = generics.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}
