//! A field's default, with all that contract-core must know to judge it and to publish it.

use proc_macro2::TokenStream;
use quote::quote;

use super::{qualified_field_type, visit};
use crate::model::{Field, Item, Side};

/// A closure that gives a `FieldDefault`, if the field is read and has a default.
pub fn field_default(item: &Item<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let default = field.default(item).filter(|_| field.is_read)?;
    let (ty, value) = (field.ty, quote!(__default));
    let encoded = match (field.serde.deserialize_with(), &field.attrs.wire) {
        // The rules hold on the function's result, and so on the default that stands in for it.
        (Some(_), None) => {
            let own = qualified_field_type(item, field, Side::Input);
            quote!(#own::encode(#value))
        }
        _ => visit::encode_field(item, field, &value),
    };
    let (written, audit) = (
        written(item, field),
        visit::audit_field(item, field, &value, None),
    );
    Some(quote!(|| {
        let __default: &#ty = &{ let __made: #ty = #default; __made };
        __c::FieldDefault { encoded: #encoded, written: #written, is_valid: __c::is_valid_default(&|__audit| { #audit }) }
    }))
}

fn written(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    if field.serde.skip_serializing() {
        return quote!(__c::Written::Never);
    }
    let value = match field.serde.serialize_with() {
        Some(function) if !item.is_generic(ty) => {
            quote!(#function(__default, __c::serde_json::value::Serializer).ok())
        }
        _ => quote!(<__c::Has<#ty>>::SERIALIZE(__default)),
    };
    match (&field.attrs.default, field.serde.skip_serializing_if()) {
        (Some(_), _) => quote!(__c::Written::of_contract_default(#value)),
        (None, Some(skips)) => quote! {
            if #skips(__default) { __c::Written::Never } else { __c::Written::of_serde_default(#value) }
        },
        (None, None) => quote!(__c::Written::of_serde_default(#value)),
    }
}
