//! Records issues. All of it is off the path of a valid call.

use super::advice::length_advice;
use super::{Cursor, Decoder, IssueMode, REJECTED, Rejected, Subject};
use crate::issue::{Code, Issue};
use crate::shape::{Length, Shape, joined};

impl<'a> Decoder<'a> {
    /// Whether the next issue would be kept, and so is worth wording.
    pub(super) fn keeps_next_issue(&self) -> bool {
        self.policy.keeps_issues() && self.log.has_room()
    }

    /// Counts an issue here, and words it only if it is kept.
    #[cold]
    pub(super) fn report(&mut self, make_issue: impl FnOnce(&mut Self) -> Issue) -> Rejected {
        self.log.score.add_issue();
        self.log.probe_failed |= self.policy.mode == IssueMode::Probe;
        if self.keeps_next_issue() {
            let mut issue = make_issue(self);
            if self.policy.subject == Subject::Key
                && issue.advice.is_none()
                && issue.suggestion.is_none()
            {
                issue = issue.advising("This is about the key, not its value.");
            }
            self.log.issue(issue);
        }
        REJECTED
    }

    /// An issue with the value that began at `start` and has been read.
    #[cold]
    pub(crate) fn refuse(&mut self, code: Code, shape: &Shape, start: Cursor<'a>) -> Rejected {
        self.report(|this| this.issue(code, shape, start))
    }

    pub(super) fn issue(&self, code: Code, shape: &Shape, start: Cursor<'a>) -> Issue {
        let found = self
            .reader
            .describe_found(start, self.policy.secrecy.around(shape));
        Issue::new(code, shape.expected()).finding(found)
    }

    /// Passes over the value that an issue was just recorded for.
    pub(super) fn skip_invalid(&mut self, rejected: Rejected) -> Rejected {
        if !self.is_halted() {
            // An error here is fatal, and has been recorded.
            let _ = self.reader.skip();
        }
        rejected
    }

    /// A length or count that is out of range.
    #[cold]
    pub(super) fn wrong_length(
        &mut self,
        shape: &Shape,
        wanted: Length,
        count: usize,
        unit: &str,
    ) -> Rejected {
        self.report(|_| {
            let too_small = count < wanted.min;
            let code = if too_small {
                Code::TooSmall
            } else {
                Code::TooLarge
            };
            let found = match count {
                0 => joined(["0 ", unit, "s"]),
                1 => joined(["1 ", unit]),
                _ => format!("{count} {unit}s"),
            };
            let advice = length_advice(wanted, count);
            Issue::new(code, shape.expected())
                .finding(found)
                .advising(advice)
        })
    }

    /// A hand-written type passed on a shape that is not this decoder's.
    #[cold]
    pub(super) fn shape_mismatch(&mut self) -> Rejected {
        let message = "the type's decoder does not fit its shape; call `Decoder::read`";
        let rejected = self.report(|_| Issue::new(Code::Custom, message));
        self.skip_invalid(rejected)
    }
}
