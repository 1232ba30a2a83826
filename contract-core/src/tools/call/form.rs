//! Writes a shape as the flat form that MCP's elicitation lets a client show to a person.

use serde_json::{Map, Value, json};

use crate::issue::quote;
use crate::shape::{Extra, Members, NodeKind, Shape};

/// The one field of a form for a value that is not an object.
pub(super) const WRAPPER: &str = "value";

const FORMATS: [&str; 4] = ["email", "uri", "date", "date-time"];
const BOUNDS: [&str; 6] = [
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
];
/// Constraints that a form cannot state. They go into the field's description, and the reply is
/// still checked against them.
const DESCRIBED_KEYWORDS: [&str; 5] = [
    "pattern",
    "format",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
];
/// An imported field that has only these keywords and bounds is shown as it was written.
const FIELD_KEYWORDS: [&str; 8] = [
    "type",
    "title",
    "description",
    "default",
    "enum",
    "enumNames",
    "oneOf",
    "items",
];

pub(super) struct FlatForm {
    pub schema: Value,
    /// Whether the value is no object, and so is asked for under the key `WRAPPER`.
    pub is_wrapped: bool,
}

impl FlatForm {
    pub fn of(shape: &Shape) -> Result<Self, String> {
        if shape.holds_secret() {
            return Err("it holds a secret, which must not pass through a client".into());
        }
        let (written, resolved) = (shape.node.cache.source.get(), shape.resolved());
        let NodeKind::Object(object) = resolved.kind() else {
            let field = field(shape, written).ok_or_else(|| not_a_field("it"))?;
            let schema =
                json!({"type": "object", "properties": {WRAPPER: field}, "required": [WRAPPER]});
            return Ok(Self {
                schema,
                is_wrapped: true,
            });
        };
        if matches!(object.extra, Extra::Entry(_)) && object.properties.is_empty() {
            return Err("it is a map, whose keys are not known".into());
        }
        let (mut fields, mut required) = (Map::new(), Vec::new());
        for property in &object.properties {
            let written = written.and_then(|schema| schema["properties"].get(&*property.name));
            let field = field(&property.shape, written)
                .ok_or_else(|| not_a_field(&quote(&property.name)))?;
            fields.insert(property.name.to_string(), field);
            required.extend(property.required.then_some(&*property.name));
        }
        let schema = json!({"type": "object", "properties": fields, "required": required});
        Ok(Self {
            schema,
            is_wrapped: false,
        })
    }
}

fn not_a_field(what: &str) -> String {
    format!(
        "{what} is not a string, a number, a boolean, a choice of strings or a list of such choices"
    )
}

fn field(shape: &Shape, written: Option<&Value>) -> Option<Value> {
    if let Some(written) = written.filter(|written| is_field(written)) {
        return Some(written.clone());
    }
    let resolved = shape.resolved();
    let exported = resolved.to_schema();
    let mut field = match resolved.kind() {
        NodeKind::Boolean => json!({"type": "boolean"}),
        NodeKind::String(_) => json!({"type": "string"}),
        NodeKind::Number(rules) if rules.integer => json!({"type": "integer"}),
        NodeKind::Number(_) => json!({"type": "number"}),
        NodeKind::Enum(members) => choices(members, "oneOf")?,
        NodeKind::Array(array) if array.prefix.is_empty() => match array.items.resolved().kind() {
            NodeKind::Enum(members) => {
                json!({"type": "array", "items": choices(members, "anyOf")?})
            }
            _ => return None,
        },
        _ => return None,
    };
    let mut description =
        Vec::from_iter(resolved.notes().description.as_deref().map(str::to_owned));
    for (keyword, value) in exported.as_object().into_iter().flatten() {
        let is_known_format = keyword == "format" && FORMATS.iter().any(|known| value == known);
        if is_known_format || BOUNDS.contains(&keyword.as_str()) {
            field[keyword] = value.clone();
        } else if DESCRIBED_KEYWORDS.contains(&keyword.as_str()) {
            description.push(format!("({keyword}: {value})"));
        }
    }
    if !description.is_empty() {
        field["description"] = description.join(" ").into();
    }
    if let Some(default) = resolved
        .valid_default()
        .filter(|default| !default.is_null())
    {
        field["default"] = default.clone();
    }
    Some(field)
}

/// An enum as a choice. If its members have descriptions, the choices are listed under
/// `options_keyword`, with those descriptions as their titles.
fn choices(members: &Members, options_keyword: &str) -> Option<Value> {
    let entries = members.entries().filter(|(value, _)| !value.is_null());
    let (values, titles): (Vec<_>, Vec<_>) = entries.unzip();
    if values.is_empty() || !values.iter().all(Value::is_string) {
        return None;
    }
    if titles.iter().all(Option::is_none) {
        return Some(json!({"type": "string", "enum": values}));
    }
    let options = values.iter().zip(&titles).map(
        |(value, title)| json!({"const": value, "title": title.as_deref().or(value.as_str())}),
    );
    Some(json!({"type": "string", options_keyword: options.collect::<Value>()}))
}

/// Whether an imported schema is already a valid field of a form.
fn is_field(schema: &Value) -> bool {
    let is_known = |key: &String| {
        FIELD_KEYWORDS
            .iter()
            .chain(&BOUNDS)
            .any(|known| key == known)
    };
    let all = |list: &Value, holds: fn(&Value) -> bool| {
        list.as_array().is_some_and(|list| list.iter().all(holds))
    };
    let is_option = |option: &Value| option["const"].is_string() && option["title"].is_string();
    let has_no_choice = schema.get("enum").or(schema.get("oneOf")).is_none();
    let is_choice = |schema: &Value, options_keyword| {
        all(&schema["enum"], Value::is_string) || all(&schema[options_keyword], is_option)
    };
    schema
        .as_object()
        .is_some_and(|keywords| keywords.keys().all(is_known))
        && schema.get("default") != Some(&Value::Null)
        && match schema["type"].as_str() {
            Some("string") => has_no_choice || is_choice(schema, "oneOf"),
            Some("number" | "integer" | "boolean") => has_no_choice,
            Some("array") => is_choice(&schema["items"], "anyOf"),
            _ => false,
        }
}
