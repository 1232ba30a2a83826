//! Words for text that is not JSON: what the writer probably did, and what to do instead.

use jiter::JsonErrorType as Cause;

use crate::decode::Secrecy;
use crate::issue::{Code, Issue, quote};

const ESCAPE_QUOTES: &str = r#"Write a double quote inside a string as \"."#;

/// The text on both sides of an error.
struct ErrorSite<'t> {
    before: &'t str,
    after: &'t str,
    secrecy: Secrecy,
}

/// What was found, and what to do about it.
type Diagnosis = (String, String);

pub(super) fn issue(text: &str, index: usize, cause: &Cause, secrecy: Secrecy) -> Issue {
    let split = (0..=index.min(text.len()))
        .rev()
        .find_map(|at| text.split_at_checked(at));
    let (before, after) = split.unwrap_or_default();
    let line = 1 + before.matches('\n').count();
    let column = 1 + before.chars().rev().take_while(|c| *c != '\n').count();
    let place = format!("at line {line}, column {column}");
    let syntax = |found| Issue::new(Code::Syntax, "JSON").finding(found);
    match cause {
        Cause::EofWhileParsingList
        | Cause::EofWhileParsingObject
        | Cause::EofWhileParsingString
        | Cause::EofWhileParsingValue => {
            Issue::new(Code::Truncated, "complete JSON").finding(format!("text that ends {place}"))
        }
        Cause::NumberOutOfRange => Issue::new(Code::Limit, "a number of at most 4,300 digits")
            .finding(format!("a longer one {place}")),
        _ if text.trim_start().starts_with("```") => {
            syntax(format!("a code fence or an error inside it {place}"))
                .advising("Send the JSON alone, without a code fence.")
        }
        _ => match (ErrorSite {
            before,
            after,
            secrecy,
        })
        .diagnose(cause)
        {
            Some((found, advice)) => syntax(format!("{found} {place}")).advising(advice),
            None => syntax(format!("an error {place} ({cause})")),
        },
    }
}

#[allow(
    clippy::unnecessary_wraps,
    reason = "it is an arm of matches that may have no diagnosis"
)]
fn diagnosis(found: &str, advice: &str) -> Option<Diagnosis> {
    Some((found.to_owned(), advice.to_owned()))
}

impl ErrorSite<'_> {
    fn diagnose(&self, cause: &Cause) -> Option<Diagnosis> {
        match cause {
            Cause::ControlCharacterWhileParsingString => diagnosis(
                "a raw control character in a string",
                r"Write a line break as \n and a tab as \t.",
            ),
            Cause::InvalidEscape => diagnosis("an invalid escape", r"Write a backslash as \\."),
            Cause::LoneLeadingSurrogateInHexEscape | Cause::UnexpectedEndOfHexEscape => {
                self.lone_surrogate()
            }
            Cause::TrailingCharacters => self.trailing_text(),
            Cause::TrailingComma => {
                diagnosis("a comma before a closing bracket", "Remove that comma.")
            }
            _ => self
                .open_string(cause)
                .or_else(|| self.foreign_word())
                .or_else(|| self.foreign_mark()),
        }
    }

    /// A string that a quote inside it has ended too soon.
    fn open_string(&self, cause: &Cause) -> Option<Diagnosis> {
        let before = self.before.trim_end();
        let follows_string = match cause {
            Cause::ExpectedObjectCommaOrEnd | Cause::ExpectedListCommaOrEnd => {
                before.ends_with('"')
            }
            // `"say "yes", then stop"` reads on past the comma, where `then` is no key.
            Cause::KeyMustBeAString => {
                let after_word = self
                    .after
                    .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
                before.ends_with("\",") && !after_word.trim_start().starts_with([':', '\'', '/'])
            }
            _ => false,
        };
        let is_spaced = before.len() < self.before.len();
        match self.after.chars().next().filter(|_| follows_string)? {
            '"' if is_spaced => diagnosis(
                "two strings with no comma between them",
                &format!("Add the comma, if they are two. {ESCAPE_QUOTES}"),
            ),
            '}' | ']' => diagnosis(
                "the wrong closing bracket",
                &format!("Close [ with ] and {{ with }}. {ESCAPE_QUOTES}"),
            ),
            '/' if is_spaced && self.foreign_mark().is_some() => None,
            _ => diagnosis("text right after the end of a string", ESCAPE_QUOTES),
        }
    }

    /// Python's and JavaScript's words for values.
    fn foreign_word(&self) -> Option<Diagnosis> {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let head = &self.before[self.before.trim_end_matches(is_letter).len()..];
        let tail = &self.after[..self.after.len() - self.after.trim_start_matches(is_letter).len()];
        let word = [head, tail].concat();
        let advice = match word.to_ascii_lowercase().as_str() {
            meant @ ("true" | "false" | "null") if meant != word => {
                format!("Write {meant}, in lower case.")
            }
            "none" | "nil" | "undefined" => "Write null in its place.".to_owned(),
            "nan" | "inf" | "infinity" => "JSON has only finite numbers: send one.".to_owned(),
            _ => return None,
        };
        Some((word, advice))
    }

    fn foreign_mark(&self) -> Option<Diagnosis> {
        match self.after.as_bytes() {
            [b'\'', ..] => diagnosis("a single quote", "Put keys and strings in double quotes."),
            [b'/', b'/' | b'*', ..] => diagnosis("a comment", "Remove it: JSON has none."),
            _ => None,
        }
    }

    fn lone_surrogate(&self) -> Option<Diagnosis> {
        // The error is at the end of the lone half, or of the escape after it.
        let mut escapes = self
            .before
            .rmatch_indices("\\u")
            .take(2)
            .filter_map(|(at, _)| {
                let written = self.before[at..]
                    .chars()
                    .chain(self.after.chars())
                    .take(6)
                    .collect::<String>();
                let unit = u16::from_str_radix(written.get(2..)?, 16).ok()?;
                (0xD800..=0xDFFF)
                    .contains(&unit)
                    .then_some((at, unit, written))
            });
        let (at, _, last) = escapes.next()?;
        let opening = escapes
            .next()
            .filter(|(earlier, unit, _)| earlier + 6 == at && *unit < 0xDC00);
        let found = match self.secrecy {
            Secrecy::Open => format!(
                "{}, half of a surrogate pair,",
                opening.map_or(last, |half| half.2)
            ),
            Secrecy::Secret => "half of a surrogate pair".to_owned(),
        };
        diagnosis(
            &found,
            "Write the character itself, or both of its escapes, or leave it out.",
        )
    }

    fn trailing_text(&self) -> Option<Diagnosis> {
        let rest = self.after.trim();
        // A quote that was not escaped can leave the rest of a secret out here, but not like this.
        let is_token = rest.starts_with('<')
            && rest.ends_with('>')
            && !self.before.trim_end().ends_with('"')
            && !rest.contains('"');
        let found = if self.secrecy == Secrecy::Open || is_token {
            format!("{} after the end of the value", quote(rest))
        } else {
            "more text after the end of the value".to_owned()
        };
        diagnosis(&found, "Remove it: send one JSON value and nothing else.")
    }
}
