//! The text that a model reads: a line for each issue, with where, what is wanted, what came and
//! what to send instead.

use std::borrow::Cow;
use std::fmt;

use super::{Code, Invalid, Issue, printable, quote};

/// The most bytes of issue lines. It leaves room under 8 KB for the heading, the "and N more" line
/// and any text that a toolset adds.
const LINES_BUDGET: usize = 7400;

// The most characters of each part of an issue's line.
const FULL_PART: usize = 900;
const BRIEF_EXPECTATION: usize = 60;
const BRIEF_ADVICE: usize = 80;
const DESCRIPTION: usize = 160;
const PATH_START: usize = 60;
const PATH_END: usize = 101;
const WHOLE_PATH: usize = 2 * PATH_END - 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Full,
    /// Shortened, with no description or stock advice. Used when the full lines would not all fit.
    Brief,
}

fn usual_advice(code: Code) -> &'static str {
    match code {
        Code::Syntax => {
            "Send one JSON value, with double quotes and no comments or trailing commas."
        }
        Code::Truncated => "Send the arguments again, complete; shorten them if they were cut off.",
        Code::Missing => "Add it.",
        Code::UnknownKey => "Remove it.",
        Code::DuplicateKey => "Send it once.",
        Code::NotInEnum => "Send a listed value, spelled exactly.",
        Code::NotUnique => "Remove the repeats.",
        Code::Limit => "Send less, or with less nesting.",
        // The advice for these depends on the value, so the decoder gives it or there is none.
        Code::WrongType
        | Code::TooSmall
        | Code::TooLarge
        | Code::NotMultiple
        | Code::Pattern
        | Code::Format
        | Code::NoMatch
        | Code::Custom => "",
    }
}

pub(super) fn advice(issue: &Issue) -> Cow<'_, str> {
    match (&issue.advice, &issue.suggestion) {
        (Some(advice), _) => Cow::Borrowed(advice),
        (None, Some(meant)) => format!("Did you mean {}?", quote(meant)).into(),
        (None, None) => usual_advice(issue.code).into(),
    }
}

pub(super) fn message(issue: &Issue, detail: Detail) -> String {
    let expected = printable(
        &issue.expected,
        if detail == Detail::Full {
            FULL_PART
        } else {
            BRIEF_EXPECTATION
        },
    );
    let mut text = match issue.code {
        Code::Missing => format!("missing; expected {expected}"),
        Code::UnknownKey => format!("unknown key; expected {expected}"),
        Code::Custom => without_full_stop(&expected).to_owned(),
        _ => format!("expected {expected}"),
    };
    if let Some(description) = issue
        .description
        .as_ref()
        .filter(|_| detail == Detail::Full)
    {
        let opening = description
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        text += &format!(" ({})", printable(opening, DESCRIPTION));
    }
    match (&issue.found, issue.code) {
        (None, _) | (_, Code::UnknownKey) => {}
        (Some(found), Code::Custom) => text += &format!("; found {found}"),
        (Some(found), _) => text += &format!(", found {found}"),
    }
    let advice = match (detail, &issue.advice, &issue.suggestion) {
        (Detail::Brief, None, None) => String::new(),
        (Detail::Brief, Some(advice), _) => printable(advice, BRIEF_ADVICE),
        _ => printable(&advice(issue), FULL_PART),
    };
    let stop = if text.ends_with('.') { "" } else { "." };
    format!("{text}{stop} {advice}").trim_end().to_owned()
}

/// Dots that do not end a sentence stay, as in `must not contain ..`.
fn without_full_stop(message: &str) -> &str {
    let sentence = message.strip_suffix('.');
    sentence
        .filter(|rest| !rest.ends_with(['.', ' ']))
        .unwrap_or(message)
}

fn line(issue: &Issue, detail: Detail) -> String {
    let pointer = issue.path.to_string();
    let place = match pointer
        .char_indices()
        .nth_back(PATH_END - 1)
        .filter(|(at, _)| *at >= PATH_END)
    {
        _ if issue.path.is_root() => "(root)".to_owned(),
        // Shorten a long path in the middle, keeping its start and its end.
        Some((at, _)) => {
            printable(&pointer[..at], PATH_START) + &printable(&pointer[at..], PATH_END)
        }
        None => printable(&pointer, WHOLE_PATH),
    };
    format!("{place}: {}", message(issue, detail))
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&line(self, Detail::Full))
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let distinct = self
            .issues
            .iter()
            .filter(|issue| !issue.repeats_another)
            .collect::<Vec<_>>();
        let total = distinct.len() + self.omitted;
        match (self.is_output, total) {
            (true, _) => write!(f, "The output breaks its contract:")?,
            (false, 1) => write!(f, "Invalid arguments. Fix this and call again:")?,
            (false, _) => write!(
                f,
                "Invalid arguments. Fix these {total} issues and call again:"
            )?,
        }
        let mut lines: Vec<_> = distinct
            .iter()
            .map(|issue| line(issue, Detail::Full))
            .collect();
        // Shorten lines from the last one back, since later lines often repeat an earlier one.
        // The first line always stays full.
        let mut size: usize = lines.iter().map(|line| line.len() + 3).sum();
        for (full, issue) in lines.iter_mut().zip(&distinct).skip(1).rev() {
            if size > LINES_BUDGET {
                size -= full.len();
                *full = line(issue, Detail::Brief);
                size += full.len();
            }
        }
        let (mut left, mut shown) = (LINES_BUDGET, 0);
        for line in &lines {
            let Some(rest) = left.checked_sub(line.len() + 3) else {
                break;
            };
            write!(f, "\n- {line}")?;
            (left, shown) = (rest, shown + 1);
        }
        if shown < total {
            write!(f, "\n- and {} more", total - shown)?;
        }
        Ok(())
    }
}
