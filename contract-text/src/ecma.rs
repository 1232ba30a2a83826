//! Rewrites an ECMA-262 expression, the syntax of JSON Schema, for the `regex` crate.
//!
//! The two differ where it matters: `\d` and `\w` are ASCII in ECMA-262, and `[`, `&&` and `\<`
//! are plain text in places where `regex` gives them a meaning.

const SPACE: &str = r"\t-\r\p{Zs}\x{2028}\x{2029}\x{FEFF}";

pub(crate) struct Translation {
    /// Expressions, each with whether the text must match it.
    pub conditions: Vec<(String, bool)>,
    pub portable: bool,
}

/// Lookaheads right after a leading `^` become conditions of their own: `^(?!a)b` holds when
/// `^a` does not match and `^b` does. Generators write e-mail and password rules that way.
pub(crate) fn translate(source: &str) -> Result<Translation, String> {
    let mut reader = Reader {
        rest: source,
        portable: true,
    };
    let mut conditions = Vec::new();
    let anchor = if reader.eat("^") { "^" } else { "" };
    while !anchor.is_empty() && (reader.rest.starts_with("(?=") || reader.rest.starts_with("(?!")) {
        let wanted = reader.eat("(?=") || !reader.eat("(?!");
        let (inner, _) = reader.sequence()?;
        if !reader.eat(")") {
            return Err("unclosed group".into());
        }
        conditions.push((format!("^(?:{inner})"), wanted));
    }
    let (body, alternates) = reader.sequence()?;
    if !reader.rest.is_empty() {
        return Err("unopened group".into());
    }
    if !conditions.is_empty() && (alternates || body.starts_with(['*', '+', '?', '{'])) {
        return Err("a lookahead is supported only where it applies to the whole pattern".into());
    }
    conditions.push((format!("{anchor}{body}"), true));
    Ok(Translation {
        conditions,
        portable: reader.portable,
    })
}

enum Atom {
    Char(char),
    /// A set or an assertion, already in the target syntax.
    Written(String),
}

