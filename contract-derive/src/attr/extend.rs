//! `extend("x-key" = value, …)`: keywords of the user's own.

use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, LitStr, Result};

use super::Entry;

/// Each keyword, with the tokens of its value as `json!` takes them.
pub fn keywords(entry: &Entry) -> Result<Vec<(LitStr, TokenStream)>> {
    let usage = || entry.error("write `extend(\"x-name\" = value)`");
    let tokens: Vec<_> = entry
        .list_as::<TokenStream>()
        .ok_or_else(usage)?
        .into_iter()
        .collect();
    let mut found = Vec::new();
    for piece in tokens
        .split(|token| is_mark(token, ','))
        .filter(|piece| !piece.is_empty())
    {
        let (key, value) = match piece {
            [key, mark, value @ ..] if is_mark(mark, '=') && !value.is_empty() => (key, value),
            _ => return Err(usage()),
        };
        let key: LitStr = syn::parse2(key.clone().into()).map_err(|_| usage())?;
        // No draft of JSON Schema has such a keyword, so none can assert anything.
        if !key.value().starts_with("x-") {
            let message = "a keyword of your own starts with `x-`, since any other might state a rule that is not enforced; for a rule, write `range`, `length`, `pattern` or `validate`";
            return Err(Error::new_spanned(key, message));
        }
        found.push((key, value.iter().cloned().collect()));
    }
    if found.is_empty() {
        Err(usage())
    } else {
        Ok(found)
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}
