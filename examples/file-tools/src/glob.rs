use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use contract_core::Call;
use contract_core::prelude::*;
use globset::GlobBuilder;
use serde::Serialize;

use crate::workspace::{Workspace, files, relative};

const MAX_FILES: usize = 100;
const FILES_PER_REPORT: u32 = 500;

/// The files that match.
#[derive(Contract, Serialize, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    /// Paths relative to the working folder, in order of name.
    #[contract(length(max = MAX_FILES))]
    pub filenames: Vec<String>,
    /// How many are listed.
    pub num_files: usize,
    /// How long the search took, in milliseconds.
    pub duration_ms: u64,
    /// Whether more files match than are listed.
    pub truncated: bool,
}

/// The `glob` tool as a plain function, with nobody to report to.
///
/// # Errors
/// If `path` is no folder of the workspace, or the pattern is malformed or leaves it.
pub fn glob(pattern: String, path: Option<PathBuf>, workspace: &Workspace) -> Result<Found> {
    search(pattern, path, workspace, &Call::new())
}

/// Find files by name. At most 100 are listed.
#[tool(name = "glob", title = "Find files", read_only, open_world = false)]
pub(crate) fn search(
    /// A pattern such as `*.md` or `src/**/*.rs`. Only `**` crosses folders.
    #[contract(length(min = 1, max = 1024))]
    pattern: String,
    /// The folder to search. Leave it out for the working folder.
    path: Option<PathBuf>,
    #[context] workspace: &Workspace,
    #[call] call: &Call,
) -> Result<Found> {
    let started = Instant::now();
    let path = path.unwrap_or_default();
    let folder = workspace.resolve(&path)?;
    ensure!(folder.is_dir(), "{path:?} is not a folder");

    let below = Path::new(&pattern)
        .strip_prefix(&folder)
        .ok()
        .and_then(Path::to_str)
        .unwrap_or(&pattern)
        .trim_start_matches("./");
    let stays = Path::new(below)
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    ensure!(
        stays,
        "the pattern leaves the folder that is searched; write it relative to `path`, without `..`"
    );
    let matcher = GlobBuilder::new(below)
        .literal_separator(true)
        .build()?
        .compile_matcher();
    let depth = if below.contains("**") {
        usize::MAX
    } else {
        below.split('/').count()
    };

    let mut seen = 0;
    let matching = files(&folder, workspace.root(), depth)
        // What was found by then is dropped: the outcome is `cancelled` or `timed_out`.
        .take_while(|_| !call.is_cancelled())
        .inspect(|_| {
            seen += 1;
            if seen % FILES_PER_REPORT == 0 {
                call.progress(seen.into(), None, &format!("{seen} files searched"));
            }
        })
        .filter(|file| matcher.is_match(relative(file, &folder)));
    let mut filenames: Vec<_> = matching
        .take(MAX_FILES + 1)
        .map(|file| relative(&file, workspace.root()))
        .collect();
    let truncated = filenames.len() > MAX_FILES;
    filenames.truncate(MAX_FILES);
    Ok(Found {
        num_files: filenames.len(),
        filenames,
        duration_ms: started.elapsed().as_millis().try_into()?,
        truncated,
    })
}
