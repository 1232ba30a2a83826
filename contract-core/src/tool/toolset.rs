use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::Tool;
use super::handler::Runner;
use crate::catalog::{Catalog, CatalogError, Outcome};
use crate::decode::{Input, Options};
use crate::dialect::{Dialect, Listing, ResponseError};

/// Tools in a stable order, called by name with a shared context `C`.
///
/// It is `Send + Sync`, takes any number of calls at once, and needs no particular executor.
/// A sync tool runs on the task that awaits the call.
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
/// # async fn example() -> Result<(), contract_core::CatalogError> {
/// let tools = Toolset::new().with(add_tool())?;
/// let outcome = tools.call(&(), "add", r#"{"a": 2}"#).await;
/// assert_eq!(outcome.text(), "3");
/// # Ok(()) }
/// ```
pub struct Toolset<C: ?Sized = ()> {
    catalog: Catalog,
    runners: Vec<Runner<C>>,
    options: Options,
}

impl<C: ?Sized> Toolset<C> {
    /// An empty set.
    pub fn new() -> Self {
        Self {
            catalog: Catalog::new(),
            runners: Vec::new(),
            options: Options::default(),
        }
    }

    /// Adds a tool at the end.
    ///
    /// # Errors
    /// If its name is taken, or its input is not an object.
    pub fn with(mut self, tool: Tool<C>) -> Result<Self, CatalogError> {
        self.catalog.add(tool.definition)?;
        self.runners.push(tool.runner);
        Ok(self)
    }

    /// Adds the tools of `other`, each named `{prefix}_{name}`, or as before if `prefix` is empty.
    /// They keep the options that `other` was given.
    ///
    /// # Errors
    /// If a name is taken.
    pub fn merge(self, prefix: &str, other: Self) -> Result<Self, CatalogError> {
        let options = Some(other.options).filter(|options| *options != Options::default());
        other.catalog.iter().cloned().zip(other.runners).try_fold(
            self,
            |all, (mut definition, mut runner)| {
                if !prefix.is_empty() {
                    definition.name = format!("{prefix}_{}", definition.name);
                }
                runner.lenient |= options.as_ref().is_some_and(|options| options.lenient);
                runner.options = runner.options.or(options.clone());
                all.with(Tool { definition, runner })
            },
        )
    }

    /// The same tools for a larger context, of which `part` picks theirs.
    pub fn within<D: ?Sized + 'static>(self, part: fn(&D) -> &C) -> Toolset<D>
    where
        C: 'static,
    {
        let lift = |Runner {
                        handler,
                        lenient,
                        options,
                    }: Runner<C>| Runner::<D> {
            handler: Arc::new(move |context, arguments, options| {
                handler(part(context), arguments, options)
            }),
            lenient,
            options,
        };
        Toolset {
            catalog: self.catalog,
            runners: self.runners.into_iter().map(lift).collect(),
            options: self.options,
        }
    }

    /// Allows every repair in every call.
    #[must_use]
    pub fn lenient(mut self) -> Self {
        self.options.lenient = true;
        self
    }

    /// Sets how every call is decoded, in place of what was set before.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The definitions.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The tools as a provider takes them, with strict mode on for each that fits.
    pub fn listing(&self, dialect: Dialect) -> Listing {
        self.catalog.listing(dialect)
    }

    /// The options that a call of this tool is decoded with.
    pub(crate) fn options_of(&self, name: &str) -> Options {
        let runner = self
            .catalog
            .position(name)
            .map(|index| &self.runners[index]);
        runner.map_or_else(
            || self.options.clone(),
            |runner| runner.options(&self.options),
        )
    }

    /// Decodes the arguments, text or a `Value`, runs the tool and checks its output.
    pub async fn call<'a>(
        &self,
        context: &C,
        name: &str,
        arguments: impl Into<Input<'a>>,
    ) -> Outcome {
        let call = self.dispatch(context, name, arguments.into());
        #[cfg(feature = "tracing")]
        let call = traced(name, call);
        call.await
    }

    async fn dispatch(&self, context: &C, name: &str, arguments: Input<'_>) -> Outcome {
        let Some((index, definition)) = self.catalog.position(name).zip(self.catalog.get(name))
        else {
            let suggestion = self.catalog.suggest(name).map(str::to_owned);
            return Outcome::UnknownTool {
                name: name.to_owned(),
                suggestion,
            };
        };
        let mut outcome = self.runners[index]
            .run(context, arguments, &self.options)
            .await;
        if let Outcome::Success { output, .. } = &mut outcome {
            output.form = definition.form;
        }
        outcome
    }

    /// Runs the tool calls of a provider's response, one after another, and gives the messages
    /// to append to the conversation: none if the model called no tool.
    ///
    /// # Errors
    /// If `response` is not one of that provider's.
    pub async fn answer(
        &self,
        context: &C,
        dialect: Dialect,
        response: &Value,
    ) -> Result<Vec<Value>, ResponseError> {
        let mut results = Vec::new();
        for call in dialect.calls(response)? {
            let outcome = self.call(context, call.name(), call.arguments()).await;
            results.push(dialect.result(&call, &outcome));
        }
        Ok(dialect.messages(results))
    }
}

/// Arguments and outputs stay out of the span, as they may hold secrets.
#[cfg(feature = "tracing")]
async fn traced(name: &str, call: impl Future<Output = Outcome>) -> Outcome {
    use tracing::field::Empty;
    let span = tracing::info_span!(
        "tool_call",
        tool = crate::issue::printable(name, 128),
        outcome = Empty,
        repairs = Empty,
        issues = Empty
    );
    let outcome = tracing::Instrument::instrument(call, span.clone()).await;
    span.record("outcome", outcome.as_str());
    match &outcome {
        Outcome::Success { repairs, .. } => span.record("repairs", repairs.len()),
        Outcome::InvalidArguments(invalid) | Outcome::InvalidOutput(invalid) => {
            span.record("issues", invalid.issues().len() + invalid.omitted())
        }
        _ => &span,
    };
    outcome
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
            runners: self.runners.clone(),
            options: self.options.clone(),
        }
    }
}

impl<C: ?Sized> fmt::Debug for Toolset<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.catalog.iter().map(crate::catalog::Definition::name))
            .finish()
    }
}
