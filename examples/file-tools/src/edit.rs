use std::io;
use std::path::PathBuf;
use std::sync::PoisonError;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use contract_core::Call;
use contract_core::prelude::*;
use serde::Serialize;
use similar::TextDiff;

use crate::Workspace;
use crate::lock::locked;
use crate::save::save;

/// What to replace, and where.
#[derive(Contract, Debug)]
#[contract(strict)]
pub struct Edit {
    /// The file to change: absolute, or relative to the working folder.
    #[contract(length(min = 1))]
    pub file_path: PathBuf,
    /// The exact text to replace.
    pub old_string: String,
    /// The text to put in its place.
    pub new_string: String,
    /// Change every match, not just one.
    #[contract(default, semantic_bool)]
    pub replace_all: bool,
}

/// What was changed.
#[derive(Contract, Serialize, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Edited {
    /// The file, as it was given.
    pub file_path: PathBuf,
    /// The text that was replaced.
    pub old_string: String,
    /// The text that replaced it.
    pub new_string: String,
    /// Whether a person altered the edit before it was made; never so here.
    pub user_modified: bool,
    /// The change as the hunks of a unified diff.
    pub structured_patch: Vec<Hunk>,
}

/// A run of changed lines with up to three on each side.
#[derive(Contract, Serialize, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    /// Its first line in the old file, from 1.
    pub old_start: usize,
    /// Its length in the old file.
    pub old_lines: usize,
    /// Its first line in the new file, from 1.
    pub new_start: usize,
    /// Its length in the new file.
    pub new_lines: usize,
    /// Each line after a space, `-` or `+`.
    pub lines: Vec<String>,
}

/// The `edit_file` tool as a plain function, which nobody can cancel.
///
/// # Errors
/// If the file is no writable text file of the workspace, or the text does not occur once in it.
pub fn edit_file(edit: Edit, workspace: &Workspace) -> Result<Edited> {
    apply_edit(edit, workspace, &Call::new())
}

/// Replace text in a file. The text must occur exactly once, unless replace_all is set.
#[tool(
    name = "edit_file",
    title = "Edit a file",
    destructive,
    open_world = false
)]
pub(crate) fn apply_edit(
    #[args] edit: Edit,
    #[context] workspace: &Workspace,
    #[call] call: &Call,
) -> Result<Edited> {
    let Edit {
        file_path,
        old_string,
        new_string,
        replace_all,
    } = edit;
    ensure!(
        !old_string.is_empty(),
        "old_string is empty; give the text to replace"
    );
    let path = workspace.resolve(&file_path)?;
    ensure!(path.is_file(), "{file_path:?} is not a file");

    let _editing = workspace
        .editing
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let file = locked(&path, call).with_context(|| format!("cannot edit {file_path:?}"))?;
    let before = io::read_to_string(file.as_file())
        .with_context(|| format!("cannot read {file_path:?} as text"))?;
    let after = replace(&before, &old_string, &new_string, replace_all)
        .with_context(|| format!("{file_path:?} was not changed"))?;
    // The wait for the lock can be long, and a caller who gave up meanwhile expects no change.
    ensure!(!call.is_cancelled(), "the call was cancelled");
    save(&path, file.as_file(), &before, &after)
        .with_context(|| format!("cannot write {file_path:?}"))?;
    Ok(Edited {
        file_path,
        old_string,
        new_string,
        user_modified: false,
        structured_patch: hunks(&before, &after),
    })
}

/// Models write `\n` whatever the file has, so both texts take the file's line ends.
fn replace(text: &str, old: &str, new: &str, all: bool) -> Result<String> {
    let ending = |text: &str, end: &str| text.replace("\r\n", "\n").replace('\n', end);
    let mostly_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
    let ends = if mostly_crlf {
        ["\r\n", "\n"]
    } else {
        ["\n", "\r\n"]
    };
    let spellings = ends
        .map(|end| (ending(old, end), ending(new, end)))
        .into_iter()
        .chain([(old.to_owned(), new.to_owned())]);
    let found = spellings
        .into_iter()
        .find_map(|(old, new)| Some((text.find(&old)?, old, new)));
    let (first, old, new) = found
        .context("old_string does not occur in it; copy the text exactly, white space included")?;
    // From the next character, so that `aa` in `aaa` counts as two.
    let rest = &text[first + old.chars().next().map_or(0, char::len_utf8)..];
    let count = text.matches(&old).count().max(2);
    ensure!(
        all || !rest.contains(&old),
        "old_string occurs {count} times; add text around it to pick one, or set replace_all"
    );
    Ok(text.replace(&old, &new))
}

fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    // Past the deadline the diff is coarser, but still right.
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(before, after);
    let hunk = |ops: Vec<similar::DiffOp>| {
        let (first, last) = (ops.first()?, ops.last()?);
        let changes = ops.iter().flat_map(|op| diff.iter_changes(op));
        Some(Hunk {
            old_start: first.old_range().start + 1,
            old_lines: last.old_range().end - first.old_range().start,
            new_start: first.new_range().start + 1,
            new_lines: last.new_range().end - first.new_range().start,
            lines: changes
                .map(|change| {
                    format!(
                        "{}{}",
                        change.tag(),
                        change.value().trim_end_matches(['\r', '\n'])
                    )
                })
                .collect(),
        })
    };
    diff.grouped_ops(3).into_iter().filter_map(hunk).collect()
}
