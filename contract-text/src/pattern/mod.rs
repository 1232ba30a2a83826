//! JSON Schema's `pattern`: ECMA-262 with the `u` flag, on engines that have another syntax.
//!
//! An expression is [parsed](parse) to a [tree], and [written](write) again for an [engine].

mod alphabet;
mod engine;
mod parse;
mod plain;
mod properties;
mod sets;
mod tree;
mod write;

pub use plain::Plain;

use self::alphabet::Alphabet;
use self::engine::Engine;
use self::tree::{Anchor, Direction, Tree};

/// A compiled `pattern`. It takes time linear in the text, or stops at a limit.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: Box<str>,
    tree: Tree,
    alphabet: Option<Alphabet>,
    /// Each expression, and whether the text must match it or must not.
    conditions: Vec<(Engine, bool)>,
    portable: bool,
}

/// Backtracking reached its limit before there was a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooCostly;

impl Pattern {
    /// Compiles an ECMA-262 expression, or says why it cannot be enforced.
    pub fn new(source: &str) -> Result<Self, String> {
        let (tree, portable) = parse::parse(source)?;
        let alphabet = Alphabet::if_needed(&tree);
        let compile = |(tree, wanted)| Ok((Engine::new(&tree, alphabet.as_ref())?, wanted));
        let conditions = conditions(&tree).into_iter().map(compile);
        Ok(Self {
            source: source.into(),
            conditions: conditions.collect::<Result<_, String>>()?,
            tree,
            alphabet,
            portable,
        })
    }

    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether the expression matches anywhere in `text`.
    #[inline]
    pub fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        match &self.alphabet {
            Some(alphabet) if !text.is_ascii() => self.meets_conditions(&alphabet.spell(text)),
            _ => self.meets_conditions(text),
        }
    }

    fn meets_conditions(&self, text: &str) -> Result<bool, TooCostly> {
        for (engine, wanted) in &self.conditions {
            if engine.try_match(text)? != *wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `text` is known to match. What judges input must use [`try_match`](Self::try_match).
    pub fn is_match(&self, text: &str) -> bool {
        self.try_match(text) == Ok(true)
    }

    /// Whether [`try_match`](Self::try_match) can fail.
    pub fn backtracks(&self) -> bool {
        let mut engines = self.conditions.iter().map(|(engine, _)| engine);
        engines.any(|engine| matches!(engine, Engine::Backtracking(_)))
    }

    /// A short text that probably matches; an open repetition runs `extra` more times than it must.
    pub fn sample(&self, extra: u32) -> Option<String> {
        self.tree.sample(extra)
    }

    /// Whether JavaScript compiles it with the `u` flag, as MCP clients do.
    pub fn is_portable(&self) -> bool {
        self.portable
    }

    /// Whether it has a lookahead.
    pub fn looks_ahead(&self) -> bool {
        self.tree.looks(Direction::Ahead)
    }

    /// Whether it has a lookbehind.
    pub fn looks_behind(&self) -> bool {
        self.tree.looks(Direction::Behind)
    }

    /// Whether it has a backreference.
    pub fn refers_back(&self) -> bool {
        self.tree.refers_back()
    }

    /// Whether it has no lookaround, backreference or atomic group, which grammars and RE2 lack.
    pub fn is_regular(&self) -> bool {
        self.tree.is_regular()
    }
}

/// Lookaheads right after a leading `^` become conditions of their own, which need no
/// backtracking: `^(?!a)b` holds when `^a` does not match and `^b` does. Generators write e-mail
/// and password rules that way.
fn conditions(tree: &Tree) -> Vec<(Tree, bool)> {
    let mut rest = match tree {
        Tree::Sequence(parts) if !tree.refers_back() => match &parts[..] {
            [Tree::Anchor(Anchor::Start), rest @ ..] => rest,
            _ => return vec![(tree.clone(), true)],
        },
        _ => return vec![(tree.clone(), true)],
    };
    let anchored =
        |parts: &[Tree]| Tree::Sequence([&[Tree::Anchor(Anchor::Start)], parts].concat());
    let mut found = Vec::new();
    while let [Tree::Look(look, body), after @ ..] = rest
        && look.direction == Direction::Ahead
    {
        found.push((anchored(std::slice::from_ref(body)), look.wanted));
        rest = after;
    }
    found.push((anchored(rest), true));
    found
}
