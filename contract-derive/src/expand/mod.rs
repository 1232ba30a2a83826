//! Emits the impls. Layouts are stated as data and worked out in contract-core, and a field costs
//! a short call, so there is little for users to compile.

mod asserts;
mod bounds;
mod bridges;
mod decode;
mod defaults;
mod describe;
pub mod own_impl;
mod visit;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{DeriveInput, Ident, Path, Type, parse_quote};

use crate::attr::TypeAttrs;
use crate::check::check;
use crate::errors::{Errors, blame};
use crate::model::{Field, Item, Side};
use crate::{foreign, manifest};

/// The path of contract-core, under whatever name the user depends on it.
pub fn core_path(stated: Option<&Path>) -> Path {
    stated.cloned().unwrap_or_else(|| {
        let name = Ident::new(&manifest::core_name(), Span::call_site());
        parse_quote!(::#name)
    })
}

/// The two names by which all generated code reaches contract-core: `__contract` is the crate, and
/// `__c` is its hidden support module, `private`.
pub fn imports(core: &Path) -> TokenStream {
    quote!(#[allow(unused_imports)] use #core::{self as __contract, __private::{self as __c, Lacks as _}};)
}

/// The lints that generated code cannot avoid.
pub fn allowed_lints() -> TokenStream {
    quote!(#[allow(deprecated, unused, unused_qualifications, non_camel_case_types, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery)])
}

pub fn derive(mut input: DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    serde_derive_internals::replace_receiver(&mut input);
    let attrs = TypeAttrs::parse(&input.attrs, &mut errors);
    let core = core_path(attrs.krate.as_ref());
    let impls = impls(&input, attrs, &mut errors);
    let (errors, imports, lints) = (errors.into_tokens(), imports(&core), allowed_lints());
    quote! {
        #errors
        #lints
        const _: () = {
            #imports
            #impls
        };
    }
}

pub fn impls(input: &DeriveInput, attrs: TypeAttrs, errors: &mut Errors) -> TokenStream {
    let Some(mut item) = Item::parse(input, attrs, errors) else {
        return TokenStream::new();
    };
    foreign::adopt_layout(&mut item);
    item.apply_conversions();
    foreign::assign_rules(&mut item, errors);
    check(&mut item, errors);
    let deferrals = bridges::deferrals(&mut item, errors);
    let schema_types = item.schema_types.iter().map(bridges::schema_type);
    let checkers = bridges::checkers(&item);
    let stand_in = own_impl::stand_in_type(&item);
    let (own_impl, probe) = (own_impl::constant(&item), own_impl::probes(&item));
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let described = bounds::generics(&item, &quote!(__contract::Describe), Side::Output);
    let (parameters, _, clause) = described.split_for_impl();
    let (constants, shape, visitors) = (
        describe::constants(&item),
        describe::shape(&item),
        visit::methods(&item),
    );
    let (outer_asserts, inner_asserts) = asserts::asserts(&item);
    let cache = input.generics.params.is_empty().then(|| {
        quote! {
            #[inline]
            fn __cache() -> &'static __c::Cache {
                static CACHE: __c::Cache = __c::Cache::empty();
                &CACHE
            }
        }
    });
    let mut tokens = quote! {
        #outer_asserts
        #deferrals
        #stand_in
        #(#schema_types)*
        #[automatically_derived]
        impl #parameters __contract::Describe for #name #arguments #clause {
            #constants
            #own_impl
            #checkers
            fn shape(__context: &mut __contract::Context) -> __contract::Shape {
                #inner_asserts
                #probe
                #shape
            }
            #cache
            #visitors
        }
    };
    if item.attrs.json_schema {
        let title = describe::name(&item);
        tokens.extend(quote! {
            __contract::__with_schemars! {
                #[automatically_derived]
                impl #parameters __c::schemars::JsonSchema for #name #arguments #clause {
                    fn inline_schema() -> __c::bool { true }
                    fn schema_name() -> ::std::borrow::Cow<'static, __c::str> { __c::From::from(#title) }
                    fn schema_id() -> ::std::borrow::Cow<'static, __c::str> { __c::From::from(::core::any::type_name::<Self>()) }
                    fn json_schema(generator: &mut __c::schemars::SchemaGenerator) -> __c::schemars::Schema {
                        __c::json_schema::<Self>(generator)
                    }
                }
            }
        });
    }
    if !item.attrs.output {
        tokens.extend(reading_impls(&item));
    }
    tokens
}

fn reading_impls(item: &Item<'_>) -> TokenStream {
    let (name, (_, arguments, _)) = (&item.input.ident, item.input.generics.split_for_impl());
    let mut generics = bounds::generics(item, &quote!(__contract::Contract), Side::Input);
    let (parameters, _, clause) = generics.split_for_impl();
    let body = decode::body(item);
    let mut tokens = quote! {
        #[automatically_derived]
        impl #parameters __contract::Contract for #name #arguments #clause {
            fn decode(__decoder: &mut __contract::Decoder<'_>, __shape: &__contract::Shape) -> __c::Result<Self, __contract::Rejected> {
                #body
            }
        }
    };
    if item.attrs.deserialize.is_some() {
        generics.params.insert(0, parse_quote!('__de));
        let (parameters, _, clause) = generics.split_for_impl();
        tokens.extend(quote! {
            #[automatically_derived]
            impl #parameters __c::serde::Deserialize<'__de> for #name #arguments #clause {
                fn deserialize<__D: __c::serde::Deserializer<'__de>>(deserializer: __D) -> __c::Result<Self, __D::Error> {
                    __c::deserialize(deserializer)
                }
            }
        });
    }
    tokens
}

/// `<Type as InputField>` or `<Type as OutputField>`, through which generated code uses a type.
///
/// A type that must be readable always goes through `InputField`. If the type has no contract,
/// every use then gives the very same error, which rustc shows once.
fn qualified_type(item: &Item<'_>, ty: &Type, side: Side) -> TokenStream {
    let ty = ty.to_token_stream();
    if side == Side::Input && !item.is_generic(&ty) {
        quote!(<#ty as __c::InputField>)
    } else {
        quote!(<#ty as __c::OutputField>)
    }
}

/// [`qualified_type`] for the type that the field has on one side of the wire.
fn qualified_field_type(item: &Item<'_>, field: &Field<'_>, side: Side) -> TokenStream {
    let ty = field.wire_type(side);
    let is_decoded = field.is_decoded() && std::ptr::eq(ty, field.ty);
    qualified_type(
        item,
        ty,
        if is_decoded {
            Side::Input
        } else {
            Side::Output
        },
    )
}

/// A call of a `validate` function on `__value`, a reference. It is the same wherever it stands,
/// so that rustc shows a wrong signature once.
fn verdict_of(function: &Path) -> TokenStream {
    quote_spanned!(blame(function)=> <_ as __c::Verdict>::of({
        let __function: __c::ValidateFn<'_, _, _> = #function;
        __function(__value)
    }))
}
