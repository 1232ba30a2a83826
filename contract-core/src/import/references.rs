//! `$ref`: written in place where that is cheap, a link where it is recursive or would be large.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::{Imported, Importer, MAX_DEPTH, SchemaObject};
use crate::issue::quote;
use crate::shape::{JsonTypes, NodeKind, Shape, ShapeError, Target, pointer_key};

/// How many nodes repeated references may add in place. It is what stops references that double
/// at each level from taking exponential space in whatever reads the shape.
const MAX_INLINED_NODES: usize = 5000;
/// A definition with more nodes is a link from its first use, or a second use would copy it.
const MAX_INLINED_DEFINITION: usize = 1000;
/// How many references may follow each other without moving into the value.
const MAX_CHAIN: usize = 32;
/// This many inlined levels between two references count as one more reference in `MAX_CHAIN`.
const LEVELS_AS_LINK: usize = 8;

struct ReferencedSchema {
    target: Arc<Target>,
    is_linked: bool,
    /// Once finished: nodes, and levels.
    extent: (usize, usize),
}

#[derive(Default)]
pub(super) struct References {
    by_pointer: HashMap<String, ReferencedSchema>,
    inlined: usize,
    /// Places that were first referred to from deep down, and are imported afterwards.
    waiting: Vec<(String, Arc<Target>)>,
}

/// The size of a shape: its number of nodes (eight enum values count as one), and its depth.
pub(super) fn extent(shape: &Shape) -> (usize, usize) {
    let own = if let NodeKind::Enum(members) = shape.kind() {
        1 + members.values.len() / 8
    } else {
        1
    };
    let below = shape.children().into_iter().map(extent);
    below.fold((own, 1), |(nodes, levels), child| {
        (nodes + child.0, levels.max(child.1 + 1))
    })
}

impl<'j> Importer<'j> {
    pub(super) fn reference(&mut self, keywords: SchemaObject<'j, '_>) -> Imported<Option<Shape>> {
        let place = self.destination(keywords)?;
        place.map(|place| self.referenced(&place)).transpose()
    }

    /// The place that a `$ref` here leads to.
    pub(super) fn destination(&self, keywords: SchemaObject<'j, '_>) -> Imported<Option<String>> {
        let Some(reference) = keywords.read("$ref", "a string", Value::as_str)? else {
            return Ok(None);
        };
        let found = self.resources.locate(reference, keywords.place);
        let found = found.and_then(|place| self.at(&place).and(Some(place)).ok_or("leads nowhere"));
        let refuse = |cause| keywords.error("$ref", format!("({}) {cause}", quote(reference)));
        found.map(Some).map_err(refuse)
    }

    pub(super) fn at(&self, place: &str) -> Option<&'j Value> {
        self.root.pointer(&place[1..])
    }

    /// The schema at `place`, imported once however often it is asked for.
    pub(super) fn referenced(&mut self, place: &str) -> Imported {
        let pointer = &place[1..];
        if let Some(shape) = self.references.repeated_reference(pointer, self.depth) {
            return Ok(shape);
        }
        let last = pointer.rsplit_once('/').map_or("Root", |(_, last)| last);
        let target = Target::new(&pointer_key(last));
        // Import deep references later, or a chain of definitions would exceed the depth limit.
        let waits = self.depth >= MAX_DEPTH / 2;
        let definition = ReferencedSchema {
            target: target.clone(),
            is_linked: waits,
            extent: (0, 0),
        };
        self.references
            .by_pointer
            .insert(pointer.to_owned(), definition);
        if !waits {
            return self.definition(place, &target);
        }
        let link = target.link();
        self.references.waiting.push((place.to_owned(), target));
        Ok(link)
    }

    /// The root, and all that it refers to.
    pub(super) fn document(mut self) -> Imported {
        let root = self.referenced("#")?;
        while let Some((place, target)) = self.references.waiting.pop() {
            self.definition(&place, &target)?;
        }
        self.references.finish(root)
    }

    fn definition(&mut self, place: &str, target: &Target) -> Imported {
        let pointer = &place[1..];
        let folder = pointer.rsplit_once('/').map_or("", |(folder, _)| folder);
        let schema = self.at(place).unwrap_or(&Value::Null);
        let shape = self.import(schema, place, JsonTypes::ALL)?;
        let is_named = ["$defs", "definitions", "schemas"]
            .iter()
            .any(|name| folder.ends_with(name));
        let shape = if is_named {
            shape.named(&target.name)
        } else {
            shape
        };
        Ok(self.references.define(pointer, shape))
    }
}

impl References {
    /// A reference that has been met before, `depth` levels down.
    fn repeated_reference(&mut self, pointer: &str, depth: usize) -> Option<Shape> {
        let definition = self.by_pointer.get_mut(pointer)?;
        let (nodes, levels) = definition.extent;
        let is_cheap = self.inlined + nodes <= MAX_INLINED_NODES && depth + levels <= MAX_DEPTH / 2;
        if let Some(shape) = definition
            .target
            .shape
            .get()
            .filter(|_| is_cheap && !definition.is_linked)
        {
            self.inlined += nodes;
            Some(shape.clone())
        } else {
            definition.is_linked = true;
            Some(definition.target.link())
        }
    }

    fn define(&mut self, pointer: &str, shape: Shape) -> Shape {
        let Some(definition) = self.by_pointer.get_mut(pointer) else {
            return shape;
        };
        definition.extent = extent(&shape);
        definition.target.shape.get_or_init(|| shape.clone());
        definition.is_linked |= definition.extent.0 > MAX_INLINED_DEFINITION && !pointer.is_empty();
        if definition.is_linked {
            definition.target.link()
        } else {
            shape
        }
    }

    /// Refuses references that go round without consuming input, and hands the targets to the root.
    fn finish(self, root: Shape) -> Imported {
        let mut linked: Vec<_> = self
            .by_pointer
            .into_iter()
            .filter(|(_, definition)| definition.is_linked)
            .collect();
        linked.sort_by(|a, b| a.0.cmp(&b.0));
        let mut lengths = HashMap::new();
        for (pointer, definition) in &linked {
            if chain_length(&definition.target.link(), &mut lengths, 0).is_none() {
                let cause = format!(
                    "leads back to itself, or through over {MAX_CHAIN} others, without describing any value"
                );
                return Err(ShapeError::new("$ref", &format!("#{pointer}"), cause));
            }
        }
        Ok(root.edit(|node| {
            node.targets
                .extend(linked.into_iter().map(|(_, definition)| definition.target));
        }))
    }
}

/// The most links that judge one and the same value, from `start` on; `None` past the limit.
fn chain_length(start: &Shape, known: &mut HashMap<usize, usize>, above: usize) -> Option<usize> {
    let (mut pending, mut longest) = (vec![(start, 0)], 0);
    while let Some((shape, level)) = pending.pop() {
        pending.extend(shape.beside().into_iter().map(|inner| (inner, level + 1)));
        let NodeKind::Link(link) = shape.kind() else {
            continue;
        };
        let length = match known.get(&link.id()) {
            Some(length) => *length,
            None if above >= MAX_CHAIN => return None,
            None => 1 + chain_length(&link.shape(), known, above + 1)?,
        };
        known.insert(link.id(), length);
        longest = longest.max(length + level / LEVELS_AS_LINK);
    }
    (longest <= MAX_CHAIN).then_some(longest)
}
