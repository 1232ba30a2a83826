//! An expression as conditions for the engines, and the limits of what an engine can be given.

use super::alphabet::Alphabet;
use super::tree::{Anchor, Direction, Tree};
use super::write;

/// The most bytes that an automaton may need by [`automaton_bytes`].
const MAX_AUTOMATON_BYTES: usize = 10 << 20;
/// How deep the backtracking engine lets groups nest.
const MAX_BACKTRACKING_DEPTH: usize = 63;
/// A lookaround that reads no more characters than this is a step like any other.
const NEAR: u32 = 64;

/// One expression that a text must match, or must not.
#[derive(Clone, Debug)]
pub struct Condition {
    /// In the syntax of the `regex` and `fancy-regex` crates.
    pub written: String,
    /// Whether the text must match.
    pub wanted: bool,
    /// Which engine it needs.
    pub matching: Matching,
}

/// How a [`Condition`] is matched. With backtracking, the variant says how much one step can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// By an automaton, in time linear in the text.
    Linear,
    /// Each step reads a few characters.
    ShortSteps,
    /// A lookaround or an atomic group may read to the end of the text in one step.
    LongSteps,
    /// Such a step is inside a repetition.
    RepeatedLongSteps,
}

pub(super) fn all_of(tree: &Tree, alphabet: Option<&Alphabet>) -> Result<Vec<Condition>, String> {
    let condition = |(tree, wanted): (Tree, bool)| {
        let (written, matching) = (write::expression(&tree, alphabet)?, matching_of(&tree));
        if automaton_bytes(&tree, alphabet) > MAX_AUTOMATON_BYTES {
            return Err("it is too large".to_owned());
        }
        if matching != Matching::Linear && depth_of(&written) > MAX_BACKTRACKING_DEPTH {
            return Err("it is too large, or nests too deep".to_owned());
        }
        Ok(Condition {
            written,
            wanted,
            matching,
        })
    };
    split(tree).into_iter().map(condition).collect()
}

fn matching_of(tree: &Tree) -> Matching {
    let reads_far = |tree: &Tree| {
        tree.has(&|part| matches!(part, Tree::Look(_, body) | Tree::Atomic(body) if body.longest() > NEAR))
    };
    if tree.is_regular() {
        Matching::Linear
    } else if tree
        .has(&|part| matches!(part, Tree::Repeat(count, body) if count.max > 1 && reads_far(body)))
    {
        Matching::RepeatedLongSteps
    } else if reads_far(tree) {
        Matching::LongSteps
    } else {
        Matching::ShortSteps
    }
}

/// A low estimate of the automaton's size. An automaton has a copy of a part for each repetition.
fn automaton_bytes(tree: &Tree, alphabet: Option<&Alphabet>) -> usize {
    const STATE: usize = 24;
    const RANGE: usize = 8;
    let parts = tree
        .children()
        .iter()
        .map(|part| automaton_bytes(part, alphabet));
    let of_parts = parts.fold(0, usize::saturating_add);
    match tree {
        Tree::Set(set) => {
            let reduced = alphabet.map(|alphabet| alphabet.reduce(set));
            STATE + RANGE * reduced.as_ref().unwrap_or(set).ranges().len()
        }
        Tree::Repeat(count, body) if body.is_regular() => of_parts.saturating_mul(count.copies()),
        _ => of_parts.max(STATE),
    }
}

/// Every bracket in a written expression is syntax, as its characters are written as escapes.
fn depth_of(written: &str) -> usize {
    let (mut depth, mut deepest) = (0, 0);
    for byte in written.bytes() {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        deepest = deepest.max(depth);
    }
    deepest
}

/// Lookaheads right after a leading `^` become conditions of their own, which need no
/// backtracking: `^(?!a)b` holds when `^a` does not match and `^b` does. Generators write e-mail
/// and password rules that way.
fn split(tree: &Tree) -> Vec<(Tree, bool)> {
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
