//! The tools as a script's author sees them.

use std::sync::OnceLock;

use contract_core::__adapter::{declared_for_scripts, overview};
use contract_core::{Catalog, Definition};

use crate::names::ToolName;

#[derive(Default)]
pub(crate) struct Declarations {
    /// Each tool under its identifier, with the type that a script gets from it.
    pub catalog: Catalog,
    /// In the order of the catalog.
    pub names: Vec<ToolName>,
    text: OnceLock<String>,
}

impl Declarations {
    /// Of those of `tools` that are for the scripts of `runner`.
    pub fn of(tools: &Catalog, runner: &Definition) -> Self {
        let (mut catalog, mut names) = (Catalog::new(), Vec::new());
        for (own, tool) in declared_for_scripts(tools, runner) {
            let declared = tool.name().to_owned();
            if catalog.add(tool).is_ok() {
                names.push(ToolName { own, declared });
            }
        }
        Self {
            catalog,
            names,
            text: OnceLock::new(),
        }
    }

    /// A few lines that say what a search can find.
    pub fn topics(&self) -> String {
        format!("There are tools for:\n{}", overview(self.catalog.iter()))
    }

    pub fn text(&self) -> &str {
        self.text.get_or_init(|| typescript(&self.catalog))
    }
}

pub(super) fn typescript(catalog: &Catalog) -> String {
    catalog.to_typescript(Some("tools"))
}
