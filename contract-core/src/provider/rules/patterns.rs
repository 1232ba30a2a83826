//! What in a pattern's text the providers' regular expressions lack.

use contract_text::Pattern;

use crate::schema::Spelling;

/// A character of a pattern, and what stands before it.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Escaped(char),
    InClass(char),
    Outside(char),
}

fn marks(source: &str) -> impl Iterator<Item = Mark> {
    let (mut chars, mut in_class) = (source.chars(), false);
    std::iter::from_fn(move || {
        let c = chars.next()?;
        let mark = match c {
            '\\' => return chars.next().map(Mark::Escaped),
            _ if in_class => Mark::InClass(c),
            _ => Mark::Outside(c),
        };
        in_class = if in_class { c != ']' } else { c == '[' };
        Some(mark)
    })
}

/// Whether a backslash stands before one of `letters`.
pub(crate) fn has_escape(source: &str, letters: &str) -> bool {
    marks(source).any(|mark| matches!(mark, Mark::Escaped(c) if letters.contains(c)))
}

/// Whether a backslash stands before anything but `anywhere`, or outside a class, `outside`.
pub(crate) fn has_other_escapes(source: &str, anywhere: &str, outside: &str) -> bool {
    let mut in_class = false;
    marks(source).any(|mark| {
        in_class = (in_class || mark == Mark::Outside('[')) && mark != Mark::InClass(']');
        matches!(mark, Mark::Escaped(c) if !anywhere.contains(c) && (in_class || !outside.contains(c)))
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
    let all = Vec::from_iter(marks(source));
    let opens_empty_class = |at| {
        let (open, close) = (Mark::Outside('['), Mark::InClass(']'));
        let rest: &[Mark] = &all[at..];
        rest.starts_with(&[open, close]) || rest.starts_with(&[open, Mark::InClass('^'), close])
    };
    let has_surrogate = all.windows(3).any(|three| {
        use Mark::{Escaped, InClass, Outside};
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
pub(crate) fn with_escaped_brackets(pattern: &Pattern, is_taken: fn(&Pattern) -> bool) -> Spelling {
    if !is_taken(pattern) {
        return Spelling::None;
    }
    let mut text = String::new();
    for mark in marks(pattern.source()) {
        match mark {
            Mark::Escaped(c) | Mark::InClass(c @ '[') => text.extend(['\\', c]),
            Mark::InClass(c) | Mark::Outside(c) => text.push(c),
        }
    }
    Spelling::Exact(text)
}
