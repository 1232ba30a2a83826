//! All the shapes that have a say about one place in a value.

use std::collections::HashSet;

use super::{Assertion, NodeKind, Object, Property, Shape};

/// A shape with its branches, its assertions and what its links lead to. Which branch a value went
/// to is not known here, so all of them count.
#[derive(Clone, Default)]
pub(crate) struct Place {
    pub(super) shapes: Vec<Shape>,
}

impl Place {
    pub fn of(shape: &Shape) -> Self {
        Self::default().with(shape)
    }

    pub fn with(mut self, shape: &Shape) -> Self {
        self.shapes.push(shape.clone());
        Self::of_all(self.shapes)
    }

    /// These shapes, but for those that `other` has too.
    pub fn without(mut self, other: &Self) -> Self {
        let excluded: HashSet<_> = other.shapes().map(Shape::id).collect();
        self.shapes.retain(|shape| !excluded.contains(&shape.id()));
        self
    }

    pub fn of_all(mut shapes: Vec<Shape>) -> Self {
        let mut seen = HashSet::new();
        shapes.retain(|shape| seen.insert(shape.id()));
        let mut next = 0;
        while let Some(shape) = shapes.get(next).cloned() {
            let more = shape.beside().into_iter().cloned().chain(shape.linked());
            shapes.extend(more.filter(|shape| seen.insert(shape.id())));
            next += 1;
        }
        Self { shapes }
    }

    pub fn item(&self, index: usize) -> Self {
        let mut found = Vec::new();
        for shape in &self.shapes {
            if let NodeKind::Array(array) = shape.kind() {
                found.push(array.item(index).clone());
            }
            for assertion in &shape.node.also {
                if let Assertion::Contains { item, .. } = assertion {
                    found.push(item.clone());
                }
            }
        }
        Self::of_all(found)
    }

    pub fn entry(&self, key: &str) -> Self {
        let mut found = Vec::new();
        for object in self.objects() {
            match object.property(key) {
                Some(property) => found.push(property.shape.clone()),
                None => found.extend(object.matching(key).chain(object.extra.shape()).cloned()),
            }
        }
        Self::of_all(found)
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.shapes.iter().filter_map(|shape| match shape.kind() {
            NodeKind::Object(object) => Some(object),
            _ => None,
        })
    }

    pub fn properties<'p>(&'p self, key: &'p str) -> impl Iterator<Item = &'p Property> {
        self.objects().filter_map(|object| object.property(key))
    }

    pub fn is_declared(&self, key: &str) -> bool {
        self.properties(key).next().is_some()
    }

    /// Whether `key` is a property, or an entry of a map that says what its values are.
    pub fn has_use_for(&self, key: &str) -> bool {
        let is_entry = |object: &Object| {
            let mut shapes = object.matching(key).chain(object.extra.shape());
            shapes.any(|shape| !shape.is_any())
        };
        self.is_declared(key) || self.objects().any(is_entry)
    }
}
