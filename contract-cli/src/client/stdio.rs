//! A server that is started here, and speaks on its standard input and output.

use std::ffi::OsString;
use std::io::{BufReader, Read};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Header, Incoming, Transport};
use crate::input::MAX_BYTES;
use crate::lines::{Line, Lines};
use crate::mcp::{Outbox, Process};

/// How long the server has to end by itself, once a pipe is closed.
const GRACE: Duration = Duration::from_millis(500);

struct Stdio {
    process: Process,
    input: Outbox,
}

pub fn connect(command: &[OsString]) -> Result<(Box<dyn Transport>, Incoming)> {
    let (process, input, output) = Process::start(command)?;
    let (sender, incoming) = sync_channel(1);
    thread::spawn(move || read(output, &sender).or_else(|error| sender.send(Err(error))));
    let input = Outbox::new(input);
    Ok((Box::new(Stdio { process, input }), incoming))
}

fn read(output: impl Read, sender: &SyncSender<Result<String>>) -> Result<()> {
    let mut lines = Lines::new(BufReader::new(output), MAX_BYTES);
    while let Some(line) = lines.next()? {
        let Line::Whole(line) = line else {
            bail!("the server wrote a line longer than the limit of 64 MiB");
        };
        // A banner may be in any encoding, but a message must not be changed.
        ensure!(
            !line.starts_with(b"{") || str::from_utf8(line).is_ok(),
            "the server wrote a line that is not UTF-8"
        );
        let line = String::from_utf8_lossy(line);
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() && sender.send(Ok(line.to_owned())).is_err() {
            break;
        }
    }
    Ok(())
}

impl Transport for Stdio {
    fn send(&mut self, message: &str, _: Vec<Header>) {
        self.input.send(message);
    }

    fn idle(&mut self) {
        // Once the server has exited, stop its child processes, which would keep its stdout open.
        if self.process.status().is_some() {
            self.process.stop(None);
        }
    }

    fn ending(&mut self) -> anyhow::Error {
        match self.process.wait(GRACE) {
            Some(status) => anyhow!("the server exited before it answered ({status})"),
            None => anyhow!("the server closed its standard output before it answered"),
        }
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.input.close();
        self.process.wait(GRACE);
    }
}
