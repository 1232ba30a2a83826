//! Deferred tools, and the answer to a model's search for them.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::agent::provider::ToolCall;
use crate::agent::search::SearchTools;
use crate::decode::Input;
use crate::tools::catalog::Definition;
use crate::tools::config::{ArgKind, CallConfig};
use crate::tools::dialect::Dialect;
use crate::tools::handler::Started;
use crate::tools::outcome::Outcome;
use crate::tools::runtime::{decode_json, with_json};
use crate::tools::toolset::{ArgsReader, Toolset};
use crate::tools::{Prepared, Tool};

const UNREADABLE_CALL: &str = "Nothing ran. Send valid JSON with just the `name` of a tool that \
    was found, and its `arguments`.";

/// The tools that search for deferred tools and call them, made on first use.
pub(crate) type SearchTool<C> = OnceLock<Box<[Tool<C>; 2]>>;

/// Showing a model only the tools that it needs.
impl<C: ?Sized> Toolset<C> {
    /// Defers the tools that `pick` picks: a [request](Self::request) leaves them out of the model's
    /// prompt, and offers a search for them.
    ///
    /// Anthropic and OpenAI's Responses API search the tools themselves. For any other provider the
    /// request lists `search_tools`, whose result has the definitions of the five best matches, and
    /// `call_tool`, through which the model calls one. A [`Turn`](crate::Turn) has such a call under
    /// the real tool's name, with that tool's arguments.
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

    /// The tool that answers a model's call: one of the set's, or one of the search tools.
    pub(crate) fn tool_for_model(&self, dialect: Dialect, asked: &ToolCall) -> Option<&Tool<C>> {
        if dialect.is_mcp() {
            return self.get_direct(asked.name());
        }
        self.get_for_model(asked.name())
    }

    fn get_for_model(&self, name: &str) -> Option<&Tool<C>> {
        if let Some(tool) = self.get(name) {
            return tool.definition.is_for_model().then_some(tool);
        }
        let definitions = self.catalog.search_tools()?;
        let tools = self
            .search_tool
            .get_or_init(|| Box::new(self.new_search_tools(definitions)));
        tools.iter().find(|tool| tool.definition.name() == name)
    }

    /// Prepares a call whose name is none of the set's own, and so may be a search tool's.
    pub(crate) fn prepare_unknown(
        &self,
        reader: ArgsReader,
        name: &str,
        input: Input<'_>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        let inner = self.catalog.inner_call(name, input);
        let (name, input) = match &inner {
            Some((name, arguments)) => (name.as_str(), arguments.as_input()),
            None => (name, input),
        };
        self.prepare_tool(reader, self.get_for_model(name), name, input)
    }

    fn new_search_tools(&self, definitions: &SearchTools) -> [Tool<C>; 2] {
        let catalog = Arc::new(self.catalog.clone());
        let config = CallConfig {
            // Of half a definition, a model can make no call.
            is_uncapped: true,
            ..CallConfig::new(decode_json, ArgKind::Json)
        };
        let search = Tool::from_parts(
            definitions.search.clone(),
            config.clone(),
            move |_, arguments, _| {
                with_json(arguments, |arguments| {
                    let found =
                        catalog.search_result(arguments["query"].as_str().unwrap_or_default());
                    Started::Done(Outcome::success(Value::from(found)))
                })
            },
        );
        // A call that can be read has become a call of the tool that it names.
        let call = Tool::from_parts(definitions.call.clone(), config, |_, _, _| {
            Started::Done(Outcome::ToolError(UNREADABLE_CALL.to_owned()))
        });
        [search, call]
    }
}
