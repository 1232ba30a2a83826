//! The tool with which a model searches a catalog's deferred tools.
//!
//! Its result names the tools that were found. A request reads those names back from the
//! conversation, so that no other state has to survive a restart.

use serde_json::Value;

use crate::shape::Shape;
use crate::tools::catalog::{Catalog, Definition, Hints};

/// Saved conversations hold this text, so it must never change.
const FOUND: &str = "These tools can be called now: ";

impl Catalog {
    /// The search tool, if any tool is deferred.
    pub(crate) fn search_tool(&self) -> Option<&Definition> {
        let tool = self.search_tool.get_or_init(|| {
            let is_searchable = |tool: &Definition| tool.is_deferred() && tool.is_for_model();
            self.iter()
                .any(is_searchable)
                .then(|| Box::new(self.new_search_tool()))
        });
        tool.as_deref()
    }

    fn new_search_tool(&self) -> Definition {
        let mut name = "search_tools".to_owned();
        while self.get(&name).is_some() {
            name.push('_');
        }
        let query =
            Shape::string().describe("A few keywords for what the tool should do, or its name.");
        let hints = Hints {
            read_only: Some(true),
            ..Hints::default()
        };
        let description = format!(
            "Find more tools. Many tools are not listed: search whenever no listed tool fits the \
            task. There are tools for:\n{}",
            super::overview(
                self.iter()
                    .filter(|tool| tool.is_deferred() && tool.is_for_model())
            )
        );
        Definition::new(&name, &description, Shape::object([("query", query)])).with_hints(hints)
    }

    /// The tool that a model's call with this name is for, which may be the search tool.
    pub(crate) fn get_for_model(&self, name: &str) -> Option<&Definition> {
        match self.get(name) {
            Some(tool) => tool.is_for_model().then_some(tool),
            None => self.search_tool().filter(|tool| tool.name() == name),
        }
    }
}

/// The text of a search's result.
pub(crate) fn found_text(names: Vec<String>) -> String {
    match names.is_empty() {
        true => "No tool matches. Search again with other words.".to_owned(),
        false => format!("{FOUND}{}", Value::from(names)),
    }
}

/// The names in the result of a search, or none if `text` is something else.
pub(crate) fn found_in(text: &str) -> Vec<String> {
    let names = text.strip_prefix(FOUND).map(serde_json::from_str);
    names.and_then(Result::ok).unwrap_or_default()
}
