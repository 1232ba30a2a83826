//! MCP's `x-mcp-header`, by which a client repeats an argument in an HTTP header.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::issue::{pointer_step, quote};
use crate::shape::{NodeKind, Property, ShapeError};
use crate::tools::catalog::{CatalogError, Definition};

pub(crate) const HEADER_KEY: &str = "x-mcp-header";

/// Why clients would drop a tool over the header that this property's schema names.
pub(crate) fn header_fault(schema: &Value) -> Option<&'static str> {
    let name = schema.get(HEADER_KEY)?.as_str().unwrap_or_default();
    if !is_header_name(name) {
        Some("is not the name of an HTTP header")
    } else if !matches!(
        schema["type"].as_str(),
        Some("string" | "integer" | "boolean")
    ) {
        Some("is only for a string, an integer or a boolean that is not nullable")
    } else {
        None
    }
}

/// The HTTP headers that repeat parts of a JSON-RPC message, from revision 2026-07-28 on.
/// `input_schema` is that of the tool which the message calls.
#[must_use]
pub fn mcp_headers(message: &Value, input_schema: &Value) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (name, value) in [
        ("mcp-method", &message["method"]),
        ("mcp-name", &message["params"]["name"]),
    ] {
        headers.extend(
            value
                .as_str()
                .map(|value| (name.to_owned(), header_value(value))),
        );
    }
    add_parameters(input_schema, &message["params"]["arguments"], &mut headers);
    headers
}

/// Adds a header for each argument whose schema names one.
fn add_parameters(schema: &Value, value: &Value, headers: &mut Vec<(String, String)>) {
    if let Value::Object(members) = value {
        for (key, value) in members {
            add_parameters(&schema["properties"][key], value, headers);
        }
    }
    let Some(name) = schema[HEADER_KEY]
        .as_str()
        .filter(|name| is_header_name(name))
    else {
        return;
    };
    let text = match value {
        Value::String(text) => header_value(text),
        Value::Bool(flag) => flag.to_string(),
        // An integer may have been written as `5.0`.
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::Null | Value::Array(_) | Value::Object(_) => return,
    };
    headers.push((format!("mcp-param-{name}"), text));
}

/// MCP writes a value in Base64 if a header could not carry it unchanged.
fn header_value(text: &str) -> String {
    let is_plain = text.trim() == text
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && !text.starts_with("=?base64?");
    if is_plain {
        return text.to_owned();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}

fn is_header_name(name: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !name.is_empty() && name.chars().all(is_in_token)
}

fn header_of(property: &Property) -> Option<&str> {
    let mut extensions = property.shape.notes().extensions.iter();
    extensions.find(|(key, _)| key == HEADER_KEY)?.1.as_str()
}

impl Definition {
    /// Asks MCP clients to repeat the argument `property` in the HTTP header `Mcp-Param-{header}`,
    /// so that a proxy can route by it.
    ///
    /// ```
    /// use contract_core::{Definition, Shape};
    ///
    /// let input = Shape::object([("region", Shape::string())]);
    /// let query = Definition::new("query", "Runs a query.", input).with_header("region", "Region")?;
    /// assert_eq!(query.input().to_schema()["properties"]["region"]["x-mcp-header"], "Region");
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If the input has no such property, if it is not a string, integer or boolean, or if
    /// `header` is no header's name or is taken by another property.
    pub fn with_header(self, property: &str, header: &str) -> Result<Self, CatalogError> {
        let place = format!("#/properties/{}", pointer_step(property));
        let refuse = |cause: &str| CatalogError::Schema {
            tool: self.name.clone(),
            cause: ShapeError::new(HEADER_KEY, &place, format!("({}) {cause}", quote(header))),
        };
        let input = self.input().resolved();
        let mut object = match input.kind() {
            NodeKind::Object(object) => object.clone(),
            _ => return Err(refuse("needs an input that is one object")),
        };
        let mut others = object
            .properties
            .iter()
            .filter(|other| *other.name != *property);
        if others.any(|other| header_of(other).is_some_and(|it| it.eq_ignore_ascii_case(header))) {
            return Err(refuse("is the header of another property"));
        }
        let marked = object
            .properties
            .iter_mut()
            .find(|it| *it.name == *property);
        let marked = marked.ok_or_else(|| refuse("is for a property that the input lacks"))?;
        marked.shape = marked.shape.clone().edit(|node| {
            let extensions = &mut node.notes.extensions;
            extensions.retain(|(key, _)| key != HEADER_KEY);
            extensions.push((HEADER_KEY.to_owned(), header.into()));
        });
        if let Some(fault) = header_fault(&marked.shape.to_schema()) {
            return Err(refuse(fault));
        }
        Ok(self.with_input(input.edit(|node| node.kind = NodeKind::Object(object))))
    }
}
