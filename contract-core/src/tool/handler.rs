//! A tool: its definition, how its arguments are decoded, and the code that they go to.

use std::any::Any;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::Call;
use super::hook::InheritedHook;
use crate::catalog::{Definition, Outcome};
use crate::decode::{Decoded, Input, Options};
use crate::issue::Invalid;
use crate::shape::{Shape, ShapeError};

/// A boxed future that may borrow, as `Box::pin(async move { … })` makes it.
pub type Running<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Decoded arguments of any type, between their decoding and their run.
pub struct ErasedArgs {
    pub(super) value: Box<dyn Any + Send>,
    /// The value as JSON, if its type can say.
    pub(super) encode: fn(&dyn Any) -> Option<Value>,
}

/// What calling a tool's function gives at once.
pub enum Started<'a> {
    /// The function is sync.
    Done(Outcome),
    /// The function is async.
    Running(Running<'a, Outcome>),
}

pub(super) type DecodeFn = fn(&Shape, Input<'_>, &Options) -> Result<Decoded<ErasedArgs>, Invalid>;
pub(super) type StartFn<C> =
    dyn for<'a> Fn(&'a C, ErasedArgs, &'a Call) -> Started<'a> + Send + Sync;

/// A definition with the code that runs it, in a context `C`.
///
/// [`#[tool]`](macro@crate::tool) makes one from a function. [`Tool::typed`] makes one from a
/// closure, and [`Tool::new`] and [`Tool::dynamic`] from a runtime shape.
pub struct Tool<C: ?Sized = ()> {
    pub(super) definition: Definition,
    pub(super) start: Arc<StartFn<C>>,
    pub(super) config: CallConfig,
    /// Those of the sets that it was merged from.
    pub(super) hooks: Vec<InheritedHook<C>>,
}

/// How a tool is called, whatever its context.
#[derive(Clone)]
pub(super) struct CallConfig {
    pub decode: DecodeFn,
    pub arguments: ArgKind,
    pub is_sync: bool,
    pub takes_call: bool,
    /// The function checks its output against the definition's itself.
    pub checks_output: bool,
    pub lenient: bool,
    pub timeout: Option<Duration>,
    pub inherited: InheritedSettings,
}

/// The settings of the sets that a tool was merged from.
#[derive(Clone, Default)]
pub(super) struct InheritedSettings {
    pub lenient: bool,
    pub options: Option<Options>,
    pub timeout: Option<Duration>,
    pub max_text: Option<usize>,
}

impl InheritedSettings {
    /// Adds those of a set further out.
    pub fn extend(&mut self, outer: &Self) {
        self.lenient |= outer.lenient;
        self.options = self.options.take().or_else(|| outer.options.clone());
        self.timeout = self.timeout.or(outer.timeout);
        self.max_text = self.max_text.into_iter().chain(outer.max_text).min();
    }
}

/// What the function takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArgKind {
    Typed,
    Json,
}

impl CallConfig {
    pub fn new(decode: DecodeFn, arguments: ArgKind) -> Self {
        Self {
            decode,
            arguments,
            is_sync: false,
            takes_call: true,
            checks_output: arguments == ArgKind::Typed,
            lenient: false,
            timeout: None,
            inherited: InheritedSettings::default(),
        }
    }

    pub fn options(&self, of_set: &Options) -> Options {
        Options {
            lenient: self.lenient || self.inherited.lenient || of_set.lenient,
            ..self.inherited.options.as_ref().unwrap_or(of_set).clone()
        }
    }
}

impl<C: ?Sized> Tool<C> {
    pub(super) fn from_parts(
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

    /// Whether it is a plain `fn`, which keeps the thread that awaits it busy until it returns.
    pub fn is_sync(&self) -> bool {
        self.config.is_sync
    }

    /// Gives it this long to run, in place of its toolset's [timeout](crate::Toolset::with_timeout).
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.config.timeout = Some(timeout);
        self
    }

    /// Changes what the model and the client are told: name, description, hints, icons, metadata.
    /// The input stays the function's, and another output is checked beside the function's own.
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
