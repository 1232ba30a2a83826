//! Gathers issues, repairs and skipped keys without tracking a path on the way down.
//!
//! A container notes the log's length before it reads a child, and only if the log grew does it
//! add the child's key. Paths are put together once, at the end.

use std::collections::HashSet;
use std::sync::Arc;

use super::edit::TextEdit;
use super::score::BranchScore;
use super::strays::Strays;
use crate::issue::{Issue, Path, Repair, RepairKind, Segment};

enum LogEntry {
    Issue,
    Repair,
    Ignored,
    Undeclared,
    NullLeftOut,
    /// Every event from `start` on happened under `segment`.
    Within {
        start: usize,
        segment: Segment,
    },
}

/// All that has been logged.
#[derive(Default)]
pub(super) struct Logged {
    entries: Vec<LogEntry>,
    pub issues: Vec<Issue>,
    pub repairs: Vec<Repair>,
    pub ignored: Vec<Path>,
    pub undeclared: Vec<Path>,
    pub nulls_left_out: Vec<Path>,
    /// When text is to be rewritten, the [`TextEdit`] of each repair.
    pub edits: Vec<TextEdit>,
}

#[derive(Default)]
pub(super) struct Log {
    /// `None` at first, so that a valid call has nothing to set up or drop.
    kept: Option<Logged>,
    /// The count of events, which is asked around every child.
    len: usize,
    pub score: BranchScore,
    pub strays: Strays,
    /// Two parts of a schema judged one value, and may have found the same issue.
    pub may_repeat: bool,
    /// A probe has met its first issue, and is on its way out.
    pub probe_failed: bool,
    /// How many issues are kept.
    max_issues: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    lengths: [usize; 6],
    score: BranchScore,
}

impl Log {
    #[inline]
    pub fn new(max_issues: usize) -> Self {
        Self {
            max_issues,
            ..Self::default()
        }
    }

    pub fn has_room(&self) -> bool {
        self.issue_count() < self.max_issues
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn issue_count(&self) -> usize {
        self.kept.as_ref().map_or(0, |kept| kept.issues.len())
    }

    /// The issues after the first `count`.
    pub fn issues_after(&mut self, count: usize) -> &mut [Issue] {
        let kept = self.kept.as_mut();
        kept.and_then(|kept| kept.issues.get_mut(count..))
            .unwrap_or_default()
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let lengths = self.kept.as_ref().map_or([0; 6], |kept| {
            [
                self.len,
                kept.issues.len(),
                kept.repairs.len(),
                kept.ignored.len(),
                kept.nulls_left_out.len(),
                kept.undeclared.len(),
            ]
        });
        Checkpoint {
            lengths,
            score: self.score,
        }
    }

    pub fn roll_back(&mut self, to: Checkpoint) {
        if let Some(kept) = &mut self.kept {
            kept.entries.truncate(to.lengths[0]);
            kept.issues.truncate(to.lengths[1]);
            kept.repairs.truncate(to.lengths[2]);
            kept.edits.truncate(to.lengths[2]);
            kept.ignored.truncate(to.lengths[3]);
            kept.nulls_left_out.truncate(to.lengths[4]);
            kept.undeclared.truncate(to.lengths[5]);
            self.len = kept.entries.len();
        }
        (self.score, self.probe_failed) = (to.score, false);
    }

    #[inline]
    fn push(&mut self, entry: LogEntry) -> &mut Logged {
        let kept = self.kept.get_or_insert_with(|| Logged {
            entries: Vec::with_capacity(16),
            ..Logged::default()
        });
        kept.entries.push(entry);
        self.len += 1;
        kept
    }

    #[inline]
    pub fn issue(&mut self, issue: Issue) {
        self.push(LogEntry::Issue).issues.push(issue);
    }

    pub fn repair(&mut self, kind: RepairKind, edit: Option<TextEdit>) {
        let (logged, path) = (self.push(LogEntry::Repair), Path::default());
        logged.repairs.push(Repair { path, kind });
        logged.edits.extend(edit);
    }

    pub fn null_left_out(&mut self) {
        self.push(LogEntry::NullLeftOut)
            .nulls_left_out
            .push(Path::default());
    }

    pub fn ignore(&mut self) {
        self.push(LogEntry::Ignored).ignored.push(Path::default());
    }

    pub fn undeclared(&mut self) {
        self.push(LogEntry::Undeclared)
            .undeclared
            .push(Path::default());
    }

    /// Puts whatever was logged since `start` under one more segment.
    #[inline]
    pub fn within(&mut self, start: usize, segment: impl FnOnce() -> Segment) {
        if self.len != start {
            self.place(start, segment());
        }
    }

    #[cold]
    fn place(&mut self, start: usize, segment: Segment) {
        self.push(LogEntry::Within { start, segment });
    }

    /// Empties the log, and gives what it held, with paths.
    #[inline]
    pub fn take(&mut self) -> Option<Logged> {
        self.len = 0;
        self.kept.as_mut()?.assign_paths();
        self.kept.take()
    }
}

impl Logged {
    /// Gives everything its path. Read backwards, the log names each parent before its children.
    fn assign_paths(&mut self) {
        let mut issues = self.issues.iter_mut().map(|issue| &mut issue.path);
        let mut repairs = self.repairs.iter_mut().map(|repair| &mut repair.path);
        let mut ignored = self.ignored.iter_mut();
        let mut undeclared = self.undeclared.iter_mut();
        let mut nulls = self.nulls_left_out.iter_mut();
        let mut open: Vec<(usize, Arc<Path>)> = Vec::new();
        let mut only_child: Option<Path> = None;
        while let Some(entry) = self.entries.pop() {
            let at = self.entries.len();
            while open.pop_if(|(start, _)| *start > at).is_some() {}
            let parent = open.last().map(|(_, path)| path);
            let slot = match entry {
                LogEntry::Issue => issues.next_back(),
                LogEntry::Repair => repairs.next_back(),
                LogEntry::Ignored => ignored.next_back(),
                LogEntry::Undeclared => undeclared.next_back(),
                LogEntry::NullLeftOut => nulls.next_back(),
                LogEntry::Within { start, segment } => {
                    let path = Path::under(parent.cloned(), segment);
                    if start + 1 == at {
                        only_child = Some(path);
                    } else {
                        open.push((start, Arc::new(path)));
                    }
                    continue;
                }
            };
            if let Some(slot) = slot {
                *slot = only_child
                    .take()
                    .or_else(|| parent.map(|p| Path::clone(p)))
                    .unwrap_or_default();
            }
        }
        if !self.undeclared.is_empty() {
            // Each part of a schema that reads an object meets the same keys.
            let mut listed: HashSet<Path> = self.ignored.iter().cloned().collect();
            self.undeclared.retain(|path| listed.insert(path.clone()));
        }
    }
}