impl Atom {
    fn write(&self, out: &mut String) {
        match self {
            Self::Char(c) => out.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
            Self::Written(text) => out.push_str(text),
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    portable: bool,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn until(&mut self, end: &str) -> Result<&'a str, String> {
        let (taken, rest) = self
            .rest
            .split_once(end)
            .ok_or(format!("`{end}` is missing"))?;
        self.rest = rest;
        Ok(taken)
    }

    /// Reads up to a `)` that it did not open, and tells whether a `|` stands outside all groups.
    fn sequence(&mut self) -> Result<(String, bool), String> {
        let (mut out, mut depth, mut alternates) = (String::new(), 0_usize, false);
        while depth > 0 || !self.rest.starts_with(')') {
            let Some(c) = self.next() else { break };
            match c {
                '\\' => self.escape(false)?.write(&mut out),
                '[' => self.class(&mut out)?,
                '{' if self.at_repetition() => out.push_str(&format!("{{{}}}", self.until("}")?)),
                '{' | '}' | ']' => {
                    self.portable = false;
                    Atom::Char(c).write(&mut out);
                }
                _ => {
                    if c == '(' {
                        depth += 1;
                        let standard = self.rest.starts_with("?:") || self.rest.starts_with("?<");
                        self.portable &= standard || !self.rest.starts_with('?');
                    }
                    depth -= usize::from(c == ')');
                    alternates |= c == '|' && depth == 0;
                    out.push(c);
                }
            }
        }
        Ok((out, alternates))
    }

    fn at_repetition(&self) -> bool {
        let after = self
            .rest
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
        self.rest.starts_with(|c: char| c.is_ascii_digit()) && after.starts_with('}')
    }

    fn class(&mut self, out: &mut String) -> Result<(), String> {
        let negated = self.eat("^");
        if self.eat("]") {
            out.push_str(if negated { r"[\s\S]" } else { r"[^\s\S]" });
            return Ok(());
        }
        out.push_str(if negated { "[^" } else { "[" });
        while !self.eat("]") {
            let first = self.class_atom()?;
            first.write(out);
            if !self.rest.starts_with("-]") && self.eat("-") {
                let last = self.class_atom()?;
                let is_range = matches!((&first, &last), (Atom::Char(_), Atom::Char(_)));
                self.portable &= is_range;
                out.push_str(if is_range { "-" } else { r"\-" });
                last.write(out);
            }
        }
        out.push(']');
        Ok(())
    }

    fn class_atom(&mut self) -> Result<Atom, String> {
        let after_name = self
            .rest
            .strip_prefix("[:")
            .map(|r| r.trim_start_matches(char::is_lowercase));
        if after_name.is_some_and(|rest| rest.starts_with(":]")) {
            self.portable = false;
            return Ok(Atom::Written(format!("{}:]", self.until(":]")?)));
        }
        match self.next().ok_or("unclosed character class")? {
            '\\' => self.escape(true),
            c => Ok(Atom::Char(c)),
        }
    }

    fn hex(&mut self, length: usize) -> Result<u32, String> {
        let digits = if self.eat("{") {
            self.portable &= length == 4;
            self.until("}")?
        } else {
            let (digits, rest) = self
                .rest
                .split_at_checked(length)
                .ok_or("incomplete escape")?;
            self.rest = rest;
            digits
        };
        u32::from_str_radix(digits, 16).map_err(|_| "invalid hexadecimal escape".into())
    }

    fn escape(&mut self, in_class: bool) -> Result<Atom, String> {
        let written = |text: &str| Atom::Written(text.to_owned());
        let letter = self.next().ok_or("the pattern ends in a backslash")?;
        Ok(match letter {
            'd' => written("[0-9]"),
            'D' => written("[^0-9]"),
            'w' => written("[0-9A-Za-z_]"),
            'W' => written("[^0-9A-Za-z_]"),
            's' => written(&format!("[{SPACE}]")),
            'S' => written(&format!("[^{SPACE}]")),
            'b' if in_class => Atom::Char('\u{8}'),
            'b' | 'B' if !in_class => written(&format!(r"(?-u:\{letter})")),
            'p' | 'P' if self.eat("{") => {
                let name = self.until("}")?;
                // JavaScript wants `Script=Greek`; of bare names, only categories are certain.
                self.portable &= name.len() <= 2 || name.contains('=') || name.ends_with("Letter");
                written(&format!(r"\{letter}{{{name}}}"))
            }
            'A' | 'z' | 'Z' if !in_class => {
                self.portable = false;
                written(if letter == 'A' { r"\A" } else { r"\z" })
            }
            't' => Atom::Char('\t'),
            'n' => Atom::Char('\n'),
            'v' => Atom::Char('\u{b}'),
            'f' => Atom::Char('\u{c}'),
            'r' => Atom::Char('\r'),
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => Atom::Char('\0'),
            'c' => match self.next() {
                Some(c) if c.is_ascii_alphabetic() => Atom::Char(char::from(c as u8 % 32)),
                _ => return Err(r"`\c` needs a letter".into()),
            },
            'x' | 'u' => {
                let mut code = self.hex(if letter == 'x' { 2 } else { 4 })?;
                if (0xD800..0xDC00).contains(&code) && self.eat(r"\u") {
                    code = 0x10000 + ((code - 0xD800) << 10) + (self.hex(4)? & 0x3FF);
                }
                Atom::Char(char::from_u32(code).ok_or("an escape names no character")?)
            }
            '1'..='9' | 'k' => return Err("backreferences are not supported".into()),
            c if c.is_ascii_alphanumeric() => return Err(format!(r"unknown escape `\{c}`")),
            c => {
                self.portable &= r"^$\.*+?()[]{}|/".contains(c) || (in_class && c == '-');
                Atom::Char(c)
            }
        })
    }
}
