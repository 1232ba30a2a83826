//! Output schemas under which an official client refuses a valid result.
//!
//! The clients check `structuredContent` against the listed schema. TypeScript's uses Ajv for draft
//! 7, and Python's uses `jsonschema` with Python's own patterns. We have checked the result before
//! they see it, so a rule that they misjudge is listed in the description, and lint names it.

use serde_json::Value;

use super::SUBSET;
use crate::export::{PatternSpelling, Subset};
use crate::issue::quote;
use crate::shape::{NodeKind, Pattern};
use crate::tools::dialect::rules::objection::{Objection, Subschema};

pub(super) static OUTPUT_SUBSET: Subset = Subset {
    honours: is_judged_rightly,
    accepts_key: |name| !INHERITED_NAMES.contains(&name),
    spell_pattern: |pattern| PatternSpelling::if_taken(pattern, suits_both_clients),
    items_span_tuples: true,
    ..SUBSET
};

/// Ajv takes less under these formats than we do: no `root@localhost`, and no `magnet:?xt=…`.
const STRICTER_FORMATS: [&str; 14] = [
    "byte",
    "duration",
    "email",
    "hostname",
    "iso-date-time",
    "iso-time",
    "json-pointer",
    "json-pointer-uri-fragment",
    "regex",
    "relative-json-pointer",
    "uri",
    "uri-reference",
    "uri-template",
    "url",
];

/// Every JavaScript object has these, so Ajv never finds such a property absent.
const INHERITED_NAMES: [&str; 12] = [
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

fn is_judged_rightly(keyword: &str, kind: &NodeKind) -> bool {
    match (keyword, kind) {
        ("multipleOf", NodeKind::Number(rules)) => {
            !rules.step.is_some_and(|step| is_inexact(step.to_f64()))
        }
        ("format", NodeKind::String(rules)) => {
            let format = rules.format.as_deref();
            !format.is_some_and(|format| STRICTER_FORMATS.contains(&format))
        }
        _ => true,
    }
}

/// The clients divide floats, and 19.99 / 0.01 is not whole. Halves and quarters are exact.
fn is_inexact(step: f64) -> bool {
    (step * 1024.0).fract() != 0.0
}

fn suits_both_clients(pattern: &Pattern) -> bool {
    pattern.is_portable() && !is_unknown_to_python(pattern.source())
}

/// Whether a pattern has syntax over which Python's `re` raises an error.
fn is_unknown_to_python(source: &str) -> bool {
    const SYNTAX: [&str; 6] = [r"\p{", r"\P{", r"\u{", r"\c", "(?<", "[^]"];
    let without_backslashes = source.replace(r"\\", "");
    SYNTAX.iter().any(|it| without_backslashes.contains(it))
}

/// The check for lint, and for an imported schema before it is listed as it was written.
pub(super) fn misjudged_rules(subschema: &Subschema<'_>) -> Vec<Objection> {
    let schema = subschema.schema;
    let mut found = Vec::new();
    if let Some(step) = schema["multipleOf"].as_f64().filter(|it| is_inexact(*it)) {
        found.push(format!("they judge `multipleOf` {step} by dividing floats"));
    }
    if let Some(format) = schema["format"].as_str()
        && STRICTER_FORMATS.contains(&format)
    {
        found.push(format!(
            "TypeScript's reads the format {} more narrowly",
            quote(format)
        ));
    }
    if schema["pattern"].as_str().is_some_and(is_unknown_to_python) {
        found.push("Python's cannot read this pattern".to_owned());
    }
    let required = schema["required"].as_array();
    for name in INHERITED_NAMES {
        let is_required = required.is_some_and(|all| all.iter().any(|it| it == name));
        if schema["properties"].get(name).is_some() && !is_required {
            found.push(format!(
                "TypeScript's finds {} in every object",
                quote(name)
            ));
        }
    }
    if limits_rest_alone(schema) {
        found.push("TypeScript's applies `items` to the `prefixItems` too".to_owned());
    }
    let objection = |cause| Objection::doubted(format!("a valid result in its clients: {cause}"));
    found.into_iter().map(objection).collect()
}

/// Whether `items` may refuse what `prefixItems` allows.
fn limits_rest_alone(schema: &Value) -> bool {
    let (Some(prefix), Some(items)) = (schema["prefixItems"].as_array(), schema.get("items"))
    else {
        return false;
    };
    let takes_any = *items == true || items.as_object().is_some_and(serde_json::Map::is_empty);
    let choices = items["anyOf"].as_array();
    let covers = |item| item == items || choices.is_some_and(|all| all.contains(item));
    !takes_any && !prefix.iter().all(covers)
}
