//! The attributes of schemars, garde and validator, which a type keeps when it moves over.
//!
//! Their rules add to ours and to each other's, and each gives the verdict of its own crate. A rule
//! that narrows values is never dropped: it is translated, or left to its crate's `Validate` impl,
//! or is an error.

mod checkers;
mod schemars;
mod values;

use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, LitStr, Path, Type};

use super::syntax::{Entry, entries, entries_of};
use super::{Rule, RuleKind};
use crate::errors::Errors;

/// Where the attributes stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Type,
    Variant,
    Field,
}

/// The names of the attributes.
pub const CRATES: [&str; 3] = ["schemars", "garde", "validate"];

/// A crate that checks Rust values. schemars, in contrast, describes what is on the wire.
#[derive(Clone, Copy, PartialEq)]
pub enum Checker {
    Garde,
    Validator,
}

impl Checker {
    /// Its bit in `Describe::__CHECKERS`.
    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The bit for a type that has its attributes, whether or not the contract applies them all.
    pub fn attribute_bit(self) -> u8 {
        self.bit() << 2
    }

    pub fn attribute(self) -> &'static str {
        match self {
            Self::Garde => "garde",
            Self::Validator => "validate",
        }
    }

    pub fn crate_name(self) -> &'static str {
        match self {
            Self::Garde => "garde",
            Self::Validator => "validator",
        }
    }
}

/// What one key of another crate's attribute asks for.
pub enum Foreign {
    /// Variants of contract-core's `Rule`, for values of this sort. `checker` is `None` for schemars.
    Narrows {
        rules: Vec<TokenStream>,
        suits: Suits,
        checker: Option<Checker>,
    },
    /// garde's `inner`.
    Inner(Vec<Rule>),
    Required(Option<Checker>),
    /// A rule that only the type's own `Validate` impl can judge.
    Deferred(Checker),
    /// `dive` or `nested`. The field's type may have a `Validate` impl that is written by hand.
    Nested(Checker),
    Hidden,
    Strict,
    Name(LitStr),
    Wire(Box<Type>),
    SchemaWith(Path),
}

/// The values that a rule is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Suits {
    Anything,
    Numbers,
    Strings,
    /// Strings and collections.
    Lengths,
}

pub fn rules(attributes: &[Attribute], position: Position, errors: &mut Errors) -> Vec<Rule> {
    let ours = entries_of(attributes, "contract", &mut Errors::default());
    let in_serde = entries_of(attributes, "serde", &mut Errors::default());
    let mut rules = Vec::new();
    for entry in keys_in(attributes, "schemars", errors) {
        let text = entry.tokens.to_string();
        if !in_serde.iter().any(|it| it.tokens.to_string() == text) {
            rules.extend(schemars::rules(&entry, position, errors));
        }
    }
    for (name, checker) in [("garde", Checker::Garde), ("validate", Checker::Validator)] {
        let keys = keys_in(attributes, name, errors);
        if keys.iter().any(|entry| entry.key == "skip") {
            continue;
        }
        for entry in keys.iter().filter(|entry| !has_moved(entry, &ours)) {
            rules.extend(checkers::rules(entry, checker, position, errors));
        }
    }
    rules
}

/// Whether this is `custom(f)` beside `#[contract(validate = f)]`.
fn has_moved(entry: &Entry, ours: &[Entry]) -> bool {
    let function = entry.list_as::<Path>().filter(|_| entry.key == "custom");
    let text = |path: Path| quote::ToTokens::into_token_stream(path).to_string();
    function.map(text).is_some_and(|function| {
        let validates = ours.iter().filter(|it| it.key == "validate");
        validates
            .filter_map(|it| it.path_or_type("").ok().map(text))
            .any(|own| own == function)
    })
}

fn keys_in(attributes: &[Attribute], name: &str, errors: &mut Errors) -> Vec<Entry> {
    let ours = attributes.iter().filter(|it| it.path().is_ident(name));
    let mut found = Vec::new();
    // A bare `#[validate]` has no rule of its own.
    for list in ours.filter_map(|it| it.meta.require_list().ok()) {
        match entries(without_unset_keys(list.tokens.clone())) {
            Ok(entries) => found.extend(entries),
            Err(_) => errors.at(
                &list.tokens,
                "`Contract` cannot read this attribute; write its rules in `#[contract(…)]`",
            ),
        }
    }
    found
}

/// Leaves out schemars' `!key`, which keeps another crate's key out of the schema. The other
/// crate's rule holds all the same.
fn without_unset_keys(tokens: TokenStream) -> TokenStream {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    let tokens: Vec<_> = tokens.into_iter().collect();
    let pieces = tokens.split_inclusive(|token| is(token, ','));
    pieces
        .filter(|piece| !is(&piece[0], '!'))
        .flatten()
        .cloned()
        .collect()
}

fn rules_at(entry: &Entry, kinds: Vec<RuleKind>) -> Vec<Rule> {
    let rule = |kind| Rule {
        kind,
        tokens: entry.tokens.clone(),
        is_foreign: true,
    };
    kinds.into_iter().map(rule).collect()
}
