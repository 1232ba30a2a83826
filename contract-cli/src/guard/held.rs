//! The client's lines that wait for the listing, because they have a call in them.

use std::collections::HashMap;

use crate::mcp::Id;

#[derive(Default)]
pub struct HeldLines {
    lines: Vec<String>,
    bytes: usize,
    /// For each cancelled id, how many lines were held at the time. A later line may use the id again.
    cancelled: HashMap<Id, usize>,
}

impl HeldLines {
    /// Holds the line and returns true, unless that would make more than `max_bytes` in all.
    pub fn hold(&mut self, line: &str, max_bytes: usize) -> bool {
        let has_room = self.is_empty() || self.bytes + line.len() <= max_bytes;
        if has_room {
            self.bytes += line.len();
            self.lines.push(line.to_owned());
        }
        has_room
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn cancel(&mut self, id: Id) {
        if !self.is_empty() {
            self.cancelled.insert(id, self.lines.len());
        }
    }

    /// Each line in order, with a function that tells whether a call in it was cancelled.
    pub fn iter(&self) -> impl Iterator<Item = (&str, impl Fn(&Id) -> bool)> {
        self.lines.iter().enumerate().map(move |(index, line)| {
            let is_cancelled =
                move |id: &Id| self.cancelled.get(id).is_some_and(|held| index < *held);
            (line.as_str(), is_cancelled)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancellation_reaches_only_the_lines_before_it() {
        let mut held = HeldLines::default();
        held.cancel(Id::new("2"));
        assert!(held.hold("first", 100));
        held.cancel(Id::new("1"));
        assert!(held.hold("second", 100));
        let cancelled = |id| {
            Vec::from_iter(
                held.iter()
                    .map(|(_, is_cancelled)| is_cancelled(&Id::new(id))),
            )
        };
        assert_eq!(cancelled("1"), [true, false]);
        assert_eq!(cancelled("2"), [false, false]);
    }

    #[test]
    fn only_the_first_line_may_pass_the_limit() {
        let mut held = HeldLines::default();
        assert!(held.hold("a long line", 4));
        assert!(!held.hold("x", 4));
        assert_eq!(held.iter().count(), 1);
    }
}
