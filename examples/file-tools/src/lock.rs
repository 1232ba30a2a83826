//! Keeps other processes from editing a file between our reading and replacing it.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use contract_core::Call;
use fs4::{FileExt, TryLockError};
use same_file::Handle;

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The file that is at `path`, open for reading and writing, and locked until it is dropped.
pub(crate) fn locked(path: &Path, call: &Call) -> Result<Handle> {
    let started = Instant::now();
    loop {
        ensure!(!call.is_cancelled(), "the call was cancelled");
        // The system would let root write to a read-only file.
        ensure!(
            !path.metadata()?.permissions().readonly(),
            "it is read-only"
        );
        let file = File::options().read(true).write(true).open(path)?;
        match FileExt::try_lock(&file) {
            Ok(()) => {
                // Whoever held the lock may have put another file in this one's place.
                let file = Handle::from_file(file)?;
                if file == Handle::from_path(path)? {
                    return Ok(file);
                }
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::Error(cause)) => return Err(cause.into()),
        }
        ensure!(
            started.elapsed() < LONGEST_WAIT,
            "another program has kept it locked for {LONGEST_WAIT:?}"
        );
    }
}
