//! Tools from an `async fn`, with no macro and no `Box::pin`.

use std::fmt::Display;

use serde::Serialize;

use super::config::{ArgKind, CallConfig};
use super::handler::Started;
use super::returned::stored_error;
use super::typed::{ArgStorage, ToolInput, running};
use super::{Call, Returned, Tool};
use crate::tools::catalog::Definition;
use crate::tools::content::{Content, Reply};
use crate::tools::outcome::Outcome;
use crate::{Contract, Describe};

/// An `async fn(&C, T, &Call) -> R` whose future is `Send`. `AsyncFn` cannot yet state that bound.
#[diagnostic::on_unimplemented(
    message = "this function cannot be a tool",
    note = "write `async fn(context: &C, input: T, call: &Call) -> R`, whose future is `Send`",
    note = "a closure needs its parameters' types written out, and its future may borrow from none of them"
)]
pub trait ToolFn<'a, C: ?Sized, T, R>: Send + Sync + 'static {
    fn start(&self, context: &'a C, input: T, call: &'a Call) -> Self::Future;
    type Future: Future<Output = R> + Send + 'a;
}

impl<'a, C: ?Sized + 'a, T, R, F, Fut> ToolFn<'a, C, T, R> for F
where
    F: Fn(&'a C, T, &'a Call) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = R> + Send + 'a,
{
    type Future = Fut;

    fn start(&self, context: &'a C, input: T, call: &'a Call) -> Fut {
        self(context, input, call)
    }
}

/// A [`Returned`] type whose error, if it has one, can be stored in the [`Call`].
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "return a type that derives `Contract` and `serde::Serialize`, or a `Result` of one whose error is `Display + Send + Sync`"
)]
pub trait OwnedReturn: Returned + Sized + 'static {
    fn into_outcome(self, _: &Call) -> Outcome {
        Self::__outcome(self)
    }
}

impl<T: Describe + Serialize + 'static> OwnedReturn for T {}
impl<T: Describe + Serialize + 'static> OwnedReturn for Reply<T> {}
impl OwnedReturn for Content {}
impl OwnedReturn for Vec<Content> {}
impl OwnedReturn for Outcome {}

impl<T: Returned + 'static, E: Display + Send + Sync + 'static> OwnedReturn for Result<T, E> {
    fn into_outcome(self, call: &Call) -> Outcome {
        self.map_or_else(|error| stored_error(error, call), T::__outcome)
    }
}

/// Tools from functions.
impl<C: ?Sized + 'static> Tool<C> {
    /// A tool from an `async fn(&C, T, &Call)`. Its input `T` is a contract, and it may return
    /// whatever a `#[tool]` function [may](Returned). A closure will do, if its future borrows nothing.
    ///
    /// ```
    /// use contract_core::{Call, Contract, Tool, Toolset};
    ///
    /// #[derive(Contract)]
    /// struct Greet { name: String }
    ///
    /// async fn greet(greeting: &str, input: Greet, _: &Call) -> String {
    ///     format!("{greeting}, {}!", input.name)
    /// }
    ///
    /// let tools = Toolset::new().with(Tool::from_fn("greet", "Greet someone.", greet))?;
    /// let outcome = pollster::block_on(tools.call("Hello", "greet", r#"{"name": "Ada"}"#));
    /// assert_eq!(outcome.text(), "Hello, Ada!");
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    pub fn from_fn<T, R>(
        name: &str,
        description: &str,
        run: impl for<'a> ToolFn<'a, C, T, R>,
    ) -> Self
    where
        T: Contract + Send + 'static,
        R: OwnedReturn,
    {
        let mut definition = Definition::new(name, description, T::input_shape().clone());
        if let Some(output) = R::__shape() {
            definition = definition.with_output(output.clone());
        }
        let config = CallConfig::new(
            |shape, input, options| T::decode_erased(ArgStorage::DECODED, shape, input, options),
            ArgKind::Typed,
        );
        Self::from_parts(
            definition,
            config,
            move |context, args, call| match T::restore(ArgStorage::DECODED, args) {
                Ok(input) => {
                    let work = run.start(context, input, call);
                    running(async { work.await.into_outcome(call) })
                }
                Err(invalid) => Started::Done(Outcome::InvalidArguments(invalid)),
            },
        )
    }
}
