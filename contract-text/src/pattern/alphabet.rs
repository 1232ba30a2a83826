//! A smaller alphabet for an expression whose automaton would be huge.
//!
//! `[\p{L}\p{N}]{1,255}` is 255 copies of some 800 ranges. Yet beyond ASCII it knows only two
//! kinds of character, those in the set and those outside. So one character stands in for each
//! kind, in the expression and in the text.

use std::collections::HashMap;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::sets;
use super::tree::Tree;

/// How many ranges an expression may have, with its counts written out, and keep its alphabet.
const SMALL: usize = 2000;
const FIRST_STAND_IN: u32 = 0x80;

#[derive(Clone, Debug)]
pub(super) struct Alphabet {
    /// Where each run of like characters starts, in order, and its stand-in.
    runs: Vec<(char, char)>,
    /// Each stand-in, and one of the characters that it stands for.
    kinds: Vec<(char, char)>,
}

fn weight(tree: &Tree) -> usize {
    match tree {
        Tree::Set(set) => set.ranges().len(),
        Tree::Repeat(count, body) => weight(body).saturating_mul(count.copies()),
        _ => tree
            .children()
            .iter()
            .map(weight)
            .fold(0, usize::saturating_add),
    }
}

/// The distinct sets that have characters beyond ASCII.
fn wide_sets<'t>(tree: &'t Tree, found: &mut Vec<&'t ClassUnicode>) {
    match tree {
        Tree::Set(set) if found.len() <= 64 && !set.is_ascii() && !found.contains(&set) => {
            found.push(set);
        }
        _ => tree
            .children()
            .iter()
            .for_each(|child| wide_sets(child, found)),
    }
}

impl Alphabet {
    /// A backreference tells any two characters apart, so its expression keeps them all.
    pub fn if_needed(tree: &Tree) -> Option<Self> {
        if weight(tree) <= SMALL || tree.refers_back() {
            return None;
        }
        let mut all = Vec::new();
        wide_sets(tree, &mut all);
        (1..=64).contains(&all.len()).then(|| Self::of(&all))?
    }

    fn of(all: &[&ClassUnicode]) -> Option<Self> {
        let ranges = all.iter().flat_map(|set| set.iter());
        let edges =
            ranges.flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]);
        let mut starts = edges
            .flatten()
            .filter(|c| !c.is_ascii())
            .collect::<Vec<_>>();
        starts.push('\u{80}');
        starts.sort_unstable();
        starts.dedup();
        let (mut runs, mut kinds, mut by_membership) = (Vec::new(), Vec::new(), HashMap::new());
        for start in starts {
            let bits = all.iter().map(|set| u64::from(sets::contains(set, start)));
            let membership = bits.fold(0, |all, bit| all << 1 | bit);
            let unused = char::from_u32(FIRST_STAND_IN + kinds.len() as u32)?;
            let stand_in = *by_membership.entry(membership).or_insert(unused);
            kinds.extend((stand_in == unused).then_some((stand_in, start)));
            runs.push((start, stand_in));
        }
        Some(Self { runs, kinds })
    }

    /// A set of the expression, in this alphabet.
    pub fn reduce(&self, set: &ClassUnicode) -> ClassUnicode {
        let members = self.kinds.iter().filter(|(_, c)| sets::contains(set, *c));
        let mut reduced = sets::of(&[('\0', '\x7F')]);
        reduced.intersect(set);
        members
            .for_each(|(stand_in, _)| reduced.push(ClassUnicodeRange::new(*stand_in, *stand_in)));
        reduced
    }

    /// A text in this alphabet.
    pub fn spell(&self, text: &str) -> String {
        let stand_in = |c: char| match self.runs.partition_point(|(start, _)| *start <= c) {
            0 => c,
            after => self.runs[after - 1].1,
        };
        text.chars().map(stand_in).collect()
    }
}
