//! Tools that are made while the program runs.

use std::fmt::Display;

use serde_json::Value;

use super::config::{ArgKind, CallConfig};
use super::from_fn::ToolFn;
use super::handler::{ErasedArgs, Started};
use super::returned::{error_outcome, stored_error};
use super::typed::{mismatched_arguments, running};
use super::{Call, Tool};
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
        E: Display + 'static,
    {
        Self::from_json_start(definition, move |context, arguments, _| {
            let work = run(context, arguments);
            running(async {
                work.await
                    .map_or_else(|error| error_outcome(&error), Outcome::success)
            })
        })
    }

    fn from_json_start(
        definition: Definition,
        start: impl for<'a> Fn(&'a C, Value, &'a Call) -> Started<'a> + Send + Sync + 'static,
    ) -> Self {
        let config = CallConfig::new(decode_json, ArgKind::Json);
        Self::from_parts(definition, config, move |context, args, call| {
            with_json(args, |arguments| start(context, arguments, call))
        })
    }
}

impl<C: ?Sized + 'static> Tool<C> {
    /// A tool from an `async fn(&C, Value, &Call)`, for a contract that is known only at run time.
    /// What the function returns is checked against the definition's output.
    ///
    /// ```
    /// use contract_core::{Call, Definition, Shape, Tool};
    /// use serde_json::Value;
    ///
    /// async fn echo(_: &(), arguments: Value, _: &Call) -> Result<Value, String> {
    ///     Ok(arguments["text"].clone())
    /// }
    ///
    /// let definition = Definition::new("echo", "Say it back.", Shape::object([("text", Shape::string())]));
    /// let echo = Tool::from_json_fn(definition, echo);
    /// ```
    pub fn from_json_fn<R, E>(
        definition: Definition,
        run: impl for<'a> ToolFn<'a, C, Value, Result<R, E>>,
    ) -> Self
    where
        R: Into<Reply<Value>> + 'static,
        E: Display + Send + Sync + 'static,
    {
        Self::from_json_start(definition, move |context, arguments, call| {
            let work = run.start(context, arguments, call);
            running(async {
                work.await
                    .map_or_else(|error| stored_error(error, call), Outcome::success)
            })
        })
    }
}
