//! Recursion: as definitions, or written out in place.

use super::{Exporter, NodeSchema, Recursion, Schema};
use crate::shape::{Link, Shape};

/// A recursive type is inlined again only while it has fewer copies than this: the first limit
/// applies outside the type, and the second one level inside it. So a schema grows at most fivefold.
const COPIES: [usize; 2] = [4, 2];
/// How many types may be written out inside each other.
const DEEPEST: usize = 8;

impl Exporter<'_> {
    /// The name of the link's definition, which is written later so that recursion ends.
    fn define(&mut self, link: &Link) -> String {
        if let Some(name) = self.names.get(&link.id()) {
            return name.clone();
        }
        let stem = if self.with_notes {
            link.name()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        } else {
            String::new()
        };
        let mut name = format!("{stem}{}", self.suffix);
        while name.is_empty() || !self.taken.insert(name.clone()) {
            name = format!(
                "{}_{}",
                if name.is_empty() { "Type" } else { &name },
                self.names.len() + 1
            );
        }
        self.names.insert(link.id(), name.clone());
        self.pending
            .push_back((name.clone(), link.shape(), self.path.clone()));
        name
    }

    /// Without references, a recursive type is written out in place, if there is room for it.
    pub(super) fn unroll(&mut self, shape: &Shape, link: &Link) -> Option<Schema> {
        self.rule_out_strict("is recursive");
        let levels = self.unrolling.iter().filter(|id| **id == link.id()).count();
        let copies = self.copies.entry(link.id()).or_default();
        let has_room = COPIES.get(levels).is_some_and(|most| *copies < *most);
        if !has_room || self.unrolling.len() >= DEEPEST || self.subset.closed {
            return None;
        }
        *copies += 1;
        self.unrolling.push(link.id());
        let schema = self.write(&shape.resolved());
        self.unrolling.pop();
        Some(schema)
    }

    pub(super) fn write_link(&mut self, out: &mut NodeSchema, link: &Link) {
        if self.subset.recursion != Recursion::None {
            let name = self.define(link);
            return out.set("$ref", format!("#/{}/{name}", self.folder));
        }
        self.lose_values("$ref", "recursion is described only to here");
        self.write_types(out, link.shape().types());
        out.set("description", format!("Another {}, as above.", link.name()));
    }
}
