//! Finds the JSON in a text that has more than JSON: thinking, a code fence, prose.

use crate::agent::turn::text::json::is_json;
use crate::agent::turn::text::thinking;
use crate::agent::turn::text::thinking::{FRAMING, ThinkingTags};
use crate::decode::JsonScanner;

/// What a text holds outside its thinking, and what surrounds that.
#[derive(Debug, Default)]
pub(super) struct Candidates<'t> {
    /// The outermost objects and lists, valid JSON or not. Nothing inside one is a candidate.
    pub values: Vec<&'t str>,
    /// All the text after the last thinking, without a fence around it.
    pub after_thinking: &'t str,
    pub has_thinking: bool,
    pub has_fence: bool,
    pub has_prose: bool,
    /// The text ends inside a value, which is the last of `values`.
    pub ends_in_value: bool,
    pub ends_in_thinking: bool,
    /// A key or a closing bracket stands outside the values, so they are pieces of a broken one.
    pub has_loose_json: bool,
}

impl<'t> Candidates<'t> {
    pub fn of(text: &'t str) -> Self {
        let text = text.trim();
        let (mut found, mut rest) = (Self::default(), text);
        found.after_thinking = rest;
        // A value that is never closed may be a draft before a lone closing tag. Finding that out
        // reads to the end of the text, so it is done once.
        let mut may_leave_draft = true;
        while let Some(next) = rest.chars().next() {
            let (length, is_thinking) = if let Some(tags) = ThinkingTags::opened_by(rest) {
                let end = tags.end_in(rest);
                found.ends_in_thinking = end.is_none();
                (end.unwrap_or(rest.len()), true)
            } else if let Some(length) = thinking::closer_length(rest) {
                found = Self::default();
                (length, true)
            } else if matches!(next, '{' | '[') {
                let end = JsonScanner::value_end(rest);
                let value = &rest[..end.unwrap_or(rest.len())];
                let may_be_draft = may_leave_draft && !is_json(value);
                if let Some(length) = may_be_draft.then(|| end_of_draft(value)).flatten() {
                    (found, may_leave_draft) = (Self::default(), false);
                    (length, true)
                } else {
                    found.ends_in_value = end.is_none();
                    found.note_value(
                        &text[..text.len() - rest.len()],
                        value,
                        &rest[value.len()..],
                    );
                    (value.len(), false)
                }
            } else {
                (found.note_other(rest, next), false)
            };
            rest = rest[length..].trim_start();
            if is_thinking {
                (found.has_thinking, found.after_thinking) = (true, rest);
            }
        }
        found.after_thinking = unframed(found.after_thinking);
        found
    }

    fn note_value(&mut self, before: &str, value: &'t str, after: &str) {
        self.has_loose_json |= before.trim_end().ends_with("\":");
        // In a sentence, `[2]` is a footnote and `{}` a figure of speech.
        let is_set_apart = || {
            let before = before.trim_end_matches([' ', '\t']).chars().next_back();
            let after = after.trim_start_matches([' ', '\t', '.']).chars().next();
            let before_fence = self.has_fence && !self.has_prose;
            (before_fence || before.is_none_or(|c| "\n:>`]▷".contains(c)))
                && after.is_none_or(|c| "\r\n<`".contains(c))
        };
        if value.contains('"') || is_set_apart() {
            self.values.push(value);
        } else {
            self.has_prose = true;
        }
    }

    /// Notes what `rest` starts with, which is neither thinking nor a value, and gives its length.
    fn note_other(&mut self, rest: &str, next: char) -> usize {
        if let Some(length) = fence_length(rest) {
            self.has_fence = true;
            return length;
        }
        if let Some(token) = FRAMING.iter().find(|token| rest.starts_with(*token)) {
            self.has_thinking = true;
            return token.len();
        }
        self.has_prose = true;
        self.has_loose_json |= matches!(next, '}' | ']');
        next.len_utf8()
    }
}

/// The position just after a lone closing tag in a broken value. A tag in the middle of a line may
/// be inside one of the value's strings, and does not count unless a line break follows it.
fn end_of_draft(broken: &str) -> Option<usize> {
    let end = thinking::after_lone_closer(broken)?;
    let line = broken[..end].rsplit('\n').next().unwrap_or_default();
    let starts_line = thinking::closer_length(line.trim_start()).is_some();
    (starts_line || broken[end..].starts_with(['\r', '\n', '<'])).then_some(end)
}

/// The length of the fence's marks that `text` starts with, and of the language's name after them.
fn fence_length(text: &str) -> Option<usize> {
    let is_fence = text.starts_with("```") || text.starts_with("~~~");
    let after = || {
        text.trim_start_matches(['`', '~'])
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric())
    };
    is_fence.then(|| text.len() - after().len())
}

/// `text` without harmony's tokens, or a fence, around it.
fn unframed(mut text: &str) -> &str {
    for token in FRAMING {
        text = text
            .strip_prefix(token)
            .or(text.strip_suffix(token))
            .unwrap_or(text)
            .trim();
    }
    match fence_length(text) {
        Some(length) => text[length..].trim_end_matches(['`', '~']).trim(),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::Candidates;

    #[test]
    fn only_outermost_values_outside_thinking_are_candidates() {
        for (text, values) in [
            (r#"<think>{"a": 1}</think> {"a": 2}"#, vec![r#"{"a": 2}"#]),
            (r#"{"a": 1} no </think> {"a": 2}"#, vec![r#"{"a": 2}"#]),
            ("{\"a\": \"1 no\n</think>\n{\"a\": 2}", vec![r#"{"a": 2}"#]),
            (r#"So: {"a": "</think>"}"#, vec![r#"{"a": "</think>"}"#]),
            (r#"{"a": {"b": 1},}"#, vec![r#"{"a": {"b": 1},}"#]),
            ("See [2], or use {} for none.\n[3]", vec!["[3]"]),
        ] {
            assert_eq!(Candidates::of(text).values, values, "{text}");
        }
    }
}
