//! The JSON that stands for typed arguments, for a person to approve.
//!
//! Neither source will do alone. What was sent lacks the defaults that a function computes, and
//! has the keys that were skipped. What the type encodes cannot tell an absent `Option` from null,
//! has a set in any order, and lacks the parts whose wire form it does not know.
//!
//! Decoding the shown value must give the same arguments again. So inside an untagged enum, where
//! a filled default or a dropped key would let another variant fit, the keys stay as they were sent.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::decode::{Input, Options};
use crate::issue::Path;
use crate::shape::derived::{UNKNOWN, has_unknown};
use crate::shape::{JsonTypes, NodeKind, Place, Shape, canonical, pointer_key};

/// Arguments as they were sent, owned.
pub(crate) enum SentArgs {
    Text(String),
    Value(Value),
}

impl From<Input<'_>> for SentArgs {
    fn from(input: Input<'_>) -> Self {
        match input {
            Input::Text(text) => Self::Text(text.to_owned()),
            Input::Value(value) => Self::Value(value.clone()),
            Input::Withheld(_) => Self::Value(Value::Null),
        }
    }
}

impl SentArgs {
    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::Text(text),
            Self::Value(value) => Input::Value(value),
        }
    }

    /// `encoded` is the decoded value as JSON, if its type can say.
    pub fn shown(
        &self,
        shape: &Shape,
        options: &Options,
        encoded: Option<Value>,
        ignored: &[Path],
    ) -> Value {
        // The type has taken this input, so its shape refuses it only where the two disagree.
        let Ok(whole) = shape.repaired(self.input(), options) else {
            let encoded = encoded.filter(|encoded| !has_unknown(encoded));
            return encoded.unwrap_or_else(|| match self {
                Self::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| (**text).into()),
                Self::Value(value) => value.clone(),
            });
        };
        let mut sent = whole.clone();
        remove(&mut sent, ignored);
        let encoded = encoded.unwrap_or_else(|| UNKNOWN.into());
        reconciled(&Place::of(shape), encoded, sent, &whole)
    }
}

fn remove(value: &mut Value, paths: &[Path]) {
    let mut by_parent = HashMap::<_, HashSet<_>>::new();
    for pointer in paths.iter().map(Path::to_string) {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        let keys = by_parent.entry(parent.to_owned()).or_default();
        keys.insert(pointer_key(key));
    }
    for (parent, keys) in by_parent {
        if let Some(Value::Object(entries)) = value.pointer_mut(&parent) {
            entries.retain(|key, _| !keys.contains(key));
        }
    }
}

/// `encoded`, with keys in the order of `sent` and without nulls for unsent keys. `whole` is `sent`
/// with its skipped keys.
fn reconciled(place: &Place, encoded: Value, sent: Value, whole: &Value) -> Value {
    let shown = match (encoded, sent) {
        (encoded, sent) if encoded == UNKNOWN => return filled(place, sent, whole),
        (Value::Object(mut encoded), Value::Object(sent)) => {
            let mut shown = Map::new();
            for (key, sent) in sent {
                if let Some(value) = encoded.get_mut(&key) {
                    let value = reconciled(&place.entry(&key), value.take(), sent, &whole[&key]);
                    shown.insert(key, value);
                }
            }
            // `take` above left null for the keys that were sent, so only defaults remain.
            for (key, value) in encoded.into_iter().filter(|(_, value)| !value.is_null()) {
                let default = sendable_default(&place.entry(&key), value);
                shown.extend(default.map(|default| (key, default)));
            }
            shown.into()
        }
        (Value::Array(mut items), Value::Array(sent)) if items.len() == sent.len() => {
            if is_set(place) && items != sent {
                items = in_order_of(&place.item(0), &sent, items);
            }
            let pairs = items.into_iter().zip(sent).enumerate();
            pairs
                .map(|(at, (item, sent))| reconciled(&place.item(at), item, sent, &whole[at]))
                .collect()
        }
        // `2` is `2.0`, and stays as it was written.
        (Value::Number(number), Value::Number(sent))
            if number.is_f64() && is_exactly(&sent, number.as_f64()) =>
        {
            sent.into()
        }
        (encoded, _) => encoded,
    };
    let branches = taking_branches(place, &shown);
    if branches.is_empty() {
        return shown;
    }
    let as_sent = with_integers_of(&shown, whole.clone());
    if branches == taking_branches(place, &as_sent) {
        shown
    } else {
        as_sent
    }
}

/// `sent` with `0` in place of `0.0` wherever the function gets an integer, as `shown` says.
fn with_integers_of(shown: &Value, sent: Value) -> Value {
    match sent {
        Value::Object(entries) => entries
            .into_iter()
            .map(|(key, value)| {
                let value = with_integers_of(&shown[&key], value);
                (key, value)
            })
            .collect(),
        Value::Array(items) => (0..)
            .zip(items)
            .map(|(at, item): (usize, _)| with_integers_of(&shown[at], item))
            .collect(),
        Value::Number(number) if !shown.is_f64() && shown.as_f64() == number.as_f64() => {
            shown.clone()
        }
        other => other,
    }
}

/// `sent` with the defaults that its shape knows, for a value that its type cannot encode.
fn filled(place: &Place, sent: Value, whole: &Value) -> Value {
    let filled = place.shapes().find_map(|shape| shape.decode(&sent).ok());
    let filled = filled.unwrap_or(sent);
    if is_ambiguous(place, whole) || is_ambiguous(place, &filled) {
        whole.clone()
    } else {
        filled
    }
}

