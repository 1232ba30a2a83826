//! Mistakes that depend on a type, as `const` assertions on the offending tokens.
//!
//! The assertions read the type's trait constants, so an alias is judged as the type it names.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use serde_derive_internals::attr::TagType;
use syn::{Expr, ExprLit, Lit};

use super::describe::keys;
use super::qualified_field_type;
use crate::attr::{Foreign, Number, Rule, RuleKind, Suits};
use crate::model::{Body, Data, Field, Item, Style, is_hidden};

/// Expressions for the `Class` of a value, of its items and of their items, as far as they are known.
pub struct Classes(Vec<TokenStream>);

impl Classes {
    pub fn of(ty: &TokenStream) -> Self {
        Self(vec![
            quote!(#ty::VALUE_CLASS),
            quote!(#ty::ITEM_CLASS),
            quote!(#ty::INNER_ITEM_CLASS),
        ])
    }

    pub fn unknown() -> Self {
        Self(Vec::new())
    }

    fn at(&self, depth: usize) -> TokenStream {
        self.0
            .get(depth)
            .cloned()
            .unwrap_or(quote!(__contract::Class::OTHER))
    }

    pub fn value(&self) -> TokenStream {
        self.at(0)
    }

    pub fn of_items(&self) -> Self {
        Self(self.0.iter().skip(1).cloned().collect())
    }

    /// Those of what garde's `inner` reaches.
    pub fn inner(&self) -> Self {
        let all = [0, 1, 2].map(|depth| self.at(depth));
        let inner = |depth: usize| quote!(__contract::Class::inner([#(#all),*])[#depth]);
        Self((0..3).map(inner).collect())
    }
}

/// One assertion: the first condition that fails gives its message, so a mistake has one error.
struct Assertion {
    at: TokenStream,
    conditions: Vec<(TokenStream, String)>,
}

impl Assertion {
    fn new(at: impl ToTokens, condition: TokenStream, message: &str) -> Self {
        Self {
            at: at.to_token_stream(),
            conditions: vec![(condition, message.to_owned())],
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
}

/// The assertions, in two groups. Free `const` items are evaluated even by `cargo check`. An
/// assertion that names a generic parameter must instead be a `const` block in `Describe::shape`.
pub fn asserts(item: &Item<'_>) -> (TokenStream, TokenStream) {
    let mut all = Vec::new();
    if item.input.generics.params.is_empty() {
        let name = &item.input.ident;
        let class = quote!(<#name as __contract::Describe>::CLASS);
        all.extend(
            item.attrs
                .rules
                .iter()
                .filter_map(|rule| for_example(rule, &class)),
        );
    }
    for body in item.bodies() {
        for (index, field) in body.wire_fields().enumerate() {
            let ty = qualified_field_type(item, field, field.side());
            if field.is_read || !field.may_lack_contract(item) {
                for_rules(&field.attrs.rules, &Classes::of(&ty), &mut all);
            }
            if field.is_read
                && item.is_strict()
                && is_hidden(&field.attrs.rules)
                && field.default(item).is_none()
            {
                all.push(Assertion::new(
                    field.ty,
                    quote!(#ty::VALUE_CLASS.is_optional()),
                    "a strict type refuses a field that its schema hides; give this one a default",
                ));
            }
            all.extend(for_conflicts(item, body, field));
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
        if is_inner {
            inner.extend(quote!(const #tokens;));
        } else {
            outer.extend(quote!(const _: () = #tokens;));
        }
    }
    (outer, inner)
}

/// That both fields of each `conflicts_with` may be absent. Otherwise one could never be sent.
fn for_conflicts(item: &Item<'_>, body: &Body<'_>, field: &Field<'_>) -> Vec<Assertion> {
    let may_be_absent = |field: &Field<'_>| {
        if field.default(item).is_some() {
            quote!(true)
        } else if field.attrs.nullable.is_some() || field.serde.deserialize_with().is_some() {
            quote!(false)
        } else {
            let ty = qualified_field_type(item, field, field.side());
            quote!(#ty::VALUE_CLASS.is_optional())
        }
    };
    let conflicts = field.attrs.relations.iter().filter(|it| it.is_conflict);
    let assertions = conflicts.filter_map(|relation| {
        let other = body.fields.iter().find(|it| it.is_read && it.input_name() == relation.other_key)?;
        let (own, other) = (may_be_absent(field), may_be_absent(other));
        let message = "a required field cannot conflict with another; make both optional, with an `Option` or a default";
        Some(Assertion::new(&relation.tokens, quote!(#own && #other), message))
    });
    assertions.collect()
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

/// Adds an assertion for each rule.
fn for_rules(rules: &[Rule], known: &Classes, all: &mut Vec<Assertion>) {
    let classes = &known.0[..];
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
            },
            RuleKind::SemanticBool => {
                anywhere(quote!(is_boolean), "`semantic_bool` applies to booleans")
            }
            RuleKind::SemanticNumber => {
                anywhere(quote!(is_number), "`semantic_number` applies to numbers")
            }
            RuleKind::Example(_) => {
                all.extend(for_example(rule, class));
                continue;
            }
            RuleKind::Foreign(Foreign::Narrows { suits, checker, .. }) => {
                let (question, sorts) = match suits {
                    Suits::Anything => continue,
                    Suits::Numbers => (quote!(is_number), "numbers"),
                    Suits::Strings => (quote!(is_text), "strings"),
                    Suits::Lengths => (quote!(has_length), "strings, lists, sets and maps"),
                };
                // A keyword of schemars narrows whichever values of an enum or a `Value` it suits.
                let is_open = checker
                    .is_none()
                    .then(|| quote!(|| #class.is_open() || #class.is_choice()));
                let message = format!(
                    "`Contract` can apply this rule only to {sorts}; for the items of a collection write `inner(…)`, and otherwise `#[contract(validate = function)]`"
                );
                Assertion::new(&rule.tokens, quote!(#class.#question() #is_open), &message)
            }
            RuleKind::Foreign(Foreign::Inner(inner)) => {
                for_rules(inner, &known.inner(), all);
                continue;
            }
            RuleKind::Each(_) if items.is_empty() => Assertion::new(
                &rule.tokens,
                quote!(false),
                "`each` nests twice at most; give the inner items a newtype",
            ),
            RuleKind::Each(inner) => {
                let first = all.len();
                for_rules(inner, &known.of_items(), all);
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
        all.push(assertion);
    }
}

/// That a literal example has the JSON type of a value of `class`.
fn for_example(rule: &Rule, class: &TokenStream) -> Option<Assertion> {
    let RuleKind::Example(value) = &rule.kind else {
        return None;
    };
    let (fits, found) = match (value, Number::of(value)) {
        _ if rule.is_foreign => return None,
        (_, Some(number)) if number.rounded.fract() != 0.0 => {
            (quote!(#class.is_float()), "a fraction")
        }
        (_, Some(_)) => (quote!(#class.is_number() || #class.is_choice()), "a number"),
        (Expr::Array(_), _) => (quote!(#class.is_array()), "a list"),
        (
            Expr::Lit(ExprLit {
                lit: Lit::Bool(_), ..
            }),
            _,
        ) => (quote!(#class.is_boolean()), "a boolean"),
        (
            Expr::Lit(ExprLit {
                lit: Lit::Str(_), ..
            }),
            _,
        ) => (quote!(#class.is_text() || #class.is_choice()), "a string"),
        _ => return None,
    };
    let message = format!(
        "this example is {found}, which is not of this type; write a value that a model could send"
    );
    Some(Assertion::new(
        value,
        quote!(#class.is_open() || #fits),
        &message,
    ))
}
