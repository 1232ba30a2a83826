//! Mistakes that depend on a type, as `const` assertions on the offending tokens.
//!
//! The assertions read the type's trait constants, so an alias is judged as the type it names.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use serde_derive_internals::attr::TagType;

use super::describe::keys;
use super::qualified_field_type;
use crate::attr::{Rule, RuleKind};
use crate::model::{Data, Field, Item, Style};

/// One assertion: the first condition that fails gives its message, so a mistake has one error.
struct Assertion {
    at: TokenStream,
    conditions: Vec<(TokenStream, String)>,
    /// For another crate's rule, which must not fail a build that worked.
    only_warns: bool,
}

impl Assertion {
    fn new(at: impl ToTokens, condition: TokenStream, message: &str) -> Self {
        Self {
            at: at.to_token_stream(),
            conditions: vec![(condition, message.to_owned())],
            only_warns: false,
        }
    }

    fn tokens(&self) -> TokenStream {
        let mut spans = self.at.clone().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let last = spans.last().unwrap_or(first);
        let checks = self.conditions.iter().map(|(condition, message)| {
            let message = message.replace("= - ", "= -");
            // An error covers a macro call from its first token to its last.
            let (name, arguments) = (
                quote_spanned!(first=> ::core::panic!),
                quote_spanned!(last=> ("{}", #message)),
            );
            quote!(if !(#condition) { #name #arguments })
        });
        quote!({ #(#checks)* })
    }

    /// Uses a deprecated function if the rule does not fit its field's kind of type, which is the
    /// first condition. A macro has no other way to warn of what depends on a type.
    fn warning(&self) -> TokenStream {
        let Some((condition, message)) = self.conditions.first() else {
            return TokenStream::new();
        };
        let message = format!("`Contract` does not apply this rule: {message}");
        let span = syn::spanned::Spanned::span(&self.at);
        let attribute = quote_spanned!(span=> attribute);
        quote! {
            #[warn(deprecated)]
            const _: () = {
                struct Fits<const FITS: __c::bool>;
                impl Fits<true> { const fn attribute() {} }
                impl Fits<false> { #[deprecated = #message] const fn attribute() {} }
                Fits::<{ #condition }>::#attribute()
            };
        }
    }
}

/// The assertions, in two groups. Free `const` items are evaluated even by `cargo check`. An
/// assertion that names a generic parameter must instead be a `const` block in `Describe::shape`.
pub fn asserts(item: &Item<'_>) -> (TokenStream, TokenStream) {
    let mut all = Vec::new();
    for body in item.bodies() {
        for (index, field) in body.wire_fields().enumerate() {
            let ty = qualified_field_type(item, field, field.side());
            for_rules(
                &field.attrs.rules,
                &[
                    quote!(#ty::VALUE_CLASS),
                    quote!(#ty::ITEM_CLASS),
                    quote!(#ty::INNER_ITEM_CLASS),
                ],
                &mut all,
            );
            if let Some(key) = &field.attrs.nullable {
                all.push(Assertion::new(
                    key,
                    quote!(#ty::VALUE_CLASS.is_optional()),
                    "`nullable` needs an `Option` to hold the null",
                ));
            }
            if field.serde.flatten() {
                let is_earlier =
                    |(at, other): &(usize, &Field<'_>)| !other.serde.flatten() || *at < index;
                let others = keys(
                    item,
                    body.wire_fields()
                        .enumerate()
                        .filter(is_earlier)
                        .map(|(_, other)| other),
                );
                let mut assertion = Assertion::new(
                    field.ty,
                    quote!(#ty::VALUE_CLASS.can_flatten()),
                    "only a struct, an enum or a map can be flattened",
                );
                let message = "this flattened type has a field with the same wire name as another field; rename one";
                assertion
                    .conditions
                    .push((quote!(!#ty::KEYS.overlap(&#others)), message.into()));
                for earlier in body
                    .wire_fields()
                    .take(index)
                    .filter(|other| other.serde.flatten())
                {
                    let earlier = qualified_field_type(item, earlier, earlier.side());
                    let message = "an earlier flattened map takes every key that is left; keep one";
                    assertion.conditions.push((
                        quote!(!(#ty::VALUE_CLASS.takes_other_keys() && #earlier::VALUE_CLASS.takes_other_keys())),
                        message.into(),
                    ));
                }
                all.push(assertion);
            }
        }
    }
    if let (Data::Enum(variants), TagType::Internal { tag }) = (&item.data, item.serde.tag()) {
        let newtypes = variants
            .iter()
            .filter(|v| matches!(v.body.style, Style::Newtype) && !v.serde.untagged());
        for field in newtypes.flat_map(|variant| variant.body.wire_fields()) {
            let ty = qualified_field_type(item, field, field.side());
            let message = "the tag goes beside this variant's keys, so it must hold a struct or a map; name the field, or add `content = \"…\"`";
            let mut assertion =
                Assertion::new(field.ty, quote!(#ty::VALUE_CLASS.can_flatten()), message);
            let tag = quote!(__c::Keys { own: &[#tag], flattened: &[] });
            assertion.conditions.push((
                quote!(!#ty::KEYS.overlap(&#tag)),
                "this type has a field with the tag's wire name; rename one".into(),
            ));
            all.push(assertion);
        }
    }
    let (mut outer, mut inner) = (TokenStream::new(), TokenStream::new());
    for assertion in &all {
        let tokens = assertion.tokens();
        let is_inner = item.is_generic(&tokens) || needs_impl(tokens.clone());
        if assertion.only_warns {
            // A warning is given before the generic parameters are known.
            outer.extend((!is_inner).then(|| assertion.warning()));
        } else if is_inner {
            inner.extend(quote!(const #tokens;));
        } else {
            outer.extend(quote!(const _: () = #tokens;));
        }
    }
    (outer, inner)
}

/// Whether `tokens` name `Self` or a lifetime.
fn needs_impl(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "Self",
        TokenTree::Punct(mark) => mark.as_char() == '\'',
        TokenTree::Group(group) => needs_impl(group.stream()),
        TokenTree::Literal(_) => false,
    })
}

/// Adds an assertion for each rule. `classes` are expressions for the `Class` of the value, of its
/// items and of their items.
fn for_rules(rules: &[Rule], classes: &[TokenStream], all: &mut Vec<Assertion>) {
    let [class, items @ ..] = classes else { return };
    for rule in rules {
        let anywhere = |question: TokenStream, message: &str| {
            Assertion::new(
                &rule.tokens,
                quote!(#(#classes.#question())||* || #class.is_composite()),
                message,
            )
        };
        let assertion = match &rule.kind {
            RuleKind::Constraint(constraint) => Assertion {
                at: rule.tokens.clone(),
                conditions: constraint.conditions(class),
                only_warns: false,
            },
            RuleKind::SemanticBool => {
                anywhere(quote!(is_boolean), "`semantic_bool` applies to booleans")
            }
            RuleKind::SemanticNumber => {
                anywhere(quote!(is_number), "`semantic_number` applies to numbers")
            }
            RuleKind::Each(_) if items.is_empty() => Assertion::new(
                &rule.tokens,
                quote!(false),
                "`each` nests twice at most; give the inner items a newtype",
            ),
            RuleKind::Each(inner) => {
                let first = all.len();
                for_rules(inner, items, all);
                // A type without items gets the one error below, and none for the inner rules.
                for (condition, _) in all[first..]
                    .iter_mut()
                    .flat_map(|assertion| &mut assertion.conditions)
                {
                    *condition = quote!(!#class.has_items() || (#condition));
                }
                Assertion::new(
                    &rule.tokens,
                    quote!(#class.has_items()),
                    "`each` applies to lists, sets and maps",
                )
            }
            _ => continue,
        };
        all.push(Assertion {
            only_warns: rule.is_foreign,
            ..assertion
        });
    }
}
