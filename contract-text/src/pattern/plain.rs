//! A pattern in the syntax that a grammar of JSON text can take as it stands: anchored, and made of
//! classes, groups and counts alone.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::Expression;
use super::sets::{self, LINE_ENDS, complement, contains};
use super::tree::{Anchor, Count, Tree};

/// Any text, as it is written between the quotes of a JSON string.
const ANY_TEXT: &str = r#"([^"\\]|[\\].)*"#;
/// A class with more ranges, such as all letters, is too long for a model to read.
const MOST_RANGES: usize = 32;

/// A pattern's plain spelling.
pub struct Plain {
    /// The expression.
    pub text: String,
    /// Whether it matches all that the pattern does. JSON writes a line break or a tab as an
    /// escape, so a class of white space keeps only the space.
    pub is_exact: bool,
}

impl Expression {
    /// `None` if it has no plain spelling, or if counts multiply to more than `largest_count`.
    pub fn plain(&self, largest_count: u32) -> Option<Plain> {
        let mut writer = Writer {
            text: String::new(),
            is_exact: true,
            is_padded: false,
            largest_count,
        };
        let branches = branches(&self.tree);
        for (index, parts) in branches.iter().enumerate() {
            writer.text.extend((index > 0).then_some('|'));
            writer.branch(parts)?;
        }
        let text = match branches.len() {
            1 if writer.is_exact && !writer.is_padded && self.looks_plain() => self.source().into(),
            1 => format!("^{}$", writer.text),
            _ => format!("^({})$", writer.text),
        };
        let is_exact = writer.is_exact;
        Some(Plain { text, is_exact })
    }

    fn looks_plain(&self) -> bool {
        let source = self.source();
        let others = ["\\", "(?", "*?", "+?", "??", "}?", "[]", "[^]"];
        self.is_portable()
            && source.starts_with('^')
            && source.ends_with('$')
            && source.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && !others.iter().any(|text| source.contains(text))
    }
}

/// The alternatives of the whole, each as a sequence.
fn branches(tree: &Tree) -> Vec<&[Tree]> {
    match tree {
        Tree::Choice(all) => all.iter().flat_map(branches).collect(),
        Tree::Capture(_, body) => branches(body),
        Tree::Sequence(parts) if parts.len() == 1 => branches(&parts[0]),
        Tree::Sequence(parts) => vec![parts],
        other => vec![std::slice::from_ref(other)],
    }
}

/// Whether `body` is what [`ANY_TEXT`] repeats, so that a spelling is its own spelling.
fn is_any_character(body: &Tree) -> bool {
    let [[Tree::Set(bare)], [Tree::Set(mark), Tree::Set(escaped)]] = branches(body)[..] else {
        return false;
    };
    complement(bare) == sets::of(&[('"', '"'), ('\\', '\\')])
        && *mark == sets::of(&[('\\', '\\')])
        && complement(escaped) == sets::of(LINE_ENDS)
}

/// A choice such as `(.|\n)` as one negated class, in which a line break needs no spelling.
fn as_negated_class(tree: &Tree) -> Option<ClassUnicode> {
    let mut all = ClassUnicode::empty();
    for parts in branches(tree) {
        let [Tree::Set(set)] = parts else {
            return None;
        };
        all.union(set);
    }
    contains(&all, char::MAX).then_some(all)
}

struct Writer {
    text: String,
    is_exact: bool,
    is_padded: bool,
    largest_count: u32,
}

impl Writer {
    fn branch(&mut self, mut parts: &[Tree]) -> Option<()> {
        match parts {
            [Tree::Anchor(Anchor::Start), rest @ ..] => parts = rest,
            _ => self.pad(),
        }
        match parts {
            [rest @ .., Tree::Anchor(Anchor::End)] => self.sequence(rest).map(drop),
            _ => self.sequence(parts).map(|_| self.pad()),
        }
    }

    fn pad(&mut self) {
        self.text += ANY_TEXT;
        self.is_padded = true;
    }

    fn sequence(&mut self, parts: &[Tree]) -> Option<u32> {
        let add = |sum: u32, part| Some(sum.saturating_add(self.write(part)?));
        parts.iter().try_fold(0, add)
    }

    /// Gives how many copies of its parts the counts in `tree` make.
    fn write(&mut self, tree: &Tree) -> Option<u32> {
        match tree {
            Tree::Set(set) => self.set(set).map(|()| 0),
            Tree::Sequence(parts) => self.sequence(parts),
            Tree::Capture(_, body) => self.write(body),
            Tree::Choice(_) => self.group(tree),
            Tree::Repeat(count, body) => self.repeat(*count, body),
            Tree::Anchor(_) | Tree::Atomic(_) | Tree::Look(..) | Tree::Backreference(_) => None,
        }
    }

