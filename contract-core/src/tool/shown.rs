//! The JSON that stands for typed arguments, for a person to approve.
//!
//! Neither source will do alone. What was sent lacks the defaults that a function computes, and
//! has the keys that were skipped. What the type encodes cannot tell an absent `Option` from null,
//! and has a set in any order.

use serde_json::{Map, Value};

use crate::decode::{Input, Options};
use crate::issue::Path;
use crate::shape::Shape;

/// Arguments as they were sent, owned.
pub(super) enum Sent {
    Text(String),
    Value(Value),
}

impl From<Input<'_>> for Sent {
    fn from(input: Input<'_>) -> Self {
        match input {
            Input::Text(text) => Self::Text(text.to_owned()),
            Input::Value(value) => Self::Value(value.clone()),
            Input::Withheld(_) => Self::Value(Value::Null),
        }
    }
}

impl Sent {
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
        let repaired = shape
            .decode_with(self.input(), options)
            .map(|decoded| decoded.value);
        match (repaired, encoded) {
            (Ok(repaired), Some(encoded)) => reconciled(encoded, repaired),
            (Ok(mut repaired), None) => {
                ignored
                    .iter()
                    .for_each(|path| remove(&mut repaired, &path.to_string()));
                repaired
            }
            (Err(_), encoded) => encoded.unwrap_or_default(),
        }
    }
}

fn remove(value: &mut Value, pointer: &str) {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    if let Some(Value::Object(entries)) = value.pointer_mut(parent) {
        let key = key.replace("~1", "/").replace("~0", "~");
        entries.retain(|other, _| *other != key);
    }
}

/// `encoded`, without the nulls that were not sent, and with sets in the order that they were sent.
fn reconciled(encoded: Value, sent: Value) -> Value {
    match (encoded, sent) {
        (Value::Object(entries), Value::Object(mut sent)) => {
            let entries = entries.into_iter().filter_map(|(key, value)| {
                let value = match sent.get_mut(&key) {
                    Some(sent) => reconciled(value, sent.take()),
                    None if value.is_null() => return None,
                    None => value,
                };
                Some((key, value))
            });
            Map::from_iter(entries).into()
        }
        (Value::Array(items), Value::Array(sent)) if items.len() == sent.len() => {
            if items == sent || sorted(&items) == sorted(&sent) {
                return sent.into();
            }
            items
                .into_iter()
                .zip(sent)
                .map(|(item, sent)| reconciled(item, sent))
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

fn is_exactly(sent: &serde_json::Number, float: Option<f64>) -> bool {
    sent.as_f64() == float && float.is_some_and(|float| float.abs() < 2f64.powi(53))
}

fn sorted(items: &[Value]) -> Vec<String> {
    let mut texts: Vec<_> = items.iter().map(Value::to_string).collect();
    texts.sort_unstable();
    texts
}
