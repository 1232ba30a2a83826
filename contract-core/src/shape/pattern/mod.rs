//! A `pattern`, and what matches it. contract-text parses the pattern.

#[cfg(feature = "regex")]
mod engine;
#[cfg(feature = "regex")]
mod table;

use std::sync::Arc;

#[cfg(any(feature = "regex", feature = "tools"))]
use contract_text::Expression;

#[cfg(feature = "regex")]
use self::engine::Engine;
use super::TextCheck;

/// A compiled `pattern`. It takes time linear in the text, or stops at a limit.
#[derive(Clone)]
pub(crate) struct Pattern {
    source: Box<str>,
    #[cfg(any(feature = "regex", feature = "tools"))]
    expression: Expression,
    matcher: Matcher,
}

#[derive(Clone)]
enum Matcher {
    Function(TextCheck),
    /// One for each of the expression's conditions.
    #[cfg(feature = "regex")]
    Engines(Vec<Engine>),
}

/// Backtracking reached its limit before there was a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooCostly;

impl Pattern {
    /// Compiles an ECMA-262 expression, or says why it cannot be enforced.
    #[cfg(feature = "regex")]
    pub fn new(source: &str) -> Result<Self, String> {
        let expression = Expression::new(source)?;
        let engines = expression.conditions().iter().map(Engine::new);
        Ok(Self {
            source: source.into(),
            matcher: Matcher::Engines(engines.collect::<Result<_, _>>()?),
            expression,
        })
    }

    #[cfg(not(feature = "regex"))]
    pub fn new(_: &str) -> Result<Self, String> {
        Err("it needs contract-core's `regex` feature".to_owned())
    }

    /// The pattern of one of our own types, such as `Base64`. `matches` takes exactly the texts
    /// that `source` does, so those types need no regex engine.
    pub fn built_in(source: &str, matches: fn(&str) -> bool) -> Self {
        Self {
            source: source.into(),
            #[cfg(any(feature = "regex", feature = "tools"))]
            expression: Expression::new(source).expect("a built-in pattern is well formed"),
            matcher: Matcher::Function(Arc::new(matches)),
        }
    }

    /// A pattern that is published as `source` and judged by `matches`. `None` if `source` is no
    /// ECMA-262 expression.
    #[cfg(feature = "regex")]
    pub fn judged_by(source: &str, matches: TextCheck) -> Option<Self> {
        Some(Self {
            source: source.into(),
            expression: Expression::new(source).ok()?,
            matcher: Matcher::Function(matches),
        })
    }

    /// Compiles an expression as the regex crate does.
    #[cfg(feature = "regex")]
    pub fn in_rust_syntax(source: &str) -> Result<TextCheck, String> {
        let regex = regex_automata::meta::Regex::new(source).map_err(|error| error.to_string())?;
        Ok(Arc::new(move |text: &str| regex.is_match(text)))
    }

    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether the expression matches anywhere in `text`.
    #[inline]
    pub fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        match &self.matcher {
            Matcher::Function(matches) => Ok(matches(text)),
            #[cfg(feature = "regex")]
            Matcher::Engines(engines) => {
                let text = self.in_alphabet(text);
                for (engine, condition) in engines.iter().zip(self.conditions()) {
                    if engine.try_match(&condition.written, &text)? != condition.wanted {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }

    /// Whether `text` is known to match. Input is judged with [`try_match`](Self::try_match).
    pub fn is_match(&self, text: &str) -> bool {
        self.try_match(text) == Ok(true)
    }
}

#[cfg(any(feature = "regex", feature = "tools"))]
impl std::ops::Deref for Pattern {
    type Target = Expression;

    fn deref(&self) -> &Expression {
        &self.expression
    }
}

#[cfg(all(test, feature = "regex"))]
mod tests {
    use super::{Expression, Pattern};

    /// The macros have only the parser, and a pattern that they let pass must work.
    #[test]
    fn the_engines_take_all_that_the_parser_takes() {
        let nested = |depth| format!("a(?<=b){}a{}", "(?:".repeat(depth), ")+".repeat(depth));
        let sources = [
            r"^.{0,100000}$",
            r"\p{L}{1,20000}",
            "a{1000000}",
            "(?:^){999999999}",
            r"(a+)x(?<=\1+\b)",
        ];
        for source in sources
            .map(String::from)
            .into_iter()
            .chain((60..68).map(nested))
        {
            assert_eq!(
                Pattern::new(&source).err(),
                Expression::new(&source).err(),
                "{source}"
            );
        }
    }

    #[test]
    fn the_macros_judge_a_default_as_the_engines_do() {
        let sources = [
            r"^[a-c]{2,3}$",
            r"\bb",
            r"^(a|é)*b?$",
            r"(?<!a)b(?=c)",
            r"^(?!a)\w+",
            r"(?m)^c$",
            "^(a*)*$",
            "",
        ];
        let texts = ["", "a", "ab", "bc", "abc", "abca", "é b", "aéb", "a\nc"];
        for pattern in sources.map(|source| Pattern::new(source).unwrap()) {
            for text in texts {
                assert_eq!(
                    pattern.surely_refuses(text),
                    !pattern.is_match(text),
                    "{} on {text:?}",
                    pattern.source()
                );
            }
        }
    }
}
