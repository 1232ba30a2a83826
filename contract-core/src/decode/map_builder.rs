//! The map that the interpreter builds of an object.
//!
//! Hashing keys is the larger part of building one. Keys nearly always come in the schema's order,
//! so the map starts as a copy of one that has the first required keys, hashed once for all calls.

use serde_json::{Map, Value};

use crate::shape::{Object, Shape};

/// The most keys that are copied or made room for before they have been sent.
const MAX_PREALLOCATED_KEYS: usize = 16;

pub(super) struct MapBuilder {
    map: Map<String, Value>,
    /// How many of the map's first entries have been sent. The others are still blank.
    sent: usize,
}

impl MapBuilder {
    #[inline]
    pub fn new(shape: &Shape, object: &Object) -> Self {
        let template = shape
            .node
            .cache
            .map_template
            .get_or_init(|| template(object));
        Self {
            map: template.clone(),
            sent: 0,
        }
    }

    /// `index` is the property's, and no key comes twice.
    // A debug build would give each inlined copy stack of its own, at every level of the input.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(&mut self, index: usize, key: &str, value: Value) {
        if index == self.sent
            && index < self.map.len()
            && let Some(slot) = self.map.values_mut().nth(index)
        {
            *slot = value;
        } else {
            self.insert(key, value);
        }
        self.sent += 1;
    }

    #[inline(never)]
    fn insert(&mut self, key: &str, value: Value) {
        self.drop_placeholders();
        self.map.insert(key.to_owned(), value);
    }

    #[inline]
    fn drop_placeholders(&mut self) {
        if self.sent < self.map.len() {
            let mut kept = 0..self.sent;
            self.map.retain(|_, _| kept.next().is_some());
        }
    }

    #[inline]
    pub fn into_map(mut self) -> Map<String, Value> {
        self.drop_placeholders();
        self.map
    }
}

fn template(object: &Object) -> Map<String, Value> {
    let mut map = Map::with_capacity(object.properties.len().min(MAX_PREALLOCATED_KEYS));
    let first = object.properties.iter().take(MAX_PREALLOCATED_KEYS);
    for property in first.take_while(|property| property.required) {
        map.insert(property.name.to_string(), Value::Null);
        // Without `preserve_order` a map is sorted, and only keys that are too keep their places.
        if map
            .keys()
            .next_back()
            .is_none_or(|last| **last != *property.name)
        {
            map.remove(&*property.name);
            break;
        }
    }
    map
}
