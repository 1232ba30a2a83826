//! A tool: its definition, how its arguments are decoded, and the code that they go to.

use std::any::Any;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::Call;
use super::config::CallConfig;
use super::hook::InheritedHook;
use crate::decode::{Decoded, Input, Options};
use crate::issue::Invalid;
use crate::shape::{Shape, ShapeError};
use crate::tools::catalog::Definition;
use crate::tools::outcome::Outcome;

/// A boxed future that may borrow, as `Box::pin(async move { … })` makes it.
///
/// ```
/// let text = String::from("tea");
/// let length: contract_core::BoxFuture<'_, usize> = Box::pin(async { text.len() });
/// assert_eq!(pollster::block_on(length), 3);
/// ```
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Decoded arguments of any type, between their decoding and their run.
pub struct ErasedArgs {
    pub(crate) value: Box<dyn Any + Send>,
    /// Writes `value` as JSON. It gives `None` for a type whose wire form is not known.
    pub(crate) encode: fn(&dyn Any) -> Option<Value>,
}

/// What a tool's function gives when it is called.
pub enum Started<'a> {
    /// The outcome of a sync function.
    Done(Outcome),
    /// The future of an async function.
    Running(BoxFuture<'a, Outcome>),
}

pub(crate) type DecodeArgs =
    fn(&Shape, Input<'_>, &Options) -> Result<Decoded<ErasedArgs>, Invalid>;
pub(crate) type StartFn<C> =
    dyn for<'a> Fn(&'a C, ErasedArgs, &'a Call) -> Started<'a> + Send + Sync;

/// A [`Definition`] together with the function that runs it, in a context `C`.
///
/// | From | Use |
/// |---|---|
/// | a function's parameters | [`#[tool]`](macro@crate::tool) |
/// | an `async fn` that takes a contract | [`Tool::from_fn`] |
/// | an `async fn` and a runtime shape | [`Tool::from_json_fn`] |
/// | the same, with no need of the [`Call`] | [`Tool::new`] |
///
/// ```
/// use contract_core::Tool;
/// use contract_core::prelude::*;
///
/// /// Greet someone.
/// #[tool]
/// fn greet(name: String) -> String { format!("Hello, {name}!") }
///
/// let tool: Tool = greet_tool();
/// assert_eq!(tool.definition().description(), "Greet someone.");
/// ```
#[doc(alias("ToolRoute", "FunctionTool", "handler"))]
pub struct Tool<C: ?Sized = ()> {
    pub(crate) definition: Definition,
    pub(crate) start: Arc<StartFn<C>>,
    pub(crate) config: CallConfig,
    /// Hooks inherited from the toolsets that this tool was merged from.
    pub(crate) hooks: Vec<InheritedHook<C>>,
}

impl<C: ?Sized> Tool<C> {
    pub(crate) fn from_parts(
        definition: Definition,
        config: CallConfig,
        start: impl for<'a> Fn(&'a C, ErasedArgs, &'a Call) -> Started<'a> + Send + Sync + 'static,
    ) -> Self {
        Self {
            definition,
            start: Arc::new(start),
            config,
            hooks: Vec::new(),
        }
    }

    /// What the model is told.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// Gives the tool this long to run, in place of its toolset's [timeout](crate::Toolset::with_timeout).
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.config.timeout = Some(timeout);
        self
    }

    /// Changes what the model and the client are told: name, description, hints, icons, metadata.
    /// The input cannot be changed here. A new output shape is checked in addition to the
    /// function's return type.
    ///
    /// ```
    /// # use contract_core::prelude::*;
    /// /// Greet someone.
    /// #[tool]
    /// fn greet(name: String) -> String { format!("Hello, {name}!") }
    ///
    /// let tool = greet_tool::<()>().edit(|tool| tool.with_name("people.greet").with_title("Greet"));
    /// assert_eq!(tool.definition().name(), "people.greet");
    /// ```
    #[must_use]
    pub fn edit(mut self, change: impl FnOnce(Definition) -> Definition) -> Self {
        let (input, output) = (
            self.definition.input().clone(),
            self.definition.output().cloned(),
        );
        self.definition = change(self.definition).with_input(input);
        self.config.checks_output &=
            self.definition.output().map(Shape::id) == output.as_ref().map(Shape::id);
        self
    }

    /// Adds the rules of `shape` to one place in the input, such as the values that are allowed
    /// today. They are published and enforced, and the input never gets wider than it was.
    /// `pointer` is a JSON Pointer, with `*` for any item or entry.
    ///
    /// ```
    /// use contract_core::prelude::*;
    ///
    /// /// Count a table's rows.
    /// #[tool]
    /// fn count(table: String) -> usize { table.len() }
    ///
    /// let tables = Shape::enumeration(["orders", "users"]);
    /// let tools = Toolset::new().with(count_tool().narrow("/table", tables)?)?;
    /// let outcome = pollster::block_on(tools.call(&(), "count", r#"{"table": "order"}"#));
    /// assert!(outcome.text().contains(r#"Did you mean "orders"?"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the input has no such place, or no value there could satisfy `shape`.
    pub fn narrow(mut self, pointer: &str, shape: Shape) -> Result<Self, ShapeError> {
        let input = self.definition.input().narrowed(pointer, &shape)?;
        self.definition = self.definition.with_input(input);
        Ok(self)
    }
}

impl<C: ?Sized> Clone for Tool<C> {
    fn clone(&self) -> Self {
        Self {
            definition: self.definition.clone(),
            start: self.start.clone(),
            config: self.config.clone(),
            hooks: self.hooks.clone(),
        }
    }
}

impl<C: ?Sized> fmt::Debug for Tool<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool")
            .field(&self.definition.name())
            .finish()
    }
}
