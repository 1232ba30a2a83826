//! The two methods that visit every field of a value: `__encode`, to publish a default, and
//! `__audit`, to run `validate` functions on an output. Both are `#[inline]`, so they are compiled
//! only if used.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::attr::TagType;
use syn::Ident;

use super::describe::{optional, tagging};
use super::{qualified_field_type, qualified_type};
use crate::errors::blame;
use crate::model::{Body, Data, Field, Item, Side, Style, Variant};

pub fn methods(item: &Item<'_>) -> TokenStream {
    let encoded = match (item.source(), item.serde.type_into()) {
        _ if item.attrs.output => quote!(__c::None),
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
        fn __encode(&self) -> __c::Option<__c::Value> { #encoded }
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
        Data::Enum(variants) => TokenStream::from_iter(variants.iter().map(|variant| {
            let name = &variant.original.ident;
            each(quote!(Self::#name), Some(variant), &variant.body)
        })),
    };
    quote!(match *self { #arms })
}

pub fn encode_field(item: &Item<'_>, field: &Field<'_>, value: &TokenStream) -> TokenStream {
    match (field.serde.deserialize_with(), field.serde.serialize_with()) {
        (None, _) => {
            let ty = qualified_field_type(item, field, Side::Input);
            quote!(#ty::encode(#value))
        }
        (Some(_), Some(function)) if !item.is_generic(field.ty) => {
            quote!(#function(#value, __c::serde_json::value::Serializer).ok())
        }
        (Some(_), _) => quote!(__c::None),
    }
}

fn encode(item: &Item<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> TokenStream {
    if variant.is_some_and(|variant| variant.serde.skip_deserializing()) {
        return quote!(__c::None);
    }
    let read = || bindings(body).filter(|(field, _)| field.is_read);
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
    functions
        .iter()
        .map(|function| quote_spanned!(blame(function)=> __audit.verdict(#function(#value));))
        .collect()
}

fn under(key: Option<String>, inner: TokenStream) -> TokenStream {
    match key {
        Some(key) if !inner.is_empty() => {
            quote!({ let __mark = __audit.mark(); #inner __audit.under(__mark, &#key); })
        }
        _ => inner,
    }
}

fn audit(item: &Item<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> TokenStream {
    let written = bindings(body)
        .filter(|(field, _)| field.is_written)
        .enumerate();
    let fields = written.map(|(index, (field, name))| {
        let key = match body.style {
            Style::Struct if !field.serde.flatten() => Some(field.output_name()),
            Style::Tuple => Some(index.to_string()),
            _ => None,
        };
        let inner = field.serde.serialize_with().is_none().then(|| {
            let (ty, key) = (
                qualified_field_type(item, field, Side::Output),
                optional(key.as_ref()),
            );
            quote!(#ty::audit(#name, __audit, #key);)
        });
        let own = under(key, validate_calls(&field.attrs.validate, &quote!(#name)));
        match field.serde.skip_serializing_if() {
            Some(skips) => quote!(if !#skips(#name) { #inner #own }),
            None => quote!(#inner #own),
        }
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
