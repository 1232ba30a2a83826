//! Records issues. All of it is off the path of a valid call.

use std::borrow::Cow;

use super::{Cursor, Decoder, FAILED, Failed, Mode};
use crate::issue::{Code, Issue, printable, quote};
use crate::shape::{JsonTypes, Shape};

impl<'a> Decoder<'a> {
    /// Whether the next issue would be kept, and so is worth wording.
    pub(super) fn is_keeping(&self) -> bool {
        self.policy.mode == Mode::Report && self.log.issues.len() < self.limits.max_issues
    }

    /// Counts an issue here, and words it only if it is kept.
    #[cold]
    pub(super) fn fault(&mut self, word: impl FnOnce(&mut Self) -> Issue) -> Failed {
        self.log.tally.faults += 1;
        self.log.tally.closeness -= 1;
        self.halted |= self.policy.mode == Mode::Probe;
        if self.is_keeping() {
            let mut issue = word(self);
            if self.policy.key && issue.advice.is_none() && issue.suggestion.is_none() {
                issue = issue.advising("This is about the key, not its value.");
            }
            self.log.issue(issue);
        }
        FAILED
    }

    /// An issue with the value that began at `start` and has been read.
    #[cold]
    pub(crate) fn refuse(&mut self, code: Code, shape: &Shape, start: Cursor<'a>) -> Failed {
        self.fault(|this| this.issue(code, shape, start))
    }

    pub(super) fn issue(&mut self, code: Code, shape: &Shape, start: Cursor<'a>) -> Issue {
        // Text in place of an object may be that object in quotes, secrets and all.
        let hidden = self.policy.secret || shape.holds_secret();
        Issue::new(code, shape.expected()).finding(self.glimpse(start, hidden))
    }

    /// A few words on the value at `start`.
    pub(super) fn glimpse(&mut self, start: Cursor<'a>, hidden: bool) -> Cow<'static, str> {
        let here = std::mem::replace(&mut self.at, start);
        let words = match self.peek().unwrap_or(JsonTypes::NONE) {
            JsonTypes::OBJECT => "an object".into(),
            JsonTypes::ARRAY => "an array".into(),
            JsonTypes::NULL => "null".into(),
            JsonTypes::STRING if hidden => "a string (secret)".into(),
            _ if hidden => "a value (secret)".into(),
            JsonTypes::STRING => self
                .known_string()
                .map_or("a string".into(), |text| quote(&text).into()),
            JsonTypes::BOOLEAN if self.known_boolean().unwrap_or(false) => "true".into(),
            JsonTypes::BOOLEAN => "false".into(),
            _ => self
                .known_number()
                .map_or("a number".into(), |text| printable(&text, 80).into()),
        };
        self.at = here;
        words
    }

    /// Passes over the value that an issue was just recorded for.
    pub(super) fn abandon(&mut self, failed: Failed) -> Failed {
        if !self.halted {
            // An error here is fatal, and has been recorded.
            let _ = self.skip();
        }
        failed
    }

    /// A length or count that is out of range.
    #[cold]
    pub(super) fn wrong_length(
        &mut self,
        shape: &Shape,
        too_small: bool,
        count: usize,
        unit: &str,
    ) -> Failed {
        self.fault(|_| {
            let code = if too_small {
                Code::TooSmall
            } else {
                Code::TooLarge
            };
            let found = [
                &*count.to_string(),
                " ",
                unit,
                if count == 1 { "" } else { "s" },
            ]
            .concat();
            let advice = if too_small {
                "Send more."
            } else {
                "Send fewer."
            };
            Issue::new(code, shape.expected())
                .finding(found)
                .advising(advice)
        })
    }

    /// A hand-written type passed on a shape that is not this decoder's.
    #[cold]
    pub(super) fn misfit(&mut self) -> Failed {
        let message = "the type's decoder does not fit its shape; call `Decoder::read`";
        let failed = self.fault(|_| Issue::new(Code::Custom, message));
        self.abandon(failed)
    }
}