    fn group(&mut self, tree: &Tree) -> Option<u32> {
        if let Some(set) = as_negated_class(tree) {
            return self.set(&set).map(|()| 1);
        }
        let mut copies = 1_u32;
        for (index, parts) in branches(tree).into_iter().enumerate() {
            self.text.push(if index == 0 { '(' } else { '|' });
            copies = copies.saturating_add(self.sequence(parts)?);
        }
        self.text.push(')');
        Some(copies)
    }

    fn repeat(&mut self, Count { min, max, .. }: Count, body: &Tree) -> Option<u32> {
        if (min, max) == (0, u32::MAX) && is_any_character(body) {
            self.pad();
            return Some(1);
        }
        // In a grammar that is left recursion.
        if max == u32::MAX && body.may_be_empty() {
            return None;
        }
        let inner = match body {
            Tree::Set(_) => self.write(body)?,
            _ => self.group(body)?,
        };
        self.text += &match (min, max) {
            (0, 1) => "?".into(),
            (0, u32::MAX) => "*".into(),
            (1, u32::MAX) => "+".into(),
            (_, u32::MAX) => format!("{{{min},}}"),
            _ if min == max => format!("{{{min}}}"),
            _ => format!("{{{min},{max}}}"),
        };
        let times = if max == u32::MAX { min } else { max };
        let copies = times.max(1).saturating_mul(inner.max(1));
        (copies <= self.largest_count).then_some(copies)
    }

    fn set(&mut self, set: &ClassUnicode) -> Option<()> {
        let rest = complement(set);
        if rest == sets::of(LINE_ENDS) || rest.ranges().is_empty() {
            self.text += if rest.ranges().is_empty() {
                r"(.|[\n\r\u2028\u2029])"
            } else {
                "."
            };
            return Some(());
        }
        if contains(set, char::MAX) {
            return self.class("[^", &rest);
        }
        // With one and not the other, JSON's escapes cannot be written.
        if contains(set, '"') != contains(set, '\\') {
            return None;
        }
        let mut set = set.clone();
        if set.ranges().first()?.start() < ' ' && !contains(&set, '\\') {
            set.difference(&sets::of(&[('\0', '\x1F')]));
            set.difference(&rare_spaces());
            self.is_exact = false;
            contains(&set, ' ').then_some(())?;
        }
        match set.ranges() {
            [only] if only.start() == only.end() && is_literal(only.start()) => {
                self.text.push(only.start());
                Some(())
            }
            _ => self.class("[", &set),
        }
    }

    fn class(&mut self, opening: &str, set: &ClassUnicode) -> Option<()> {
        let is_dash = |range: &&ClassUnicodeRange| (range.start(), range.end()) == ('-', '-');
        let ranges = Some(set.ranges()).filter(|all| all.len() <= MOST_RANGES)?;
        self.text += opening;
        for range in ranges.iter().filter(|range| !is_dash(range)) {
            self.member(range.start());
            if range.end() != range.start() {
                self.text.push('-');
                self.member(range.end());
            }
        }
        self.text.extend(ranges.iter().find(is_dash).map(|_| '-'));
        self.text.push(']');
        Some(())
    }

    fn member(&mut self, c: char) {
        let is_marked = "[]\\^-".contains(c) || c.is_control() || (c.is_whitespace() && c != ' ');
        match u32::from(c) {
            code @ ..0x100 if is_marked => self.text += &format!("\\x{code:02X}"),
            code @ ..0x10000 if is_marked || !(c.is_ascii() || c.is_alphanumeric()) => {
                self.text += &format!("\\u{code:04X}");
            }
            _ => self.text.push(c),
        }
    }
}

/// What `\s` has beyond ASCII.
fn rare_spaces() -> ClassUnicode {
    let singles = [
        '\u{A0}', '\u{1680}', '\u{202F}', '\u{205F}', '\u{3000}', '\u{FEFF}',
    ];
    let mut set = sets::of(&singles.map(|c| (c, c)));
    set.union(&sets::of(&[
        ('\u{2000}', '\u{200A}'),
        ('\u{2028}', '\u{2029}'),
    ]));
    set
}

fn is_literal(c: char) -> bool {
    c.is_ascii_alphanumeric() || " !#%&',-/:;<=>@_`~".contains(c)
}
