//! Corrects mistakes in a schema whose meaning is plain, before the schema is imported.

use serde_json::{Map, Value, json};

use super::parameters::from_list;
use crate::issue::{pointer_step, quote_value};
use crate::tools::dialect::rules::keywords::{KeywordValue, keyword_value};

/// No type's name is longer, which bounds how deep one nests.
const LONGEST_NAME: usize = 200;

/// Corrects `schema` in place, and gives a message for each correction.
pub(super) fn normalize(schema: &mut Value) -> Vec<String> {
    let mut corrections = Vec::new();
    normalize_schema(schema, "#", &mut corrections);
    corrections
}

/// The schema for a type's name as programming languages have it, such as `list[int]`.
pub(super) fn type_named(name: &str) -> Option<Value> {
    let name = (name.len() <= LONGEST_NAME).then(|| name.trim().to_ascii_lowercase())?;
    if let Some(item) = name.strip_suffix("[]") {
        return Some(json!({"type": "array", "items": type_named(item)?}));
    }
    if let Some((outer, inner)) = name.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        return match outer {
            "list" | "array" | "sequence" => type_named(&format!("{inner}[]")),
            "optional" => Some(json!({"anyOf": [type_named(inner)?, {"type": "null"}]})),
            "dict" => {
                let value = type_named(inner.strip_prefix("str,")?)?;
                Some(json!({"type": "object", "additionalProperties": value}))
            }
            _ => None,
        };
    }
    if name.contains('|') {
        return any_of(name.split('|'));
    }
    let standard = match name.as_str() {
        "any" => return Some(json!({})),
        "string" | "str" | "text" | "char" => "string",
        "integer" | "int" | "long" | "int32" | "int64" => "integer",
        "number" | "float" | "double" | "float32" | "float64" => "number",
        "boolean" | "bool" => "boolean",
        "object" | "dict" | "map" | "hashmap" => "object",
        "array" | "list" | "tuple" | "arraylist" => "array",
        "null" | "none" | "nonetype" => "null",
        _ => return None,
    };
    Some(json!({"type": standard}))
}

/// The schema for a value of any of the named types.
fn any_of<'n>(names: impl Iterator<Item = &'n str>) -> Option<Value> {
    let schemas: Vec<_> = names.map(type_named).collect::<Option<_>>()?;
    let is_bare = |schema: &Value| *schema == json!({"type": schema["type"]});
    Some(if schemas.iter().all(is_bare) {
        json!({"type": schemas.iter().map(|schema| schema["type"].clone()).collect::<Value>()})
    } else {
        json!({"anyOf": schemas})
    })
}

fn correction(written: &Value, place: &str, read: &Value) -> String {
    format!(
        "{} at {place} is read as {}",
        quote_value(written),
        quote_value(read)
    )
}

fn replace(value: &mut Value, read: Option<Value>, place: &str, corrections: &mut Vec<String>) {
    if let Some(read) = read {
        corrections.push(correction(value, place, &read));
        *value = read;
    }
}

fn normalize_schema(schema: &mut Value, place: &str, corrections: &mut Vec<String>) {
    let read = match &*schema {
        Value::String(name) => type_named(name),
        // PHP writes an empty object as `[]`.
        Value::Array(items) if items.is_empty() => Some(json!({})),
        _ => None,
    };
    replace(schema, read, place, corrections);
    let Value::Object(keywords) = schema else {
        return;
    };
    normalize_type(keywords, place, corrections);
    normalize_property_list(keywords, place, corrections);
    for (keyword, value) in keywords {
        let place = format!("{place}/{}", pointer_step(keyword));
        let read = normalized_value(keyword, value);
        replace(value, read, &place, corrections);
        match (keyword_value(keyword), value) {
            (Some(KeywordValue::Named), Value::Object(all)) if keyword != "dependencies" => {
                for (name, inner) in all {
                    normalize_schema(
                        inner,
                        &format!("{place}/{}", pointer_step(name)),
                        corrections,
                    );
                }
            }
            (Some(KeywordValue::Parts | KeywordValue::Contents), Value::Array(all))
                if !all.is_empty() =>
            {
                for (index, inner) in all.iter_mut().enumerate() {
                    normalize_schema(inner, &format!("{place}/{index}"), corrections);
                }
            }
            (Some(KeywordValue::Contents), inner) if keyword != "prefixItems" => {
                normalize_schema(inner, &place, corrections);
            }
            _ => {}
        }
    }
}

fn normalized_value(keyword: &str, value: &Value) -> Option<Value> {
    match (keyword, keyword_value(keyword)?, value) {
        (_, KeywordValue::Named, Value::Array(all)) if all.is_empty() => Some(json!({})),
        ("required", _, Value::Object(all)) if all.is_empty() => Some(json!([])),
        ("required" | "additionalProperties", _, Value::String(text))
        | (_, KeywordValue::Flag, Value::String(text))
            if text == "true" || text == "false" =>
        {
            Some(json!(text == "true"))
        }
        ("required", _, Value::String(name)) => Some(json!([name])),
        (_, KeywordValue::Number, Value::String(text)) => text.parse().ok().map(Value::Number),
        _ => None,
    }
}

fn normalize_type(keywords: &mut Map<String, Value>, place: &str, corrections: &mut Vec<String>) {
    let Some(written) = keywords.get("type") else {
        return;
    };
    let read = match written {
        Value::String(name) => type_named(name),
        Value::Array(names) => any_of(names.iter().map(|name| name.as_str().unwrap_or_default())),
        _ => None,
    };
    // Import takes the names in upper case too.
    let is_standard = |read: &Value| {
        read["type"]
            .to_string()
            .eq_ignore_ascii_case(&written.to_string())
    };
    let Some(read) = read.filter(|read| !is_standard(read)) else {
        return;
    };
    let mut added = read.as_object().cloned().unwrap_or_default();
    // What the name adds must not replace what the schema says itself.
    if added
        .keys()
        .any(|key| key != "type" && keywords.contains_key(key))
    {
        return;
    }
    corrections.push(correction(written, &format!("{place}/type"), &read));
    keywords.retain(|key, _| key != "type" || added.contains_key("type"));
    keywords.append(&mut added);
}

fn normalize_property_list(
    keywords: &mut Map<String, Value>,
    place: &str,
    corrections: &mut Vec<String>,
) {
    let list = keywords.get("properties").and_then(Value::as_array);
    let Some(mut read) = list
        .filter(|list| !list.is_empty())
        .and_then(|list| from_list(list))
    else {
        return;
    };
    corrections.push(format!(
        "the list at {place}/properties is read as an object, by its names"
    ));
    keywords.insert("properties".into(), read["properties"].take());
    if let Some(required) = read.get_mut("required") {
        keywords.entry("required").or_insert(required.take());
    }
}
