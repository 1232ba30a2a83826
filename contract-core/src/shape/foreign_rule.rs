//! The rules of schemars, garde and validator that JSON Schema cannot say exactly. Code gives the
//! verdict that their own crate gives, and the schema says as much as it can.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use contract_text::Format;

use super::{Constraint, JsonTypes, Length, Rule, Shape, Side, StringRules};

pub(crate) type TextCheck = Arc<dyn Fn(&str) -> bool + Send + Sync + RefUnwindSafe>;

/// A rule on a string that only code can judge.
#[derive(Clone)]
pub(crate) struct TextRule {
    pub kind: TextRuleKind,
    pub accepts: TextCheck,
    /// What follows "a string" in a message: "of at most 4 bytes".
    pub words: Arc<str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextRuleKind {
    /// Another crate's idea of this `format`.
    Format(&'static str),
    Pattern,
    MinLength,
    MaxLength,
}

impl TextRule {
    /// Whether the description must say it, as no keyword comes near it.
    pub fn needs_words(&self) -> bool {
        matches!(self.kind, TextRuleKind::Pattern | TextRuleKind::MinLength)
    }
}

impl StringRules {
    pub(super) fn add_in_code(&mut self, rule: TextRule) {
        if let TextRuleKind::Format(name) = rule.kind
            && self.format.is_none()
        {
            // Messages and samples still use the format's name and example.
            self.known_format = Format::named(name).map(|format| Format {
                check: |_| true,
                ..format
            });
            self.format = Some(name.into());
        }
        self.in_code.push(rule);
    }
}

/// One such rule, as the macro writes it.
#[derive(Clone, Copy)]
pub enum ForeignRule<'a> {
    /// The least and the most UTF-8 bytes of a string, or items of a collection.
    Bytes(usize, usize),
    /// The same in UTF-16 code units.
    Utf16(usize, usize),
    Format(&'static str, fn(&str) -> bool),
    /// With the words of a `TextRule`.
    Passes(&'a str, fn(&str) -> bool),
    /// In the regex crate's syntax. A `Regex` brings its own matcher, as it may have flags.
    #[cfg(feature = "regex")]
    Regex {
        source: &'a str,
        matches: Option<fn(&str) -> bool>,
        is_output: bool,
    },
    /// JSON Schema's, or else in the regex crate's syntax.
    #[cfg(feature = "regex")]
    SchemaPattern(&'a str),
    /// garde's `inner`, which an `Option` uses up.
    Inner {
        is_option: bool,
        rules: &'a [Rule<'a>],
    },
}

impl Shape {
    pub(super) fn with_foreign_rule(self, rule: ForeignRule<'_>) -> Self {
        match rule {
            ForeignRule::Bytes(min, max) => {
                self.with_units(Length { min, max }, "bytes in UTF-8", 4, str::len)
            }
            ForeignRule::Utf16(min, max) => {
                let count = |text: &str| text.encode_utf16().count();
                self.with_units(Length { min, max }, "UTF-16 code units", 2, count)
            }
            ForeignRule::Format(name, accepts) => self.with_format_check(name, accepts),
            ForeignRule::Passes(words, accepts) => {
                self.with_text_rule(TextRuleKind::Pattern, words, Arc::new(accepts))
            }
            #[cfg(feature = "regex")]
            ForeignRule::Regex {
                source,
                matches,
                is_output,
            } => {
                let matches: TextCheck = match matches {
                    Some(matches) => Arc::new(matches),
                    None => rust_regex(source),
                };
                let side = if is_output { Side::Output } else { Side::Input };
                self.with_regex(source, matches, side)
            }
            #[cfg(feature = "regex")]
            ForeignRule::SchemaPattern(source) => match self.clone().pattern(source) {
                Ok(shape) => shape,
                Err(_) => self.with_unpublished_regex(source, rust_regex(source)),
            },
            ForeignRule::Inner { is_option, rules } if is_option => self.with_rules(rules),
            ForeignRule::Inner { rules, .. } => self.with_rule(Rule::Each(rules)),
        }
    }

    /// Publishes a `format`, and leaves the verdict to `accepts`.
    pub(crate) fn with_format_check(self, name: &'static str, accepts: fn(&str) -> bool) -> Self {
        let words = format!("in {name} format");
        self.with_text_rule(TextRuleKind::Format(name), &words, Arc::new(accepts))
    }

    fn with_text_rule(self, kind: TextRuleKind, words: &str, accepts: TextCheck) -> Self {
        self.constrain(&Constraint::InCode(TextRule {
            kind,
            accepts,
            words: words.into(),
        }))
    }

    /// A length in units of which a code point has from one to `widest`.
    fn with_units(
        self,
        units: Length,
        unit: &str,
        widest: usize,
        count: fn(&str) -> usize,
    ) -> Self {
        let Length { min, max } = units;
        let code_points = Length {
            min: min.div_ceil(widest),
            max,
        };
        let mut shape = self
            .constrain(&Constraint::Length(units, JsonTypes::CONTAINER))
            .constrain(&Constraint::Length(code_points, JsonTypes::STRING));
        if min > 1 {
            let words = format!("of at least {min} {unit}");
            let accepts = Arc::new(move |text: &str| count(text) >= min);
            shape = shape.with_text_rule(TextRuleKind::MinLength, &words, accepts);
        }
        if max < usize::MAX {
            let words = format!("of at most {max} {unit}");
            let accepts = Arc::new(move |text: &str| count(text) <= max);
            shape = shape.with_text_rule(TextRuleKind::MaxLength, &words, accepts);
        }
        shape
    }
}

#[cfg(feature = "regex")]
impl Shape {
    /// A client reads a pattern as JavaScript does, where `\w` is ASCII. That is good guidance for
    /// an input, but would make the client refuse a valid output.
    fn with_regex(self, source: &str, matches: TextCheck, side: Side) -> Self {
        match super::Pattern::judged_by(source, matches.clone()) {
            Some(pattern) if side == Side::Input && pattern.is_portable() => {
                self.constrain(&Constraint::Pattern(Arc::new(pattern)))
            }
            _ => self.with_unpublished_regex(source, matches),
        }
    }

    pub(crate) fn with_unpublished_regex(self, source: &str, matches: TextCheck) -> Self {
        self.with_text_rule(
            TextRuleKind::Pattern,
            &format!("matching /{source}/"),
            matches,
        )
    }
}

#[cfg(feature = "regex")]
fn rust_regex(source: &str) -> TextCheck {
    super::Pattern::in_rust_syntax(source).unwrap_or_else(|cause| {
        panic!(
            "the pattern {source:?} cannot be enforced: {cause}; \
             correct it, or check the text with `#[contract(validate = function)]`"
        )
    })
}