/// For each untagged union at this place, the branches that take `value`.
fn taking_branches(place: &Place, value: &Value) -> Vec<Vec<usize>> {
    let untagged = place.shapes().filter_map(|shape| match shape.kind() {
        NodeKind::Union(union) if !shape.has_disjoint_branches() => Some(&union.branches),
        _ => None,
    });
    let options = Options::default().allow_lookalikes();
    let takes = |branch: &Shape| {
        branch.types().has(JsonTypes::of(value)) && branch.check(value, &options).is_ok()
    };
    let taking = |branches: &Vec<Shape>| {
        let places = 0..branches.len();
        places.filter(|&at| takes(&branches[at])).collect()
    };
    untagged.map(taking).collect()
}

/// Whether some part of `value` fits two branches of an untagged union.
fn is_ambiguous(place: &Place, value: &Value) -> bool {
    let unions = taking_branches(place, value);
    unions.iter().any(|branches| branches.len() > 1)
        || match value {
            Value::Object(entries) => entries
                .iter()
                .any(|(key, value)| is_ambiguous(&place.entry(key), value)),
            Value::Array(items) => (0..)
                .zip(items)
                .any(|(at, item)| is_ambiguous(&place.item(at), item)),
            _ => false,
        }
}

/// A default in a form that gives it again when it is sent. One that has none, as it breaks its
/// own constraints or could be read as another variant, stays absent, which gives it again too.
fn sendable_default(place: &Place, default: Value) -> Option<Value> {
    let comes_back = |value: &Value| {
        let mut decoded = place.shapes().filter_map(|shape| shape.decode(value).ok());
        !has_unknown(value)
            && !is_ambiguous(place, value)
            && decoded.any(|again| canonical(&again) == canonical(value))
    };
    [without_nulls(place, default.clone()), default]
        .into_iter()
        .find(comes_back)
}

/// A null in a map or a `Value` is data, and stays.
fn without_nulls(place: &Place, value: Value) -> Value {
    match value {
        Value::Object(entries) => entries
            .into_iter()
            .filter(|(key, value)| !(value.is_null() && place.is_declared(key)))
            .map(|(key, value)| {
                let value = without_nulls(&place.entry(&key), value);
                (key, value)
            })
            .collect(),
        Value::Array(items) => (0..)
            .zip(items)
            .map(|(at, item)| without_nulls(&place.item(at), item))
            .collect(),
        scalar => scalar,
    }
}

fn is_exactly(sent: &serde_json::Number, float: Option<f64>) -> bool {
    sent.as_f64() == float && float.is_some_and(|float| float.abs() < 2f64.powi(53))
}

fn is_set(place: &Place) -> bool {
    place
        .shapes()
        .any(|shape| matches!(shape.kind(), NodeKind::Array(array) if array.unique))
}

/// For each item that was sent, the encoded item of the set that it became, or else [`UNKNOWN`].
fn in_order_of(item_place: &Place, sent: &[Value], mut items: Vec<Value>) -> Vec<Value> {
    let mut by_likeness = HashMap::<_, Vec<_>>::new();
    for (at, item) in items.iter().enumerate() {
        by_likeness
            .entry(likeness(item_place, item))
            .or_default()
            .push(at);
    }
    let mut ordered = sent
        .iter()
        .map(|sent| {
            let wanted = likeness(item_place, &filled(item_place, sent.clone(), sent));
            // Items that differ only in a null cannot be told apart here.
            let alike = by_likeness
                .get_mut(&wanted)
                .filter(|alike| alike.len() == 1)?;
            Some(std::mem::replace(&mut items[alike.pop()?], UNKNOWN.into()))
        })
        .collect::<Vec<_>>();
    // An item with a computed default is like nothing that was sent, but a list keeps its order.
    for ((slot, item), sent) in ordered.iter_mut().zip(items).zip(sent) {
        if slot.is_none() && is_part_of(sent, &item) {
            *slot = Some(item);
        }
    }
    ordered
        .into_iter()
        .map(|item| item.unwrap_or_else(|| UNKNOWN.into()))
        .collect()
}

/// Whether `whole` is `part`, perhaps with more keys.
fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(entries), Value::Object(_)) => entries
            .iter()
            .all(|(key, value)| is_part_of(value, &whole[key])),
        (Value::Array(parts), Value::Array(wholes)) => {
            parts.len() == wholes.len()
                && parts
                    .iter()
                    .zip(wholes)
                    .all(|(part, whole)| is_part_of(part, whole))
        }
        _ => canonical(part) == canonical(whole),
    }
}

/// A text that values share if they differ only in null entries, and in the order of keys and sets.
fn likeness(place: &Place, value: &Value) -> String {
    let mut parts: Vec<_> = match value {
        Value::Array(items) => (0..)
            .zip(items)
            .map(|(at, item)| likeness(&place.item(at), item))
            .collect(),
        Value::Object(entries) => entries
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| format!("{key:?}{}", likeness(&place.entry(key), value)))
            .collect(),
        scalar => return canonical(scalar),
    };
    if value.is_object() || is_set(place) {
        parts.sort_unstable();
    }
    format!("({})", parts.concat())
}
