//! The code that makes a `Tool` of a function.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Path, ReturnType, Signature, Type, parse_quote};

use super::borrowed::type_arguments;
use super::options::ToolOptions;
use super::signature::{Input, Parameters, without_lifetimes};
use crate::attr::TypeAttrs;
use crate::errors::{Errors, blame};
use crate::expand::{impls, imports, own_impl};

/// The statements that build one `Tool`.
pub fn constructor(
    core: &Path,
    options: &ToolOptions,
    signature: &Signature,
    parameters: &Parameters,
    (function, outer): (&TokenStream, &Generics),
    errors: &mut Errors,
) -> TokenStream {
    if parameters.is_broken {
        return quote!(::core::unreachable!());
    }
    let (input_type, declaration) = match &parameters.input {
        Input::Struct(ty) => {
            errors.keep(options.refuse_layout());
            let message = "`#[args]` must be an object, such as a struct with named fields; or remove it and take plain parameters";
            let refusal = quote_spanned!(ty.span()=> ::core::panic!(#message));
            let probes = own_impl::probes_of_input(ty);
            (
                ty.to_token_stream(),
                quote!(const _: () = if !<#ty as __c::ToolInput>::OWN.is_object() { #refusal }; #probes),
            )
        }
        Input::Fields(fields) => {
            let input: syn::DeriveInput = {
                let renaming = options.rename_all.iter();
                parse_quote!(#(#[serde(rename_all = #renaming)])* struct __Arguments { #(#fields),* })
            };
            let strict = options.is_strict().then(TokenStream::new);
            let name = Some(syn::LitStr::new("", signature.ident.span()));
            let impls = impls(
                &input,
                TypeAttrs {
                    name,
                    strict,
                    ..TypeAttrs::default()
                },
                errors,
            );
            let bare = fields
                .iter()
                .map(|syn::Field { ident, ty, .. }| quote!(#ident: #ty));
            let assertion = parameters.lost_args_assertion();
            (
                quote!(__Arguments),
                quote!(struct __Arguments { #(#bare),* } #impls #assertion),
            )
        }
    };
    let with_violations = match &signature.output {
        ReturnType::Type(_, ty) if options.outcome.is_none() => with_one_violation(ty),
        _ => None,
    };
    let (output, error) = match &signature.output {
        _ if options.outcome.is_some() => (quote!(__contract::Outcome), quote!(())),
        ReturnType::Default => (quote!(()), quote!(())),
        ReturnType::Type(_, ty) => {
            let ty = with_violations.as_ref().unwrap_or(ty);
            (without_lifetimes(ty.to_token_stream()), error_of(ty))
        }
    };
    // A type may wait behind `Any` only if it is `'static`, which no trait can be asked.
    let storage = if may_borrow(input_type.clone(), outer) {
        quote!(__c::ArgStorage::UNDECODED)
    } else {
        quote!((&__c::Probe::<#input_type>::NEW).storage())
    };
    let probe = if may_borrow(error, outer) {
        quote!(&&)
    } else {
        quote!(&)
    };
    let returns = quote!((&&&&__c::Probe::<#output>::NEW).diagnosis().of::<#output>());
    let (arguments, awaited) = (
        &parameters.arguments,
        signature.asyncness.map(|_| quote!(.await)),
    );
    // On the function's name, so that a future that is not `Send` is blamed on it.
    let name = blame(&signature.ident);
    let conversion = options.outcome.as_ref().map(
        |convert| quote_spanned!(blame(convert)=> let __returned = #convert(__returned, __call);),
    );
    let joined = with_violations.map(|_| quote!(.map_err(__c::Into::into)));
    let outcome = quote_spanned! {name=>
        let __returned = #function(#(#arguments),*) #awaited #joined;
        #conversion
        match (#probe __c::Probe::<#output>::NEW).error_splitter()(__returned, __call) {
            __c::Ok(__returned) => (#returns.outcome)(__returned),
            __c::Err(__outcome) => __outcome,
        }
    };
    let started = if signature.asyncness.is_some() {
        quote_spanned!(name=> __c::running(async move { #outcome }))
    } else {
        quote!(__c::Started::Done({ #outcome }))
    };
    let (imports, definition, timeout) = (imports(core), options.definition(), options.timeout());
    let (is_sync, takes_call, lenient) = (
        awaited.is_none(),
        parameters.takes_call || conversion.is_some(),
        options.lenient,
    );
    quote! {
        #imports
        #[allow(unused_imports)]
        use __c::{Diagnose as _, StorableError as _, NoStorableError as _, Sendable as _, Unsendable as _};
        #declaration
        __c::tool(
            #definition,
            (<#input_type as __c::ToolInput>::shape(), (#returns.shape)()),
            __c::FunctionInfo { is_sync: #is_sync, takes_call: #takes_call, lenient: #lenient, timeout: #timeout },
            |__shape, __input, __options| <#input_type as __c::ToolInput>::decode_erased(#storage, __shape, __input, __options),
            |__context, __erased, __call| match <#input_type as __c::ToolInput>::restore(#storage, __erased) {
                __c::Ok(__arguments) => #started,
                __c::Err(__invalid) => __c::Started::Done(__contract::Outcome::InvalidArguments(__invalid)),
            },
        )
    }
}

/// The second of two type arguments, as in `Result<T, E>`; or else the whole type, which holds it.
fn error_of(output: &Type) -> TokenStream {
    match type_arguments(output, "Result")[..] {
        [_, error] => error.to_token_stream(),
        _ => output.to_token_stream(),
    }
}

/// `Result<T, Violation>` for `Result<T, Vec<Violation>>`. An error must be `Display`, which a `Vec`
/// is not, and coherence allows no impl for it beside that rule.
fn with_one_violation(output: &Type) -> Option<Type> {
    let [value, error] = type_arguments(output, "Result")[..] else {
        return None;
    };
    let [Type::Path(item)] = type_arguments(error, "Vec")[..] else {
        return None;
    };
    let is_violation = item.path.segments.last()?.ident == "Violation";
    is_violation.then(|| parse_quote!(::core::result::Result<#value, #item>))
}

/// Whether a type as it is written has a lifetime other than `'static`, or may hide one.
fn may_borrow(ty: TokenStream, outer: &Generics) -> bool {
    let tokens: Vec<_> = ty.into_iter().collect();
    let is = |at: usize, text: &str| {
        tokens
            .get(at)
            .is_some_and(|token| token.to_string() == text)
    };
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Punct(mark) if mark.as_char() == '&' => !is(at + 1, "'"),
        TokenTree::Punct(mark) if mark.as_char() == '\'' => !is(at + 1, "static"),
        TokenTree::Ident(name) if name == "Self" => !outer.params.is_empty(),
        TokenTree::Ident(name) => outer
            .type_params()
            .any(|parameter| parameter.ident == *name),
        TokenTree::Group(group) => may_borrow(group.stream(), outer),
        _ => false,
    })
}
