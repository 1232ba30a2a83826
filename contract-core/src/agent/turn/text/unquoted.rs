//! Walks the parts of a text in which the model speaks for itself: outside its thinking, code
//! fences, backticks and block quotes.

use super::thinking::{self, ThinkingTags};

/// The position of each such character, other than white space.
pub(super) struct Unquoted<'t> {
    text: &'t str,
    at: usize,
    /// Only white space stands between the start of the line and `at`.
    is_line_start: bool,
    /// How many characters and quotations have been passed since the last thinking.
    passed: usize,
    /// The end of the paragraph in which a backtick was opened and not closed.
    open_code_until: usize,
    has_lone_closer: bool,
    /// The next backtick or line break after the latest fence marks, or the end of the text.
    info_string_end: usize,
}

impl<'t> Unquoted<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            at: 0,
            is_line_start: true,
            passed: 0,
            open_code_until: 0,
            has_lone_closer: false,
            info_string_end: 0,
        }
    }

    /// Goes on from `at`, past something that the caller has read.
    pub fn resume_at(&mut self, at: usize) {
        (self.at, self.is_line_start) = (at, false);
    }

    /// Whether only thinking comes before the latest position.
    pub fn is_first(&self) -> bool {
        self.passed == 1
    }

    /// Whether the latest position follows a backtick that was never closed.
    pub fn may_be_in_code(&self) -> bool {
        self.at <= self.open_code_until
    }

    /// Whether a closing tag of thinking has come alone since this was last asked. All the
    /// positions before that tag were then inside thinking.
    pub fn take_lone_closer(&mut self) -> bool {
        std::mem::take(&mut self.has_lone_closer)
    }

    /// The length of the thinking, or of the lone closing tag, that `rest` starts with.
    fn thinking_length(&mut self, rest: &str) -> Option<usize> {
        let length = match ThinkingTags::opened_by(rest) {
            // Harmony names a call's recipient after the channel.
            Some(tags) if rest[tags.opener.len()..].starts_with(" to=") => return None,
            Some(tags) => tags.end_in(rest).unwrap_or(rest.len()),
            None => thinking::closer_length(rest).inspect(|_| self.has_lone_closer = true)?,
        };
        (self.passed, self.open_code_until) = (0, 0);
        Some(length)
    }

    /// The length of the quotation that `rest` starts with.
    fn quotation_length(&mut self, rest: &str) -> Option<usize> {
        let mark = rest
            .chars()
            .next()
            .filter(|c| matches!(c, '`' | '~' | '>'))?;
        let run = &rest[..rest.len() - rest.trim_start_matches(mark).len()];
        let line = || rest.split_inclusive('\n').next().unwrap_or_default();
        let length = match mark {
            '>' if self.is_line_start => line().trim_end().len(),
            '~' | '`' if self.is_line_start && run.len() >= 3 && self.opens_fence(run.len()) => {
                fence_length(rest, run)
            }
            '`' if run.len() >= 3 => rest[run.len()..]
                .find(run)
                .map_or(rest.len(), |at| at + 2 * run.len()),
            '`' => return Some(self.inline_code_length(rest, run.len())),
            _ => run.len(),
        };
        // A fence that was opened in thinking may hide the tag that ends the thinking.
        self.has_lone_closer |= thinking::after_lone_closer(&rest[..length]).is_some();
        Some(length)
    }

    /// Whether the marks at this position open a fence: a backtick later on their line makes them
    /// inline code. Each closing tag of thinking starts a line for us, so one line may be asked
    /// about many times, and the search is not repeated.
    fn opens_fence(&mut self, marks: usize) -> bool {
        let start = self.at + marks;
        if self.info_string_end < start {
            let found = self.text[start..].find(['`', '\n']);
            self.info_string_end = found.map_or(self.text.len(), |at| start + at);
        }
        !self.text[self.info_string_end..].starts_with('`')
    }

    /// Inline code ends at as many backticks as opened it, in the same paragraph.
    fn inline_code_length(&mut self, rest: &str, backticks: usize) -> usize {
        if self.at < self.open_code_until {
            return backticks;
        }
        let mut at = backticks;
        while let Some(found) = rest[at..].find(['`', '\n']) {
            let next = &rest[at + found..];
            let run = next.len() - next.trim_start_matches('`').len();
            at += found + run.max(1);
            if run == backticks {
                return at;
            }
            if run == 0
                && rest[at..]
                    .trim_start_matches([' ', '\t', '\r'])
                    .starts_with('\n')
            {
                self.open_code_until = self.at + at;
                return backticks;
            }
        }
        self.open_code_until = self.text.len();
        backticks
    }
}

/// A fence ends at a line of at least as many of its marks, or else with the text.
fn fence_length(rest: &str, marks: &str) -> usize {
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        let solid = line.trim();
        if length > 0 && solid.starts_with(marks) && solid.chars().all(|c| marks.starts_with(c)) {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}

impl Iterator for Unquoted<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        loop {
            let (at, rest) = (self.at, &self.text[self.at..]);
            let next = rest.chars().next()?;
            if next.is_whitespace() {
                self.at += next.len_utf8();
                self.is_line_start |= next == '\n';
            } else if let Some(length) = self.thinking_length(rest) {
                (self.at, self.is_line_start) = (at + length, true);
            } else {
                let quotation = self.quotation_length(rest);
                self.passed += 1;
                self.resume_at(at + quotation.unwrap_or(next.len_utf8()));
                if quotation.is_none() {
                    return Some(at);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Unquoted;

    fn unquoted(text: &str) -> String {
        Unquoted::new(text)
            .filter_map(|at| text[at..].chars().next())
            .collect()
    }

    #[test]
    fn quotations_and_thinking_are_passed_over() {
        for quoted in [
            "`x`",
            "``x ` x``",
            "```x```",
            "\n````\n```\nx\n````\n",
            "\n~~~\nx\n~~~\n",
            "\n > x\n",
            "<think>x</think>",
        ] {
            assert_eq!(unquoted(&format!("a {quoted} b")), "ab", "{quoted}");
        }
    }

    #[test]
    fn an_open_fence_or_thought_runs_to_the_end() {
        for text in ["a\n```\nx\n\nx", "a ```x\n\nx", "a <think>x"] {
            assert_eq!(unquoted(text), "a");
        }
    }

    #[test]
    fn an_open_backtick_casts_doubt_on_its_paragraph_only() {
        let mut places = Unquoted::new("`a\n\nb");
        assert_eq!((places.next(), places.may_be_in_code()), (Some(1), true));
        assert_eq!((places.next(), places.may_be_in_code()), (Some(4), false));
    }
}
