//! The tool with which a model gets declarations, when they are too many for a description.

use std::sync::Arc;

use contract_core::__adapter::{Runner, RunnerScope};
use contract_core::{BoxFuture, Catalog, Definition, Hints, Outcome, Shape};
use serde_json::Value;

use super::declarations::{Declarations, typescript};

const MAX_FOUND: usize = 8;
const DESCRIPTION: &str = "Find tools for `run_code`. Gives the TypeScript declarations of those that fit best. \
They can be called only from a script.";

pub(crate) struct Search(Declarations);

impl Search {
    pub fn tool(name: &str) -> (Definition, Arc<dyn Runner>) {
        let query =
            Shape::string().describe("A few keywords for what the tool should do, or its name.");
        let mut hints = Hints::default();
        (hints.read_only, hints.open_world) = (Some(true), Some(false));
        let definition = Definition::new(name, DESCRIPTION, Shape::object([("query", query)]))
            .with_output(Shape::string())
            .with_hints(hints);
        (definition, Arc::new(Self(Declarations::default())))
    }

    fn answer(&self, query: &str) -> String {
        let mut found = Catalog::new();
        for tool in self.0.catalog.search(query, MAX_FOUND) {
            // This cannot fail: the tools come from one catalog.
            let _ = found.add(tool.clone());
        }
        if found.iter().len() == 0 {
            let topics = self.0.topics();
            return format!("No tool matches. Search again with other words.\n{topics}");
        }
        typescript(&found)
    }
}

impl Runner for Search {
    fn for_tools(&self, own: Definition, tools: &Catalog) -> (Definition, Arc<dyn Runner>) {
        let declarations = Declarations::of(tools, &own);
        (own, Arc::new(Self(declarations)))
    }

    fn run<'a>(&'a self, arguments: Value, _: &'a dyn RunnerScope) -> BoxFuture<'a, Outcome> {
        let answer = self.answer(arguments["query"].as_str().unwrap_or_default());
        Box::pin(async { Outcome::success(Value::from(answer)) })
    }
}
