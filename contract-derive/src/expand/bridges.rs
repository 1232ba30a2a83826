//! The items through which a contract reaches the code of schemars, garde and validator.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Path, parse_quote};

use crate::attr::Checker;
use crate::errors::{Errors, blame};
use crate::foreign::{Deferral, SchemaType};
use crate::manifest::depends_on;
use crate::model::{Field, Item, Style, has_key};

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
    let is_whole = item.input.generics.params.is_empty() && fields(item).all(Field::is_decoded);
    let bits_of = |checker: Checker| {
        let is_its = |it: &syn::Attribute| it.path().is_ident(checker.attribute());
        let is_on_fields = fields(item).any(|field| field.original.attrs.iter().any(is_its));
        let is_anywhere = is_on_fields || item.input.attrs.iter().any(is_its);
        u8::from(is_on_fields && is_whole) * checker.bit()
            + u8::from(is_anywhere) * checker.attribute_bit()
    };
    let bits = bits_of(Checker::Garde) + bits_of(Checker::Validator);
    (bits != 0).then(|| quote!(const __CHECKERS: u8 = #bits;))
}

fn fields<'i, 'a>(item: &'i Item<'a>) -> impl Iterator<Item = &'i Field<'a>> {
    item.bodies().into_iter().flat_map(|body| &body.fields)
}

/// The fields that `checker` dives into.
fn dives<'i, 'a>(item: &'i Item<'a>, checker: Checker) -> impl Iterator<Item = &'i Field<'a>> {
    let attribute = checker.attribute();
    fields(item).filter(move |field| {
        item.has_foreign_key(attribute, "nest_all_fields")
            || ["dive", "nested"]
                .iter()
                .any(|key| has_key(&field.original.attrs, attribute, key))
    })
}

/// A constant expression: whether the contracts of the fields that `checker` dives into apply all
/// of its rules, so that they need not be checked again.
fn dives_are_covered(item: &Item<'_>, checker: Checker) -> TokenStream {
    let bit = checker.bit();
    let covered = dives(item, checker).map(|field| {
        let ty = field.ty;
        if field.is_decoded() && !item.attrs.output && !item.is_generic(ty) {
            quote!(<#ty as __c::InputField>::CHECKERS & #bit != 0)
        } else {
            quote!(false)
        }
    });
    quote!(true #(&& #covered)*)
}

/// Items that fail to compile if a `dive` leads to a `Validate` that is written by hand, and the
/// type has no `Validate` through which to reach it.
fn refuse_lost_dives(item: &Item<'_>, checker: Checker, message: &str) -> TokenStream {
    if item.attrs.output || !item.input.generics.params.is_empty() {
        return TokenStream::new();
    }
    let (owner, bit) = (&item.input.ident, checker.attribute_bit());
    let (krate, bound) = (
        format_ident!("{}", checker.crate_name()),
        validate_trait(checker),
    );
    let refusals = dives(item, checker).filter(|it| it.is_read).map(|field| {
        let ty = field.ty;
        let is_derived = if field.attrs.wire.is_none() {
            quote!(<#ty as __c::OutputField>::CHECKERS & #bit != 0)
        } else {
            quote!(false)
        };
        let refusal = quote_spanned!(blame(ty)=> ::core::panic!(#message));
        quote!(if <__Is<#ty>>::VALIDATED && !<__Is<#owner>>::CHECKED && !(#is_derived) { #refusal })
    });
    quote! {
        const _: () = {
            struct __Is<T>(::core::marker::PhantomData<T>);
            trait __IsNot { const VALIDATED: __c::bool = false; const CHECKED: __c::bool = false; }
            impl<T> __IsNot for __Is<T> {}
            impl<T: ::#krate::Validate> __Is<T> { const VALIDATED: __c::bool = true; }
            impl<T: #bound> __Is<T> { const CHECKED: __c::bool = true; }
            #(#refusals)*
        };
    }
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
        if deferral.needed_by.is_none() && depends_on(name) {
            tokens.extend(refuse_lost_dives(item, deferral.checker, &message));
        }
        match &deferral.needed_by {
            Some(rule) if !is_possible => errors.at(rule, message),
            None if !is_possible => {}
            _ => {
                let (items, function) = call_of_validate(item, &deferral, &message);
                tokens.extend(items);
                item.attrs.validate.push(function);
                if deferral.needed_by.is_some() {
                    item.deferrals.push(deferral);
                }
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
    let (ty, generics) = (&item.input.ident, &item.input.generics);
    let (parameters, arguments, clause) = generics.split_for_impl();
    if let Some(rule) = &deferral.needed_by {
        let call = quote_spanned!(blame(rule)=> #checked::#check(__value));
        let function = format_ident!("__validate_{name}");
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
    let unchecked = format_ident!("__Unchecked_{name}");
    let is_covered = dives_are_covered(item, deferral.checker);
    items.extend(quote! {
        trait #unchecked { fn #check(&self) -> #verdict { __c::Ok(()) } }
        impl #parameters #unchecked for &#ty #arguments #clause {}
        fn #check #parameters(__value: &#ty #arguments) -> #verdict #clause {
            if const { #is_covered } { __c::Ok(()) } else { __value.#check() }
        }
    });
    (items, parse_quote!(#check))
}
