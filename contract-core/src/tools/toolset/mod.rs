//! A set of tools, and its settings.

mod edit;
#[cfg(feature = "import")]
mod forward;
mod instructions;
mod policy;
mod prepare;
mod threads;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::policy::{Exclusions, MergedSet};
pub(crate) use self::prepare::ArgsReader;
use super::config::CallSettings;
use super::hook::{Hooks, UserHook};
use super::{Call, Hook, Tool};
#[cfg(feature = "agent")]
use crate::agent::toolset::{Concurrency, ReadSettings, SearchTool};
use crate::decode::{Input, Lookalikes, Options};
use crate::tools::catalog::{Catalog, CatalogError, Definition};
use crate::tools::dialect::Dialect;
use crate::tools::listing::Listing;
use crate::tools::outcome::Outcome;

/// Tools in a stable order, called by name with a shared context `C`.
///
/// It is `Send + Sync`, takes any number of calls at once, and needs no particular executor.
/// A sync tool runs on the task that awaits the call, unless the set is [`off_thread`](Self::off_thread).
///
/// ```
/// use contract_core::prelude::*;
///
/// /// Add two numbers.
/// #[tool(read_only)]
/// fn add(a: i64, #[contract(default = 1)] b: i64) -> i64 {
///     a.saturating_add(b)
/// }
///
/// # pollster::block_on(async {
/// let tools = Toolset::new().with(add_tool())?;
/// let outcome = tools.call(&(), "add", r#"{"a": 2}"#).await;
/// assert_eq!(outcome.text(), "3");
/// # Ok::<(), contract_core::CatalogError>(()) }).unwrap();
/// ```
#[doc(alias("ToolRouter", "ToolSet", "registry"))]
pub struct Toolset<C: ?Sized = ()> {
    pub(crate) catalog: Catalog,
    pub(crate) tools: Vec<Tool<C>>,
    /// Holds a copy of the catalog, so it is reset whenever the catalog changes.
    #[cfg(feature = "agent")]
    pub(crate) search_tool: SearchTool<C>,
    pub(crate) hooks: Hooks<C>,
    pub(crate) settings: ToolsetSettings,
    merged: Vec<MergedSet<C>>,
}

#[derive(Clone, Default)]
pub(crate) struct ToolsetSettings {
    pub calls: CallSettings,
    #[cfg(feature = "agent")]
    pub reading: ReadSettings,
    #[cfg(feature = "agent")]
    pub concurrency: Concurrency,
    /// Why each unreadable tool of a forwarded listing was left out.
    left_out: Vec<CatalogError>,
    exclusions: Exclusions,
}

impl<C: ?Sized> Toolset<C> {
    /// An empty set.
    pub fn new() -> Self {
        Self {
            catalog: Catalog::new(),
            tools: Vec::new(),
            #[cfg(feature = "agent")]
            search_tool: OnceLock::new(),
            hooks: Vec::new(),
            settings: ToolsetSettings::default(),
            merged: Vec::new(),
        }
    }

    /// A set of these tools, in their order.
    ///
    /// ```
    /// use contract_core::prelude::*;
    ///
    /// /// Start the pump.
    /// #[tool]
    /// fn start() {}
    ///
    /// /// Stop the pump.
    /// #[tool]
    /// fn stop() {}
    ///
    /// let tools: Toolset = Toolset::from_tools([start_tool(), stop_tool()])?;
    /// assert!(tools.get("stop").is_some());
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If two tools have one name, or an input is not an object.
    #[doc(alias("from_iter", "collect"))]
    pub fn from_tools(tools: impl IntoIterator<Item = Tool<C>>) -> Result<Self, CatalogError> {
        tools.into_iter().try_fold(Self::new(), Self::with)
    }

    /// Adds a tool at the end.
    ///
    /// # Errors
    /// If its name is taken, or its input is not an object.
    pub fn with(mut self, tool: Tool<C>) -> Result<Self, CatalogError> {
        self.catalog.add(tool.definition.clone())?;
        self.tools.push(tool);
        #[cfg(feature = "agent")]
        self.search_tool.take();
        Ok(self)
    }

    /// Adds a hook around every call, to the tools that come later too.
    #[must_use]
    pub fn with_hook(mut self, hook: impl Hook<C>) -> Self {
        self.hooks.push(Arc::new(UserHook(hook)));
        self
    }

    /// Allows every repair in every call.
    #[must_use]
    pub fn lenient(mut self) -> Self {
        self.settings.calls.options.lenient = true;
        self
    }

    /// Refuses [keys that are nearly right](Options::refuse_lookalikes), which is the default. This
    /// also holds for merged toolsets that allow them.
    #[must_use]
    pub fn refuse_lookalikes(self) -> Self {
        self.with_options(Options::default().refuse_lookalikes())
    }

    /// Lets [keys that are nearly right](Options::allow_lookalikes) pass like any other unknown
    /// key, also for the tools that were merged in so far.
    #[must_use]
    pub fn allow_lookalikes(self) -> Self {
        self.with_options(Options::default().allow_lookalikes())
    }

