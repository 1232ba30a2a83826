use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use serde_json::Value;

use crate::catalog::{Definition, Form, Outcome, Output};
use crate::decode::{Input, Options};
use crate::issue::{Invalid, Repair};

pub type Call<'a> = Pin<Box<dyn Future<Output = Outcome> + Send + 'a>>;
pub(super) type Handler<C> =
    dyn for<'a> Fn(&'a C, Input<'a>, &'a Options) -> Call<'a> + Send + Sync;

/// A definition with the code that runs it, in a context `C`.
///
/// [`#[tool]`](macro@crate::tool) makes one from a function, and [`Tool::new`] from a runtime shape.
pub struct Tool<C: ?Sized = ()> {
    pub(super) definition: Definition,
    pub(super) runner: Runner<C>,
}

pub(super) struct Runner<C: ?Sized> {
    pub handler: Arc<Handler<C>>,
    pub lenient: bool,
    /// The limits of the toolset that it was merged from, if that had its own.
    pub options: Option<Options>,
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
        E: fmt::Display,
    {
        let (input, output) = (definition.input().clone(), definition.output().cloned());
        Self::from_handler(definition, move |context, arguments, options| {
            let decoded = input.decode_with(arguments, options);
            let started = decoded.map(|decoded| (run(context, decoded.value), decoded.repairs));
            let output = output.clone();
            Box::pin(async move {
                let (running, repairs) = match started {
                    Ok(started) => started,
                    Err(invalid) => return Outcome::InvalidArguments(invalid),
                };
                match running.await {
                    Ok(value) => success(
                        output
                            .map_or(Ok(()), |shape| shape.check_output(&value))
                            .map(|()| value),
                        repairs,
                    ),
                    Err(error) => tool_error(&error),
                }
            })
        })
    }

    pub(super) fn from_handler(
        definition: Definition,
        handler: impl for<'a> Fn(&'a C, Input<'a>, &'a Options) -> Call<'a> + Send + Sync + 'static,
    ) -> Self {
        Self {
            definition,
            runner: Runner {
                handler: Arc::new(handler),
                lenient: false,
                options: None,
            },
        }
    }

    /// What the model is told.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }
}

pub(super) fn success(checked: Result<Value, Invalid>, repairs: Vec<Repair>) -> Outcome {
    match checked {
        Ok(value) => Outcome::Success {
            output: Output {
                value,
                form: Form::Unstated,
            },
            repairs,
        },
        Err(invalid) => Outcome::InvalidOutput(invalid),
    }
}

/// The alternate form is where errors such as anyhow's give their causes.
pub(super) fn tool_error(error: &impl fmt::Display) -> Outcome {
    Outcome::ToolError(format!("{error:#}"))
}

fn panicked(payload: Box<dyn Any + Send>) -> Outcome {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    Outcome::Panic(text.unwrap_or("(no message)").to_owned())
}

impl<C: ?Sized> Runner<C> {
    pub fn options(&self, of_set: &Options) -> Options {
        Options {
            lenient: self.lenient || of_set.lenient,
            ..self.options.as_ref().unwrap_or(of_set).clone()
        }
    }

    pub async fn run(&self, context: &C, arguments: Input<'_>, of_set: &Options) -> Outcome {
        let options = self.options(of_set);
        let mut call = match catch_unwind(AssertUnwindSafe(|| {
            (self.handler)(context, arguments, &options)
        })) {
            Ok(call) => call,
            Err(payload) => return panicked(payload),
        };
        poll_fn(|task| {
            let step = catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(task)));
            step.unwrap_or_else(|payload| Poll::Ready(panicked(payload)))
        })
        .await
    }
}

impl<C: ?Sized> Clone for Runner<C> {
    fn clone(&self) -> Self {
        Self {
            handler: self.handler.clone(),
            lenient: self.lenient,
            options: self.options.clone(),
        }
    }
}

impl<C: ?Sized> Clone for Tool<C> {
    fn clone(&self) -> Self {
        Self {
            definition: self.definition.clone(),
            runner: self.runner.clone(),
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
