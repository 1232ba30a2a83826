//! `#[tool]` and `#[tools]`. Parameters become a struct that goes through the derive, so they
//! take the same attributes and give the same errors as fields.

mod options;
mod signature;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, ItemFn, ItemImpl, Meta, Path, ReturnType, Signature, parse_quote};

use self::options::ToolOptions;
use self::signature::{Input, Parameters, without_lifetimes};
use crate::attr::{TypeAttrs, apply, entries};
use crate::errors::{Errors, blame};
use crate::expand::{allowed_lints, core_path, impls, imports};

pub fn tool(attribute: TokenStream, mut function: ItemFn) -> TokenStream {
    let mut errors = Errors::default();
    let options = ToolOptions::parse(attribute, &function.attrs, &function.sig.ident, &mut errors);
    if let Some(receiver) = function.sig.receiver() {
        errors.at(
            receiver,
            "a method is a tool only in an impl block marked `#[tools]`",
        );
        Parameters::take(&mut function.sig, &mut Errors::default());
        let errors = errors.into_tokens();
        return quote!(#errors #function);
    }
    let parameters = Parameters::take(&mut function.sig, &mut errors);
    let (name, visibility, core) = (
        &function.sig.ident,
        &function.vis,
        core_path(options.krate.as_ref()),
    );
    let body = constructor(
        &core,
        &options,
        &function.sig,
        &parameters,
        &quote!(#name),
        &mut errors,
    );
    let (generics, context) = match parameters.context() {
        Some(context) => (None, context.to_token_stream()),
        None => (
            Some(quote!(<__Context: ?::core::marker::Sized>)),
            quote!(__Context),
        ),
    };
    let constructor = format_ident!("{}_tool", name.unraw());
    let (doc, lints, errors) = (
        format!("`{name}` as a tool."),
        allowed_lints(),
        errors.into_tokens(),
    );
    quote! {
        #errors
        #function
        #[doc = #doc]
        #lints
        #visibility fn #constructor #generics() -> #core::Tool<#context> { #body }
    }
}

fn is_tool(attribute: &Attribute) -> bool {
    attribute
        .path()
        .segments
        .last()
        .is_some_and(|segment| segment.ident == "tool")
}

pub fn tools(attribute: TokenStream, mut block: ItemImpl) -> TokenStream {
    let (mut errors, mut krate) = (Errors::default(), None);
    let stated = errors.keep(entries(attribute)).unwrap_or_default();
    apply(&stated, &mut errors, |entry, _| {
        match entry.name().as_str() {
            "crate" => entry.code("path").map(|path| krate = Some(path)),
            _ => Err(entry.unknown("of `#[tools]`", &["crate"])),
        }
    });
    let core = core_path(krate.as_ref());
    let (mut names, mut constructors) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let Some(at) = method.attrs.iter().position(is_tool) else {
            continue;
        };
        let stated = match method.attrs.remove(at).meta {
            Meta::List(list) => list.tokens,
            _ => TokenStream::new(),
        };
        let options = ToolOptions::parse(stated, &method.attrs, &method.sig.ident, &mut errors);
        if names.contains(&options.name) {
            errors.at(
                &options.name_tokens,
                format!("this block already has a tool named {:?}", options.name),
            );
        }
        names.push(options.name.clone());
        let mut parameters = Parameters::take(&mut method.sig, &mut errors);
        parameters.refuse_outer_names(&block.generics, &mut errors);
        let name = &method.sig.ident;
        let body = constructor(
            &core,
            &options,
            &method.sig,
            &parameters,
            &quote!(Self::#name),
            &mut errors,
        );
        if let Some(context) = parameters.context() {
            errors.at(
                context,
                "the context of a method is `&self`; keep this state in the type",
            );
            continue;
        }
        let conditions = method
            .attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"));
        constructors.push(quote!(#(#conditions)* { #body }));
    }
    if names.is_empty() {
        errors.at(
            &block.self_ty,
            "this block has no tools; mark its methods with `#[tool]`",
        );
    }
    let ((parameters, _, clause), owner) = (block.generics.split_for_impl(), &block.self_ty);
    let (lints, errors) = (allowed_lints(), errors.into_tokens());
    quote! {
        #errors
        #block
        #lints
        impl #parameters #owner #clause {
            /// The tools of this type, which are called with a reference to it.
            pub fn toolset() -> #core::Toolset<Self> {
                #core::__private::toolset([#(#constructors),*])
            }
        }
    }
}

/// The statements that build one `Tool`.
fn constructor(
    core: &Path,
    options: &ToolOptions,
    signature: &Signature,
    parameters: &Parameters,
    function: &TokenStream,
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
            (
                ty.to_token_stream(),
                quote!(const _: () = if !<#ty as __c::Read>::OWN.is_object() { #refusal };),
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
                    strict,
                    name,
                    ..TypeAttrs::default()
                },
                errors,
            );
            let bare = fields
                .iter()
                .map(|syn::Field { ident, ty, .. }| quote!(#ident: #ty));
            (
                quote!(__Arguments),
                quote!(struct __Arguments { #(#bare),* } #impls),
            )
        }
    };
    let output = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => without_lifetimes(ty.to_token_stream()),
    };
    let (arguments, awaited) = (
        &parameters.arguments,
        signature.asyncness.map(|_| quote!(.await)),
    );
    let (imports, definition) = (imports(core), options.definition());
    // On the function's name, so that a future that is not `Send` is blamed on it.
    let future = quote_spanned! {blame(&signature.ident)=>
        __c::boxed(async move {
            let (__arguments, __repairs) = match <#input_type as __c::Read>::arguments(__input, __options) {
                __c::Ok(__decoded) => __decoded,
                __c::Err(__invalid) => return __contract::Outcome::InvalidArguments(__invalid),
            };
            <#output as __c::Returned>::outcome(#function(#(#arguments),*) #awaited, __repairs)
        })
    };
    let lenient = options.lenient;
    quote! {
        #imports
        #declaration
        __c::tool(
            #definition,
            (<#input_type as __c::Read>::arguments_shape(), #lenient),
            <#output as __c::Returned>::shape(),
            |__context, __input, __options| #future,
        )
    }
}
