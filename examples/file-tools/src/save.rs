//! Writes a file's new text, and keeps its permissions, its owner and its hard links.

use std::fs::{File, Metadata};
use std::io::{self, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Replaces `before` with `after` in `file`, which is open at `path`.
///
/// A new file is renamed over the old one, so that no reader and no crash sees half of an edit.
/// Where a new file cannot take the old one's place in every respect, the old one is overwritten.
pub(crate) fn save(path: &Path, file: &File, before: &str, after: &str) -> io::Result<()> {
    match replacement(path, &file.metadata()?) {
        Some(new) => {
            overwrite(new.as_file(), after)?;
            new.persist(path)?;
            Ok(())
        }
        // A write can fail halfway, as on a full disk, where the old text still has its room.
        None => overwrite(file, after).inspect_err(|_| drop(overwrite(file, before))),
    }
}

/// An empty file beside `path`, with the old file's owner and permissions.
fn replacement(path: &Path, old: &Metadata) -> Option<NamedTempFile> {
    let new = NamedTempFile::new_in(path.parent()?).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        if old.nlink() > 1 {
            return None;
        }
        fchown(new.as_file(), Some(old.uid()), Some(old.gid())).ok()?;
    }
    new.as_file().set_permissions(old.permissions()).ok()?;
    Some(new)
}

fn overwrite(mut file: &File, text: &str) -> io::Result<()> {
    file.rewind()?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}
