//! The child process that checks and runs one script.

mod confine;
mod engine;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{env, io, process, thread};

use crate::protocol::{FromWorker, GREETING, Start, VERSION, WORKER_VARIABLE};

/// The parser recurses without a limit. Past this the worker dies, which its host reports.
const STACK_BYTES: usize = 16 << 20;

static IS_IN_MAIN: AtomicBool = AtomicBool::new(false);

/// Makes this program the worker for its own scripts. Call it first in `main`.
///
/// Each script runs in a new process of this program. There this function serves the script and
/// exits. In any other process it returns at once.
///
/// ```no_run
/// fn main() {
///     contract_code::worker();
///     // The rest of your program.
/// }
/// ```
///
/// Tests have no `main`. Give each test binary that runs scripts a test of this name:
///
/// ```
/// #[test]
/// fn contract_code_worker() {
///     contract_code::worker();
/// }
/// ```
#[allow(clippy::test_attr_in_doctest, reason = "it shows a test to write")]
pub fn worker() {
    if env::var_os(WORKER_VARIABLE).is_some() {
        serve();
    }
    // The test above also runs among the others, where it says nothing about `main`.
    if thread::current().name() == Some("main") {
        IS_IN_MAIN.store(true, Ordering::Relaxed);
    }
}

/// Whether this program's `main` calls [`worker`].
pub(crate) fn is_in_main() -> bool {
    IS_IN_MAIN.load(Ordering::Relaxed)
}

/// Reads on this thread while the script runs on another. So the worker sees its host's end of the
/// pipe close, whatever the script is doing, and never outlives the host.
fn serve() -> ! {
    // A test harness may have left a line unfinished.
    send_line(&format!("\n{GREETING}{VERSION}"));
    let (sender, lines) = mpsc::channel::<String>();
    let engine = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let run = || {
                let start = || serde_json::from_str::<Start>(&lines.recv().ok()?).ok();
                engine::run(start, &lines)
            };
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
            process::exit(1);
        });
    if engine.is_ok() {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
    }
    process::exit(0)
}

fn send(message: &FromWorker) {
    send_line(&serde_json::to_string(message).unwrap_or_default());
}

fn send_line(line: &str) {
    // In one piece, since standard output is flushed at each line's end.
    if io::stdout()
        .write_all(format!("{line}\n").as_bytes())
        .is_err()
    {
        process::exit(0);
    }
}
