//! Starts a worker, reads what it says, and kills it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use crate::protocol::{FromWorker, GREETING, VERSION, WORKER_VARIABLE};

/// How long a worker may take to start, on a machine that is very busy.
pub(super) const MAX_START: Duration = Duration::from_secs(20);
/// The test that stands for `main` in a test binary.
const TEST_NAME: &str = "contract_code_worker";
/// All of our environment that a worker gets: what a program needs in order to be found and loaded.
const INHERITED: [&str; 6] = [
    "PATH",
    "SYSTEMROOT",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "DYLD_FALLBACK_LIBRARY_PATH",
    // Tells a binary of merged doctests whose `main` to run.
    "RUSTDOC_DOCTEST_RUN_NB_TEST",
];

/// Why no process can be started to run scripts in. The text says what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkerError(String);

impl fmt::Display for WorkerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "code mode has no worker: {}", self.0)
    }
}

impl std::error::Error for WorkerError {}

/// What comes of a worker.
pub(super) enum Heard {
    Greeting {
        version: String,
    },
    Message(FromWorker),
    /// The worker has died, or said something unreadable and was killed.
    End,
}

/// How to start a worker. Making one proves that it starts.
#[derive(Clone, Debug)]
pub(crate) struct Launcher {
    program: PathBuf,
    arguments: &'static [&'static str],
}

impl Launcher {
    pub fn of_this_program() -> Result<Self, WorkerError> {
        let program = env::current_exe()
            .map_err(|cause| WorkerError(format!("this program's path is unknown: {cause}")))?;
        if crate::worker::is_in_main() {
            return Self::of(program);
        }
        // Started again without the call, the program would do all of its work twice.
        if !is_test_binary(&program) || env::var_os(WORKER_VARIABLE).is_some() {
            let advice = "call `contract_code::worker()` first in `main`, or name the installed program with `CodeMode::with_program`";
            return Err(WorkerError(advice.to_owned()));
        }
        let launcher = Self {
            program,
            arguments: &[TEST_NAME, "--nocapture"],
        };
        launcher.tried().map_err(|_| {
            WorkerError(format!(
                "add `#[test] fn {TEST_NAME}() {{ contract_code::worker() }}` to these tests"
            ))
        })
    }

    pub fn of(program: PathBuf) -> Result<Self, WorkerError> {
        let arguments = &[];
        Self { program, arguments }.tried()
    }

    fn tried(self) -> Result<Self, WorkerError> {
        let (sender, heard) = mpsc::channel();
        let program = self.program.display();
        let _worker = self
            .start(move |message, _| drop(sender.send(message)))
            .map_err(|cause| WorkerError(format!("{program} does not start: {cause}")))?;
        match heard.recv_timeout(MAX_START) {
            Ok(Heard::Greeting { version }) if version == VERSION => Ok(self),
            Ok(Heard::Greeting { version }) => Err(WorkerError(format!(
                "{program} is of version {}, and this library of {VERSION}",
                version.escape_debug()
            ))),
            _ => Err(WorkerError(format!(
                "{program} did not answer as `contract-code` does"
            ))),
        }
    }

    /// `hear` gets all that the worker says, on a thread of its own, with the time when it came.
    pub(super) fn start(
        &self,
        mut hear: impl FnMut(Heard, Instant) + Send + 'static,
    ) -> io::Result<Worker> {
        let inherited = INHERITED.map(|name| Some((name, env::var_os(name)?)));
        let mut child = Command::new(&self.program)
            .args(self.arguments)
            .env_clear()
            .envs(inherited.into_iter().flatten())
            .env(WORKER_VARIABLE, "1")
            // A replay must not depend on where it runs.
            .env("TZ", "UTC0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let child = Arc::new(Mutex::new(child));
        let worker = Worker {
            child: child.clone(),
            input,
        };
        thread::Builder::new()
            .name("contract-code".into())
            .spawn(move || {
                read_messages(output, &mut hear);
                hear(Heard::End, Instant::now());
                let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
                let _ = child.kill();
                let _ = child.wait();
            })?;
        Ok(worker)
    }
}

/// Cargo names a test binary after its target and a hash.
fn is_test_binary(program: &Path) -> bool {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let hash = name.rsplit_once('-').map_or("", |(_, hash)| hash);
    hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn read_messages(output: ChildStdout, hear: &mut impl FnMut(Heard, Instant)) {
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    // A test harness prints lines of its own first.
    let greeting = lines.find_map(|line| line.strip_prefix(GREETING).map(str::to_owned));
    let Some(version) = greeting else { return };
    hear(Heard::Greeting { version }, Instant::now());
    for message in lines.map_while(|line| serde_json::from_str(&line).ok()) {
        hear(Heard::Message(message), Instant::now());
    }
}

/// A running worker. Dropping this kills it.
pub(super) struct Worker {
    child: Arc<Mutex<Child>>,
    input: ChildStdin,
}

impl Worker {
    /// This hardly blocks, since a worker reads on a thread that does nothing else. If it has
    /// died, that is heard as its end.
    pub fn send(&mut self, mut json: String) {
        json.push('\n');
        let _ = self.input.write_all(json.as_bytes());
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // The reading thread holds the lock only once it has killed the worker itself.
        if let Ok(mut child) = self.child.try_lock() {
            let _ = child.kill();
        }
    }
}
