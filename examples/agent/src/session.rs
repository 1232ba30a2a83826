//! The conversation, which a file can keep from one run to the next.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use contract_core::Pending;
use serde_json::Value;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Session {
    pub history: Vec<Value>,
    /// The turn whose calls have not all got their results.
    pub pending: Option<Pending>,
}

impl Session {
    pub fn open(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file.filter(|file| file.exists()) else {
            return Ok(Self::default());
        };
        serde_json::from_slice(&std::fs::read(file)?)
            .with_context(|| format!("cannot resume from {}", file.display()))
    }

    /// Replaces the file in one step. Only its owner can read it, since it holds secrets as sent.
    pub fn save(&self, file: Option<&Path>) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        let mut new =
            tempfile::NamedTempFile::new_in(std::path::absolute(file)?.with_file_name(""))?;
        new.write_all(&serde_json::to_vec(self)?)?;
        new.as_file().sync_all()?;
        new.persist(file)
            .with_context(|| format!("cannot save {}", file.display()))?;
        Ok(())
    }
}
