//! A server that is started here, and speaks on its standard input and output.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::Connection;
use super::link::{CLOSED, Link};

/// The variables that MCP's official SDKs pass on. Others may hold this program's secrets.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROCESSOR_ARCHITECTURE",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"]
};

/// How long a server has to end once its input is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(5);

/// How to start a server. Unlike a `Command`, it can be started again.
pub(in crate::mount) struct Program {
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// `None` takes a variable away.
    pub environment: Vec<(OsString, Option<OsString>)>,
    pub folder: Option<PathBuf>,
}

impl From<&std::process::Command> for Program {
    fn from(command: &std::process::Command) -> Self {
        let variables = command.get_envs();
        Self {
            name: command.get_program().into(),
            arguments: command.get_args().map(Into::into).collect(),
            environment: variables
                .map(|(name, value)| (name.into(), value.map(Into::into)))
                .collect(),
            folder: command.get_current_dir().map(Into::into),
        }
    }
}

impl Program {
    pub fn connect(&self) -> Result<Connection, String> {
        let mut command = Command::new(&self.name);
        command.args(&self.arguments).env_clear();
        for name in INHERITED {
            // A value that starts like this is a shell function.
            let value =
                std::env::var_os(name).filter(|it| !it.as_encoded_bytes().starts_with(b"()"));
            command.envs(value.map(|value| (name, value)));
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(folder) = &self.folder {
            // The system would report it as if the program were missing.
            if !folder.is_dir() {
                return Err(format!("there is no folder {}", folder.display()));
            }
            command.current_dir(folder);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let child = command.kill_on_drop(true).spawn();
        let server = Server(child.map_err(|cause| format!("{}: {cause}", self.name.display()))?);
        Ok(Connection::open(|link| server.run(link)))
    }
}

struct Server(Child);

impl Server {
    async fn run(mut self, mut link: Link) {
        let Some((output, input)) = self.0.stdout.take().zip(self.0.stdin.take()) else {
            return;
        };
        // A process that the server has started may keep the pipe open after the server's exit.
        let exited = async {
            drop(self.0.wait().await);
            sleep(GRACE).await;
        };
        let cause = tokio::select! {
            cause = link.exchange_lines(output, input) => cause,
            () = exited => CLOSED.into(),
        };
        if let Ok(Ok(status)) = timeout(GRACE, self.0.wait()).await {
            // If we hung up for a reason of our own, the exit only followed from that.
            let cause = if cause == CLOSED {
                format!("it ended with {status}")
            } else {
                cause
            };
            return link.end(cause).await;
        }
        self.terminate();
        if timeout(GRACE, self.0.wait()).await.is_err() {
            drop(self.0.kill().await);
        }
        link.end(cause).await;
    }

    /// Sends SIGTERM, which a wrapper such as `npx` or `docker` can pass on.
    fn terminate(&self) {
        #[cfg(unix)]
        if let Some(id) = self.0.id().and_then(|id| id.try_into().ok())
            && let Some(process) = rustix::process::Pid::from_raw(id)
        {
            let _ = rustix::process::kill_process(process, rustix::process::Signal::TERM);
        }
    }
}

/// The server still runs at this point only if the runtime is shutting down, so nothing can be
/// awaited. What is left after the wait is killed.
impl Drop for Server {
    fn drop(&mut self) {
        self.terminate();
        let start = std::time::Instant::now();
        while matches!(self.0.try_wait(), Ok(None)) && start.elapsed() < GRACE {
            std::thread::sleep(POLL);
        }
    }
}
