//! Sorts a function's parameters into context and input.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Pat, PatType, Signature, Type};

use super::borrowed;
use crate::attr::entries_of;
use crate::errors::{Errors, blame};
use crate::model::mentions;

pub enum Input {
    /// One `#[args]` parameter.
    Struct(Box<Type>),
    Fields(Vec<syn::Field>),
}

pub struct Parameters {
    pub input: Input,
    context: Option<Type>,
    pub takes_call: bool,
    /// A parameter that is named like the whole input, and has no attribute that says otherwise.
    named_like_args: Option<Ident>,
    /// What to call the function with.
    pub arguments: Vec<TokenStream>,
    /// An error has been reported that leaves no way to call the function.
    pub is_broken: bool,
}

fn take_marker(attributes: &mut Vec<Attribute>, name: &str) -> bool {
    let before = attributes.len();
    attributes.retain(|attribute| !attribute.path().is_ident(name));
    attributes.len() < before
}

/// Replaces each named lifetime with `'_`, because the function's own lifetimes are not in scope
/// where its tool is built.
pub fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    tokens
        .into_iter()
        .map(|token| {
            let is_quote = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
            match (std::mem::replace(&mut after_quote, is_quote), token) {
                (true, TokenTree::Ident(name)) if name != "static" => {
                    Ident::new("_", name.span()).into()
                }
                (_, TokenTree::Group(group)) => {
                    let mut erased =
                        Group::new(group.delimiter(), without_lifetimes(group.stream()));
                    erased.set_span(group.span());
                    erased.into()
                }
                (_, other) => other,
            }
        })
        .collect::<TokenStream>()
}

impl Parameters {
    /// Refuses `Self` and the impl block's type parameters. The function's parameters become a
    /// struct of their own, where those names are not in scope.
    pub fn refuse_outer_names(&mut self, block: &syn::Generics, errors: &mut Errors) {
        let Input::Fields(fields) = &self.input else {
            return;
        };
        let own = Ident::new("Self", Span::call_site());
        for field in fields {
            let mut names = block
                .type_params()
                .map(|parameter| &parameter.ident)
                .chain([&own]);
            if let Some(name) = names.find(|name| mentions(field.to_token_stream(), name)) {
                errors.at(
                    &field.ident,
                    format!(
                        "a tool's parameter cannot refer to `{name}`; write the type's own name"
                    ),
                );
                self.is_broken = true;
            }
        }
    }

