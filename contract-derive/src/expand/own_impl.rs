//! The code with which a contract finds its type's own `Deserialize`, so as never to bypass one
//! that is written by hand.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_derive_internals::attr::TagType;
use syn::{GenericArgument, GenericParam, PathArguments, Type};

use crate::model::{Data, Item};

/// Generic types that are known to derive no contract, and so are not worth compiling a probe for.
const CONTAINERS: [&str; 10] = [
    "Option", "Vec", "Box", "Arc", "Cow", "VecDeque", "HashMap", "BTreeMap", "HashSet", "BTreeSet",
];

/// Whether the type may have a `Deserialize` that its attributes do not describe.
fn may_have_own_impl(item: &Item<'_>) -> bool {
    !item.attrs.output && item.attrs.deserialize.is_none() && item.source().is_none()
}

fn is_generic(item: &Item<'_>) -> bool {
    !item.input.generics.params.is_empty()
}

/// No probe can tell who wrote a transparent impl, so it is always asked.
fn asks_transparent_impl(item: &Item<'_>) -> bool {
    item.serde.transparent() && item.input.generics.lifetimes().next().is_none()
}

/// A `SerdeLayout`; `None` for the plain one.
fn layout(item: &Item<'_>) -> Option<TokenStream> {
    let is_untagged = matches!(item.serde.tag(), TagType::None)
        || matches!(&item.data, Data::Enum(variants) if variants.iter().any(|it| it.serde.untagged()));
    if item.serde.transparent() {
        Some(quote!(__c::SerdeLayout::Transparent))
    } else if is_untagged {
        let name = &item.input.ident;
        let usual = format!("data did not match any variant of untagged enum {name}");
        let message = item.serde.expecting().unwrap_or(&usual);
        Some(quote!(__c::SerdeLayout::Untagged(#message)))
    } else {
        None
    }
}

/// `own`, an `Option<&OwnImpl>`, as an `Option<OwnImpl>` that knows the type's layout. `None` for
/// the plain layout.
fn in_layout(item: &Item<'_>, own: &TokenStream) -> Option<TokenStream> {
    layout(item).map(|layout| quote!(__c::OwnImpl::in_layout(#own, #layout)))
}

/// `Describe::__OWN_IMPL`, or for a generic type `Describe::__GENERIC_LAYOUT`.
pub fn constant(item: &Item<'_>) -> Option<TokenStream> {
    may_have_own_impl(item).then(|| {
        if is_generic(item) {
            let layout = layout(item).unwrap_or_else(|| quote!(__c::SerdeLayout::Plain));
            return quote!(const __GENERIC_LAYOUT: __c::Option<__c::SerdeLayout> = __c::Some(#layout););
        }
        let own = quote!(<__c::Has<Self>>::OWN_IMPL);
        let own = in_layout(item, &own).map_or(own, |own| quote!(#own.as_ref()));
        quote!(const __OWN_IMPL: __c::Option<&'static __c::OwnImpl> = #own;)
    })
}

/// The start of `decode`, which returns if the type's `Deserialize` has read or refused the value.
pub fn read_through(item: &Item<'_>) -> Option<TokenStream> {
    let read = |constant: TokenStream| {
        quote! {
            if let __c::Some(__read) = <__c::Has<Self>>::#constant {
                if let __c::Some(__result) = __read(__decoder, __shape) { return __result; }
            }
        }
    };
    if !may_have_own_impl(item) {
        return None;
    }
    match (is_generic(item), item.serde.transparent()) {
        (false, false) => return Some(read(quote!(READ_OWN))),
        (false, true) => return Some(read(quote!(READ_TRANSPARENT))),
        (true, _) => {}
    }
    // An impl that must read the arguments cannot be named here. With any JSON in their place it
    // still judges all that is around them.
    let (read, around) = (
        read(quote!(READ_TRANSPARENT)),
        stand_in(item, &quote!(__c::Value)),
    );
    asks_transparent_impl(item).then(|| {
        quote!(#read else if let __c::Some(__ask) = #around::ASK_OWN { __ask(__decoder, __shape)?; })
    })
}

/// For a generic type, `__StandIn`, whose constants reach its `Deserialize`. With arguments that
/// do not meet the type's bounds they are those of `Lacks`, which are `None`.
pub fn stand_in_type(item: &Item<'_>) -> Option<TokenStream> {
    if !may_have_own_impl(item) || !is_generic(item) {
        return None;
    }
    let generics = &item.input.generics;
    let (mut declared, mut held) = (Vec::new(), Vec::new());
    for parameter in &generics.params {
        match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                declared.push(quote!(#lifetime));
                held.push(quote!(&#lifetime ()));
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                declared.push(quote!(#ident: ?::core::marker::Sized));
                held.push(quote!(*const #ident));
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                declared.push(quote!(const #ident: #ty));
            }
        }
    }
    let (name, (parameters, arguments, clause)) = (&item.input.ident, generics.split_for_impl());
    let predicates = clause.map(|clause| &clause.predicates);
    let ask = asks_transparent_impl(item).then(|| {
        quote! {
            impl #parameters __StandIn #arguments where #name #arguments: __c::serde::de::DeserializeOwned, #predicates {
                const ASK_OWN: __c::Option<__c::AskOwn> = __c::Some(__c::ask_own_impl::<#name #arguments>);
            }
        }
    });
    Some(quote! {
        struct __StandIn<#(#declared),*>(::core::marker::PhantomData<(#(#held,)*)>);
        impl<#(#declared),*> __c::Lacks<()> for __StandIn #arguments {}
        impl #parameters __StandIn #arguments where #name #arguments: __c::serde::Deserialize<'static>, #predicates {
            const OWN_IMPL: __c::Option<&'static __c::OwnImpl> = __c::Some(&__c::probed_impl::<#name #arguments>());
        }
        #ask
    })
}

/// `<__StandIn<…>>` with `ty` for every type parameter, or with the parameters if `ty` is empty.
fn stand_in(item: &Item<'_>, ty: &TokenStream) -> TokenStream {
    let argument = |parameter: &GenericParam| match parameter {
        GenericParam::Lifetime(_) => quote!('static),
        GenericParam::Type(own) if ty.is_empty() => own.ident.to_token_stream(),
        GenericParam::Type(_) => ty.clone(),
        GenericParam::Const(own) => own.ident.to_token_stream(),
    };
    let arguments = item.input.generics.params.iter().map(argument);
    quote!(<__StandIn<#(#arguments),*>>)
}

/// A statement that probes the `Deserialize` of this type, if it is generic, and of the generic
/// types in its fields. Only a field knows arguments that are sure to meet their bounds.
pub fn probes(item: &Item<'_>) -> Option<TokenStream> {
    let mut impls = Vec::new();
    if may_have_own_impl(item) && is_generic(item) {
        let mut arguments = vec![
            quote!(::std::string::String),
            quote!(::core::primitive::i64),
        ];
        if item.input.generics.lifetimes().next().is_none() {
            arguments.push(TokenStream::new());
        }
        impls.extend(arguments.iter().map(|ty| {
            let stand_in = stand_in(item, ty);
            let own = quote!(#stand_in::OWN_IMPL);
            in_layout(item, &own).unwrap_or_else(|| quote!(#own.copied()))
        }));
    }
    if !item.attrs.output {
        let decoded = item.fields().filter(|field| field.is_decoded());
        let source = item.source().filter(|_| item.attrs.wire.is_none());
        for ty in decoded.map(|field| field.ty).chain(source) {
            generic_impls(ty, &mut impls);
        }
    }
    (!impls.is_empty()).then(|| quote!(__c::refuse_own_impl(__context, &[#(#impls),*]);))
}

/// The same statement for the type of a tool's `#[args]`.
pub fn probes_of_input(ty: &Type) -> Option<TokenStream> {
    let mut impls = Vec::new();
    generic_impls(ty, &mut impls);
    (!impls.is_empty()).then(|| quote!(__c::refuse_bypassed(&[#(#impls),*]);))
}

/// Adds an `Option<OwnImpl>` for each type with arguments in `ty`.
fn generic_impls(ty: &Type, found: &mut Vec<TokenStream>) {
    match ty {
        Type::Array(array) => generic_impls(&array.elem, found),
        Type::Slice(slice) => generic_impls(&slice.elem, found),
        Type::Group(group) => generic_impls(&group.elem, found),
        Type::Tuple(tuple) => tuple.elems.iter().for_each(|it| generic_impls(it, found)),
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else {
                return;
            };
            let PathArguments::AngleBracketed(list) = &last.arguments else {
                return;
            };
            let has_lifetime = ty.to_token_stream().to_string().contains('\'');
            if !has_lifetime && !CONTAINERS.iter().any(|name| last.ident == name) {
                found.push(quote!(<__c::Has<#ty>>::GENERIC_IMPL));
            }
            for argument in &list.args {
                match argument {
                    // These two are not read by their argument's contract.
                    _ if last.ident == "PhantomData" || last.ident == "Foreign" => {}
                    GenericArgument::Type(inner) => generic_impls(inner, found),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
