//! Standard output, in colour only on a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::AnsiColor;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

/// How a command that could run came out.
#[derive(Clone, Copy)]
pub enum Status {
    Fine,
    Findings,
    /// The exit code of a guarded server.
    OfServer(u8),
}

impl Status {
    pub fn of_findings(count: usize) -> Self {
        if count == 0 {
            Self::Fine
        } else {
            Self::Findings
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Fine => 0,
            Status::Findings => 1,
            Status::OfServer(code) => code,
        })
    }
}

pub struct Printer {
    out: BufWriter<Stdout>,
    format: Format,
    has_colour: bool,
}

impl Printer {
    pub fn new(format: Format) -> Self {
        let has_colour =
            io::stdout().is_terminal() && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self {
            out: BufWriter::new(io::stdout()),
            format,
            has_colour,
        }
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// A line on standard error: `json`, or else `text`.
    pub fn on_stderr(&self, text: impl Display, json: &impl Serialize) {
        match self.format {
            Format::Text => warn(text),
            Format::Json => warn(serde_json::json!(json)),
        }
    }

    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{text}")
    }

    /// Lines that may begin with a verdict such as `breaking:`, which gets its colour.
    pub fn verdicts(&mut self, text: impl Display) -> io::Result<()> {
        for line in text.to_string().lines() {
            let (word, rest) = line.split_at(line.find(':').unwrap_or(line.len()));
            let colour = match word {
                "breaking" | "behaviour" | "error" | "invalid" => Some(AnsiColor::Red),
                "warning" | "repaired" => Some(AnsiColor::Yellow),
                "safe" | "valid" => Some(AnsiColor::Green),
                _ => None,
            };
            let style = colour
                .filter(|_| self.has_colour)
                .map(|colour| colour.on_default().bold())
                .unwrap_or_default();
            self.line(format_args!("{style}{word}{style:#}{rest}"))?;
        }
        Ok(())
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        self.line("")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        // The guard writes past the printer, and may have left a thread that waits in a write.
        if self.out.buffer().is_empty() {
            return Ok(());
        }
        self.out.flush()
    }
}

/// A line on standard error. If that is closed, there is nobody left to tell.
pub fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
