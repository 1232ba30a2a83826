use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::ecma;

/// A JSON Schema `pattern`, matched in time linear in the text.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: Box<str>,
    /// Each expression, and whether the text must match it or must not.
    conditions: Vec<(Regex, bool)>,
    portable: bool,
}

impl Pattern {
    /// Compiles an ECMA-262 expression, or says why it cannot be enforced.
    pub fn new(source: &str) -> Result<Self, String> {
        let translation = ecma::translate(source)?;
        let compile = |(expression, wanted): (String, bool)| match Regex::new(&expression) {
            Ok(regex) => Ok((regex, wanted)),
            // The lines before the last draw the translated expression, which nobody wrote.
            Err(error) => {
                let report = error.to_string();
                let cause = report.lines().last().unwrap_or_default();
                Err(cause.trim_start_matches("error: ").to_owned())
            }
        };
        let conditions = translation.conditions.into_iter().map(compile);
        Ok(Self {
            source: source.into(),
            conditions: conditions.collect::<Result<_, _>>()?,
            portable: translation.portable,
        })
    }

    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether the expression matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.conditions
            .iter()
            .all(|(regex, wanted)| regex.is_match(text) == *wanted)
    }

    /// A short text that probably matches; an open repetition runs `extra` more times than it must.
    pub fn sample(&self, extra: u32) -> Option<String> {
        let (body, _) = self.conditions.last()?;
        let mut text = String::new();
        write_sample(
            &regex_syntax::parse(body.as_str()).ok()?,
            &mut { extra },
            &mut text,
        )
        .map(|()| text)
    }

    /// Whether JavaScript compiles it with the `u` flag, as MCP clients do.
    pub fn is_portable(&self) -> bool {
        self.portable
    }

    /// Whether it has a lookahead, which providers' grammars lack.
    pub fn looks_ahead(&self) -> bool {
        self.conditions.len() > 1
    }
}

fn write_sample(hir: &Hir, extra: &mut u32, out: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.push_str(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| {
                class
                    .ranges()
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(c))
            };
            out.push(
                "aA1"
                    .chars()
                    .find(has)
                    .or(class.ranges().first().map(|range| range.end()))?,
            );
        }
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Repetition(repetition) => {
            let more = repetition
                .max
                .map_or(*extra, |max| (max - repetition.min).min(*extra));
            *extra -= more;
            (0..repetition.min + more)
                .try_for_each(|_| write_sample(&repetition.sub, extra, out))?;
        }
        HirKind::Capture(capture) => write_sample(&capture.sub, extra, out)?,
        HirKind::Concat(parts) => parts
            .iter()
            .try_for_each(|part| write_sample(part, extra, out))?,
        HirKind::Alternation(branches) => write_sample(branches.first()?, extra, out)?,
    }
    Some(())
}
