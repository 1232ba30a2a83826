//! `--trust-first`: gathers the first listing that the client gets, and saves it as the pin.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::enforce::name_of;
use crate::input;
use crate::saved::SavedListing;

pub struct FirstListing {
    path: PathBuf,
    /// The text of each tool, as the server wrote it.
    tools: Vec<String>,
    names: HashSet<String>,
}

impl FirstListing {
    /// Fails now, and not in the middle of a session, if the file cannot be made.
    pub fn new(path: &Path) -> Result<Self> {
        file_beside(path).with_context(|| format!("{}: cannot be written", input::name(path)))?;
        Ok(Self {
            path: path.to_owned(),
            tools: Vec::new(),
            names: HashSet::new(),
        })
    }

    pub fn file(&self) -> String {
        input::name(&self.path)
    }

    /// Keeps the first tool of each name. A tool that no `Value` holds is left out, since it would
    /// make the whole file unreadable.
    pub fn add<'t>(&mut self, tools: impl IntoIterator<Item = &'t str>) {
        for tool in tools {
            let is_readable = serde_json::from_str::<Value>(&listing_of(tool)).is_ok();
            if is_readable && name_of(tool).is_some_and(|name| self.names.insert(name)) {
                self.tools.push(tool.to_owned());
            }
        }
    }

    fn text(&self) -> String {
        listing_of(&self.tools.join(",\n"))
    }

    /// The listing so far, without saving it.
    pub fn unsaved(&self) -> Result<SavedListing> {
        SavedListing::new(self.file(), serde_json::from_str(&self.text())?)
    }

    /// Saves the listing so that the file is whole or absent, and returns what the file then holds.
    /// If another guard has made the file in the meantime, that guard's listing stays.
    pub fn save(&self) -> Result<SavedListing> {
        let write = || {
            let mut file = file_beside(&self.path)?;
            file.write_all(self.text().as_bytes())?;
            file.as_file().sync_all()?;
            match file.persist_noclobber(&self.path) {
                Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
                    Err(failure.error)
                }
                _ => Ok(()),
            }
        };
        write().with_context(|| self.file())?;
        SavedListing::read(&self.path)
    }
}

fn listing_of(tools: &str) -> String {
    format!("{{\"tools\":[\n{tools}\n]}}\n")
}

/// A temporary file in the same folder, from which a rename is atomic.
fn file_beside(path: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))
}
