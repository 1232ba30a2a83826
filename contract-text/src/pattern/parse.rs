//! The structure of an ECMA-262 expression: groups, choices and counts.
//!
//! Schemas are written in other languages too. Their syntax is read where its meaning is plain
//! (`(?i)`, `(?P<name>…)`, `a++`, a lone `{`), and the expression is then not portable.

use std::collections::HashMap;

use super::sets;
use super::tree::{Anchor, Count, Direction, Look, Tree};

/// How deep groups and counts may nest.
const MAX_DEPTH: usize = 100;
/// How many ranges of characters an expression may have; `\p{L}` is some 700.
const MAX_RANGES: usize = 200_000;

pub(super) type Parsed<T> = Result<T, String>;

/// The tree, and whether JavaScript takes the source with the `u` flag.
pub(super) fn parse(source: &str) -> Parsed<(Tree, bool)> {
    let mut parser = Parser::new(source, None);
    let mut tree = parser.whole()?;
    // A backreference may come before its group.
    if tree.refers_back() {
        parser = Parser::new(source, Some(parser.captures));
        tree = parser.whole()?;
    }
    Ok((tree, parser.portable))
}

#[derive(Clone, Copy, Default)]
#[allow(
    clippy::struct_excessive_bools,
    reason = "a pattern's flags are independent"
)]
pub(super) struct Flags {
    pub ignore_case: bool,
    dot_takes_all: bool,
    multi_line: bool,
    verbose: bool,
}

#[derive(Default)]
struct Captures<'a> {
    count: usize,
    names: HashMap<&'a str, usize>,
}