    /// Adds `options` to how every call is decoded. What they do not set stays as it is, so setting
    /// a limit undoes neither [`lenient`](Self::lenient) nor another limit.
    #[must_use]
    #[expect(clippy::needless_pass_by_value, reason = "callers build it in place")]
    pub fn with_options(mut self, options: Options) -> Self {
        self.settings.calls.options = options.over(&self.settings.calls.options);
        if options.lookalikes == Some(Lookalikes::Allowed) {
            for tool in &mut self.tools {
                tool.config.inherited.options.lookalikes = options.lookalikes;
            }
        }
        self
    }

    /// Gives each tool that has no timeout of its own this long to run. Time spent in hooks does
    /// not count, and time spent [asking the person](Call::ask) does.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.settings.calls.timeout = Some(timeout);
        self
    }

    /// Sets how long a tool that waits on [`Call::cancelled`] may clean up after a cancellation or
    /// a timeout, before it is dropped. The default is two seconds.
    #[must_use]
    pub fn with_grace(mut self, grace: Duration) -> Self {
        self.settings.calls.grace = Some(grace);
        self
    }

    /// Passes on an output that breaks its contract, where by default it is withheld. The outcome
    /// is a success, and [`Outcome::output_issues`] says what is wrong.
    #[must_use]
    pub fn pass_invalid_output(mut self) -> Self {
        self.settings.calls.passes_invalid_output = true;
        self
    }

    /// Caps the text that a model gets of a result or an error, with a note that says how much
    /// is missing. A text keeps both ends. JSON stays valid JSON, with its largest values shortened
    /// first. [`Output::value`](crate::Output::value) stays whole.
    #[must_use]
    pub fn with_max_text(mut self, max_bytes: usize) -> Self {
        self.settings.calls.max_text = Some(max_bytes);
        self
    }

    /// Believes what the other servers' tools that are in this set so far say of themselves.
    ///
    /// Until then [`Definition::hints`] leaves out their `readOnlyHint` and the like, so that a
    /// server cannot talk its way past an approval rule, a filter or a hook.
    #[must_use]
    pub fn trust_hints(mut self) -> Self {
        for tool in &mut self.tools {
            tool.definition.has_untrusted_hints = false;
        }
        self.rebuild_catalog();
        self
    }

    /// The definitions.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The tool with this name. A name that a listing substituted for a provider works too.
    pub fn get(&self, name: &str) -> Option<&Tool<C>> {
        self.catalog.position(name).map(|index| &self.tools[index])
    }

    /// The tools as every model of a provider takes them. As in a request, a search stands in for
    /// the deferred ones. MCP clients get them all.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        #[cfg(feature = "agent")]
        if let Some(listing) = self.catalog.listing_with_search(dialect) {
            return listing;
        }
        self.catalog.listing(dialect)
    }

    /// The options that a call of this tool is decoded with.
    pub(crate) fn options_of(&self, name: &str) -> Options {
        let settings = &self.settings.calls;
        let of_tool = self.get(name).map(|tool| tool.config.options(settings));
        of_tool.unwrap_or_else(|| settings.options.clone())
    }

    /// The most argument text that any of the tools takes.
    pub(crate) fn max_bytes(&self) -> usize {
        let settings = &self.settings.calls;
        let of_tools = self.tools.iter().map(|tool| tool.config.options(settings));
        of_tools
            .map(|options| options.max_bytes)
            .fold(settings.options.max_bytes, usize::max)
    }

    /// Decodes the arguments, text or a `Value`, runs the tool and checks its output.
    pub async fn call<'a>(
        &self,
        context: &C,
        name: &str,
        arguments: impl Into<Input<'a>>,
    ) -> Outcome {
        let prepared = self.prepare_for(ArgsReader::HooksOnly, name, arguments.into());
        self.finish(context, name, prepared, None).await
    }

    /// [`call`](Self::call), with a [`Call`] to cancel it by or to reach a person through.
    pub async fn call_with<'a>(
        &self,
        context: &C,
        name: &str,
        arguments: impl Into<Input<'a>>,
        call: &Call,
    ) -> Outcome {
        let prepared = self.prepare_for(ArgsReader::HooksOnly, name, arguments.into());
        self.finish(context, name, prepared, Some(call)).await
    }
}

impl<C: ?Sized> Default for Toolset<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: ?Sized> Clone for Toolset<C> {
    fn clone(&self) -> Self {
        Self {
            catalog: self.catalog.clone(),
            tools: self.tools.clone(),
            #[cfg(feature = "agent")]
            search_tool: self.search_tool.clone(),
            hooks: self.hooks.clone(),
            settings: self.settings.clone(),
            merged: self.merged.clone(),
        }
    }
}

impl<C: ?Sized> fmt::Debug for Toolset<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.catalog.iter().map(Definition::name))
            .finish()
    }
}
