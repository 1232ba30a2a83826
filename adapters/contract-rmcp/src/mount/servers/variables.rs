//! The `${…}` of an `mcpServers` file.

use std::env;
use std::path::{self, Path, PathBuf};

pub(super) struct Variables {
    /// The project that the file belongs to.
    pub workspace: PathBuf,
}

impl Variables {
    /// Editors keep the file in a folder of their own inside the project.
    pub fn for_file(file: &Path) -> Self {
        let mut workspace = path::absolute(file).unwrap_or_default();
        workspace.pop();
        if workspace.ends_with(".vscode") || workspace.ends_with(".cursor") {
            workspace.pop();
        }
        Self { workspace }
    }

    /// A variable's value is not expanded again.
    pub fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((variable, after)) = rest.split_once('}')
        {
            expanded.push_str(before);
            expanded.push_str(&self.value_of(variable)?);
            text = after;
        }
        Ok(expanded + text)
    }

    fn value_of(&self, variable: &str) -> Result<String, String> {
        if let Some((name, default)) = variable.split_once(":-") {
            let value = self.value_of(name).ok().filter(|value| !value.is_empty());
            return Ok(value.unwrap_or_else(|| default.to_owned()));
        }
        if variable.starts_with("input:") {
            return Err(format!(
                "only an editor can ask for ${{{variable}}}: write ${{NAME}}, and set that variable"
            ));
        }
        let name = variable.strip_prefix("env:").unwrap_or(variable);
        let value = match variable {
            "workspaceFolder" => Some(self.workspace.clone().into()),
            "workspaceFolderBasename" => self.workspace.file_name().map(Into::into),
            "userHome" => env::home_dir().map(Into::into),
            "pathSeparator" | "/" => Some(path::MAIN_SEPARATOR_STR.into()),
            _ => env::var_os(name),
        };
        let value = value.ok_or_else(|| format!("the variable {name} is not set"))?;
        value
            .into_string()
            .map_err(|_| format!("the variable {name} is not UTF-8"))
    }
}
