//! Collects compile errors and warnings, so that one build shows them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

/// A span that shows errors at `tokens`, yet sees our local variables even if the tokens came
/// through a `macro_rules!`.
pub fn blame(tokens: &impl Spanned) -> Span {
    tokens.span().resolved_at(Span::call_site())
}

/// Every mistake found so far.
#[derive(Default)]
pub struct Errors {
    errors: Vec<syn::Error>,
    warnings: TokenStream,
}

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.errors.push(syn::Error::new_spanned(tokens, message));
    }

    /// For what may be a mistake. A macro can warn only by using something deprecated.
    pub fn warn(&mut self, tokens: &impl Spanned, message: &str) {
        self.warnings.extend(quote_spanned! {tokens.span()=>
            const _: () = {
                #[deprecated = #message]
                const ATTRIBUTE: () = ();
                ATTRIBUTE
            };
        });
    }

    /// Gives the value; or records the error and gives `None`.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub fn extend(&mut self, errors: impl Iterator<Item = syn::Error>) {
        self.errors.extend(errors);
    }

    pub fn len(&self) -> usize {
        self.errors.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        let errors = self.errors.iter().map(syn::Error::to_compile_error);
        errors.chain([self.warnings]).collect()
    }
}
