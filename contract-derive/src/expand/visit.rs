//! The two methods that visit every field of a value: `__encode_fields`, to show it as JSON, and
//! `__audit`, to run `validate` functions on a value that we did not decode. Both are `#[inline]`, so they are compiled
//! only if used.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use serde_derive_internals::attr::TagType;
use syn::Ident;

use super::describe::{optional, tagging};
use super::{qualified_field_type, qualified_type, verdict_of};
use crate::model::{Body, Data, Field, Item, Side, Style, Variant, is_hidden};

pub fn methods(item: &Item<'_>) -> TokenStream {
    let encoded = match (item.source(), item.serde.type_into()) {
        _ if item.attrs.output => quote!(__c::None),
        _ if item.attrs.wire.is_some() => quote!(<__c::Has<Self>>::SERIALIZE(self)),
        (Some(source), Some(wire))
            if !item.is_generic(wire)
                && quote!(#source).to_string() == quote!(#wire).to_string()
                && item.input.generics.params.is_empty() =>
        {
            let qualified_type = qualified_type(item, wire, Side::Input);
            quote!(#qualified_type::encode(&__c::Into::into(::core::clone::Clone::clone(self))))
        }
        (Some(_), _) => quote!(__c::None),
        (None, _) => for_each_body(item, |variant, body| encode(item, variant, body)),
    };
    let audited = for_each_body(item, |variant, body| audit(item, variant, body));
    let validate_calls = validate_calls(&item.attrs.validate, &quote!(self));
    quote! {
        #[inline]
        fn __encode_fields(&self) -> __c::Option<__c::Value> { #encoded }
        #[inline]
        fn __audit(&self, __audit: &mut __c::Audit) { #audited #validate_calls }
    }
}

fn bindings<'a>(body: &'a Body<'a>) -> impl Iterator<Item = (&'a Field<'a>, Ident)> {
    body.fields
        .iter()
        .enumerate()
        .map(|(index, field)| (field, format_ident!("__{index}")))
}

/// A `match` on `self` with an arm for the struct or for each variant, its fields bound.
fn for_each_body(
    item: &Item<'_>,
    arm: impl Fn(Option<&Variant<'_>>, &Body<'_>) -> TokenStream,
) -> TokenStream {
    let each = |path: TokenStream, variant, body: &Body<'_>| {
        let fields = bindings(body).map(|(Field { member, .. }, name)| quote!(#member: ref #name));
        let arm = arm(variant, body);
        quote!(#path { #(#fields),* } => { #arm })
    };
    let arms: TokenStream = match &item.data {
        Data::Struct(body) => each(quote!(Self), None, body),
        Data::Enum(variants) => variants
            .iter()
            .map(|variant| {
                let name = &variant.original.ident;
                each(quote!(Self::#name), Some(variant), &variant.body)
            })
            .collect::<TokenStream>(),
    };
    quote!(match *self { #arms })
}

pub fn encode_field(item: &Item<'_>, field: &Field<'_>, value: &TokenStream) -> TokenStream {
    let (own, ty) = (field.ty, qualified_field_type(item, field, Side::Input));
    match (field.serde.deserialize_with(), field.serde.serialize_with()) {
        _ if field.is_decoded() => quote!(#ty::encode(#value)),
        (None, _) => quote!(<__c::Has<#own>>::SERIALIZE(#value)),
        (Some(_), _) if item.is_generic(own) => quote!(__c::None),
        (Some(function), _) if field.attrs.wire.is_none() => {
            quote!(#ty::encode_if_stable(#value, |__sent| #function(__sent)))
        }
        (Some(_), Some(function)) => {
            quote!(#function(#value, __c::serde_json::value::Serializer).ok())
        }
        (Some(_), None) => quote!(__c::None),
    }
}

fn encode(item: &Item<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> TokenStream {
    if variant.is_some_and(|variant| !variant.is_read) {
        return quote!(__c::None);
    }
    // Under `strict` a hidden field cannot be sent.
    let is_sent =
        |field: &Field<'_>| field.is_read && !(item.is_strict() && is_hidden(&field.attrs.rules));
    let read = || bindings(body).filter(|(field, _)| is_sent(field));
    let mut values = read().map(|(field, name)| encode_field(item, field, &quote!(#name)));
    let content = match body.style {
        Style::Unit => None,
        Style::Newtype => values.next(),
        Style::Tuple => Some(quote!(__c::encode_array(&mut [#(#values),*]))),
        Style::Struct => {
            let names = read()
                .map(|(field, _)| optional((!field.serde.flatten()).then(|| field.input_name())));
            Some(quote!(__c::encode_object(&mut [#((#names, #values)),*])))
        }
    };
    match variant {
        Some(variant) => {
            let (tagging, name, content) = (
                tagging(item, Some(variant)),
                variant.serde.name().deserialize_name(),
                optional(content),
            );
            quote!(__c::encode_variant(#tagging, #name, #content))
        }
        None => content.unwrap_or(quote!(__c::Some(__c::Value::Null))),
    }
}

fn validate_calls(functions: &[syn::Path], value: &TokenStream) -> TokenStream {
    let verdicts = functions.iter().map(verdict_of);
    quote!(#({ let __value = #value; __audit.verdict(#verdicts); })*)
}

fn under(key: Option<String>, inner: TokenStream) -> TokenStream {
    match key {
        Some(key) if !inner.is_empty() => {
            quote!({ let __mark = __audit.mark(); #inner __audit.under(__mark, &#key); })
        }
        _ => inner,
    }
}

/// Runs the field's `validate` functions on `value`, and those inside it.
pub fn audit_field(
    item: &Item<'_>,
    field: &Field<'_>,
    value: &TokenStream,
    key: Option<String>,
) -> TokenStream {
    let (own, path) = (field.ty, optional(key.as_ref()));
    let is_contract = field.is_decoded()
        || (field.is_written
            && std::ptr::eq(field.wire_type(Side::Output), own)
            && !field.may_lack_contract(item));
    let audit = if is_contract {
        let ty = qualified_field_type(
            item,
            field,
            if field.is_decoded() {
                Side::Input
            } else {
                Side::Output
            },
        );
        quote!(#ty::audit)
    } else {
        quote!(<__c::Has<#own>>::AUDIT)
    };
    let mut inner = quote!(#audit(#value, __audit, #path););
    // What a serde function writes has no place for the issues inside the value.
    if field.serde.serialize_with().is_some() {
        inner = quote!(if __audit.is_input() { #inner });
    }
    let own = under(key, validate_calls(&field.attrs.validate, value));
    quote!(#inner #own)
}

fn audit(item: &Item<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> TokenStream {
    let mut written_before = 0;
    let on_wire = bindings(body).filter(|(field, _)| field.is_read || field.is_written);
    let fields = on_wire.map(|(field, name)| {
        let key = match body.style {
            Style::Struct if !field.serde.flatten() => Some(field.output_name()),
            Style::Tuple => Some(written_before.to_string()),
            _ => None,
        };
        written_before += usize::from(field.is_written);
        let (audit, is_read) = (audit_field(item, field, &quote!(#name), key), field.is_read);
        let is_written = match field.serde.skip_serializing_if() {
            Some(skips) if field.is_written => quote!(!#skips(#name)),
            None if field.is_written && is_read => return audit,
            _ => field.is_written.to_token_stream(),
        };
        quote!(if (if __audit.is_input() { #is_read } else { #is_written }) { #audit })
    });
    let key = variant
        .filter(|variant| !variant.serde.untagged())
        .and_then(|variant| match item.serde.tag() {
            TagType::External => Some(variant.serde.name().serialize_name().to_string()),
            TagType::Adjacent { content, .. } => Some(content.clone()),
            TagType::Internal { .. } | TagType::None => None,
        });
    under(key, fields.collect())
}
