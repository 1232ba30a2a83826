//! The linear engine wherever it can do the work, and a backtracking one with limits for the rest.

use std::sync::OnceLock;

use regex_automata::meta;

use super::alphabet::Alphabet;
use super::tree::Tree;
use super::{TooCostly, write};

/// The steps allowed for a text of up to so many bytes.
type Budget = (usize, usize);

const ANY_LENGTH: &[Budget] = &[(usize::MAX, 1 << 20)];
/// The engine counts a lookaround as one step however far it reads, so a longer text gets fewer.
const BY_LENGTH: &[Budget] = &[(1 << 8, 1 << 20), (1 << 13, 1 << 15), (1 << 20, 1 << 8)];
/// A lookaround that reads no more characters than this is a step like any other.
const NEAR: u32 = 64;

#[derive(Clone, Debug)]
pub(super) enum Engine {
    Linear(meta::Regex),
    Backtracking(Box<Backtracking>),
}

#[derive(Clone, Debug)]
pub(super) struct Backtracking {
    expression: String,
    /// A step limit is part of a compiled expression, so each budget has its own, on first use.
    budgets: Vec<(Budget, OnceLock<Option<fancy_regex::Regex>>)>,
}

impl Engine {
    pub fn new(tree: &Tree, alphabet: Option<&Alphabet>) -> Result<Self, String> {
        let expression = write::expression(tree, alphabet)?;
        if !tree.is_regular() {
            return Backtracking::new(&expression, tree).map(|it| Self::Backtracking(it.into()));
        }
        meta::Regex::new(&expression)
            .map(Self::Linear)
            .map_err(|_| "it is too large".into())
    }

    #[inline]
    pub fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        match self {
            Self::Linear(regex) => Ok(regex.is_match(text)),
            Self::Backtracking(engine) => engine.try_match(text),
        }
    }
}

/// Whether one step can read far into the text.
fn reads_far(tree: &Tree) -> bool {
    tree.has(
        &|part| matches!(part, Tree::Look(_, body) | Tree::Atomic(body) if body.longest() > NEAR),
    )
}

fn budgets(tree: &Tree) -> &'static [Budget] {
    // A repetition that never fails takes no step at all, so only the text's length bounds it.
    if tree
        .has(&|part| matches!(part, Tree::Repeat(count, body) if count.max > 1 && reads_far(body)))
    {
        &BY_LENGTH[..2]
    } else if reads_far(tree) {
        BY_LENGTH
    } else {
        ANY_LENGTH
    }
}

fn compile(expression: &str, steps: usize) -> fancy_regex::Result<fancy_regex::Regex> {
    fancy_regex::RegexBuilder::new(expression)
        .backtrack_limit(steps)
        .optimize(false)
        .build()
}

impl Backtracking {
    fn new(expression: &str, tree: &Tree) -> Result<Self, String> {
        // Whatever follows the last lookaround would be matched without counting its steps.
        let expression = format!("{expression}(?=)");
        let budgets = Vec::from_iter(budgets(tree).iter().map(|it| (*it, OnceLock::new())));
        let ((_, steps), slot) = &budgets[0];
        let first = compile(&expression, *steps).map_err(|error| match error {
            fancy_regex::Error::CompileError(cause) => cause.to_string().to_lowercase(),
            _ => "it is too large, or nests too deep".to_owned(),
        })?;
        slot.get_or_init(|| Some(first));
        Ok(Self {
            expression,
            budgets,
        })
    }

    fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        let mut budgets = self.budgets.iter();
        let ((_, steps), slot) = budgets
            .find(|((bytes, _), _)| text.len() <= *bytes)
            .ok_or(TooCostly)?;
        let regex = slot.get_or_init(|| compile(&self.expression, *steps).ok());
        regex
            .as_ref()
            .and_then(|regex| regex.is_match(text).ok())
            .ok_or(TooCostly)
    }
}
