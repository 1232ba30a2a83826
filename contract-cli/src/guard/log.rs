//! Each call and its verdict, as a line that `replay` reads.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::call::{Call, Verdict};
use crate::enforce::Accepted;
use crate::input;

pub struct Log {
    file: File,
    /// A second handle, to see how the file ends. A pipe or a terminal has none.
    reader: Option<File>,
    name: String,
    is_failing: bool,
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
        #[cfg(unix)]
        make_private(&file)
            .with_context(|| format!("{name}: others could read the arguments there"))?;
        let is_regular = file.metadata().is_ok_and(|metadata| metadata.is_file());
        let reader = is_regular.then(|| File::open(path).ok()).flatten();
        Ok(Self {
            file,
            reader,
            name,
            is_failing: false,
        })
    }

    /// Whether a write was cut short, as by a full disk, in this guard or in another.
    fn ends_in_mid_line(&mut self) -> bool {
        let last_byte = |reader: &mut File| -> io::Result<u8> {
            let mut byte = [0];
            reader.seek(SeekFrom::End(-1))?;
            reader.read_exact(&mut byte).map(|()| byte[0])
        };
        let last = self
            .reader
            .as_mut()
            .and_then(|reader| last_byte(reader).ok());
        last.is_some_and(|byte| byte != b'\n')
    }

    /// Adds the entry in one write, so that several guards can share a file. `is_enforced` is false
    /// if the call went to the server as it was sent, in spite of the verdict.
    ///
    /// # Errors
    /// For the first of a run of failed writes.
    pub fn append(
        &mut self,
        call: &Call<'_>,
        verdict: &Verdict<'_>,
        is_enforced: bool,
    ) -> Result<()> {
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
        let (word, detail) = verdict_fields(verdict);
        let detail = detail
            .map(|(key, value)| format!(r#","{key}":{value}"#))
            .unwrap_or_default();
        let unenforced = if is_enforced {
            ""
        } else {
            r#","enforced":false"#
        };
        let line = format!(
            r#"{{"time":{time},"name":{name},"arguments":{arguments},"literal":true,"verdict":"{word}"{detail}{unenforced}}}"#
        );
        let start = if self.ends_in_mid_line() { "\n" } else { "" };
        let written = self.file.write_all(format!("{start}{line}\n").as_bytes());
        if std::mem::replace(&mut self.is_failing, written.is_err()) {
            return Ok(());
        }
        written.with_context(|| self.name.clone())
    }
}

/// The mode given to `open` holds only for a new file. A device, such as a terminal, keeps nothing.
#[cfg(unix)]
fn make_private(file: &File) -> Result<()> {
    use std::fs::Permissions;
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};

    const GROUP_AND_OTHERS: u32 = 0o077;

    let metadata = file.metadata()?;
    if metadata.file_type().is_char_device() {
        return Ok(());
    }
    ensure!(
        metadata.uid() == rustix::process::geteuid().as_raw(),
        "it belongs to another user"
    );
    if metadata.mode() & GROUP_AND_OTHERS != 0 {
        file.set_permissions(Permissions::from_mode(metadata.mode() & !GROUP_AND_OTHERS))?;
        ensure!(
            file.metadata()?.mode() & GROUP_AND_OTHERS == 0,
            "its file system keeps no permissions"
        );
    }
    Ok(())
}

/// The value of `verdict`, and the key and value that explain it.
fn verdict_fields(verdict: &Verdict<'_>) -> (&'static str, Option<(&'static str, Value)>) {
    let message = |text: String| Some(("message", text.into()));
    match verdict {
        Verdict::Accepted(Accepted {
            repaired: Some(repaired),
            ..
        }) => ("repaired", Some(("repairs", json!(repaired.repairs)))),
        Verdict::Accepted(Accepted {
            allowed: None,
            is_partial: false,
            ..
        }) => ("valid", None),
        Verdict::Accepted(Accepted { allowed: None, .. }) | Verdict::Unchecked => {
            ("unenforceable_tool", None)
        }
        Verdict::Invalid(invalid)
        | Verdict::Accepted(Accepted {
            allowed: Some(invalid),
            ..
        }) => ("invalid", Some(("issues", crate::check::issues(invalid)))),
        Verdict::UnknownTool(_) => ("unknown_tool", None),
        Verdict::Changed(change) => ("changed_tool", message(change.clone())),
        Verdict::NoListing(failure) => ("no_listing", message(failure.to_string())),
    }
}
