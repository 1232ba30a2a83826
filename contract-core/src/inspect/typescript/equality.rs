//! Tells whether two shapes have the same schema, without writing either whole: a chain of
//! definitions would be written once for each of them.

use std::collections::{HashMap, HashSet};

use crate::shape::Shape;

/// Caches the outlines of referenced shapes, and whether two of them are equal, by their ids.
#[derive(Default)]
pub(super) struct SchemaEquality {
    outlines: HashMap<usize, (String, Vec<Shape>)>,
    verdicts: HashMap<(usize, usize), bool>,
}

impl SchemaEquality {
    /// Whether the referenced shapes of two equal [outlines](Shape::outline) are pairwise equal.
    pub fn are_equal(&mut self, left: &[Shape], right: &[Shape]) -> bool {
        // Each pair has the index of its parent pair, since one difference makes all ancestors differ.
        let mut pairs = paired(left, right, None).collect::<Vec<_>>();
        let (mut assumed, mut next) = (HashSet::new(), 0);
        while let Some((a, b, _)) = pairs.get(next).cloned() {
            let ids = (a.id(), b.id());
            let known = self.verdicts.get(&ids).copied();
            if ids.0 != ids.1 && known != Some(true) && assumed.insert(ids) {
                for shape in [&a, &b] {
                    self.outlines
                        .entry(shape.id())
                        .or_insert_with(|| shape.outline());
                }
                let (a, b) = (&self.outlines[&ids.0], &self.outlines[&ids.1]);
                if known == Some(false) || a.0 != b.0 {
                    let ancestors = std::iter::successors(Some(next), |&at| pairs[at].2);
                    let ancestors =
                        ancestors.map(|at| ((pairs[at].0.id(), pairs[at].1.id()), false));
                    self.verdicts.extend(ancestors);
                    return false;
                }
                pairs.extend(paired(&a.1, &b.1, Some(next)));
            }
            next += 1;
        }
        self.verdicts
            .extend(assumed.into_iter().map(|ids| (ids, true)));
        true
    }
}

fn paired(
    left: &[Shape],
    right: &[Shape],
    from: Option<usize>,
) -> impl Iterator<Item = (Shape, Shape, Option<usize>)> {
    let pairs = left.iter().zip(right);
    pairs.map(move |(a, b)| (a.clone(), b.clone(), from))
}
