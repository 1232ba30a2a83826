//! The syntax that all attributes share: `key`, `key = value` and `key(…)`.

use contract_text::spelling::closest;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, LitBool, LitStr, Result, Token};

use crate::errors::Errors;

#[derive(Clone)]
enum Argument {
    None,
    Value(TokenStream),
    List(TokenStream),
}

/// One key with its argument. The argument is parsed later, so that a mistake in it does not hide
/// the other entries.
#[derive(Clone)]
pub struct Entry {
    pub key: Ident,
    argument: Argument,
    /// The key and its argument, for an error to underline.
    pub tokens: TokenStream,
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let key = input.call(Ident::parse_any)?;
        let mut tokens = key.to_token_stream();
        let argument = if input.peek(Token![=]) {
            input.parse::<Token![=]>()?.to_tokens(&mut tokens);
            // A type's `<A, B>` has a comma that an expression's parser would stop at.
            let value = if key == "wire" || key == "output" {
                input
                    .parse::<syn::Type>()
                    .map(|ty| ty.to_token_stream())
                    .or_else(|_| input.parse::<LitStr>().map(|s| s.to_token_stream()))?
            } else {
                input.parse::<syn::Expr>()?.to_token_stream()
            };
            tokens.extend(value.clone());
            Argument::Value(value)
        } else if input.peek(syn::token::Paren) {
            let group: proc_macro2::Group = input.parse()?;
            tokens.extend([TokenTree::Group(group.clone())]);
            Argument::List(group.stream())
        } else {
            Argument::None
        };
        Ok(Self {
            key,
            argument,
            tokens,
        })
    }
}

impl Entry {
    pub fn name(&self) -> String {
        self.key.to_string()
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new_spanned(&self.tokens, message)
    }

    pub fn has_argument(&self) -> bool {
        !matches!(self.argument, Argument::None)
    }

    /// `key` alone.
    pub fn flag(&self) -> Result<()> {
        if self.has_argument() {
            Err(self.error(format!("`{}` takes no value", self.key)))
        } else {
            Ok(())
        }
    }

    /// `key`, `key = true` or `key = false`.
    pub fn switch(&self) -> Result<bool> {
        if self.has_argument() {
            Ok(self.value::<LitBool>("false")?.value)
        } else {
            Ok(true)
        }
    }

    /// `key = value`. `example` is a value for the error message to show.
    pub fn value<T: Parse>(&self, example: &str) -> Result<T> {
        let usage = || self.error(format!("write `{} = {example}`", self.key));
        match &self.argument {
            Argument::Value(value) => syn::parse2(value.clone()).map_err(|_| usage()),
            _ => Err(usage()),
        }
    }

    /// A path or type, bare or in quotes as in serde's attributes.
    pub fn path_or_type<T: Parse>(&self, example: &str) -> Result<T> {
        self.value::<LitStr>(example)
            .map_or_else(|_| self.value(example), |quoted| quoted.parse())
    }

    /// `key(…)`, not empty.
    pub fn list(&self, example: &str) -> Result<Vec<Self>> {
        match &self.argument {
            Argument::List(inner) if !inner.is_empty() => entries(inner.clone()),
            _ => Err(self.error(format!("write `{}({example})`", self.key))),
        }
    }

    /// `key(value)`.
    pub fn list_as<T: Parse>(&self) -> Option<T> {
        match &self.argument {
            Argument::List(inner) => syn::parse2(inner.clone()).ok(),
            _ => None,
        }
    }

    /// The error for a key that is not among `known`.
    pub fn unknown(&self, place: &str, known: &[&str]) -> Error {
        let name = self.name();
        let help = match (
            super::advice_for(&name),
            closest(&name, known.iter().copied()),
        ) {
            (Some(advice), _) if !known.contains(&name.as_str()) => advice.to_owned(),
            (_, Some(meant)) => format!("did you mean `{meant}`?"),
            _ => format!("expected one of `{}`", known.join("`, `")),
        };
        Error::new_spanned(&self.key, format!("`{name}` is not a key {place}; {help}"))
    }
}

pub fn entries(tokens: TokenStream) -> Result<Vec<Entry>> {
    Ok(Punctuated::<Entry, Token![,]>::parse_terminated
        .parse2(tokens)?
        .into_iter()
        .collect())
}

/// The entries of all attributes of one name.
pub fn entries_of(attributes: &[Attribute], name: &str, errors: &mut Errors) -> Vec<Entry> {
    let ours = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident(name));
    let parsed = ours.map(|attribute| entries(attribute.meta.require_list()?.tokens.clone()));
    parsed
        .filter_map(|result| errors.keep(result))
        .flatten()
        .collect()
}

/// Calls `each` on every entry, and records its errors. A repeated key is an error too.
pub fn for_each_entry(
    all: &[Entry],
    errors: &mut Errors,
    mut each: impl FnMut(&Entry, &mut Errors) -> Result<()>,
) {
    for (index, entry) in all.iter().enumerate() {
        let may_repeat = matches!(
            entry.name().as_str(),
            "example" | "extend" | "validate" | "requires" | "conflicts_with"
        );
        if !may_repeat && all[..index].iter().any(|earlier| earlier.key == entry.key) {
            errors.at(&entry.tokens, format!("`{}` is given twice", entry.key));
        } else {
            let result = each(entry, errors);
            errors.keep(result);
        }
    }
}
