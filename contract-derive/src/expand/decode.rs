//! `Contract::decode`. For `struct A { x: u8 }` it expands to:
//!
//! ```text
//! let mut __0 = None;
//! __decoder.fields(__shape, &mut |__decoder, __index, __shape, _| match __index {
//!     0 => <u8 as InputField>::property(__decoder, __shape, &mut __0),
//!     _ => __decoder.discard(__shape),
//! })?;
//! Ok(Self { x: <u8 as InputField>::sent_or_absent(__0)? })
//! ```

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use serde_derive_internals::attr::TagType;
use syn::Ident;

use super::describe::is_unit_enum;
use super::{own_impl, verdict_of};
use crate::model::{Body, Data, Field, Item, Style};

pub fn body(item: &Item<'_>) -> TokenStream {
    // An internal tag is the first property.
    let tags = usize::from(matches!(item.serde.tag(), TagType::Internal { .. }));
    let read = match (
        item.serde.type_from(),
        item.serde.type_try_from(),
        &item.data,
    ) {
        _ if item.attrs.wire.is_some() => {
            let deserialize = own_deserialize(&quote!(Self));
            quote!(__decoder.through_serde(__shape, #deserialize))
        }
        (Some(wire), ..) => {
            quote!(<#wire as __c::InputField>::value(__decoder, __shape).map(<Self as __c::From<#wire>>::from))
        }
        (_, Some(wire), _) => quote! {
            let __wire = <#wire as __c::InputField>::value(__decoder, __shape)?;
            __decoder.converted(__shape, <Self as __c::TryFrom<#wire>>::try_from(__wire))
        },
        (.., Data::Struct(body)) if matches!(body.style, Style::Unit) => {
            quote!(__decoder.discard(__shape).map(|()| Self))
        }
        (.., Data::Struct(body)) => content(item, body, &quote!(Self), tags),
        (.., Data::Enum(variants)) => {
            let arms = variants
                .iter()
                .filter(|v| v.is_read)
                .enumerate()
                .map(|(index, variant)| {
                    let (index, name) = (Literal::usize_unsuffixed(index), &variant.original.ident);
                    let content = content(
                        item,
                        &variant.body,
                        &quote!(Self::#name),
                        if variant.serde.untagged() { 0 } else { tags },
                    );
                    quote!(#index => { #content })
                });
            let arms = quote!(#(#arms)* _ => __c::Err(__c::REJECTED));
            if is_unit_enum(item, variants) {
                quote!(match __decoder.unit_variant(__shape)? { #arms })
            } else {
                quote!(__decoder.variant(__shape, |__decoder, __index, __shape| match __index { #arms }))
            }
        }
    };
    let own = own_impl::read_through(item);
    let read = validated(&quote!(Self), &read, &item.attrs.validate);
    quote!(#own #read)
}

/// A closure that reads a `&Value` with the type's own `Deserialize`.
fn own_deserialize(ty: &impl ToTokens) -> TokenStream {
    quote!(|__sent| <#ty as __c::serde::Deserialize>::deserialize(__sent))
}

/// Runs `read`, and then every `validate` function on the value that was read.
fn validated(ty: &TokenStream, read: &TokenStream, functions: &[syn::Path]) -> TokenStream {
    if functions.is_empty() {
        return read.clone();
    }
    let verdicts = functions.iter().map(verdict_of);
    quote! {{
        let __start = __decoder.mark();
        let __read: __c::Result<#ty, __contract::Rejected> = { #read };
        let __read = __read?;
        let __value = &__read;
        __c::Ok(())#(.and(__decoder.validated(__start, __shape, #verdicts)))*.map(|()| __read)
    }}
}

/// An expression that reads the field into its slot, through `property` or `item`.
fn fill(field: &Field<'_>, method: &TokenStream, slot: &Ident) -> TokenStream {
    let ty = field.ty;
    let function = field
        .serde
        .deserialize_with()
        .map(|it| quote!(|__sent| #it(__sent)));
    let read = match (function, &field.attrs.wire) {
        _ if field.is_decoded() && field.attrs.validate.is_empty() => {
            return quote!(<#ty as __c::InputField>::#method(__decoder, __shape, &mut #slot));
        }
        _ if field.is_decoded() => quote! {{
            let mut __slot = __c::None;
            <#ty as __c::InputField>::#method(__decoder, __shape, &mut __slot).and_then(|()| __slot.ok_or(__c::REJECTED))
        }},
        (Some(function), None) => quote! {
            <#ty as __c::OutputField>::through_function(__decoder, __shape, #function)
        },
        (function, _) => {
            let deserialize = function.unwrap_or_else(|| own_deserialize(ty));
            quote! {
                __decoder.through_serde::<#ty>(__shape, #deserialize)
                    .and_then(|__value| <__c::Has<#ty>>::CHECK(__decoder, __shape, __value))
            }
        }
    };
    let read = validated(&quote!(#ty), &read, &field.attrs.validate);
    quote!((#read).map(|__value| #slot = __c::Some(__value)))
}

fn content(
    item: &Item<'_>,
    body: &Body<'_>,
    constructor: &TokenStream,
    first_property: usize,
) -> TokenStream {
    let slots: Vec<_> = (0..body.fields.len())
        .map(|index| format_ident!("__{index}"))
        .collect();
    let read = || {
        body.fields
            .iter()
            .zip(&slots)
            .filter(|(field, _)| field.is_read)
    };
    let declarations =
        read().map(|(Field { ty, .. }, slot)| quote!(let mut #slot: __c::Option<#ty> = __c::None;));
    let members = body.fields.iter().zip(&slots).map(|(field, slot)| {
        let (member, ty) = (&field.member, field.ty);
        let value = match (field.is_read, field.default(item)) {
            (false, default) => default.unwrap_or_else(|| quote!(__c::Default::default())),
            (true, Some(default)) => quote!(match #slot { __c::Some(__value) => __value, __c::None => { let __default: #ty = #default; __default } }),
            (true, None) if field.serde.deserialize_with().is_some() => quote!(#slot.ok_or(__c::REJECTED)?),
            (true, None) if field.bare_wire().is_some() => {
                let absent = quote!(<#ty as __c::serde::Deserialize>::deserialize(&__c::Value::Null));
                quote!(match #slot { __c::Some(__value) => __value, __c::None => __decoder.converted(__shape, #absent)? })
            }
            (true, None) => quote!(<#ty as __c::InputField>::sent_or_absent(#slot)?),
        };
        quote!(#member: #value)
    });
    let arms = |method: TokenStream, first: usize| {
        let arms = read()
            .filter(|(field, _)| !field.serde.flatten())
            .enumerate()
            .map(|(index, (field, slot))| {
                let (index, fill) = (
                    Literal::usize_unsuffixed(first + index),
                    fill(field, &method, slot),
                );
                quote!(#index => #fill,)
            });
        quote!(match __index { #(#arms)* _ => __decoder.discard(__shape) })
    };
    let parts = read()
        .filter(|(field, _)| field.serde.flatten())
        .enumerate()
        .map(|(index, (field, slot))| {
            let fill = fill(field, &quote!(property), slot);
            quote!(__decoder.part(__start, __shape, #index, &mut |__decoder, __shape| #fill))
        });
    let parts: Vec<_> = parts.collect();
    let reading = match body.style {
        Style::Unit => TokenStream::new(),
        Style::Newtype => read()
            .map(|(field, slot)| fill(field, &quote!(item), slot))
            .map(|fill| quote!(#fill?;))
            .collect(),
        Style::Tuple => {
            let arms = arms(quote!(item), 0);
            quote!(__decoder.items(__shape, &mut |__decoder, __index, __shape| #arms)?;)
        }
        Style::Struct => {
            let (arms, start) = (
                arms(quote!(property), first_property),
                (!parts.is_empty()).then(|| quote!(let __start = __decoder.mark();)),
            );
            quote!(#start __decoder.fields(__shape, &mut |__decoder, __index, __shape, _| #arms)#(.and(#parts))*?;)
        }
    };
    let all = quote!(#(#declarations)* #reading __c::Ok(#constructor { #(#members),* }));
    if parts.is_empty() {
        all
    } else {
        quote!(__decoder.flattened(__shape, |__decoder, __shape| { #all }))
    }
}
