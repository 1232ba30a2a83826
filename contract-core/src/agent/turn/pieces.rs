//! A name or an argument text that came in pieces, and the ways in which servers mean the pieces
//! to be joined.
//!
//! Most servers send each piece once. Others send all of the text so far in every piece
//! (cumulative pieces), open with `{}` as a placeholder, or send the arguments twice.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::size;
use crate::decode::JsonScanner;

/// Pieces in the order that they came, kept as their plain concatenation.
#[derive(Default)]
pub(super) struct Pieces {
    text: String,
    /// Where each piece starts in `text`.
    starts: Vec<usize>,
    scanner: JsonScanner,
    latest_object: LatestObject,
    /// The lengths of `text` the last two times that the call's opening came.
    replay: (usize, usize),
}

/// What is known of the pieces since one last opened an object at the top level.
#[derive(Default)]
struct LatestObject {
    start: usize,
    /// Some piece did not start with the piece before it.
    looks_incremental: bool,
    /// Some piece started with the piece before it, and could not be a value nested in that piece.
    looks_cumulative: bool,
}

/// The arguments that the pieces add up to.
#[derive(Debug, PartialEq)]
pub(super) enum JoinedArguments<'p> {
    /// The plain concatenation, valid or not.
    Plain,
    /// The pieces joined in another way. The concatenation is not JSON, and never could be.
    Reassembled(Cow<'p, str>),
    /// The pieces joined in another way, which is right only if the response ended cleanly: the
    /// concatenation could also be the start of longer arguments.
    ReassembledIfFinished(String),
    /// Several values that differ.
    Ambiguous,
}

/// Whether `text` is blank, or is `null` or `{}`, which a server may write when it has no arguments.
pub(super) fn is_blank_or_empty(text: &str) -> bool {
    let text = text.trim();
    let inside = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    text.is_empty() || text == "null" || inside.is_some_and(|inside| inside.trim().is_empty())
}

fn parse(text: &str) -> serde_json::Result<IgnoredAny> {
    serde_json::from_str(text)
}

pub(super) fn is_json(text: &str) -> bool {
    parse(text).is_ok()
}

/// Whether two texts differ at most in spacing, escapes and the order of keys.
pub(super) fn are_same_json(a: &str, b: &str) -> bool {
    let value = |text| serde_json::from_str::<Value>(text).ok();
    a.trim() == b.trim() || value(a).is_some_and(|a| Some(a) == value(b))
}

impl Pieces {
    pub fn push(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.follow_latest_object(piece);
            self.starts.push(self.text.len());
            self.text.push_str(piece);
            self.scanner.push_str(piece);
        }
    }

    /// Notes that the call's opening has come again, so that the pieces may come again too.
    pub fn expect_replay(&mut self) {
        if self.replay.1 < self.text.len() {
            self.replay = (self.replay.1, self.text.len());
        }
    }

    fn follow_latest_object(&mut self, piece: &str) {
        let last = self.last();
        if self.scanner.depth() == 0 && piece.trim_start().starts_with('{') {
            self.latest_object = LatestObject {
                start: self.text.len(),
                ..LatestObject::default()
            };
        } else if piece.starts_with(last) && !last.trim().is_empty() {
            self.latest_object.looks_cumulative |= !last.trim_end().ends_with([':', '[', ',']);
        } else {
            self.latest_object.looks_incremental = true;
        }
    }

    /// Where in the text the arguments last started, as far as the pieces so far can tell.
    pub fn latest_start(&self) -> usize {
        let object = &self.latest_object;
        if object.looks_cumulative && !object.looks_incremental {
            self.text.len() - self.last().len()
        } else {
            object.start
        }
    }

    pub fn size(&self) -> usize {
        size::of_json_text(&self.text) + size_of_val(self.starts.as_slice())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.starts.len()).map(|at| {
            let end = self.starts.get(at + 1).copied().unwrap_or(self.text.len());
            &self.text[self.starts[at]..end]
        })
    }

    pub fn last(&self) -> &str {
        self.iter().next_back().unwrap_or_default()
    }

    /// Whether the arguments could end here, so that what comes next may be another call.
    pub fn is_whole(&self) -> bool {
        let mut latest = self.iter().rev();
        let ends_a_cumulative_run = matches!(
            (latest.next(), latest.next()),
            (Some(last), Some(before)) if last.starts_with(before) && is_json(last)
        );
        (self.scanner.depth() == 0 && self.text.trim_end().ends_with('}')) || ends_a_cumulative_run
    }

    /// Joins pieces so that one that starts with all of the text before it replaces that text.
    fn join_cumulative<'p>(pieces: impl Iterator<Item = &'p str>) -> String {
        pieces.fold(String::new(), |mut text, piece| {
            text.push_str(piece.strip_prefix(&text).unwrap_or(piece));
            text
        })
    }

    /// The pieces as a tool's name. The plain concatenation wins if a tool has that name.
    pub fn name(&self, is_tool: impl Fn(&str) -> bool) -> String {
        if is_tool(&self.text) {
            self.text.clone()
        } else {
            Self::join_cumulative(self.iter())
        }
    }

    /// The pieces as arguments. The plain concatenation wins if it is JSON.
    pub fn arguments(&self) -> JoinedArguments<'_> {
        let Err(error) = parse(&self.text) else {
            return JoinedArguments::Plain;
        };
        if let Some(joined) = self.one_of_several_values() {
            return joined;
        }
        let text = self.replayed().map_or_else(
            || Self::join_cumulative(self.iter().skip_while(|piece| is_blank_or_empty(piece))),
            str::to_owned,
        );
        match is_json(&text) && text.trim_start().starts_with('{') {
            false => JoinedArguments::Plain,
            true if error.is_eof() => JoinedArguments::ReassembledIfFinished(text),
            true => JoinedArguments::Reassembled(text.into()),
        }
    }

    /// The text since the call's opening came again, if it is JSON and repeats the text before.
    fn replayed(&self) -> Option<&str> {
        let (before, after) = (
            &self.text[self.replay.0..self.replay.1],
            &self.text[self.replay.1..],
        );
        (!before.is_empty() && after.starts_with(before) && is_json(after)).then_some(after)
    }

    /// Reads the text as whole values in a row: any placeholders, then the same arguments each time.
    fn one_of_several_values(&self) -> Option<JoinedArguments<'_>> {
        let mut stream = Deserializer::from_str(&self.text).into_iter::<IgnoredAny>();
        let (mut values, mut start) = (Vec::new(), 0);
        while let Some(value) = stream.next() {
            value.ok()?;
            values.push(&self.text[start..stream.byte_offset()]);
            start = stream.byte_offset();
        }
        let last = *values.last()?;
        let placeholders = values.iter().take_while(|value| is_blank_or_empty(value));
        let meant = &values[placeholders.count()..];
        let all_agree = meant.windows(2).all(|pair| are_same_json(pair[0], pair[1]));
        Some(if all_agree {
            JoinedArguments::Reassembled(last.into())
        } else {
            JoinedArguments::Ambiguous
        })
    }
}

