//! Lines of any length, in bounded memory.

use std::io::{self, BufRead, Read};

/// How much of each end is kept of a line that is too long.
pub const KEPT_END: usize = 4096;

pub enum Line<'a> {
    /// With its line break, if it had one.
    Whole(&'a [u8]),
    /// The two ends of a line that is longer than the limit.
    TooLong(&'a [u8]),
}

pub struct Lines<R> {
    reader: R,
    line: Vec<u8>,
    /// The longest line that is given whole, without its line feed.
    max_bytes: usize,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R, max_bytes: usize) -> Self {
        let line = Vec::new();
        Self {
            reader,
            line,
            max_bytes,
        }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        self.line.shrink_to(1 << 20);
        if self.extend(self.max_bytes.saturating_add(1))? {
            return Ok((!self.line.is_empty()).then_some(Line::Whole(&self.line)));
        }
        loop {
            let has_ended = self.extend(1 << 20)?;
            if self.line.len() > 2 * KEPT_END {
                self.line.drain(KEPT_END..self.line.len() - KEPT_END);
            }
            if has_ended {
                return Ok(Some(Line::TooLong(&self.line)));
            }
        }
    }

    /// Reads at most `most` more bytes, and says whether the line ended.
    fn extend(&mut self, most: usize) -> io::Result<bool> {
        let mut reader = self.reader.by_ref().take(most as u64);
        let count = reader.read_until(b'\n', &mut self.line)?;
        Ok(count < most || self.line.ends_with(b"\n"))
    }
}
