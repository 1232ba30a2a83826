//! Each call and its verdict, as a line that `replay` reads.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::call::{Call, Verdict};
use crate::input;

pub struct Log {
    file: File,
    name: String,
}

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(
            path != Path::new("-"),
            "--log takes a file: standard output is the client's"
        );
        let mut options = OpenOptions::new();
        // Arguments can hold secrets.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let name = input::name(path);
        let file = options
            .create(true)
            .append(true)
            .open(path)
            .context(name.clone())?;
        Ok(Self { file, name })
    }

    /// In one write, so that several guards can share a file.
    pub fn append(&mut self, call: &Call<'_>, verdict: &Verdict<'_>) -> Result<()> {
        let time = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let name = Value::from(&*call.name);
        let arguments = match call.arguments.unwrap_or("{}") {
            // In a log, a string holds the text of the arguments.
            string if string.starts_with('"') => Value::from(string).to_string(),
            other => other.replace('\r', " "),
        };
        let (word, detail) = account(verdict);
        let detail = detail
            .map(|(key, value)| format!(r#","{key}":{value}"#))
            .unwrap_or_default();
        let line = format!(
            r#"{{"time":{time},"name":{name},"arguments":{arguments},"literal":true,"verdict":"{word}"{detail}}}"#
        );
        let written = self.file.write_all((line + "\n").as_bytes());
        written.with_context(|| self.name.clone())
    }
}

fn account(verdict: &Verdict<'_>) -> (&'static str, Option<(&'static str, Value)>) {
    let message = |text: String| Some(("message", text.into()));
    match verdict {
        Verdict::Valid => ("valid", None),
        Verdict::Repaired(repaired) => ("repaired", Some(("repairs", json!(repaired.repairs)))),
        Verdict::Unchecked => ("unenforceable_tool", None),
        Verdict::Invalid(invalid) => ("invalid", Some(("issues", crate::check::issues(invalid)))),
        Verdict::UnknownTool(_) => ("unknown_tool", None),
        Verdict::Changed(change) => ("changed_tool", message(change.clone())),
        Verdict::NoListing(failure) => ("no_listing", message(failure.to_string())),
    }
}
