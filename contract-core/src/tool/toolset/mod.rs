//! A set of tools, and its settings.

mod answer;
mod edit;
mod read;
mod snapshot;
mod threads;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use self::answer::Concurrency;
use super::hook::{Hooks, UserHook};
use super::run::ArgsReader;
use super::{Call, Hook, Prepared, Tool};
use crate::catalog::{Catalog, CatalogError, Definition, Outcome};
use crate::decode::{Input, Options};
use crate::listing::Listing;
use crate::provider::Dialect;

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
pub struct Toolset<C: ?Sized = ()> {
    catalog: Catalog,
    tools: Vec<Tool<C>>,
    pub(super) hooks: Hooks<C>,
    pub(super) settings: ToolsetSettings,
}

#[derive(Clone, Default)]
pub(super) struct ToolsetSettings {
    pub options: Options,
    pub timeout: Option<Duration>,
    pub max_text: Option<usize>,
    reading: read::ReadSettings,
    concurrency: Concurrency,
}

impl<C: ?Sized> Toolset<C> {
    /// An empty set.
    pub fn new() -> Self {
        Self {
            catalog: Catalog::new(),
            tools: Vec::new(),
            hooks: Vec::new(),
            settings: ToolsetSettings::default(),
        }
    }

    /// Adds a tool at the end.
    ///
    /// # Errors
    /// If its name is taken, or its input is not an object.
    pub fn with(mut self, tool: Tool<C>) -> Result<Self, CatalogError> {
        self.catalog.add(tool.definition.clone())?;
        self.tools.push(tool);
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
        self.settings.options.lenient = true;
        self
    }

    /// Sets how every call is decoded, in place of what was set before.
    #[must_use]
    pub fn with_options(mut self, options: Options) -> Self {
        self.settings.options = options;
        self
    }

    /// Gives each tool that has no timeout of its own this long to run. The time of hooks does
    /// not count; that of [asking](Call::ask) does.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = Some(timeout);
        self
    }

    /// Caps the text that a model gets of a result or an error, with a note that says how much
    /// is missing. JSON stays valid JSON, and [`Output::value`](crate::Output::value) stays whole.
    #[must_use]
    pub fn with_max_text(mut self, max_bytes: usize) -> Self {
        self.settings.max_text = Some(max_bytes);
        self
    }

    /// The definitions.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The tool of that name, or of the name that a listing gave it instead.
    pub fn get(&self, name: &str) -> Option<&Tool<C>> {
        self.catalog.position(name).map(|index| &self.tools[index])
    }

    /// The tools as a provider takes them, with strict mode on for each that fits.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        self.catalog.listing(dialect)
    }

    /// The options that a call of this tool is decoded with.
    pub(super) fn options_of(&self, name: &str) -> Options {
        let of_set = &self.settings.options;
        self.get(name)
            .map_or_else(|| of_set.clone(), |tool| tool.config.options(of_set))
    }

    /// The most argument text that any of the tools takes.
    pub(super) fn max_bytes(&self) -> usize {
        let own = self
            .tools
            .iter()
            .filter_map(|tool| tool.config.inherited.options.as_ref());
        own.map(|options| options.max_bytes)
            .fold(self.settings.options.max_bytes, usize::max)
    }

    /// Decodes the arguments, text or a `Value`, and runs nothing.
    ///
    /// # Errors
    /// The outcome to send back, if there is no such tool or the arguments are refused. Hooks do
    /// not see it, as they would in [`call`](Self::call).
    pub fn prepare<'a>(
        &self,
        name: &str,
        arguments: impl Into<Input<'a>>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        self.prepare_for(ArgsReader::Caller, name, arguments.into())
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
            hooks: self.hooks.clone(),
            settings: self.settings.clone(),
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
