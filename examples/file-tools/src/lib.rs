//! Four tools that do real work in one folder, each defined by its types alone.

mod edit;
mod glob;
mod lock;
mod read;
mod resources;
mod save;
mod workspace;

use contract_core::{CatalogError, Toolset};
pub use edit::{Edit, Edited, Hunk, edit_file};
pub use glob::{Found, glob};
pub use read::read;
pub use resources::{Resource, list_resources};
pub use workspace::{Folders, Workspace};

/// `edit_file`, `glob`, `list_resources` and `read`.
///
/// # Errors
/// If two tools had one name.
pub fn toolset() -> Result<Toolset<Workspace>, CatalogError> {
    Toolset::new()
        .with(edit::apply_edit_tool())?
        .with(glob::search_tool())?
        .with(resources::list_resources_tool())?
        .with(read::read_tool())
}
