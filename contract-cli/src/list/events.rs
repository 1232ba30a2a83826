//! Server-sent events.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};

use crate::input::MAX_BYTES;
use crate::lines::{Line, Lines};

const TOO_LARGE: &str = "the server sent an event larger than the limit of 64 MiB";

#[derive(Default)]
pub struct Event {
    pub name: String,
    pub data: String,
}

pub struct Events<R>(Lines<R>);

impl<R: BufRead> Events<R> {
    pub fn new(stream: R) -> Self {
        Self(Lines::new(stream))
    }

    /// The next event that has data.
    pub fn next(&mut self) -> Result<Option<Event>> {
        let mut event = Event::default();
        while let Some(line) = self.0.next()? {
            let Line::Whole(line) = line else {
                bail!(TOO_LARGE);
            };
            let line = str::from_utf8(line).context("the server's stream is not UTF-8")?;
            match line.split_once(':').unwrap_or((line.trim(), "")) {
                ("event", name) => event.name = name.trim().to_owned(),
                ("data", data) => event.data.push_str(data),
                ("", "") if event.data.trim().is_empty() => event = Event::default(),
                ("", "") => break,
                _ => {}
            }
            ensure!(event.data.len() <= MAX_BYTES, TOO_LARGE);
        }
        event.data = event.data.trim().to_owned();
        Ok(Some(event).filter(|event| !event.data.is_empty()))
    }
}
