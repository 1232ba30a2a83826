//! Cuts a log into entries, one at a time: JSON Lines, or JSON that is laid out over many lines.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use serde::de::{Deserializer as _, Error as _, IgnoredAny, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::input::MAX_BYTES;
use crate::json;
use crate::lines::{Line, Lines};

const TOO_LONG: &str = "longer than the limit of 64 MiB";

#[derive(Clone, Copy)]
pub struct EntryPosition {
    pub line: u64,
    /// Counted from 1, in an array.
    pub item: Option<u64>,
}

impl fmt::Display for EntryPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.item.map_or(Ok(()), |item| write!(f, ", item {item}"))
    }
}

/// Takes an entry's text, or why there is none.
type Visit<'v> = &'v mut dyn FnMut(EntryPosition, Result<&str, &str>) -> io::Result<()>;

pub fn for_each(mut log: impl BufRead, visit: Visit<'_>) -> io::Result<()> {
    let (mut head, mut blank_lines) = (Vec::new(), 0);
    // The start of the first line shows the layout.
    while log.by_ref().take(1 << 20).read_until(b'\n', &mut head)? > 0
        && head.trim_ascii().is_empty()
    {
        blank_lines += u64::from(head.ends_with(b"\n"));
        head.clear();
    }
    let first = head.trim_ascii();
    let goes_on = serde_json::from_slice::<IgnoredAny>(first).is_err_and(|error| error.is_eof());
    let is_array = first.starts_with(b"[") && goes_on;
    let is_indented = first == b"{";
    let log = Cursor::new(head).chain(log);
    if !is_array && !is_indented {
        return lines(log, blank_lines, visit);
    }
    let mut document = Document {
        position: &Position::default(),
        visit,
        failure: None,
    };
    document.position.breaks.set(blank_lines);
    let reader = Counted(BufReader::new(log), document.position);
    let mut deserializer = Deserializer::from_reader(reader);
    let read = if is_array {
        let items = deserializer.deserialize_seq(&mut document);
        items.and_then(|()| deserializer.end())
    } else {
        let mut values = deserializer.into_iter::<Box<RawValue>>();
        values.try_for_each(|value| {
            document
                .entry(&value?, None)
                .map_err(serde_json::Error::custom)
        })
    };
    document.finish(read)
}

fn lines(log: impl BufRead, mut line: u64, visit: Visit<'_>) -> io::Result<()> {
    let mut lines = Lines::new(log, MAX_BYTES);
    while let Some(read) = lines.next()? {
        line += 1;
        let text = match read {
            Line::Whole(bytes) => str::from_utf8(bytes).map_err(|_| "not UTF-8 text"),
            Line::TooLong(_) => Err(TOO_LONG),
        };
        // Files that were joined have a byte-order mark at each seam.
        match text.map(|text| text.trim_start_matches('\u{feff}')) {
            Ok(text) if text.trim().is_empty() => {}
            Ok(text) if text.trim_start().starts_with('[') => match json::items(text) {
                Ok(items) => (1..)
                    .map(Some)
                    .zip(items)
                    .try_for_each(|(item, text)| visit(EntryPosition { line, item }, Ok(text)))?,
                Err(error) => {
                    let cause =
                        format!("not a JSON array of calls: {}", json::error_in_line(&error));
                    visit(EntryPosition { line, item: None }, Err(&cause))?;
                }
            },
            entry => visit(EntryPosition { line, item: None }, entry)?,
        }
    }
    Ok(())
}

#[derive(Default)]
struct Position {
    breaks: Cell<u64>,
    bytes_of_entry: Cell<usize>,
}

/// Follows the parser, which reads a byte at a time, and stops it in an entry that is too long.
struct Counted<'p, R>(R, &'p Position);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(reader, position) = self;
        let count = reader.read(buffer)?;
        position.breaks.update(|sum| sum + breaks(&buffer[..count]));
        position.bytes_of_entry.update(|sum| sum + count);
        if position.bytes_of_entry.get() > MAX_BYTES {
            return Err(io::Error::other(TOO_LONG));
        }
        Ok(count)
    }
}

fn breaks(bytes: &[u8]) -> u64 {
    bytes.iter().filter(|byte| **byte == b'\n').count() as u64
}

/// A log that is not cut at line breaks, so that reading cannot go on after a fault.
struct Document<'a> {
    position: &'a Position,
    visit: Visit<'a>,
    /// From `visit`, and so no fault of the log.
    failure: Option<io::Error>,
}

impl Document<'_> {
    fn entry(&mut self, value: &RawValue, item: Option<u64>) -> Result<(), &'static str> {
        self.position.bytes_of_entry.set(0);
        let line = self.position.breaks.get() + 1 - breaks(value.get().as_bytes());
        self.failure = (self.visit)(EntryPosition { line, item }, Ok(value.get())).err();
        self.failure.as_ref().map_or(Ok(()), |_| Err("stopped"))
    }

    fn finish(self, read: serde_json::Result<()>) -> io::Result<()> {
        let (line, item) = (self.position.breaks.get() + 1, None);
        match (self.failure, read) {
            (Some(failure), _) => Err(failure),
            (None, Ok(())) => Ok(()),
            (None, Err(error)) => {
                let error = error.to_string();
                let cause = error.split(" at line ").next().unwrap_or_default();
                let cause = format!("{cause}; the rest of the log is not read");
                (self.visit)(EntryPosition { line, item }, Err(&cause))
            }
        }
    }
}

impl<'de> Visitor<'de> for &mut Document<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of calls")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut item = 0;
        while let Some(value) = items.next_element::<Box<RawValue>>()? {
            item += 1;
            self.entry(&value, Some(item)).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}
