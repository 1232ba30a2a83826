//! A text that came in pieces, and the ways in which servers mean them to be joined.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

/// Pieces in the order that they came, kept as their plain concatenation.
#[derive(Default)]
pub(super) struct Pieces {
    text: String,
    starts: Vec<usize>,
    brackets: Brackets,
    run: Run,
}

/// The pieces since the text last stood between values.
#[derive(Default)]
struct Run {
    start: usize,
    /// A piece did not start with the one before it.
    is_plain: bool,
    /// A piece did, and could not be a value inside it.
    is_cumulative: bool,
}

/// Enough of JSON to tell, without reading it again, whether the text stands between values.
#[derive(Default)]
struct Brackets {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

/// What the pieces of arguments come to.
pub(super) enum Joined<'p> {
    /// Their concatenation, valid or not.
    Plain,
    /// Another join, where the concatenation is no JSON and could never become it.
    Mended(std::borrow::Cow<'p, str>),
    /// Another join, where the concatenation could also be the start of longer arguments.
    MendedIfFinished(String),
    /// Several values that differ.
    Ambiguous,
}

/// No text, or text that a server may have written in the place of none.
pub(super) fn says_nothing(text: &str) -> bool {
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
pub(super) fn are_same(a: &str, b: &str) -> bool {
    let value = |text| serde_json::from_str::<Value>(text).ok();
    a.trim() == b.trim() || value(a).is_some_and(|a| Some(a) == value(b))
}

impl Pieces {
    pub fn push(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.follow_run(piece);
            self.starts.push(self.text.len());
            self.text.push_str(piece);
            piece.bytes().for_each(|byte| self.brackets.pass(byte));
        }
    }

    fn follow_run(&mut self, piece: &str) {
        if self.brackets.depth == 0 && piece.trim_start().starts_with('{') {
            let start = self.text.len();
            self.run = Run {
                start,
                ..Run::default()
            };
        } else if !self.last().trim().is_empty() && piece.starts_with(self.last()) {
            self.run.is_cumulative |= !self.last().trim_end().ends_with([':', '[', ',']);
        } else {
            self.run.is_plain = true;
        }
    }

    /// Where the arguments seem to have started last, as far as the pieces so far can tell.
    pub fn latest_start(&self) -> usize {
        match self.run.is_cumulative && !self.run.is_plain {
            true => self.text.len() - self.last().len(),
            false => self.run.start,
        }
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
        let restates = matches!(
            (latest.next(), latest.next()),
            (Some(last), Some(before)) if last.starts_with(before) && is_json(last)
        );
        (self.brackets.depth == 0 && self.text.trim_end().ends_with('}')) || restates
    }

    /// A piece that starts with all of the text before it takes the place of that text.
    fn cumulated<'p>(pieces: impl Iterator<Item = &'p str>) -> String {
        pieces.fold(String::new(), |mut text, piece| {
            text.push_str(piece.strip_prefix(&text).unwrap_or(piece));
            text
        })
    }

    /// As a name: plain concatenation wins if a tool has that name.
    pub fn name(&self, is_tool: impl Fn(&str) -> bool) -> String {
        if is_tool(&self.text) {
            self.text.clone()
        } else {
            Self::cumulated(self.iter())
        }
    }

    /// As arguments: plain concatenation wins if it is JSON.
    pub fn arguments(&self) -> Joined<'_> {
        let Err(fault) = parse(&self.text) else {
            return Joined::Plain;
        };
        if let Some(joined) = self.one_of_several_values() {
            return joined;
        }
        let text = Self::cumulated(self.iter().skip_while(|piece| says_nothing(piece)));
        match is_json(&text) && text.trim_start().starts_with('{') {
            false => Joined::Plain,
            true if fault.is_eof() => Joined::MendedIfFinished(text),
            true => Joined::Mended(text.into()),
        }
    }

    /// Whole values, one after another: `{}` to hold the place, then the same arguments each time.
    fn one_of_several_values(&self) -> Option<Joined<'_>> {
        let mut stream = Deserializer::from_str(&self.text).into_iter::<IgnoredAny>();
        let (mut values, mut start) = (Vec::new(), 0);
        while let Some(value) = stream.next() {
            value.ok()?;
            values.push(&self.text[start..stream.byte_offset()]);
            start = stream.byte_offset();
        }
        let last = *values.last()?;
        let meant = &values[values
            .iter()
            .take_while(|value| says_nothing(value))
            .count()..];
        let agree = meant.windows(2).all(|pair| are_same(pair[0], pair[1]));
        Some(if agree {
            Joined::Mended(last.into())
        } else {
            Joined::Ambiguous
        })
    }
}

impl Brackets {
    fn pass(&mut self, byte: u8) {
        match byte {
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'"' => self.in_string = !self.in_string,
            b'\\' => self.is_escaped = self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}
