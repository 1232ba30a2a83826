//! A derived value as the JSON that would be sent for it, from the JSON of its fields.

use serde_json::Value;

use crate::shape::derived::Tagging;

/// An object from its fields. A field without a name is flattened.
pub fn encode_object(fields: &mut [(Option<&str>, Option<Value>)]) -> Option<Value> {
    let mut map = serde_json::Map::new();
    for (name, value) in fields {
        let unknown = || name.map(|_| crate::shape::derived::UNKNOWN.into());
        match (*name, value.take().or_else(unknown)?) {
            (Some(name), value) => drop(map.insert(name.to_owned(), value)),
            (None, Value::Object(entries)) => map.extend(entries),
            (None, Value::String(variant)) => drop(map.insert(variant, Value::Null)),
            (None, _) => {}
        }
    }
    Some(map.into())
}

pub fn encode_array(items: &mut [Option<Value>]) -> Option<Value> {
    items.iter_mut().map(Option::take).collect()
}

/// `content` is `None` for a unit variant.
pub fn encode_variant(
    tagging: Tagging<'_>,
    name: &str,
    content: Option<Option<Value>>,
) -> Option<Value> {
    let tag = |key| (Some(key), Some(Value::from(name)));
    match (tagging, content) {
        (Tagging::External, None) => Some(name.into()),
        (Tagging::External, Some(content)) => encode_object(&mut [(Some(name), content)]),
        (Tagging::Internal(key) | Tagging::Adjacent(key, _), None) => {
            encode_object(&mut [tag(key)])
        }
        (Tagging::Internal(key), Some(content)) => encode_object(&mut [tag(key), (None, content)]),
        (Tagging::Adjacent(key, inner), Some(content)) => {
            encode_object(&mut [tag(key), (Some(inner), content)])
        }
        (Tagging::Untagged, content) => content.unwrap_or(Some(Value::Null)),
    }
}
