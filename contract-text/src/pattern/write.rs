//! A tree in the syntax of an engine.
//!
//! In ECMA-262 a backreference to a group that took no part matches the empty text, and a
//! repetition forgets its groups at each turn. The engine fails such a reference and forgets
//! nothing, so what is known of each group is followed here.

use std::fmt::Write;

use regex_syntax::hir::ClassUnicode;

use super::alphabet::Alphabet;
use super::tree::{Anchor, Count, Direction, Look, Tree};

const WORD_EDGE: &str = r"(?:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z]))";

/// What a group holds at some place in the expression.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    Text,
    TextOrNothing,
    /// Not what it would hold in JavaScript.
    Unknown,
}

struct Writer<'a> {
    out: String,
    alphabet: Option<&'a Alphabet>,
    is_regular: bool,
    /// Each group that has opened; `None` if no backreference needs groups.
    groups: Option<Vec<Holds>>,
    in_loop: bool,
    in_lookbehind: bool,
}

pub(super) fn expression(tree: &Tree, alphabet: Option<&Alphabet>) -> Result<String, String> {
    let mut writer = Writer {
        out: String::new(),
        alphabet,
        is_regular: tree.is_regular(),
        groups: tree.refers_back().then(Vec::new),
        in_loop: false,
        in_lookbehind: false,
    };
    writer.write(tree).map(|()| writer.out)
}

