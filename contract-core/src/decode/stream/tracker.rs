//! Follows the shape beside a growing value, to notice when it has probably gone wrong.
//!
//! It raises no issue itself. It does not follow unions, and a false alarm only costs a look.

use serde_json::Value;

use crate::decode::{Options, Purpose};
use crate::shape::{JsonTypes, NodeKind, Shape};

struct TrackedContainer {
    shape: Option<Shape>,
    is_object: bool,
    items: usize,
}

pub(super) struct ShapeTracker {
    levels: Vec<TrackedContainer>,
    /// The shape of the next value, where that is known, and whether it may be absent.
    next: Option<Shape>,
    is_optional: bool,
    options: Options,
    pub suspects_issue: bool,
}

impl ShapeTracker {
    pub fn new(shape: Shape, options: &Options) -> Self {
        let (next, options) = (Some(shape), options.clone());
        Self {
            levels: Vec::new(),
            next,
            is_optional: false,
            options,
            suspects_issue: false,
        }
    }

    pub fn begin(&mut self, found: JsonTypes) {
        let is_wrong = self
            .next
            .as_ref()
            .is_some_and(|shape| !shape.types().has(found) && shape.node.plain);
        self.suspects_issue |= is_wrong && !self.options.lenient;
    }

    pub fn open(&mut self, found: JsonTypes) {
        self.begin(found);
        let shape = self
            .next
            .take()
            .map(|shape| shape.linked().unwrap_or(shape));
        self.levels.push(TrackedContainer {
            shape,
            is_object: found == JsonTypes::OBJECT,
            items: 0,
        });
        self.next_value();
    }

    pub fn close(&mut self, value: &Value) {
        let shape = self.levels.pop().and_then(|level| level.shape);
        self.suspects_issue |= match (shape.as_ref().map(Shape::kind), value) {
            (Some(NodeKind::Array(array)), Value::Array(items)) => {
                !array.length.contains(items.len())
            }
            (Some(NodeKind::Object(object)), Value::Object(map)) => {
                let is_missing =
                    |p: &crate::shape::Property| p.required && !map.contains_key(&*p.name);
                map.len() < object.properties.len() && object.properties.iter().any(is_missing)
            }
            _ => false,
        };
    }

    pub fn key(&mut self, key: &str) {
        let shape = self.levels.last().and_then(|level| level.shape.as_ref());
        let Some(NodeKind::Object(object)) = shape.map(Shape::kind) else {
            return;
        };
        let property = object.property(key);
        self.is_optional = property.is_some_and(|property| !property.required);
        self.next = property
            .map(|property| &property.shape)
            .or(object.extra.shape())
            .cloned();
        self.suspects_issue |=
            property.is_none() && object.is_closed() && object.patterns.is_empty();
    }

    pub fn scalar(&mut self, value: &Value) {
        let Some(shape) = self.next.take() else {
            return;
        };
        let is_plainly_right = match (shape.kind(), value) {
            (_, Value::Null) => self.is_optional,
            (NodeKind::Boolean, Value::Bool(_)) => true,
            (NodeKind::Number(rules), Value::Number(number)) if !rules.integer => number
                .as_f64()
                .is_some_and(|n| (rules.sure_floats.0..=rules.sure_floats.1).contains(&n)),
            _ => false,
        };
        self.suspects_issue |= !is_plainly_right
            && shape
                .interpret(value.into(), &self.options, Purpose::Value)
                .is_err();
    }

    /// Moves on in the innermost container, and tells whether a key comes next.
    pub fn next_value(&mut self) -> bool {
        let Some(level) = self.levels.last_mut() else {
            return false;
        };
        self.is_optional = false;
        self.next = match level.shape.as_ref().map(Shape::kind) {
            Some(NodeKind::Array(array)) => Some(array.item(level.items).clone()),
            _ => None,
        };
        level.items += 1;
        level.is_object
    }
}
