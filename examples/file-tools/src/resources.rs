use anyhow::{Result, ensure};
use contract_core::prelude::*;
use serde::Serialize;
use url::Url;

use crate::workspace::{Workspace, files, relative};

/// One file of a server.
#[derive(Contract, Serialize, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    /// Its `file:` URI.
    pub uri: String,
    /// Its path in the server's folder.
    pub name: String,
    /// The server that has it.
    pub server: String,
    /// Its media type, if the name tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// Its size, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// List the resources of the configured servers.
#[tool(
    title = "List resources",
    strict = false,
    read_only,
    open_world = false
)]
pub fn list_resources(
    /// The one server to list. Leave it out for all.
    server: Option<String>,
    #[context] workspace: &Workspace,
) -> Result<Vec<Resource>> {
    let is_wanted = |name: &String| server.as_ref().is_none_or(|wanted| wanted == name);
    let names: Vec<_> = workspace.servers.keys().collect();
    ensure!(
        names.iter().copied().any(is_wanted),
        "there is no such server; the servers are {names:?}"
    );
    let mut resources = Vec::new();
    for (name, folder) in workspace.servers.iter().filter(|(name, _)| is_wanted(name)) {
        resources.extend(files(folder, folder, usize::MAX).filter_map(|file| {
            Some(Resource {
                uri: Url::from_file_path(&file).ok()?.into(),
                name: relative(&file, folder),
                server: name.clone(),
                mime_type: mime_guess::from_path(&file).first_raw().map(str::to_owned),
                description: file
                    .metadata()
                    .ok()
                    .map(|metadata| format!("{} bytes", metadata.len())),
            })
        }));
    }
    Ok(resources)
}
