//! Reads a busy server's output without going to sleep between its messages.
//!
//! Waking an idle core costs more than checking a small call, and a process in between doubles the
//! wake-ups. A thread that polls keeps its core awake, for the guard and for both of its sides.

use std::io::{self, Read};
use std::process::ChildStdout;
use std::thread;
use std::time::{Duration, Instant};

/// The longest gap that is polled through. Beside a longer one, the wake-ups hardly count.
const SHORT_GAP: Duration = Duration::from_millis(2);
/// A look at the pipe that takes this long has lost the core to other work.
const STALL: Duration = Duration::from_millis(1);
/// A sleeping thread would have had the core back sooner. So polling rests for this many times the
/// stall, and a busy machine loses little to it.
const REST: u32 = 20;

/// Polls only after a short gap, so never for calls that come at a model's pace.
pub struct Eager {
    output: ChildStdout,
    /// On one core, polling only takes time from the server.
    has_spare_core: bool,
    was_gap_short: bool,
    resting_until: Instant,
}

impl Eager {
    pub fn new(output: ChildStdout) -> Self {
        Self {
            output,
            has_spare_core: thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
            was_gap_short: false,
            resting_until: Instant::now(),
        }
    }

    fn poll(&mut self, start: Instant) {
        let mut now = start;
        while now - start < SHORT_GAP && now >= self.resting_until && is_silent(&self.output) {
            thread::yield_now();
            let taken = now.elapsed();
            now += taken;
            if taken > STALL {
                self.resting_until = now + REST * taken;
            }
        }
    }
}

impl Read for Eager {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        if self.has_spare_core && self.was_gap_short {
            self.poll(start);
        }
        let count = self.output.read(buffer);
        self.was_gap_short = start.elapsed() < SHORT_GAP;
        count
    }
}

#[cfg(unix)]
fn is_silent(output: &ChildStdout) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let mut polled = [PollFd::new(output, PollFlags::IN)];
    poll(&mut polled, Some(&Timespec::default())) == Ok(0)
}

#[cfg(not(unix))]
fn is_silent(_: &ChildStdout) -> bool {
    false
}
