//! Keeps a serde alias from escaping its field's rules.
//!
//! A schema does not list aliases, and an adopted tool cannot be asked for its own without running
//! it. So any undeclared key may be an alias of a property that is absent. If its value would break
//! that property's rules, the tool must not get it. A key that looks like the property's name is
//! refused. Any other is skipped, since hosts add keys of their own. That may cost a valid alias of
//! another property, so it is done only for a rule that serde does not check itself.

use std::collections::HashMap;

use serde_json::Value;

use crate::decode::{Decoded, Input, Options, undeclared_keys};
use crate::issue::Invalid;
use crate::shape::{Assertion, JsonTypes, Length, Node, NodeKind, Place, Property, Shape};

pub(super) fn hold_to_rules(
    shape: &Shape,
    decoded: &mut Decoded<Value>,
    options: &Options,
) -> Result<(), Invalid> {
    let (mut renamed, mut ruled) = (Vec::new(), HashMap::new());
    let mut has_rules = |shape: &Shape| {
        let known = ruled.entry(shape.id());
        *known.or_insert_with(|| shape.has_node(asks_more_than_its_type))
    };
    for path in std::mem::take(&mut decoded.undeclared) {
        let Some((pointer, place, key)) = path.locate_key(shape) else {
            continue;
        };
        let Some(Value::Object(object)) = decoded.value.pointer_mut(&pointer) else {
            continue;
        };
        let Some(value) = object.get(&key) else {
            continue;
        };
        let candidates: Vec<&Property> = (place.objects())
            .flat_map(|object| &object.properties)
            .filter(|property| !object.contains_key(&*property.name))
            .collect();
        let (similar, others): (Vec<&Property>, Vec<&Property>) = candidates
            .into_iter()
            .partition(|property| is_similar(&key, &property.name));
        let has_its_type = |it: &&Property| it.shape.types().has(JsonTypes::of(value));
        if let Some(property) = similar.iter().find(|it| would_escape(value, &it.shape)) {
            let value = object.remove(&key).unwrap_or_default();
            renamed.push((pointer, property.name.to_string(), value));
            decoded.ignored.push(path);
        } else if !similar.iter().any(has_its_type)
            && (others.iter()).any(|it| has_rules(&it.shape) && would_escape(value, &it.shape))
        {
            object.remove(&key);
            decoded.ignored.push(path);
        } else {
            decoded.undeclared.push(path);
        }
    }
    if renamed.is_empty() {
        return Ok(());
    }
    // The refusal is the one that the value would get under the property's own name.
    let mut as_meant = decoded.value.clone();
    for (pointer, name, value) in renamed {
        if let Some(Value::Object(object)) = as_meant.pointer_mut(&pointer) {
            object.insert(name, value);
        }
    }
    let checked = shape.decode_for_forwarding(Input::Value(&as_meant), options);
    checked.map(drop)
}

/// Whether serde can read a value of the node's Rust type that the node refuses.
fn asks_more_than_its_type(node: &Node) -> bool {
    let is_narrowed = node.layout.is_some();
    let is_all_of = |it: &Assertion| matches!(it, Assertion::All(_));
    let has_own_rule = match &node.kind {
        NodeKind::Number(rules) => {
            let is_limited = match node.integer_type {
                Some(integer_type) => !integer_type.is_within(rules),
                None => rules.min.is_some() || rules.max.is_some(),
            };
            is_limited || rules.step.is_some()
        }
        NodeKind::String(rules) => {
            // No attribute of schemars, garde or validator gives these: a type that parses them does.
            let is_parsed = matches!(rules.format.as_deref(), Some("date-time" | "date" | "uuid"));
            let is_only_parsed =
                is_parsed && rules.length == Length::ANY && rules.pattern.is_none();
            !(rules.is_free() || is_only_parsed)
        }
        NodeKind::Array(rules) => rules.prefix.is_empty() && rules.length != Length::ANY,
        NodeKind::Object(object) => object.count != Length::ANY || object.names.is_some(),
        _ => false,
    };
    has_own_rule || is_narrowed || !node.also.iter().all(is_all_of)
}

/// Whether serde might read `value` for a field of this shape, though it breaks the shape's rules.
fn would_escape(value: &Value, shape: &Shape) -> bool {
    let is_left_to_serde = Place::of(shape).shapes().all(|shape| {
        use NodeKind::{Enum, Link, Null, Union};
        // serde knows nothing of the members that `narrow` has listed.
        matches!(shape.kind(), Enum(_) | Null | Union(_) | Link(_)) && shape.node.layout.is_none()
    });
    if is_left_to_serde {
        return false;
    }
    // A `deserialize_with` function may take a number in quotes.
    let unquoted: Option<Value> = value.as_str().and_then(|text| text.parse().ok());
    let options = Options::EXACT.allow_lookalikes();
    // An undeclared key further in may be an alias too.
    let is_clean =
        |value: &Value| undeclared_keys(shape, value, &options).is_ok_and(|it| it.is_empty());
    let mut readings = [value].into_iter().chain(&unquoted);
    readings.any(|value| shape.types().has(JsonTypes::of(value)) && !is_clean(value))
}

/// Whether one name is short for the other, as `mins` is for `minutes` and `max` for `max_results`.
fn is_similar(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    let is_short_for = |short: &str, long: &str| {
        let mut letters = long.chars();
        let starts_alike = short.chars().next() == long.chars().next();
        (starts_alike && short.chars().all(|c| letters.any(|letter| letter == c)))
            || long.split(['_', '-']).any(|word| word == short)
    };
    is_short_for(&one, &other) || is_short_for(&other, &one)
}
