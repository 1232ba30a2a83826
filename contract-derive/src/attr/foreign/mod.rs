//! The attributes of schemars, garde and validator, which a type keeps when it moves over.
//!
//! A rule that we have too is honoured, unless `#[contract(…)]` gives the same key. Any other is a
//! warning that says what to write. Nothing here is an error: the type compiled before.

mod advice;
mod translate;

use quote::ToTokens;
use syn::Attribute;

use self::translate::translate;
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

/// In order of precedence, as schemars has it.
pub const CRATES: [&str; 3] = ["schemars", "garde", "validate"];

/// One key of another crate's attribute.
struct ForeignKey<'a> {
    /// The attribute's name.
    source: &'a str,
    entry: &'a Entry,
    position: Position,
}

pub fn rules(attributes: &[Attribute], position: Position, errors: &mut Errors) -> Vec<Rule> {
    let keys_of = |name| entries_of(attributes, name, &mut Errors::default());
    let mut overriding = Vec::from_iter(keys_of("contract").iter().map(Entry::name));
    let in_serde = Vec::from_iter(
        keys_of("serde")
            .iter()
            .map(|entry| entry.tokens.to_string()),
    );
    let mut rules = Vec::new();
    for source in CRATES {
        let mut given = Vec::new();
        for entry in keys_in(attributes, source, errors) {
            let key = ForeignKey {
                source,
                entry: &entry,
                position,
            };
            let ours = key.our_key();
            if !overriding.iter().any(|name| name == ours)
                && !in_serde.contains(&entry.tokens.to_string())
            {
                rules.extend(key.rules(errors));
                // Two crates may each have a check in code, and neither replaces the other.
                given.extend((!matches!(ours, "" | "validate")).then(|| ours.to_owned()));
            }
        }
        overriding.append(&mut given);
    }
    rules
}

fn keys_in(attributes: &[Attribute], source: &str, errors: &mut Errors) -> Vec<Entry> {
    let mut found = Vec::new();
    for attribute in attributes.iter().filter(|it| it.path().is_ident(source)) {
        // A bare `#[validate]` says that a nested type is checked, which we always do.
        let Ok(list) = attribute.meta.require_list() else {
            continue;
        };
        match entries(list.tokens.clone()) {
            Ok(entries) => found.extend(entries),
            Err(_) => errors.warn(
                &list.tokens,
                "`Contract` cannot read this attribute; write its rules in `#[contract(…)]`",
            ),
        }
    }
    found
}

impl ForeignKey<'_> {
    /// The key of `#[contract(…)]` that does this key's job.
    fn our_key(&self) -> &'static str {
        match self.entry.name().as_str() {
            "description" => "description",
            "title" => "title",
            "example" => "example",
            "range" => "range",
            "length" => "length",
            "regex" | "pattern" | "contains" | "ascii" | "alphanumeric" | "prefix" | "suffix" => {
                "pattern"
            }
            "email" | "url" | "ip" | "ipv4" | "ipv6" => "format",
            "inner" => "each",
            "with" | "schema_with" => "wire",
            "rename" if self.position == Position::Type => "name",
            "default" => "default",
            "deny_unknown_fields" => "strict",
            _ if self.source == "schemars" => "",
            _ => "validate",
        }
    }

    fn rules(&self, errors: &mut Errors) -> Vec<Rule> {
        let kinds = translate(self, errors).unwrap_or_else(|cause| {
            let message = format!(
                "`Contract` does not apply this `{}` rule: {cause}",
                self.source
            );
            errors.warn(&self.entry.tokens, &message);
            Vec::new()
        });
        let rule = |kind| Rule {
            kind,
            tokens: self.entry.tokens.clone(),
            is_foreign: true,
        };
        kinds.into_iter().map(rule).collect()
    }
}

/// A variant of contract-core's `Rule`, as it is to be written.
fn written(variant: impl ToTokens) -> RuleKind {
    RuleKind::Written(variant.into_token_stream())
}
