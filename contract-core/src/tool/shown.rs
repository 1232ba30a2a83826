//! The JSON that stands for typed arguments, for a person to approve.
//!
//! Neither source will do alone. What was sent lacks the defaults that a function computes, and
//! has the keys that were skipped. What the type encodes cannot tell an absent `Option` from null,
//! has a set in any order, and lacks the parts whose wire form it does not know.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};

use crate::decode::{Input, Options};
use crate::issue::Path;
use crate::shape::derived::{UNKNOWN, has_unknown};
use crate::shape::{Place, Shape, canonical, pointer_key};

/// Arguments as they were sent, owned.
pub(super) enum SentArgs {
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
        let Ok(mut sent) = shape.repaired(self.input(), options) else {
            let encoded = encoded.filter(|encoded| !has_unknown(encoded));
            return encoded.unwrap_or_else(|| match self {
                Self::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| (**text).into()),
                Self::Value(value) => value.clone(),
            });
        };
        remove(&mut sent, ignored);
        let encoded = encoded.unwrap_or_else(|| UNKNOWN.into());
        reconciled(&Place::of(shape), encoded, sent)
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

/// `encoded`, in the order that it was sent and without the nulls that were not.
fn reconciled(place: &Place, encoded: Value, sent: Value) -> Value {
    match (encoded, sent) {
        (encoded, sent) if encoded == UNKNOWN => {
            let filled = place.shapes().find_map(|shape| shape.decode(&sent).ok());
            filled.unwrap_or(sent)
        }
        (Value::Object(mut encoded), Value::Object(sent)) => {
            let mut shown = Map::new();
            for (key, sent) in sent {
                if let Some(value) = encoded.get_mut(&key) {
                    let value = reconciled(&place.entry(&key), value.take(), sent);
                    shown.insert(key, value);
                }
            }
            // What was taken above has left a null.
            for (key, value) in encoded.into_iter().filter(|(_, value)| !value.is_null()) {
                let default = sendable_default(&place.entry(&key), value);
                shown.extend(default.map(|default| (key, default)));
            }
            shown.into()
        }
        (Value::Array(items), Value::Array(sent)) if items.len() == sent.len() => {
            let pairs = in_order_of(&sent, items).into_iter().zip(sent).enumerate();
            pairs
                .map(|(at, (item, sent))| reconciled(&place.item(at), item, sent))
                .collect()
        }
        // `2` is `2.0`, and stays as it was written.
        (Value::Number(number), Value::Number(sent))
            if number.is_f64() && is_exactly(&sent, number.as_f64()) =>
        {
            sent.into()
        }
        (encoded, _) => encoded,
    }
}

/// A default in a form that gives it again when it is sent. One that has none, as it breaks its
/// own constraints, stays absent, which gives it again too.
fn sendable_default(place: &Place, default: Value) -> Option<Value> {
    let comes_back = |value: &Value| {
        let mut decoded = place.shapes().filter_map(|shape| shape.decode(value).ok());
        !has_unknown(value) && decoded.any(|again| canonical(&again) == canonical(value))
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

/// Puts each item where its like was sent. Those that have none take the other places in turn,
/// so a list stays as it is.
fn in_order_of(sent: &[Value], items: Vec<Value>) -> Vec<Value> {
    if items == sent {
        return items;
    }
    let mut places = HashMap::<_, VecDeque<_>>::new();
    let mut ordered = vec![None; items.len()];
    let mut astray = Vec::new();
    for (at, (item, sent)) in items.into_iter().zip(sent).enumerate() {
        let (own, wanted) = (likeness(&item), likeness(sent));
        if own == wanted {
            ordered[at] = Some(item);
        } else {
            places.entry(wanted).or_default().push_back(at);
            astray.push((own, item));
        }
    }
    let mut others = VecDeque::new();
    for (own, item) in astray {
        match places.get_mut(&own).and_then(VecDeque::pop_front) {
            Some(at) => ordered[at] = Some(item),
            None => others.push_back(item),
        }
    }
    ordered
        .into_iter()
        .filter_map(|item| item.or_else(|| others.pop_front()))
        .collect()
}

/// A text that values share if they differ only in null entries and in order.
fn likeness(value: &Value) -> String {
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter().map(likeness).collect(),
        Value::Object(entries) => entries
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| format!("{key:?}{}", likeness(value)))
            .collect(),
        scalar => return canonical(scalar),
    };
    parts.sort_unstable();
    format!("({})", parts.concat())
}
