//! A parsed expression, and what can be told from it without a text.

use regex_syntax::hir::ClassUnicode;

/// No sample is longer.
const LONGEST_SAMPLE: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(super) enum Tree {
    /// One character of a set.
    Set(ClassUnicode),
    Anchor(Anchor),
    Sequence(Vec<Tree>),
    Choice(Vec<Tree>),
    Repeat(Count, Box<Tree>),
    /// Captures are numbered from 1, in the order that they open.
    Capture(usize, Box<Tree>),
    Atomic(Box<Tree>),
    Look(Look, Box<Tree>),
    Backreference(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    End,
    LineStart,
    LineEnd,
    WordEdge,
    NoWordEdge,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub min: u32,
    /// `u32::MAX` for no bound.
    pub max: u32,
    pub lazy: bool,
}

impl Count {
    /// How many copies of the repeated part an automaton has.
    pub fn copies(self) -> usize {
        let copies = if self.max == u32::MAX {
            self.min
        } else {
            self.max
        };
        copies.max(1) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub direction: Direction,
    pub wanted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Ahead,
    Behind,
}

impl Tree {
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Set(_) | Self::Anchor(_) | Self::Backreference(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Repeat(_, body)
            | Self::Capture(_, body)
            | Self::Atomic(body)
            | Self::Look(_, body) => std::slice::from_ref(body),
        }
    }

    pub fn has(&self, is_wanted: &dyn Fn(&Self) -> bool) -> bool {
        is_wanted(self) || self.children().iter().any(|child| child.has(is_wanted))
    }

    pub fn looks(&self, direction: Direction) -> bool {
        self.has(&|tree| matches!(tree, Self::Look(look, _) if look.direction == direction))
    }

    pub fn refers_back(&self) -> bool {
        self.has(&|tree| matches!(tree, Self::Backreference(_)))
    }

    pub fn is_regular(&self) -> bool {
        !self.has(&|tree| {
            matches!(
                tree,
                Self::Look(..) | Self::Atomic(_) | Self::Backreference(_)
            )
        })
    }

    pub fn may_be_empty(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Look(..) | Self::Repeat(Count { min: 0, .. }, _) => true,
            Self::Choice(branches) => branches.iter().any(Self::may_be_empty),
            _ => self.children().iter().all(Self::may_be_empty),
        }
    }

    /// The most characters that a match can have.
    pub fn longest(&self) -> u32 {
        let lengths = self.children().iter().map(Self::longest);
        match self {
            Self::Set(_) => 1,
            Self::Look(..) => 0,
            Self::Backreference(_) => u32::MAX,
            Self::Choice(_) => lengths.max().unwrap_or(0),
            Self::Repeat(count, body) => body.longest().saturating_mul(count.max),
            _ => lengths.fold(0, u32::saturating_add),
        }
    }

    pub fn sample(&self, extra: u32) -> Option<String> {
        let mut sample = Sample {
            text: String::new(),
            captures: Vec::new(),
            extra,
            fuel: 4 * LONGEST_SAMPLE,
        };
        sample.write(self).map(|()| sample.text)
    }
}

struct Sample {
    text: String,
    captures: Vec<(usize, std::ops::Range<usize>)>,
    extra: u32,
    fuel: usize,
}

impl Sample {
    fn write(&mut self, tree: &Tree) -> Option<()> {
        self.fuel = (self.fuel.checked_sub(1)).filter(|_| self.text.len() <= LONGEST_SAMPLE)?;
        match tree {
            Tree::Anchor(_) | Tree::Look(..) => {}
            Tree::Set(set) => {
                let plain = "aA1".chars().find(|c| super::sets::contains(set, *c));
                let first = set.ranges().first()?;
                self.text.push(plain.unwrap_or(first.end()));
            }
            Tree::Sequence(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            Tree::Choice(branches) => self.write(branches.first()?)?,
            Tree::Atomic(body) => self.write(body)?,
            Tree::Repeat(count, body) => {
                let more = (count.max - count.min).min(self.extra);
                self.extra -= more;
                (0..count.min + more).try_for_each(|_| self.write(body))?;
            }
            Tree::Capture(number, body) => {
                let start = self.text.len();
                self.write(body)?;
                self.captures.push((*number, start..self.text.len()));
            }
            Tree::Backreference(number) => {
                if let Some((_, range)) = self.captures.iter().rfind(|(n, _)| n == number) {
                    self.text.extend_from_within(range.clone());
                }
            }
        }
        Some(())
    }
}
