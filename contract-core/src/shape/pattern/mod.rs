//! A `pattern` with the engines that match it. contract-text parses the pattern.

mod engine;
mod table;

use std::ops::Deref;

use contract_text::Expression;

use self::engine::Engine;

/// A compiled `pattern`. It takes time linear in the text, or stops at a limit.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    expression: Expression,
    /// One for each of the expression's conditions.
    engines: Vec<Engine>,
}

/// Backtracking reached its limit before there was a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooCostly;

impl Pattern {
    /// Compiles an ECMA-262 expression, or says why it cannot be enforced.
    pub fn new(source: &str) -> Result<Self, String> {
        let expression = Expression::new(source)?;
        let engines = expression.conditions().iter().map(Engine::new);
        Ok(Self {
            engines: engines.collect::<Result<_, _>>()?,
            expression,
        })
    }

    /// Whether the expression matches anywhere in `text`.
    #[inline]
    pub fn try_match(&self, text: &str) -> Result<bool, TooCostly> {
        let text = self.in_alphabet(text);
        for (engine, condition) in self.engines.iter().zip(self.conditions()) {
            if engine.try_match(&condition.written, &text)? != condition.wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `text` is known to match. Input is judged with [`try_match`](Self::try_match).
    pub fn is_match(&self, text: &str) -> bool {
        self.try_match(text) == Ok(true)
    }
}

impl Deref for Pattern {
    type Target = Expression;

    fn deref(&self) -> &Expression {
        &self.expression
    }
}

#[cfg(test)]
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
