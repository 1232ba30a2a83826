//! A tool's parameters in other forms than a schema. What is not understood is refused, as it
//! would otherwise pass for a tool that takes anything.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use super::WrittenTool;
use super::normalize::type_named;
use crate::export::is_extension;
use crate::issue::quote;
use crate::tools::dialect::rules::envelope::{INPUT_KEYS, is_schema, may_hold_parameters};
use crate::tools::dialect::rules::keywords::{KeywordValue, keyword_value};

/// Keys that hold parameters even when the entry also has a schema without properties.
const PLAIN_KEYS: [&str; 4] = ["arguments", "args", "params", "properties"];
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::String(text) => text.trim().is_empty(),
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
    }
}

/// Whether an input's schema may only be a placeholder.
pub(super) fn is_placeholder(input: &Value) -> bool {
    let is_blank = |(key, value): (&String, &Value)| match key.as_str() {
        "type" => value == "object",
        "properties" | "required" => is_empty(value),
        _ => false,
    };
    is_empty(input) || input.as_object().is_some_and(|it| it.iter().all(is_blank))
}

impl<'j> WrittenTool<'j> {
    /// Where the parameters seem to be, if the usual keys have none.
    pub fn stray_parameters(&self) -> impl Iterator<Item = (&'j str, &'j Value)> + use<'j> {
        let has_none = self.input().is_none_or(is_placeholder);
        let fields = self.fields.as_object().filter(|_| has_none);
        // A tool may really have no parameters, and say so, beside keys of its vendor's.
        let has_schema = self.input().is_some_and(|input| !is_empty(input));
        let all = fields.into_iter().flatten();
        all.map(|(key, value)| (key.as_str(), value))
            .filter(move |(key, _)| !has_schema || PLAIN_KEYS.contains(key))
            .filter(|(key, value)| {
                !INPUT_KEYS.contains(key) && !is_empty(value) && may_hold_parameters(key, value)
            })
    }

    /// The schema of the parameters, if there are any, or why they are not understood.
    pub(super) fn parameters(
        &self,
        corrections: &mut Vec<String>,
    ) -> Result<Option<Cow<'j, Value>>, String> {
        let mut stray = self.stray_parameters();
        if let Some((key, value)) = stray.next() {
            // With a second such key, or one named like `optional_args`, this key holds only some.
            let is_partial = stray.next().is_some() || key.to_lowercase().contains("optional");
            let key = quote(key);
            if value.get("properties").is_some() {
                return Err(format!(
                    "it has a schema under {key}; rename that to \"inputSchema\""
                ));
            }
            let schema = match value {
                _ if is_partial => None,
                Value::Array(list) => from_list(list),
                _ => value.as_object().and_then(|map| from_map(map, corrections)),
            };
            let advice = "write them as a JSON Schema under \"inputSchema\"";
            let refusal = || format!("the parameters under {key} are not understood; {advice}");
            return schema
                .map(|schema| Some(Cow::Owned(schema)))
                .ok_or_else(refusal);
        }
        let schema = match self.input() {
            None => return Ok(None),
            Some(Value::String(text)) => {
                let schema = serde_json::from_str(text).ok().filter(Value::is_object);
                corrections.push("the input schema is a string, and is read as JSON".into());
                Cow::Owned(schema.ok_or("its input schema is a string that holds no JSON object")?)
            }
            Some(schema) => Cow::Borrowed(schema),
        };
        let read = match &*schema {
            Value::Array(list) => from_list(list),
            Value::Object(map) if hides_parameters(map) => from_map(map, corrections),
            _ => return Ok(Some(schema)),
        };
        let refusal =
            "its parameters are not understood; list them under \"properties\" in a schema";
        Ok(Some(Cow::Owned(read.ok_or(refusal)?)))
    }
}

/// Whether a key of a root schema is not used as a keyword, though it may have a keyword's name.
fn is_stray(key: &str, value: &Value) -> bool {
    match keyword_value(key) {
        None => !key.starts_with('$') && !is_extension(key) && !value.is_null(),
        Some(KeywordValue::Parts | KeywordValue::Named) => false,
        Some(KeywordValue::Contents) => key == "items" && is_schema(value),
        Some(_) => !["const", "default", "dependentRequired"].contains(&key) && value.is_object(),
    }
}

/// Whether a root declares no properties, and has other keys that may be meant as such.
fn hides_parameters(root: &Map<String, Value>) -> bool {
    let declaring = ["$ref", "allOf", "anyOf", "oneOf"];
    let has_properties = root.get("properties").is_some_and(|it| !is_empty(it));
    if has_properties || declaring.iter().any(|keyword| root.contains_key(*keyword)) {
        return false;
    }
    let is_typed = root.get("type").is_some_and(Value::is_string);
    let may_be_parameter = |(key, value): (&String, &Value)| match value {
        _ if !is_stray(key, value) || ["example", "id"].contains(&key.as_str()) && is_typed => {
            false
        }
        Value::String(text) => !is_typed || type_named(text).is_some(),
        _ => !is_empty(value),
    };
    root.iter().any(may_be_parameter)
}

/// `{"city": {"type": "string"}}` or `{"city": "string"}`, perhaps among the root's own keywords.
fn from_map(map: &Map<String, Value>, corrections: &mut Vec<String>) -> Option<Value> {
    let (mut schema, mut properties) = (json!({"type": "object"}), Map::new());
    for (key, value) in map {
        let named = value.as_str().and_then(type_named);
        let is_roots_type =
            key == "type" && named.as_ref().is_some_and(|it| it["type"] == "object");
        match named {
            _ if is_roots_type => {}
            Some(parameter) => drop(properties.insert(key.clone(), parameter)),
            None if !is_stray(key, value) => schema[key] = value.clone(),
            None if is_schema(value) => drop(properties.insert(key.clone(), value.clone())),
            None => return None,
        }
    }
    // A lone object may as well be a wrapper around the whole schema.
    let may_be_wrapper =
        properties.len() == 1 && properties.values().all(|it| it.get("properties").is_some());
    if may_be_wrapper || properties.is_empty() {
        return None;
    }
    corrections
        .push("the parameters are not under \"properties\", and are read as if they were".into());
    schema["properties"] = properties.into();
    Some(schema)
}

/// `[{"name": "city", "type": "string"}]`. Where some say `required`, the others are optional;
/// otherwise all are required but those that say `optional` or have a default.
pub(super) fn from_list(list: &[Value]) -> Option<Value> {
    let marks_required = list.iter().any(|item| item["required"] == true);
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for item in list {
        let name = item["name"].as_str()?;
        let marked = item["required"]
            .as_bool()
            .or(item["optional"].as_bool().map(|it| !it));
        let is_required = marked.unwrap_or(!marks_required && item.get("default").is_none());
        required.extend(is_required.then_some(name));
        let mut schema = item["schema"].as_object().cloned().unwrap_or_default();
        for (key, value) in item.as_object()? {
            let keyword = match key.as_str() {
                "name" | "optional" | "schema" => continue,
                "required" if value.is_boolean() => continue,
                "desc" => "description",
                other => other,
            };
            schema.insert(keyword.to_owned(), value.clone());
        }
        if properties.insert(name.to_owned(), schema.into()).is_some() {
            return None;
        }
    }
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    Some(schema)
}
