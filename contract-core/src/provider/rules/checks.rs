//! The rules that several providers have.

use std::collections::HashSet;

use contract_text::Pattern;
use serde_json::Value;

use super::keywords::holds;
use super::objection::{Fault, Rule, Spot};
use crate::issue::quote;
use crate::schema::{Spelling, Subset};

/// What follows from a provider's [`Subset`].
pub(super) const OF_SUBSETS: &[Rule] = &[
    keywords,
    reference_siblings,
    patterns,
    members,
    keys,
    strict_object,
];

pub(super) fn root_without_type(spot: &Spot<'_>) -> Vec<Fault> {
    let name = spot.schema["type"].as_str().unwrap_or_default();
    let is_refused = spot.is_root() && !name.eq_ignore_ascii_case("object");
    Fault::refused_if(is_refused, "an input whose root lacks \"type\": \"object\"")
}

pub(crate) fn root_combinators(spot: &Spot<'_>) -> Vec<Fault> {
    let combinators = ["anyOf", "oneOf", "allOf", "enum", "const", "not"].into_iter();
    let used = combinators.filter(|keyword| spot.is_root() && spot.schema.get(keyword).is_some());
    used.map(|keyword| Fault::refused(format!("`{keyword}` at the root")))
        .collect()
}

fn has_type(schema: &Value, wanted: &str) -> bool {
    let listed = &schema["type"];
    let names = listed
        .as_array()
        .map_or(std::slice::from_ref(listed), Vec::as_slice);
    let mut names = names.iter().filter_map(Value::as_str);
    names.any(|name| name.eq_ignore_ascii_case(wanted))
}

fn lacks_items(schema: &Value) -> bool {
    has_type(schema, "array") && schema.get("items").is_none()
}

pub(crate) fn array_without_items(spot: &Spot<'_>) -> Vec<Fault> {
    Fault::refused_if(lacks_items(spot.schema), "an array without `items`")
}

fn keywords(spot: &Spot<'_>) -> Vec<Fault> {
    if !spot.subset.is_picky() {
        return Vec::new();
    }
    let refused = spot
        .keywords()
        .filter(|it| holds(it).is_some() && !spot.subset.has(it));
    let faults = refused.map(|keyword| Fault::refused(format!("`{keyword}`")));
    faults.chain(array_without_items(spot)).collect()
}

fn reference_siblings(spot: &Spot<'_>) -> Vec<Fault> {
    let has_siblings =
        spot.schema.get("$ref").is_some() && spot.keywords().any(|it| !it.starts_with('$'));
    Fault::refused_if(
        has_siblings && !spot.subset.ref_siblings,
        "other keywords beside `$ref`",
    )
}

/// The patterns of a schema, for its value or for its keys.
fn pattern_sources(schema: &Value) -> impl Iterator<Item = &str> {
    let keys = schema["patternProperties"]
        .as_object()
        .into_iter()
        .flatten();
    let own = schema["pattern"].as_str();
    own.into_iter()
        .chain(keys.map(|(source, _)| source.as_str()))
}

fn patterns(spot: &Spot<'_>) -> Vec<Fault> {
    // A reader that passes over a pattern has no quarrel with it.
    if !spot.subset.has("pattern") || spot.subset.reads_narrowly {
        return Vec::new();
    }
    let is_taken = |source: &str| {
        let spelling = Pattern::new(source).map(|pattern| (spot.subset.spell)(&pattern));
        spelling == Ok(Spelling::Exact(source.to_owned()))
    };
    let refused = pattern_sources(spot.schema).filter(|source| !is_taken(source));
    refused
        .map(|source| Fault::refused(format!("the pattern {}", quote(source))))
        .collect()
}

/// The fault of a member or a key, which `test` picks the rule for.
fn text_fault(
    spot: &Spot<'_>,
    what: &str,
    text: &str,
    test: fn(&Subset) -> fn(&str) -> bool,
) -> Option<Fault> {
    let what = || format!("the {what} {}", quote(text));
    if !test(spot.subset)(text) {
        return Some(Fault::refused(what()));
    }
    let is_doubted = !test(spot.stricter?)(text);
    is_doubted.then(|| Fault::doubted(what() + " in strict mode"))
}

fn members(spot: &Spot<'_>) -> Vec<Fault> {
    let listed = spot.schema["enum"].as_array().into_iter().flatten();
    let texts = listed
        .chain(spot.schema.get("const"))
        .filter_map(Value::as_str);
    let fault = |text| text_fault(spot, "enum member", text, |subset| subset.takes_member);
    texts.filter_map(fault).collect()
}

fn keys(spot: &Spot<'_>) -> Vec<Fault> {
    let doubts = spot
        .dialect
        .provider()
        .rules
        .doubts_key
        .unwrap_or(|_| false);
    let fault = |(name, _): (&String, _)| {
        let doubt = || Fault::doubted(format!("the property name {}", quote(name)));
        text_fault(spot, "property name", name, |subset| subset.takes_key)
            .or_else(|| doubts(name).then(doubt))
    };
    let properties = spot.schema["properties"].as_object().into_iter().flatten();
    properties.filter_map(fault).collect()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    let names = schema["required"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str)
}

fn strict_object(spot: &Spot<'_>) -> Vec<Fault> {
    let Some(properties) = spot.schema["properties"]
        .as_object()
        .filter(|_| spot.subset.closed)
    else {
        return Vec::new();
    };
    let is_open = spot.schema["additionalProperties"] != false;
    let required: HashSet<_> = required(spot.schema).collect();
    let has_optional = properties
        .keys()
        .any(|name| !required.contains(name.as_str()));
    let faults = [
        Fault::refused_if(
            is_open,
            "a strict object without \"additionalProperties\": false",
        ),
        Fault::refused_if(
            has_optional && spot.subset.all_required,
            "an optional property in strict mode",
        ),
    ];
    faults.concat()
}

/// The names that an object requires and does not declare. Without a `type`, it only adds a rule
/// to another.
pub(crate) fn undeclared(schema: &Value) -> impl Iterator<Item = &str> {
    let properties = schema.get("type").and(schema["properties"].as_object());
    required(schema).filter(move |name| properties.is_some_and(|all| !all.contains_key(*name)))
}
