//! The parts of an expression that stand for one character: classes and escapes.
//!
//! `\d` and `\w` are ASCII in ECMA-262, and `[`, `&&` and `\<` are plain text.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::parse::{Parsed, Parser};
use super::properties;

type Ranges<'a> = &'a [(char, char)];

pub(super) const LINE_ENDS: Ranges = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
const WORD: Ranges = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const SPACE: &str = r"[\t-\r\p{Zs}\x{2028}\x{2029}\x{FEFF}]";

pub(super) fn of(ranges: Ranges<'_>) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|(a, b)| ClassUnicodeRange::new(*a, *b)))
}

pub(super) fn everything() -> ClassUnicode {
    of(&[('\0', char::MAX)])
}

/// By difference, as `negate` misjudges two ranges that meet across the surrogates.
pub(super) fn complement(set: &ClassUnicode) -> ClassUnicode {
    let mut rest = everything();
    rest.difference(set);
    rest
}

pub(super) fn contains(set: &ClassUnicode, c: char) -> bool {
    let after = set.ranges().partition_point(|range| range.end() < c);
    set.ranges()
        .get(after)
        .is_some_and(|range| range.start() <= c)
}

/// A set from the tables of `regex-syntax`, written in its syntax.
fn looked_up(expression: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(expression).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        HirKind::Literal(only) => {
            let c = std::str::from_utf8(&only.0).ok()?.chars().next()?;
            Some(of(&[(c, c)]))
        }
        _ => None,
    }
}

/// Whether JavaScript takes it as the name of a group.
pub(super) fn is_identifier(name: &str) -> bool {
    let all_in =
        |set, text: &str| looked_up(set).is_some_and(|set| text.chars().all(|c| contains(&set, c)));
    name.chars().next().is_some_and(|first| {
        let (first, rest) = name.split_at(first.len_utf8());
        all_in(r"[$_\p{ID_Start}]", first) && all_in(r"[$\p{ID_Continue}]", rest)
    })
}

/// The characters among these code points. A text never holds half of a surrogate pair.
fn span(first: u32, last: u32) -> ClassUnicode {
    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    if first <= last {
        of(&[(first, last)])
    } else {
        ClassUnicode::empty()
    }
}

enum Member {
    CodePoint(u32),
    Set(ClassUnicode),
}

impl Member {
    fn into_set(self) -> ClassUnicode {
        match self {
            Self::CodePoint(code) => span(code, code),
            Self::Set(set) => set,
        }
    }
}

impl Parser<'_> {
    pub(super) fn in_any_case(&self, mut set: ClassUnicode) -> ClassUnicode {
        if self.flags.ignore_case {
            set.case_fold_simple();
        }
        set
    }

    /// What follows a `[`.
    pub(super) fn class(&mut self) -> Parsed<ClassUnicode> {
        let (negated, mut ranges) = (self.eat("^"), Vec::new());
        let mut add = |set: ClassUnicode| ranges.extend(set.iter().copied());
        while !self.eat("]") {
            let first = self.class_member()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                add(first.into_set());
                continue;
            }
            match (first, self.class_member()?) {
                (Member::CodePoint(first), Member::CodePoint(last)) if first > last => {
                    return Err("a range of characters runs backwards".into());
                }
                (Member::CodePoint(first), Member::CodePoint(last)) => add(span(first, last)),
                (first, last) => {
                    self.portable = false;
                    for set in [first.into_set(), of(&[('-', '-')]), last.into_set()] {
                        add(set);
                    }
                }
            }
        }
        let set = self.in_any_case(ClassUnicode::new(ranges));
        Ok(if negated { complement(&set) } else { set })
    }

    fn class_member(&mut self) -> Parsed<Member> {
        if let Some(set) = self.posix_class() {
            self.portable = false;
            return Ok(Member::Set(set));
        }
        match self.next().ok_or("unclosed character class")? {
            '\\' if self.eat("b") => Ok(Member::CodePoint(8)),
            '\\' if self.eat("-") => Ok(Member::CodePoint('-'.into())),
            '\\' => self.escape(),
            c => Ok(Member::CodePoint(c.into())),
        }
    }

    fn posix_class(&mut self) -> Option<ClassUnicode> {
        let start = self.rest.strip_prefix("[:")?;
        let end = start.trim_start_matches(|c: char| c.is_ascii_lowercase());
        let (name, rest) = (&start[..start.len() - end.len()], end.strip_prefix(":]")?);
        regex_syntax::ast::ClassAsciiKind::from_name(name)?;
        self.rest = rest;
        looked_up(&format!("[[:{name}:]]"))
    }

    /// What follows a backslash outside a class.
    pub(super) fn escaped_set(&mut self) -> Parsed<ClassUnicode> {
        let set = self.escape()?.into_set();
        Ok(self.in_any_case(set))
    }

    fn escape(&mut self) -> Parsed<Member> {
        let letter = self.next().ok_or("the pattern ends in a backslash")?;
        let set = match letter {
            'd' | 'D' => of(&[('0', '9')]),
            'w' | 'W' => of(WORD),
            's' | 'S' => looked_up(SPACE).unwrap_or_else(ClassUnicode::empty),
            'p' | 'P' if self.eat("{") => self.property()?,
            _ => return self.code_point(letter).map(Member::CodePoint),
        };
        Ok(Member::Set(if letter.is_ascii_uppercase() {
            complement(&self.in_any_case(set))
        } else {
            set
        }))
    }

    fn property(&mut self) -> Parsed<ClassUnicode> {
        let name = self.until("}")?;
        self.portable &= properties::is_portable(name);
        if matches!(name.rsplit('=').next(), Some("Cs" | "Surrogate")) {
            return Ok(ClassUnicode::empty());
        }
        looked_up(&format!(r"\p{{{name}}}")).ok_or_else(|| "unknown Unicode property".into())
    }

    fn code_point(&mut self, letter: char) -> Parsed<u32> {
        Ok(match letter {
            't' => 0x9,
            'n' => 0xA,
            'v' => 0xB,
            'f' => 0xC,
            'r' => 0xD,
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => 0,
            'c' => match self.next() {
                Some(c) if c.is_ascii_alphabetic() => u32::from(c) % 32,
                _ => return Err(r"`\c` needs a letter".into()),
            },
            'x' | 'u' if self.eat("{") => {
                self.portable &= letter == 'u';
                let code = hexadecimal(self.until("}")?).filter(|code| *code <= char::MAX.into());
                code.ok_or("an escape names no character")?
            }
            'x' => self.fixed_digits(2)?,
            'u' => self.code_units()?,
            c if c.is_ascii_alphanumeric() => return Err(format!(r"unknown escape `\{c}`")),
            c => {
                self.portable &= r"^$\.*+?()[]{}|/".contains(c);
                c.into()
            }
        })
    }

    fn fixed_digits(&mut self, length: usize) -> Parsed<u32> {
        let parts = self.rest.split_at_checked(length);
        let (digits, rest) = parts.ok_or("incomplete escape")?;
        self.rest = rest;
        hexadecimal(digits).ok_or_else(|| "invalid hexadecimal escape".into())
    }

    /// `\uXXXX`, and a second one if the two are a surrogate pair.
    fn code_units(&mut self) -> Parsed<u32> {
        let (high, start) = (self.fixed_digits(4)?, self.rest);
        if (0xD800..0xDC00).contains(&high)
            && self.eat(r"\u")
            && let Ok(low @ 0xDC00..0xE000) = self.fixed_digits(4)
        {
            return Ok(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
        }
        self.rest = start;
        Ok(high)
    }
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}