    /// Sorts the parameters, and strips the attributes that rustc does not allow on a parameter.
    pub fn take(signature: &mut Signature, errors: &mut Errors) -> Self {
        let before = errors.len();
        let mut found = Self {
            input: Input::Fields(Vec::new()),
            context: None,
            takes_call: false,
            named_like_args: None,
            arguments: Vec::new(),
            is_broken: false,
        };
        if let Some(parameter) = signature.generics.type_params().next() {
            errors.at(
                parameter,
                "a tool has one schema, so it cannot be generic; name the types",
            );
        }
        if let syn::ReturnType::Type(_, ty) = &signature.output
            && matches!(**ty, Type::ImplTrait(_))
        {
            errors.at(
                ty,
                "a tool's output needs a named type; for a future, write `async fn`",
            );
        }
        for parameter in &mut signature.inputs {
            match parameter {
                FnArg::Receiver(receiver) => {
                    let written = quote!(#receiver).to_string();
                    if !written.starts_with('&') || written.contains("mut") {
                        errors.at(&receiver, "calls run concurrently, so a tool takes `&self`; keep what changes in a `Mutex`");
                    }
                    found.arguments.push(quote!(__context));
                }
                FnArg::Typed(parameter) => {
                    let result = found.add(parameter);
                    errors.keep(result);
                }
            }
        }
        found.is_broken = errors.len() > before;
        found
    }

    fn add(&mut self, parameter: &mut PatType) -> syn::Result<()> {
        let (is_context, is_args) = (
            take_marker(&mut parameter.attrs, "context"),
            take_marker(&mut parameter.attrs, "args"),
        );
        let is_call = take_marker(&mut parameter.attrs, "call");
        let is_ours = |attribute: &Attribute| {
            ["doc", "contract", "serde"]
                .iter()
                .chain(&crate::attr::FOREIGN_ATTRIBUTES)
                .any(|name| attribute.path().is_ident(name))
        };
        let (ours, others): (Vec<_>, _) = parameter.attrs.drain(..).partition(is_ours);
        parameter.attrs = others;
        if let Some(condition) = parameter
            .attrs
            .iter()
            .find(|attribute| attribute.path().is_ident("cfg"))
        {
            return Err(syn::Error::new_spanned(
                condition,
                "a conditional parameter goes in an `#[args]` struct",
            ));
        }
        let ty = &*parameter.ty;
        let refuse = |message: &str| Err(syn::Error::new_spanned(ty, message));
        if let Some(stray) = ours
            .iter()
            .find(|a| (is_context || is_args || is_call) && !a.path().is_ident("doc"))
        {
            return Err(syn::Error::new_spanned(
                stray,
                "this goes on a plain parameter, or in the type itself",
            ));
        }
        match (
            &mut self.input,
            &*parameter.pat,
            serde_derive_internals::ungroup(ty),
        ) {
            (.., Type::Reference(reference)) if is_call && reference.mutability.is_none() => {
                self.takes_call = true;
                self.arguments.push(quote_spanned!(blame(ty)=> __call));
            }
            _ if is_call => return refuse("a `#[call]` parameter is a `&Call`"),
            _ if is_context && self.context.is_some() => {
                return refuse("a tool has one `#[context]`; put the state in one struct");
            }
            (.., Type::Reference(reference)) if is_context && reference.mutability.is_none() => {
                self.context = Some((*reference.elem).clone());
                self.arguments.push(quote_spanned!(blame(ty)=> __context));
            }
            _ if is_context => {
                return refuse(
                    "calls share their context, so it is a reference; write `&Db` for `Db` or `Arc<Db>`",
                );
            }
            (.., Type::ImplTrait(_)) => {
                return refuse("a tool has one schema, so it cannot be generic; name the type");
            }
            (.., Type::Reference(_)) if is_args || borrowed::owner(ty, &quote!()).is_none() => {
                return refuse(
                    "an argument is owned, a `&str`, or a `&[T]` of owned items; if this is state, mark it `#[context]`, or a `&Call` with `#[call]`",
                );
            }
            (Input::Fields(fields), ..) if is_args && fields.is_empty() => {
                self.input = Input::Struct(Box::new(ty.clone()));
                self.arguments.push(quote_spanned!(blame(ty)=> __arguments));
            }
            (Input::Fields(fields), Pat::Ident(pattern), _) if !is_args => {
                // A leading `_` is for rustc, not for the model.
                let name = &pattern.ident;
                let bare = name
                    .unraw()
                    .to_string()
                    .strip_prefix('_')
                    .map(str::to_owned);
                let wire_name = bare.clone().unwrap_or_else(|| name.to_string());
                let is_plain = ours
                    .iter()
                    .all(|attribute| attribute.path().is_ident("doc"));
                if is_plain && matches!(&*wire_name, "args" | "params") {
                    self.named_like_args = Some(name.clone());
                }
                let is_renamed = entries_of(&ours, "serde", &mut Errors::default())
                    .iter()
                    .any(|entry| entry.key == "rename");
                let rename = bare
                    .filter(|_| !is_renamed)
                    .map(|bare| quote!(#[serde(rename = #bare)]));
                let field = quote!(__arguments.#name);
                let (ty, argument) = borrowed::owner(ty, &field).unwrap_or((ty.clone(), field));
                fields.push(syn::parse_quote!(#(#ours)* #rename #name: #ty));
                self.arguments.push(argument);
            }
            (Input::Fields(_), pattern, _) if !is_args => {
                return Err(syn::Error::new_spanned(
                    pattern,
                    "a parameter needs a name for the model to send it by",
                ));
            }
            _ => return refuse("`#[args]` is the whole input; move the other parameters into it"),
        }
        Ok(())
    }

    /// A `const` assertion that the only parameter is not a struct named `args` or `params`.
    pub fn lost_args_assertion(&self) -> Option<TokenStream> {
        let (Input::Fields(fields), Some(name)) = (&self.input, &self.named_like_args) else {
            return None;
        };
        let [syn::Field { ty, .. }] = &fields[..] else {
            return None;
        };
        let key = name.to_string().replace('_', "");
        let message = format!(
            "the model would have to nest this struct under \"{key}\"; write `#[args]` before it, or `#[serde(rename = \"{key}\")]` if you mean that"
        );
        let refusal = quote_spanned!(name.span()=> ::core::panic!(#message));
        Some(
            quote!(const _: () = if <#ty as __c::InputField>::VALUE_CLASS.is_struct() { #refusal };),
        )
    }

    pub fn context(&self) -> Option<&Type> {
        self.context.as_ref()
    }
}
