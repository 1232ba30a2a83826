//! The two tools that stand in for a catalog's deferred tools: one finds them, and one calls them.
//!
//! A search gives definitions in its result, so a request's listing never changes. Listing what was
//! found would lose the provider's cache, void Claude's signed thinking, and in time pass the limit
//! on the number of tools.

use serde_json::json;

use super::overview;
use crate::shape::Shape;
use crate::tools::catalog::{Catalog, Definition, Hints, portable_name};
use crate::tools::dialect::Dialect;

/// How many tools one search finds, as Anthropic's own search does.
const FOUND_AT_MOST: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct SearchTools {
    pub search: Definition,
    /// A model is given [`listed_call`](Self::listed_call) instead.
    pub call: Definition,
}

impl SearchTools {
    fn new(catalog: &Catalog) -> Self {
        let free_name = |name: &str| {
            let mut name = name.to_owned();
            while catalog.get(&name).is_some() {
                name.push('_');
            }
            name
        };
        let (search, call) = (free_name("search_tools"), free_name("call_tool"));
        let how_to_search = format!(
            "Find more tools. Many tools are not listed: search whenever no listed tool fits the \
            task. There are tools for:\n{}",
            overview(catalog.iter().filter(|tool| is_searchable(tool)))
        );
        let how_to_call = format!("Call a tool that `{search}` has found.");
        let query =
            Shape::string().describe("A few keywords for what the tool should do, or its name.");
        // Only the tool that is meant knows which of its arguments are secret.
        let arguments = Shape::unknown().secret().optional();
        // The call tool itself only ever runs to say that a call could not be read.
        let hints = Hints {
            read_only: Some(true),
            ..Hints::default()
        };
        Self {
            search: Definition::new(&search, &how_to_search, Shape::object([("query", query)]))
                .with_hints(hints),
            call: Definition::new(&call, &how_to_call, call_input(arguments).strict())
                .with_hints(hints),
        }
    }

    /// The call tool as a model is told of it.
    pub fn listed_call(&self, dialect: Dialect) -> Definition {
        // Gemini's OpenAPI subset has no object with free keys.
        let arguments = if dialect == Dialect::GeminiOpenApi {
            Shape::string().describe("The tool's arguments, as the text of a JSON object.")
        } else {
            Shape::map(Shape::unknown())
                .describe("The tool's arguments, as its parameters describe them.")
        };
        self.call
            .clone()
            .with_input(call_input(arguments))
            .without_strict()
    }
}

fn call_input(arguments: Shape) -> Shape {
    let name = Shape::string().describe("The tool's name.");
    Shape::object([("name", name), ("arguments", arguments)])
}

fn is_searchable(tool: &Definition) -> bool {
    tool.is_deferred() && tool.is_for_model()
}

impl Catalog {
    /// `None` if no tool is deferred.
    pub(crate) fn search_tools(&self) -> Option<&SearchTools> {
        let make = || {
            self.iter()
                .any(is_searchable)
                .then(|| Box::new(SearchTools::new(self)))
        };
        self.search_tools.get_or_init(make).as_deref()
    }

    /// The tool that a model's call with this name is for, which may be one of the search tools.
    pub(crate) fn get_for_model(&self, name: &str) -> Option<&Definition> {
        if let Some(tool) = self.get(name) {
            return tool.is_for_model().then_some(tool);
        }
        let SearchTools { search, call } = self.search_tools()?;
        [search, call].into_iter().find(|tool| tool.name() == name)
    }

    /// The result of a model's search: a line of JSON for each deferred tool that was found.
    pub(crate) fn search_result(&self, query: &str) -> String {
        let found = self.search_among(query, FOUND_AT_MOST, Definition::is_deferred);
        let Some(tools) = self.search_tools().filter(|_| !found.is_empty()) else {
            return "No tool matches. Search again with other words.".to_owned();
        };
        let mut lines = vec![format!(
            "Call any of these through `{}`:",
            tools.call.name()
        )];
        lines.extend(found.into_iter().map(|tool| {
            // A name that every provider takes, in case the model calls the tool directly.
            let (name, parameters) = (portable_name(tool.name()), tool.input().to_schema());
            json!({"name": name, "description": tool.description(), "parameters": parameters})
                .to_string()
        }));
        lines.join("\n")
    }
}
