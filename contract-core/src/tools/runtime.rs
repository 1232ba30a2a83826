//! Tools that are made while the program runs.

use std::fmt::Display;

use serde_json::Value;

use super::config::{ArgKind, CallConfig};
use super::handler::{ErasedArgs, Started};
use super::returned::{stored_error, tool_error};
use super::typed::{ArgStorage, ToolInput, mismatched_arguments, running};
use super::{Call, Returned, Running, Tool};
use crate::Contract;
use crate::decode::{Decoded, Input, Options};
use crate::issue::Invalid;
use crate::shape::Shape;
use crate::tools::catalog::Definition;
use crate::tools::content::Reply;
use crate::tools::outcome::Outcome;

pub(crate) fn decode_json(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
) -> Result<Decoded<ErasedArgs>, Invalid> {
    Ok(shape.decode_with(input, options)?.map(ErasedArgs::json))
}

impl ErasedArgs {
    pub(crate) fn json(arguments: Value) -> Self {
        Self {
            value: Box::new(arguments),
            encode: |value| value.downcast_ref().cloned(),
        }
    }
}

/// Starts a function with the `Value` inside `args`.
pub(crate) fn with_json<'a>(
    args: ErasedArgs,
    start: impl FnOnce(Value) -> Started<'a>,
) -> Started<'a> {
    match args.value.downcast() {
        Ok(arguments) => start(*arguments),
        Err(_) => Started::Done(Outcome::InvalidArguments(mismatched_arguments())),
    }
}

impl<C: ?Sized> Tool<C> {
    /// A tool whose contract is known only at run time. `run` gets the decoded arguments, and
    /// what it returns is checked against the definition's output.
    ///
    /// ```
    /// use contract_core::{Definition, Shape, Tool, Toolset};
    ///
    /// let input = Shape::object([("text", Shape::string())]);
    /// let echo = Tool::new(Definition::new("echo", "Say it back.", input), |_: &(), arguments| async move {
    ///     Ok::<_, String>(arguments["text"].clone())
    /// });
    /// let tools = Toolset::new().with(echo)?;
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    pub fn new<F, E>(
        definition: Definition,
        run: impl Fn(&C, Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, E>> + Send + 'static,
        E: Display,
    {
        let config = CallConfig {
            takes_call: false,
            ..CallConfig::new(decode_json, ArgKind::Json)
        };
        Self::from_parts(definition, config, move |context, args, _| {
            with_json(args, |arguments| {
                let work = run(context, arguments);
                running(async {
                    work.await
                        .map_or_else(|error| tool_error(&error), Outcome::success)
                })
            })
        })
    }

    /// As [`new`](Self::new), for a function that borrows its context while it waits, needs the
    /// [`Call`], or returns a [`Reply`]. For an `async fn`, use [`from_json_fn`](Self::from_json_fn).
    ///
    /// ```
    /// use contract_core::{Definition, Shape, Tool};
    /// use serde_json::Value;
    ///
    /// let definition = Definition::new("greet", "Greet someone.", Shape::object([("name", Shape::string())]));
    /// let greet = Tool::dynamic(definition, |greeting: &String, arguments, call| {
    ///     Box::pin(async move {
    ///         call.progress(1.0, None, "greeting").await;
    ///         Ok::<_, String>(Value::from(format!("{greeting}, {}!", arguments["name"])))
    ///     })
    /// });
    /// ```
    pub fn dynamic<R, E>(
        definition: Definition,
        run: impl for<'a> Fn(&'a C, Value, &'a Call) -> Running<'a, Result<R, E>>
        + Send
        + Sync
        + 'static,
    ) -> Self
    where
        R: Into<Reply<Value>> + 'static,
        E: Display + Send + Sync + 'static,
    {
        Self::from_parts(
            definition,
            CallConfig::new(decode_json, ArgKind::Json),
            move |context, args, call| {
                with_json(args, |arguments| {
                    let work = run(context, arguments, call);
                    running(async {
                        work.await
                            .map_or_else(|error| stored_error(error, call), Outcome::success)
                    })
                })
            },
        )
    }

    /// A tool from a closure, whose input and output are contracts as a `#[tool]` function's are.
    /// For an `async fn`, use [`from_fn`](Self::from_fn).
    ///
    /// ```
    /// use contract_core::{Contract, Tool, Toolset};
    ///
    /// #[derive(Contract)]
    /// struct Scale { number: f64 }
    ///
    /// let factor = 2.5;
    /// let scale = Tool::typed("scale", "Scale a number.", move |_: &(), input: Scale, _call| {
    ///     Box::pin(async move { Ok::<_, String>(input.number * factor) })
    /// });
    /// let tools = Toolset::new().with(scale)?;
    /// assert_eq!(pollster::block_on(tools.call(&(), "scale", r#"{"number": 3}"#)).text(), "7.5");
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    pub fn typed<T, R, E>(
        name: &str,
        description: &str,
        run: impl for<'a> Fn(&'a C, T, &'a Call) -> Running<'a, Result<R, E>> + Send + Sync + 'static,
    ) -> Self
    where
        T: Contract + Send + 'static,
        R: Returned + 'static,
        E: Display + Send + Sync + 'static,
    {
        Self::from_typed_start(
            name,
            description,
            R::__shape(),
            move |context, input, call| {
                let work = run(context, input, call);
                running(async {
                    work.await
                        .map_or_else(|error| stored_error(error, call), R::__outcome)
                })
            },
        )
    }

    pub(crate) fn from_typed_start<T: Contract + Send + 'static>(
        name: &str,
        description: &str,
        output: Option<&Shape>,
        start: impl for<'a> Fn(&'a C, T, &'a Call) -> Started<'a> + Send + Sync + 'static,
    ) -> Self {
        let definition = Definition::new(name, description, T::input_shape().clone());
        let definition = output
            .into_iter()
            .cloned()
            .fold(definition, Definition::with_output);
        let config = CallConfig::new(
            |shape, input, options| T::decode_erased(ArgStorage::DECODED, shape, input, options),
            ArgKind::Typed,
        );
        Self::from_parts(
            definition,
            config,
            move |context, args, call| match T::restore(ArgStorage::DECODED, args) {
                Ok(input) => start(context, input, call),
                Err(invalid) => Started::Done(Outcome::InvalidArguments(invalid)),
            },
        )
    }
}
