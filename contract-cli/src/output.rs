//! Standard output, in colour only on a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::AnsiColor;
use serde::Serialize;

pub struct Printer {
    out: BufWriter<Stdout>,
    pub is_json: bool,
    has_colour: bool,
}

impl Printer {
    pub fn new(is_json: bool) -> Self {
        let has_colour =
            io::stdout().is_terminal() && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self {
            out: BufWriter::new(io::stdout()),
            is_json,
            has_colour,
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
                "breaking" | "error" | "invalid" => Some(AnsiColor::Red),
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
        self.out.flush()
    }
}

/// A line on standard error. If that is closed, there is nobody left to tell.
pub fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