impl Writer<'_> {
    fn write(&mut self, tree: &Tree) -> Result<(), String> {
        match tree {
            Tree::Set(set) => match self.alphabet {
                Some(alphabet) => self.set(&alphabet.reduce(set)),
                None => self.set(set),
            },
            Tree::Anchor(anchor) => self.anchor(*anchor),
            Tree::Sequence(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            Tree::Choice(branches) => self.choice(branches)?,
            Tree::Repeat(count, body) => self.repeat(*count, body)?,
            Tree::Capture(_, body) => self.capture(body)?,
            Tree::Atomic(body) => self.group("(?>", body)?,
            Tree::Look(look, body) => self.look(*look, body)?,
            Tree::Backreference(number) => self.backreference(*number)?,
        }
        Ok(())
    }

    fn group(&mut self, opening: &str, body: &Tree) -> Result<(), String> {
        self.out.push_str(opening);
        self.write(body).map(|()| self.out.push(')'))
    }

    fn opened(&self) -> usize {
        self.groups.as_ref().map_or(0, Vec::len)
    }

    fn groups_from(&mut self, first: usize) -> &mut [Holds] {
        self.groups
            .as_mut()
            .map_or(&mut [], |all| &mut all[first..])
    }

    /// Notes that the groups from `first` on may have been passed by.
    fn may_skip(&mut self, first: usize) {
        let skipped = if self.in_loop {
            Holds::Unknown
        } else {
            Holds::TextOrNothing
        };
        for holds in self.groups_from(first) {
            if matches!(holds, Holds::Text | Holds::TextOrNothing) {
                *holds = skipped;
            }
        }
    }

    fn set(&mut self, set: &ClassUnicode) {
        let code = |c: char| format!(r"\x{{{:X}}}", u32::from(c));
        match set.ranges() {
            [] => self.out.push_str(r"[^\x00-\x{10FFFF}]"),
            [only] if only.start() == only.end() => self.out.push_str(&code(only.start())),
            ranges => {
                self.out.push('[');
                for range in ranges {
                    self.out
                        .extend([&*code(range.start()), "-", &code(range.end())]);
                }
                self.out.push(']');
            }
        }
    }

    fn anchor(&mut self, anchor: Anchor) {
        match anchor {
            Anchor::Start => self.out.push('^'),
            Anchor::End => self.out.push('$'),
            Anchor::LineStart => self.out.push_str("(?m:^)"),
            Anchor::LineEnd => self.out.push_str("(?m:$)"),
            Anchor::WordEdge if self.is_regular => self.out.push_str(r"(?-u:\b)"),
            Anchor::NoWordEdge if self.is_regular => self.out.push_str(r"(?-u:\B)"),
            // The backtracking engine's `\b` cannot be held to ASCII.
            Anchor::WordEdge => self.out.push_str(WORD_EDGE),
            Anchor::NoWordEdge => self.out.extend(["(?!", WORD_EDGE, ")"]),
        }
    }

    fn choice(&mut self, branches: &[Tree]) -> Result<(), String> {
        let (first, mut after) = (self.opened(), Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            self.out.push_str(if index == 0 { "(?:" } else { "|" });
            let own = self.opened();
            self.write(branch)?;
            after.extend_from_slice(self.groups_from(own));
            self.groups_from(own).fill(Holds::Nothing);
        }
        self.out.push(')');
        self.groups_from(first).copy_from_slice(&after);
        self.may_skip(first);
        Ok(())
    }

    fn repeat(&mut self, count: Count, body: &Tree) -> Result<(), String> {
        let (Count { min, max, lazy }, first) = (count, self.opened());
        let outer = self.in_loop;
        self.in_loop |= max > 1;
        match body {
            Tree::Set(_) => self.write(body)?,
            // The backtracking engine refuses to repeat an assertion or nothing; `x{0}` is neither.
            _ if body.may_be_empty() && !self.is_regular => self.group("(?:x{0}", body)?,
            _ => self.group("(?:", body)?,
        }
        self.in_loop = outer;
        let bound = if max == u32::MAX {
            String::new()
        } else {
            max.to_string()
        };
        let _ = write!(self.out, "{{{min},{bound}}}{}", if lazy { "?" } else { "" });
        // JavaScript undoes a turn that matched nothing, and what it captured.
        if max > min && body.may_be_empty() && (max > 1 || body.looks(Direction::Ahead)) {
            self.groups_from(first).fill(Holds::Unknown);
        } else if min == 0 {
            self.may_skip(first);
        }
        Ok(())
    }

    fn capture(&mut self, body: &Tree) -> Result<(), String> {
        let index = self.opened();
        let Some(groups) = &mut self.groups else {
            return self.write(body);
        };
        groups.push(Holds::Nothing);
        self.group("(", body)?;
        // JavaScript reads a lookbehind from right to left.
        self.groups_from(index)[0] = if self.in_lookbehind {
            Holds::Unknown
        } else {
            Holds::Text
        };
        Ok(())
    }

    fn look(&mut self, look: Look, body: &Tree) -> Result<(), String> {
        let (first, outer) = (self.opened(), self.in_lookbehind);
        self.in_lookbehind |= look.direction == Direction::Behind;
        match (look.direction, look.wanted) {
            // JavaScript never backtracks into a lookahead to capture differently: make it atomic.
            (Direction::Ahead, true) if self.groups.is_some() => {
                self.group("(?=(?>", body)?;
                self.out.push(')');
            }
            (Direction::Ahead, true) => self.group("(?=", body)?,
            (Direction::Ahead, false) => self.group("(?!", body)?,
            (Direction::Behind, true) => self.group("(?<=", body)?,
            (Direction::Behind, false) => self.group("(?<!", body)?,
        }
        self.in_lookbehind = outer;
        if !look.wanted {
            self.groups_from(first).fill(Holds::Nothing);
        }
        Ok(())
    }

    fn backreference(&mut self, number: usize) -> Result<(), String> {
        let holds = self.groups_from(0).get(number - 1).copied();
        let written = match holds.unwrap_or(Holds::Nothing) {
            Holds::Text => format!(r"(?:\{number})"),
            Holds::TextOrNothing => format!(r"(?:\{number}|(?!(?({number}))))"),
            Holds::Nothing if !self.in_lookbehind => String::new(),
            Holds::Nothing | Holds::Unknown => {
                return Err(
                    "a backreference to a group that is in a lookbehind, or that a \
                    repetition may skip or leave empty, is not supported"
                        .into(),
                );
            }
        };
        self.out.push_str(&written);
        Ok(())
    }
}