#[cfg(test)]
mod tests {
    use super::JoinedArguments::{Ambiguous, Plain, Reassembled, ReassembledIfFinished};
    use super::Pieces;

    const ONE: &str = r#"{"n":1}"#;

    fn pieces(texts: &[&str]) -> Pieces {
        let mut pieces = Pieces::default();
        for text in texts {
            pieces.push(text);
        }
        pieces
    }

    #[test]
    fn the_concatenation_wins_if_it_is_json_or_no_other_join_is() {
        assert_eq!(pieces(&[r#"{"n":"#, ONE, "}"]).arguments(), Plain);
        assert_eq!(pieces(&[r#"{"n""#, ":"]).arguments(), Plain);
    }

    #[test]
    fn a_placeholder_a_repeat_and_cumulative_pieces_are_reassembled() {
        for texts in [&["{}", ONE][..], &[ONE, ONE], &["{", r#"{"n""#, ONE]] {
            assert_eq!(pieces(texts).arguments(), Reassembled(ONE.into()));
        }
    }

    #[test]
    fn a_piece_that_could_be_a_nested_value_needs_a_clean_ending() {
        let joined = ReassembledIfFinished(ONE.into());
        assert_eq!(pieces(&[r#"{"n":"#, ONE]).arguments(), joined);
    }

    #[test]
    fn a_replay_counts_only_if_it_repeats_the_text_before_it() {
        let replayed = |before: &str| {
            let mut pieces = pieces(&["{", before]);
            pieces.expect_replay();
            pieces.push("{");
            pieces.push(r#""n":1}"#);
            pieces
        };
        assert_eq!(replayed(r#""n""#).arguments(), Reassembled(ONE.into()));
        assert_eq!(replayed(r#""m":"#).arguments(), Plain);
    }

    #[test]
    fn two_different_values_are_ambiguous() {
        assert_eq!(pieces(&[ONE, r#"{"n":2}"#]).arguments(), Ambiguous);
        assert_eq!(pieces(&[ONE, "{}"]).arguments(), Ambiguous);
    }

    #[test]
    fn a_brace_in_a_string_does_not_end_the_arguments() {
        assert!(!pieces(&[r#"{"a":"}"#]).is_whole());
        assert!(pieces(&[r#"{"a":"}"#, r#""}"#]).is_whole());
    }

    #[test]
    fn a_name_is_concatenated_if_a_tool_has_that_name() {
        assert_eq!(pieces(&["go", "go"]).name(|name| name == "gogo"), "gogo");
        assert_eq!(pieces(&["go", "go"]).name(|name| name == "go"), "go");
    }
}
