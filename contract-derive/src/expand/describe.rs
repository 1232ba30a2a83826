//! `Describe::shape` and the constants beside it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_derive_internals::attr::TagType;

use super::{qualified_field_type, qualified_type, visit};
use crate::attr::{Rule, RuleKind};
use crate::model::{Body, Data, Field, Item, Side, Style, Variant};

pub fn name(item: &Item<'_>) -> String {
    item.attrs.name.as_ref().map_or_else(
        || item.serde.name().deserialize_name().to_string(),
        syn::LitStr::value,
    )
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(__c::None), |value| quote!(__c::Some(#value)))
}

pub fn tagging(item: &Item<'_>, variant: Option<&Variant<'_>>) -> TokenStream {
    match item.serde.tag() {
        _ if variant.is_some_and(|variant| variant.serde.untagged()) => {
            quote!(__c::Tagging::Untagged)
        }
        TagType::External => quote!(__c::Tagging::External),
        TagType::Internal { tag } => quote!(__c::Tagging::Internal(#tag)),
        TagType::Adjacent { tag, content } => quote!(__c::Tagging::Adjacent(#tag, #content)),
        TagType::None => quote!(__c::Tagging::Untagged),
    }
}

pub fn is_unit_enum(item: &Item<'_>, variants: &[Variant<'_>]) -> bool {
    let is_name = |v: &Variant<'_>| {
        matches!(v.body.style, Style::Unit) && !v.serde.untagged() && !v.serde.other()
    };
    matches!(item.serde.tag(), TagType::External)
        && variants.iter().all(is_name)
        && variants.iter().any(|v| !v.serde.skip_deserializing())
}

/// The constants that `const` assertions read: the type's class, its items' classes and its keys.
pub fn constants(item: &Item<'_>) -> TokenStream {
    let same_as = |inner: TokenStream| {
        quote! {
            const CLASS: __contract::Class = #inner::VALUE_CLASS.wrapped();
            const __ITEM: __contract::Class = #inner::ITEM_CLASS;
            const __INNER_ITEM: __contract::Class = #inner::INNER_ITEM_CLASS;
            const __KEYS: &'static __c::Keys = #inner::KEYS;
        }
    };
    let class =
        |class: TokenStream| quote!(const CLASS: __contract::Class = __contract::Class::#class;);
    let (converted, side) = if item.attrs.output {
        (item.serde.type_into(), Side::Output)
    } else {
        (item.source(), Side::Input)
    };
    match (converted, &item.data) {
        (Some(wire), _) => same_as(qualified_type(item, wire, side)),
        (None, Data::Enum(variants)) if is_unit_enum(item, variants) => class(quote!(CHOICE)),
        (None, Data::Enum(variants)) => {
            let is_object = |variant: &Variant<'_>| match (item.serde.tag(), variant.body.style) {
                (_, Style::Struct) => true,
                (TagType::None, style) => matches!(style, Style::Newtype),
                (_, style) if variant.serde.untagged() => matches!(style, Style::Newtype),
                (tag, style) => !matches!((tag, style), (TagType::External, Style::Unit)),
            };
            if variants.iter().all(is_object) {
                class(quote!(OBJECT_VARIANTS))
            } else {
                class(quote!(MIXED_VARIANTS))
            }
        }
        (None, Data::Struct(body)) => match (body.style, body.wire_fields().next()) {
            (Style::Newtype, Some(field)) => {
                same_as(qualified_field_type(item, field, field.side()))
            }
            (Style::Tuple, _) => class(quote!(TUPLE)),
            (Style::Struct, _) => {
                let (class, keys) = (class(quote!(RECORD)), keys(item, body.wire_fields()));
                quote!(#class const __KEYS: &'static __c::Keys = &#keys;)
            }
            _ => class(quote!(UNIT)),
        },
    }
}

pub fn keys<'a>(item: &Item<'_>, fields: impl Iterator<Item = &'a Field<'a>>) -> TokenStream {
    let (flattened, own): (Vec<_>, Vec<_>) = fields.partition(|field| field.serde.flatten());
    let own = own.iter().map(|field| {
        if field.is_read {
            field.input_name()
        } else {
            field.output_name()
        }
    });
    let flattened = flattened
        .iter()
        .map(|field| qualified_field_type(item, field, field.side()));
    quote!(__c::Keys { own: &[#(#own),*], flattened: &[#(#flattened::KEYS),*] })
}

pub fn shape(item: &Item<'_>) -> TokenStream {
    let (name, tagging) = (name(item), tagging(item, None));
    let expecting = item
        .serde
        .expecting()
        .map(|text| quote!(__c::Rule::Description(#text),));
    let rules = rules(&item.attrs.rules);
    let strict = item.attrs.strict.is_some() || item.serde.deny_unknown_fields();
    let converted = [
        (item.source().filter(|_| !item.attrs.output), Side::Input),
        (item.serde.type_into(), Side::Output),
    ]
    .map(|(ty, side)| {
        optional(
            ty.map(|ty| qualified_type(item, ty, side))
                .map(|ty| quote!(#ty::TYPE)),
        )
    });
    let data = match &item.data {
        Data::Struct(content) => {
            let names = item.serde.name();
            let (read, written, body) = (
                names.deserialize_name(),
                names.serialize_name(),
                body(item, content),
            );
            quote!(__c::DerivedData::Struct([#read, #written], #body))
        }
        Data::Enum(variants) => {
            let variants = variants.iter().map(|each| variant(item, each));
            quote!(__c::DerivedData::Enum(&[#(#variants),*]))
        }
    };
    let rereading = rereading(item);
    quote! {
        __c::describe::<Self>(__context, &__c::DerivedItem {
            name: #name,
            rules: &[#expecting #rules],
            strict: #strict,
            tagging: #tagging,
            converted: [#(#converted),*],
            rereading: #rereading,
            data: #data,
        })
    }
}

/// How the type's `validate` functions can be run on the JSON that it writes.
fn rereading(item: &Item<'_>) -> TokenStream {
    let is_read_and_written =
        |field: &Field<'_>| field.is_read && field.is_written && field.attrs.wire.is_none();
    let reads_what_it_writes = match (item.source(), item.serde.type_into()) {
        (None, None) => item.fields().all(is_read_and_written),
        (from, into) => from.is_some() && into.is_some(),
    };
    // A flattened or tagged type has no node of its own, so the outer type rereads it.
    let validates = !item.attrs.validate.is_empty()
        || item
            .fields()
            .any(|field| !field.attrs.validate.is_empty() || field.serde.flatten())
        || matches!(item.serde.tag(), TagType::Internal { .. });
    if item.attrs.output || !reads_what_it_writes {
        quote!(__c::Rereading::Lossy)
    } else if validates && item.input.generics.params.is_empty() {
        quote!(__c::Rereading::By(__c::reread::<Self>))
    } else {
        quote!(__c::Rereading::Needless)
    }
}

fn variant(item: &Item<'_>, variant: &Variant<'_>) -> TokenStream {
    let serde = &variant.serde;
    let read =
        optional(Some(serde.name().deserialize_name()).filter(|_| !serde.skip_deserializing()));
    let written =
        optional(Some(serde.name().serialize_name()).filter(|_| !serde.skip_serializing()));
    let aliases = serde
        .aliases()
        .iter()
        .filter(|alias| *alias != serde.name().deserialize_name());
    let (rules, untagged, other, body) = (
        rules(&variant.rules),
        serde.untagged(),
        serde.other(),
        body(item, &variant.body),
    );
    quote! {
        __c::DerivedVariant { names: [#read, #written], aliases: &[#(#aliases),*], rules: &[#rules], untagged: #untagged, other: #other, body: #body }
    }
}

fn body(item: &Item<'_>, body: &Body<'_>) -> TokenStream {
    let mut fields = body.wire_fields().map(|each| field(item, each));
    match body.style {
        Style::Struct => quote!(__c::DerivedBody::Named(&[#(#fields),*])),
        Style::Tuple => quote!(__c::DerivedBody::Tuple(&[#(#fields),*])),
        Style::Newtype | Style::Unit => fields.next().map_or(
            quote!(__c::DerivedBody::Unit),
            |only| quote!(__c::DerivedBody::Newtype(&#only)),
        ),
    }
}

fn field(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let (name, rules, ty) = (
        field.input_name(),
        rules(&field.attrs.rules),
        qualified_field_type(item, field, field.side()),
    );
    let (own_type, aliases) = (field.ty, field.aliases());
    let mut options = Vec::new();
    if !(field.is_read && field.is_written) {
        let skipped = [!field.is_read, !field.is_written];
        options.push(quote!(skipped: [#(#skipped),*]));
    }
    if field.output_name() != name {
        let name = field.output_name();
        options.push(quote!(output_name: __c::Some(#name)));
    }
    if field.attrs.wire.is_some() && field.is_written {
        let ty = qualified_field_type(item, field, Side::Output);
        options.push(quote!(output_type: __c::Some(#ty::TYPE)));
    }
    options.extend((!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])));
    options.extend(field.serde.flatten().then(|| quote!(flatten: true)));
    options.extend(
        field
            .attrs
            .nullable
            .as_ref()
            .map(|_| quote!(nullable: true)),
    );
    options.extend(
        field
            .serde
            .deserialize_with()
            .map(|_| quote!(has_deserialize_with: true)),
    );
    if let Some(default) = field.default(item).filter(|_| field.is_read) {
        let encoded = visit::encode_field(item, field, &quote!(&__default));
        options
            .push(quote!(default: __c::Some(|| { let __default: #own_type = #default; #encoded })));
    }
    if let Some(skips) = field
        .serde
        .skip_serializing_if()
        .filter(|_| field.is_written)
    {
        let ty = qualified_field_type(item, field, Side::Output);
        let answer = match field.serde.serialize_with() {
            Some(_) => quote!(false),
            None => quote!(#ty::skips_none(|__value| #skips(__value))),
        };
        options.push(quote!(skips_none: __c::Some(|| #answer)));
    }
    let options = if options.is_empty() {
        quote!(__c::FieldOptions::NONE)
    } else {
        quote!(__c::FieldOptions { #(#options,)* ..__c::FieldOptions::NONE })
    };
    quote!(__c::DerivedField { name: #name, ty: #ty::TYPE, rules: &[#rules], options: &#options })
}

fn rules(all: &[Rule]) -> TokenStream {
    let mut out = Vec::new();
    for rule in all {
        match &rule.kind {
            RuleKind::Constraint(constraint) => out.extend(constraint.rules()),
            RuleKind::Each(inner) => out.push({
                let inner = rules(inner);
                quote!(Each(&[#inner]))
            }),
            RuleKind::Doc(text) => out.push(quote!(Doc(#text))),
            RuleKind::Description(text) => out.push(quote!(Description(#text))),
            RuleKind::Example(value) => {
                out.push(quote!(Example(|| __c::serde_json::json!(#value))))
            }
            RuleKind::Written(variant) => out.push(variant.clone()),
            RuleKind::Deprecated => out.push(quote!(Deprecated)),
            RuleKind::Secret => out.push(quote!(Secret)),
            RuleKind::Lenient => out.push(quote!(Lenient)),
            RuleKind::SemanticBool => out.push(quote!(SemanticBool)),
            RuleKind::SemanticNumber => out.push(quote!(SemanticNumber)),
        }
    }
    quote!(#(__c::Rule::#out),*)
}
