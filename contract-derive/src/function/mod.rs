//! `#[tool]` and `#[tools]`. Parameters become a struct that goes through the derive, so they
//! take the same attributes and give the same errors as fields.

mod argument_docs;
mod borrowed;
mod constructor;
mod options;
mod signature;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Generics, Ident, ImplItem, ItemFn, ItemImpl, Meta};

use self::constructor::constructor;
use self::options::ToolOptions;
use self::signature::Parameters;
use crate::attr::{entries, for_each_entry};
use crate::errors::Errors;
use crate::expand::{allowed_lints, core_path};

pub fn tool(attribute: TokenStream, mut function: ItemFn) -> TokenStream {
    let mut errors = Errors::default();
    let docs = argument_docs::distribute(&function.attrs, &mut function.sig);
    let options = ToolOptions::parse(attribute, &docs, &function.sig.ident, &mut errors);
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
        (&quote!(#name), &Generics::default()),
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
    let mut toolset = format_ident!("toolset");
    let stated = errors.keep(entries(attribute)).unwrap_or_default();
    for_each_entry(&stated, &mut errors, |entry, _| {
        match entry.name().as_str() {
            "crate" => entry.path_or_type("path").map(|path| krate = Some(path)),
            "toolset" => entry.path_or_type("name").map(|name: Ident| toolset = name),
            _ => Err(entry.unknown("of `#[tools]`", &["toolset", "crate"])),
        }
    });
    let core = core_path(krate.as_ref());
    let (mut constructors, mut clashes) = (Vec::new(), Vec::new());
    let mut names: Vec<(Option<String>, TokenStream)> = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let Some(at) = method.attrs.iter().position(is_tool) else {
            continue;
        };
        let stated = match method.attrs.remove(at).meta {
            Meta::List(list) => list.tokens,
            _ => TokenStream::new(),
        };
        let docs = argument_docs::distribute(&method.attrs, &mut method.sig);
        let options = ToolOptions::parse(stated, &docs, &method.sig.ident, &mut errors);
        let is_condition = |attribute: &&Attribute| attribute.path().is_ident("cfg");
        let conditions = method
            .attrs
            .iter()
            .filter(is_condition)
            .map(ToTokens::to_token_stream)
            .collect::<TokenStream>();
        // Only rustc knows whether two `#[cfg]`s both hold, so the error is emitted under both.
        for (_, earlier) in names
            .iter()
            .filter(|(name, _)| *name == options.literal_name)
        {
            let Some(name) = &options.literal_name else {
                break;
            };
            let message = format!("this block already has a tool named {name:?}");
            let error = syn::Error::new_spanned(&options.name_tokens, message).into_compile_error();
            clashes.push(quote!(#earlier #conditions #error));
        }
        names.push((options.literal_name.clone(), conditions.clone()));
        let mut parameters = Parameters::take(&mut method.sig, &mut errors);
        parameters.refuse_outer_names(&block.generics, &mut errors);
        let name = &method.sig.ident;
        let body = constructor(
            &core,
            &options,
            &method.sig,
            &parameters,
            (&quote!(Self::#name), &block.generics),
            &mut errors,
        );
        if let Some(context) = parameters.context() {
            errors.at(
                context,
                "the context of a method is `&self`; keep this state in the type",
            );
            continue;
        }
        constructors.push(quote!(#conditions { #body }));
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
        #(#clashes)*
        #block
        #lints
        impl #parameters #owner #clause {
            /// The tools of this type, which are called with a reference to it.
            pub fn #toolset() -> #core::Toolset<Self> {
                #core::__private::toolset([#(#constructors),*])
            }
        }
    }
}
