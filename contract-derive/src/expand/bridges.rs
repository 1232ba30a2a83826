//! The items through which a contract reaches the code of serde, schemars, garde and validator.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::attr::TagType;
use syn::{GenericParam, Path, parse_quote};

use crate::attr::Checker;
use crate::errors::{Errors, blame};
use crate::foreign::{Deferral, SchemaType};
use crate::manifest::depends_on;
use crate::model::{Data, Field, Item, Style, has_key};

/// Whether the type may have a `Deserialize` that its attributes do not describe.
fn may_have_own_impl(item: &Item<'_>) -> bool {
    !item.attrs.output && item.attrs.deserialize.is_none() && item.source().is_none()
}

/// Whether the contract reads through the type's `Deserialize`, should that not be derived.
pub fn reads_through_own_impl(item: &Item<'_>) -> bool {
    may_have_own_impl(item) && item.input.generics.params.is_empty()
}

/// `own`, an `Option<&OwnImpl>`, as an `Option<OwnImpl>` that knows the type's layout. `None` for
/// the plain layout.
fn in_layout(item: &Item<'_>, own: &TokenStream) -> Option<TokenStream> {
    let is_untagged = matches!(item.serde.tag(), TagType::None)
        || matches!(&item.data, Data::Enum(variants) if variants.iter().any(|it| it.serde.untagged()));
    let layout = if item.serde.transparent() {
        quote!(Transparent)
    } else if is_untagged {
        let name = &item.input.ident;
        let usual = format!("data did not match any variant of untagged enum {name}");
        let message = item.serde.expecting().unwrap_or(&usual);
        quote!(Untagged(#message))
    } else {
        return None;
    };
    Some(quote!(__c::OwnImpl::in_layout(#own, __c::SerdeLayout::#layout)))
}

/// `Describe::__OWN_IMPL`.
pub fn own_impl(item: &Item<'_>) -> Option<TokenStream> {
    let own = quote!(<__c::Has<Self>>::OWN_IMPL);
    let own = in_layout(item, &own).map_or(own, |own| quote!(#own.as_ref()));
    reads_through_own_impl(item)
        .then(|| quote!(const __OWN_IMPL: __c::Option<&'static __c::OwnImpl> = #own;))
}

/// For a generic type, statements that probe its `Deserialize` with stand-in arguments. A
/// stand-in that does not meet the type's bounds gets the constant of `Lacks`, which is `None`.
pub fn probe_of_generic(item: &Item<'_>) -> Option<TokenStream> {
    let generics = &item.input.generics;
    if !may_have_own_impl(item) || generics.params.is_empty() {
        return None;
    }
    let (mut declared, mut bare, mut held) = (Vec::new(), Vec::new(), Vec::new());
    for parameter in &generics.params {
        match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                declared.push(quote!(#lifetime));
                bare.push(Some(quote!('static)));
                held.push(quote!(&#lifetime ()));
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                declared.push(quote!(#ident: ?::core::marker::Sized));
                bare.push(None);
                held.push(quote!(*const #ident));
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                declared.push(quote!(const #ident: #ty));
                bare.push(Some(quote!(#ident)));
            }
        }
    }
    let (name, (parameters, arguments, clause)) = (&item.input.ident, generics.split_for_impl());
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let stand_ins = [
        quote!(::std::string::String),
        quote!(::core::primitive::i64),
    ]
    .map(|ty| {
        let arguments = bare.iter().map(|it| it.as_ref().unwrap_or(&ty));
        let own = quote!(<__StandIn<#(#arguments),*>>::OWN_IMPL);
        in_layout(item, &own).unwrap_or_else(|| quote!(#own.copied()))
    });
    Some(quote! {
        struct __StandIn<#(#declared),*>(::core::marker::PhantomData<(#(#held,)*)>);
        impl<#(#declared),*> __c::Lacks<()> for __StandIn #arguments {}
        impl #parameters __StandIn #arguments where #name #arguments: __c::serde::Deserialize<'static>, #(#predicates),* {
            const OWN_IMPL: __c::Option<&'static __c::OwnImpl> = __c::Some(&__c::probed_impl::<#name #arguments>());
        }
        __c::refuse_own_impl(__context, &[#(#stand_ins),*]);
    })
}

pub fn schema_type(SchemaType { name, function }: &SchemaType) -> TokenStream {
    // The generator is of whichever version of schemars the function takes.
    quote! {
        struct #name;
        impl __contract::Describe for #name {
            fn shape(_: &mut __contract::Context) -> __contract::Shape {
                let mut __generator = __c::Default::default();
                let __schema = __c::serde_json::json!(#function(&mut __generator));
                __contract::__with_import!(__c::schema_with(__schema, __c::serde_json::json!(__generator.definitions())))
            }
        }
    }
}

/// `Describe::__CHECKERS`. A type with a crate's attributes derives that crate's `Validate`.
pub fn checkers(item: &Item<'_>) -> Option<TokenStream> {
    let is_applied = |checker: &Checker| {
        let mut attributes = fields(item).flat_map(|field| &field.original.attrs);
        attributes.any(|it| it.path().is_ident(checker.attribute()))
    };
    let applied = [Checker::Garde, Checker::Validator]
        .into_iter()
        .filter(is_applied);
    let bits: u8 = applied.map(Checker::bit).sum();
    // A generic type leaves out the `Validate` that only its `dive` asks for.
    let is_whole = item.input.generics.params.is_empty() && fields(item).all(Field::is_decoded);
    (bits != 0 && is_whole).then(|| quote!(const __CHECKERS: u8 = #bits;))
}

fn fields<'i, 'a>(item: &'i Item<'a>) -> impl Iterator<Item = &'i Field<'a>> {
    item.bodies().into_iter().flat_map(|body| &body.fields)
}

/// A constant expression: whether the contracts of the fields that `checker` dives into apply all
/// of its rules, so that they need not be checked again.
fn dives_are_covered(item: &Item<'_>, checker: Checker) -> TokenStream {
    let (attribute, bit) = (checker.attribute(), checker.bit());
    let dives = |field: &&Field<'_>| {
        item.has_foreign_key(attribute, "nest_all_fields")
            || ["dive", "nested"]
                .iter()
                .any(|key| has_key(&field.original.attrs, attribute, key))
    };
    let covered = fields(item).filter(dives).map(|field| {
        let ty = field.ty;
        if field.is_decoded() && !item.attrs.output {
            quote!(<#ty as __c::InputField>::CHECKERS & #bit != 0)
        } else {
            quote!(false)
        }
    });
    quote!(true #(&& #covered)*)
}

/// The trait that a deferral's crate has for checking a type without a context.
pub fn validate_trait(checker: Checker) -> TokenStream {
    match checker {
        Checker::Garde => quote!(::garde::Validate<Context = ()>),
        Checker::Validator => quote!(::validator::Validate),
    }
}

/// Adds a `validate` function to the type for each deferral, and gives the items that define them.
pub fn deferrals(item: &mut Item<'_>, errors: &mut Errors) -> TokenStream {
    let mut tokens = TokenStream::new();
    let has_context = item.has_foreign_key("garde", "context");
    for deferral in std::mem::take(&mut item.deferrals) {
        let name = deferral.checker.crate_name();
        let message = format!(
            "only {name} can judge this rule; derive its `Validate` for the type, with no \
             context, or replace the rule with `#[contract(validate = function)]`"
        );
        let is_possible = depends_on(name) && !(has_context && deferral.checker == Checker::Garde);
        match &deferral.needed_by {
            Some(rule) if !is_possible => errors.at(rule, message),
            None if !is_possible || !item.input.generics.params.is_empty() => {}
            _ => {
                let (items, function) = call_of_validate(item, &deferral, &message);
                tokens.extend(items);
                item.attrs.validate.push(function);
                item.deferrals.push(deferral);
            }
        }
    }
    tokens
}

fn call_of_validate(item: &Item<'_>, deferral: &Deferral, message: &str) -> (TokenStream, Path) {
    let keys = item.bodies().into_iter().flat_map(|body| {
        body.fields.iter().map(|field| {
            let has_key = !field.serde.flatten() && !matches!(body.style, Style::Newtype);
            let (member, key) = (&field.member, has_key.then(|| field.input_name()));
            let (member, key) = (quote!(#member).to_string(), key.unwrap_or_default());
            quote!((#member, #key))
        })
    });
    let errors = match deferral.checker {
        Checker::Garde => quote! {
            ::garde::Validate::validate(self).map_err(|__report| {
                __report.iter().map(|(__path, __error)| (__path.to_string(), __error.to_string())).collect()
            })
        },
        // An error's own text would quote the value.
        Checker::Validator => quote! {
            ::validator::Validate::validate(self).map_err(|__errors| {
                __errors.errors().iter().flat_map(|(__path, __kind)| {
                    let __messages = match __kind {
                        ::validator::ValidationErrorsKind::Field(__all) => __all.iter().map(|__it| __it.message.as_ref().unwrap_or(&__it.code).to_string()).collect(),
                        _ => ::std::vec!["is not valid".to_string()],
                    };
                    __messages.into_iter().map(move |__message| (__path.to_string(), __message))
                }).collect()
            })
        },
    };
    let (name, bound) = (
        deferral.checker.crate_name(),
        validate_trait(deferral.checker),
    );
    let (checked, check) = (
        format_ident!("__Checked_{name}"),
        format_ident!("__check_{name}"),
    );
    let verdict = quote!(__c::Result<(), __contract::Violation>);
    let mut items = quote! {
        #[diagnostic::on_unimplemented(message = #message)]
        trait #checked { fn #check(&self) -> #verdict; }
        #[diagnostic::do_not_recommend]
        impl<__T: #bound> #checked for __T {
            fn #check(&self) -> #verdict {
                use ::std::{iter::{IntoIterator as _, Iterator as _}, string::ToString as _};
                #errors.map_err(|__errors| __c::violation_of(&[#(#keys),*], __errors))
            }
        }
    };
    if let Some(rule) = &deferral.needed_by {
        let call = quote_spanned!(blame(rule)=> #checked::#check(__value));
        let function = format_ident!("__validate_{name}");
        let (ty, generics) = (&item.input.ident, &item.input.generics);
        let (parameters, arguments, clause) = generics.split_for_impl();
        let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
        let own_bound = (!generics.params.is_empty()).then(|| quote!(#ty #arguments: #bound,));
        items.extend(quote! {
            fn #function #parameters(__value: &#ty #arguments) -> #verdict where #own_bound #(#predicates),* {
                #call
            }
        });
        return (items, parse_quote!(#function));
    }
    // A method call prefers the impl above, and takes this one only by autoref.
    let (ty, unchecked) = (&item.input.ident, format_ident!("__Unchecked_{name}"));
    let is_covered = dives_are_covered(item, deferral.checker);
    items.extend(quote! {
        trait #unchecked { fn #check(&self) -> #verdict { __c::Ok(()) } }
        impl #unchecked for &#ty {}
        fn #check(__value: &#ty) -> #verdict {
            if const { #is_covered } { __c::Ok(()) } else { __value.#check() }
        }
    });
    (items, parse_quote!(#check))
}
