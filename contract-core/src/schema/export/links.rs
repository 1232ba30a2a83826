//! Recursion: as definitions, or written out in place.

use super::{Draft, Exporter, Schema};
use crate::shape::{Link, Shape};

impl Exporter<'_> {
    /// The name of the link's definition, which is written later so that recursion ends.
    pub(super) fn define(&mut self, link: &Link) -> String {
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

    /// Without references, a recursive type is written out a few levels deep.
    pub(super) fn unroll(&mut self, shape: &Shape, link: &Link) -> Schema {
        self.does_not_fit("is recursive");
        let levels = self.unrolling.iter().filter(|id| **id == link.id()).count();
        if levels < 2 && self.fuel > 0 && self.unrolling.len() < 8 && !self.subset.closed {
            self.unrolling.push(link.id());
            let schema = self.write(&shape.resolved());
            self.unrolling.pop();
            return schema;
        }
        self.gap("$ref", "recursion is described only to here");
        let mut draft = Draft::default();
        self.set_type(&mut draft, "object");
        draft.set("description", format!("Another {}, as above.", link.name()));
        draft.schema
    }
}
