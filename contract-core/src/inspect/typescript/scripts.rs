//! The tools of a script, as they are declared to its author.

use super::catalog::function_names;
use crate::tools::catalog::{Catalog, Definition};
use crate::tools::nested::{Reach, declared_output};

/// For each tool that the scripts of `runner` may call: its name, and its definition under an
/// identifier and with the type that a script gets.
#[must_use]
pub fn declared_for_scripts(catalog: &Catalog, runner: &Definition) -> Vec<(String, Definition)> {
    // Scripts that were merged under a prefix reach no tool of another set.
    let prefix = runner.source.prefix();
    let is_beside = |tool: &Definition| {
        let rest = tool.source.prefix().strip_prefix(prefix);
        prefix.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let tools = catalog
        .iter()
        .filter(|tool| tool.is_for_scripts() && is_beside(tool));
    let declared = |(tool, name): (&Definition, String)| {
        let mut declared = tool.clone().with_name(&name).undeferred();
        declared.reach = Reach::Direct;
        if let Some(output) = declared_output(tool) {
            declared = declared.with_output(output);
        }
        (tool.name().to_owned(), declared)
    };
    tools
        .clone()
        .zip(function_names(tools))
        .map(declared)
        .collect()
}