pub(super) struct Parser<'a> {
    pub rest: &'a str,
    pub portable: bool,
    pub flags: Flags,
    captures: Captures<'a>,
    /// The captures of the whole expression, on a second reading.
    all_captures: Option<Captures<'a>>,
    depth: usize,
    ranges: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, all_captures: Option<Captures<'a>>) -> Self {
        Self {
            rest: source,
            portable: true,
            flags: Flags::default(),
            captures: Captures::default(),
            all_captures,
            depth: 0,
            ranges: 0,
        }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        rest.map(|rest| self.rest = rest).is_some()
    }

    pub fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub fn until(&mut self, end: &str) -> Parsed<&'a str> {
        let parts = self.rest.split_once(end);
        let (taken, rest) = parts.ok_or_else(|| format!("`{end}` is missing"))?;
        self.rest = rest;
        Ok(taken)
    }

    fn digits(&mut self) -> Option<u32> {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it nests deeper than {MAX_DEPTH} levels"));
        }
        Ok(())
    }

    fn whole(&mut self) -> Parsed<Tree> {
        let tree = self.choice()?;
        if !self.rest.is_empty() {
            return Err("unopened group".into());
        }
        Ok(tree)
    }

    /// Reads up to a `)` that it did not open.
    fn choice(&mut self) -> Parsed<Tree> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(match branches.len() {
            1 => branches.remove(0),
            _ => Tree::Choice(branches),
        })
    }

    fn sequence(&mut self) -> Parsed<Tree> {
        let mut parts = Vec::new();
        loop {
            self.skip_comments();
            if self.rest.is_empty() || self.rest.starts_with(['|', ')']) {
                return Ok(Tree::Sequence(parts));
            }
            if self.count()?.is_some() {
                return Err("a repetition has nothing to repeat".into());
            }
            if !self.lasting_flags() {
                parts.push(self.term()?);
            }
        }
    }

    fn skip_comments(&mut self) {
        while self.flags.verbose {
            self.rest = self.rest.trim_start();
            if !self.eat("#") {
                break;
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }

    /// An atom and its counts.
    fn term(&mut self) -> Parsed<Tree> {
        let (is_group, depth) = (self.rest.starts_with('('), self.depth);
        let mut tree = self.atom()?;
        let mut is_repeatable = match &tree {
            Tree::Look(..) => false,
            Tree::Anchor(_) => is_group,
            _ => true,
        };
        self.skip_comments();
        while let Some(count) = self.count()? {
            self.descend()?;
            self.portable &= std::mem::take(&mut is_repeatable);
            tree = Tree::Repeat(count, Box::new(tree));
            if !count.lazy && self.eat("+") {
                self.portable = false;
                tree = Tree::Atomic(Box::new(tree));
            }
        }
        self.depth = depth;
        Ok(tree)
    }

    fn count(&mut self) -> Parsed<Option<Count>> {
        let start = self.rest;
        let bounds = match self.next() {
            Some('*') => Some((0, u32::MAX)),
            Some('+') => Some((1, u32::MAX)),
            Some('?') => Some((0, 1)),
            Some('{') => self.bounds(),
            _ => None,
        };
        let Some((min, max)) = bounds else {
            self.rest = start;
            return Ok(None);
        };
        if min > max {
            return Err("a repetition's minimum is above its maximum".into());
        }
        let lazy = self.eat("?");
        Ok(Some(Count { min, max, lazy }))
    }

    fn bounds(&mut self) -> Option<(u32, u32)> {
        let min = self.digits()?;
        let max = if self.eat(",") {
            self.digits().unwrap_or(u32::MAX)
        } else {
            min
        };
        self.eat("}").then_some((min, max))
    }

    fn atom(&mut self) -> Parsed<Tree> {
        let set = match self.next().ok_or("the pattern ends too soon")? {
            '(' => return self.group(),
            '^' if self.flags.multi_line => return Ok(Tree::Anchor(Anchor::LineStart)),
            '$' if self.flags.multi_line => return Ok(Tree::Anchor(Anchor::LineEnd)),
            '^' => return Ok(Tree::Anchor(Anchor::Start)),
            '$' => return Ok(Tree::Anchor(Anchor::End)),
            '.' if self.flags.dot_takes_all => sets::everything(),
            '.' => sets::complement(&sets::of(sets::LINE_ENDS)),
            '[' => self.class()?,
            '\\' => match self.assertion_or_reference()? {
                Some(tree) => return Ok(tree),
                None => self.escaped_set()?,
            },
            c => {
                self.portable &= !matches!(c, '{' | '}' | ']');
                self.in_any_case(sets::of(&[(c, c)]))
            }
        };
        self.ranges += set.ranges().len();
        if self.ranges > MAX_RANGES {
            return Err("it is too large".into());
        }
        Ok(Tree::Set(set))
    }

    /// The escapes that stand for no character.
    fn assertion_or_reference(&mut self) -> Parsed<Option<Tree>> {
        if self.rest.starts_with(|c| matches!(c, '1'..='9')) {
            let number = self.digits().unwrap_or(u32::MAX) as usize;
            return self
                .reference(|all| Some(number).filter(|n| *n <= all.count))
                .map(Some);
        }
        if self.eat("k<") {
            let name = self.until(">")?;
            return self.reference(|all| all.names.get(name).copied()).map(Some);
        }
        let anchor = match self.rest.chars().next() {
            Some('b') => Anchor::WordEdge,
            Some('B') => Anchor::NoWordEdge,
            Some('A') => Anchor::Start,
            Some('z' | 'Z') => Anchor::End,
            _ => return Ok(None),
        };
        self.next();
        self.portable &= matches!(anchor, Anchor::WordEdge | Anchor::NoWordEdge);
        Ok(Some(Tree::Anchor(anchor)))
    }

    fn reference(&self, find: impl Fn(&Captures<'a>) -> Option<usize>) -> Parsed<Tree> {
        if self.flags.ignore_case {
            return Err("a backreference cannot ignore case".into());
        }
        let number = self.all_captures.as_ref().map_or(Some(0), find);
        number
            .map(Tree::Backreference)
            .ok_or_else(|| "a backreference names no group".into())
    }

    /// What follows a `(`.
    fn group(&mut self) -> Parsed<Tree> {
        let looks = [
            ("?=", Direction::Ahead, true),
            ("?!", Direction::Ahead, false),
            ("?<=", Direction::Behind, true),
            ("?<!", Direction::Behind, false),
        ];
        if let Some((_, direction, wanted)) = looks.into_iter().find(|look| self.eat(look.0)) {
            let look = Look { direction, wanted };
            return Ok(Tree::Look(look, self.body(self.flags)?.into()));
        }
        if self.eat("?:") {
            return self.body(self.flags);
        }
        if !self.rest.starts_with('?') {
            return self.capture();
        }
        if self.eat("?<") {
            return self.named_capture();
        }
        self.portable = false;
        if self.eat("?P<") {
            self.named_capture()
        } else if self.eat("?P=") {
            let name = self.until(")")?;
            self.reference(|all| all.names.get(name).copied())
        } else if self.eat("?>") {
            Ok(Tree::Atomic(self.body(self.flags)?.into()))
        } else {
            let flags = self.new_flags("?", ":").ok_or("unknown kind of group")?;
            self.body(flags)
        }
    }

    fn named_capture(&mut self) -> Parsed<Tree> {
        let name = self.until(">")?;
        if self
            .captures
            .names
            .insert(name, self.captures.count + 1)
            .is_some()
        {
            return Err("two groups have one name".into());
        }
        self.portable &= sets::is_identifier(name);
        self.capture()
    }

    fn capture(&mut self) -> Parsed<Tree> {
        self.captures.count += 1;
        let number = self.captures.count;
        Ok(Tree::Capture(number, self.body(self.flags)?.into()))
    }

    /// The inside of a group, and its `)`.
    fn body(&mut self, flags: Flags) -> Parsed<Tree> {
        self.descend()?;
        let outer = std::mem::replace(&mut self.flags, flags);
        let body = self.choice()?;
        (self.flags, self.depth) = (outer, self.depth - 1);
        if !self.eat(")") {
            return Err("unclosed group".into());
        }
        Ok(body)
    }

    /// Reads `(?i)` and its like, which hold to the end of the group that they are in.
    fn lasting_flags(&mut self) -> bool {
        let Some(flags) = self.new_flags("(?", ")") else {
            return false;
        };
        (self.flags, self.portable) = (flags, false);
        true
    }

    fn new_flags(&mut self, before: &str, after: &str) -> Option<Flags> {
        let start = self.rest.strip_prefix(before)?;
        let end = start.trim_start_matches(|c| "ismxuUR-".contains(c));
        let letters = Some(&start[..start.len() - end.len()]).filter(|all| !all.is_empty())?;
        self.rest = end.strip_prefix(after)?;
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        let flag = |letter, was: bool| (was || on.contains(letter)) && !off.contains(letter);
        Some(Flags {
            ignore_case: flag('i', self.flags.ignore_case),
            dot_takes_all: flag('s', self.flags.dot_takes_all),
            multi_line: flag('m', self.flags.multi_line),
            verbose: flag('x', self.flags.verbose),
        })
    }
}
