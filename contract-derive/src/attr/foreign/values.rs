//! The arguments that the rules of all three crates share: limits and patterns.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, Lit};

use crate::attr::limits::typed_number;
use crate::attr::{Entry, pattern};

/// One end of a `range` or a `length`.
pub struct End {
    is_min: bool,
    is_exclusive: bool,
    pub value: Expr,
}

/// `None` if the entry cannot be read.
pub fn ends(entry: &Entry) -> Option<Vec<End>> {
    let mut found = Vec::new();
    for limit in entry.list("").ok()? {
        let name = limit.name();
        let sides: &[bool] = match name.as_str() {
            "min" | "exclusive_min" => &[true],
            "max" | "exclusive_max" => &[false],
            "equal" => &[true, false],
            // validator's `message` and `code`, and garde's unit.
            _ => continue,
        };
        for &is_min in sides {
            found.push(End {
                is_min,
                is_exclusive: name.starts_with("exclusive"),
                value: limit.path_or_type("").ok()?,
            });
        }
    }
    Some(found)
}

impl End {
    /// The variant of contract-core's `Rule`, for a `range`.
    pub fn of_range(&self) -> TokenStream {
        let side = if self.is_min { "Min" } else { "Max" };
        let exclusive = if self.is_exclusive { "Exclusive" } else { "" };
        let (variant, value) = (
            format_ident!("{exclusive}{side}"),
            typed_number(&self.value),
        );
        quote!(#variant(__c::Into::into(#value)))
    }

    /// The same for a `length` in code points or items.
    pub fn of_length(&self) -> TokenStream {
        let value = &self.value;
        if self.is_min {
            quote!(MinLength((#value) as __c::usize))
        } else {
            quote!(MaxLength((#value) as __c::usize))
        }
    }

    /// The same in the unit that a variant of `ForeignRule` names.
    pub fn of_units(&self, unit: &TokenStream) -> TokenStream {
        let value = &self.value;
        if self.is_min {
            quote!(Foreign(__c::ForeignRule::#unit(#value, __c::usize::MAX)))
        } else {
            quote!(Foreign(__c::ForeignRule::#unit(0, #value)))
        }
    }
}

/// Whether `value` is made of constants. A name in lower case may be a field or garde's context.
pub fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase)),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Group(inner) => is_constant(&inner.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        _ => false,
    }
}

/// The value in `key = value`, `key(value)`, `key(pattern = value)` or `key(path = value)`.
pub fn argument(entry: &Entry) -> Option<Expr> {
    let inner = entry.list("").unwrap_or_default();
    let named = |name| inner.iter().find(|it| it.key == name && it.has_argument());
    match (named("pattern"), named("path")) {
        (Some(pattern), _) => pattern.value("").ok(),
        (_, Some(path)) => path.path_or_type("").ok(),
        (None, None) => entry.value("").ok().or_else(|| entry.list_as()),
    }
}

pub fn text_of(value: &Expr) -> Option<String> {
    match value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// Says why a pattern cannot be enforced, as far as the macro can tell.
pub fn check_pattern(value: &Expr) -> Result<(), String> {
    // The empty pattern is well formed, so it fails only for want of the `regex` feature.
    let source = text_of(value).unwrap_or_default();
    match pattern::check(&source) {
        Err(_) if pattern::is_rust_syntax(&source) => Ok(()),
        verdict => verdict,
    }
}

/// The pattern of `contains`, `prefix` or `suffix`, whose anchors are `before` and `after`.
pub fn literal_pattern(before: &str, text: &Expr, after: &str) -> Result<TokenStream, String> {
    pattern::check("")?;
    Ok(quote!(Pattern(&__c::pattern_of(#before, &#text, #after))))
}
