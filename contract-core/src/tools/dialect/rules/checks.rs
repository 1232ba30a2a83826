//! The rules that several providers have.

use std::collections::HashSet;

use serde_json::Value;

use super::keywords::keyword_value;
use super::objection::{Objection, SchemaCheck, Subschema};
use crate::export::{PatternSpelling, Subset};
use crate::issue::quote;
use crate::shape::Pattern;

/// What follows from a provider's [`Subset`].
pub(super) const OF_SUBSETS: &[SchemaCheck] = &[
    keywords,
    reference_siblings,
    patterns,
    members,
    keys,
    strict_object,
];

pub(super) fn root_without_type(subschema: &Subschema<'_>) -> Vec<Objection> {
    let name = subschema.schema["type"].as_str().unwrap_or_default();
    let is_refused = subschema.is_root() && !name.eq_ignore_ascii_case("object");
    Objection::refused_if(is_refused, "an input whose root lacks \"type\": \"object\"")
}

pub(crate) fn root_combinators(subschema: &Subschema<'_>) -> Vec<Objection> {
    let combinators = ["anyOf", "oneOf", "allOf", "enum", "const", "not"].into_iter();
    let used = combinators
        .filter(|keyword| subschema.is_root() && subschema.schema.get(keyword).is_some());
    used.map(|keyword| Objection::refused(format!("`{keyword}` at the root")))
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

pub(crate) fn array_without_items(subschema: &Subschema<'_>) -> Vec<Objection> {
    Objection::refused_if(lacks_items(subschema.schema), "an array without `items`")
}

fn keywords(subschema: &Subschema<'_>) -> Vec<Objection> {
    if !subschema.subset.refuses_unknown_keywords() {
        return Vec::new();
    }
    let refused = subschema
        .keywords()
        .filter(|it| keyword_value(it).is_some() && !subschema.subset.has(it));
    let objections = refused.map(|keyword| Objection::refused(format!("`{keyword}`")));
    objections.chain(array_without_items(subschema)).collect()
}

fn reference_siblings(subschema: &Subschema<'_>) -> Vec<Objection> {
    let has_siblings = subschema.schema.get("$ref").is_some()
        && subschema.keywords().any(|it| !it.starts_with('$'));
    Objection::refused_if(
        has_siblings && !subschema.subset.ref_siblings,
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

fn patterns(subschema: &Subschema<'_>) -> Vec<Objection> {
    // A reader that passes over a pattern has no quarrel with it.
    if !subschema.subset.has("pattern") || subschema.subset.reads_narrowly {
        return Vec::new();
    }
    let is_taken = |source: &str| {
        let spelling =
            Pattern::new(source).map(|pattern| (subschema.subset.spell_pattern)(&pattern));
        spelling == Ok(PatternSpelling::Exact(source.to_owned()))
    };
    let refused = pattern_sources(subschema.schema).filter(|source| !is_taken(source));
    refused
        .map(|source| Objection::refused(format!("the pattern {}", quote(source))))
        .collect()
}

/// The objection to an enum member or a property name. `test` picks the subset's rule for it.
fn text_objection(
    subschema: &Subschema<'_>,
    what: &str,
    text: &str,
    test: fn(&Subset) -> fn(&str) -> bool,
) -> Option<Objection> {
    let what = || format!("the {what} {}", quote(text));
    if !test(subschema.subset)(text) {
        return Some(Objection::refused(what()));
    }
    let is_doubted = !test(subschema.stricter?)(text);
    is_doubted.then(|| Objection::doubted(what() + " in strict mode"))
}

fn members(subschema: &Subschema<'_>) -> Vec<Objection> {
    let listed = subschema.schema["enum"].as_array().into_iter().flatten();
    let texts = listed
        .chain(subschema.schema.get("const"))
        .filter_map(Value::as_str);
    let objection = |text| {
        text_objection(subschema, "enum member", text, |subset| {
            subset.accepts_member
        })
    };
    texts.filter_map(objection).collect()
}

fn keys(subschema: &Subschema<'_>) -> Vec<Objection> {
    let doubts = subschema
        .dialect
        .rules()
        .may_refuse_key
        .unwrap_or(|_| false);
    let objection = |(name, _): (&String, _)| {
        let doubt = || Objection::doubted(format!("the property name {}", quote(name)));
        text_objection(subschema, "property name", name, |subset| {
            subset.accepts_key
        })
        .or_else(|| doubts(name).then(doubt))
    };
    let properties = subschema.schema["properties"]
        .as_object()
        .into_iter()
        .flatten();
    properties.filter_map(objection).collect()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    let names = schema["required"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str)
}

fn strict_object(subschema: &Subschema<'_>) -> Vec<Objection> {
    let Some(properties) = subschema.schema["properties"]
        .as_object()
        .filter(|_| subschema.subset.closed)
    else {
        return Vec::new();
    };
    let is_open = subschema.schema["additionalProperties"] != false;
    let required: HashSet<_> = required(subschema.schema).collect();
    let has_optional = properties
        .keys()
        .any(|name| !required.contains(name.as_str()));
    let objections = [
        Objection::refused_if(
            is_open,
            "a strict object without \"additionalProperties\": false",
        ),
        Objection::refused_if(
            has_optional && subschema.subset.all_required,
            "an optional property in strict mode",
        ),
    ];
    objections.concat()
}

/// The names that an object requires and does not declare. Without a `type`, it only adds a rule
/// to another.
pub(crate) fn undeclared(schema: &Value) -> impl Iterator<Item = &str> {
    let properties = schema.get("type").and(schema["properties"].as_object());
    required(schema).filter(move |name| properties.is_some_and(|all| !all.contains_key(*name)))
}
