//! JSON Schema's keywords, for what reads a schema as it was written.

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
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
pub(crate) fn holds(keyword: &str) -> Option<Holds> {
    Some(match keyword {
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Holds::Parts,
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
            Holds::Contents
        }
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" => Holds::Contents,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => Holds::Named,
        "$defs" | "definitions" => Holds::Named,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains" => {
            Holds::Count
        }
        "minProperties" | "maxProperties" => Holds::Count,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Holds::Number
        }
        "$ref" | "title" | "description" | "pattern" | "format" => Holds::Text,
        "contentEncoding" | "contentMediaType" => Holds::Text,
        "uniqueItems" | "deprecated" => Holds::Flag,
        "required" | "enum" | "examples" => Holds::List,
        "type" | "const" | "default" | "dependentRequired" => Holds::Value,
        _ => return None,
    })
}
