//! A server's process, and the processes that it starts.

use std::ffi::OsString;
use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGTERM, TERM_SIGNALS};

use crate::json::quoted;

/// How often signals, deadlines and the server's exit are looked for.
pub const TICK: Duration = Duration::from_millis(50);
/// The time from SIGTERM to SIGKILL. Clients allow the guard two seconds before they kill it in turn.
const KILL_AFTER: Duration = Duration::from_secs(1);

/// Notes the signals that would end this process, so that it can stop the server first.
#[derive(Clone)]
pub struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        let noted = Arc::new(AtomicUsize::new(0));
        for &signal in TERM_SIGNALS.iter().chain(system::HANG_UP) {
            signal_hook::flag::register_usize(signal, noted.clone(), signal as usize)?;
        }
        Ok(Self(noted))
    }

    pub fn received(&self) -> Option<i32> {
        Some(self.0.load(Ordering::Relaxed) as i32).filter(|signal| *signal != 0)
    }
}

/// The leader of a process group of its own, since a wrapper such as `npx` may not pass a signal on.
pub struct Process {
    child: Child,
    status: Option<ExitStatus>,
    is_stopped: bool,
}

impl Process {
    /// Starts the server, which inherits standard error.
    pub fn start(command: &[OsString]) -> Result<(Self, ChildStdin, ChildStdout)> {
        let (program, arguments) = command.split_first().context("no program to start")?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        system::prepare(&mut command);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", quoted(&program.to_string_lossy())))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.context("the server has no pipes")?;
        let (status, is_stopped) = (None, false);
        Ok((
            Self {
                child,
                status,
                is_stopped,
            },
            input,
            output,
        ))
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.status = system::reap(&mut self.child).or(self.status);
        self.status
    }

    /// Gives the server that long to end by itself.
    pub fn wait(&mut self, timeout: Duration) -> Option<ExitStatus> {
        wait_until(timeout, || self.status().is_some());
        self.status()
    }

    /// Sends `signal`, or else SIGTERM, to all that is left of the group, and kills what stays.
    pub fn stop(&mut self, signal: Option<i32>) -> Option<ExitStatus> {
        if !std::mem::replace(&mut self.is_stopped, true) {
            system::signal(&self.child, signal.unwrap_or(SIGTERM));
            if !wait_until(KILL_AFTER, || self.is_gone()) {
                system::kill(&mut self.child);
                wait_until(KILL_AFTER, || self.is_gone());
            }
        }
        self.status()
    }

    fn is_gone(&mut self) -> bool {
        self.status().is_some() && !system::has_members(&self.child)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop(None);
    }
}

fn wait_until(timeout: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() >= timeout {
            return false;
        }
        sleep(Duration::from_millis(2));
    }
    true
}

/// As a shell gives it: 128 plus the number, after a signal.
pub fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status
        .code()
        .and_then(|code| code.try_into().ok())
        .unwrap_or(u8::MAX)
}

/// A signal fails only if the group is gone, which is what it was sent for.
#[cfg(unix)]
mod system {
    use std::process::{Child, Command, ExitStatus};

    use std::os::unix::process::{CommandExt, ExitStatusExt};

    use rustix::process::{
        Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, wait,
    };

    pub const HANG_UP: &[i32] = &[signal_hook::consts::SIGHUP];

    pub fn prepare(command: &mut Command) {
        command.process_group(0);
        // This process reaps orphans, since a container may have no init process to do that.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    }

    /// Reaps every child that has ended, and returns the leader's status if the leader is among them.
    pub fn reap(leader: &mut Child) -> Option<ExitStatus> {
        let ended = std::iter::from_fn(|| wait(WaitOptions::NOHANG).ok().flatten());
        let is_leader = |(pid, _): &(Pid, _)| *pid == Pid::from_child(leader);
        ended
            .filter(is_leader)
            .last()
            .map(|(_, status)| ExitStatus::from_raw(status.as_raw()))
    }

    pub fn signal(leader: &Child, signal: i32) {
        let signal = Signal::from_named_raw(signal).unwrap_or(Signal::TERM);
        let _ = kill_process_group(Pid::from_child(leader), signal);
    }

    pub fn has_members(leader: &Child) -> bool {
        test_kill_process_group(Pid::from_child(leader)).is_ok()
    }

    pub fn kill(leader: &mut Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }
}

/// Without process groups, only the server itself is stopped.
#[cfg(not(unix))]
mod system {
    use std::process::{Child, Command, ExitStatus};

    pub const HANG_UP: &[i32] = &[];

    pub fn prepare(_: &mut Command) {}

    pub fn reap(leader: &mut Child) -> Option<ExitStatus> {
        leader.try_wait().ok().flatten()
    }

    pub fn signal(_: &Child, _: i32) {}

    pub fn has_members(_: &Child) -> bool {
        false
    }

    pub fn kill(leader: &mut Child) {
        let _ = leader.kill();
    }
}
