//! Reads a busy server's output without going to sleep between its messages, on Unix.
//!
//! Waking an idle core costs more than checking a small call, and a process in between doubles the
//! wake-ups. A thread that polls keeps its core awake, at the price of processor time.

use std::io::{self, Read};
use std::process::ChildStdout;
use std::thread;
use std::time::{Duration, Instant};

/// The longest gap that is polled through. A longer one would cost far more than it saves.
const SHORT_GAP: Duration = Duration::from_millis(2);
/// A look at the pipe that takes this long has lost the core to other work.
const STALL: Duration = Duration::from_millis(1);
/// A sleeping thread would have had the core back sooner. So polling rests for this many times the
/// stall, and leaves a busy machine alone.
const REST: u32 = 20;
/// A stall can also be a process that was suspended for hours.
const LONGEST_REST: Duration = Duration::from_secs(1);

/// Polls only after a read that waited less than [`SHORT_GAP`], so an idle server costs nothing.
pub struct Eager {
    output: ChildStdout,
    /// On one core, polling only takes time from the server.
    has_several_cores: bool,
    was_gap_short: bool,
    resting_until: Instant,
}

impl Eager {
    pub fn new(output: ChildStdout) -> Self {
        Self {
            output,
            has_several_cores: thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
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
                self.resting_until = now + LONGEST_REST.min(REST * taken);
            }
        }
    }
}

impl Read for Eager {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        if self.has_several_cores && self.was_gap_short {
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
