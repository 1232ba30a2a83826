//! Gathers issues, repairs and skipped keys without tracking a path on the way down.
//!
//! A container notes the log's length before it reads a child, and only if the log grew does it
//! add the child's key. Paths are put together once, at the end.

use std::sync::Arc;

use super::branch::Tally;
use crate::issue::{Issue, Path, Repair, RepairKind, Segment};

enum Event {
    Issue,
    Repair,
    Ignored,
    /// Every event from `start` on happened under `segment`.
    Within {
        start: usize,
        segment: Segment,
    },
}

#[derive(Default)]
pub(super) struct Log {
    events: Vec<Event>,
    pub issues: Vec<Issue>,
    pub repairs: Vec<Repair>,
    pub ignored: Vec<Path>,
    pub tally: Tally,
    /// Two parts of a schema judged one value, and may have found the same issue.
    pub may_repeat: bool,
    /// A probe has met its first issue, and is on its way out.
    pub probe_failed: bool,
    /// How many issues are kept.
    room: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    lengths: [usize; 4],
    tally: Tally,
}

impl Log {
    #[inline]
    pub fn new(max_issues: usize) -> Self {
        Self {
            room: max_issues,
            ..Self::default()
        }
    }

    pub fn has_room(&self) -> bool {
        self.issues.len() < self.room
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.events.len()
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let lengths = [
            self.events.len(),
            self.issues.len(),
            self.repairs.len(),
            self.ignored.len(),
        ];
        Checkpoint {
            lengths,
            tally: self.tally,
        }
    }

    pub fn roll_back(&mut self, to: Checkpoint) {
        self.events.truncate(to.lengths[0]);
        self.issues.truncate(to.lengths[1]);
        self.repairs.truncate(to.lengths[2]);
        self.ignored.truncate(to.lengths[3]);
        (self.tally, self.probe_failed) = (to.tally, false);
    }

    fn push(&mut self, event: Event) {
        if self.events.capacity() == 0 {
            self.events.reserve(16);
        }
        self.events.push(event);
    }

    pub fn issue(&mut self, issue: Issue) {
        self.push(Event::Issue);
        self.issues.push(issue);
    }

    pub fn repair(&mut self, kind: RepairKind) {
        self.push(Event::Repair);
        self.repairs.push(Repair {
            path: Path::default(),
            kind,
        });
    }

    pub fn ignore(&mut self) {
        self.push(Event::Ignored);
        self.ignored.push(Path::default());
    }

    /// Puts whatever was logged since `start` under one more segment.
    #[inline]
    pub fn within(&mut self, start: usize, segment: impl FnOnce() -> Segment) {
        if self.events.len() != start {
            self.place(start, segment());
        }
    }

    #[cold]
    fn place(&mut self, start: usize, segment: Segment) {
        self.events.push(Event::Within { start, segment });
    }

    /// Gives everything its path. Read backwards, the log names each parent before its children.
    pub fn assign_paths(&mut self) {
        let mut issues = self.issues.iter_mut().map(|issue| &mut issue.path);
        let mut repairs = self.repairs.iter_mut().map(|repair| &mut repair.path);
        let mut ignored = self.ignored.iter_mut();
        let mut open: Vec<(usize, Arc<Path>)> = Vec::new();
        let mut only_child: Option<Path> = None;
        while let Some(event) = self.events.pop() {
            let at = self.events.len();
            while open.pop_if(|(start, _)| *start > at).is_some() {}
            let parent = open.last().map(|(_, path)| path);
            let slot = match event {
                Event::Issue => issues.next_back(),
                Event::Repair => repairs.next_back(),
                Event::Ignored => ignored.next_back(),
                Event::Within { start, segment } => {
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
    }
}
