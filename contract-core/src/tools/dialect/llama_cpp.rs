//! The schemas that llama.cpp makes a grammar of. It fails a request over some keywords, drops the
//! whole grammar over others, and passes over the rest.

use contract_text::Plain;
use serde_json::{Value, json};

use crate::export::{Keywords, PatternSpelling, Recursion, Subset};
use crate::issue::quote;
use crate::shape::{JsonTypes, Length, Limit, NodeKind, Object, Pattern, StringRules};
use crate::tools::dialect::openai::chat_entry;
use crate::tools::dialect::rules::ListingRules;
use crate::tools::dialect::rules::objection::{Objection, Subschema};
use crate::tools::dialect::rules::patterns::{counts_to, has_other_escapes};

/// A grammar may repeat fewer than 2,000 rules, a few of which are its own.
const LARGEST_COUNT: u32 = 1990;
/// Integers are 64 bits wide, but a lone bound is counted up to in 32.
const WIDEST_BOUND: f64 = 9.2e18;
const FARTHEST_START: f64 = 1e9;
const FORMATS: &[&str] = &["date", "time", "date-time", "uuid"];

/// The schemas of typed answers, in llama.cpp and in Ollama.
pub(crate) const GRAMMAR: Subset = Subset {
    keywords: Keywords::Only(&[
        Keywords::REFERENCES,
        Keywords::STRING_LENGTHS,
        Keywords::ITEM_COUNTS,
        Keywords::INCLUSIVE_BOUNDS,
        Keywords::EXCLUSIVE_BOUNDS,
        &[
            "additionalProperties",
            "const",
            "format",
            "pattern",
            "prefixItems",
        ],
    ]),
    honours,
    formats: Some(FORMATS),
    spell_pattern,
    // Any `$ref` key is followed, be it in a constant, a default or `properties`.
    members: JsonTypes::STRING
        .or(JsonTypes::NUMBER)
        .or(JsonTypes::BOOLEAN)
        .or(JsonTypes::NULL),
    accepts_key: |key| key != "$ref",
    root_combinators: false,
    reads_narrowly: true,
    ..Subset::STANDARD
};

pub(super) static RULES: ListingRules = ListingRules {
    // All tools share one grammar, in which two definitions of one name would be one.
    subset: &Subset {
        recursion: Recursion::None,
        ..GRAMMAR
    },
    answers: Some(&GRAMMAR),
    input_checks: &[unreadable, counts, patterns],
    ..ListingRules::usual(|tool| {
        chat_entry(json!({
            "name": tool.name,
            "description": tool.description(),
            "parameters": tool.input,
        }))
    })
};

fn spell_pattern(pattern: &Pattern) -> PatternSpelling {
    match pattern.plain(LARGEST_COUNT) {
        Some(Plain {
            text,
            is_exact: true,
        }) => PatternSpelling::Exact(text),
        Some(Plain { text, .. }) => PatternSpelling::Narrower(text),
        None => PatternSpelling::None,
    }
}

fn honours(keyword: &str, kind: &NodeKind) -> bool {
    match (keyword, kind) {
        ("minLength" | "maxLength", NodeKind::String(rules)) => {
            let has_format = rules
                .format
                .as_deref()
                .is_some_and(|it| FORMATS.contains(&it));
            !has_pattern(rules) && !has_format && is_countable(keyword, rules.length)
        }
        ("format", NodeKind::String(rules)) => !has_pattern(rules),
        ("minItems" | "maxItems", NodeKind::Array(array)) => is_countable(keyword, array.length),
        ("prefixItems", NodeKind::Array(array)) => {
            [array.length.min, array.length.max] == [array.prefix.len(); 2]
        }
        ("minimum" | "exclusiveMinimum", NodeKind::Number(rules)) => {
            rules.integer && is_within(rules.min, -WIDEST_BOUND, FARTHEST_START)
        }
        ("maximum" | "exclusiveMaximum", NodeKind::Number(rules)) => {
            rules.integer && is_within(rules.max, -FARTHEST_START, WIDEST_BOUND)
        }
        ("additionalProperties", NodeKind::Object(object)) => can_tell_other_keys(object),
        _ => true,
    }
}

fn has_pattern(rules: &StringRules) -> bool {
    let pattern = rules.pattern.as_deref();
    pattern.is_some_and(|pattern| spell_pattern(pattern) != PatternSpelling::None)
}

/// A minimum above the maximum makes the server run out of memory.
fn is_countable(keyword: &str, length: Length) -> bool {
    let count = if keyword.starts_with("min") {
        length.min
    } else {
        length.max
    };
    length.min <= length.max && count <= LARGEST_COUNT as usize
}

fn is_within(limit: Option<Limit>, least: f64, most: f64) -> bool {
    let value = limit.map(|limit| limit.value.to_f64());
    value.is_some_and(|value| value.fract() == 0.0 && (least..=most).contains(&value))
}

/// llama.cpp's grammar for additional keys puts the letters of the declared keys in character
/// classes without escaping them, so some letters break it.
fn can_tell_other_keys(object: &Object) -> bool {
    let is_unsafe = |c: char| "]\\\"".contains(c) || c.is_control();
    let mut names = object.properties.iter().map(|property| &property.name);
    object.is_closed() || !names.any(|name| name.is_empty() || name.contains(is_unsafe))
}

fn unreadable(subschema: &Subschema<'_>) -> Vec<Objection> {
    let schema = subschema.schema;
    let is_boolean = schema.is_boolean() && !subschema.pointer.ends_with("/additionalProperties");
    let is_foreign = schema["$ref"]
        .as_str()
        .is_some_and(|it| !it.starts_with("#/"));
    let objections = [
        Objection::refused_if(is_boolean, "a boolean schema"),
        Objection::refused_if(is_foreign, "a `$ref` that does not start with `#/`"),
        Objection::refused_if(schema["enum"] == json!([]), "an empty `enum`"),
    ];
    objections.concat()
}

fn counts(subschema: &Subschema<'_>) -> Vec<Objection> {
    let mut objections = Vec::new();
    for pair in [["minLength", "maxLength"], ["minItems", "maxItems"]] {
        let [min, max] = pair.map(|keyword| subschema.schema.get(keyword).and_then(Value::as_u64));
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            objections.push(Objection::refused(format!(
                "`{}` above `{}`",
                pair[0], pair[1]
            )));
        } else if min.max(max) >= Some(2000) {
            objections.push(Objection::refused("a length of 2,000 or more"));
        }
    }
    objections
}

fn patterns(subschema: &Subschema<'_>) -> Vec<Objection> {
    let objection = |source: &str| {
        let pattern = Pattern::new(source).ok()?;
        let is_read = source.starts_with('^')
            && source.ends_with('$')
            && pattern.is_portable()
            && pattern.is_regular()
            && !counts_to(&pattern, 2000)
            && !has_other_escapes(source, "xunrt[]\\", "^$.()|{}*+?");
        (!is_read).then(|| Objection::refused(format!("or drop the pattern {}", quote(source))))
    };
    Vec::from_iter(subschema.schema["pattern"].as_str().and_then(objection))
}
