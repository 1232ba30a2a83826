//! What a tool's function may return, and the outcome that each becomes.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Call;
use crate::catalog::{Content, Extras, Failure, Outcome, Output, Reply};
use crate::{Describe, Shape};

/// What a tool may return: a contract that is `Serialize`, a [`Reply`] of one, [`Content`] or a
/// `Vec` of it; or a `Result` of any of these whose error is `Display`.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "this is not a contract that can be written",
    note = "return a type that derives `Contract` and `serde::Serialize`, or a `Result` of one whose error is `Display`"
)]
pub trait Returned {
    #[doc(hidden)]
    fn __shape() -> &'static Shape;
    #[doc(hidden)]
    fn __outcome(returned: Self) -> Outcome;
}

fn success(output: Output) -> Outcome {
    Outcome::Success {
        output,
        repairs: Vec::new(),
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize> Returned for T {
    fn __shape() -> &'static Shape {
        T::output_shape()
    }

    fn __outcome(returned: Self) -> Outcome {
        returned
            .to_checked_value()
            .map_or_else(Outcome::InvalidOutput, |value| {
                success(Output::plain(value))
            })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize> Returned for Reply<T> {
    fn __shape() -> &'static Shape {
        T::output_shape()
    }

    fn __outcome(Reply { value, extras }: Self) -> Outcome {
        value
            .to_checked_value()
            .map_or_else(Outcome::InvalidOutput, |value| {
                success(Output::new(value, extras))
            })
    }
}

#[diagnostic::do_not_recommend]
impl Returned for Vec<Content> {
    fn __shape() -> &'static Shape {
        <()>::output_shape()
    }

    fn __outcome(content: Self) -> Outcome {
        success(Output::new(
            Value::Null,
            Extras {
                content,
                ..Extras::default()
            },
        ))
    }
}

#[diagnostic::do_not_recommend]
impl Returned for Content {
    fn __shape() -> &'static Shape {
        Vec::<Self>::__shape()
    }

    fn __outcome(content: Self) -> Outcome {
        Returned::__outcome(vec![content])
    }
}

#[diagnostic::do_not_recommend]
impl<T: Returned, E: Display> Returned for Result<T, E> {
    fn __shape() -> &'static Shape {
        T::__shape()
    }

    fn __outcome(returned: Self) -> Outcome {
        returned.map_or_else(|error| tool_error(&error), T::__outcome)
    }
}

/// The alternate form is where errors such as anyhow's give their causes.
pub(super) fn tool_error(error: &impl Display) -> Outcome {
    Outcome::ToolError(format!("{error:#}"))
}

/// The outcome of an error that can be kept as its own type.
pub(super) fn stored_error<E: Display + Any + Send + Sync>(error: E, call: &Call) -> Outcome {
    let failure = (&error as &dyn Any).downcast_ref::<Failure>();
    let outcome = failure.map_or_else(
        || tool_error(&error),
        |failure| Outcome::Failed(failure.clone()),
    );
    call.store_error(Some(Arc::new(error)));
    outcome
}
