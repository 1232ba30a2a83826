//! Files and standard input. Every error names the file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;

/// The library's limit on text, which also holds for a whole file and for one line of a log.
pub const MAX_BYTES: usize = 64 << 20;

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string().escape_debug().to_string()
    }
}

pub fn distinct(first: &Path, second: &Path) -> Result<()> {
    ensure!(
        !(is_stdin(first) && is_stdin(second)),
        "only one of the files can be standard input"
    );
    Ok(())
}

pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    let source: Box<dyn Read> = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| name(path))?)
    };
    Ok(BufReader::new(
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source),
    ))
}

/// The file's text. A file past the limit gives a text that is one byte past it.
pub fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| name(path))?;
    if bytes.len() > MAX_BYTES {
        // The cut may have split a character, and only the length matters now.
        bytes.fill(b' ');
    }
    String::from_utf8(bytes).with_context(|| format!("{}: not UTF-8 text", name(path)))
}

pub fn json(path: &Path) -> Result<Value> {
    let text = text(path)?;
    ensure!(
        text.len() <= MAX_BYTES,
        "{}: larger than the limit of 64 MiB",
        name(path)
    );
    serde_json::from_str(&text)
        .map_err(|error| anyhow!("{}: not JSON: {}", name(path), fault(&text, &error)))
}

/// The parse error with the text at its position, so that a comment or a code fence is recognised.
fn fault(text: &str, error: &serde_json::Error) -> String {
    if text.trim().is_empty() {
        return "it is empty".into();
    }
    let line = text.lines().nth(error.line().saturating_sub(1));
    match line.and_then(|line| line.get(error.column().saturating_sub(1)..)) {
        Some(rest) if !error.is_eof() => format!("{error}, found {:?}", format!("{rest:.20}")),
        _ => error.to_string(),
    }
}

/// A number of bytes, in MiB where that is exact.
pub fn size(bytes: usize) -> String {
    match bytes % (1 << 20) {
        0 => format!("{} MiB", bytes >> 20),
        _ => format!("{bytes} bytes"),
    }
}
