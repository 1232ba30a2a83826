//! JSON Schema's keywords, for what reads a schema as it was written.

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeywordValue {
    /// A schema or an array of them, for the same value.
    Parts,
    /// A schema or an array of them, for the items, entries or keys of the value.
    Contents,
    /// An object of schemas.
    Named,
    Count,
    Number,
    Text,
    Flag,
    List,
    /// Anything, null included.
    Value,
}

/// `None` for a key that is no keyword.
#[allow(clippy::match_same_arms, reason = "each arm is one family of keywords")]
pub(crate) fn keyword_value(keyword: &str) -> Option<KeywordValue> {
    Some(match keyword {
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => KeywordValue::Parts,
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
            KeywordValue::Contents
        }
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" => {
            KeywordValue::Contents
        }
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
            KeywordValue::Named
        }
        "$defs" | "definitions" => KeywordValue::Named,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains" => {
            KeywordValue::Count
        }
        "minProperties" | "maxProperties" => KeywordValue::Count,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            KeywordValue::Number
        }
        "$ref" | "title" | "description" | "pattern" | "format" => KeywordValue::Text,
        "contentEncoding" | "contentMediaType" => KeywordValue::Text,
        "uniqueItems" | "deprecated" | "writeOnly" => KeywordValue::Flag,
        "required" | "enum" | "examples" => KeywordValue::List,
        "type" | "const" | "default" | "dependentRequired" => KeywordValue::Value,
        _ => return None,
    })
}
