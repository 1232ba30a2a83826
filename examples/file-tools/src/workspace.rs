use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

/// Linux's limit, in bytes. Resolving a path takes time quadratic in its length.
const LONGEST_PATH: usize = 4096;

/// The command-line options that choose the folders.
#[derive(clap::Args)]
pub struct Folders {
    /// The folder that the tools stay inside.
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// A folder whose files are listed as resources. Without any, the root is, as `workspace`.
    #[arg(long, value_name = "NAME=DIR")]
    server: Vec<String>,
}

impl Folders {
    /// The workspace that the options describe.
    ///
    /// # Errors
    /// If a folder does not exist.
    pub fn open(&self) -> Result<Workspace> {
        let servers = self
            .server
            .iter()
            .map(|option| option.split_once('=').context("write --server NAME=DIR"));
        let servers: Vec<_> = servers
            .map(|pair| pair.map(|(name, folder)| (name, Path::new(folder))))
            .collect::<Result<_>>()?;
        Workspace::with_servers(&self.root, &servers)
    }
}

/// The folders that the tools may touch.
pub struct Workspace {
    root: PathBuf,
    pub(crate) servers: BTreeMap<String, PathBuf>,
    /// The edits of this process queue here, so that only one at a time waits for a file's lock.
    pub(crate) editing: Mutex<()>,
}

fn real_folder(path: &Path) -> Result<PathBuf> {
    let real = path
        .canonicalize()
        .with_context(|| format!("cannot open {path:?}"))?;
    ensure!(real.is_dir(), "{path:?} is not a folder");
    Ok(real)
}

impl Workspace {
    /// A working folder, which is also the one resource server, `workspace`.
    ///
    /// # Errors
    /// If the folder does not exist.
    pub fn new(root: &Path) -> Result<Self> {
        Self::with_servers(root, &[])
    }

    /// A working folder, and named folders whose files are resources.
    ///
    /// # Errors
    /// If a folder does not exist, or two have one name.
    pub fn with_servers(root: &Path, named: &[(&str, &Path)]) -> Result<Self> {
        let (fallback, mut servers) = ([("workspace", root)], BTreeMap::new());
        for (name, folder) in if named.is_empty() { &fallback } else { named } {
            ensure!(
                servers
                    .insert((*name).to_owned(), real_folder(folder)?)
                    .is_none(),
                "two servers are named {name:?}"
            );
        }
        Ok(Self {
            root: real_folder(root)?,
            servers,
            editing: Mutex::new(()),
        })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The canonical path of something that exists inside the working folder.
    pub(crate) fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let length = path.as_os_str().len();
        ensure!(
            length <= LONGEST_PATH,
            "the path has {length} bytes, and may have {LONGEST_PATH}"
        );
        let joined = self.root.join(path);
        // The nearest existing ancestor decides, so that an error does not reveal which files
        // exist outside the working folder.
        let nearest = joined
            .ancestors()
            .find_map(|part| Some((part, part.canonicalize().ok()?)));
        match nearest.filter(|(_, real)| real.starts_with(&self.root)) {
            Some((part, real))
                if part
                    .components()
                    .filter(|c| *c != Component::CurDir)
                    .eq(joined.components()) =>
            {
                Ok(real)
            }
            Some(_) => bail!("{path:?} does not exist"),
            None => bail!("{path:?} is outside the working folder, {:?}", self.root),
        }
    }
}

/// The files under `start`, by name. Linked folders are not entered, and a linked file counts
/// only if it really is inside `root`.
pub(crate) fn files<'a>(
    start: &Path,
    root: &'a Path,
    depth: usize,
) -> impl Iterator<Item = PathBuf> + use<'a> {
    let entries = WalkDir::new(start)
        .min_depth(1)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let is_file = move |entry: &walkdir::DirEntry| match entry.path_is_symlink() {
        true => entry
            .path()
            .canonicalize()
            .is_ok_and(|real| real.starts_with(root) && real.is_file()),
        false => entry.file_type().is_file(),
    };
    entries.filter(is_file).map(walkdir::DirEntry::into_path)
}

/// `path` below `folder`, with `/` between its parts.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let parts = path
        .strip_prefix(folder)
        .unwrap_or(path)
        .iter()
        .map(|part| part.to_string_lossy());
    Vec::from_iter(parts).join("/")
}
