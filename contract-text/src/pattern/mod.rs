//! JSON Schema's `pattern`: ECMA-262 with the `u` flag, for engines that have another syntax.
//!
//! An expression is [parsed](parse) to a [tree], and [written](write) again for an engine. The
//! engines are in contract-core, so that a build does not compile them for the macros too.

mod alphabet;
mod condition;
mod parse;
mod plain;
mod properties;
mod sets;
mod tree;
mod walk;
mod write;

use std::borrow::Cow;

pub use condition::{Condition, Matching};
pub use plain::Plain;

use self::alphabet::Alphabet;
use self::tree::{Direction, Tree};

/// A parsed `pattern` that can be enforced.
#[derive(Clone, Debug)]
pub struct Expression {
    source: Box<str>,
    tree: Tree,
    alphabet: Option<Alphabet>,
    conditions: Vec<Condition>,
    portable: bool,
}

impl Expression {
    /// Parses an ECMA-262 expression, or says why it cannot be enforced.
    pub fn new(source: &str) -> Result<Self, String> {
        let (tree, portable) = parse::parse(source)?;
        let alphabet = Alphabet::if_needed(&tree);
        Ok(Self {
            source: source.into(),
            conditions: condition::all_of(&tree, alphabet.as_ref())?,
            tree,
            alphabet,
            portable,
        })
    }

    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// A text matches if it meets all of these, once it is [in their alphabet](Self::in_alphabet).
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// The text in the alphabet that the conditions are written in.
    #[inline]
    pub fn in_alphabet<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match &self.alphabet {
            Some(alphabet) if !text.is_ascii() => alphabet.spell(text).into(),
            _ => text.into(),
        }
    }

    /// Whether a short text is sure not to match. This needs no engine, and is slow.
    pub fn surely_refuses(&self, text: &str) -> bool {
        walk::matches(&self.tree, text) == Some(false)
    }

    /// Whether matching it takes a backtracking engine, which may stop at a limit.
    pub fn backtracks(&self) -> bool {
        self.conditions
            .iter()
            .any(|it| it.matching != Matching::Linear)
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

/// Whether `source` is well formed in the regex crate's syntax, in which garde takes patterns.
#[must_use]
pub fn is_rust_syntax(source: &str) -> bool {
    regex_syntax::ast::parse::Parser::new()
        .parse(source)
        .is_ok()
}
