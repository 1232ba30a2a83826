//! Takes out of a schema what cannot be enforced, so that the rest still is.
//!
//! Each step must make the schema wider, or a valid call would be refused. So a fault inside a
//! `not` costs the whole `not`, and a `oneOf` with a fault in a branch becomes an `anyOf`.

use contract_core::ShapeError;
use serde_json::Value;

use super::relax::{NAMED_SUBSCHEMAS, SUBSCHEMAS, one_of_to_any_of};

/// The keywords that mean something else once another is gone.
fn dependents_of(keyword: &str) -> &'static [&'static str] {
    match keyword {
        "properties" | "patternProperties" => &["additionalProperties"],
        "prefixItems" => &["items"],
        "if" => &["then", "else"],
        "contains" => &["minContains", "maxContains"],
        _ => &[],
    }
}

/// Removes the part of `schema` that `fault` names. `None` if there is no such part.
pub fn remove_fault(schema: &mut Value, fault: &ShapeError) -> Option<()> {
    let steps = fault.place().strip_prefix('#')?.split('/').skip(1);
    let mut path: Vec<_> = steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect();
    path.extend(Some(fault.keyword().to_owned()).filter(|keyword| !keyword.is_empty()));
    let is_definition = matches!(path.first()?.as_str(), "$defs" | "definitions");
    let is_shared = is_definition || refers_to(schema, fault.place());
    remove(schema, &path)?;
    if is_shared {
        widen_references(schema);
    }
    Some(())
}

/// Whether any `$ref` leads to `place`, or to a schema around it.
fn refers_to(schema: &Value, place: &str) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(|item| refers_to(item, place)),
        Value::Object(members) => members.iter().any(|(key, value)| match value {
            Value::String(target) if key == "$ref" => place.starts_with(target),
            _ => refers_to(value, place),
        }),
        _ => false,
    }
}

fn remove(schema: &mut Value, path: &[String]) -> Option<()> {
    let Some((keyword, rest)) = path.split_first() else {
        return (std::mem::replace(schema, true.into()) != true).then_some(());
    };
    let members = schema.as_object_mut()?;
    let has_subschemas = SUBSCHEMAS.contains(&&**keyword) || NAMED_SUBSCHEMAS.contains(&&**keyword);
    let value = members.get_mut(keyword)?;
    match rest.split_first() {
        Some((step, deeper)) if has_subschemas && keyword != "contains" => match value {
            Value::Array(schemas) => remove(schemas.get_mut(step.parse::<usize>().ok()?)?, deeper)?,
            _ if NAMED_SUBSCHEMAS.contains(&&**keyword) => remove(value.get_mut(step)?, deeper)?,
            _ => remove(value, rest)?,
        },
        _ => members.retain(|key, _| key != keyword && !dependents_of(keyword).contains(&&**key)),
    }
    if keyword == "oneOf" {
        one_of_to_any_of(members);
    }
    // What was removed may have been all that evaluated a property or an item.
    members.retain(|key, _| !key.starts_with("unevaluated"));
    Some(())
}

/// The target of a `$ref` has become wider, which narrows the schema wherever it is counted or negated.
fn widen_references(schema: &mut Value) {
    let refers = |value: &Value| value.to_string().contains("\"$ref\"");
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(widen_references),
        Value::Object(members) => {
            for keyword in ["not", "if", "contains"] {
                if members.get(keyword).is_some_and(refers) {
                    members.retain(|key, _| {
                        key != keyword && !dependents_of(keyword).contains(&&**key)
                    });
                }
            }
            if members.get("oneOf").is_some_and(refers) {
                one_of_to_any_of(members);
            }
            members.retain(|key, _| !key.starts_with("unevaluated"));
            for (keyword, value) in members {
                match value {
                    Value::Object(named) if NAMED_SUBSCHEMAS.contains(&&**keyword) => {
                        named.values_mut().for_each(widen_references);
                    }
                    _ if SUBSCHEMAS.contains(&&**keyword) => widen_references(value),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
