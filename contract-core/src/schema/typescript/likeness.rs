//! Tells whether two shapes have the same schema, without writing either whole: a chain of
//! definitions would be written once for each of them.

use std::collections::{HashMap, HashSet};

use crate::shape::Shape;

/// What is known of the shapes that references lead to, by their ids.
#[derive(Default)]
pub(super) struct Likeness {
    outlines: HashMap<usize, (String, Vec<Shape>)>,
    verdicts: HashMap<(usize, usize), bool>,
}

impl Likeness {
    /// Takes the targets of two equal [outlines](Shape::outline).
    pub fn are_alike(&mut self, left: &[Shape], right: &[Shape]) -> bool {
        // Each pair has the number of the one that led to it.
        let mut pairs = Vec::from_iter(paired(left, right, None));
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
                    let way = std::iter::successors(Some(next), |&at| pairs[at].2);
                    let way = way.map(|at| ((pairs[at].0.id(), pairs[at].1.id()), false));
                    self.verdicts.extend(way);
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
