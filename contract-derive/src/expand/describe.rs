//! `Describe::shape` and the constants beside it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_derive_internals::attr::TagType;

use super::asserts::Classes;
use super::defaults::field_default;
use super::{qualified_field_type, qualified_type};
use crate::attr::{Foreign, Rule, RuleKind};
use crate::model::{Body, Data, Field, Item, Side, Style, Variant, is_option};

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
        && variants.iter().any(|v| v.is_read)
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
        (item.target(), Side::Output)
    } else {
        (item.source(), Side::Input)
    };
    match (converted, &item.data) {
        (Some(wire), _) => same_as(converted_type(item, wire, side)),
        (None, Data::Enum(variants)) if is_unit_enum(item, variants) => class(quote!(CHOICE)),
        (None, Data::Enum(variants)) => {
            let is_object = |variant: &Variant<'_>| match (item.serde.tag(), variant.body.style) {
                (_, Style::Struct) => true,
                (TagType::None, style) => matches!(style, Style::Newtype),
                (_, style) if variant.serde.untagged() => matches!(style, Style::Newtype),
                (tag, style) => !matches!((tag, style), (TagType::External, Style::Unit)),
            };
            let is_name = |variant: &Variant<'_>| match (item.serde.tag(), variant.body.style) {
                (TagType::External, Style::Unit) => true,
                (_, style) => variant.serde.untagged() && matches!(style, Style::Newtype),
            };
            let has_unit = variants
                .iter()
                .any(|it| matches!(it.body.style, Style::Unit));
            if has_unit && variants.iter().all(is_name) {
                class(quote!(NAMES))
            } else if variants.iter().all(is_object) {
                class(quote!(OBJECT_VARIANTS))
            } else {
                class(quote!(MIXED_VARIANTS))
            }
        }
        (None, Data::Struct(body)) => match (body.style, body.wire_fields().next()) {
            (Style::Newtype, Some(field)) if !field.is_read && field.may_lack_contract(item) => {
                class(quote!(OTHER))
            }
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

/// [`qualified_type`] for the type that stands in for the whole item. Serde reads a `wire` type.
fn converted_type(item: &Item<'_>, ty: &syn::Type, side: Side) -> TokenStream {
    qualified_type(
        item,
        ty,
        if item.attrs.wire.is_some() {
            Side::Output
        } else {
            side
        },
    )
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
    let (rules, strict) = (
        rules(&item.attrs.rules, &Classes::unknown()),
        item.is_strict(),
    );
    let converted = [
        (item.source().filter(|_| !item.attrs.output), Side::Input),
        (item.target(), Side::Output),
    ]
    .map(|(ty, side)| {
        optional(
            ty.map(|ty| converted_type(item, ty, side))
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
    let is_read_and_written = |field: &Field<'_>| {
        field.is_decoded() && field.is_written && field.serde.serialize_with().is_none()
    };
    let reads_what_it_writes = match (item.source(), item.target()) {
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
    let read = optional(Some(serde.name().deserialize_name()).filter(|_| variant.is_read));
    let written =
        optional(Some(serde.name().serialize_name()).filter(|_| !serde.skip_serializing()));
    let aliases = serde
        .aliases()
        .iter()
        .filter(|alias| *alias != serde.name().deserialize_name());
    let (rules, untagged, other, body) = (
        rules(&variant.rules, &Classes::unknown()),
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
    let ty = qualified_field_type(item, field, field.side());
    let (name, rules) = (
        field.input_name(),
        rules(&field.attrs.rules, &Classes::of(&ty)),
    );
    let ty = if field.is_read {
        quote!(#ty::TYPE)
    } else {
        output_type(item, field)
    };
    let aliases = field.aliases();
    let mut options = Vec::new();
    if !(field.is_read && field.is_written) {
        let skipped = [!field.is_read, !field.is_written];
        options.push(quote!(skipped: [#(#skipped),*]));
    }
    if field.output_name() != name {
        let name = field.output_name();
        options.push(quote!(output_name: __c::Some(#name)));
    }
    if field.attrs.wire.is_some() && field.is_read && field.is_written {
        let ty = output_type(item, field);
        options.push(quote!(output_type: __c::Some(#ty)));
    }
    options.extend(unstated_functions(item, field));
    options.extend((!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])));
    options.extend(relations(field));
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
    options.extend(field_default(item, field).map(|make| quote!(default: __c::Some(#make))));
    if let Some(skips) = field
        .serde
        .skip_serializing_if()
        .filter(|_| field.is_written)
    {
        let (own, ty) = (field.ty, qualified_field_type(item, field, Side::Output));
        let answer = match field.serde.serialize_with() {
            Some(_) => quote!(false),
            None if is_option(own) => quote!({ let __none: #own = __c::None; #skips(&__none) }),
            None if field.bare_wire().is_some() || field.may_lack_contract(item) => quote!(false),
            None => quote!(#ty::skips_none(|__value| #skips(__value))),
        };
        options.push(quote!(skips_none: __c::Some(|| #answer)));
    }
    let options = if options.is_empty() {
        quote!(__c::FieldOptions::NONE)
    } else {
        quote!(__c::FieldOptions { #(#options,)* ..__c::FieldOptions::NONE })
    };
    quote!(__c::DerivedField { name: #name, ty: #ty, rules: &[#rules], options: &#options })
}

fn relations(field: &Field<'_>) -> Option<TokenStream> {
    let all = field.attrs.relations.iter().map(|relation| {
        let key = &relation.other_key;
        if relation.is_conflict {
            quote!((__c::Relation::ConflictsWith, #key))
        } else {
            quote!((__c::Relation::Requires, #key))
        }
    });
    (all.len() > 0).then(|| quote!(relations: &[#(#all),*]))
}

/// The `FieldType` of the field as it is written.
fn output_type(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    if !field.may_lack_contract(item) {
        let ty = qualified_field_type(item, field, Side::Output);
        return quote!(#ty::TYPE);
    }
    let (own, wire) = (field.ty, field.attrs.wire.as_ref());
    let otherwise = wire.map_or(
        quote!(__c::FieldType::UNKNOWN),
        |wire| quote!(<#wire as __c::OutputField>::TYPE),
    );
    quote!(match <__c::Has<#own>>::TYPE_WRITTEN { __c::Some(__own) => __own, __c::None => #otherwise })
}

/// The options for serde functions whose JSON no `wire` type states.
fn unstated_functions(item: &Item<'_>, field: &Field<'_>) -> Vec<TokenStream> {
    let mut options = Vec::new();
    if field.attrs.wire.is_some() {
        return options;
    }
    let (ty, reader) = (
        field.ty,
        field.serde.deserialize_with().filter(|_| field.is_read),
    );
    if let Some(function) = reader.filter(|_| !item.is_generic(ty)) {
        options.push(quote!(probe: __c::Some(|__prober| #function(__prober).map(|_: #ty| ()))));
    }
    if let Some(writer) = field.serde.serialize_with() {
        let module = |function: &syn::ExprPath, name| {
            let path = function.to_token_stream().to_string();
            path.strip_suffix(name).map(str::to_owned)
        };
        let reading_module = reader.and_then(|reader| module(reader, ":: deserialize"));
        options.push(
            if reading_module.is_some() && reading_module == module(writer, ":: serialize") {
                quote!(written_by: __c::Some(__c::Writer::Paired))
            } else {
                quote!(written_by: __c::Some(__c::Writer::Alone))
            },
        );
    }
    options
}

fn rules(all: &[Rule], classes: &Classes) -> TokenStream {
    let mut out = Vec::new();
    for rule in all {
        match &rule.kind {
            RuleKind::Constraint(constraint) => out.extend(constraint.rules()),
            RuleKind::Each(inner) => out.push({
                let inner = rules(inner, &classes.of_items());
                quote!(Each(&[#inner]))
            }),
            RuleKind::Doc(text) => out.push(quote!(Doc(#text))),
            RuleKind::Description(text) => out.push(quote!(Description(#text))),
            RuleKind::Example(value) => {
                out.push(quote!(Example(|| __c::serde_json::json!(#value))));
            }
            RuleKind::Extend(keywords) => out.extend(
                keywords
                    .iter()
                    .map(|(key, value)| quote!(Extension(#key, || __c::serde_json::json!(#value)))),
            ),
            RuleKind::Written(variant) => out.push(variant.clone()),
            RuleKind::Foreign(Foreign::Narrows { rules, .. }) => out.extend(rules.clone()),
            RuleKind::Foreign(Foreign::Inner(inner)) => {
                let (class, inner) = (classes.value(), rules(inner, &classes.inner()));
                out.push(quote!(Foreign(__c::ForeignRule::Inner { is_option: #class.is_optional(), rules: &[#inner] })));
            }
            RuleKind::Foreign(Foreign::Required(_)) => out.push(quote!(Required)),
            RuleKind::Foreign(Foreign::Hidden) => out.push(quote!(Hidden)),
            // `foreign.rs` has settled the others.
            RuleKind::Foreign(_) => {}
            RuleKind::Deprecated => out.push(quote!(Deprecated)),
            RuleKind::Secret => out.push(quote!(Secret)),
            RuleKind::Lenient => out.push(quote!(Lenient)),
            RuleKind::SemanticBool => out.push(quote!(SemanticBool)),
            RuleKind::SemanticNumber => out.push(quote!(SemanticNumber)),
        }
    }
    quote!(#(__c::Rule::#out),*)
}
