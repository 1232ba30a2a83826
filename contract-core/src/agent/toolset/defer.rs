//! Deferred tools, and the answer to a model's search for them.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::agent::provider::ToolCall;
use crate::agent::request::in_namespace;
use crate::agent::search::{found_in, found_text};
use crate::tools::Tool;
use crate::tools::catalog::{Definition, portable_name};
use crate::tools::config::{ArgKind, CallConfig};
use crate::tools::dialect::Dialect;
use crate::tools::handler::Started;
use crate::tools::listing::{EntryWriter, ListingOptions, StrictBudget};
use crate::tools::outcome::Outcome;
use crate::tools::runtime::{decode_json, with_json};
use crate::tools::toolset::Toolset;

/// How many tools one search finds, as Anthropic's own search does.
const FOUND_AT_MOST: usize = 5;

/// The search tool, made on first use.
pub(crate) type SearchTool<C> = OnceLock<Box<Tool<C>>>;

/// Showing a model only the tools that it needs.
impl<C: ?Sized> Toolset<C> {
    /// Defers the tools that `pick` picks: a [request](Self::request) leaves them out of the model's
    /// prompt, and offers a search for them.
    ///
    /// Anthropic and OpenAI's Responses API search the tools themselves. For any other provider the
    /// request lists the tool `search_tools`, which [`answer_turn`](Self::answer_turn) answers, and
    /// [`Request::body`](crate::Request::body) adds what the conversation's searches have found.
    ///
    /// Deferring saves tokens and restricts nothing: a deferred tool runs whenever it is called.
    ///
    /// ```
    /// use contract_core::prelude::*;
    ///
    /// /// Water the garden.
    /// #[tool]
    /// fn water(minutes: u8) {}
    ///
    /// let tools: Toolset = Toolset::new().with(water_tool())?.defer(|_| true);
    /// let request = tools.request(Dialect::Ollama).build()?;
    /// assert_eq!(request.fields()["tools"][0]["function"]["name"], "search_tools");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    #[doc(alias("defer_loading", "tool_search"))]
    pub fn defer(mut self, mut pick: impl FnMut(&Definition) -> bool) -> Self {
        for tool in self.tools.iter_mut().filter(|tool| pick(&tool.definition)) {
            tool.definition = tool.definition.clone().deferred();
        }
        self.rebuild_catalog();
        self
    }

    /// The tool that answers a model's call: one of the set's, or the search tool.
    pub(crate) fn tool_for_model(&self, dialect: Dialect, asked: &ToolCall) -> Option<&Tool<C>> {
        match self.get(asked.name()) {
            _ if self.is_search(dialect, asked) => {
                let definition = self.catalog.search_tool()?;
                Some(
                    self.search_tool
                        .get_or_init(|| Box::new(self.new_search_tool(definition))),
                )
            }
            tool => tool.filter(|tool| dialect.is_mcp() || tool.definition.is_for_model()),
        }
    }

    fn is_search(&self, dialect: Dialect, asked: &ToolCall) -> bool {
        let search_tool = self.catalog.search_tool().filter(|_| !dialect.is_mcp());
        search_tool.is_some_and(|tool| asked.origin().is_search() || tool.name() == asked.name())
    }

    fn new_search_tool(&self, definition: &Definition) -> Tool<C> {
        let catalog = Arc::new(self.catalog.clone());
        let config = CallConfig::new(decode_json, ArgKind::Json);
        Tool::from_parts(definition.clone(), config, move |_, arguments, _| {
            with_json(arguments, |arguments| {
                let query = arguments["query"].as_str().unwrap_or_default();
                let found = catalog.search_among(query, FOUND_AT_MOST, Definition::is_deferred);
                // The names that every provider takes, since the model will use them.
                let names = found.iter().map(|tool| portable_name(tool.name()));
                Started::Done(Outcome::success(Value::from(found_text(names.collect()))))
            })
        })
    }

    /// [`Dialect::result`]. Where the provider defers tools, a search's result also reveals them.
    pub(crate) fn result_for_model(
        &self,
        dialect: Dialect,
        asked: &ToolCall,
        outcome: &Outcome,
    ) -> Value {
        let mut result = dialect.result(asked, outcome);
        let deferral = dialect
            .provider()
            .request
            .and_then(|request| request.deferral);
        if let Some(deferral) = deferral.filter(|_| self.is_search(dialect, asked)) {
            let text = outcome.output().and_then(|output| output.value().as_str());
            let mut writer = EntryWriter::new(
                dialect,
                ListingOptions::new(),
                StrictBudget::where_it_fits(),
            );
            let names = found_in(text.unwrap_or_default());
            let found = names.iter().filter_map(|name| self.catalog.get(name));
            let entries = Vec::from_iter(found.map(|tool| writer.write(tool).0.json().clone()));
            if !entries.is_empty() {
                (deferral.reveal)(
                    &mut result,
                    in_namespace(self.namespace_in(dialect), entries),
                );
            }
        }
        result
    }
}
