//! Values that nest deeper than serde_json can drop.

use serde_json::{Value, json};

/// Built and dropped without recursion.
pub struct Deep(pub Value);

impl Deep {
    /// `wrap`, applied `depth` times.
    pub fn new(depth: usize, wrap: fn(Value) -> Value) -> Self {
        Self((0..depth).fold(json!({}), |inner, _| wrap(inner)))
    }
}

impl Drop for Deep {
    fn drop(&mut self) {
        let mut pending = vec![self.0.take()];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(map) => pending.extend(map.into_values()),
                _ => {}
            }
        }
    }
}
