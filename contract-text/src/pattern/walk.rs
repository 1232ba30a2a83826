//! Matches a short text by walking the tree. The macros check a field's default with this.

use std::collections::BTreeSet;

use super::sets;
use super::tree::{Anchor, Direction, Tree};

/// How many parts of the tree a walk may visit before it gives up.
const MAX_STEPS: usize = 100_000;

/// Places between the characters of the text.
type Places = BTreeSet<usize>;

struct Walk {
    text: Vec<char>,
    steps_left: usize,
}

/// `None` if the walk cannot tell, as for a backreference.
pub(super) fn matches(tree: &Tree, text: &str) -> Option<bool> {
    let mut walk = Walk {
        text: text.chars().collect(),
        steps_left: MAX_STEPS,
    };
    Some(!walk.ends(tree, walk.everywhere())?.is_empty())
}

impl Walk {
    fn everywhere(&self) -> Places {
        (0..=self.text.len()).collect()
    }

    /// Where a match of `tree` can end, if it starts at one of `places`.
    fn ends(&mut self, tree: &Tree, mut places: Places) -> Option<Places> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match tree {
            Tree::Set(set) => {
                places.retain(|at| self.text.get(*at).is_some_and(|c| sets::contains(set, *c)));
                places = places.into_iter().map(|at| at + 1).collect();
            }
            Tree::Anchor(anchor) => places.retain(|at| self.is_at(*anchor, *at)),
            Tree::Sequence(parts) => {
                places = parts
                    .iter()
                    .try_fold(places, |at, part| self.ends(part, at))?;
            }
            Tree::Capture(_, body) => places = self.ends(body, places)?,
            Tree::Choice(branches) => {
                let starts = std::mem::take(&mut places);
                for branch in branches {
                    places.extend(self.ends(branch, starts.clone())?);
                }
            }
            Tree::Repeat(count, body) => {
                places = (0..count.min).try_fold(places, |at, _| self.ends(body, at))?;
                let (mut newest, mut optional) = (places.clone(), count.min..count.max);
                while !newest.is_empty() && optional.next().is_some() {
                    newest = self.ends(body, newest)?;
                    newest.retain(|at| places.insert(*at));
                }
            }
            Tree::Look(look, body) => {
                for at in places.clone() {
                    let is_found = match look.direction {
                        Direction::Ahead => !self.ends(body, [at].into())?.is_empty(),
                        Direction::Behind => self.ends(body, self.everywhere())?.contains(&at),
                    };
                    if is_found != look.wanted {
                        places.remove(&at);
                    }
                }
            }
            Tree::Atomic(_) | Tree::Backreference(_) => return None,
        }
        Some(places)
    }

    fn is_at(&self, anchor: Anchor, at: usize) -> bool {
        let (before, after) = (self.text[..at].last(), self.text.get(at));
        let is_word = |c: Option<&char>| c.is_some_and(|c| c.is_ascii_alphanumeric() || *c == '_');
        match anchor {
            Anchor::Start => before.is_none(),
            Anchor::End => after.is_none(),
            Anchor::LineStart => before.is_none_or(|c| *c == '\n'),
            Anchor::LineEnd => after.is_none_or(|c| *c == '\n'),
            Anchor::WordEdge => is_word(before) != is_word(after),
            Anchor::NoWordEdge => is_word(before) == is_word(after),
        }
    }
}
