//! What `#[tool]` and `#[tools]` expand to.

use std::fmt::Display;

use serde::Serialize;

use super::handler::{Call, success, tool_error};
use super::{Tool, Toolset};
use crate::catalog::{Definition, Outcome};
use crate::{Describe, Input, Options, Repair, Shape};

/// A tool's return type.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "this is not a contract that can be written",
    note = "return a type that derives `Contract` and `serde::Serialize`, or a `Result` of one whose error is `Display`"
)]
pub trait Returned {
    fn shape() -> &'static Shape;
    fn outcome(returned: Self, repairs: Vec<Repair>) -> Outcome;
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize> Returned for T {
    fn shape() -> &'static Shape {
        T::output_shape()
    }

    fn outcome(returned: Self, repairs: Vec<Repair>) -> Outcome {
        success(returned.to_checked_value(), repairs)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize, E: Display> Returned for Result<T, E> {
    fn shape() -> &'static Shape {
        T::output_shape()
    }

    fn outcome(returned: Self, repairs: Vec<Repair>) -> Outcome {
        returned.map_or_else(
            |error| tool_error(&error),
            |value| Returned::outcome(value, repairs),
        )
    }
}

pub fn boxed<'a>(call: impl Future<Output = Outcome> + Send + 'a) -> Call<'a> {
    Box::pin(call)
}

pub fn tool<C: ?Sized>(
    define: impl FnOnce(Shape) -> Definition,
    (input, lenient): (&Shape, bool),
    output: &Shape,
    handler: impl for<'a> Fn(&'a C, Input<'a>, &'a Options) -> Call<'a> + Send + Sync + 'static,
) -> Tool<C> {
    let mut tool = Tool::from_handler(define(input.clone()).with_output(output.clone()), handler);
    tool.runner.lenient = lenient;
    tool
}

pub fn toolset<C: ?Sized, const N: usize>(tools: [Tool<C>; N]) -> Toolset<C> {
    let added = tools.into_iter().try_fold(Toolset::new(), Toolset::with);
    // Names were compared by the macro; it cannot see into a hand-written `#[args]` type.
    added.unwrap_or_else(|error| panic!("{error}"))
}
