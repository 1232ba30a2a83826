use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use contract_core::Content;
use contract_core::prelude::*;

use crate::Workspace;

const LARGEST_IMAGE: usize = 5 << 20;
const LONGEST_TEXT: usize = 1 << 20;

/// Read a UTF-8 text file of up to 1 MiB, or see a PNG, JPEG, GIF or WebP image of up to 5 MiB.
#[tool(title = "Read a file", read_only, open_world = false)]
pub fn read(
    /// The file to read: absolute, or relative to the working folder.
    #[contract(length(min = 1))]
    file_path: PathBuf,
    #[context] workspace: &Workspace,
) -> Result<Content> {
    let path = workspace.resolve(&file_path)?;
    ensure!(path.is_file(), "{file_path:?} is not a file");
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_IMAGE as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {file_path:?}"))?;

    if let Some(mime_type) = image_type(&bytes) {
        ensure!(
            bytes.len() <= LARGEST_IMAGE,
            "{file_path:?} is an image of more than 5 MiB"
        );
        return Ok(Content::image(bytes, mime_type));
    }
    ensure!(
        bytes.len() <= LONGEST_TEXT,
        "{file_path:?} is no image, and has more than 1 MiB"
    );
    match str::from_utf8(&bytes) {
        Ok("" | "\u{feff}") => Ok(Content::text("[The file is empty.]")),
        Ok(text) if !text.contains('\0') => Ok(Content::text(text.trim_start_matches('\u{feff}'))),
        _ if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
            bail!("{file_path:?} is UTF-16 text; only UTF-8 can be read")
        }
        _ => bail!("{file_path:?} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image"),
    }
}

/// By its first bytes and not by its name, as providers refuse an image under the wrong type.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let kinds = [
        ("image/png", has(0, b"\x89PNG\r\n\x1a\n")),
        ("image/jpeg", has(0, b"\xff\xd8\xff")),
        ("image/gif", has(0, b"GIF87a") || has(0, b"GIF89a")),
        ("image/webp", has(0, b"RIFF") && has(8, b"WEBP")),
    ];
    kinds.into_iter().find(|kind| kind.1).map(|kind| kind.0)
}
