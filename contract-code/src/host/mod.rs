//! The host's side: the tools that a model sees, and the run of a script in a worker.

mod declarations;
mod log;
pub(crate) mod process;
mod report;
mod run;
mod search;

use std::sync::Arc;

use contract_core::__adapter::{Runner, RunnerScope};
use contract_core::{BoxFuture, Catalog, Definition, Hints, Outcome, Shape};
use serde_json::Value;

pub(crate) use self::declarations::Declarations;
pub(crate) use self::search::Search;
use crate::CodeMode;

const INSTRUCTIONS: &str = "Run a JavaScript or TypeScript script that calls tools. Use one script \
for as much of the task as you can: only what it returns and logs comes back to you.

Write the body of an async function: `const result = await tools.name({ key: value }); return result;`. \
A tool gives a plain value of its declared type, and `unknown` is usually text. An integer past 2^53 \
is a BigInt. A tool that fails throws an Error. There are `console` and `setTimeout`, but no imports, \
files or network, and no variable lasts until the next script.";

/// The tool `run_code`.
pub(crate) struct RunCode {
    mode: CodeMode,
    declarations: Declarations,
    /// The name of the search tool, if the declarations are too many to show.
    search: Option<String>,
}

impl RunCode {
    /// The tool, before it knows of any others.
    pub fn tool(mode: CodeMode, search: Option<String>) -> (Definition, Arc<dyn Runner>) {
        let runner = Self {
            mode,
            declarations: Declarations::default(),
            search,
        };
        let input = Shape::object([("code", Shape::string().describe("The script."))]);
        let logs = Shape::array(Shape::string());
        let definition = Definition::new("run_code", &runner.description(), input)
            .with_output(Shape::object([("value", Shape::unknown()), ("logs", logs)]))
            .with_hints(runner.hints());
        (definition, Arc::new(runner))
    }

    fn description(&self) -> String {
        match &self.search {
            None => format!("{INSTRUCTIONS}\n\n{}", self.declarations.text()),
            Some(search) => format!(
                "{INSTRUCTIONS}\n\nFirst call `{search}` for the declarations of the tools that you need.\n{}",
                self.declarations.topics()
            ),
        }
    }

    /// A script can do whatever one of its tools can.
    fn hints(&self) -> Hints {
        let all = || self.declarations.catalog.iter().map(Definition::hints);
        let mut hints = Hints::default();
        hints.read_only = Some(all().all(|tool| tool.read_only == Some(true)));
        hints.destructive = Some(all().any(|tool| tool.may_destroy()));
        hints.open_world = Some(all().any(|tool| tool.open_world != Some(false)));
        hints
    }
}

impl Runner for RunCode {
    fn for_tools(&self, mut own: Definition, tools: &Catalog) -> (Definition, Arc<dyn Runner>) {
        let new = Self {
            mode: self.mode.clone(),
            declarations: Declarations::of(tools, &own),
            search: self.search.clone(),
        };
        // What the user has edited stays as it is.
        let description = own.description();
        let description = description.replacen(&self.description(), &new.description(), 1);
        if own.hints() == self.hints() {
            own = own.with_hints(new.hints());
        }
        (own.with_description(&description), Arc::new(new))
    }

    fn run<'a>(&'a self, arguments: Value, scope: &'a dyn RunnerScope) -> BoxFuture<'a, Outcome> {
        Box::pin(async move {
            let source = arguments["code"].as_str().unwrap_or_default();
            run::run(&self.mode, &self.declarations, source, scope).await
        })
    }
}
