//! What in a pattern's text the providers' regular expressions lack.

use crate::export::PatternSpelling;
use crate::shape::Pattern;

/// A character of a pattern, by whether it is escaped or inside a character class.
#[derive(Clone, Copy, PartialEq)]
enum PatternChar {
    Escaped(char),
    InClass(char),
    Outside(char),
}

fn pattern_chars(source: &str) -> impl Iterator<Item = PatternChar> {
    let (mut chars, mut in_class) = (source.chars(), false);
    std::iter::from_fn(move || {
        let c = chars.next()?;
        let character = match c {
            '\\' => return chars.next().map(PatternChar::Escaped),
            _ if in_class => PatternChar::InClass(c),
            _ => PatternChar::Outside(c),
        };
        in_class = if in_class { c != ']' } else { c == '[' };
        Some(character)
    })
}

/// Whether a backslash stands before one of `letters`.
pub(crate) fn has_escape(source: &str, letters: &str) -> bool {
    pattern_chars(source)
        .any(|character| matches!(character, PatternChar::Escaped(c) if letters.contains(c)))
}

/// Whether a backslash stands before anything but `anywhere`, or outside a class, `outside`.
pub(crate) fn has_other_escapes(source: &str, anywhere: &str, outside: &str) -> bool {
    let mut in_class = false;
    pattern_chars(source).any(|character| {
        in_class = (in_class || character == PatternChar::Outside('[')) && character != PatternChar::InClass(']');
        matches!(character, PatternChar::Escaped(c) if !anywhere.contains(c) && (in_class || !outside.contains(c)))
    })
}

/// Whether it repeats something `count` times or more.
pub(crate) fn counts_to(pattern: &Pattern, count: u64) -> bool {
    let braces = pattern.source().split('{').skip(1);
    let counts = braces.flat_map(|rest| rest.split('}').next().unwrap_or_default().split(','));
    counts
        .filter_map(|text| text.parse::<u64>().ok())
        .any(|n| n >= count)
}

/// Whether engines that compile to automata read it as JavaScript does. They lack lookaround and
/// backreferences, control and surrogate escapes, and the empty class.
pub(crate) fn is_common(pattern: &Pattern) -> bool {
    let source = pattern.source();
    let all = pattern_chars(source).collect::<Vec<_>>();
    let opens_empty_class = |at| {
        let (open, close) = (PatternChar::Outside('['), PatternChar::InClass(']'));
        let rest: &[PatternChar] = &all[at..];
        rest.starts_with(&[open, close])
            || rest.starts_with(&[open, PatternChar::InClass('^'), close])
    };
    let has_surrogate = all.windows(3).any(|three| {
        use PatternChar::{Escaped, InClass, Outside};
        matches!(three, [Escaped('u'), InClass('d' | 'D') | Outside('d' | 'D'), InClass(c) | Outside(c)] if *c >= '8')
    });
    pattern.is_portable()
        && pattern.is_regular()
        && !has_escape(source, "c0")
        && !has_surrogate
        && !(0..all.len()).any(opens_empty_class)
}

/// Whether a grammar can be made of it, which a word boundary rules out.
pub(crate) fn suits_grammars(pattern: &Pattern) -> bool {
    is_common(pattern) && !has_escape(pattern.source(), "bB")
}

/// The pattern, if `is_taken` says so, with no bare `[` in a class: to Rust's `regex` and its kin,
/// that opens another class.
pub(crate) fn with_escaped_brackets(
    pattern: &Pattern,
    is_taken: fn(&Pattern) -> bool,
) -> PatternSpelling {
    if !is_taken(pattern) {
        return PatternSpelling::None;
    }
    let mut text = String::new();
    for character in pattern_chars(pattern.source()) {
        match character {
            PatternChar::Escaped(c) | PatternChar::InClass(c @ '[') => text.extend(['\\', c]),
            PatternChar::InClass(c) | PatternChar::Outside(c) => text.push(c),
        }
    }
    PatternSpelling::Exact(text)
}
